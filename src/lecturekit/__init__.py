"""Statistics handouts and slides whose numbers, figures and sentences follow the data."""

from lecturekit.api import build, export, run
from lecturekit.errors import UserError

__all__ = ["UserError", "build", "export", "run"]
