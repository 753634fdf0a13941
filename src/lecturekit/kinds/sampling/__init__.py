"""The distribution of a statistic over many samples from a known population."""
