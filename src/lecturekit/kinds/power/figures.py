"""The figures of `power`: the two error rates as areas, and power against sample size."""

import math

import numpy as np
import pandas as pd
from scipy import stats

from lecturekit.charts.spec import GREY, INK, ChartSpec, gg, tint_colour
from lecturekit.kinds.power.compute import PowerAnalysis
from lecturekit.kinds.power.options import KIND
from lecturekit.kinds.power.sentences import (
    SIZE_LABELS,
    describe_effect,
    describe_rejection_region,
    describe_size,
)
from lecturekit.prose.probabilities import format_proportion
from lecturekit.results.numbers import Count, format_percent, format_rounded
from lecturekit.runtime.context import StepContext


def _evaluate_densities(df: int, shift: float, cutoffs: tuple[float, float]) -> pd.DataFrame:
    """Return the density of t at noncentralities 0 and `shift`, on a grid with `cutoffs`."""
    alternative = stats.nct(df, shift)
    start = max(min(-4, alternative.ppf(0.02) - 2), -4 - 3 * abs(shift))
    end = min(max(4, alternative.ppf(0.98) + 2), 4 + 3 * abs(shift))
    t = np.union1d(np.linspace(start, end, 401), [c for c in cutoffs if start < c < end])
    # A finite difference, since SciPy's noncentral density overflows for large samples.
    density = np.nan_to_num((alternative.sf(t - 0.001) - alternative.sf(t + 0.001)) / 0.002)
    return pd.DataFrame({"t": t, "null": stats.t.pdf(t, df), "alternative": density})


@KIND.figure("errors")
def _build_errors_chart(analysis: PowerAnalysis, context: StepContext) -> ChartSpec:
    """The two errors as areas under the distributions of t."""
    lower = -math.inf if analysis.alternative == "greater" else -analysis.critical_value
    upper = math.inf if analysis.alternative == "less" else analysis.critical_value
    shift, colours = analysis.noncentrality, context.colours
    curves = _evaluate_densities(analysis.df, shift, (lower, upper))
    t = curves["t"]
    alpha, beta = format_percent(analysis.alpha), format_proportion(1 - analysis.power)
    labels = [f"Type I error: {alpha}", f"Type II error: {beta}"]
    # A quoted aesthetic is a constant, which puts the area in the legend.
    type_1, type_2 = map(repr, labels)
    areas = [
        gg.geom_area(gg.aes(y="alternative", fill=type_2), data=curves[t.between(lower, upper)]),
        *(
            gg.geom_area(gg.aes(y="null", fill=type_1), data=tail, alpha=0.9)
            for tail in (curves[t <= lower], curves[t >= upper])
            if len(tail) > 1
        ),
    ]
    cutoffs = [round(cutoff, 4) for cutoff in (lower, upper) if t.min() < cutoff < t.max()]
    style = {"y": 0.44, "color": INK, "size": 11}
    alignments = ("center", "center")
    if abs(shift) < (t.max() - t.min()) / 5:
        alignments = ("right", "left") if shift >= 0 else ("left", "right")
    return ChartSpec(
        f"The distribution of t for {describe_size(analysis)}, with no effect (solid) and with an "
        f"effect (dashed) of {describe_effect(analysis)}. "
        f"The test rejects {describe_rejection_region(analysis)}.",
        f"The curve for no effect is centred on 0, and {alpha} of its area lies where the test "
        f"rejects. The curve for the effect is centred near {format_rounded(shift)}, and {beta} "
        "of its area lies where the test does not reject.",
        curves,
        gg.aes("t"),
        [
            *areas,
            gg.geom_line(gg.aes(y="null"), color=INK, size=0.8),
            gg.geom_line(
                gg.aes(y="alternative"), color=colours.primary, size=0.9, linetype="dashed"
            ),
            *(gg.annotate("segment", x=c, xend=c, y=0, yend=0.41, color=GREY) for c in cutoffs),
            gg.annotate("text", x=0, label=" No effect ", ha=alignments[0], **style),
            gg.annotate(
                "text", x=round(shift, 3), label=" With the effect ", ha=alignments[1], **style
            ),
            gg.scale_fill_manual(
                values=[colours.accent, tint_colour(colours.primary, 0.6)], limits=labels
            ),
            gg.labs(x="t statistic", y="Density"),
            gg.theme(legend_position="top", legend_title=gg.element_blank()),
        ],
    )


@KIND.figure("curve")
def _build_curve_chart(analysis: PowerAnalysis, context: StepContext) -> ChartSpec:
    """Power against sample size."""
    max_size, size, colours = analysis.max_curve_size, describe_size(analysis), context.colours
    curve = analysis.tabulate_power(np.unique(np.linspace(2, max_size, 120).round()))
    first, last = map(format_proportion, curve["power"].iloc[[0, -1]])
    return ChartSpec(
        f"Power against sample size for an effect of {describe_effect(analysis)}. The point marks "
        f"{size}, and the dashed line a power of {format_percent(analysis.target_power)}.",
        f"Power goes from {first} at a size of 2 to {last} at {Count(max_size)}. "
        f"With {size} it is {format_proportion(analysis.power)}.",
        curve,
        gg.aes("n", "power"),
        [
            gg.geom_hline(yintercept=analysis.target_power, color=GREY, linetype="dashed"),
            gg.geom_line(color=colours.primary, size=1),
            gg.geom_point(data=analysis.tabulate_power([analysis.n]), color=colours.accent, size=4),
            gg.scale_y_continuous(breaks=[0, 0.2, 0.4, 0.6, 0.8, 1]),
            gg.expand_limits(y=[0, 1]),
            gg.labs(x=SIZE_LABELS[analysis.test], y="Power"),
        ],
        height=3.2,
    )
