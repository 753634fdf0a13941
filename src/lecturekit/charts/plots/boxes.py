"""A number by groups: a box for each, with the rows themselves when there are few enough."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from lecturekit.charts.panels import add_panel_titles, choose_grid_shape, list_grouping_columns
from lecturekit.charts.spec import INK, Call, ChartSpec, gg, needs_flip, tint_colour
from lecturekit.errors import UnsupportedDataError
from lecturekit.prose.alt_text import describe_ranking
from lecturekit.results.metadata import DatasetMetadata
from lecturekit.results.numbers import Count
from lecturekit.results.words import join_words
from lecturekit.runtime.rows import Rows
from lecturekit.spec.course import Colours
from lecturekit.stats.descriptive.box_plots import compute_box_statistics, find_outliers

# With more rows than this, points would hide the boxes.
_MAX_JITTERED_POINTS = 400
_MAX_BOXES = 100


def build_group_boxplot(
    rows: Rows,
    column: str,
    by: str | None,
    colours: Colours,
    *,
    means: bool = False,
    over: Sequence[Call] = (),
    within: str | None = None,
    flip: bool | None = None,
) -> ChartSpec:
    """Return box plots of a column.

    Args:
        rows: The rows to draw.
        column: A number, or an ordinal, which is drawn as its scores.
        by: The category with a box for each level, or None for one box.
        colours: The course's colours.
        means: Whether to mark each mean.
        over: Further layers, with the groups' labels on x and the number on y.
        within: The category with a panel for each level.
        flip: Whether the boxes are horizontal. It defaults from the lengths of the labels.

    Raises:
        UnsupportedDataError: `by` or `within` has too many levels.
    """
    number, labels = rows[column], list(rows[by].levels.values()) if by else []
    if len(labels) > _MAX_BOXES:
        raise UnsupportedDataError(
            f'"{by}" has {Count(len(labels))} levels, too many for box plots.'
        )
    points = rows.build_plot_frame(x=by, y=column, group=within)
    points["y"] = rows.get_scores(column, order_only=True)
    if by is None:
        points["x"] = ""
    description = describe_boxes(points["y"], points["x"] if by else None)
    if within:
        description = f"There is a panel for each level of {rows[within].label}."
        points = add_panel_titles(points, rows[within])
    column_count, row_count = choose_grid_shape(len(rows[within].levels) if within else 1)
    flip = (by is None or needs_flip(labels, column_count)) if flip is None else flip
    parts = [*over, gg.labs(x=rows[by].heading if by else "", y=number.heading)]
    if within:
        parts.append(gg.facet_wrap("group", ncol=column_count))
    if number.is_categorical:
        ranks = [number.scores[level] for level in number.levels]
        parts.append(gg.scale_y_continuous(breaks=ranks, labels=list(number.levels.values())))
    if flip:
        parts += [gg.scale_x_discrete(limits=labels[::-1])] if by else []
        parts.append(gg.coord_flip())
    grouping = join_words(rows[name].label for name in (by, within) if name)
    subject = (
        f"Box plots of {number.label} by {grouping}" if grouping else f"Box plot of {number.label}"
    )
    caption = f"{subject}, for {rows.description}. {describe_box_key(rows.n, rows.about)}"
    if means:
        caption += " A diamond marks the mean."
    alt = f"{subject}. {description}"
    flipped_height = min(1.2 + row_count * max(0.4 * len(labels), 0.8), 8.5)
    height = flipped_height if flip else max(3.6, 2.0 * row_count)
    chart = ChartSpec(caption, alt, points, gg.aes(x="x"), parts, height=height)
    return add_boxes(chart, colours, means, points)


def describe_box_key(count: int, about: DatasetMetadata) -> str:
    """Return sentences on how to read a box plot of `count` values."""
    dots = f"Each dot is one {about.row}."
    if count > _MAX_JITTERED_POINTS:
        dots = "Any values more than 1.5 box lengths beyond a box are drawn as dots."
    return f"A box spans the middle half of the values, with a line at the median. {dots}"


def add_boxes(chart: ChartSpec, colours: Colours, means: bool, points: pd.DataFrame) -> ChartSpec:
    """Return `chart` with boxes of y for each x of `points`, beneath its other parts."""
    keys = ["x", *list_grouping_columns(points)]
    boxes = compute_box_statistics(points, keys)
    box = gg.aes(ymin="low", lower="q1", middle="median", upper="q3", ymax="high")
    style = {"stat": "identity", "width": 0.55, "color": INK, "size": 0.45}
    dots = {"color": colours.primary, "stroke": 0, "size": 1.9, "alpha": 0.55}
    layers = [gg.geom_boxplot(box, fill=tint_colour(colours.primary, 0.8), **style)]
    if len(points) <= _MAX_JITTERED_POINTS:
        layers.append(gg.geom_jitter(gg.aes(y="y"), data=points, width=0.16, height=0, **dots))
    elif len(outliers := find_outliers(points, boxes, keys)):
        # Neutral alt text must not reveal that there are any.
        outliers.attrs["is_outliers"] = True
        layers.append(gg.geom_point(gg.aes(y="y"), data=outliers, **dots))
    if means:
        diamond = {"shape": "D", "size": 3.6, "fill": colours.accent, "color": "white"}
        layers.append(gg.geom_point(gg.aes(y="mean"), **diamond))
    rebuild = (partial(add_boxes, chart, colours, means), points)
    return replace(chart, data=boxes, parts=[*layers, *chart.parts], rebuild=rebuild)


def describe_boxes(values: pd.Series, groups: pd.Series | None = None) -> str:
    """Return a sentence on the look of one box of `values`, or of one for each of `groups`."""
    if groups is not None and groups.nunique() > 1:
        medians = values.groupby(groups).median()
        return describe_ranking(medians, "median line", "highest", "lowest")
    low, q1, q3, high = values.quantile([0, 0.25, 0.75, 1])
    if low == high:
        return "The box is a single line."
    if high - q3 > 2 * (q1 - low):
        return "The values reach much further above the box than below it."
    if q1 - low > 2 * (high - q3):
        return "The values reach much further below the box than above it."
    return "The box lies near the middle of the range."
