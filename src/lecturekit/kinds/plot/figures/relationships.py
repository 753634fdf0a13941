"""Scatter plots and line plots."""

from dataclasses import replace
from functools import partial

import pandas as pd

from lecturekit.charts.panels import add_panel_titles, choose_grid_shape, list_grouping_columns
from lecturekit.charts.plots.legends import MAX_OVERLAID_GROUPS, build_legend
from lecturekit.charts.plots.scatter import MAX_POINTS, build_scatter_chart
from lecturekit.charts.spec import ChartSpec, gg
from lecturekit.kinds.plot.compute import compute_series
from lecturekit.kinds.plot.figures.alt_text import describe_series
from lecturekit.kinds.plot.results import LinePlot, ScatterPlot
from lecturekit.prose.alt_text import describe_point_cloud
from lecturekit.results.words import capitalize_sentence
from lecturekit.spec.course import Colours

# The limit when `geom: scatter` asks for the points themselves.
_MAX_REQUESTED_POINTS = 100_000
_MAX_MARKERS = 60


def build_scatter_plot(plot: ScatterPlot, colours: Colours) -> ChartSpec:
    """Return the points, or their counts in cells if there are many."""
    plan, options = plot.plan, plot.request.options
    return build_scatter_chart(
        plot.rows,
        plan.x,
        plot.y,
        plan.by,
        colours,
        describe_point_cloud(plot.log_association or plot.association),
        plot.request.figure_options,
        has_line=options.line,
        max_points=_MAX_REQUESTED_POINTS if options.geom else MAX_POINTS,
    )


def build_line_plot(plot: LinePlot, colours: Colours) -> ChartSpec:
    """Return a series for each group, overlaid or in panels."""
    plan, points, x = plot.plan, plot.points, plot.rows[plot.plan.x]
    subject = f"{capitalize_sentence(plan.geom)} plot of {plot.y.label} against {x.label}"
    parts, height = [gg.labs(x=x.heading, y=plot.y.heading)], 3.4
    style, line_mapping, point_mapping = {"color": colours.primary}, gg.aes(), gg.aes()
    if plan.by:
        by = plot.rows[plan.by]
        subject += f", by {by.label}"
        if len(by.levels) > MAX_OVERLAID_GROUPS:
            points = add_panel_titles(points, by)
            column_count, row_count = choose_grid_shape(len(by.levels))
            parts.append(gg.facet_wrap("group", ncol=column_count))
            height = max(height, 0.6 + 1.5 * row_count)
        else:
            shape = {"shape": "group"} if plan.geom == "scatter" else {}
            style, line_mapping = {}, gg.aes(color="group", linetype="group")
            point_mapping = gg.aes(color="group", **shape)
            parts += build_legend(by, colours, "shape" if shape else "linetype")
    layers = [gg.geom_line(line_mapping, size=0.7, **style)] if plan.geom == "line" else []
    if plan.geom == "scatter" or plot.series["x"].nunique() <= _MAX_MARKERS:
        layers.append(gg.geom_point(point_mapping, size=1.8, stroke=0, **style))
    if plot.period:
        layers.append(gg.expand_limits(y=0))
    caption, alt = f"{subject}, for {plot.rows.description}.", f"{subject}. {describe_series(plot)}"
    chart = ChartSpec(caption, alt, points, gg.aes("x", "y"), [*layers, *parts], height=height)
    return _add_series(chart, plan.geom, plot.period, points)


def _add_series(chart: ChartSpec, geom: str, period: str, points: pd.DataFrame) -> ChartSpec:
    series = compute_series(points, list_grouping_columns(points), geom, period)
    return replace(chart, data=series, rebuild=(partial(_add_series, chart, geom, period), points))
