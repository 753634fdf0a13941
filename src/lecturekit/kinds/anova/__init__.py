"""Analysis of variance: of independent groups, or of the terms of a regression."""
