"""Models side by side, or intervals side by side."""
