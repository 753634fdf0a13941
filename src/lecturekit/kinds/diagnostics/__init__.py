"""Whether a fitted model's assumptions hold."""
