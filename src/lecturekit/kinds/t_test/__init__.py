"""t tests: of one mean, of paired differences, and of two independent groups."""
