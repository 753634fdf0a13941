"""Classical hypothesis tests, with their confidence intervals and power."""
