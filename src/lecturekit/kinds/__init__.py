"""The step kinds. None imports another."""
