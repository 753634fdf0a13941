"""Charts that several kinds share."""
