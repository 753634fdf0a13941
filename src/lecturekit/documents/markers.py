"""Finds everything in Markdown that looks like a marker of restricted text.

This decides nothing about privacy. It only lists what Pandoc must be seen to read as an attribute,
so a false positive is an error message and never a leak.
"""

import difflib
import re
from collections.abc import Iterator
from functools import lru_cache

PRIVATE_CLASSES = ("answer", "solution", "notes", "hidden", "content-hidden", "content-visible")
MARKER_CLASSES = (*PRIVATE_CLASSES, "handout-only", "slides-only")
MARKER_KEYS = (
    *(f"{test}-{name}" for test in ("when", "unless") for name in ("profile", "meta", "format")),
    *("visibility", "data-visibility", "data-notes"),
)
SOLUTION_PREFIX = "sol-"

_SYNONYMS = dict.fromkeys(("ans", "sol", "soln", "solutions", "answers"), "answer")
_SYNONYMS |= dict.fromkeys(("private", "instructor", "teacher"), "notes")
_ATTRIBUTES_START = re.compile(
    r"\{(?=\s*(?:[.#-]|:\s*\.|[\w-]+\s*=))|(?<=\])[ ]?\{|(?<=\])[(\[]?(?=\.\w)"
)
_ATTRIBUTE = re.compile(
    r"""(?P<end>[{}]|\n\s*\n)|=\s*(?:"[^"]*"|'[^']*'|[^\s{}]*)|(?P<sigil>[.#]?)(?P<name>\w[\w-]*)"""
)
_MAX_ATTRIBUTES_LENGTH = 2000
_BARE_CLASS = re.compile(
    r"(?<![\w:]):{2,}[ \t]*[{(\[]?[ \t]*\.?([A-Za-z][\w-]*)"
    r"|^#+ .* \{(?:visibility:)?[ \t]*([A-Za-z][\w-]*)[ \t]*\}[ \t]*$",
    re.M,
)
_CLASS_LIST = re.compile(r"""\bclass\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|([\w-]+))""", re.I)


@lru_cache(1000)
def match_marker_class(name: str) -> str | None:
    """Return the marker class that `name` is, or is a probable misspelling of."""
    name = name.lower()
    nearest = difflib.get_close_matches(name, MARKER_CLASSES, n=1, cutoff=0.8)
    words = [_SYNONYMS.get(word, word) for word in (name, *re.split("[-_]", name))]
    return next(iter(nearest + [word for word in words if word in ("answer", "notes")]), None)


@lru_cache(1000)
def match_marker_key(name: str) -> str | None:
    """Return the marker attribute that `name` is, or is a probable misspelling of."""
    # Pandoc writes `notes="..."` to HTML as `data-notes`.
    name = "data-notes" if name.lower() == "notes" else name.lower()
    return next(iter(difflib.get_close_matches(name, MARKER_KEYS, n=1, cutoff=0.85)), None)


def find_markers(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each class, key or id prefix that resembles a marker."""
    spans = {span for start in _ATTRIBUTES_START.finditer(text) for span in _scan_list(text, start)}
    for match in _BARE_CLASS.finditer(text):
        if match_marker_class(match[match.lastindex or 1]):
            spans.add(match.span(match.lastindex or 1))
    for match in _CLASS_LIST.finditer(text):
        for word in re.compile(r"[\w-]+").finditer(text, *match.span(match.lastindex or 1)):
            # A common class in HTML, where it is no misspelling of "notes".
            if word[0] != "note" and match_marker_class(word[0]):
                spans.add(word.span())
    return sorted(spans)


def _scan_list(text: str, start: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Yield the markers in one attribute list, which may be malformed or unclosed."""
    for match in _ATTRIBUTE.finditer(text, start.end(), start.end() + _MAX_ATTRIBUTES_LENGTH):
        if match["end"]:
            return
        if not (name := match["name"]):
            continue
        if match["sigil"] == "#":
            is_marker: object = re.fullmatch("(?i)answers?|notes|sol(ution)?s?([-_].*)?", name)
        elif not match["sigil"] and text.startswith(("=", " =", ":"), match.end()):
            is_marker = match_marker_key(name)
        else:
            # Without its dot, a class counts only straight after the brace: `[42]{answer}`.
            is_class = match["sigil"] or not text[start.end() : match.start()].strip(",;")
            is_marker = is_class and match_marker_class(name)
        if is_marker:
            yield match.span("name")
        if not start[0].endswith("{"):
            return
