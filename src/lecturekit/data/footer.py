"""Finds the notes at the end of a file. `summary_rows` judges rows that have the data's shape."""

import re
from itertools import pairwise

from lecturekit.data.body import Body, Row, find_filled_indices, is_value
from lecturekit.data.missing import MARKERS
from lecturekit.data.summary_rows.labels import parse_label
from lecturekit.data.table import normalize_text
from lecturekit.spec.dataset import DatasetConfig

_NOTE = re.compile(
    r"[*†#©(]|.*: |(?:source|notes?|total|generated|exported|printed|end of|page \d+)\b"
    r"|\d+ (?:rows|records)",
    re.IGNORECASE,
)
_MAX_FOOTER_ROWS = 30


def count_footer_rows(rows: list[Row], width: int, config: DatasetConfig) -> int:
    """Return how many of the last `rows`, none of them blank, are notes.

    Args:
        rows: The last rows of the file.
        width: The number of columns in the header.
        config: Its `keep_rows` are no notes, and its `skip_rows` are no blank rows.
    """
    body = Body(rows)
    gaps = [
        index
        for index, ((line, cells), (next_line, _)) in enumerate(pairwise(rows), 1)
        if (end := line + 1 + "".join(cells).count("\n")) < next_line
        and end not in config.skip_rows
    ]
    # A blank row separates a footer from the data, unless there are many blank rows.
    first_apart = next((i for i in gaps if len(rows) - i <= _MAX_FOOTER_ROWS), len(rows))
    first_apart = first_apart if len(gaps) <= 2 else len(rows)
    kept_lines = [] if config.keep_rows == "all" else config.keep_rows
    end = len(rows)
    while end > max(1, len(rows) - _MAX_FOOTER_ROWS) and rows[end - 1][0] not in kept_lines:
        above = [cells for _, cells in rows[: end - 1]]
        if not _is_footer(rows[end - 1][1], above, body, width, is_apart=end > first_apart):
            break
        end -= 1
    return len(rows) - end


def _is_footer(
    cells: list[str], above: list[list[str]], body: Body, width: int, *, is_apart: bool
) -> bool:
    filled = find_filled_indices(cells)
    column, first = filled[0], normalize_text(cells[filled[0]])
    others = [normalize_text(row[column]) for row in above if column < len(row)] or [""]
    if first in others or first in MARKERS or is_value(first):
        return False
    is_misplaced = column in body.value_columns or is_apart
    is_short = len(cells) < width
    if (label := parse_label(first)) and label.strength in ("certain", "term"):
        has_no_values = bool(body.value_columns) and not body.is_data(cells)
        is_total = label.statistic == "sum" and any(map(is_value, cells)) and not body.value_columns
        if is_misplaced or is_short or has_no_values or is_total:
            return True
    early = others[: 1 + len(others) // 2]
    is_sentence = first.count(" ") >= 3 + max(other.count(" ") for other in early)
    is_note = bool(_NOTE.match(first)) and not any(map(_NOTE.match, early))
    if width == 1:
        return is_misplaced and (is_note or is_sentence)
    if len(filled) == 1:
        is_unusual = is_apart or is_note or is_sentence
        return column in body.value_columns or is_short or (column == 0 and is_unusual)
    return (is_note or (is_sentence and not body.is_data(cells))) and (is_misplaced or is_short)
