"""Confidence intervals from resampling the rows with replacement."""
