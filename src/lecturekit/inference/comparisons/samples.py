"""The samples that a test compares: one, independent groups, or measurements that are matched.

With repeated measures, the unit of a test is the individual and not the row.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from lecturekit.data.scales import parse_level_number
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.comparisons.hypotheses import describe_group
from lecturekit.prose.descriptions import quote_level
from lecturekit.prose.scoring import describe_scoring
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.numbers import Count, Unit
from lecturekit.results.words import infer_plural
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative, GroupColumn, Options, OrderedColumn
from lecturekit.runtime.rows import Rows

MAX_GROUPS = 60
# Beyond these sizes, a sum of squares does not fit in a float.
_MAX_MAGNITUDE, _MIN_MAGNITUDE = 1e140, 1e-140


class ComparisonOptions(Options):
    """The options that `t_test` and `rank_test` share."""

    column: OrderedColumn
    """The measurements: numbers, or an ordinal item."""
    by: GroupColumn | None = None
    """The groups. A difference is the other level minus the reference. If the data set has an
    `id` that appears in both groups, the test is paired."""
    paired_with: OrderedColumn | None = None
    """A second measurement in the same row. The difference is `column` minus this."""
    reference: str | None = None
    """The level of `by` that is subtracted. It defaults to the first."""
    mu: float | None = None
    """The value, or the difference, under the null hypothesis. It defaults to 0, or for a single
    ordinal item, to the middle of its scale. Levels that are words score 1, 2, 3 and so on."""
    alternative: Alternative = "two-sided"
    """Whether the value, or the difference, is held to be `greater` or `less` than `mu`."""


@dataclass(frozen=True)
class Samples:
    """The measurements that a test compares, as numbers."""

    rows: Rows = field(doc="One for each individual in each group, or each row of a wide file.")
    column: str
    by: str | None
    values: dict[str, pd.Series] = field(doc="By level of `by` or by column; the reference first.")
    labels: dict[str, str]
    matched: bool = field(doc="Whether the samples are aligned by position.")
    is_averaged: bool = field(doc="Whether each row is the mean of an individual's rows.")
    has_incomplete_sets: bool = field(default=False, doc="Whether matching omitted individuals.")

    @property
    def design(self) -> Literal["one", "paired", "two", "several"]:
        """The number of samples, and for two whether they are paired."""
        if len(self.labels) == 2:
            return "paired" if self.matched else "two"
        return "one" if len(self.labels) == 1 else "several"

    @property
    def variable(self) -> Variable:
        """The column that is measured."""
        return self.rows[self.column]

    @property
    def unit(self) -> Unit:
        """The unit of an estimate, which for two or more samples is a difference."""
        return self.variable.unit if self.design == "one" else self.variable.unit.of_difference

    @property
    def measure(self) -> str:
        """The label of the quantity that has a mean: for an ordinal item, its score."""
        return ("score for " if self.variable.is_categorical else "") + self.variable.label

    @property
    def grouping(self) -> str:
        """The label of `by`."""
        return self.rows[str(self.by)].label

    @property
    def noun(self) -> str:
        """What one element of a single sample, or of the paired differences, is called."""
        return "difference" if self.matched else "value"

    @property
    def n(self) -> int:
        """The number of independent observations, or of matched sets."""
        sizes = [len(sample) for sample in self.values.values()]
        return sizes[0] if self.matched else sum(sizes)

    @cached_property
    def magnitude(self) -> float:
        """The largest absolute value."""
        return max(float(sample.abs().max()) for sample in self.values.values())

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The size, mean, standard deviation and quartiles of each sample."""
        return pd.DataFrame(
            {
                "group": group,
                "n": len(values),
                "mean": values.mean(),
                "sd": values.std(),
                "q1": values.quantile(0.25),
                "median": values.median(),
                "q3": values.quantile(0.75),
            }
            for group, values in self.values.items()
        )

    @property
    def spread_ratio(self) -> float:
        """The largest standard deviation divided by the smallest."""
        low, high = map(float, (self.summary["sd"].min(), self.summary["sd"].max()))
        return high / low if low > 0 else math.inf

    @property
    def has_unequal_spread(self) -> bool:
        """Whether `spread_ratio` is too large to pool. Equal sizes tolerate a larger one."""
        sizes = self.summary["n"]
        return self.spread_ratio > (2 if sizes.max() <= 1.5 * sizes.min() else 1.4)

    @property
    def differences(self) -> pd.Series:
        """For pairs, the other value minus the reference."""
        reference, other = self.values.values()
        return other - reference

    @property
    def operands(self) -> list[pd.Series]:
        """The arguments of a test: the other group and the reference, or one series."""
        return [self.differences] if self.matched else [*reversed(self.values.values())]

    @property
    def values_by_phrase(self) -> dict[str, pd.Series]:
        """Each sample by the result of `describe_sample`."""
        return {self.describe_sample(key): values for key, values in self.values.items()}

    @property
    def contrast(self) -> str:
        """The direction of a difference: `“yes” minus “no”`."""
        return " minus ".join(map(self._format_name, reversed(self.labels)))

    @property
    def difference_phrase(self) -> str:
        """The paired difference as a noun phrase without its article."""
        measure = f" in {self.measure}" if self.by else ""
        return f"difference{measure} ({self.contrast})"

    def _format_name(self, key: str) -> str:
        return quote_level(self.labels[key]) if self.by else self.labels[key]

    def describe_sample(self, key: str) -> str:
        """Return the phrase for the sample `key`: `in the “yes” group`, `for “before”`."""
        if self.matched or self.by is None:
            return f"for {self._format_name(key)}"
        return describe_group(self.labels[key], self.grouping)

    def build_quantity_key(self, statistic: str) -> str:
        """Return the `Interval.quantity` of `statistic` on these samples."""
        parts, reference = [statistic, self.column], next(iter(self.labels))
        if self.by is None:
            return ":".join([*parts, "paired_with", reference] if self.matched else parts)
        is_default = reference == self.rows[self.by].reference
        return ":".join([*parts, "by", self.by, *([] if is_default else ["from", reference])])

    def has_variation(self, values: pd.Series) -> bool:
        """Return whether `values` differ by more than the rounding error of the measurements."""
        return bool(values.max() - values.min() > 8 * np.finfo(float).eps * self.magnitude)

    def get_null_value(self, mu: float | None) -> float:
        """Return `mu`, which defaults to 0, or to the middle of one ordinal item's scale.

        Raises:
            UserError: The result depends on which of several scales the item has.
        """
        variable = self.rows.selection.source.columns[self.column]
        if self.design == "one" and variable.is_categorical:
            variable.require_origin(is_midpoint=mu is None)
            return variable.midpoint if mu is None else mu
        return mu or 0.0


def check_comparison(options: ComparisonOptions, context: StepContext) -> None:
    """Raise `UserError` if the columns or `mu` of `options` cannot be compared."""
    check_pairing(options.column, options.by, options.paired_with, options.reference)
    if options.paired_with is not None:
        require_same_scale(context.dataset[options.column], context.dataset[options.paired_with])
    if options.mu is not None and abs(options.mu) > _MAX_MAGNITUDE:
        raise UserError("This is too large to compute with.", option="mu")


def require_same_scale(first: Variable, second: Variable) -> None:
    """Raise `UserError` unless the difference between `first` and `second` has a meaning."""
    a, b = ({x.levels[k].casefold(): v for k, v in x.scores.items()} for x in (first, second))
    shared = a.keys() & b.keys()
    are_numbers = all(parse_level_number(k) == v for scores in (a, b) for k, v in scores.items())
    # One name may differ, as "Neutral" does from "Undecided".
    do_labels_match = all(a[label] == b[label] for label in shared) and (
        len(shared) == min(len(a), len(b)) or len(a) == len(b) == len(shared) + 1 > 3
    )
    if (
        first.is_categorical == second.is_categorical
        and len({first.unit.name, second.unit.name} - {""}) <= 1
        and (are_numbers or do_labels_match or first.scores == second.scores)
    ):
        return
    first.require_levels()
    second.require_levels()
    raise UserError(
        f'"{first.name}" and "{second.name}" are on different scales, so their difference '
        "means nothing.",
        "Give both the same `unit` or the same `levels`, or relate them with `correlation`.",
        option="paired_with",
    )


def check_pairing(
    column: str, by: str | None, paired_with: str | None = None, reference: str | None = None
) -> None:
    """Raise `UserError` unless these options describe exactly one comparison."""
    if by is not None and paired_with is not None:
        raise UserError(
            "Give `by` for groups of rows, or `paired_with` for two columns, but not both.",
            "To compare a change between groups, make it a column with `derive:` and use `by`.",
            option="paired_with",
        )
    if column in (by, paired_with):
        option = "by" if by else "paired_with"
        raise UserError(f'"{column}" cannot be compared with itself.', option=option)
    if reference is not None and by is None:
        raise UserError("`reference` names a level of `by`, which is absent.", option="reference")


def read_samples(
    context: StepContext,
    column: str,
    by: str | None = None,
    paired_with: str | None = None,
    reference: str | None = None,
    *,
    is_ranked: bool = False,
) -> Samples:
    """Select the step's rows and split them into samples. See `ComparisonOptions` for arguments.

    `is_ranked` says that the test ranks the values, or for pairs their differences.

    Raises:
        UnsupportedDataError: The values, the groups or the repeated measures cannot be compared.
    """
    rows = context.select_rows(column, paired_with, groups=[by])
    measures = [name for name in (paired_with, column) if name is not None]
    for name in measures:
        _require_computable(rows, name)
    if rows.cluster and rows.cluster in (by, *measures):
        raise UnsupportedDataError(
            "The column that identifies individuals cannot also be compared."
        )
    keys = [str(rows.cluster), *([by] if by else [])]
    is_averaged = bool(rows.cluster and rows.frame.duplicated(keys).any())
    if is_averaged:
        rows = _average_individuals(rows, measures, by, context)
    if by is None:
        values = {name: rows.get_scores(name) for name in measures}
        labels = {name: rows[name].label for name in measures}
        if len(set(labels.values())) < len(labels):
            labels = {name: name for name in measures}
        return Samples(rows, column, None, values, labels, paired_with is not None, is_averaged)
    labels, row_count = order_groups(rows, by, reference), rows.n
    if rows.cluster:
        rows = select_complete_sets(rows, by, context)
    is_matched = rows.cluster is not None
    order_only = is_ranked and not (is_matched and len(labels) == 2)
    groups = {
        str(level): group.reset_index(drop=True) if is_matched else group
        for level, group in rows.get_scores(column, order_only=order_only).groupby(rows.frame[by])
    }
    values = {level: groups[level] for level in labels}
    return Samples(rows, column, by, values, labels, is_matched, is_averaged, rows.n < row_count)


def order_groups(rows: Rows, by: str, reference: str | None) -> dict[str, str]:
    """Return the label of each level of `by`, with `reference` first.

    Raises:
        UnsupportedDataError: There are fewer than 2 levels, or more than `MAX_GROUPS`.
    """
    levels = rows[by].levels
    if len(levels) < 2:
        raise UnsupportedDataError(
            f"There is nothing to compare: the only value of {rows[by].label} in these rows is "
            f"{quote_level(next(iter(levels.values())))}.",
            option="by",
        )
    if len(levels) > MAX_GROUPS:
        message = f'"{by}" has {Count(len(levels))} levels; at most {MAX_GROUPS} can be compared.'
        raise UnsupportedDataError(message, "Keep some of them with `where`.", option="by")
    first = next(iter(levels)) if reference is None else rows.find_level(by, reference, "reference")
    return {first: levels[first]} | levels


def _require_computable(rows: Rows, name: str) -> None:
    size = float(rows.get_scores(name, order_only=True).abs().max())
    if size > _MAX_MAGNITUDE or 0 < size < _MIN_MAGNITUDE:
        raise UnsupportedDataError(
            f"The values of {rows[name].label} are too {'large' if size > 1 else 'small'} for "
            "their spread to be computed.",
            "Rescale them with `derive:` in the data set's config.",
        )


def build_individual_metadata(rows: Rows) -> DatasetMetadata:
    """Return the metadata with an individual as the row noun: `student` from `student_id`."""
    label = rows[str(rows.about.id)].label
    match = re.fullmatch(r"([A-Za-z]{4,}?)([ _.]?(id|ID|Id|number|code|name))?", label)
    noun = match[1].lower() if match else ""
    if not noun or noun.endswith("s") or noun in ("name", "code", "number", "identifier"):
        noun = "individual"
    return replace(rows.about, row=noun, rows=infer_plural(noun))


def _average_individuals(
    rows: Rows, measures: list[str], by: str | None, context: StepContext
) -> Rows:
    """Return one mean for each individual in each group, since those are independent."""
    keys = [str(rows.cluster), *([by] if by else [])]
    frame, columns = rows.frame[keys].copy(), dict(rows.columns)
    for name in measures:
        frame[name] = rows.get_scores(name)
        for note in iterate_spacing_notes(rows, name, context):
            context.add_note(note)
        if rows[name].is_categorical:
            label = f"score for {rows[name].label}"
            columns[name] = replace(rows[name], label=label, type="number", levels={})
    means = frame.groupby(keys, as_index=False)[measures].mean()
    means = means.sort_values(keys, key=lambda column: column.astype(str), ignore_index=True)
    individuals = build_individual_metadata(rows)
    count = individuals.format_count(frame[keys[0]].nunique())
    context.add_note(
        f"The {Count(rows.n)} rows come from {count}, and rows from the same {individuals.row} are "
        f"not independent. The test therefore uses one average for each {individuals.row}"
        f"{f' at each level of {rows[by].label}' if by else ''}."
    )
    about = (
        replace(individuals, row="average", rows="averages")
        if means[keys[0]].duplicated().any()
        else individuals
    )
    return replace(rows, frame=means, columns=columns, about=about)


def select_complete_sets(rows: Rows, by: str, context: StepContext) -> Rows:
    """Return the individuals measured at every level of `by`, sorted by id.

    Each individual must have at most one row for a level.

    Raises:
        UnsupportedDataError: Fewer than half of the individuals are complete.
    """
    name, levels = str(rows.cluster), len(rows[by].levels)
    individuals = build_individual_metadata(rows)
    frame = rows.frame[rows.frame.groupby(name)[name].transform("size") == levels]
    total, kept = rows.frame[name].nunique(), len(frame) // levels
    count = individuals.format_count(total)
    if 2 * kept < total:
        raise UnsupportedDataError(
            f"Only {Count(kept)} of the {count} can be followed through every "
            f"level of {rows[by].label}, so the groups are neither matched nor independent.",
            "A `regression` allows for both. If ids restart in each group, make them unique.",
        )
    if omitted := total - kept:
        context.add_note(
            f"Of the {count}, {Count(omitted)} {'was' if omitted == 1 else 'were'} not "
            f"measured at every level of {rows[by].label} and {'is' if omitted == 1 else 'are'} "
            f"left out, which leaves {Count(kept)}."
        )
    context.add_note(
        f"The same {individuals.rows} appear at each level of {rows[by].label}, so the values are "
        f"matched by {individuals.row}."
    )
    return replace(rows, frame=frame.sort_values(name, kind="stable"))


def iterate_spacing_notes(
    rows: Rows, name: str, context: StepContext, subject: str = "A mean"
) -> Iterator[str]:
    """Yield, if the column `name` is ordinal, that `subject` assumes equally spaced levels."""
    if rows[name].is_categorical:
        yield describe_scoring(rows, name, f"{subject} of these scores")


def select_one_row_each(
    rows: Rows, outcomes: list[str], by: str | None, context: StepContext, method: str
) -> Rows:
    """Return one row for each individual at each level of `by`, for a test of counts.

    Raises:
        UnsupportedDataError: An individual's `outcomes` differ, so `method` does not apply.
    """
    if rows.cluster is None:
        return rows
    keys = [rows.cluster, *([by] if by else [])]
    distinct = rows.frame.drop_duplicates()
    if distinct.duplicated(keys).any() or rows.cluster in (by, *outcomes):
        rows.require_independent(
            method,
            "Keep one row for each with `where`, pair two occasions in a `proportion_test` with "
            "`by`, or fit a `regression` with `family: binomial`, which allows for the groups.",
        )
    if len(distinct) == rows.n:
        return rows
    individuals = build_individual_metadata(rows)
    context.add_note(
        f"The {Count(rows.n)} rows repeat the answers of "
        f"{individuals.format_count(distinct[rows.cluster].nunique())}, so each is counted once."
    )
    return replace(rows, frame=distinct, about=individuals)
