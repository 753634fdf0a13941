"""The figures of `permutation`."""

import numpy as np

from lecturekit.charts.plots.histogram import build_histogram
from lecturekit.charts.spec import INK, ChartSpec, gg
from lecturekit.inference.intervals import abbreviate_scale
from lecturekit.inference.resampling.figures import (
    build_axis_padding,
    build_line_chart,
    build_sample_panels,
)
from lecturekit.kinds.permutation.compute import PermutationResult
from lecturekit.kinds.permutation.options import KIND
from lecturekit.kinds.permutation.sentences import describe_extreme_region
from lecturekit.results.numbers import Count
from lecturekit.runtime.context import StepContext

# An observed value beyond this multiple of the null's half-range would compress the histogram.
_MAX_OBSERVED_RATIO = 6


@KIND.figure("null")
def _build_null_chart(result: PermutationResult, context: StepContext) -> ChartSpec:
    """The null distribution, with the extreme shuffles highlighted."""
    test = result.focal
    statistic, null, region = test.statistic, test.finite_null, describe_extreme_region(test)
    subject = statistic.phrase if test.pivot else f"the {statistic.noun}"
    subject += f" in {Count(test.reps)} shuffles"
    caption = f"The null distribution: {subject}. A shuffle is highlighted if it is {region}"
    lines = [gg.geom_vline(xintercept=test.observed, color=INK, size=0.9)]
    if abs(test.observed) > _MAX_OBSERVED_RATIO * np.abs(null).max() > 0:
        caption, lines = caption + ", which lies too far out to be drawn.", []
    elif test.alternative == "two-sided" and test.observed and test.extreme_count:
        lines.append(gg.geom_vline(xintercept=-test.observed, color=INK, linetype="dashed"))
        caption += " (solid line; the dashed line is its mirror image)."
    else:
        caption += " (solid line)."
    return build_histogram(
        null,
        context.colours,
        caption=caption,
        alt="Histogram of the shuffled values, which run from "
        f"{statistic.scale.format_limits(null.min(), null.max())}. The observed value lies "
        f"{'within' if null.min() <= test.observed <= null.max() else 'outside'} that range.",
        x_label=statistic.heading,
        y_label="Shuffles",
        marked=test.null[test.is_extreme & np.isfinite(test.null)],
        over=[*lines, *build_axis_padding(null)],
    )


@KIND.figure("lines")
def _build_fit_chart(result: PermutationResult, context: StepContext) -> ChartSpec | None:
    """With `stages` and a model, the fits to a hundred shuffles."""
    if result.stages is None or (fits := result.stages.fits) is None:
        return None
    quantity, slopes = result.focal.quantity, fits[np.isfinite(fits[:, 1]), 1]
    return build_line_chart(
        result.target,
        fits,
        context.colours,
        caption=f"The fits to {len(slopes)} shuffles (thin lines), and the fit to the data as "
        "they were observed (thick line).",
        alt=f"The slopes of {len(slopes)} shuffled fits run from "
        f"{quantity.scale.format_limits(slopes.min(), slopes.max())}. The observed slope is "
        f"{abbreviate_scale(quantity.scale).format_value(result.focal.estimate)}.",
    )


@KIND.figure("shuffle")
def _build_shuffle_chart(result: PermutationResult, context: StepContext) -> ChartSpec | None:
    """With `stages`, one shuffle beside the data."""
    if (stages := result.stages) is None:
        return None
    test, model, pair = result.focal, result.target.model, stages.pair
    observed, shuffled = map(test.quantity.format_title_value, (test.estimate, test.null[0]))
    first = stages.first_permutation
    samples = {
        f"Observed: {observed}": (pair.x, pair.y),
        f"Shuffled: {shuffled}": (first, pair.y) if stages.permutes_predictor else (pair.x, first),
    }
    fits = None
    if model and stages.fits is not None:
        fits = np.vstack([model.estimates, stages.fits[0]])
    return build_sample_panels(
        result.target,
        samples,
        fits,
        context.colours,
        caption=f"The data as observed, and after one shuffle of {stages.permuted_variable.label}. "
        f"Each panel is headed by its {test.quantity.noun}.",
        alt=f"Two plots of {pair.response.label} against {pair.predictor.label}. "
        f"The {test.quantity.noun} is {observed} as observed, and {shuffled} shuffled.",
    )
