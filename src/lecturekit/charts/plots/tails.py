"""A density or mass function with its tails shaded and an observed value marked."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.spec import INK, LIGHT_GREY, Call, ChartSpec, gg, tint_colour
from lecturekit.results.numbers import format_rounded
from lecturekit.spec.course import Colours
from lecturekit.stats.distributions.families import Distribution
from lecturekit.stats.distributions.ranges import choose_axis_range
from lecturekit.stats.distributions.tail_areas import Region

# Beyond this many, bars are thinner than the gaps between them, so they are drawn as a curve.
MAX_BARS = 120


def evaluate_heights(model: Any, low: float, high: float) -> pd.DataFrame:
    """Return columns `x` and `height`: the density or mass function of SciPy's `model`.

    `x` has 301 evenly spaced values, or for a discrete model at most 301 integers.
    """
    if hasattr(model, "pmf"):
        x = np.unique(np.linspace(math.ceil(low), math.floor(high), 301).round())
        return pd.DataFrame({"x": x, "height": model.pmf(x)})
    x = np.linspace(low, high, 301)
    return pd.DataFrame({"x": x, "height": model.pdf(x)})


def compute_max_height(heights: pd.Series, discrete: bool = False) -> float:
    """Return the maximum height, ignoring a density that diverges at either end."""
    if discrete:
        return float(heights.max())
    inner = float(heights.iloc[3:-3].max())
    return inner if heights.max() > 1.5 * inner else float(heights.max())


def build_integer_breaks(low: float, high: float) -> list[Call]:
    """Return a scale with a tick at each integer from `low` to `high`, if there are few."""
    ticks = list(range(math.ceil(low), math.floor(high) + 1))
    return [gg.scale_x_continuous(breaks=ticks)] if len(ticks) <= 21 and high < 100 else []


def find_tail_regions(observed: float, alternative: str, centre: float = 0) -> list[Region]:
    """Return the regions at least as extreme as `observed`; two-sided ones mirror at `centre`."""
    observed = float(observed)
    if alternative == "two-sided":
        distance = abs(observed - centre)
        return [(-math.inf, centre - distance), (centre + distance, math.inf)]
    return [(observed, math.inf) if alternative == "greater" else (-math.inf, observed)]


def build_tail_chart(
    distribution: Distribution,
    regions: Sequence[Region],
    *,
    colours: Colours,
    x_label: str,
    caption: str,
    alt: str,
    observed: float | None = None,
    symbol: str = "",
) -> ChartSpec:
    """Return a chart of `distribution` with `regions` shaded.

    Args:
        distribution: The density or mass function to draw.
        regions: The ranges to shade, whose ends may be infinite.
        colours: The course's colours.
        x_label: The title of the horizontal axis.
        caption: The caption. A sentence is appended if `observed` is beyond the axis.
        alt: The alt text, to which the same sentence is appended.
        observed: A value to mark.
        symbol: The name of that value: "t" gives `Observed t = 2.31`.
    """
    model, discrete = distribution.frozen, distribution.discrete
    observed_values = [] if observed is None else [float(observed)]
    ends = [float(end) for region in regions for end in region if math.isfinite(end)]
    low, high = choose_axis_range(model, discrete, [*observed_values, *ends])
    points = evaluate_heights(model, low, high)
    has_bars = discrete and high - low <= MAX_BARS
    parts = []
    if has_bars:
        parts.append(
            gg.geom_col(fill=LIGHT_GREY if regions else tint_colour(colours.primary), width=0.8)
        )
        parts += build_integer_breaks(low, high)
    else:
        parts.append(gg.geom_area(fill=colours.primary, alpha=0.1))
    for first, last in regions:
        first, last = max(float(first), low), min(float(last), high)
        if math.ceil(first) <= math.floor(last) if discrete else first < last:
            shaded = evaluate_heights(model, first, last)
            style = {"width": 0.8} if has_bars else {"alpha": 0.85}
            geom = gg.geom_col if has_bars else gg.geom_area
            parts.append(geom(data=shaded, fill=colours.accent, **style))
    if not has_bars:
        parts.append(gg.geom_line(color=colours.primary, size=0.9))
    peak = compute_max_height(points["height"], discrete)
    top = float(f"{1.16 * peak:.3g}")
    if peak < points["height"].max():
        parts.append(gg.coord_cartesian(ylim=(0, top)))
    for value in observed_values:
        label = (
            f"Observed {symbol} = {format_rounded(value)}"
            if symbol
            else f"Observed: {format_rounded(value)}"
        )
        tolerance = 0.01 * (high - low)
        side = "right" if value > high + tolerance else "left" if value < low - tolerance else ""
        parts += [
            *_build_marker(value, label, (low, high), side, peak),
            gg.expand_limits(y=[0, top]),
        ]
        if side:
            caption += (
                f" The observed value, {format_rounded(value)}, is off the {side} end of the axis."
            )
            alt += f" The marker is at the {side} edge."
    parts.append(gg.labs(x=x_label, y="Probability" if discrete else "Density"))
    return ChartSpec(caption, alt, points, gg.aes("x", "height"), parts, height=3.1)


def _build_marker(value: float, label: str, limits: Region, side: str, peak: float) -> list[Call]:
    low, high = limits
    top = float(f"{1.06 * peak:.3g}")
    text = {"y": top, "color": INK, "size": 11, "va": "bottom"}
    if side:
        edge, label = (high, f"{label} →") if side == "right" else (low, f"← {label}")
        return [gg.annotate("text", x=edge, label=label, ha=side, **text)]
    position = (value - low) / ((high - low) or 1)
    align = "left" if position < 0.15 else "right" if position > 0.85 else "center"
    return [
        gg.annotate("segment", x=value, xend=value, y=0, yend=top, color=INK, linetype="dashed"),
        gg.annotate("text", x=value, label=label, ha=align, **text),
    ]
