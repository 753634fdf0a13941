"""The title and sentences of `plot`."""

from functools import singledispatch
from typing import Any

import pandas as pd

from lecturekit.charts.plots.diverging import describe_responses
from lecturekit.charts.plots.legends import MAX_OVERLAID_GROUPS
from lecturekit.kinds.plot import results
from lecturekit.kinds.plot.options import KIND
from lecturekit.kinds.plot.results import Distribution, Plot, PlotResult
from lecturekit.prose.descriptions import (
    describe_correlations,
    describe_direction,
    describe_level_amounts,
    describe_pattern,
    describe_proportions,
    describe_r_limitation,
    describe_shape,
    describe_spread,
    describe_strength,
    describe_trend,
    omit_unit,
    quote_level,
)
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count, format_percent, format_rounded
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.shape import MIN_SHAPE_SAMPLE_SIZE

_MAX_TITLE_LENGTH = 60
_TITLES_BY_TYPE = {
    "number": "numerical variables",
    "category": "categorical variables",
    "ordinal": "ratings",
}


@KIND.title
def _get_title(result: PlotResult, context: StepContext) -> str:
    options, dataset = result.options, context.dataset
    xs = [dataset[name] for name in options.x or options.columns]
    title = join_words(x.label for x in xs)
    if not xs or len(xs) > 3 or (len(xs) > 1 and len(title) > _MAX_TITLE_LENGTH):
        types = {x.type for x in xs}
        title = _TITLES_BY_TYPE.get(types.pop() if len(types) == 1 else "", "each variable")
    if options.y:
        title = dataset[options.y].label + (f" against {title}" if xs else "")
    return capitalize_sentence(title + (f", by {dataset[options.by].label}" if options.by else ""))


@KIND.sentence("interpretation")
def _describe_figures(result: PlotResult) -> str:
    """What the figures show."""
    return " ".join(map(describe_plot, result.plots.values()))


@KIND.sentence("finding")
def _describe_finding(result: PlotResult) -> str:
    """What the first figure shows, in brief."""
    plot = result.first
    if isinstance(plot, results.ScatterPlot) and plot.association:
        trend = describe_trend(plot.association, plot.rows[plot.plan.x], plot.rows[plot.y])
        return f"Among the {plot.rows.description}, {trend}"
    return describe_plot(plot)


@KIND.sentence("caveat")
def _describe_caveat(result: PlotResult) -> str:
    """What could most mislead a reader of that finding, or nothing."""
    rows = result.first.rows
    if result.association and (limitation := describe_r_limitation(result.association)):
        return limitation
    if rows.n < MIN_SHAPE_SAMPLE_SIZE and rows.about.design != "census":
        return f"With only {rows.about.format_count(rows.n)}, a pattern may well be chance."
    return ""


@KIND.sentence("direction")
def _describe_direction(result: PlotResult) -> str | None:
    """Of two numbers, `positive` or `negative`."""
    return describe_direction(result.association.r) if result.association else None


@KIND.sentence("strength")
def _describe_strength(result: PlotResult) -> str | None:
    """Of two numbers, the size of r in words, from `negligible` to `perfect`."""
    return describe_strength(result.association.r) if result.association else None


@KIND.sentence("shape")
def _describe_shape(result: PlotResult) -> str | None:
    """Of one number, words that can follow "The distribution is"."""
    if not (distribution := result.distribution):
        return None
    shape = describe_shape(distribution.shape, distribution.variable)
    return shape or "hard to judge from so few values"


@KIND.sentence("density_fit")
def _describe_density_fit(result: PlotResult) -> str | None:
    """How well the fitted density follows the histogram."""
    plot = result.first
    if not isinstance(plot, results.Histogram) or not (fit := plot.fit):
        return None
    x = plot.rows[plot.plan.x]
    if not plot.density_fits:
        verdict = "does not follow the data well"
    elif fit.is_close:
        verdict = "follows the data closely"
    else:
        verdict = "is no further from the data than chance could explain in a sample of this size"
    gap = format_rounded(round(100 * fit.distance, 1) or 0.1)
    text = (
        f"The fitted {fit.family} density, with mean {x.format_amount(fit.mean)} and standard "
        f"deviation {omit_unit(x).format_difference(fit.sd)}, {verdict}"
    )
    if not plot.density_fits and (fit.is_close or fit.is_plausible):
        return f"{text}: their distribution is {describe_shape(plot.distributions[0].shape, x)}."
    return (
        f"{text}: the share of values that it puts below a point is off by up to {gap} "
        f"percentage {'point' if gap == '1' else 'points'}."
    )


def join_labels(plot: Plot) -> str:
    """Return the labels of the columns `plot.plan.xs`, as a list in words."""
    return join_words(plot.rows[name].label for name in plot.plan.xs)


@singledispatch
def describe_plot(plot: Plot) -> str:
    """Return sentences on what `plot` shows."""
    raise TypeError(f"No description is registered for {plot.type_name}.")


@describe_plot.register
def _describe_distributions(plot: results.DistributionPlot) -> str:
    first, *others = plot.distributions
    if isinstance(plot, results.BoxGrid):
        return " ".join(map(_describe_spread, plot.distributions))
    if others:
        return _describe_shapes(plot.distributions)
    if plot.by:
        text = _compare_groups(plot.rows, first, plot.by)
    elif shape := describe_shape(first.shape, first.variable):
        spread = capitalize_sentence(describe_spread(first.values, first.variable))
        text = f"The distribution of {first.variable.label} is {shape}. {spread}"
    else:
        text = _describe_spread(first)
    if isinstance(plot, results.Histogram) and plot.log_shape:
        shape = describe_shape(plot.log_shape, first.variable, is_log=True)
        text += f" On the figure's log scale, the shape is {shape}."
    if isinstance(plot, results.BoxPlot) and plot.panel:
        text += _describe_pooling(plot.rows, plot.panel)
    return text


def _describe_pooling(rows: Rows, *names: str | None) -> str:
    labels = join_words(rows[name].label for name in names if name)
    return f" That is over all levels of {labels}." if labels else ""


def _describe_spread(distribution: Distribution) -> str:
    variable = distribution.variable
    return f"For {variable.label}, {describe_spread(distribution.values, variable)}"


def _describe_shapes(distributions: list[Distribution]) -> str:
    labels_by_shape: dict[str, list[str]] = {}
    for each in distributions:
        if shape := describe_shape(each.shape, each.variable):
            labels_by_shape.setdefault(shape, []).append(each.variable.label)
    sentences: list[str] = []
    for shape, labels in labels_by_shape.items():
        one, many = ("That", "Those") if sentences else ("The distribution", "The distributions")
        subject, verb = (one, "is") if len(labels) == 1 else (many, "are each")
        sentences.append(f"{subject} of {join_words(labels)} {verb} {shape}.")
    return " ".join(sentences + [_describe_spread(d) for d in distributions if not d.shape])


def _describe_medians(variable: Variable, grouped: Any) -> str:
    if not variable.is_categorical:
        return f"{describe_level_amounts(grouped.median(), variable, 'median')}."
    # An ordinal's median must be one of its levels.
    medians = grouped.quantile(0.5, interpolation="lower")
    phrases = [
        f"{quote_level(label)} for {join_words(map(quote_level, groups))}"
        for level, label in variable.levels.items()
        if len(groups := medians.index[medians == variable.scores[level]])
    ]
    return f"the median is {'; '.join(phrases)}."


def _compare_groups(rows: Rows, distribution: Distribution, by: str) -> str:
    variable, grouped = distribution.variable, distribution.values.groupby(rows.get_labelled(by))
    text = f"Comparing {variable.label} by {rows[by].label}, "
    text += _describe_medians(variable, grouped)
    if grouped.ngroups < 2 or grouped.size().min() < 5 or variable.is_categorical:
        return text
    medians = grouped.median().sort_values(kind="stable")
    lowest, highest = (grouped.get_group(level) for level in medians.index[[0, -1]])
    groups = "the two groups" if len(medians) == 2 else "the groups with the extreme medians"
    if lowest.max() < highest.min():
        return f"{text} The values of {groups} do not overlap at all."
    verb = "do not overlap" if lowest.quantile(0.75) < highest.quantile(0.25) else "overlap"
    return f"{text} The middle halves of {groups} {verb}."


@describe_plot.register
def _describe_scatter(plot: results.ScatterPlot) -> str:
    rows, correlations = plot.rows, plot.group_correlations
    pattern = describe_pattern(plot.association, rows[plot.plan.x], rows[plot.y])
    text = f"{'Among the' if plot.association else 'With'} {rows.description}, {pattern}"
    if plot.log_association:
        trend = describe_trend(plot.log_association, rows[plot.plan.x], rows[plot.y])
        text += f" On the figure's log scale, {trend}"
    if plot.plan.by and correlations:
        count = Count(len(correlations)) if len(correlations) > MAX_OVERLAID_GROUPS else "the"
        predicate = describe_correlations(correlations, MAX_OVERLAID_GROUPS)
        scale = " on the original scale" if plot.log_association else ""
        text += f" Within {count} levels of {rows[plot.plan.by].label}, r{scale} {predicate}."
    return text


@describe_plot.register
def _describe_line(plot: results.LinePlot) -> str:
    if plot.plan.by and len(plot.rows[plot.plan.by].levels) <= MAX_OVERLAID_GROUPS:
        return " ".join(
            f"For {quote_level(level)}, {_describe_extremes(plot, series)}"
            for level, series in plot.series.groupby("group")
        )
    return capitalize_sentence(_describe_extremes(plot, plot.series))


def _describe_extremes(plot: results.LinePlot, series: pd.DataFrame) -> str:
    """Return a sentence, in lower case, on the lowest and highest points of `series`."""
    series, axis = series.sort_values("x", kind="stable"), plot.rows[plot.plan.x]

    def describe_point(index: int) -> str:
        x, y = series["x"].iloc[index], series["y"].iloc[index]
        value = Count(y) if plot.period else plot.y.format_amount(y)
        first = "first " if (series["y"] == y).sum() > 1 else ""
        if axis.type != "date":
            return f"{value} ({first}at {axis.label} {axis.format_amount(x)})"
        month, time = f"{x.month_name()} {x.year}", f" at {x:%H:%M}" if x != x.normalize() else ""
        periods = {"year": f"in {x.year}", "month": f"in {month}"}
        return f"{value} ({first}{periods.get(plot.period, f'on {x.day} {month}{time}')})"

    values = series["y"]
    if values.min() == values.max():
        return f"every value of {plot.y.label} is {plot.y.format_amount(values.min())}."
    lowest, highest = int(values.argmin()), int(values.argmax())
    subject = plot.y.label if plot.period or plot.is_averaged else f"value of {plot.y.label}"
    text = (
        f"the lowest {subject} is {describe_point(lowest)}, "
        f"and the highest is {describe_point(highest)}."
    )
    if plot.period and lowest in (0, len(values) - 1):
        text += (
            f" The data may cover only part of the {'last' if lowest else 'first'} {plot.period}."
        )
    return text


@describe_plot.register
def _describe_bar_grid(plot: results.BarGrid) -> str:
    return " ".join(_describe_shares(plot.rows, name) for name in plot.plan.xs)


@describe_plot.register
def _describe_bars(plot: results.BarChart) -> str:
    rows, x = plot.rows, plot.plan.x
    if not plot.number:
        return _compare_shares(rows, x, plot.fill) + _describe_pooling(rows, plot.panel)
    number = rows[plot.number.name]
    means = rows.frame[number.name].groupby(rows.get_labelled(x)).mean()
    clause = describe_level_amounts(means, number, "value" if len(means) == rows.n else "mean")
    pooling = _describe_pooling(rows, plot.fill, plot.panel)
    return f"Comparing {number.label} by {rows[x].label}, {clause}.{pooling}"


def _compare_shares(rows: Rows, x: str, fill: str | None) -> str:
    if not fill or len(rows[fill].levels) == 1 < len(rows[x].levels):
        return _describe_shares(rows, x)
    if len(rows[x].levels) == 1:
        return _describe_shares(rows, fill)
    counts = rows.build_plot_frame(x=x, fill=fill).value_counts(sort=False).unstack(fill_value=0)
    shares = counts.div(counts.sum(axis=1), axis=0)
    ranges = (shares.max() - shares.min()).round(12)
    if not ranges.any():
        return f"The shares of {rows[fill].label} are the same at each level of {rows[x].label}."
    # The last of the levels whose share differs most between the levels of x.
    level = ranges[::-1].idxmax()
    share = shares[level]
    return (
        f"The share of {rows.about.rows} with {rows[fill].label} {quote_level(level)} runs from "
        f"{format_percent(share.min())} for {rows[x].label} {quote_level(share.idxmin())} to "
        f"{format_percent(share.max())} for {quote_level(share.idxmax())}."
    )


def _describe_shares(rows: Rows, name: str) -> str:
    counts = rows.get_labelled(name).value_counts(sort=False)
    return f"For {rows[name].label}, {describe_proportions(counts)}"


@describe_plot.register
def _describe_diverging_bars(plot: results.DivergingBars) -> str:
    return describe_responses(plot.responses)
