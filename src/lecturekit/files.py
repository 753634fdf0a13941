"""Reading the user's files, with errors that name them."""

import os
from pathlib import Path

lazy from charset_normalizer import from_bytes

from lecturekit.errors import SourceLocation, UserError


def format_path(path: Path) -> str:
    """Return `path` relative to the working directory if inside it, so that terminals link it."""
    path = path.absolute()
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def read_bytes(path: Path, *, limit: int) -> bytes:
    """Return the content of `path`.

    Raises:
        UserError: The file is absent, unreadable or larger than `limit` bytes.
    """
    location = SourceLocation(format_path(path))
    if not path.is_file():
        raise UserError(f"There is no file {location}.")
    try:
        if (size := path.stat().st_size) > limit:
            raise UserError(
                f"The file has {size:,} bytes; the limit is {limit:,}.", location=location
            )
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"The file cannot be read: {error.strerror}.", location=location) from None


def decode_text(content: bytes, location: SourceLocation, hint: str = "") -> tuple[str, str]:
    """Return the text of `content` and its encoding: "utf_8", "utf_16" or "cp1252".

    Raises:
        UserError: It is in none of them. The error has `hint`.
    """
    # With no sample to judge by, the first that decodes wins: "20 °C" looks messy, yet is UTF-8.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=1.0,
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise UserError("The file is not UTF-8, UTF-16 or Windows-1252 text.", hint, location)
    return str(match), match.encoding


def read_text(path: Path, *, limit: int) -> str:
    """Return the text of `path` with Unix line endings. It raises as `read_bytes` does."""
    text, _ = decode_text(read_bytes(path, limit=limit), SourceLocation(format_path(path)))
    return text.replace("\r\n", "\n").replace("\r", "\n")
