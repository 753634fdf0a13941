"""The output directory: what belongs in it, and changing it safely."""
