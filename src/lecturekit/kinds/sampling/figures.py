"""The figures of `sampling`."""

import math

import numpy as np
import pandas as pd

from lecturekit.charts.plots.histogram import build_bar_layer, build_histogram, choose_bin_edges
from lecturekit.charts.spec import GREY, INK, Call, ChartSpec, gg, make_palette, tint_colour
from lecturekit.inference.resampling.figures import stack_frames
from lecturekit.kinds.sampling import sentences
from lecturekit.kinds.sampling.compute import Population, SamplingStudy
from lecturekit.kinds.sampling.options import KIND
from lecturekit.results.numbers import Count, format_interval
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence, format_count, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.descriptive.bins import count_bins
from lecturekit.stats.resampling.draws import Floats

# Estimates further than this many interquartile ranges from the centre would compress the rest.
_MAX_IQR_DISTANCE = 10


@KIND.figure_names
def _get_figure_names(study: SamplingStudy) -> list[str]:
    return study.figure_names


def _format_axis_label(population: Population) -> str:
    unit = f" ({population.unit.name})" if population.unit.name else ""
    return capitalize_sentence(population.quantity) + unit


def _build_parameter_line(population: Population, axis: str) -> list[Call]:
    if population.parameter is None:
        return []
    geom = gg.geom_vline if axis == "x" else gg.geom_hline
    intercept = {f"{axis}intercept": population.parameter}
    return [geom(**intercept, color=INK, linetype="dashed", size=0.7)]


def _describe_parameter_line(population: Population) -> str:
    return "" if population.parameter is None else " The dashed line is the population's value."


def _stack_cases(study: SamplingStudy, frames: list[pd.DataFrame]) -> pd.DataFrame:
    labels = [sentences.format_case_label(case, study, capitalize=True) for case in study.cases]
    return stack_frames(frames, labels)


def _compute_normal_counts(mean: float, sd: float, edges: Floats, total: int) -> pd.DataFrame:
    """Return the heights that the bars would have under a normal distribution."""
    x = np.linspace(edges[0], edges[-1], 120)
    density = np.exp(-(((x - mean) / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))
    return pd.DataFrame({"x": x, "y": density * total * (edges[1] - edges[0])})


@KIND.figure("distribution")
def _build_distribution_chart(study: SamplingStudy, context: StepContext) -> ChartSpec:
    """The estimates, with a panel for each scheme and size."""
    population, reps, panel_count = study.population, study.reps, len(study.cases)
    frames, curves, colours = [], [], context.colours
    for case in study.cases:
        values = case.estimates
        low, high = np.quantile(values, [0.25, 0.75])
        max_distance = _MAX_IQR_DISTANCE * (high - low) or np.inf
        edges = choose_bin_edges(values[np.abs(values - (low + high) / 2) <= max_distance])
        frames.append(count_bins(values, edges))
        if (std_error := case.design.theoretical_std_error) and population.parameter is not None:
            curves.append(_compute_normal_counts(population.parameter, std_error, edges, reps))
    bins = _stack_cases(study, frames)
    parts = [build_bar_layer(bins, tint_colour(colours.primary, 0.45), each=100, own_data=True)]
    samples = "each kind" if study.has_several_schemes else "each size"
    samples = samples if panel_count > 1 else f"size {Count(study.main_case.design.n)}"
    caption = f"The {population.quantity} in {Count(reps)} samples of {samples}."
    caption += _describe_parameter_line(population)
    if len(curves) == panel_count:
        curve = _stack_cases(study, curves)
        parts.append(gg.geom_line(gg.aes("x", "y"), data=curve, color=colours.accent, size=0.9))
        caption += " The curve is the normal distribution that the central limit theorem gives."
    widths = [np.ptp(frame["left"]) for frame in frames]
    has_free_scales = max(widths) > 5 * min(widths) and not study.has_several_schemes
    if has_free_scales:
        caption += " Each panel has its own scale."
    if hidden_count := reps * panel_count - int(bins["count"].sum()):
        caption += f" The figure leaves out {format_count(hidden_count, 'extreme estimate')}."
    column_count = 2 if panel_count % 3 else 3
    column_count = 1 if panel_count <= 3 and not has_free_scales else column_count
    if panel_count > 1:
        scales = "free" if has_free_scales else "free_y"
        parts.append(gg.facet_wrap("panel", ncol=column_count, scales=scales))
    parts += _build_parameter_line(population, "x")
    scale = Scale(population.unit)
    ranges: list[object] = [
        scale.format_limits(*np.quantile(case.estimates, [0.05, 0.95])) for case in study.cases
    ]
    row_count = math.ceil(panel_count / column_count)
    return ChartSpec(
        caption,
        f"{'Histograms' if panel_count > 1 else 'Histogram'} of the sample {population.noun}. "
        f"The middle 90% of the estimates run from {sentences.join_by_case(study, ranges)}.",
        bins,
        gg.aes(),
        [*parts, gg.labs(x=_format_axis_label(population), y="Samples")],
        height=3.3 if row_count == 1 else 1.1 + row_count * (1.1 if column_count == 1 else 1.5),
    )


@KIND.figure("population")
def _build_population_chart(study: SamplingStudy, context: StepContext) -> ChartSpec:
    """The population, if it is a data set of numbers."""
    population = study.population
    rows, measure, parameter = population.rows, population.measure, population.parameter
    assert rows and measure and parameter is not None
    is_marked = population.statistic not in ("sd", "variance")
    value_range = format_interval(measure.values.min(), measure.values.max(), measure.scale)
    return build_histogram(
        measure.values,
        context.colours,
        caption=f"The population: {sentences.describe_source(population)}."
        + f" The dashed line is the {population.quantity}." * is_marked,
        alt=f"Histogram of the population, whose values run from {value_range}."
        + f" A dashed line stands at {population.format_value(parameter)}." * is_marked,
        x_label=measure.heading,
        y_label=capitalize_sentence(rows.about.rows),
        over=_build_parameter_line(population, "x") if is_marked else [],
    )


@KIND.figure("coverage")
def _build_coverage_chart(study: SamplingStudy, context: StepContext) -> ChartSpec:
    """With `method`, the first hundred intervals."""
    cases, population, count = study.cases, study.population, study.drawn_interval_count
    frames = [
        pd.DataFrame(case.limits[:count], columns=["low", "high"]).assign(
            sample=np.arange(1, count + 1),
            estimate=case.estimates[:count],
            result=np.where(case.is_covered[:count], "Contains it", "Misses it"),
        )
        for case in cases
    ]
    is_faceted = len(cases) > 1
    misses = sentences.join_by_case(study, [case.drawn_miss_count or "none" for case in cases])
    verb = "misses" if cases[0].drawn_miss_count <= 1 and not is_faceted else "miss"
    intervals, noun = f"{sentences.describe_method(study)} intervals", population.noun
    colours = {"Contains it": tint_colour(GREY, 0.25), "Misses it": context.colours.accent}
    return ChartSpec(
        f"The {intervals} from the first {count} samples. The dashed line is the population's "
        f"{noun}.",
        f"The {intervals} from {count} samples, each around its own sample's {noun}. "
        f"Of these, {misses} {verb} the population's {noun}.",
        _stack_cases(study, frames) if is_faceted else frames[0],
        gg.aes("sample", "estimate", ymin="low", ymax="high", color="result"),
        [
            gg.geom_linerange(size=0.7),
            gg.geom_point(gg.aes(shape="result"), size=1.5, stroke=0.5),
            *_build_parameter_line(population, "y"),
            gg.scale_color_manual(colours),
            gg.scale_shape_manual({"Contains it": ".", "Misses it": "s"}),
            *([gg.facet_wrap("panel", ncol=1 + (len(cases) > 3))] if is_faceted else []),
            gg.labs(x="Sample", y=_format_axis_label(population), color="", shape=""),
            gg.theme(legend_position="top"),
        ],
        height=min(2.4 + 1.3 * len(cases), 7.5),
    )


@KIND.figure("running")
def _build_running_chart(study: SamplingStudy, context: StepContext) -> ChartSpec:
    """With `running`, the mean or proportion as three samples grow."""
    population, runs, frames = study.population, study.runs, []
    for number, run in enumerate(runs, 1):
        n = np.unique(np.geomspace(1, len(run), 400).round()).astype(int)
        frames.append(pd.DataFrame({"n": n, "mean": run.cumsum()[n - 1] / n, "run": str(number)}))
    final_values = join_words(population.format_value(run.mean()) for run in runs)
    return ChartSpec(
        f"The {population.quantity} so far, in {len(runs)} separate runs."
        + _describe_parameter_line(population),
        f"A line for each of {len(runs)} runs follows the {population.quantity} as draws "
        f"accumulate. They end at {final_values}.",
        pd.concat(frames),
        gg.aes("n", "mean", color="run"),
        [
            *_build_parameter_line(population, "y"),
            gg.geom_line(size=0.8),
            gg.scale_x_log10(),
            gg.scale_color_manual(make_palette(context.colours, len(runs)), guide=None),
            gg.labs(x="Number of draws", y=_format_axis_label(population)),
        ],
    )
