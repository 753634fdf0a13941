"""Reads the formats that store types and labels: Parquet, Stata and SPSS."""

import importlib
import io
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
lazy from pyarrow.parquet import ParquetFile

from lecturekit.data.limits import check_size
from lecturekit.data.table import (
    RawColumn,
    format_cell_text,
    format_quoted_list,
    make_stored_column,
    normalize_text,
)
from lecturekit.data.time_values import apply_display_format, convert_durations
from lecturekit.errors import UserError
from lecturekit.results.words import format_count
from lecturekit.spec.dataset import DatasetConfig


def import_optional_library(name: str) -> Any:
    """Import the optional library `name`.

    Raises:
        UserError: It is not installed.
    """
    try:
        return importlib.import_module(name)
    except ImportError:
        raise UserError(
            f"Reading this format needs {name.split('.')[0]}, which is not installed.",
            'It comes with the `formats` extra: pip install "/path/to/lecturekit[formats]"',
        ) from None


def read_parquet(content: bytes, config: DatasetConfig) -> list[RawColumn]:
    """Return the columns of the Parquet file `content`."""
    file = ParquetFile(io.BytesIO(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns)
    frame = file.read().to_pandas()
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for name, values in frame.items():
        column = make_stored_column(normalize_text(format_cell_text(name)), values)
        if values.dtype.kind == "m" or pd.api.types.infer_dtype(values) == "time":
            durations = pd.to_timedelta(column.content)
            column = convert_durations(column, durations.dt.total_seconds(), config)
        columns.append(column)
    return columns


def read_stata(content: bytes, config: DatasetConfig) -> list[RawColumn]:
    """Return the columns of the Stata file `content`, with their labels."""
    return _read_labelled(import_optional_library("pyreadstat").read_dta, content, config)


def read_spss(content: bytes, config: DatasetConfig) -> list[RawColumn]:
    """Return the columns of the SPSS file `content`, with their labels."""
    read = partial(import_optional_library("pyreadstat").read_sav, user_missing=True)
    return _read_labelled(read, content, config)


def _read_labelled(read: Any, content: bytes, config: DatasetConfig) -> list[RawColumn]:
    _, metadata = read(io.BytesIO(content), metadataonly=True, encoding=config.encoding)
    check_size(metadata.number_rows or 0, metadata.number_columns)
    # pyreadstat converts only some date formats, and reduces durations modulo 24 hours.
    frame, metadata = read(
        io.BytesIO(content), encoding=config.encoding, disable_datetime_conversion=True
    )
    columns = []
    for name, values in frame.items():
        storage_type = metadata.readstat_variable_types[name]
        if storage_type != "string":
            values = values.astype("float32" if storage_type == "float" else "float64")
        label = normalize_text(metadata.column_names_to_labels.get(name) or "")
        column = make_stored_column(name, values, label)
        column.ordered = metadata.variable_measure.get(name) == "ordinal"
        ranges = [(one["lo"], one["hi"]) for one in metadata.missing_ranges.get(name, [])]
        attach_value_labels(column, metadata.variable_value_labels.get(name, {}), ranges)
        display = metadata.original_variable_types.get(name) or ""
        columns.append(apply_display_format(column, display, config))
    return columns


def attach_value_labels(
    column: RawColumn, labels: Mapping[Any, str], missing_ranges: Sequence[tuple[Any, Any]]
) -> None:
    """Give `column` its `labels`, and make the codes in the closed `missing_ranges` missing."""
    values = column.content
    is_text = values.dtype.kind not in "iuf"
    # Stata's .a to .z and haven's tagged NAs have labels too, but their rows are missing already.
    codes = [code for code in labels if isinstance(code, str) == is_text and not pd.isna(code)]
    column.value_labels = {
        format_cell_text(code): normalize_text(labels[code])
        for code in sorted(codes)
        if not any(low <= code <= high for low, high in missing_ranges)
    }
    if not missing_ranges:
        return
    present = values.dropna()
    declared = pd.concat([present[present.between(*bounds)] for bounds in missing_ranges])
    if len(declared):
        column.content = values.mask(values.index.isin(declared.index))
        texts = [format_cell_text(code) for code in sorted(declared.unique().tolist())]
        column.warnings.append(
            f'Column "{column.name}": read {format_quoted_list(texts)} as missing '
            f"({format_count(declared.index.nunique(), 'cell')}), as the file declares."
        )
