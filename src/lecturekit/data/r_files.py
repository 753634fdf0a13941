"""Reads a data frame from an .rds or .RData file, with its factors, dates and labels."""

import re
import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.data.limits import check_size
from lecturekit.data.stored import attach_value_labels, import_optional_library
from lecturekit.data.table import RawColumn, format_cell_text, make_stored_column, normalize_text
from lecturekit.data.time_values import apply_display_format, convert_durations, convert_timestamps
from lecturekit.data.workbook import MultipleTablesError, match_table_name
from lecturekit.errors import UserError
from lecturekit.spec.dataset import DatasetConfig

_DIFFTIME_UNITS = {"secs": "seconds", "mins": "minutes"}
_ESCAPE = re.compile(r"\\x[89a-f][0-9a-f]")
_INTEGER64_NA = np.iinfo(np.int64).min
# Flags of a string that R has marked with an encoding.
_LATIN1, _UTF8 = 4, 8


def read_r(content: bytes, config: DatasetConfig) -> list[RawColumn]:
    """Return the columns of the data frame in the R file `content`."""
    with warnings.catch_warnings(action="ignore"):
        parsed = import_optional_library("rdata").parser.parse_data(content)
    reader = _Reader(config, parsed.extra.encoding)
    objects = reader.read_pairs(parsed.object) or {"": parsed.object}
    frames = {
        n: one for n, one in objects.items() if "data.frame" in reader.read_strings(one, "class")
    }
    if not frames:
        raise UserError("The file holds no data frame.")
    if len(frames) > 1 and not config.sheet:
        raise MultipleTablesError(sorted(frames, key=lambda name: -len(frames[name].value)))
    frame = frames[match_table_name(config.sheet or "1", list(frames))]
    row_count = reader.count_rows(frame)
    check_size(row_count, len(frame.value))
    pairs = zip(reader.read_strings(frame, "names"), frame.value, strict=False)
    return [reader.read_column(name, vector, row_count) for name, vector in pairs]


class _Reader:
    """Reads parsed R objects. rdata's conversion to pandas drops classes and labels."""

    def __init__(self, config: DatasetConfig, native_encoding: str | None) -> None:
        self.config = config
        # R in the C locale stores the UTF-8 that it was given.
        is_unknown = native_encoding in (None, "unknown", "ANSI_X3.4-1968", "US-ASCII")
        self.encoding = config.encoding or ("utf-8" if is_unknown else str(native_encoding))
        conversion = import_optional_library("rdata").conversion
        self.convert = conversion.SimpleConverter(default_encoding=self.encoding).convert

    def read_pairs(self, pairlist: Any) -> dict[str, Any]:
        pairs = {}
        while pairlist is not None and pairlist.info.type.name == "LIST":
            pairs[str(self.convert(pairlist.tag))], pairlist = pairlist.value
        return pairs

    def decode_string(self, string: Any) -> str | None:
        """Decode `string`. An invalid byte becomes an escape, as R prints it."""
        if string.value is None:
            return None
        encoding = {_LATIN1: "cp1252", _UTF8: "utf-8"}.get(string.info.gp & (_LATIN1 | _UTF8))
        return str(string.value, encoding or self.encoding, "backslashreplace")

    def read_values(self, vector: Any) -> pd.Series[Any]:
        if vector.info.type.name == "STR":
            return pd.Series([self.decode_string(one) for one in vector.value], dtype="str")
        array = self.convert(replace(vector, attributes=None))
        if isinstance(array, np.ma.MaskedArray):
            return pd.Series(array.data).convert_dtypes().mask(np.ma.getmaskarray(array))
        # R's NA is a signalling NaN, which NumPy warns about and `fmin` does not skip.
        is_double = array.dtype.kind == "f"
        return pd.Series(np.where(np.isnan(array), np.nan, array) if is_double else array)

    def read_attribute(self, vector: Any, name: str) -> list[Any]:
        attribute = self.read_pairs(vector.attributes).get(name)
        return [] if attribute is None else self.read_values(attribute).tolist()

    def read_strings(self, vector: Any, name: str) -> list[str]:
        return [
            "" if pd.isna(value) else normalize_text(format_cell_text(value))
            for value in self.read_attribute(vector, name)
        ]

    def count_rows(self, frame: Any) -> int:
        """Return the length of the shortest atomic column of `frame`; a matrix is longer."""
        atomic = [one for one in frame.value if one.info.type.name != "VEC"]
        return min((len(one.value) for one in atomic), default=0)

    def read_column(self, name: str, vector: Any, row_count: int) -> RawColumn:
        classes = self.read_strings(vector, "class")
        label = " ".join(self.read_strings(vector, "label"))
        is_nested = vector.info.type.name == "VEC" or len(vector.value) != row_count
        if is_nested or {"Period", "Interval", "nanotime"}.intersection(classes):
            content = f"{classes[0]} objects" if classes else "a list or a matrix"
            fault = UserError(
                f'Column "{name}" holds {content}, not one plain value for each row.',
                "In R, convert it to numbers, text, a factor, Date, POSIXct or difftime.",
            )
            return RawColumn(name, pd.Series(np.full(row_count, np.nan)), fault=fault)
        column = make_stored_column(name, self.convert_class(vector, classes), label)
        if {"hms", "ITime", "Duration"}.intersection(classes):
            return convert_durations(column, column.content, self.config)
        if "difftime" in classes:
            unit = "".join(self.read_strings(vector, "units"))
            column.unit = _DIFFTIME_UNITS.get(unit, unit)
        values = column.content
        if values.dtype.kind == "O" and any(map(_ESCAPE.search, map(str, values.unique()))):
            column.warnings.append(
                f'Column "{name}" has bytes that are invalid in its encoding, shown as escapes '
                "such as \\xe9. `encoding:` sets the encoding of strings that R has not marked."
            )
        if "factor" in classes or values.dtype.kind == "M":
            return column
        ranges = [(code, code) for code in self.read_attribute(vector, "na_values")]
        if bounds := self.read_attribute(vector, "na_range"):
            ranges.append((bounds[0], bounds[1]))
        attach_value_labels(column, self.read_labels(vector), ranges)
        # haven keeps the formats that it does not convert, such as %tm.
        display = "".join(self.read_strings(vector, "format.stata"))
        return apply_display_format(column, display, self.config)

    def read_labels(self, vector: Any) -> dict[Any, str]:
        """Return the value labels of `vector`, as haven or foreign stores them."""
        attributes = self.read_pairs(vector.attributes)
        if (labels := attributes.get("labels") or attributes.get("value.labels")) is None:
            return {}
        codes = self.read_values(labels)
        if vector.info.type.name != "STR":
            codes = pd.to_numeric(codes, errors="coerce")
        return dict(zip(codes.tolist(), self.read_strings(labels, "names"), strict=False))

    def convert_class(self, vector: Any, classes: list[str]) -> pd.Series[Any]:
        """Return the values that the numbers of `vector` stand for under its `classes`."""
        if "integer64" in classes:
            # bit64 stores the bits of each integer in a double.
            integers = np.asarray(vector.value, dtype=np.float64).view(np.int64)
            return pd.Series(pd.arrays.IntegerArray(integers, integers == _INTEGER64_NA))
        values = self.read_values(vector)
        if "factor" in classes:
            levels = self.read_strings(vector, "levels")
            dtype = pd.CategoricalDtype(list(dict.fromkeys(levels)), ordered="ordered" in classes)
            return values.map(dict(enumerate(levels, 1))).astype(dtype)
        if "Date" in classes:
            return convert_timestamps(86400 * (values.astype(float) // 1), "1970-01-01")
        if "POSIXct" in classes:
            zone = next(iter(self.read_strings(vector, "tzone")), "") or "UTC"
            times = convert_timestamps(values, "1970-01-01").dt.tz_localize("UTC")
            return pd.Series(times.dt.tz_convert(zone))
        return values
