"""Writes YAML for people to read and edit, so with comments and as few quotes as are safe."""

import json
import re
import textwrap
from collections.abc import Iterable

_PLAIN_SCALAR = re.compile(r"(?:[^\W\d]|[$£€])(?:[\w ./()$£€%²³°'?+-]*[\w./()$£€%²³°?+])?")
_KEYWORDS = ("null", "true", "false")
_WIDTH = 96


def format_scalar(text: str) -> str:
    """Return `text` as a YAML scalar, quoted only if necessary."""
    if _PLAIN_SCALAR.fullmatch(text) and text.lower() not in _KEYWORDS:
        return text
    return "'" + text.replace("'", "''") + "'" if text.isprintable() else json.dumps(text)


def format_entry(
    key: str, value: str | Iterable[str], indent: int = 0, note: str = ""
) -> list[str]:
    """Return the lines of one mapping entry, with `note` as its comment."""
    start, end = f"{' ' * indent}{format_scalar(key)}:", f"  # {note}" if note else ""
    if isinstance(value, str):
        return [f"{start} {format_scalar(value)}{end}"]
    items = [format_scalar(item) for item in value]
    line = f"{start} [{', '.join(items)}]{end}"
    if len(line) <= _WIDTH and "?" not in line:
        return [line]
    return [start + end, *(f"{' ' * indent}  - {item}" for item in items)]


def format_comment(text: str, indent: int = 0) -> list[str]:
    """Return `text` as wrapped comment lines."""
    start = f"{' ' * indent}# "
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.wrap(text, _WIDTH, initial_indent=start, subsequent_indent=start)


def format_document(lines: list[str]) -> str:
    """Join `lines` into a file's text."""
    return "\n".join(lines).strip("\n") + "\n"
