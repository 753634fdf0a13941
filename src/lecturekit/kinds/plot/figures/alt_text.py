"""The alternative text of the figures of `plot`, which follows the name of the chart."""

from lecturekit.charts.plots.boxes import describe_boxes
from lecturekit.kinds.plot import results
from lecturekit.prose.alt_text import describe_outline, describe_ranking
from lecturekit.prose.descriptions import name_largest
from lecturekit.results.words import capitalize_sentence


def describe_distributions(plot: results.DistributionPlot) -> str:
    """Return the look of histograms, densities or a grid of box plots."""
    first, *others = plot.distributions
    if plot.by:
        medians = first.values.groupby(plot.rows.get_labelled(plot.by)).median()
        return describe_ranking(medians, "middle of the values", "furthest right", "furthest left")
    if isinstance(plot, results.BoxGrid):
        return " ".join(_name_panel(d) + describe_boxes(d.values) for d in plot.distributions)
    if others:
        return " ".join(f"{_name_panel(d)}{describe_outline(d.shape)}." for d in plot.distributions)
    if not isinstance(plot, results.Histogram):
        return f"The curve shows {describe_outline(first.shape)}."
    subject = "The narrowest bars" if plot.edges[1:] else "The bars"
    extent = "Zoomed out, the bars would show" if plot.limits else f"{subject} show"
    return f"{extent} {describe_outline(plot.log_shape or first.shape)}."


def _name_panel(distribution: results.Distribution) -> str:
    return f"{capitalize_sentence(distribution.variable.label)}: "


def describe_bars(plot: results.BarChart) -> str:
    """Return which bars stand out, or how the bars are grouped."""
    rows, points = plot.rows, plot.points
    if plot.fill:
        return (
            f"For each level of {rows[plot.plan.x].label} there is a cluster of bars, coloured by "
            f"{rows[plot.fill].label}."
        )
    if plot.number:
        return describe_ranking(
            points.groupby("x")["y"].mean(), "end of the bar", "highest", "lowest"
        )
    counts = points["x"].value_counts(sort=False)
    return describe_ranking(counts, "length of the bar", "greatest", "least")


def describe_bar_grid(plot: results.BarGrid) -> str:
    """Return the longest bar of each panel."""
    return " ".join(
        f"{capitalize_sentence(plot.rows[name].label)}: "
        + (f"the longest bar is for {name_largest(n)}." if n.nunique() > 1 else "equal bars.")
        for name, n in plot.counts.items()
    )


def describe_series(plot: results.LinePlot) -> str:
    """Return where a series starts and ends, or which series lies highest."""
    series = plot.series
    if plot.plan.by:
        means = series.groupby("group")["y"].mean()
        return describe_ranking(means, "average height of the series", "greatest", "least")
    start, end = map(plot.y.format_amount, series.groupby("x")["y"].mean().iloc[[0, -1]])
    return f"From left to right, the series starts at about {start} and ends at about {end}."
