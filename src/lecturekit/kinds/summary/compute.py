"""Summarises each column, over all rows and within each group."""

from dataclasses import dataclass, field, replace

import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.kinds.summary.options import KIND, Statistic, SummaryOptions
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.shape import Shape, measure_shape
from lecturekit.stats.descriptive.summaries import describe_column

_MAX_DEFAULT_LEVELS = 60
_MAX_LEVELS = 600


@dataclass(frozen=True)
class ColumnSummary:
    """One column in some rows. A number has `statistics`, and a category has `counts`."""

    variable: Variable
    n: int
    missing_count: int
    statistics: dict[str, float] = field(default_factory=dict)
    shape: Shape | None = None
    counts: pd.Series = field(default_factory=pd.Series)

    @property
    def median_level(self) -> str | None:
        """The label of an ordinal's median."""
        if not self.n or self.variable.type != "ordinal":
            return None
        return self.variable.levels[str((self.counts.cumsum() >= self.n / 2).idxmax())]


@dataclass(frozen=True)
class GroupSummary:
    """The summary of each column in some rows."""

    n: int
    columns: dict[str, ColumnSummary]


@dataclass(frozen=True)
class Summary:
    """The result of a `summary` step."""

    rows: Rows
    by: Variable | None
    numbers: list[str] = field(doc="The names of the numeric columns.")
    levels: dict[str, dict[str, str]] = field(doc="The levels to list for each other column.")
    printed_statistics: list[Statistic]
    has_default_statistics: bool
    overall: GroupSummary = field(doc="Of the rows that have a value for `by`.")
    groups: dict[str, GroupSummary] = field(doc="By level of `by`.")
    missing_counts: dict[str, int] = field(doc="Of the columns with missing values, in `overall`.")

    @property
    def description(self) -> str:
        """The rows of `overall` in words; of a single column, those that have a value."""
        first, *others = self.overall.columns.values()
        row_count = self.overall.n if others else first.n or self.overall.n
        return replace(self.rows, frame=self.rows.frame.head(row_count)).description


@KIND.compute
def _compute_summary(options: SummaryOptions, context: StepContext) -> Summary:
    by = options.by
    if by in options.columns:
        raise UserError(f'"{by}" cannot be summarised by itself.', option="by")
    names = list(dict.fromkeys(options.columns)) or _list_default_columns(context, by)
    rows = context.select_rows(*names, groups=[by], complete=False)
    frame = rows.frame.dropna(subset=by) if by else rows.frame
    if by and frame.empty:
        message = f"None of the {rows.about.rows} has a value for {rows[by].label}."
        raise UnsupportedDataError(message)
    numbers = [name for name in names if rows[name].type == "number"]
    # An ordinal's unused levels are listed too.
    levels = {
        name: (context.dataset if rows[name].type == "ordinal" else rows)[name].levels
        for name in names
        if name not in numbers and rows[name].levels
    }
    _check_sizes(rows, numbers, [*levels, *filter(None, [by])])
    if options.statistics and not numbers:
        raise UserError("`statistics` needs a column of numbers.", option="statistics")
    spread: list[Statistic] = ["variance", "sd"] if len(names) == 1 and not by else ["sd"]
    defaults: list[Statistic] = ["n", "mean", *spread, "min", "q1", "median", "q3", "max"]

    def summarise_group(group: pd.DataFrame) -> GroupSummary:
        columns = {name: _summarise_column(group[name], rows[name]) for name in names}
        return GroupSummary(len(group), columns)

    return Summary(
        rows,
        rows[by] if by else None,
        numbers,
        levels,
        printed_statistics=options.statistics or defaults,
        has_default_statistics=not options.statistics,
        overall=summarise_group(frame),
        groups={str(k): summarise_group(group) for k, group in frame.groupby(by)} if by else {},
        missing_counts={name: n for name in names if (n := int(frame[name].isna().sum()))},
    )


def _summarise_column(values: pd.Series, variable: Variable) -> ColumnSummary:
    n = int(values.count())
    if variable.is_categorical:
        return ColumnSummary(variable, n, len(values) - n, counts=values.value_counts(sort=False))
    shape = measure_shape(values.dropna())
    return ColumnSummary(variable, n, len(values) - n, describe_column(values), shape)


def _list_default_columns(context: StepContext, by: str | None) -> list[str]:
    variables = [
        variable
        for name, variable in context.dataset.all_columns().items()
        if name != by and variable.type not in ("text", "date")
    ]
    if omitted := [each.label for each in variables if len(each.levels) > _MAX_DEFAULT_LEVELS]:
        context.add_note(f"There are too many levels of {join_words(omitted)} to list them.")
    if len(omitted) == len(variables):
        raise UnsupportedDataError("The data have no numbers or categories to summarise.")
    return [each.name for each in variables if len(each.levels) <= _MAX_DEFAULT_LEVELS]


def _check_sizes(rows: Rows, numbers: list[str], categories: list[str]) -> None:
    for name in categories:
        if (level_count := len(rows[name].levels)) > _MAX_LEVELS:
            message = f'"{name}" has {Count(level_count)} levels, too many to list.'
            raise UnsupportedDataError(message)
    for name in numbers:
        if rows.frame[name].abs().max() > 1e150:
            message = f"The values of {rows[name].label} are too large to square and add up."
            raise UnsupportedDataError(message, "Change their unit with `derive:`.")
