"""Alt text that describes a figure's type, axes and marks, and draws no conclusion.

Only the data set's own columns get a range, or have their levels named in a legend or as panels.
The range of a resampled slope, or a panel's title with its estimate, can answer an exercise.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib.ticker import MaxNLocator
lazy from matplotlib.figure import Figure

from lecturekit.charts.spec import Call, ChartSpec
from lecturekit.charts.ticks import format_axis_numbers
from lecturekit.results.metadata import Variable
from lecturekit.results.words import format_count, join_words

_MAX_LISTED_LEVELS = 8
_MARKS = {
    "geom_point": "points",
    "geom_jitter": "points",
    "geom_boxplot": "boxes with whiskers",
    "geom_violin": "violins",
    "geom_histogram": "bars",
    "geom_bar": "bars",
    "geom_col": "bars",
    "geom_rect": "bars",
    "geom_tile": "shaded cells",
    "geom_area": "shaded areas",
    "geom_polygon": "shaded areas",
    "geom_ribbon": "shaded bands",
    "geom_line": "lines",
    "geom_path": "lines",
    "geom_step": "lines",
    "geom_smooth": "lines",
    "geom_density": "lines",
    "geom_segment": "line segments",
    "geom_errorbar": "intervals",
    "geom_linerange": "intervals",
    "geom_pointrange": "intervals",
    "geom_abline": "a diagonal reference line",
    "geom_hline": "horizontal reference lines",
    "geom_vline": "vertical reference lines",
    "geom_text": "labels",
}
# The first of these marks that a figure has gives its type.
_PLOT_TYPES = {
    "boxes with whiskers": "Box plot",
    "violins": "Violin plot",
    "shaded cells": "Heat map",
    "bars": "Bar chart",
    "intervals": "Interval plot",
    "points": "Scatter plot",
    "lines": "Line plot",
}
_ARTIST_GEOMS = {
    "PathCollection": "geom_point",
    "Line2D": "geom_line",
    "LineCollection": "geom_segment",
    "Rectangle": "geom_col",
    "FillBetweenPolyCollection": "geom_area",
    "AxesImage": "geom_tile",
    "QuadMesh": "geom_tile",
}
_FLIPPED = {"geom_hline": "geom_vline", "geom_vline": "geom_hline"}
_LEGEND_AESTHETICS = {"color": "Colour", "fill": "Colour", "linetype": "Line style"}


def describe_plot(plot: Any, x_title: str, y_title: str) -> str:
    """Describe a figure that a `python` step returned.

    Args:
        plot: A plotnine plot or a Matplotlib figure.
        x_title: The title of the x axis, or "".
        y_title: The title of the y axis, or "".

    Returns:
        Sentences on the plot type, the axes and the marks.
    """
    if isinstance(plot, Figure):
        artists = (a for axes in plot.axes for a in axes.get_children() if a is not axes.patch)
        return _describe_layers([_classify_artist(each) for each in artists], x_title, y_title)
    geoms = [type(layer.geom).__name__ for layer in plot.layers]
    if type(plot.coordinates).__name__ == "coord_flip":
        return _describe_layers([_FLIPPED.get(geom, geom) for geom in geoms], y_title, x_title)
    return _describe_layers(geoms, x_title, y_title)


def _classify_artist(artist: Any) -> str:
    name = type(artist).__name__
    if name == "Line2D" and artist.get_linestyle() == "None":
        return "geom_point"
    return _ARTIST_GEOMS.get(name, "")


def _describe_layers(geoms: Sequence[str], x: str, y: str, plot_type: str = "") -> str:
    marks = list(dict.fromkeys(_MARKS[geom] for geom in geoms if geom in _MARKS))
    if "geom_histogram" in geoms:
        plot_type = plot_type or "Histogram"
    plot_type = plot_type or next((_PLOT_TYPES[m] for m in marks if m in _PLOT_TYPES), "Plot")
    sentences = [
        "Density curve" if (plot_type, y) == ("Line plot", "Density") else plot_type,
        x and f"Horizontal axis: {x}",
        y and f"Vertical axis: {y}",
        marks and f"Marks: {join_words(marks)}",
    ]
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def describe_chart(chart: ChartSpec, variables: Iterable[Variable]) -> str:
    """Describe a chart from its specification.

    Args:
        chart: The chart, with the lecturer's adjustments.
        variables: The columns of the data that it was made from.

    Returns:
        Sentences on the plot type, the axes, the marks, the legend and the panels.
    """
    by_heading = {variable.heading: variable for variable in variables}
    is_flipped = chart.find_part("coord_flip") is not None
    geoms = [_classify_layer(part) for part in chart.parts]
    if is_flipped:
        geoms = [_FLIPPED.get(geom, geom) for geom in geoms]
    x, y = (_describe_axis(chart, axis, by_heading) for axis in ("yx" if is_flipped else "xy"))
    sentences = [_describe_layers(geoms, x, y, chart.plot_type)]
    for aesthetic, name in _LEGEND_AESTHETICS.items():
        scale = chart.find_part(f"scale_{aesthetic}_")
        titles = [*_get_titles(chart, aesthetic), scale.kwargs.get("name") if scale else ""]
        if title := next(filter(None, titles), "").strip():
            variable = by_heading.get(title)
            groups = chart.data.select_dtypes("category").to_numpy().ravel()
            levels = _select_levels(variable, groups)
            sentences.append(f"{name} shows {_describe_levels(title, levels)}.")
            break
    if facets := chart.find_part("facet_"):
        sentences.append(_describe_panels(chart.data[facets.args[0]], by_heading))
    return " ".join(sentences)


def _get_mapping(part: Call) -> dict[str, object]:
    return next((each.kwargs for each in part.args if isinstance(each, Call)), {})


def _classify_layer(part: Call) -> str:
    """The geom that `part` looks like, or "" if naming it would give something away."""
    mapping = _get_mapping(part)
    if part.function == "geom_rect":
        return "geom_histogram" if mapping.get("xmin") == "left" else "geom_tile"
    if part.function == "geom_tile" and "width" in mapping:
        return "geom_col"
    if any(frame.attrs.get("is_outliers") for frame in part.iterate_frames()):
        return ""
    if part.function == "annotate":
        # The line at an observed statistic is absent if that is too extreme to draw.
        return "geom_text" if part.args[0] == "text" else ""
    return part.function


def _get_titles(chart: ChartSpec, aesthetic: str) -> list[str]:
    """The default title, then the lecturer's if there is one."""
    labels = (part.kwargs for part in chart.parts if part.function == "labs")
    return [each[aesthetic] for each in labels if aesthetic in each]


def _select_levels(variable: Variable | None, drawn: Iterable[object]) -> list[str]:
    labels = set(drawn)
    return [level for level in variable.levels.values() if level in labels] if variable else []


def _describe_levels(title: str, levels: Sequence[str]) -> str:
    names = join_words(f"“{' '.join(level.split())}”" for level in levels)
    if len(levels) > _MAX_LISTED_LEVELS:
        names = format_count(len(levels), "category", "categories")
    return ", with ".join(filter(None, [title, names]))


def _describe_axis(chart: ChartSpec, axis: str, by_heading: dict[str, Variable]) -> str:
    titles = _get_titles(chart, axis) or [""]
    title, variable = titles[-1], by_heading.get(titles[0])
    columns, scale = chart.get_axis_values(axis), chart.find_part(f"scale_{axis}_")
    if not columns or any(column.dtype.kind == "M" for column in columns):
        return title
    if not chart.is_continuous(axis):
        labels = scale.kwargs.get("labels") if scale else None
        drawn = set(filter(None, columns[0].dropna().astype(str)))
        drawn = set(labels.values() if isinstance(labels, dict) else labels or drawn)
        # Never in the order of the axis, which may rank them.
        return _describe_levels(title, _select_levels(variable, drawn) or sorted(drawn))
    if variable and variable.is_categorical:
        return _describe_levels(title, scale.kwargs.get("labels", ()) if scale else ())
    is_log = scale is not None and scale.function.endswith("log10")
    if variable:
        coordinates = chart.find_part("coord_")
        limits = coordinates.kwargs.get(f"{axis}lim") if coordinates else None
        low, high = limits or (min(c.min() for c in columns), max(c.max() for c in columns))
        # Round numbers, as on the axis, and never the minimum and maximum themselves.
        ticks = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high)
        start = float(f"{low:.1g}") if is_log else ticks[0]
        if low < high:
            title += ", from about {} to {}".format(*format_axis_numbers([start, ticks[-1]]))
    return title + ", on a logarithmic scale" * is_log


def _describe_panels(titles: pd.Series, by_heading: dict[str, Variable]) -> str:
    drawn = set(titles.dropna())
    levels = (level for variable in by_heading.values() for level in variable.levels.values())
    names = list(dict.fromkeys(name for name in (*by_heading, *levels) if name in drawn))
    sentence = f"It has {format_count(len(drawn), 'panel', 'panels')}"
    if len(names) == len(drawn) <= _MAX_LISTED_LEVELS:
        sentence += f": {join_words(f'“{name}”' for name in names)}"
    return f"{sentence}."
