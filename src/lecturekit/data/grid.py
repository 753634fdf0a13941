"""All the rows of a text file or a sheet, stored by column, before the table is found in them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import batched, zip_longest
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lecturekit.data.body import Row
from lecturekit.data.limits import MAX_COLUMNS
from lecturekit.data.texts import convert_to_mask, get_buffers

type Indices = NDArray[np.intp]

_BATCH_SIZE = 1000


@dataclass(frozen=True)
class Grid:
    """Rows of text, which may differ in length."""

    # A cell is null where its row is too short.
    columns: list[pa.Array]
    # The line on which each row starts, in ascending order.
    lines: NDArray[np.int64]
    # By line, the cells that lie beyond `columns`, unless all of a row's are blank.
    overflow: dict[int, list[str]] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, rows: Iterable[Row], max_width: int = MAX_COLUMNS) -> Self:
        """Return the grid of `rows`, with at most `max_width` columns."""
        tables, lines, overflow = [pa.table({"0": pa.array([], pa.string())})], [], {}
        for batch in batched(rows, _BATCH_SIZE, strict=False):
            lines += [line for line, _ in batch]
            for line, cells in batch:
                if "".join(cells[max_width:]).strip():
                    overflow[line] = cells[max_width:]
            columns = zip_longest(*(cells[:max_width] or [""] for _, cells in batch))
            tables.append(
                pa.table({str(i): pa.array(c, pa.string()) for i, c in enumerate(columns)})
            )
        table = pa.concat_tables(tables, promote_options="default")
        return cls([c.combine_chunks() for c in table.columns], np.array(lines, np.int64), overflow)

    def merge(self, other: Grid) -> Grid:
        """Return the rows of this grid and of `other`, which has as many columns, in line order."""
        lines = np.concatenate([self.lines, other.lines])
        order = np.argsort(lines, kind="stable")
        pairs = zip(self.columns, other.columns, strict=True)
        columns = [pa.concat_arrays(pair).take(order) for pair in pairs]
        return Grid(columns, lines[order], self.overflow | other.overflow)

    def get_cells(self, column_index: int, indices: Indices) -> pa.Array:
        """Return one column's cells in the rows `indices`, which are in ascending order."""
        if column_index >= len(self.columns):
            return pa.nulls(len(indices), pa.string())
        column = self.columns[column_index]
        if len(indices) and indices[-1] - indices[0] == len(indices) - 1:
            return column.slice(indices[0], len(indices))
        return column.take(indices)

    def get_rows(self, indices: Indices) -> list[Row]:
        """Return the rows `indices` as lists of cells, without leading spaces."""
        columns = [self.get_cells(i, indices).to_pylist() for i in range(len(self.columns))]
        return [
            (line, [c.lstrip(" ") for c in (*cells, *self.overflow.get(line, ())) if c is not None])
            for line, *cells in zip(self.lines[indices].tolist(), *columns, strict=True)
        ]

    def find_blank_rows(self, indices: Indices, first_column: int = 0) -> Indices:
        """Return the `indices` whose rows are blank from `first_column` onwards."""
        indices = self.find_rows(indices, [""] * (len(self.columns) - first_column), first_column)
        return (
            indices[~np.isin(self.lines[indices], list(self.overflow))]
            if self.overflow
            else indices
        )

    def find_rows(self, indices: Indices, cells: Sequence[str], first_column: int = 0) -> Indices:
        """Return the `indices` whose rows hold `cells` from `first_column`, ignoring spaces."""
        for column_index, cell in enumerate(cells, first_column):
            if not len(indices):
                break
            array = self.get_cells(column_index, indices).fill_null("")
            offsets, data = get_buffers(array)
            if len(data):
                # The first byte rules out most rows: those that start with other visible ASCII.
                first = data.take(offsets[:-1], mode="clip")
                is_candidate = (first <= ord(" ")) | (first >= 0x80) | (offsets[:-1] == offsets[1:])
                if expected := cell.strip().encode():
                    is_candidate |= first == expected[0]
                indices, array = indices[is_candidate], array.filter(is_candidate)
            is_equal = pc.equal(pc.utf8_trim_whitespace(array), cell.strip())
            indices = indices[convert_to_mask(is_equal)]
        return indices
