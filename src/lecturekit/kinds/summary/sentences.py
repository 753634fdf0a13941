"""The title, interpretation and notes of `summary`."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from lecturekit.kinds.summary.compute import ColumnSummary, Summary
from lecturekit.kinds.summary.options import KIND
from lecturekit.kinds.summary.values import format_statistic
from lecturekit.prose.descriptions import (
    describe_level_amounts,
    describe_omitted_values,
    describe_proportions,
    describe_shape,
    omit_unit,
    quote_level,
)
from lecturekit.results.words import join_words, make_missing_value_note
from lecturekit.stats.descriptive.shape import Shape

# A few sentences show how to read the tables; more would only repeat them.
_MAX_DESCRIBED_COLUMNS = 3


@KIND.title
def _get_title(summary: Summary) -> str:
    return "Summary statistics" + (f", by {summary.by.label}" if summary.by else "")


@KIND.sentence("interpretation")
def _describe_columns(summary: Summary) -> str:
    """The centre and spread, or the shares, of up to three columns."""
    return " ".join(_describe_named_column(summary, name) for name in _choose_columns(summary))


@KIND.sentence("finding")
def _describe_first_column(summary: Summary) -> str:
    """The same for the first of them."""
    return _describe_named_column(summary, _choose_columns(summary)[0])


@KIND.sentence("caveat")
def _describe_caveat(summary: Summary) -> str:
    """The numbers that a mean and a standard deviation describe badly, or nothing."""
    labels: dict[str, list[str]] = {}
    for name in summary.numbers:
        shapes = (g.columns[name].shape for g in summary.groups.values() or [summary.overall])
        if feature := next(filter(None, map(_name_feature, shapes)), None):
            labels.setdefault(feature, []).append(summary.rows[name].label)
    clauses = [f"the {feature} of {join_words(each)}" for feature, each in labels.items()]
    if not clauses:
        return ""
    scope = ", in at least one group" if summary.by else ""
    return f"A mean and a standard deviation do not show {', or '.join(clauses)}{scope}."


def _name_feature(shape: Shape | None) -> str | None:
    """Return the feature of `shape` that a mean and a standard deviation hide, if any."""
    if shape and shape.skewed and abs(shape.skewness) > 1:
        return "strong skewness"
    features = {"multimodal": "separate peaks", "outliers": "outlying values"}
    return features.get(shape.form) if shape else None


def _choose_columns(summary: Summary) -> list[str]:
    categories = [] if summary.by and summary.numbers else list(summary.levels)
    names = [*summary.numbers[: _MAX_DESCRIBED_COLUMNS - bool(categories)], *categories]
    return names[:_MAX_DESCRIBED_COLUMNS] or list(summary.overall.columns)[:1]


def _describe_named_column(summary: Summary, name: str) -> str:
    by, column, variable = summary.by, summary.overall.columns[name], summary.rows[name]
    if not (by and column.n and name in summary.numbers):
        scope = f", over all levels of {by.label}" if by else ""
        return f"For {variable.label}{scope}, {_describe_column(column)}"
    means = {by.levels[k]: g.columns[name].statistics["mean"] for k, g in summary.groups.items()}
    clause = describe_level_amounts(pd.Series(means).dropna(), variable, "mean")
    return f"Comparing {variable.label} by {by.label}, {clause}."


def _describe_column(column: ColumnSummary) -> str:
    if not column.n:
        return "no value is recorded."
    if column.variable.is_categorical:
        counts = column.counts[column.counts > 0].rename(column.variable.levels)
        level = column.median_level
        return describe_proportions(counts) + (
            f" The median is {quote_level(level)}." if level else ""
        )
    low, high, mean = (format_statistic(column, name) for name in ("min", "max", "mean"))
    if low == high:
        return f"{'the only' if column.n == 1 else 'every'} value is {low}."
    bare = replace(column, variable=omit_unit(column.variable))
    median, sd = (format_statistic(bare, name) for name in ("median", "sd"))
    clause = f"the mean is {mean} and the median {median}, with a standard deviation of {sd}"
    if column.shape and column.shape.form in ("multimodal", "heaped", "outliers", "skewed"):
        clause += f"; the distribution is {describe_shape(column.shape, bare.variable)}"
    return clause + "."


@KIND.notes
def _iterate_notes(summary: Summary) -> Iterator[str]:
    rows = summary.rows
    if caveat := _describe_caveat(summary):
        yield caveat
    if summary.by and (dropped_count := rows.n - summary.overall.n):
        dropped = rows.about.format_count(dropped_count)
        text = f"Left out for having no value for {summary.by.label}: {dropped}."
        yield make_missing_value_note(text, [summary.by.label], is_optional=True)
    if summary.missing_counts:
        yield describe_omitted_values({rows[k].label: n for k, n in summary.missing_counts.items()})
    if rows.cluster:
        yield f"These summaries count rows, some of which have the same {rows[rows.cluster].label}."
