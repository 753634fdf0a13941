"""The options of `summary`."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.options import GroupColumn, Options, make_column_check
from lecturekit.spec.model import OneOrMore

Statistic = Literal[
    "n", "missing", "mean", "variance", "sd", "min", "q1", "median", "q3", "max", "iqr"
]


class SummaryOptions(Options):
    """The options of `summary`."""

    columns: OneOrMore[
        Annotated[str, AfterValidator(make_column_check("number", "category", "ordinal"))]
    ] = []
    """The columns to summarise. It defaults to all numbers and categories."""
    by: GroupColumn | None = None
    """Summarises each level of this column separately."""
    statistics: OneOrMore[Statistic] = []
    """The statistics to print in the table of numbers. All are always computed."""


KIND = Kind(
    "summary",
    SummaryOptions,
    summary="Mean, variance, standard deviation and quartiles of numbers; counts of categories.",
    section=("tables.numbers", "tables.counts"),
)
