"""The cleaned copy of a data set that listings and notebooks read."""

from collections.abc import Collection
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lecturekit.data.dataset import Dataset
from lecturekit.data.privacy.pseudonyms import pseudonymize
from lecturekit.data.table import format_cell_texts
from lecturekit.data.texts import Texts, get_buffers
from lecturekit.results.spreadsheet import POSSIBLE_FORMULA, escape_formula

_BATCH_CELL_COUNT = 1_000_000


def format_cleaned_csv(dataset: Dataset, used_columns: Collection[str] = ()) -> bytes:
    """Return `dataset` as UTF-8 with exact values. A missing value is an empty cell.

    A sensitive column is left out unless it is in `used_columns`. Every listing reads the id
    column, so that is pseudonymized instead.
    """
    id_name, kept = dataset.about.id, {*dataset.public_columns, *used_columns}
    frame = dataset.frame[[name for name in dataset.columns if name in kept or name == id_name]]
    if id_name and id_name not in kept and dataset[id_name].type == "text":
        frame[id_name] = pseudonymize(frame[id_name])
    parts = [",".join(_escape_texts(Texts(map(str, frame.columns)))).encode() + b"\n"]
    batch_size = _BATCH_CELL_COUNT // max(frame.shape[1], 1)
    for start in range(0, len(frame) if frame.shape[1] else 0, batch_size):
        columns = [_format_cells(v) for _, v in frame.iloc[start : start + batch_size].items()]
        # A lone empty cell would be a blank line, which readers skip.
        columns = [column.fill_null("" if len(columns) > 1 else '""') for column in columns]
        columns[-1] = pc.binary_join_element_wise(columns[-1], "\n", "")
        parts.append(get_buffers(pc.binary_join_element_wise(*columns, ","))[1].tobytes())
    return b"".join(parts)


def _format_cells(values: pd.Series[Any]) -> pa.Array:
    if values.dtype.kind in "fM":
        return format_cell_texts(values)
    codes, distinct = pd.factorize(values)
    texts = _escape_texts(Texts(format_cell_texts(pd.Series(distinct))))
    return texts.array.take(pa.array(codes, mask=codes < 0))


def _escape_texts(texts: Texts) -> Texts:
    texts = texts.map_where(texts.search(POSSIBLE_FORMULA), escape_formula)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts.array, '"', '""'), '"', "")
    return Texts(pc.if_else(texts.search('^$|[",\r\n]'), quoted, texts.array))
