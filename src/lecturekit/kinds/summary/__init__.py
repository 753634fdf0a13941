"""Numerical summaries of columns: centre and spread for numbers, counts for categories."""
