"""The figure of one distribution, or of several: overlaid, or with a shaded panel each."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from lecturekit.charts.plots.histogram import build_bar_layer, build_bins
from lecturekit.charts.plots.tails import (
    MAX_BARS,
    build_integer_breaks,
    build_tail_chart,
    compute_max_height,
    evaluate_heights,
)
from lecturekit.charts.spec import LIGHT_GREY, Call, ChartSpec, gg, make_palette
from lecturekit.kinds.distribution.compute import DistributionSet, Member
from lecturekit.kinds.distribution.options import KIND
from lecturekit.kinds.distribution.sentences import describe_range
from lecturekit.kinds.distribution.values import format_shaded_probability
from lecturekit.results.numbers import format_rounded
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.spec.course import Colours
from lecturekit.stats.distributions.ranges import choose_axis_range
from lecturekit.stats.distributions.tail_areas import Region

# A distribution's label, and a range of its values.
type Segment = tuple[str, float, float]

_LINE_TYPES = ["solid", "dashed", "dotted", "dashdot", "solid", "dashed"]
_SHAPES = ["o", "^", "s", "D", "v", "*"]


@KIND.figure("distribution")
def _build_distribution_chart(result: DistributionSet, context: StepContext) -> ChartSpec:
    """The density or mass function."""
    unit = f" ({result.unit.name})" if result.unit.name else ""
    x_label = capitalize_sentence(result.label) + unit if result.label else "x"
    build_chart = _build_single_chart if len(result.members) == 1 else _build_comparison_chart
    with np.errstate(over="ignore"):
        chart = build_chart(result, context.colours, x_label)
    if result.rows is None:
        return chart
    bins = build_bins(result.rows.frame[result.column].to_numpy(float))
    # Points replace the bars of a mass function, which would hide the histogram.
    layers = [part for part in chart.parts if part.function != "geom_col" or "data" in part.kwargs]
    if len(layers) < len(chart.parts):
        layers.append(gg.geom_point(color=context.colours.primary, size=2.5))
    layers = [part for part in layers if part.function != "scale_x_continuous"]
    sentence = f" The grey bars are a histogram of {result.label}."
    return replace(
        chart,
        parts=[build_bar_layer(bins, LIGHT_GREY, height="density"), *layers],
        caption=chart.caption + sentence,
        alt=chart.alt + sentence,
    )


def _describe_peak(member: Member) -> str:
    model, discrete = member.model, member.distribution.discrete
    low, high = choose_axis_range(model, discrete)
    points = evaluate_heights(model, low, high)
    heights = points["height"]
    if np.allclose(heights, heights.max(), atol=0):
        return f"is flat from {format_rounded(low)} to {format_rounded(high)}"
    if discrete and high - low <= 300:
        modes = points["x"][np.isclose(heights, heights.max(), atol=0)]
        return f"is highest at {join_words(map(format_rounded, modes))}"
    if min(heights.iloc[0], heights.iloc[-1]) > heights.iloc[len(heights) // 2]:
        return "is U-shaped, rising towards both ends"
    mode = round(
        float(points["x"].iloc[int(heights.argmax())]), 1 - math.floor(math.log10(high - low))
    )
    return f"is highest near {format_rounded(mode)}"


def _build_single_chart(result: DistributionSet, colours: Colours, x_label: str) -> ChartSpec:
    [member] = result.members
    distribution, shading = member.distribution, member.shading
    low, high = map(format_rounded, member.model.ppf([0.025, 0.975]))
    share = "At least 95%" if distribution.discrete else "The middle 95%"
    caption = f"The {distribution.description}."
    alt = (
        f"The {distribution.description} {_describe_peak(member)}. {share} of its probability "
        f"lies from {low} to {high}."
    )
    if shading:
        values = f"Values that are {describe_range(shading, discrete=distribution.discrete)}"
        caption += f" {values} are shaded."
        alt += f" {values} are shaded; their probability is {format_shaded_probability(shading)}."
    return build_tail_chart(
        distribution,
        shading.regions if shading else [],
        colours=colours,
        x_label=x_label,
        caption=caption,
        alt=alt,
        observed=result.observed,
    )


def _extend_ranges(members: dict[str, Member]) -> dict[str, Region]:
    """Extend each curve across the whole figure, within its support."""
    low = min(member.axis_range[0] for member in members.values())
    high = max(member.axis_range[1] for member in members.values())
    ranges = {}
    for label, member in members.items():
        (first, last), (start, end) = member.axis_range, member.model.support()
        # Extended much further, a narrow curve would have too few points on its peak.
        extension = 2 * (last - first)
        first = first if first - start < extension / 1000 else max(low, start, first - extension)
        last = last if end - last < extension / 1000 else min(high, end, last + extension)
        is_discrete = member.distribution.discrete
        ranges[label] = (math.ceil(first), math.floor(last)) if is_discrete else (first, last)
    return ranges


def _evaluate_segments(
    members: dict[str, Member], segments: list[Segment], bar_labels: set[str]
) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    """Return a frame for the distributions in `bar_labels` and one for the curves, if not empty."""
    bars: list[pd.DataFrame] = []
    curves: list[pd.DataFrame] = []
    for label, low, high in segments:
        frames = bars if label in bar_labels else curves
        heights = evaluate_heights(members[label].model, low, high)
        frames.append(heights.assign(name=label, piece=len(frames)))
    types = {"name": pd.CategoricalDtype(list(members))}
    bars, curves = (
        [pd.concat(frames, ignore_index=True).astype(types)] if frames else []
        for frames in (bars, curves)
    )
    return bars, curves


def _build_comparison_chart(result: DistributionSet, colours: Colours, x_label: str) -> ChartSpec:
    members = {member.distribution.label: member for member in result.members}
    distributions = [member.distribution for member in result.members]
    shadings = {label: member.shading for label, member in members.items() if member.shading}
    ranges = _extend_ranges(members)
    bar_labels = {
        d.label for d in distributions if d.discrete and np.ptp(ranges[d.label]) <= MAX_BARS
    }
    segments = [(label, *limits) for label, limits in ranges.items()]
    points, curves = _evaluate_segments(members, segments, bar_labels)

    nouns = sorted(
        {"probability" if d.discrete else "density" for d in distributions}, reverse=True
    )
    parts = [gg.labs(x=x_label, y=capitalize_sentence(join_words(nouns, "or")))]
    families = join_words(dict.fromkeys(each.family.display_name for each in distributions))
    caption = f"A comparison of {families} distributions."
    alt = " ".join(f"The {m.distribution.description} {_describe_peak(m)}." for m in result.members)
    if shadings:
        shaded = [
            (label, max(low, ranges[label][0]), min(high, ranges[label][1]))
            for label, shading in shadings.items()
            for low, high in shading.regions
        ]
        bars, areas = _evaluate_segments(members, [s for s in shaded if s[1] <= s[2]], bar_labels)
        style = {"fill": colours.accent, "position": "identity"}
        parts += [
            *(gg.geom_col(data=frame, fill=LIGHT_GREY, width=0.8) for frame in points),
            *(gg.geom_col(data=frame, width=0.8, **style) for frame in bars),
            *(gg.geom_area(gg.aes(group="piece"), data=f, alpha=0.85, **style) for f in areas),
            *(gg.geom_line(data=frame, color=colours.primary, size=0.9) for frame in curves),
            gg.facet_wrap("name", ncol=2 if len(members) in (2, 4) else 3),
        ]
        entries = (f"{format_shaded_probability(s)} ({label})" for label, s in shadings.items())
        caption += f" The shaded probabilities are {join_words(entries)}."
    else:
        parts += _build_overlaid_layers(points, curves, colours)
        if not curves:
            parts += build_integer_breaks(min(s[1] for s in segments), max(s[2] for s in segments))
            caption += " Only the points are probabilities; the lines guide the eye."
    frames = [*points, *curves]
    heights = pd.concat(frames).groupby("name")["height"]
    peak = max(compute_max_height(values, label in bar_labels) for label, values in heights)
    if peak < heights.max().max():
        parts.append(gg.coord_cartesian(ylim=(0, float(f"{1.1 * peak:.3g}"))))
    height = 3.6 if not shadings else 2.9 if len(members) <= 3 else 4.2
    return ChartSpec(caption, alt, frames[0], gg.aes("x", "height"), parts, height=height)


def _build_overlaid_layers(
    points: list[pd.DataFrame], curves: list[pd.DataFrame], colours: Colours
) -> list[Call]:
    labels = list([*points, *curves][0]["name"].cat.categories)
    count, scale = len(labels), {"name": " ", "limits": labels}
    parts = [gg.scale_color_manual(values=make_palette(colours, count), **scale)]
    for frame in points:
        parts += [
            gg.geom_line(gg.aes(color="name"), data=frame, size=0.4, show_legend=False),
            gg.geom_point(gg.aes(color="name", shape="name"), data=frame, size=2.2),
            gg.scale_shape_manual(values=_SHAPES[:count], **scale),
        ]
    for frame in curves:
        parts += [
            gg.geom_line(gg.aes(color="name", linetype="name"), data=frame, size=0.9),
            gg.scale_linetype_manual(values=_LINE_TYPES[:count], **scale),
        ]
    legend = gg.theme(legend_position="top", legend_title=gg.element_blank())
    is_crowded = max(map(len, labels)) * count > 62
    guides = [gg.guides(color=gg.guide_legend(ncol=2))] if is_crowded else []
    return [*parts, gg.expand_limits(y=0), *guides, legend]
