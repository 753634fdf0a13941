"""Keeps a spreadsheet from running the text of a CSV file as a formula."""

import re

# Where commas are decimal marks, a spreadsheet also starts a cell after each semicolon.
# An apostrophe is escaped too, so that the escaping can be undone.
_FORMULA_SIGN = "[-=+@'＝＋－＠]"
_FORMULA_START = re.compile(rf"(^|;)(?=\s*{_FORMULA_SIGN})")
# It matches every text that `escape_formula` changes, and has no lookahead, so Arrow can run it.
POSSIBLE_FORMULA = f"(?:^|;)[^A-Za-z0-9]*{_FORMULA_SIGN}"
# Replacing this with its group undoes `escape_formula`.
ESCAPE_PATTERN = "(^|;)'"


def escape_formula(text: str) -> str:
    """Return `text` with an apostrophe before whatever could start a formula."""
    return _FORMULA_START.sub(r"\1'", text)
