"""Measures and writes the tables of steps."""
