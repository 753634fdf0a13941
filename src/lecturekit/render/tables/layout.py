"""Measures tables, to align their decimal points and to cut them to fit a page or a slide."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lecturekit.render.text_metrics import count_lines, measure_width
from lecturekit.results.step import Table

# The gaps between columns and the width of the text, in ems of a table's font in the theme.
_GUTTER, _TIGHT_GUTTER, _TEXT_WIDTH = 1.4, 0.8, 43
TIGHT_FONT_SIZE = 0.92
# A cell of words may wrap once it is this wide.
_WRAP_WIDTH = 10
_INTEGER_PART = re.compile(r"^\D*\d[\d,]*")


def compute_padding(cells: Sequence[str]) -> list[float]:
    """Return the ems after each number that put its units digit under the others'."""
    suffixes = [cell[m.end() :] if (m := _INTEGER_PART.match(cell)) else None for cell in cells]
    if any(suffix and re.search(r"\s(?!×|10)", suffix) for suffix in suffixes):
        # Intervals and amounts with units have no one point to align.
        return [0.0] * len(cells)
    widths = [None if suffix is None else measure_width(suffix) for suffix in suffixes]
    longest = max((width for width in widths if width is not None), default=0)
    return [0.0 if width is None else longest - width for width in widths]


def _get_column_extent(table: Table, index: int) -> tuple[float, float]:
    cells = tuple(row[index] for row in table.cells)
    return _measure_column(table.headings[index], cells, table.numeric[index])


@lru_cache(2_000)
def _measure_column(title: str, cells: tuple[str, ...], numeric: bool) -> tuple[float, float]:
    """Return a column's minimum and natural widths."""
    paddings = compute_padding(cells) if numeric else [0.0] * len(cells)
    body = max((measure_width(c) + pad for c, pad in zip(cells, paddings, strict=True)), default=0)
    # Headings are semibold.
    heading = 1.06 * measure_width(title)
    words = [word for text in [title, *cells] for word in text.split()]
    longest = min(1.06 * max(map(measure_width, words), default=0), 1.6 * _WRAP_WIDTH)
    minimum = max(
        longest, min(heading / 2.5, _WRAP_WIDTH), body if numeric else min(body, _WRAP_WIDTH)
    )
    return minimum, max(minimum, body, heading)


def is_tight(table: Table) -> bool:
    """Return whether a table needs a smaller font and narrower gaps to fit the text's width."""
    return (
        sum(_get_column_extent(table, i)[0] + _GUTTER for i in range(len(table.headings)))
        > _TEXT_WIDTH
    )


def compute_column_widths(table: Table, available_width: float) -> list[float]:
    """Return widths without gutters: natural if they fit, else squeezed as a browser would."""
    extents = [_get_column_extent(table, index) for index in range(len(table.headings))]
    available_width, gutter = (
        (available_width / TIGHT_FONT_SIZE, _TIGHT_GUTTER)
        if is_tight(table)
        else (available_width, _GUTTER)
    )
    free_width = available_width - sum(minimum + gutter for minimum, _ in extents)
    shortfall = sum(natural - minimum for minimum, natural in extents)
    fraction = min(1, max(free_width, 0) / shortfall) if shortfall else 0
    return [minimum + fraction * (natural - minimum) for minimum, natural in extents]


def compute_column_fractions(table: Table, available_width: float) -> list[float]:
    """Return each column's fraction of the width, or nothing if no column needs to wrap."""
    widths = compute_column_widths(table, available_width)
    if all(
        width >= _get_column_extent(table, index)[1] - 0.01 for index, width in enumerate(widths)
    ):
        return []
    return [width + (_TIGHT_GUTTER if is_tight(table) else _GUTTER) for width in widths]


def split_columns(table: Table, available_width: float) -> list[Table]:
    """Return parts that fit in `available_width`, each with the column that names the rows."""
    widths = [
        TIGHT_FONT_SIZE * (_get_column_extent(table, i)[0] + _TIGHT_GUTTER)
        for i in range(len(table.headings))
    ]
    if sum(widths) <= available_width or len(widths) < 3:
        return [table]

    def group_columns(limit: float) -> list[list[int]]:
        groups = [[0, 1]]
        for index in range(2, len(widths)):
            if sum(widths[i] for i in groups[-1]) + widths[index] > limit:
                groups.append([0])
            groups[-1].append(index)
        return groups

    # The narrowest limit that needs no more parts gives parts of even width.
    options = (group_columns(available_width * fraction / 20) for fraction in range(10, 21))
    groups = next(
        option for option in options if len(option) == len(group_columns(available_width))
    )
    return [
        replace(
            table,
            headings=[table.headings[i] for i in group],
            numeric=[table.numeric[i] for i in group],
            cells=[[row[i] for i in group] for row in table.cells],
            footnote=table.footnote if group is groups[-1] else "",
        )
        for group in groups
    ]


def count_row_lines(table: Table, available_width: float) -> list[int]:
    """Return the number of lines in the heading, then in each row."""
    widths = compute_column_widths(table, available_width)
    return [
        max(
            (count_lines(c, w + 0.3) for c, w in zip(row, widths, strict=True)),
            default=1,
        )
        for row in [table.headings, *table.cells]
    ]
