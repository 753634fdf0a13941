"""Loads a template and fills its placeholders with results."""
