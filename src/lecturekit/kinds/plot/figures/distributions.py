"""Histograms, densities and box plots: of one number, by groups, or of several numbers."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.panels import add_panel_titles, choose_grid_shape, list_grouping_columns
from lecturekit.charts.plots.boxes import add_boxes, build_group_boxplot, describe_box_key
from lecturekit.charts.plots.histogram import build_bar_layer, choose_bin_edges
from lecturekit.charts.plots.legends import MAX_OVERLAID_GROUPS, build_legend
from lecturekit.charts.spec import INK, ChartSpec, gg, tint_colour
from lecturekit.kinds.plot import results
from lecturekit.kinds.plot.figures.alt_text import describe_distributions
from lecturekit.kinds.plot.sentences import join_labels
from lecturekit.prose.descriptions import omit_unit
from lecturekit.results.numbers import format_percent
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.spec.course import Colours
from lecturekit.stats.descriptive.bins import count_bins, count_bins_by_group
from lecturekit.stats.descriptive.densities import compute_density_curves

_LINE_TYPES = {"Mean": "solid", "Median": "dashed", "Quartiles": "dotted"}


def build_single_histogram(plot: results.Histogram, colours: Colours) -> ChartSpec:
    """Return a histogram of one number, with a panel for each bin width or group."""
    rows, points, options = plot.rows, plot.points, plot.request.options
    x, by = rows[plot.plan.x], rows[plot.by] if plot.by else None
    parts, height = [gg.labs(x=x.heading, y=_get_height_label(plot))], 3.4
    edges = plot.edges[0]
    subject = f"{'Histograms' if by or plot.edges[1:] else 'Histogram'} of {x.label}"
    if len(plot.widths) > 1:
        edges = dict(zip((f"Bin width {width}" for width in plot.widths), plot.edges, strict=True))
        parts.append(gg.facet_wrap("group", ncol=1 + (len(plot.edges) > 3), scales="free_y"))
        height = 0.8 + 1.25 * min(len(plot.edges), 3)
    elif by:
        subject += f" by {by.label}"
        points, count = add_panel_titles(points, by), len(by.levels)
        column_count, row_count = (1, count) if count <= 3 else choose_grid_shape(count)
        parts.append(gg.facet_wrap("group", ncol=column_count))
        height = max(height, 0.8 + 1.25 * row_count)
    bins = "that are equally wide on the log scale"
    if plot.widths:
        *others, last = plot.widths
        unit = x.unit.of_difference
        # The unit of a list is plural, even if its last width is 1.
        width = replace(x, unit=replace(unit, one=unit.name) if others else unit)
        texts = [*map(omit_unit(width).format_amount, others), width.format_amount(last)]
        bins = f"of width {join_words(texts)}"
    caption = f"{subject}, for {rows.description}, in bins {bins}."
    if options.zoom and plot.limits:
        parts.append(gg.coord_cartesian(xlim=plot.limits))
        caption += f" The axis shows the middle {format_percent(options.zoom)} of the values."
    if options.mark:
        caption += f" Vertical lines mark the {join_words(options.mark)}."
    if options.density:
        caption += _describe_curve(options.density)
    alt = f"{subject}. {describe_distributions(plot)}"
    chart = ChartSpec(caption, alt, points, gg.aes(), parts, height=height)
    return _add_bins(chart, plot.request, colours, edges, points)


def build_histogram_grid(plot: results.HistogramGrid, colours: Colours) -> ChartSpec:
    """Return a panel for each number, with its own bins."""
    points, subject = plot.points, f"Histograms of {join_labels(plot)}"
    edges = {str(title): choose_bin_edges(x) for title, x in points.groupby("group")["x"]}
    column_count, row_count = choose_grid_shape(len(edges))
    parts = [
        gg.facet_wrap("group", ncol=column_count, scales="free"),
        gg.labs(x="", y=_get_height_label(plot)),
    ]
    caption = f"{subject}, for {plot.rows.description}."
    if curve := plot.request.options.density:
        caption += _describe_curve(curve)
        if labels := [each.variable.label for each in plot.distributions if not each.is_continuous]:
            caption += f" There are too few different values of {join_words(labels)} for a curve."
    alt = f"{subject}. {describe_distributions(plot)}"
    chart = ChartSpec(caption, alt, points, gg.aes(), parts, height=0.5 + 1.9 * row_count)
    return _add_bins(chart, plot.request, colours, edges, points)


def _get_height_label(plot: results.Plot) -> str:
    return "Density" if plot.request.options.density else f"Number of {plot.rows.about.rows}"


def _describe_curve(curve: str) -> str:
    name = "kernel density estimate" if curve == "kernel" else f"fitted {curve} density"
    return f" The bars’ areas add up to 1, and the curve is a {name}."


def _add_bins(
    chart: ChartSpec,
    request: results.PlotRequest,
    colours: Colours,
    edges: Any,
    points: pd.DataFrame,
) -> ChartSpec:
    """`edges` is one array for all panels, or a dict with an array for each panel's title."""
    keys, curve = list_grouping_columns(points), request.options.density
    marks = [capitalize_sentence(mark) for mark in request.options.mark]
    if isinstance(edges, dict):
        bins, edge_count = _count_bins_by_panel(points, edges), max(map(len, edges.values()))
    else:
        bins = count_bins_by_group(points, edges, keys) if keys else count_bins(points["x"], edges)
        edge_count = len(edges)
    fill = tint_colour(colours.primary, 0.65 if curve or marks else 0.45)
    height, base = "density" if curve else "count", 0.5 if request.figure_options.y_log else 0
    layers = [build_bar_layer(bins, fill, height=height, each=edge_count, base=base, own_data=True)]
    if curve and len(curves := compute_density_curves(points, keys, curve)):
        mapping = gg.aes("x", "density")
        layers.append(gg.geom_line(mapping, data=curves, color=colours.accent, size=0.9))
    if marks:
        lines = _compute_marks(points, keys, marks)
        layers += [
            gg.geom_vline(gg.aes(xintercept="x", linetype="mark"), data=lines, color=INK, size=0.7),
            gg.scale_linetype_manual(values={mark: _LINE_TYPES[mark] for mark in marks}),
            gg.labs(linetype=""),
        ]
    rebuild = (partial(_add_bins, chart, request, colours, edges), points)
    return replace(chart, data=bins, parts=[*layers, *chart.parts], rebuild=rebuild)


def _count_bins_by_panel(points: pd.DataFrame, edges: dict[str, Any]) -> pd.DataFrame:
    """Each panel counts its own group, or all `points` if they have no groups."""
    panels = []
    for title, panel_edges in edges.items():
        selected = points[points["group"] == title] if "group" in points else points
        panels.append(count_bins_by_group(selected.assign(group=title), panel_edges, ["group"]))
    bins = pd.concat(panels, ignore_index=True)
    return bins.assign(group=pd.Categorical(bins["group"], list(edges)))


def _compute_marks(points: pd.DataFrame, groups: list[str], marks: list[str]) -> pd.DataFrame:
    x = points.groupby(groups or np.zeros(len(points)))["x"]
    positions = [x.mean(), x.median(), x.quantile(0.25), x.quantile(0.75)]
    stacked = pd.concat(positions, keys=[*_LINE_TYPES, "Quartiles"], names=["mark"])
    lines: pd.DataFrame = stacked.reset_index(["mark", *groups])
    return lines[lines["mark"].isin(marks)]


def build_density_plot(plot: results.DensityPlot, colours: Colours) -> ChartSpec:
    """Return kernel density estimates, overlaid or in panels."""
    rows, points, subject = plot.rows, plot.points, join_labels(plot)
    colour, panel_count, scales = colours.primary, len(plot.plan.xs), "free"
    parts = [gg.geom_area(fill=colour, alpha=0.2), gg.geom_line(color=colour, size=0.9)]
    if plot.by:
        by = rows[plot.by]
        subject += f" by {by.label}"
        if len(by.levels) > MAX_OVERLAID_GROUPS:
            points, panel_count, scales = add_panel_titles(points, by), len(by.levels), "fixed"
        else:
            line = gg.geom_line(gg.aes(color="group", linetype="group"), size=1)
            parts = [line, gg.expand_limits(y=0), *build_legend(by, colours, "linetype")]
    column_count, row_count = choose_grid_shape(panel_count)
    if panel_count > 1:
        parts.append(gg.facet_wrap("group", ncol=column_count, scales=scales))
    parts.append(gg.labs(x="" if plot.plan.xs[1:] else rows[plot.plan.x].heading, y="Density"))
    caption = (
        f"Smoothed density of {subject}, for {rows.description}. "
        "The area under a curve between two values estimates the share that lies between them."
    )
    alt, height = (
        f"Density plot of {subject}. {describe_distributions(plot)}",
        0.5 + 1.7 * row_count,
    )
    chart = ChartSpec(caption, alt, points, gg.aes("x", "density"), parts, height=max(3.4, height))
    return _add_densities(chart, points)


def _add_densities(chart: ChartSpec, points: pd.DataFrame) -> ChartSpec:
    curves = compute_density_curves(points, list_grouping_columns(points), "kernel")
    return replace(chart, data=curves, rebuild=(partial(_add_densities, chart), points))


def build_box_plot(plot: results.BoxPlot, colours: Colours) -> ChartSpec:
    """Return a box for each group, or one box."""
    name, flip = plot.distributions[0].variable.name, plot.plan.is_transposed or None
    return build_group_boxplot(plot.rows, name, plot.by, colours, within=plot.panel, flip=flip)


def build_box_grid(plot: results.BoxGrid, colours: Colours) -> ChartSpec:
    """Return a panel for each number, with its own axis."""
    rows, points = plot.rows, plot.points.assign(y=plot.points["x"], x="")
    subject, count = f"Box plots of {join_labels(plot)}", len(plot.distributions)
    column_count, row_count = (count, 1) if count <= 4 else choose_grid_shape(count)
    chart = ChartSpec(
        f"{subject}, for {rows.description}. {describe_box_key(len(points), rows.about)}",
        f"{subject}. {describe_distributions(plot)}",
        points,
        gg.aes(x="x"),
        [gg.facet_wrap("group", ncol=column_count, scales="free_y"), gg.labs(x="", y="")],
        height=1 + 1.9 * row_count,
    )
    return add_boxes(chart, colours, False, points)
