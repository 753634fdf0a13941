"""Scatter plots. Where points would hide one another, they are counted in cells."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lecturekit.charts.panels import add_panel_titles, choose_grid_shape, list_grouping_columns
from lecturekit.charts.plots.legends import MAX_OVERLAID_GROUPS, build_legend
from lecturekit.charts.spec import Call, ChartSpec, gg, tint_colour
from lecturekit.runtime.options import FigureOptions
from lecturekit.runtime.rows import Rows
from lecturekit.spec.course import Colours
from lecturekit.stats.descriptive.shape import Association, measure_association

MAX_POINTS = 10_000


def build_scatter_chart(
    rows: Rows,
    x: str,
    y: str,
    by: str | None,
    colours: Colours,
    description: str,
    figure_options: FigureOptions,
    *,
    has_line: bool = False,
    max_points: int = MAX_POINTS,
) -> ChartSpec:
    """Return a scatter plot.

    Args:
        rows: The rows to draw.
        x: The number on the horizontal axis.
        y: The number on the vertical axis.
        by: The category to show by colour, or in panels if it has many levels.
        colours: The course's colours.
        description: What the points show, for the alt text.
        figure_options: The lecturer's options, whose log scales determine the cells.
        has_line: Whether to draw each group's least-squares line.
        max_points: The number of rows beyond which points are counted in cells.
    """
    logs = (figure_options.x_log, figure_options.y_log)
    points = rows.build_plot_frame(x=x, y=y, group=by)
    # Values that no log scale can show are left for `adjust_chart` to reject.
    is_in_domain = all(points[a].min() > 0 for a, log in zip("xy", logs, strict=True) if log)
    is_binned = is_in_domain and rows.n > max_points
    subject = f"{rows[y].label} against {rows[x].label}"
    parts = [gg.labs(x=rows[x].heading, y=rows[y].heading)]
    is_overlaid, height = False, 3.6
    if by:
        groups = rows[by]
        subject += f", by {groups.label}"
        is_overlaid = not is_binned and len(groups.levels) <= MAX_OVERLAID_GROUPS
        if is_overlaid:
            parts += build_legend(groups, colours, "shape")
        else:
            points = add_panel_titles(points, groups)
            column_count, row_count = choose_grid_shape(len(groups.levels))
            parts.append(gg.facet_wrap("group", ncol=column_count))
            height = max(height, 0.6 + 1.6 * row_count)
    caption = f"Scatter plot of {subject}, for {rows.description}."
    if is_binned:
        caption += " Points would hide one another, so each cell is shaded by how many it holds."
        parts.append(gg.labs(fill=f"Number of {rows.about.rows}"))
    if has_line:
        caption += (
            f" {'Each' if by or figure_options.facet else 'The'} line is fitted by least squares."
        )
    alt = f"Scatter plot of {subject}. {description}"
    chart = ChartSpec(caption, alt, points, gg.aes(), parts, height=height)
    return _add_layers(chart, colours, logs if is_binned else None, is_overlaid, has_line, points)


def measure_log_association(points: pd.DataFrame, options: FigureOptions) -> Association | None:
    """Return the association of x and y as log axes show it, or None if `options` sets none."""
    axes = [axis for axis, is_log in (("x", options.x_log), ("y", options.y_log)) if is_log]
    if not axes or (points[axes] <= 0).any(axis=None):
        return None
    return measure_association(*(np.log(points[a]) if a in axes else points[a] for a in "xy"))


def _count_cells(points: pd.DataFrame, groups: list[str], logs: tuple[bool, bool]) -> pd.DataFrame:
    """Return the number of `points` in each cell of a grid, for each of `groups`."""
    corners = points[groups].copy()
    for axis, count, log in zip("xy", (90, 60), logs, strict=True):
        low, high = points[axis].min(), points[axis].max()
        edges = (np.geomspace if log else np.linspace)(  # type: ignore[operator]
            low, high if high > low else low + 1, count + 1
        )
        cell = np.searchsorted(edges[1:-1], points[axis], side="right")
        corners[f"{axis}min"], corners[f"{axis}max"] = edges[cell], edges[cell + 1]
    cells = corners.groupby(list(corners)).size().reset_index(name="count")
    shades = ["1–2", "3–9", "10–99", "100–999", "1,000 or more"]
    shade = pd.cut(cells["count"], [0, 2, 9, 99, 999, np.inf], labels=shades)
    return cells.assign(shade=shade.cat.remove_unused_categories())


def fit_group_lines(points: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """Return the two endpoints of the least-squares line of each of `groups`."""
    endpoints = [points[:0]]
    for _, group in points.groupby(groups) if groups else [("all", points)]:
        x, y = group["x"], group["y"]
        if x.nunique() > 1:
            end = group.loc[[x.idxmin(), x.idxmax()]]
            endpoints.append(end.assign(y=y.mean() + x.cov(y) / x.var() * (end["x"] - x.mean())))
    return pd.concat(endpoints)


def _add_layers(
    chart: ChartSpec,
    colours: Colours,
    cell_logs: tuple[bool, bool] | None,
    is_overlaid: bool,
    has_line: bool,
    points: pd.DataFrame,
) -> ChartSpec:
    """Draw cells, whose axes are logarithmic as in `cell_logs`, or points if that is None."""
    keys, data = list_grouping_columns(points), points
    n = len(points)
    size, alpha = (2.6, 0.75) if n <= 150 else (2.1, 0.6) if n <= 1500 else (1.3, 0.4)
    style = {"size": size, "alpha": alpha, "stroke": 0}
    layers: list[Call]
    if cell_logs:
        data = _count_cells(points, keys, cell_logs)
        shades = len(data["shade"].cat.categories)
        fills = [
            tint_colour(colours.primary, white) for white in np.linspace(0, 0.75, shades)[::-1]
        ]
        cell = gg.aes(xmin="xmin", xmax="xmax", ymin="ymin", ymax="ymax", fill="shade")
        layers = [gg.geom_rect(cell), gg.scale_fill_manual(values=fills)]
    elif is_overlaid:
        layers = [gg.geom_point(gg.aes("x", "y", color="group", shape="group"), **style)]
    else:
        layers = [gg.geom_point(gg.aes("x", "y"), color=colours.primary, **style)]
    if has_line and len(endpoints := fit_group_lines(points, keys)):
        mapping = gg.aes("x", "y", **({"color": "group"} if is_overlaid else {}))
        colour = {} if is_overlaid else {"color": colours.accent}
        layers.append(gg.geom_line(mapping, data=endpoints, size=1, **colour))
    rebuild = (partial(_add_layers, chart, colours, cell_logs, is_overlaid, has_line), points)
    return replace(chart, data=data, parts=[*layers, *chart.parts], rebuild=rebuild)
