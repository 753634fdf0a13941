"""Estimates of the size of text, in ems. They err on the large side."""

import re
import unicodedata
from functools import cache, lru_cache

from lecturekit.pandoc.tree import Node

# Advance widths of Source Sans Pro, by groups of like letters.
_WIDTHS = {
    **dict.fromkeys(" ", 0.21),
    **dict.fromkeys("ijlI.,;:'’!|", 0.26),
    **dict.fromkeys("frt()[]-/", 0.34),
    **dict.fromkeys("cszxyv", 0.46),
    **dict.fromkeys("0123456789aegk$−", 0.51),
    **dict.fromkeys("mwMW%@", 0.83),
    "\u2060": 0.0,
}


@cache
def _get_advance(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.east_asian_width(character) in "WF":
        return 1.1
    return 0.63 if character.isupper() else 0.56


@lru_cache(20_000)
def measure_width(text: str) -> float:
    """Return the width of `text` on one line."""
    return sum(map(_get_advance, text))


def get_visible_text(node: Node) -> str:
    """Return text of about the width that `node` has when it is typeset."""
    match node.tag:
        case "Text" | "Literal":
            return node.text
        case "Math":
            symbols = re.sub(r"\\(text|math|operator|hat|bar|left|right)\w*|[${}^_]", "", node.text)
            return re.sub(r"\\[a-zA-Z]+|[=+<>-]", "nn", symbols)
        case "Code":
            return re.sub(r"\S", "n", node.text)
        case "Citation":
            return f"({node.text})"
        case "Note" | "Image":
            return ""
    return "".join(map(get_visible_text, node.children)) + "''" * (node.tag == "Quoted")


@lru_cache(20_000)
def count_lines(text: str, max_width: float) -> int:
    """Return the number of lines of `text` when it wraps at `max_width`."""
    line_count, line_width = 1, 0.0
    for word in text.split():
        word_width = measure_width(word)
        if line_width and line_width + word_width > max_width:
            line_count, line_width = line_count + 1, 0
        line_count += int(word_width // max_width)
        line_width += word_width % max_width + _WIDTHS[" "]
    return line_count


def estimate_maths_height(tex: str) -> float:
    """Return the height of a displayed formula."""

    def estimate_row(text: str) -> float:
        fraction_count = len(re.findall(r"\\[dt]?frac|\\binom", text))
        extra_height = 1.2 * bool(fraction_count) + 0.5 * (r"\sqrt" in text)
        limits = re.search(r"\\(sum|prod|int|underbrace|overbrace)", text)
        return 1.5 + (
            max(extra_height, 1.6) + 0.3 * bool(fraction_count) if limits else extra_height
        )

    return 0.4 + sum(map(estimate_row, tex.split(r"\\")))
