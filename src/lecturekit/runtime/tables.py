"""A tidy frame and how to print it, turned into a table of the results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.results.numbers import format_column, format_rounded
from lecturekit.results.step import Cell, Table

EMPTY_CELL = "–"


@dataclass(frozen=True)
class ColumnFormat:
    """A column's heading, and how its cells are printed."""

    text: str
    # Prints one cell: a function such as `format_p_value`, or a mapping to labels.
    formatter: Callable[[Any], object] | Mapping[Any, str] | None = None
    # For numbers with no `formatter`: the decimals, which grow if small values need more.
    decimals: int = 2
    # The cells as printed, for a column whose rows each print in their own way.
    texts: list[str] | None = None


@dataclass(frozen=True)
class TableSpec:
    """A table as a kind describes it, before its cells are formatted."""

    caption: str
    # All of its columns go to results.json; its index does not.
    frame: pd.DataFrame
    # The columns to print, in order.
    headings: Mapping[str, str | ColumnFormat]
    footnote: str = ""
    # Shows rows of the data, so it is published only if the data set is shared.
    private: bool = False

    def build_table(self) -> Table:
        """Return the table with its printed cells and its rows at full precision."""
        frame = self.frame
        rows = [
            {str(key): _convert_cell(value) for key, value in zip(frame.columns, row, strict=True)}
            for row in frame.itertuples(index=False, name=None)
        ]
        headings = {
            k: ColumnFormat(h) if isinstance(h, str) else h for k, h in self.headings.items()
        }
        columns = [_format_column([row[key] for row in rows], h) for key, h in headings.items()]
        for index, row in enumerate(rows):
            if _has_tiny_scale(row):
                for cells, (key, heading) in zip(columns, headings.items(), strict=True):
                    if isinstance(cell := row[key], float) and heading.formatter is None:
                        cells[index] = format_rounded(cell, trim=False)
        return Table(
            caption=self.caption,
            headings=[heading.text for heading in headings.values()],
            numeric=[
                _is_numeric([row[key] for row in rows])
                and not isinstance(heading.formatter, Mapping)
                for key, heading in headings.items()
            ],
            cells=[list(cells) for cells in zip(*columns, strict=True)],
            # JSON has no infinity, though a cell may print one.
            rows=[{k: None if v in (np.inf, -np.inf) else v for k, v in r.items()} for r in rows],
            footnote=self.footnote,
            private=self.private,
        )


def _convert_cell(value: Any) -> Cell:
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float) else str(value)


def _has_tiny_scale(row: dict[str, Cell]) -> bool:
    """Return whether `format_column` could mistake the estimate in `row` for a rounding error."""
    estimate, error = row.get("estimate"), row.get("std_error")
    if not (isinstance(estimate, float) and isinstance(error, float)):
        return False
    return 1e-9 * abs(estimate) < error < 1e-12


def _is_numeric(cells: list[Cell]) -> bool:
    return not any(isinstance(cell, str | bool) for cell in cells)


def _format_column(cells: list[Cell], heading: ColumnFormat) -> list[str]:
    if heading.texts is not None:
        return heading.texts
    present: list[Any] = [cell for cell in cells if cell is not None]
    formatter = heading.formatter
    if isinstance(formatter, Mapping):
        texts = [formatter.get(cell, str(cell)) for cell in present]
    elif formatter is not None:
        texts = [str(formatter(cell)) for cell in present]
    elif _is_numeric(present):
        texts = format_column(present, decimals=heading.decimals)
    else:
        texts = [("yes" if c else "no") if isinstance(c, bool) else str(c) for c in present]
    remaining = iter(texts)
    return [EMPTY_CELL if cell is None else next(remaining) for cell in cells]
