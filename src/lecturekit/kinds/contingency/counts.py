"""A table of observed and expected counts, from the data or from the options."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError, build_unknown_name_error
from lecturekit.inference.comparisons.samples import order_groups, select_one_row_each
from lecturekit.kinds.contingency.options import MAX_COUNT, POSITION_PREFIX, ContingencyOptions
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.metadata import DatasetMetadata
from lecturekit.results.numbers import format_rounded
from lecturekit.results.words import format_count, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.hypothesis_tests import contingency

_MAX_TOTAL = 10 * MAX_COUNT
_TYPED_METADATA = DatasetMetadata("counts", "")
_TOO_FEW_LEVELS = "A test of independence needs counts in two rows and in two columns."


@dataclass(frozen=True)
class Margin:
    """The variable of a table's rows or of its columns."""

    label: str
    levels: dict[str, str] = field(doc="Labels by level, in order.")
    is_ordered: bool = False
    column: str = field(default="", doc="Its name in the data; empty for typed counts.")

    @property
    def labels(self) -> list[str]:
        """The label of each level."""
        return list(self.levels.values())


@dataclass(frozen=True)
class CountTable:
    """Counts, and their expectations under the null hypothesis."""

    observed: np.ndarray
    expected: np.ndarray
    row_margin: Margin | None = field(doc="None for goodness of fit, which has one row.")
    column_margin: Margin
    about: DatasetMetadata = _TYPED_METADATA
    rows: Rows | None = field(default=None, doc="None for typed counts.")
    weights: list[float] | None = field(default=None, doc="The option `proportions`, in order.")
    has_duplicates: bool = field(default=False, doc="Whether repeated rows were dropped.")
    has_empty_levels: bool = field(default=False, doc="Whether levels of total 0 were dropped.")

    @property
    def n(self) -> int:
        """The grand total."""
        return int(self.observed.sum())

    @property
    def is_2_by_2(self) -> bool:
        """Whether there are two rows and two columns."""
        return bool(self.observed.shape == (2, 2))

    @property
    def has_swapped_columns(self) -> bool:
        """Whether the two columns are in reverse order, so that the success is the second."""
        margin = self.column_margin
        order = self.rows[margin.column].levels if self.rows and margin.column else margin.levels
        return self.is_2_by_2 and list(margin.levels) != [k for k in order if k in margin.levels]

    @property
    def is_wide(self) -> bool:
        """Whether there are too many columns for stacked bars."""
        return len(self.column_margin.levels) > 7

    @property
    def is_unlabelled(self) -> bool:
        """Whether both margins have the default labels of typed counts."""
        labels = self.row_margin and (self.row_margin.label, self.column_margin.label)
        return labels == ("row", "column")

    @property
    def small_expected_count(self) -> int:
        """The number of expected counts below 5."""
        return int(np.sum(self.expected < contingency.MIN_EXPECTED_COUNT - 1e-9))

    @property
    def most_varied_column(self) -> tuple[int, np.ndarray]:
        """The index of the column whose share varies most between the rows, and those shares."""
        shares = self.observed / self.observed.sum(axis=1, keepdims=True)
        # Two columns have the same range, and the second is the one that is described.
        index = 1 if shares.shape[1] == 2 else int(np.ptp(shares, axis=0).round(12).argmax())
        return index, shares[:, index]

    @cached_property
    def cells(self) -> pd.DataFrame:
        """One row for each cell, whose row and column labels are `x` and `y`."""
        observed, expected = self.observed, self.expected
        columns = {
            "x": np.repeat(self.row_margin.labels if self.row_margin else "all", observed.shape[1]),
            "y": np.tile(self.column_margin.labels, len(observed)),
            "observed": observed,
            "expected": expected,
            "share": observed / observed.sum(axis=1, keepdims=True),
            "contribution": (observed - expected) ** 2 / expected,
            "residual": contingency.compute_adjusted_residuals(observed, expected),
        }
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def read_typed_table(
    counts: dict[str, dict[str, int]], options: ContingencyOptions, context: StepContext
) -> CountTable:
    """Return the table of `counts`. A two-way table loses its empty rows and columns.

    Raises:
        UserError: The counts are too few or too large, or `proportions` does not match them.
    """
    frame = pd.DataFrame(list(counts.values()), index=list(counts), dtype=np.int64)
    if not (total := frame.to_numpy().sum()):
        message = "Every count is 0, so there is nothing to test."
        raise UnsupportedDataError(message, option="counts")
    if len(counts) > 1:
        original, frame = frame, frame.loc[frame.any(axis=1), frame.any()]
        empty = [
            *original.index.difference(frame.index),
            *original.columns.difference(frame.columns),
        ]
        if empty:
            context.add_note(
                f"Nothing was counted in {join_words(map(quote_level, empty))}, so the test leaves "
                f"{'it' if len(empty) == 1 else 'them'} out."
            )
        if min(frame.shape) < 2:
            raise UnsupportedDataError(_TOO_FEW_LEVELS, option="counts")
    if total > _MAX_TOTAL:
        raise UserError(f"The counts can add up to {_MAX_TOTAL:,} at most.", option="counts")
    observed, levels = frame.to_numpy(), {name: name for name in frame.columns}
    if len(counts) == 1:
        return _build_one_way_table(
            observed, Margin(options.x_label or "category", levels), options
        )
    return CountTable(
        observed,
        contingency.compute_expected_counts(observed),
        Margin(options.x_label or "row", {name: name for name in frame.index}),
        Margin(options.y_label or "column", levels),
    )


def read_data_table(x: str, options: ContingencyOptions, context: StepContext) -> CountTable:
    """Return the table of the column `x`, by `options.y` if there is one.

    Raises:
        UserError: The rows are not independent, there are too few or too many levels, or
            `frequency` or `proportions` is invalid.
    """
    y, frequency = options.y, options.frequency
    names = [x, y] if y else [x]
    rows = selected = context.select_rows(frequency, groups=names)
    if frequency is None:
        rows = select_one_row_each(selected, names, None, context, "The chi-square test")
        counts, about = rows.frame.groupby(names).size(), rows.about
    else:
        _check_frequencies(rows, frequency)
        counts = rows.frame.groupby(names)[frequency].sum().astype(np.int64)
        about = DatasetMetadata("counts", "", "case", "cases", design=rows.about.design)
    if y is None:
        margin = Margin(rows[x].label, _find_one_way_levels(rows, x, options, context), column=x)
        observed = np.array([[counts.get(level, 0) for level in margin.levels]], dtype=np.int64)
        table = _build_one_way_table(observed, margin, options)
    else:
        table = _build_two_way_table(counts.unstack(fill_value=0), rows, x, y)
    return replace(table, about=about, rows=rows, has_duplicates=rows.n < selected.n)


def _check_frequencies(rows: Rows, column: str) -> None:
    rows.require_independent("The chi-square test", "Tally each individual once.")
    values = rows.frame[column]
    is_count = values.between(0, MAX_COUNT) & (values % 1 == 0)
    if not is_count.all() or not 0 < values.sum() <= _MAX_TOTAL:
        message = f'"{column}" must hold whole numbers from 0 to {MAX_COUNT:,}, not all of them 0.'
        raise UnsupportedDataError(message, option="frequency")


def _get_levels(rows: Rows, column: str, option: str) -> dict[str, str]:
    try:
        return order_groups(rows, column, None)
    except UnsupportedDataError as error:
        error.option = option
        raise


def _build_two_way_table(counts: pd.DataFrame, rows: Rows, x: str, y: str) -> CountTable:
    row_margin, column_margin = (
        Margin(
            rows[name].label,
            {
                level: label
                for level, label in _get_levels(rows, name, option).items()
                if totals[level]
            },
            is_ordered=rows[name].type == "ordinal",
            column=name,
        )
        for name, option, totals in ((x, "x", counts.sum(axis=1)), (y, "y", counts.sum()))
    )
    if len(row_margin.levels) == len(levels := column_margin.levels) == 2:
        # The odds are those of the second column.
        order = sorted(levels, key=lambda level: level == rows[y].success)
        column_margin = replace(column_margin, levels={level: levels[level] for level in order})
    observed = counts.loc[list(row_margin.levels), list(column_margin.levels)].to_numpy()
    if min(observed.shape) < 2:
        raise UnsupportedDataError(_TOO_FEW_LEVELS)
    expected = contingency.compute_expected_counts(observed)
    return CountTable(
        observed, expected, row_margin, column_margin, has_empty_levels=observed.size < counts.size
    )


def _find_one_way_levels(
    rows: Rows, x: str, options: ContingencyOptions, context: StepContext
) -> dict[str, str]:
    """Return the levels of `x`, including those with no rows unless `where` filters on `x`."""
    condition, variable = context.bind_condition(), context.dataset[x]
    # Numbers, such as the faces of a die, need not be part of a longer scale.
    if not (options.proportions or all(map(str.isdecimal, variable.levels))):
        variable.require_levels()
    levels, names = variable.levels or rows[x].levels, list(options.proportions or {})
    if condition is not None and x in condition.columns:
        levels = {k: v for k, v in levels.items() if k in rows[x].levels or {k, v} & set(names)}
    if variable.type == "number":
        # A numeric column declares no levels, so `proportions` may name one that has no rows.
        integers = {name: name for name in names if name.isdecimal() and name == str(int(name))}
        levels = dict(sorted((levels | integers).items(), key=lambda item: float(item[0])))
    if len(rows[x].levels) > 1:
        _get_levels(rows, x, "x")  # Raises if there are too many.
    return levels


def _build_one_way_table(
    observed: np.ndarray, margin: Margin, options: ContingencyOptions
) -> CountTable:
    if len(margin.levels) < 2:
        raise UnsupportedDataError("A test of goodness of fit needs at least two categories.")
    weights = None
    if options.proportions is not None:
        try:
            weights = _order_proportions(margin.levels, options.proportions)
        except UserError as error:
            error.option = "proportions"
            raise
    shares = weights or [1] * len(margin.levels)
    expected = observed.sum() * np.array([shares]) / sum(shares)
    return CountTable(observed, expected, None, margin, weights=weights)


def _order_proportions(levels: dict[str, str], proportions: dict[str, float]) -> list[float]:
    if f"{POSITION_PREFIX} 1" in proportions.keys() - levels.keys():
        if len(proportions) != len(levels):
            raise UserError(
                f"There are {len(levels)} categories, "
                f"but {format_count(len(proportions), 'share')}.",
                f"Give one for each of: {', '.join(levels)}.",
            )
        proportions = dict(zip(levels, proportions.values(), strict=True))
    levels_by_name = {label: level for level, label in levels.items()} | {k: k for k in levels}
    if unknown := [name for name in proportions if name not in levels_by_name]:
        raise build_unknown_name_error("category", unknown[0], levels)
    shares = {levels_by_name[name]: share for name, share in proportions.items()}
    if missing := [level for level in levels if level not in shares]:
        hint = "Give one, or filter with `where`."
        raise UserError(f"There is no share for {join_words(missing)}.", hint)
    total = sum(shares.values())
    # The tolerance accepts shares rounded to two decimals, such as 0.33 three times.
    if max(shares.values()) < 1 and abs(total - 1) > min(0.005 * len(shares), 0.02):
        raise UserError(f"The shares add up to {format_rounded(total)}, not 1.")
    return [shares[level] for level in levels]
