"""Runs Pandoc, and represents the syntax tree that it parses."""
