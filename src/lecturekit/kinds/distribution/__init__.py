"""A probability distribution: its picture, mean and variance, and the probability of a range."""
