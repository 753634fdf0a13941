"""Keeps identifiers and free text out of what students get."""
