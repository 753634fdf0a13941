"""Tests of ranks: Wilcoxon's, Mann and Whitney's, Kruskal and Wallis's, and Friedman's."""
