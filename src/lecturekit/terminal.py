"""Progress and errors on the terminal."""

import io
import shutil
import sys
import time

import click

from lecturekit.errors import UserError, UserErrorGroup
from lecturekit.workflow.progress import Progress

_CLEAR_LINE = "\r\x1b[K"
_SECONDS_BETWEEN_LOG_LINES = 3


class Terminal(Progress):
    """Prints progress, warnings and errors to stderr, and results to stdout."""

    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A pipe's encoding may have no minus sign or Greek letters.
            sys.stdout.reconfigure(errors="backslashreplace")
        self.is_interactive = sys.stderr.isatty()
        self.last_log_time = time.monotonic()

    def set_status(self, text: str) -> None:
        """Replace the status line, or log `text` at intervals if stderr is not a terminal."""
        if self.is_interactive:
            max_width = shutil.get_terminal_size().columns - 3
            click.echo(
                _CLEAR_LINE + click.style(f"{text[:max_width]} …", dim=True), err=True, nl=False
            )
        elif time.monotonic() - self.last_log_time > _SECONDS_BETWEEN_LOG_LINES:
            self.log_message(f"{text} …")

    def log_message(self, text: str) -> None:
        """Print `text` to stderr."""
        self.clear()
        self.last_log_time = time.monotonic()
        click.echo(text, err=True)

    def warn(self, text: str) -> None:
        """Print `text` as a warning."""
        self.log_message(click.style("warning: ", fg="yellow") + text)

    def print_result(self, text: str) -> None:
        """Print `text` to stdout."""
        self.clear()
        click.echo(text)

    def print_error(self, error: UserError) -> None:
        """Print `error`, or each error of a group."""
        errors = error.errors if isinstance(error, UserErrorGroup) else [error]
        prefix = click.style("error: ", fg="red", bold=True)
        self.log_message("\n\n".join(prefix + str(each) for each in errors))
        if len(errors) > 1:
            self.log_message(f"\n{len(errors)} problems.")

    def clear(self) -> None:
        """Erase the status line."""
        if self.is_interactive:
            click.echo(_CLEAR_LINE, err=True, nl=False)
