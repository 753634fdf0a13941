"""A generated data set, or one sample from a data set, for later steps to use."""
