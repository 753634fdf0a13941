"""Runs analyses in order, caches their work and writes the output directory."""
