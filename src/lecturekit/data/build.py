"""Builds a data set from computed values."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from lecturekit.data.column_types import TypeInferrer
from lecturekit.data.dataset import Dataset
from lecturekit.data.table import Source, make_stored_column
from lecturekit.errors import SourceLocation
from lecturekit.results.metadata import DatasetMetadata
from lecturekit.spec.dataset import ColumnConfig


def build_dataset(
    frame: pd.DataFrame, about: DatasetMetadata, columns: Mapping[str, ColumnConfig] | None = None
) -> Dataset:
    """Return `frame` as a typed data set.

    Args:
        frame: The values. A Categorical keeps its order.
        about: The metadata, whose `n` is replaced by the row count.
        columns: Settings by column name.
    """
    inferrer = TypeInferrer(Source(SourceLocation(about.name)))
    typed = []
    for name, values in frame.items():
        config = (columns or {}).get(str(name), ColumnConfig())
        config = config.model_copy(update={"missing": config.missing or []})
        typed.append(inferrer.type_column(make_stored_column(str(name), values), config))
    return Dataset(
        replace(about, n=len(frame)),
        {one.variable.name: one.variable for one in typed},
        pd.DataFrame({one.variable.name: one.values for one in typed}),
    )
