"""Statistics: arrays and frames in, plain results out."""
