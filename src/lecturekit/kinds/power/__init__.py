"""The power of a t test, the sample size that it needs, or the effect that it can detect."""
