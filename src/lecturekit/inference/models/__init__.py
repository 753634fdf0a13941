"""Fitting, naming and prediction for regression models, shared by several kinds."""
