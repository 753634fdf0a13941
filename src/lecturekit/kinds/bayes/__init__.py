"""From prior to posterior: for a list of hypotheses, a probability or a mean."""
