"""A fitted model's predictions at new values, with intervals."""
