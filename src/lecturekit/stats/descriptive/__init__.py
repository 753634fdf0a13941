"""Descriptive statistics: summaries, histogram bins, box plots and distribution shape."""
