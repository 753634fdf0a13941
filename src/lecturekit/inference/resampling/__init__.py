"""What the bootstrap and permutation kinds share."""
