"""The figures of `bootstrap`."""

import math

import numpy as np
import pandas as pd

from lecturekit.charts.plots.histogram import build_bar_layer, build_histogram, choose_bin_edges
from lecturekit.charts.spec import INK, ChartSpec, gg, tint_colour
from lecturekit.inference.intervals import abbreviate_scale
from lecturekit.inference.resampling.figures import (
    build_axis_padding,
    build_line_chart,
    build_sample_panels,
    stack_frames,
)
from lecturekit.inference.resampling.shapes import describe_shape_name
from lecturekit.kinds.bootstrap.compute import Bootstrap
from lecturekit.kinds.bootstrap.options import KIND, METHOD_LABELS
from lecturekit.results.numbers import Count, format_percent
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.descriptive.bins import count_bins
from lecturekit.stats.resampling.bootstrap import compute_skewness
from lecturekit.stats.resampling.draws import Floats, Indices

_MAX_PLOTTED_TERMS = 12
_PLOTTED_RESAMPLE_COUNT = 3


@KIND.figure("distribution")
def _build_distribution_chart(bootstrap: Bootstrap, context: StepContext) -> ChartSpec:
    """The resampled estimates, with the first interval."""
    focal, colours = bootstrap.focal, context.colours
    quantity, (low, high) = focal.quantity, focal.limits[focal.method]
    interval = f"{format_percent(bootstrap.level)} {METHOD_LABELS[focal.method]} interval"
    subject = f"{quantity.phrase} in {Count(len(focal.replicates))} resamples"
    shape = describe_shape_name(focal.shape_name, compute_skewness(focal.replicates))
    limits = pd.DataFrame({"x": [low, high]})
    limit_style = {"color": colours.accent, "linetype": "dashed", "size": 0.9}
    return build_histogram(
        focal.replicates,
        colours,
        caption=f"{capitalize_sentence(subject)}. The solid line is the observed value, and the "
        f"dashed lines mark the {interval}.",
        alt=f"Histogram of the resampled estimates, which is {shape} and runs from "
        f"{quantity.scale.format_limits(focal.replicates.min(), focal.replicates.max())}. Dashed "
        f"lines stand at {abbreviate_scale(quantity.scale).format_limits(low, high, 'and')}.",
        x_label=bootstrap.target.heading,
        y_label="Resamples",
        width=_choose_bin_width(focal.replicates) if focal.shape_name == "lumpy" else None,
        over=[
            gg.geom_vline(xintercept=focal.estimate, color=INK, size=0.8),
            gg.geom_vline(gg.aes(xintercept="x"), data=limits, **limit_style),
            *build_axis_padding(focal.replicates),
        ],
    )


def _choose_bin_width(replicates: Floats) -> float | None:
    """Return a narrow width if default bins would hide the gaps in the discrete `replicates`."""
    width = float(f"{np.ptp(replicates) / 80:.2g}")
    # Evenly spaced values, such as proportions, already get a bin each.
    spacings, tolerance = np.diff(np.unique(replicates)), width / 1000
    return width if np.ptp(spacings[spacings > tolerance]) > tolerance else None


@KIND.figure("coefficients")
def _build_coefficient_chart(bootstrap: Bootstrap, context: StepContext) -> ChartSpec | None:
    """The same for each coefficient, if there are several and no `term`."""
    if not (terms := bootstrap.compared_terms[:_MAX_PLOTTED_TERMS]):
        return None
    colours, subject = context.colours, "the coefficients"
    if len(terms) < len(bootstrap.compared_terms):
        subject = f"the first {len(terms)} coefficients"
    labels = [each.quantity.label for each in terms]
    if len(set(labels)) < len(labels):
        labels = [each.quantity.key for each in terms]
    bins = stack_frames([count_bins(each.replicates, 25) for each in terms], labels)
    limits = stack_frames([pd.DataFrame({"x": each.limits[each.method]}) for each in terms], labels)
    crossing = [f"“{each.quantity.label}”" for each in terms if not each.excludes_zero(each.method)]
    position = "outside the dashed lines in every panel"
    if crossing:
        position = f"between the dashed lines for {join_words(crossing)}"
    column_count = 2 if len(terms) <= 8 or max(map(len, labels)) > 26 else 3
    return ChartSpec(
        f"The bootstrap distributions of {subject}. Dashed lines mark each "
        f"{format_percent(bootstrap.level)} interval, and the solid line is 0.",
        f"Histograms of {len(terms)} resampled coefficients. The line at 0 lies {position}.",
        bins,
        gg.aes(),
        [
            build_bar_layer(bins, tint_colour(colours.primary), each=100),
            gg.geom_vline(xintercept=0, color=INK),
            gg.geom_vline(gg.aes(xintercept="x"), limits, color=colours.accent, linetype="dashed"),
            gg.facet_wrap("panel", ncol=column_count, scales="free_x"),
            gg.labs(x="Coefficient", y="Resamples"),
            gg.theme(panel_spacing_x=0.035),
        ],
        height=max(3.0, 0.6 + 1.3 * math.ceil(len(terms) / column_count)),
    )


@KIND.figure("resamples")
def _build_resample_chart(bootstrap: Bootstrap, context: StepContext) -> ChartSpec | None:
    """With `stages`, the sample beside three resamples."""
    target, focal, count = bootstrap.target, bootstrap.focal, _PLOTTED_RESAMPLE_COUNT
    if not bootstrap.first_resamples:
        return None
    noun, replicates = focal.quantity.noun, bootstrap.replicates[:count]
    estimates = [focal.estimate, *replicates[:, target.focal_index]]
    texts = [focal.quantity.format_title_value(value, focal.std_error) for value in estimates]
    panels: dict[str, Indices] = {f"The sample: {texts[0]}": np.arange(target.rows.n)}
    for number, indices in enumerate(bootstrap.first_resamples[:count], 1):
        panels[f"Resample {number}: {texts[number]}"] = indices
    caption = f"The sample and the first {count} resamples, each headed by its {noun}."
    alt = (
        f"The sample and {count} resamples, side by side. The {noun} is {texts[0]} in "
        f"the sample, and {join_words(texts[1:])} in the resamples."
    )
    if pair := target.pair:
        if not pair.predictor.levels and len(np.unique(pair.y)) > 2:
            caption += " A point that was drawn more than once is darker."
        samples = {title: (pair.x[indices], pair.y[indices]) for title, indices in panels.items()}
        fits = np.vstack([target.model.estimates, replicates]) if target.model else None
        return build_sample_panels(target, samples, fits, context.colours, caption=caption, alt=alt)
    if (measure := target.measure) is None:
        return None
    edges = choose_bin_edges(measure.values)
    frames = [count_bins(measure.values[indices], edges) for indices in panels.values()]
    bins = stack_frames(frames, list(panels))
    parts = [
        build_bar_layer(bins, tint_colour(context.colours.primary), each=len(edges)),
        gg.facet_wrap("panel", ncol=2),
        gg.labs(x=measure.heading, y=capitalize_sentence(target.rows.about.rows)),
    ]
    return ChartSpec(caption, alt, bins, gg.aes(), parts, height=4.0)


@KIND.figure("lines")
def _build_fit_chart(bootstrap: Bootstrap, context: StepContext) -> ChartSpec | None:
    """With `stages` and one predictor, the fits to a hundred resamples."""
    target, fits = bootstrap.target, bootstrap.first_fits
    if not (bootstrap.options.stages and target.pair and target.model):
        return None
    slopes = fits[~np.isnan(fits).any(axis=1), 1]
    return build_line_chart(
        target,
        fits,
        context.colours,
        caption=f"The fits to {len(slopes)} resamples (thin lines), and the fit to the data "
        "themselves (thick line).",
        alt=f"{len(slopes)} resampled fits fan out around the observed one. Their slopes run from "
        f"{target.quantities[1].scale.format_limits(slopes.min(), slopes.max())}.",
    )
