"""Rebuilds one lecture on each save, and serves it."""
