"""A data set's config to a typed, labelled frame."""
