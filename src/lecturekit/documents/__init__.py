"""Parses a filled template with Pandoc, validates it, and selects each reader's content."""
