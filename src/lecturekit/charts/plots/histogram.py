"""Histograms, from bins that are counted before plotting so that any number of values is quick."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.spec import Call, ChartSpec, gg, tint_colour
from lecturekit.spec.course import Colours
from lecturekit.stats.descriptive.bins import choose_bins, count_bins, count_edge_decimals

# With more bars than this, dark outlines would hide them.
_MAX_OUTLINED_BARS = 90


def choose_bin_edges(values: Any, width: float | None = None) -> Any:
    """Return bin edges that cover finite `values`, from which `width` defaults."""
    start, width, count = choose_bins(values, width)
    decimals = count_edge_decimals(width)
    start = round(start, decimals + 3)
    return np.round(start + width * np.arange(count + 1), decimals)


def build_bins(values: Any, edges: Any | None = None) -> pd.DataFrame:
    """Return the columns left, right, count and density of the non-empty bins of `values`."""
    return count_bins(values, choose_bin_edges(values) if edges is None else edges)


def build_bar_layer(
    bins: pd.DataFrame,
    fill: str,
    *,
    height: str = "count",
    each: int = 0,
    base: float = 0,
    own_data: bool = False,
) -> Call:
    """Return a layer that draws `bins`.

    Args:
        bins: A frame from `build_bins`.
        fill: The colour of the bars.
        height: The column of `bins` for the top of each bar.
        each: The number of bins in one panel, if there are several.
        base: The bottom of each bar, which must be positive on a log scale.
        own_data: Whether `bins` is the chart's own data, and the chart has no mapping.
    """
    # A dark outline keeps a bar of one value visible beside a bar of thousands.
    dark = tint_colour(fill, -0.3)
    outline = {"color": dark if (each or len(bins)) <= _MAX_OUTLINED_BARS else fill, "size": 0.3}
    mapping = gg.aes(xmin="left", xmax="right", ymin=base, ymax=height)
    data = {} if own_data else {"data": bins, "inherit_aes": False}
    return gg.geom_rect(mapping, **data, fill=fill, **outline)


def build_histogram(
    values: Any,
    colours: Colours,
    *,
    caption: str,
    alt: str,
    x_label: str,
    y_label: str,
    width: float | None = None,
    density: bool = False,
    marked: Any | None = None,
    over: Sequence[Call] = (),
) -> ChartSpec:
    """Return a histogram of finite `values`.

    Args:
        values: The numbers to count.
        colours: The course's colours.
        caption: The figure's caption.
        alt: Its alt text.
        x_label: The title of the horizontal axis.
        y_label: The title of the vertical axis.
        width: The bin width, which defaults from `values`.
        density: Whether the bars show densities instead of counts.
        marked: A subset of `values`, which fills its share of each bar in the accent colour.
        over: Further layers, such as `gg.geom_vline(xintercept=...)`.

    Raises:
        ValueError: Both `marked` and `density` are given.
    """
    edges = choose_bin_edges(values, width)
    bins = build_bins(values, edges)
    layers = [
        build_bar_layer(
            bins,
            tint_colour(colours.primary, 0.45),
            height="density" if density else "count",
            own_data=True,
        )
    ]
    if marked is not None and len(marked):
        if density:
            raise ValueError("`marked` is drawn as counts, so `density` must be false.")
        layers.append(build_bar_layer(count_bins(marked, edges), colours.accent))
    return ChartSpec(caption, alt, bins, gg.aes(), [*layers, *over, gg.labs(x=x_label, y=y_label)])
