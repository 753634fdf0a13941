"""A test of no association, by shuffling."""
