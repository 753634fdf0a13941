"""Finds the rows of a file that are not observations: totals, averages and maximum marks."""
