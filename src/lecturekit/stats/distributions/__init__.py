"""Probability distributions: named families, tail areas and the studentised range."""
