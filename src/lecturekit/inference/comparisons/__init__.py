"""The samples of a classical test, and the outputs that all such tests have."""
