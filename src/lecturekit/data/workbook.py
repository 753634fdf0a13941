"""Reads a sheet of a workbook as rows of text, to be typed as a CSV file is."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from lecturekit.data.body import Row
from lecturekit.data.cell_formats import (
    Percentage,
    Position,
    is_zip_archive,
    parse_column_letters,
    read_formatted_cells,
)
from lecturekit.data.layout import tabulate
from lecturekit.data.limits import MAX_BYTES, MAX_SHEET_CELLS, check_size
from lecturekit.data.numbers import is_number
from lecturekit.data.table import Source, Table, format_cell_text, format_quoted_list
from lecturekit.data.time_values import convert_clock_times, format_clock_time
from lecturekit.errors import SourceLocation, UserError, attach_error_location, suggest_name
from lecturekit.results.words import format_count
from lecturekit.spec.dataset import DatasetConfig

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^>/]*><[^/]')
_TEMPORAL_TYPES = (datetime.date, datetime.time, datetime.timedelta, str)
_Range = tuple[Position, Position]


class MultipleTablesError(UserError):
    """The file holds more than one table that could be the data."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(
            f"The file holds several tables: {format_quoted_list(names)}.",
            f"Choose one with `sheet: {names[0]}` in the data set's config.",
        )
        # The largest is first.
        self.names = names


def match_table_name(requested: str, names: list[str]) -> str:
    """Return the name in `names` that matches `requested`.

    Raises:
        UserError: There is none.
    """
    if requested in names:
        return requested
    if len(matches := [n for n in names if n.strip().casefold() == requested.casefold()]) == 1:
        return matches[0]
    if requested.isdecimal() and 1 <= int(requested) <= len(names):
        return names[int(requested) - 1]
    message = f'The file has no sheet or table called "{requested}".'
    raise UserError(message, suggest_name(requested, names), option="sheet")


def parse_workbook(
    content: bytes, config: DatasetConfig, location: SourceLocation
) -> tuple[Iterator[Row], Source, list[str]]:
    """Return every row of the configured or the detected sheet, its source and warnings."""
    if is_zip_archive(content):
        _check_unpacked_size(zipfile.ZipFile(io.BytesIO(content)))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    name = (
        match_table_name(config.sheet, book.sheet_names)
        if config.sheet
        else _detect_data_sheet(book, config)
    )
    location = location.with_context(f'sheet "{name}"')
    with attach_error_location(location):
        sheet, merged = _load_sheet(book, name)
        formatted = read_formatted_cells(content, name, sheet.end) if sheet.end else {}
    is_detected = len(book.sheet_names) > 1 and not config.sheet
    warnings = [f'Read the sheet "{name}". `sheet:` chooses another.'] * is_detected
    return _iterate_rows(sheet, config, merged, formatted), Source(location), warnings


def read_workbook(content: bytes, config: DatasetConfig, location: SourceLocation) -> Table:
    """Return the table in the configured or the detected sheet of `content`."""
    rows, source, warnings = parse_workbook(content, config, location)
    with attach_error_location(source.location):
        table = tabulate(rows, config, source)
    table.warnings[:0] = warnings
    empty = {c.name: int((c.content == "").sum()) for c in table.columns}
    if names := [name for name, count in empty.items() if name and count]:
        table.warnings.append(
            f"Read {format_count(sum(empty[name] for name in names), 'empty cell')} as missing, in "
            f"{format_quoted_list(names)}. A formula is empty until a spreadsheet program "
            "has saved its result."
        )
    table.columns = [convert_clock_times(one, table.source, config) for one in table.columns]
    return table


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    """Check sizes first: calamine allocates the whole cell range, and aborts if that fails."""
    if (size := sum(part.file_size for part in archive.infolist())) > MAX_BYTES:
        raise UserError(f"The workbook unpacks to {size:,} bytes; the limit is {MAX_BYTES:,}.")
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                rows, columns = (
                    max(rows, int(cell[2])),
                    max(columns, parse_column_letters(cell[1].decode())),
                )
            check_size(rows, columns, MAX_SHEET_CELLS)


def _detect_data_sheet(book: CalamineWorkbook, config: DatasetConfig) -> str:
    """Return the name of the only sheet with numeric rows, which notes and codebooks lack."""
    numbers, sizes = {}, {}
    for metadata in book.sheets_metadata:
        sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=False)
        if metadata.visible == SheetVisibleEnum.Visible and sheet.height > 1:
            sizes[metadata.name] = sheet.height * sheet.width
            rows = islice(_iterate_rows(sheet, config), 50)
            numbers[metadata.name] = sum(any(map(is_number, cells)) for _, cells in rows)
    tables = [name for name in sizes if numbers[name] > 2] or list(sizes) or book.sheet_names[:1]
    if len(tables) > 1:
        raise MultipleTablesError(sorted(tables, key=lambda name: -sizes[name]))
    return tables[0]


def _load_sheet(book: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[_Range]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _iterate_rows(
    sheet: CalamineSheet,
    config: DatasetConfig,
    merged: Iterable[_Range] = (),
    formatted: Mapping[Position, Any] = frozendict(),
) -> Iterator[Row]:
    check_size(sheet.total_height, sheet.total_width, MAX_SHEET_CELLS)
    rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, column), value in formatted.items():
        # calamine decides what is a time, and the format only corrects its value.
        if isinstance(value, Percentage) != isinstance(rows[top][column], _TEMPORAL_TYPES):
            rows[top][column] = value
    # A cell merged downwards stands for each of its rows.
    for (top, column), (bottom, last_column) in merged:
        for row in rows[top + 1 : bottom + 1] if column == last_column else []:
            row[column : column + 1] = rows[top][column : column + 1]
    left = sheet.start[1] if sheet.start else 0
    pad_decimals = any(column.decimal for column in config.columns.values())
    for number, row in enumerate(rows, 1):
        yield number, [_format_cell(cell, config, pad_decimals) for cell in row[left:]]


def _format_cell(cell: Any, config: DatasetConfig, pad_decimals: bool) -> str:
    """Return the text of `cell`, such that no `decimal:` setting reads the number 1.234 as 1234."""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, Percentage):
        return _format_cell(float(cell), config, pad_decimals) + "%"
    if isinstance(cell, datetime.timedelta):
        return format_clock_time(cell.total_seconds())
    text = format_cell_text(cell)
    if not isinstance(cell, float):
        return text
    if pad_decimals and text[-4:-3] == "." and "e" not in text:
        text += "0"
    return text.replace(".", ",") if config.decimal == "comma" else text
