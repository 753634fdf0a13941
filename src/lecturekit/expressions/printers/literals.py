"""Source text for constants. User text enters a listing only through these functions."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from lecturekit.results.listing import Language


class Code(str):
    """Text that is source code already, so `format_literal` does not quote it."""


def format_literal(value: Any, language: Language, quote: str = '"') -> str:
    """Return source text for a constant.

    Args:
        value: Text, a number, a boolean, None, or an iterable or mapping of those.
        language: The language of the result. R has a vector for a list or a mapping.
        quote: The character that delimits text.

    Raises:
        TypeError: If `value` has another type.
    """
    is_python = language == "python"
    match value:
        case Code():
            return value
        case np.generic():
            return format_literal(value.item(), language, quote)
        case str():
            return quote + "".join(_escape_character(each, quote) for each in value) + quote
        case None:
            return "None" if is_python else "NA"
        case bool():
            return str(value) if is_python else str(value).upper()
        case int():
            return str(int(value))
        case Real():
            return _format_number(float(value), is_python)
        case Mapping():
            items = [
                f"{format_literal(key if is_python else str(key), language, quote)}"
                f"{':' if is_python else ' ='} {format_literal(item, language, quote)}"
                for key, item in value.items()
            ]
            return ("{%s}" if is_python else "c(%s)") % ", ".join(items)
        case Iterable():
            items = [format_literal(item, language, quote) for item in value]
            return ("[%s]" if is_python else "c(%s)") % ", ".join(items)
    raise TypeError(f"A value of type {type(value).__name__} has no literal.")


def _escape_character(character: str, quote: str) -> str:
    if character in (quote, "\\"):
        return "\\" + character
    if character.isprintable():
        return character
    code_point = ord(character)
    return f"\\u{code_point:04x}" if code_point < 0x10000 else f"\\U{code_point:08x}"


def _format_number(value: float, is_python: bool) -> str:
    if math.isnan(value):
        return "np.nan" if is_python else "NA"
    if math.isinf(value):
        return "-" * (value < 0) + ("np.inf" if is_python else "Inf")
    return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)


def is_default_order(levels: Sequence[str]) -> bool:
    """Return whether R's `factor` sorts `levels` into this order in every locale."""
    is_plain = any(
        all(re.fullmatch(pattern, level) for level in levels)
        for pattern in ("[a-z0-9]+", "[A-Z][a-z0-9]*")
    )
    return is_plain and list(levels) == sorted(levels)
