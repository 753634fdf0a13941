"""From a data set's `file`, `package` or `values` to a table of named columns."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

from lecturekit.data import stored
from lecturekit.data.body import Row
from lecturekit.data.delimited import parse_delimited, read_delimited
from lecturekit.data.limits import MAX_BYTES, check_size
from lecturekit.data.r_files import read_r
from lecturekit.data.table import (
    Cells,
    RawColumn,
    Source,
    Table,
    make_stored_column,
    normalize_text,
)
from lecturekit.data.workbook import parse_workbook, read_workbook
from lecturekit.errors import (
    SourceLocation,
    UserError,
    attach_error_location,
    build_unknown_name_error,
)
from lecturekit.files import format_path, read_bytes
from lecturekit.spec.dataset import ColumnConfig, DatasetConfig, DatasetSpec
from lecturekit.spec.yaml_file import get_location

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_STORED: dict[str, Callable[[bytes, DatasetConfig], list[RawColumn]]] = {
    ".parquet": stored.read_parquet,
    ".pq": stored.read_parquet,
    ".dta": stored.read_stata,
    ".sav": stored.read_spss,
    ".zsav": stored.read_spss,
    ".rds": read_r,
    ".rda": read_r,
    ".rdata": read_r,
}
# What pandas and readr call a column that had no name, when it is saved again.
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")


def read_table(spec: DatasetSpec) -> tuple[Table, str]:
    """Return the table of `spec`, and the checksum of what it was read from.

    Raises:
        UserError: The file is absent or unreadable, or its column names repeat.
    """
    config = spec.config
    if config.values is not None:
        location = get_location(spec.raw, "values") or SourceLocation(spec.name)
        with attach_error_location(location):
            table = _name_columns(Table(_read_inline_values(config.values), Source(location)))
        return table, _compute_checksum(json.dumps(config.values).encode())
    with attach_error_location(get_location(spec.raw, "file" if config.file else "package")):
        path = spec.path or _find_packaged_file(str(config.package))
        content = read_bytes(path, limit=MAX_BYTES)
    location = SourceLocation(config.package or format_path(path))
    with ThreadPoolExecutor(1) as pool:
        checksum = pool.submit(_compute_checksum, content)
        try:
            table = _name_columns(_parse_content(content, path.suffix.lower(), config, location))
        except UserError as error:
            setting = get_location(spec.raw, error.option) if error.option else None
            error.location, error.option = setting or error.location or location, ""
            raise
    return table, checksum.result()


def read_rows(path: Path, sheet: str | None = None) -> tuple[list[Row], Source, list[str]]:
    """Return every row of a text file or a sheet as text, with its source and warnings.

    Unlike `read_table`, it detects no header or footer, and allows ragged rows.

    Raises:
        UserError: The file is absent or unreadable.
    """
    content, suffix = read_bytes(path, limit=MAX_BYTES), path.suffix.lower()
    location = SourceLocation(format_path(path))
    # A column with `decimal` makes a sheet write the number 1.234 so that it cannot be 1234.
    config = DatasetConfig(file=str(path), sheet=sheet, columns={"": ColumnConfig(decimal="point")})
    with attach_error_location(location):
        if suffix not in _WORKBOOKS:
            grid, source, warnings = parse_delimited(content, config, location)
            return grid.get_rows(np.arange(len(grid.lines))), source, warnings
        with _report_damaged_file(suffix):
            rows, source, warnings = parse_workbook(content, config, location)
            return list(rows), source, warnings


def _compute_checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def _find_packaged_file(name: str) -> Path:
    # Importing plotnine.data would take seconds, and read every one of its files.
    package = find_spec("plotnine")
    directory = Path(str(package and package.origin)).parent / "data"
    files = {f"plotnine/{path.stem}": path for path in sorted(directory.glob("*.csv"))}
    if name not in files:
        raise build_unknown_name_error("packaged data set", name, files)
    return files[name]


def _read_inline_values(values: dict[str, list[str]]) -> list[RawColumn]:
    lengths = {name: len(cells) for name, cells in values.items()}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f'"{name}" has {length}' for name, length in lengths.items())
        raise UserError(f"Every column needs the same number of values, but {counts}.")
    check_size(max(lengths.values(), default=0), len(values))
    cells = {name: ["" if c in ("null", "~") else str(c) for c in v] for name, v in values.items()}
    return [
        make_stored_column(normalize_text(name), pd.Series(v, dtype="str"))
        for name, v in cells.items()
    ]


def _parse_content(
    content: bytes, suffix: str, config: DatasetConfig, location: SourceLocation
) -> Table:
    is_text = suffix not in _STORED and suffix not in _WORKBOOKS
    inapplicable_keys = ["sheet"] if is_text else ["separator"]
    inapplicable_keys += ["header_row", "last_row", "skip_rows"] if suffix in _STORED else []
    for key in (key for key in inapplicable_keys if key in config.model_fields_set):
        raise UserError(f"`{key}` has no meaning for this kind of file.", option=key)
    if is_text:
        return read_delimited(content, config, location)
    with _report_damaged_file(suffix):
        if suffix in _WORKBOOKS:
            return read_workbook(content, config, location)
        columns = _STORED[suffix](content, config)
        return Table(columns, Source(location), [one for c in columns for one in c.warnings])


@contextmanager
def _report_damaged_file(suffix: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    # Each library has exceptions of its own for a damaged file, and none lists them all.
    except Exception as error:
        raise UserError(
            f"The file cannot be read as {suffix}: {str(error).rstrip('.') or 'it is damaged'}.",
            "Check that it opens in the program that made it, or save it as CSV.",
        ) from error


def _is_row_index(cells: Cells) -> bool:
    if len(cells.texts) < len(cells.codes) or not cells.texts.all_match("[0-9]{1,18}"):
        return False
    return len(cells.texts.array.cast("int64").unique()) == len(cells.codes)


def _name_columns(table: Table) -> Table:
    """Drop empty and index columns that have no name, and name the rest."""
    if not table.columns or not len(table.columns[0].content):
        raise UserError("The data has no rows.")
    kept: list[RawColumn] = []
    for number, column in enumerate(table.columns, 1):
        if _UNNAMED.fullmatch(column.name):
            cells = column.to_cells(table.source)
            if cells.texts.all_match(""):
                continue
            if not kept and _is_row_index(cells):
                table.warnings.append(
                    "Skipped the first column: it has no name and numbers the rows."
                )
                continue
            column.name = f"column_{number}"
            table.warnings.append(f'Column {number} has no name, so it is "{column.name}".')
        kept.append(column)
    if duplicates := [name for name, n in Counter(c.name for c in kept).items() if n > 1]:
        numbers = [str(i) for i, c in enumerate(table.columns, 1) if c.name == duplicates[0]]
        raise UserError(
            f'Columns {" and ".join(numbers)} have the same name, "{duplicates[0]}".',
            "Give each its own name. If that row is not the header, set `header_row:`.",
        )
    if not kept:
        raise UserError("The data has no named column.")
    table.columns = kept
    return table
