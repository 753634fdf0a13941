"""Marks a file of responses against the key of an assessment."""
