"""A chart of one or more columns, chosen by their types."""
