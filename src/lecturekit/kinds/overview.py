"""A first look at a data set: its size, first rows, types and missing values."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pydantic import Field

from lecturekit.data.parallel import map_in_threads
from lecturekit.data.privacy.pseudonyms import pseudonymize
from lecturekit.kinds.framework.kind import Kind
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count, format_column
from lecturekit.results.words import format_count
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Column, Options
from lecturekit.runtime.rows import Rows
from lecturekit.runtime.tables import ColumnFormat, TableSpec
from lecturekit.spec.model import OneOrMore


class OverviewOptions(Options):
    """The options of `overview`."""

    columns: OneOrMore[Column] = []
    """The columns to describe. It defaults to all of them, except the identifiers and free text
    of a shared data set."""
    head: int = Field(5, ge=1, le=100)
    """How many of the first rows to show."""


@dataclass(frozen=True)
class Overview:
    """The counts of each column of some rows."""

    rows: Rows
    first_rows: pd.DataFrame
    missing_counts: dict[str, int]
    distinct_counts: dict[str, int]
    complete_count: int


@dataclass(frozen=True)
class OverviewValues:
    """The values that templates can print."""

    n: int = field(doc="The number of rows.")
    rows: int = field(doc="The same as `n`.")
    columns: int = field(doc="The number of columns.")
    missing_cells: int = field(doc="The number of missing values.")
    complete_rows: int = field(doc="The number of rows with no missing value.")
    missing: dict[str, int] = field(doc="The number of missing values in each column.")


KIND = Kind(
    "overview",
    OverviewOptions,
    summary="The size of the data, its first rows, and each column's type and missing values.",
    section=("interpretation", "tables.variables", "tables.head"),
    example="""\
dataset: duke_forest
steps:
  houses:
    kind: overview
    columns: [price, area, lot, cooling]
""",
)


@KIND.compute
def _compute_overview(options: OverviewOptions, context: StepContext) -> Overview:
    names = options.columns or context.dataset.described_columns
    # Counts need no pseudonyms, and sorting a long column to assign them is slow.
    rows = context.select_rows(*names, complete=False, unmasked=True)
    first_rows = rows.frame.head(options.head)
    for name, variable in rows.columns.items():
        if variable.masked and variable.type == "text":
            first_rows[name] = pseudonymize(first_rows[name])
    columns = [rows.frame[name] for name in rows.columns]
    distinct_counts = map_in_threads(_count_distinct, columns, rows.n)
    return Overview(
        rows,
        first_rows=first_rows,
        missing_counts={name: int(rows.frame[name].isna().sum()) for name in rows.columns},
        distinct_counts=dict(zip(rows.columns, distinct_counts, strict=True)),
        complete_count=int(rows.frame.notna().all(axis=1).sum()),
    )


def _count_distinct(values: pd.Series) -> int:
    if values.dtype.kind != "f":
        return values.nunique()
    # Sorting is several times faster than hashing when few numbers repeat.
    numbers = np.sort(values.to_numpy())[: values.count()]
    return int(np.count_nonzero(numbers[1:] != numbers[:-1])) + bool(len(numbers))


@KIND.title
def _get_title(overview: Overview) -> str:
    return "The data"


@KIND.values
def _build_values(overview: Overview) -> OverviewValues:
    rows = overview.rows
    return OverviewValues(
        n=rows.n,
        rows=rows.n,
        columns=len(rows.columns),
        missing_cells=sum(overview.missing_counts.values()),
        complete_rows=overview.complete_count,
        missing=overview.missing_counts,
    )


@KIND.sentence("interpretation")
def _describe_data(overview: Overview) -> str:
    """The size of the data, and what is missing."""
    missing = _describe_missing_values(overview) or "No value is missing."
    return f"{_describe_size(overview)} {missing}"


@KIND.sentence("finding")
def _describe_size(overview: Overview) -> str:
    """The size of the data."""
    rows = overview.rows
    variables = format_count(len(rows.columns), "variable")
    text = f"The data hold {rows.description}, and we look at {variables}."
    if rows.cluster:
        groups = format_count(overview.distinct_counts[rows.cluster], "group")
        text += f" The rows fall into {groups} by {rows[rows.cluster].label}."
    return text


@KIND.sentence("caveat")
def _describe_missing_values(overview: Overview) -> str:
    """How many rows lack a value, or nothing."""
    rows, counts = overview.rows, {k: n for k, n in overview.missing_counts.items() if n}
    if not counts:
        return ""
    incomplete_count, largest = rows.n - overview.complete_count, max(counts.values())
    subject = f"Of the {rows.about.format_count(rows.n)}, {Count(incomplete_count)}"
    verb = "has" if incomplete_count == 1 else "have"
    labels = [rows[name].label for name, count in counts.items() if count == largest]
    if len(counts) == 1:
        return f"{subject} {verb} no value for {labels[0]}."
    worst = f", most often for {labels[0]}" if len(labels) == 1 else ""
    return f"{subject} {verb} at least one missing value{worst}."


@KIND.table("head")
def _build_head_table(overview: Overview) -> TableSpec:
    """The first rows, published only if the data set is shared."""
    about, frame = overview.rows.about, overview.first_rows
    subject = about.row if len(frame) == 1 else about.format_count(len(frame))
    variables = overview.rows.columns.items()
    formats = {name: _make_column_format(variable, frame[name]) for name, variable in variables}
    return TableSpec(f"The first {subject}.", frame, formats, private=True)


def _make_column_format(variable: Variable, values: pd.Series) -> ColumnFormat:
    if variable.type != "number":
        return ColumnFormat(variable.heading, variable.levels)
    numbers = np.unique(values.dropna())
    texts = {
        number: text if variable.unit.grouped else text.replace(",", "")
        for number, text in zip(numbers, format_column(numbers, decimals=3), strict=True)
    }
    return ColumnFormat(variable.heading, texts.__getitem__)


@KIND.table("variables")
def _build_variables_table(overview: Overview) -> TableSpec:
    """Each column's meaning, type and counts."""
    variables = overview.rows.columns
    frame = pd.DataFrame(
        {
            "column": list(variables),
            "missing": overview.missing_counts.values(),
            "distinct": overview.distinct_counts.values(),
            "type": [variable.type for variable in variables.values()],
            "meaning": list(variables),
        }
    )
    meanings = {name: variable.heading for name, variable in variables.items()}
    has_labels = any(name.casefold() != meaning.casefold() for name, meaning in meanings.items())
    formats: dict[str, str | ColumnFormat] = {
        "column": "Column",
        **({"meaning": ColumnFormat("Meaning", meanings)} if has_labels else {}),
        "type": "Type",
        "distinct": "Different values",
        "missing": "Missing",
    }
    return TableSpec("The variables, their types and their missing values.", frame, formats)
