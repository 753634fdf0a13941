"""Records results, and compares them with an earlier record."""
