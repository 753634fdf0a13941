"""What every reader gives: named columns of cells, not yet typed."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lecturekit.data.texts import Texts
from lecturekit.errors import SourceLocation, UserError
from lecturekit.results.words import join_words

_INVISIBLE = re.compile("[\ufeff\u200b\u2060\u00ad\x00-\x08\x0e-\x1b\x7f]")
# It matches every trimmed text that `normalize_text` changes, and few others.
_UNNORMALIZED = "[^ -~¡-¬®-˿Α-ωЀ-џ‐-‧€−一-鿿]|  "
_MAX_LISTED = 3
_SAMPLE_SIZE = 20_000


def normalize_text(text: str) -> str:
    """Return `text` in NFC, without extra whitespace and invisible characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def format_cell_text(value: Any) -> str:
    """Return the typed `value` as a text file would hold it."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return repr(float(value) + 0.0).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def format_cell_texts(values: pd.Series[Any]) -> pa.Array:
    """Return `format_cell_text` of each of `values`, with a null where one is missing."""
    if values.dtype == "float64":
        numbers = values.to_numpy() + 0.0
        texts = Texts(pa.array(numbers, from_pandas=True).cast(pa.string()))
        # Outside this range, Arrow and Python differ on when to write an exponent.
        differs = (abs(numbers) >= 1e10) | ((abs(numbers) < 1e-4) & (numbers != 0))
        return texts.map_where(differs, lambda text: format_cell_text(float(text))).array
    if values.dtype == "datetime64[us]":
        array = pc.replace_substring(_convert_to_strings(values), " 00:00:00.000000", "")
        return pc.replace_substring(array, ".000000", "")
    if values.dtype != object and pd.api.types.is_string_dtype(values.dtype):
        return _convert_to_strings(values)
    codes, distinct = pd.factorize(values)
    texts = Texts(map(format_cell_text, distinct.tolist()))
    return texts.array.take(pa.array(codes, mask=codes < 0))


def _convert_to_strings(values: pd.Series[Any]) -> pa.Array:
    array = pa.array(values).cast(pa.string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def format_list[T](
    items: Sequence[T], format_item: Callable[[T], object] = str, max_count: int = _MAX_LISTED
) -> str:
    """Return the first `max_count` of `items`, as in `2, 3, 5 and 4 more`."""
    more = [f"{len(items) - max_count:,} more"] * (len(items) > max_count)
    return join_words([*map(format_item, items[:max_count]), *more])


def format_quoted_list(texts: Sequence[str]) -> str:
    """Return `format_list` of `texts`, each in quotes and at most 60 characters long."""
    return format_list(texts, lambda text: f'"{text[:60]}{"…" * (len(text) > 60)}"')


@dataclass(frozen=True)
class Source:
    """Where rows came from, for errors."""

    location: SourceLocation
    # Each row's line in the file, if it has lines.
    lines: NDArray[np.int64] | None = None
    # What separated the cells of a text file; otherwise numbers have a decimal point.
    separator: str | None = None
    # Without `lines`, each row's index in the file, if rows were repeated or reordered.
    indices: NDArray[np.intp] | None = None

    def get_row_number(self, index: int) -> int:
        """Return the row number in the file of the data row at `index`."""
        if self.lines is not None:
            return int(self.lines[index])
        return 1 + (index if self.indices is None else int(self.indices[index]))

    def select_rows(self, indices: NDArray[np.intp]) -> Source:
        """Return the source of the rows at `indices`."""
        if self.lines is not None:
            return replace(self, lines=self.lines[indices])
        return replace(self, indices=indices if self.indices is None else self.indices[indices])

    def build_error(self, index: int, message: str, hint: str = "") -> UserError:
        """Return an error that is located at the data row at `index`."""
        line = self.location.line if self.lines is None else self.get_row_number(index)
        return UserError(message, hint, replace(self.location, line=line))


@dataclass(frozen=True)
class Cells:
    """A column as a dictionary of texts and a code for each row. Code -1 is a missing value.

    A text may occur more than once in `texts`, but each entry is used by some row.
    """

    name: str
    texts: Texts
    codes: NDArray[np.intp]
    source: Source

    def __post_init__(self) -> None:
        if not isinstance(self.texts, Texts):
            object.__setattr__(self, "texts", Texts(self.texts))

    @property
    def counts(self) -> NDArray[np.intp]:
        """The number of rows that hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def count_rows(self, texts: Collection[str]) -> int:
        """Return the number of rows that hold one of `texts`."""
        return int(np.count_nonzero(self.expand_to_rows(self.texts.isin(texts), False)))

    def expand_to_rows(self, values: Any, missing: Any) -> NDArray[Any]:
        """Return one value for each row, from `values` for the texts and `missing`."""
        return np.asarray(np.append(values, missing).take(self.codes))

    def mark_missing(self, texts: Collection[str]) -> Cells:
        """Return these cells with `texts` made missing."""
        if not texts or (is_kept := ~self.texts.isin(texts)).all():
            return self
        codes = self.expand_to_rows(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)
        return replace(self, texts=self.texts[is_kept], codes=codes)

    def build_error(self, texts: Collection[str], problem: str, hint: str) -> UserError:
        """Return an error that is located at the first row that holds one of `texts`."""
        rows = np.flatnonzero(self.expand_to_rows(self.texts.isin(texts), False)).tolist()
        first = format_quoted_list([self.texts[int(self.codes[rows[0]])]])
        row_number = self.source.get_row_number(rows[0])
        message = f'Column "{self.name}" has {first} in row {row_number}, {problem}.'
        if len(rows) > 1:
            others = format_list(rows[1:], self.source.get_row_number)
            message += f" See also row{'s' * (len(rows) > 2)} {others}."
        return self.source.build_error(rows[0], message, hint)


@dataclass
class RawColumn:
    """A named column before it is typed."""

    name: str
    # The cells' texts, or the values of a file that has types of its own.
    content: pd.Series[Any]
    label: str = ""
    # A factor's levels or a statistics package's labels, in order, by the text of the value.
    value_labels: dict[str, str] = field(default_factory=dict)
    ordered: bool = False
    # From a row of units under the header.
    unit: str = ""
    # Why a stored column cannot be read, and what its reader set aside.
    fault: UserError | None = None
    warnings: list[str] = field(default_factory=list)

    def select_rows(self, indices: NDArray[np.intp]) -> RawColumn:
        """Return this column with the rows at `indices`."""
        return replace(self, content=self.content.iloc[indices].reset_index(drop=True))

    def to_cells(self, source: Source) -> Cells:
        """Return the column as normalized texts."""
        texts, codes = _encode_texts(format_cell_texts(self.content))
        return Cells(self.name, _normalize_texts(texts), codes, source)


def _encode_texts(array: pa.Array) -> tuple[Texts, NDArray[np.intp]]:
    # Hashing a long column costs more than it saves if its cells seldom repeat.
    if len(array) > 2 * _SAMPLE_SIZE and not array.null_count:
        sample = array.take(np.arange(0, len(array), len(array) // _SAMPLE_SIZE))
        if len(sample.unique()) > 0.75 * len(sample):
            return Texts(array), np.arange(len(array))
    encoded = array.dictionary_encode()
    return Texts(encoded.dictionary), encoded.indices.fill_null(-1).to_numpy().astype(np.intp)


def _normalize_texts(texts: Texts) -> Texts:
    data = texts.get_buffers()[1]
    if data.min(initial=ord("!")) > ord(" ") and data.max(initial=0) <= ord("~"):
        return texts
    array, content = texts.array, data.tobytes()
    for space in ("\r\n", "\n", "\u00a0", "\u202f"):
        if space.encode() in content:
            array = pc.replace_substring(array, space, " ")
    texts = Texts(pc.ascii_trim(array, " "))
    return texts.map_where(texts.search(_UNNORMALIZED), normalize_text)


@dataclass
class Table:
    """The raw columns of a file, and the warnings from reading it."""

    columns: list[RawColumn]
    source: Source
    warnings: list[str] = field(default_factory=list)


def make_stored_column(name: str, values: pd.Series[Any], label: str = "") -> RawColumn:
    """Return the column of `values`, from a file or a computation that has its own types."""
    values = values.reset_index(drop=True)
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = [
            normalize_text(format_cell_text(level)) for level in values.cat.categories.tolist()
        ]
        labels = dict(zip(levels, levels, strict=True))
        return RawColumn(name, values, label, labels, bool(values.cat.ordered))
    if str(values.dtype).lower() == "float32":
        # The 0.1 that was typed, not the 0.10000000149 that was stored.
        values = pd.Series(values.to_numpy("float32", na_value=np.nan).astype(str).astype(float))
    if values.dtype == object:
        values = values.map(format_cell_text, na_action="ignore")
    return RawColumn(name, values, label)
