"""What a running step can use: its context, options and rows."""
