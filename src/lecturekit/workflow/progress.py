"""How the workflow tells its caller what it is doing."""


class Progress:
    """Discards every message. The command line has a subclass that prints."""

    def set_status(self, text: str) -> None:
        """Report the current activity. The next message may replace it."""

    def log_message(self, text: str) -> None:
        """Report a message that stays on the screen."""

    def warn(self, text: str) -> None:
        """Report a warning for the lecturer."""
