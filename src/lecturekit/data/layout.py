"""Finds the table among a file's rows: below any title, above any footer."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from lecturekit.data.body import Row, find_filled_indices, is_value
from lecturekit.data.footer import count_footer_rows
from lecturekit.data.grid import Grid, Indices
from lecturekit.data.header_row import read_header
from lecturekit.data.limits import MAX_COLUMNS, check_size
from lecturekit.data.table import (
    RawColumn,
    Source,
    Table,
    format_list,
    format_quoted_list,
    normalize_text,
)
from lecturekit.data.texts import convert_to_mask
from lecturekit.errors import UserError
from lecturekit.results.words import format_count, join_words
from lecturekit.spec.dataset import DatasetConfig

# The number of rows that are searched for a header, and for a footer.
SAMPLE_ROW_COUNT = 200


def tabulate(rows: Grid | Iterable[Row], config: DatasetConfig, source: Source) -> Table:
    """Return the table in `rows`, without titles, footers and blank rows.

    Raises:
        UserError: There is no header or no data, a row is ragged, or the table is too large.
    """
    grid = rows if isinstance(rows, Grid) else Grid.from_rows(rows)
    return _Tabulator(grid, config, source).build_table()


class _Tabulator:
    def __init__(self, grid: Grid, config: DatasetConfig, source: Source) -> None:
        self.grid = grid
        self.config = config
        self.source = source
        self.header: list[str] = []
        self.labels: list[str] = []
        self.units: list[str] = []
        self.warnings: list[str] = []

    def build_table(self) -> Table:
        grid, config = self.grid, self.config
        indices = np.arange(np.searchsorted(grid.lines, config.last_row or 2**62, side="right"))
        if config.skip_rows:
            indices = indices[~np.isin(grid.lines[indices], config.skip_rows)]
        blank_indices = grid.find_blank_rows(indices)
        indices = _remove_indices(indices, blank_indices)
        indices = self.remove_footer(self.consume_header(indices))
        self.check_row_lengths(indices)
        indices = self.remove_repeated_headers(indices)
        if not len(indices):
            raise UserError("The file has column names but no rows of data.")
        check_size(len(indices), len(self.header))
        if blank_count := int(np.searchsorted(blank_indices, indices[-1])):
            self.warnings.append(f"Skipped {format_count(blank_count, 'blank row')}.")
        columns = [
            RawColumn(normalize_text(name), self.get_content(column_index, indices))
            for column_index, name in enumerate(self.header)
        ]
        for column, label, unit in zip(columns, self.labels, self.units, strict=False):
            column.label, column.unit = label, unit
        return Table(columns, replace(self.source, lines=grid.lines[indices]), self.warnings)

    def get_content(self, column_index: int, indices: Indices) -> pd.Series:
        cells = self.grid.get_cells(column_index, indices).fill_null("")
        return pd.Series(pd.arrays.ArrowExtensionArray(cells), copy=False)

    def consume_header(self, indices: Indices) -> Indices:
        """Set `header`, `labels` and `units`, and return the `indices` of the rows below them."""
        header_line = self.config.header_row
        if header_line:
            indices = indices[self.grid.lines[indices] >= header_line]
        head = self.grid.get_rows(indices[:SAMPLE_ROW_COUNT])
        sample_count = len(head)
        for _, cells in head:
            _check_width(cells)
        if header_line and (not head or head[0][0] != header_line):
            raise UserError(f"`header_row` is {header_line}, but that row is empty.")
        if not head:
            raise UserError("The file is empty.")
        if header_line == 0:
            self.header = [f"column_{i + 1}" for i in range(len(head[0][1]))]
        else:
            header = read_header(head, self.config, self.source.location)
            if header.notes:
                self.warn_skipped_rows(header.notes, "above the column names", "header_row")
            if header.descriptions:
                self.warn_skipped_rows(header.descriptions, "describing the columns", "")
            self.header, self.labels, self.units = header.names, header.labels, header.units
            head = head[header.data_index :]
        # R's write.table gives the row names no heading at all.
        if head and all(len(c) == len(self.header) + 1 and c[-1] for _, c in head):
            labels = [cells[0] for _, cells in head]
            if labels == [str(i + 1) for i in range(len(head))] and len(head) > 2:
                self.header, self.labels, self.units = (
                    ["", *texts] for texts in (self.header, self.labels, self.units)
                )
        # A spreadsheet may pad each row with thousands of empty cells.
        rows = [self.header, *(cells for _, cells in head)]
        self.header = self.header[: 1 + max(max(find_filled_indices(c), default=0) for c in rows)]
        return indices[sample_count - len(head) :]

    def remove_footer(self, indices: Indices) -> Indices:
        if self.config.last_row:
            return indices
        width = len(self.header)
        tail = [
            (line, cells if find_filled_indices(cells[width:]) else cells[:width])
            for line, cells in self.grid.get_rows(indices[-SAMPLE_ROW_COUNT:])
        ]
        if footer_count := count_footer_rows(tail, width, self.config):
            self.warn_skipped_rows(tail[-footer_count:], "below the data", "last_row")
        return indices[: len(indices) - footer_count]

    def remove_repeated_headers(self, indices: Indices) -> Indices:
        if len(self.header) == 1 or all(map(is_value, self.header)):
            return indices
        if len(repeats := self.grid.find_rows(indices, self.header)):
            verb = "repeats" if len(repeats) == 1 else "repeat"
            lines = self.grid.lines[repeats].tolist()
            self.warnings.append(
                f"Skipped row{'s' * (len(lines) > 1)} {format_list(lines)}, "
                f"which {verb} the header."
            )
        return _remove_indices(indices, repeats)

    def check_row_lengths(self, indices: Indices) -> None:
        """A row may have extra cells if they are blank, and lack those that have no name."""
        width = len(self.header)
        last_cells = self.grid.get_cells(max(find_filled_indices(self.header), default=0), indices)
        short_indices = indices[convert_to_mask(last_cells.is_null())]
        long_indices = _remove_indices(indices, self.grid.find_blank_rows(indices, width))
        if not len(ragged := np.union1d(short_indices[:1], long_indices[:1])):
            return
        [(line, cells)] = self.grid.get_rows(ragged[:1])
        _check_width(cells)
        hint = "A cell that holds the separator needs double quotes around it."
        raise UserError(
            f"Row {line} has {format_count(len(cells), 'cell')}, but the header has {width}.",
            f"{hint if len(cells) > width else 'A missing value still needs its separator.'} "
            f"Correct the row, or say `skip_rows: [{line}]` in the data set's config. "
            "`header_row:` and `separator:` settle those, if they were misread.",
            replace(self.source.location, line=line),
        )

    def warn_skipped_rows(self, rows: list[Row], where: str, key: str) -> None:
        texts = [normalize_text(" ".join(cells)) for _, cells in rows]
        numbers = (
            join_words(line for line, _ in rows)
            if len(rows) < 4
            else f"{rows[0][0]} to {rows[-1][0]}"
        )
        self.warnings.append(
            f"Skipped row{'s' * (len(rows) > 1)} {numbers}, {where}: {format_quoted_list(texts)}."
            + f" `{key}:` overrides this." * bool(key)
        )


def _check_width(cells: list[str]) -> None:
    if len(cells) > MAX_COLUMNS:
        check_size(1, find_filled_indices(cells)[-1] + 1)


def _remove_indices(indices: Indices, subset: Indices) -> Indices:
    if len(subset) in (0, len(indices)):
        return indices[len(subset) :]
    return np.delete(indices, np.searchsorted(indices, subset))
