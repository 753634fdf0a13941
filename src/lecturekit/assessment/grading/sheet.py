"""Reads a file of responses or marks as rows of text under a header."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lecturekit.data.sources import read_rows
from lecturekit.data.table import normalize_text
from lecturekit.data.workbook import MultipleTablesError
from lecturekit.errors import SourceLocation, UserError, suggest_name


@dataclass(frozen=True)
class SheetRow:
    """A row that is not blank."""

    location: SourceLocation
    cells: list[str]
    is_overlong: bool = field(doc="Whether it has too many cells, so that some may have shifted.")

    def get_cell(self, index: int | None) -> str:
        """Return the cell at `index`, or an empty string if there is none."""
        return self.cells[index] if index is not None and index < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """A table with a column of variant ids."""

    location: SourceLocation = field(doc="The header's line.")
    names: list[str]
    id_index: int
    rows: list[SheetRow]
    warnings: list[str]

    def find_column(self, *names: str) -> int | None:
        """Return the index of the first of `names` that is a column, in any case."""
        return _find_name(self.names, names)


def _find_name(cells: list[str], names: Iterable[str]) -> int | None:
    folded = [cell.casefold() for cell in cells]
    return next((folded.index(n.casefold()) for n in names if n.casefold() in folded), None)


def read_sheet(path: Path, id_names: Sequence[str], sheet_name: str | None = None) -> Sheet:
    """Return the table in `path` whose header is the first row with one of `id_names`.

    Raises:
        UserError: The file cannot be read, or has no such row.
    """
    try:
        raw_rows, source, warnings = read_rows(path, sheet_name)
    except UserError as error:
        error.hint = _remove_config_advice(error.hint)
        if isinstance(error, MultipleTablesError):
            error.hint = f'Choose one with --sheet "{error.names[0]}".'
        raise
    rows = [(line, [*map(normalize_text, cells)]) for line, cells in raw_rows]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    # A row such as "ID,STA101" may be a title, so a wider header is preferred.
    candidates = [
        (len(cells) - cells.count(""), -index, id_index)
        for index, (_, cells) in enumerate(rows)
        if (id_index := _find_name(cells, id_names)) is not None
    ]
    if not candidates:
        line, cells = max(rows[:10], key=lambda row: sum(map(bool, row[1])), default=(None, []))
        names = " or ".join(f'"{name}"' for name in id_names)
        hint = f"{suggest_name(id_names[0], filter(None, cells))} --id names the column of ids."
        location = replace(source.location, line=line)
        raise UserError(f"There is no column {names}.", hint.strip(), location)
    _, negated_index, id_index = max(candidates)
    (header_line, header), *body = rows[-negated_index:]
    if not body:
        location = replace(source.location, line=header_line)
        raise UserError("The file has column names but no rows.", location=location)
    # Some programs end every row but the header with a separator.
    width = max(len(header), min(len(cells) for _, cells in body))
    sheet_rows = [
        SheetRow(
            replace(source.location, line=line),
            cells,
            is_overlong=len(cells) > width or any(cells[len(header) :]),
        )
        for line, cells in body
        if cells != header
    ]
    return Sheet(
        replace(source.location, line=header_line),
        header,
        id_index,
        sheet_rows,
        warnings=[f"{source.location.file}: {_remove_config_advice(text)}" for text in warnings],
    )


def _remove_config_advice(text: str) -> str:
    """The readers' hints name keys of a data set's config, which these files do not have."""
    return re.sub(r"(?:, or set |\. (?:If that is right, )?)`.*", ".", text)
