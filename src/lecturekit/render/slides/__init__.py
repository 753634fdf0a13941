"""Lays content out on slides."""
