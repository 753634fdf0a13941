"""The models, samples and resampling targets that several kinds share."""
