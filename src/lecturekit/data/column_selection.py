"""Resolves the column names, ranges and patterns of `drop` and `pivot_longer`."""

import re

from lecturekit.data.table import normalize_text
from lecturekit.errors import build_unknown_name_error


def select_columns(selectors: list[str], names: list[str]) -> list[str]:
    """Return the `names` that `selectors` match, in the order of the selectors.

    Args:
        selectors: Each is a name, a range such as `week1:week8`, or a pattern such as `week*`.
        names: The names of the columns, in order.

    Raises:
        UserError: A selector matches no column.
    """
    selected: list[str] = []
    for selector in selectors:
        if not (matches := match_selector(selector, names)):
            raise build_unknown_name_error("column", selector, names)
        selected += matches
    return list(dict.fromkeys(selected))


def match_selector(selector: str, names: list[str]) -> list[str]:
    """Return the `names` that one selector matches, which may be none."""
    if (selector := normalize_text(selector)) in names:
        return [selector]
    # A name may contain a colon too, so each colon is tried.
    for colon in re.finditer(":", selector):
        ends = [selector[: colon.start()].strip(), selector[colon.end() :].strip()]
        if set(ends) <= set(names):
            first, last = sorted(map(names.index, ends))
            return names[first : last + 1]
    pattern = re.compile(".*".join(map(re.escape, re.split(r"\*+", selector))))
    return [name for name in names if pattern.fullmatch(name)]
