"""Parses delimited UTF-8 with Arrow, and finds the line on which each row starts."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from lecturekit.data.body import Row
from lecturekit.data.grid import Grid
from lecturekit.data.limits import MAX_CELLS, MAX_COLUMNS
from lecturekit.data.parallel import map_in_threads
from lecturekit.data.texts import BLOCK_SIZE, Texts, convert_to_mask, get_buffers
from lecturekit.errors import SourceLocation, UserError

_LF, _CR = b"\n\r"


def parse_csv(content: bytes, separator: str, sample_count: int, location: SourceLocation) -> Grid:
    """Return every row of `content`, blank and ragged ones too. Only `"` quotes.

    Args:
        content: Valid UTF-8.
        separator: One ASCII character.
        sample_count: The grid is as wide as the widest of this many first non-blank rows.
        location: The file, for errors.

    Raises:
        UserError: A quotation mark is never closed, or there are too many cells.
    """
    # Each separator takes a byte, so only a large file can have too many.
    if len(content) > MAX_CELLS:
        _check_cell_count(_count_byte(content, ord(separator)))
    content = _remove_initial_spaces(content, separator) or b"\n"
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    rows = (cells for _, cells in _iterate_rows(lines, 1, separator, location))
    sample = islice((cells for cells in rows if "".join(cells).strip()), sample_count)
    width = min(max(map(len, sample), default=1), MAX_COLUMNS)
    if len(content) * width > MAX_CELLS:
        line_count = _count_byte(content, _LF) or _count_byte(content, _CR)
        # Blank lines and padding take memory too, but may exceed what the table itself may have.
        _check_cell_count(max(line_count, line_count * width // 4))

    columns, long_rows = _parse_columns(content, separator, width)
    is_long = np.zeros(len(columns[0]) + len(long_rows), bool)
    is_long[list(long_rows)] = True
    # Each row's first line, and then the line after the last row.
    starts = np.arange(1, len(is_long) + 2)
    if b'"' in content:
        break_counts = np.zeros(len(is_long), np.int64)
        break_counts[~is_long] = sum(map(_count_line_breaks, columns))
        break_counts[is_long] = _count_line_breaks(Texts(long_rows.values()).array)
        if break_counts.any():
            starts[1:] += break_counts.cumsum()
            _check_quotes(content, separator, starts, location)
    if not long_rows:
        return Grid(columns, starts[:-1])
    parsed_rows = (
        next(_iterate_rows([text], int(starts[index]), separator, location))
        for index, text in long_rows.items()
    )
    return Grid(columns, starts[:-1][~is_long]).merge(Grid.from_rows(parsed_rows, width))


def _parse_columns(
    content: bytes, separator: str, width: int
) -> tuple[list[pa.Array], dict[int, str]]:
    """Return the rows of up to `width` cells as columns, and the text of the others by index."""
    long_rows = {}

    def store_long_row(row: pa.csv.InvalidRow) -> str:
        long_rows[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]

    def read_table(options: pa.csv.ReadOptions, handler: Callable[..., str] | None) -> pa.Table:
        options.column_names = names
        dialect = pa.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            ignore_empty_lines=False,
            pad_short_rows=True,
            invalid_row_handler=handler,
        )
        types = pa.csv.ConvertOptions(check_utf8=False, default_column_type=pa.string())
        return pa.csv.read_csv(pa.BufferReader(content), options, dialect, types)

    try:
        table = read_table(pa.csv.ReadOptions(use_threads=len(content) > BLOCK_SIZE), None)
    except pa.ArrowInvalid:
        # A row has too many cells or spans blocks. Only a serial reader knows the row's number.
        options = pa.csv.ReadOptions(use_threads=False, block_size=len(content) + 1)
        table = read_table(options, store_long_row)
    columns = table.columns
    del table

    def join_chunks(index: int) -> None:
        # In place, so that each column's chunks are freed at once.
        columns[index] = columns[index].combine_chunks()

    map_in_threads(join_chunks, range(width), len(columns[0]))
    return columns, long_rows


def _remove_initial_spaces(content: bytes, separator: str) -> bytes:
    """Arrow keeps the spaces that start a cell, and takes a quotation mark after them for text."""
    ends = re.escape(separator.encode()) + rb"\r\n"
    # Within a quoted cell, `, ""` is common and needs no change.
    spaced_quote = rb' "(?<![^ %b] ")(?!"[^%b])' % (ends, ends)
    if separator != " " and not (b'"' in content and re.search(spaced_quote, content)):
        return content
    return re.sub(rb'(?<![^%b])(?=[ "]) *+("(?:[^"]++|"")*+"?)?' % ends, rb"\1", content)


def _count_byte(content: bytes, byte: int) -> int:
    """Several times faster than `bytes.count`."""
    data = np.frombuffer(content, np.uint8)
    starts = range(0, len(data), BLOCK_SIZE)
    return sum(int(np.count_nonzero(data[start : start + BLOCK_SIZE] == byte)) for start in starts)


def _check_cell_count(cell_count: int) -> None:
    if cell_count > MAX_CELLS:
        raise UserError(f"The file has too many cells; the limit is {MAX_CELLS:,}.")


def _count_line_breaks(cells: pa.Array) -> NDArray[np.int32] | int:
    offsets, data = get_buffers(cells)
    if data.min(initial=255) > _CR:
        return 0
    indices = np.flatnonzero(data <= _CR)
    rows, characters = np.searchsorted(offsets, indices, side="right") - 1, data[indices]
    is_break = (characters == _LF) | (characters == _CR)
    # CR LF within a cell is one break.
    is_pair = (characters[:-1] == _CR) & (characters[1:] == _LF) & (np.diff(indices) == 1)
    is_break[1:] &= ~(is_pair & (np.diff(rows) == 0))
    return np.bincount(rows[is_break], minlength=len(cells)).astype(np.int32)


def _check_quotes(
    content: bytes, separator: str, starts: NDArray[np.int64], location: SourceLocation
) -> None:
    """A stray quotation mark joins lines into one row, so such rows must be strictly quoted."""
    data = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero(data <= _CR)
    following = data.take(ends + 1, mode="clip")
    ends = ends[(data[ends] == _LF) | ((data[ends] == _CR) & (following != _LF))]
    offsets = np.concatenate([[0], ends + 1, [len(data)]]).take(starts - 1, mode="clip")
    buffers = pa.py_buffer(offsets), pa.py_buffer(content)
    indices = np.flatnonzero(np.diff(starts) > 1)
    rows = pa.LargeStringArray.from_buffers(len(offsets) - 1, *buffers).take(indices)
    mark = f"\\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*" *|[^"{mark}\r\n][^{mark}\r\n]*)?'
    is_valid = convert_to_mask(pc.match_substring_regex(rows, rf"^{cell}(?:{mark}{cell})*\r?\n?$"))
    if not is_valid.all():
        raise _build_quote_error(replace(location, line=int(starts[indices[is_valid.argmin()]])))


def _iterate_rows(
    lines: Iterable[str], first_line: int, separator: str, location: SourceLocation
) -> Iterator[Row]:
    """Arrow has to be told the number of cells in a row, and this does not."""
    reader, line = csv.reader(lines, delimiter=separator), first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error:
        raise _build_quote_error(replace(location, line=line)) from None


def _build_quote_error(location: SourceLocation) -> UserError:
    return UserError(
        f"Row {location.line} has a quotation mark that is never closed, or a cell of over "
        f"{csv.field_size_limit():,} characters.",
        'Within quotes, write a quotation mark twice: "5"" nail".',
        location,
    )
