"""The values of `summary`."""

import math
from dataclasses import dataclass, field
from typing import Any

from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.summary.compute import ColumnSummary, GroupSummary, Summary
from lecturekit.kinds.summary.options import KIND
from lecturekit.results.numbers import format_percent

type _Statistic = float | Absent | None


@dataclass(frozen=True, kw_only=True)
class ColumnValues:
    """The values of one column."""

    n: int = field(doc="The number of values.")
    missing: int | Absent = field(default=ABSENT, doc="The number of missing values.")
    mean: _Statistic = field(default=ABSENT, doc="The mean.")
    variance: _Statistic = field(default=ABSENT, doc="The variance, with divisor n − 1.")
    sd: _Statistic = field(default=ABSENT, doc="The standard deviation.")
    min: _Statistic = field(default=ABSENT, doc="The smallest value.")
    q1: _Statistic = field(default=ABSENT, doc="The first quartile.")
    median: _Statistic | str = field(default=ABSENT, doc="The median; for an ordinal, the level.")
    q3: _Statistic = field(default=ABSENT, doc="The third quartile.")
    max: _Statistic = field(default=ABSENT, doc="The largest value.")
    iqr: _Statistic = field(default=ABSENT, doc="The interquartile range.")
    skewness: _Statistic = field(
        default=ABSENT, doc="The third standardised moment, given 20 values or more."
    )
    skewed: bool | Absent = field(default=ABSENT, doc="Whether one tail is clearly longer.")
    counts: dict[str, int] | Absent = field(default=ABSENT, doc="The count of each level.")
    shares: dict[str, float] | Absent = field(default=ABSENT, doc="The share of each level.")
    mode: str | Absent = field(default=ABSENT, doc="The most common level.")


@dataclass(frozen=True, kw_only=True)
class SummaryValues(ColumnValues):
    """The values of all columns. Those of a single column are also at the top level."""

    n: int = field(
        doc="The number of rows, or of values if there is a single column. The statistics below "
        "are given for a single column."
    )
    columns: dict[str, ColumnValues]
    # `Any` is `SummaryValues`, whose declarations would recurse.
    groups: dict[str, Any] | Absent = field(doc="With `by`, all of the above for each level.")


@KIND.values
def _build_values(summary: Summary) -> SummaryValues:
    groups = {level: _build_group_values(group) for level, group in summary.groups.items()}
    return _build_group_values(summary.overall, groups or ABSENT)


def _build_group_values(
    group: GroupSummary, groups: dict[str, SummaryValues] | Absent = ABSENT
) -> SummaryValues:
    columns = {name: _build_column_values(column) for name, column in group.columns.items()}
    first, *others = columns.values()
    top_level = ColumnValues(n=group.n) if others else first
    return SummaryValues(**vars(top_level), columns=columns, groups=groups)


def _build_column_values(column: ColumnSummary) -> ColumnValues:
    n, shape = column.n, column.shape
    if column.variable.is_categorical:
        counts = {str(level): int(count) for level, count in column.counts.items()}
        return ColumnValues(
            n=n,
            missing=column.missing_count,
            counts=counts,
            shares={k: format_percent(count / n) for k, count in counts.items()} if n else ABSENT,
            mode=column.variable.levels[str(column.counts.idxmax())] if n else ABSENT,
            median=column.median_level or ABSENT,
        )
    return ColumnValues(
        **{name: format_statistic(column, name) for name in column.statistics},
        skewness=shape.skewness if shape else None,
        skewed=bool(shape and shape.skewed),
    )


def format_statistic(column: ColumnSummary, name: str) -> Any:
    """Return the statistic `name` of a numeric `column` with its unit, or None if undefined."""
    value = column.statistics[name]
    if math.isnan(value):
        return None
    if name in ("n", "missing", "variance"):
        return value
    if name in ("sd", "iqr"):
        return column.variable.format_difference(value)
    return column.variable.format_amount(value, within=column.statistics["sd"])
