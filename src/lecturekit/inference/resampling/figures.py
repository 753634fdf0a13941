"""Figures of the stages of resampling: single resamples side by side, and many fitted lines."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.spec import GREY, Call, ChartSpec, gg
from lecturekit.inference.resampling.target import Pair, ResamplingTarget
from lecturekit.results.numbers import Count
from lecturekit.spec.course import Colours
from lecturekit.stats.descriptive.bins import choose_bins
from lecturekit.stats.models.glm_families import LINKS
from lecturekit.stats.resampling.bootstrap import is_constant
from lecturekit.stats.resampling.draws import Floats

_MAX_POINTS = 2000
_CURVE_SEGMENTS = 30


def build_axis_padding(values: Floats) -> list[Call]:
    """Return limits for a histogram of constant `values`, whose one bar would fill the figure."""
    if not is_constant(values):
        return []
    value, margin = float(values[0]), 4 * choose_bins(values)[1]
    return [gg.expand_limits(x=[value - margin, value + margin])]


def stack_frames(frames: list[pd.DataFrame], labels: list[str]) -> pd.DataFrame:
    """Concatenate `frames`, with each one's label in the categorical column `panel`."""
    parts = [frame.assign(panel=label) for frame, label in zip(frames, labels, strict=True)]
    return pd.concat(parts).astype({"panel": pd.CategoricalDtype(labels)})


def build_sample_panels(
    target: ResamplingTarget,
    samples: dict[str, tuple[Floats, Floats]],
    coefficients: Floats | None,
    colours: Colours,
    *,
    caption: str,
    alt: str,
) -> ChartSpec:
    """Return a scatter plot with a panel for each sample.

    Args:
        target: A target that has a `pair`.
        samples: The x and y values by panel title.
        coefficients: The intercept and slope of each sample, if `target` is a model.
        colours: The course's colours.
        caption: The caption, to which a sentence is added if the points are thinned.
        alt: The alternative text.
    """
    assert target.pair is not None
    titles = list(samples)
    stride, thinning_note = _choose_thinning(target.rows.n)
    frames = [pd.DataFrame({"x": x[::stride], "y": y[::stride]}) for x, y in samples.values()]
    parts = _build_point_layers(target.pair, colours.primary)
    if coefficients is not None:
        segments = _compute_segments(target, coefficients)
        segments["panel"] = pd.Categorical.from_codes(segments["fit"], pd.Index(titles))
        parts.append(_build_line_layer(segments, color=colours.accent, size=1, lineend="round"))
    parts.append(gg.facet_wrap("panel", ncol=2))
    points, height = stack_frames(frames, titles), 3.3 if len(titles) == 2 else 4.4
    return ChartSpec(caption + thinning_note, alt, points, gg.aes("x", "y"), parts, height=height)


def build_line_chart(
    target: ResamplingTarget, coefficients: Floats, colours: Colours, *, caption: str, alt: str
) -> ChartSpec:
    """Return the data and their fit, over a thin line for each row of `coefficients`."""
    assert target.model is not None and target.pair is not None
    stride, thinning_note = _choose_thinning(target.rows.n)
    points = pd.DataFrame({"x": target.pair.x, "y": target.pair.y})[::stride]
    resampled = _compute_segments(target, coefficients)
    observed = _compute_segments(target, target.model.estimates[None])
    parts = [
        *_build_point_layers(target.pair, GREY),
        _build_line_layer(resampled, color=colours.primary, alpha=0.22, size=0.4),
        _build_line_layer(observed, color=colours.accent, size=1.3, lineend="round"),
    ]
    return ChartSpec(caption + thinning_note, alt, points, gg.aes("x", "y"), parts)


def _compute_segments(target: ResamplingTarget, coefficients: Floats) -> pd.DataFrame:
    """Return the fitted curve of each row of `coefficients`, numbered in the column `fit`."""
    assert target.model is not None and target.pair is not None
    link = target.model.link
    segment_count = 1 if link == "identity" else _CURVE_SEGMENTS
    x = np.linspace(target.pair.x.min(), target.pair.x.max(), segment_count + 1)
    y = coefficients[:, [0]] + coefficients[:, [1]] * x
    starts = {"x": np.tile(x[:-1], len(y)), "y": y[:, :-1].ravel()}
    ends = {"xend": np.tile(x[1:], len(y)), "yend": y[:, 1:].ravel()}
    fits = {"fit": np.arange(len(y)).repeat(segment_count)}
    segments, heights = pd.DataFrame(starts | ends | fits).dropna(), ["y", "yend"]
    if link == "inverse":
        segments = segments[(segments[heights] > 0).all(axis=1)]
    segments[heights] = LINKS[link].inverse(segments[heights].to_numpy())
    return segments


def _build_line_layer(segments: pd.DataFrame, **style: Any) -> Call:
    # One layer of segments is drawn much faster than a hundred groups of lines.
    return gg.geom_segment(gg.aes(xend="xend", yend="yend"), data=segments, **style)


def _build_point_layers(pair: Pair, colour: str) -> list[Call]:
    style = {"color": colour, "alpha": 0.5 if len(pair.x) < 500 else 0.2, "stroke": 0, "size": 1.9}
    parts = [gg.labs(x=pair.predictor.heading, y=pair.response.heading)]
    is_binary_x, is_binary_y = len(pair.predictor.levels) == 2, bool(np.isin(pair.y, (0, 1)).all())
    if is_binary_x:
        labels = list(pair.predictor.levels.values())
        parts.append(gg.scale_x_continuous(breaks=[0, 1], labels=labels, expand=(0.15, 0)))
    if is_binary_y and len(pair.response.levels) == 2:
        parts.append(gg.scale_y_continuous(breaks=[0, 1], labels=[*pair.response.levels.values()]))
    if is_binary_x or is_binary_y:
        return [gg.geom_jitter(width=0.1 * is_binary_x, height=0.03 * is_binary_y, **style), *parts]
    return [gg.geom_point(**style), *parts]


def _choose_thinning(row_count: int) -> tuple[int, str]:
    """Return the stride between plotted rows, and the sentence that reports it."""
    stride = math.ceil(row_count / _MAX_POINTS)
    return stride, f" One point in {Count(stride)} is drawn; all are used." if stride > 1 else ""
