"""Selects and checks the data of each figure of a `plot` step."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.plots.diverging import select_responses
from lecturekit.charts.plots.histogram import choose_bin_edges
from lecturekit.charts.plots.long_form import stack_columns
from lecturekit.charts.plots.scatter import measure_log_association
from lecturekit.charts.spec import MAX_COLOURS
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.kinds.plot import results
from lecturekit.kinds.plot.options import KIND, PlotOptions
from lecturekit.kinds.plot.plans import plan_figures
from lecturekit.kinds.plot.results import Distribution, Plot, PlotRequest, PlotResult
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.bins import MAX_BINS, choose_bins, round_bin_width
from lecturekit.stats.descriptive.densities import is_continuous, measure_density_fit
from lecturekit.stats.descriptive.shape import (
    compute_correlation,
    measure_association,
    measure_shape,
)

_MAX_BARS, _MAX_BARS_WITH_OTHERS, _MAX_GRID_BARS = 40, 20, 10
# For each period, its pandas frequency and the longest span in days that is counted by it.
_PERIODS = {"hour": ("h", 3), "day": ("D", 90), "month": ("M", 3000), "year": ("Y", 10**7)}
_LOG_DENSITY_ERROR = "On a log scale, the area under a density is no longer a share of the data."


@KIND.check
def _check_plans(options: PlotOptions, context: StepContext) -> None:
    plan_figures(options, context.dataset)


@KIND.compute
def _compute_plots(options: PlotOptions, context: StepContext) -> PlotResult:
    functions: dict[str, Callable[[PlotRequest, StepContext], Plot]] = {
        "bar": _compute_bars,
        "histogram": _compute_histogram,
        "density": _compute_density,
        "box": _compute_boxes,
        "scatter": _compute_scatter,
        "line": _compute_line,
        "diverging": _compute_diverging_bars,
    }
    plots = {}
    for number, plan in enumerate(plan_figures(options, context.dataset), 1):
        name = "plot" if number == 1 else f"plot_{number}"
        request = PlotRequest(plan, options, options.get_figure_options(name))
        plots[name] = functions[plan.geom](request, context)
    return PlotResult(options, plots)


def _select_distributions(
    request: PlotRequest, context: StepContext
) -> tuple[Rows, pd.DataFrame, list[Distribution]]:
    plan = request.plan
    if len(plan.xs) > 1:
        rows, points = stack_columns(plan.xs, context)
    else:
        rows = context.select_rows(plan.x, groups=[plan.by])
        points = rows.build_plot_frame(x=plan.x, group=plan.by)
    return rows, points, [Distribution(rows[name], rows.frame[name].dropna()) for name in plan.xs]


def _compute_histogram(request: PlotRequest, context: StepContext) -> Plot:
    options, axes, by = request.options, request.figure_options, request.plan.by
    is_grid, curve = len(request.plan.xs) > 1, options.density
    if is_grid and axes.x_log:
        raise UserError("A log scale needs a histogram of one column.", option="figure")
    rows, points, distributions = _select_distributions(request, context)
    values = distributions[0].values
    limits = _choose_limits(request, values)
    edges = [] if is_grid else _choose_edges(request, values, limits)
    if by and len(edges) > 1:
        raise UserError("Compare several bin widths or the levels of `by`, not both.")
    if curve:
        for distribution in distributions:
            _check_support(curve, distribution)
        if not is_grid:
            _check_continuous(distributions[0], points["group"] if by else None)
        if axes.x_log or axes.y_log:
            hint = "Add the logarithm as a column with `derive:`, and plot that."
            raise UserError(_LOG_DENSITY_ERROR, hint, option="density")
    if is_grid:
        return results.HistogramGrid(request, rows, points, distributions, by)
    shape = measure_shape(np.log(values)) if axes.x_log and not by and values.min() > 0 else None
    if shape:
        locations = (shape.modes, shape.boundary_masses, shape.heaps)
        modes, masses, heaps = (tuple(np.exp(x).tolist()) for x in locations)
        shape = replace(shape, modes=modes, boundary_masses=masses, heaps=heaps)
    fit = measure_density_fit(values, curve) if curve and curve != "kernel" and not by else None
    return results.Histogram(request, rows, points, distributions, by, edges, limits, shape, fit)


def _choose_limits(request: PlotRequest, values: pd.Series) -> tuple[float, float] | None:
    if not (zoom := request.options.zoom):
        return request.figure_options.x_limits
    if request.figure_options.x_limits:
        raise UserError("Give `zoom` or `x_limits`, not both.", option="zoom")
    low, high = values.quantile([(1 - zoom) / 2, (1 + zoom) / 2])
    return (float(f"{low:.12g}"), float(f"{high:.12g}")) if low < high else None


def _choose_edges(
    request: PlotRequest, values: pd.Series, limits: tuple[float, float] | None
) -> list[Any]:
    widths, bin_counts = request.options.binwidths, request.options.bins
    if request.figure_options.x_log and values.min() > 0:
        if widths or bin_counts[1:]:
            message = "On a log scale the bins differ in width, so give one number of `bins`."
            raise UserError(message, option="binwidths" if widths else "bins")
        count = bin_counts[0] if bin_counts else min(choose_bins(np.log(values))[2], 50)
        return [np.geomspace(values.min() * 0.999, values.max() * 1.001, count + 1)]
    visible = values[values.between(*limits)] if limits else values
    span = float(np.ptp(visible)) if len(visible) else 0
    if span and (bin_counts or limits) and not widths:
        # No narrower than the data's resolution, nor than MAX_BINS allows.
        min_width = max(np.diff(np.unique(visible)).min(), np.ptp(values) / MAX_BINS * 1.5)
        targets = [span / count for count in bin_counts] or [choose_bins(visible)[1]]
        widths = [round_bin_width(max(width, min_width)) for width in targets]
    edges = [choose_bin_edges(values, width) for width in dict.fromkeys(widths)]
    return edges or [choose_bin_edges(values)]


def _check_support(curve: str, distribution: Distribution) -> None:
    low, variable = distribution.values.min(), distribution.variable
    if curve not in ("kernel", "normal") and (low < 0 or (low == 0 and curve != "exponential")):
        raise UnsupportedDataError(
            f"The {curve} family is for positive values, but the lowest value of {variable.label} "
            f"is {variable.format_amount(low)}.",
            "Use `density: kernel` or `density: normal`.",
            option="density",
        )


def _check_continuous(distribution: Distribution, groups: pd.Series | None) -> None:
    values = distribution.values
    for level, sample in [("", values)] if groups is None else values.groupby(groups):
        if not is_continuous(sample):
            raise UnsupportedDataError(
                f"There are too few different values of {distribution.variable.label}"
                f"{f' for “{level!s}”' if level else ''} for a smooth density.",
                "Draw a plain histogram or a box plot.",
            )


def _compute_density(request: PlotRequest, context: StepContext) -> Plot:
    if request.figure_options.x_log:
        hint = "Draw a histogram, or add the logarithm as a column with `derive:`."
        raise UserError(_LOG_DENSITY_ERROR, hint, option="figure")
    rows, points, distributions = _select_distributions(request, context)
    for distribution in distributions:
        _check_continuous(distribution, points["group"] if request.plan.by else None)
    return results.DensityPlot(request, rows, points, distributions, request.plan.by)


def _compute_boxes(request: PlotRequest, context: StepContext) -> Plot:
    plan = request.plan
    if len(plan.xs) > 1:
        return results.BoxGrid(request, *_select_distributions(request, context), by=None)
    name, by, panel = (plan.y, plan.x, plan.by) if plan.y else (plan.x, plan.by, None)
    rows = context.select_rows(name, groups=[by, panel])
    points = rows.build_plot_frame(x=name, group=by)
    distribution = Distribution(rows[name], rows.get_scores(name, order_only=True))
    return results.BoxPlot(request, rows, points, [distribution], by, panel)


def _compute_scatter(request: PlotRequest, context: StepContext) -> Plot:
    plan, axes = request.plan, request.figure_options
    if context.dataset[plan.x].is_categorical:
        return _compute_boxes(request, context)
    if context.dataset[plan.x].type == "date":
        return _compute_line(request, context)
    assert plan.y
    rows = context.select_rows(plan.x, plan.y, groups=[plan.by])
    if request.options.line and (axes.x_log or axes.y_log):
        raise UserError(
            "A straight line would be drawn wrongly on a log scale.",
            "Fit a `regression` on the logarithms; it plots its own line.",
            option="line",
        )
    points = rows.build_plot_frame(x=plan.x, y=plan.y, group=plan.by)
    correlations = {
        level: r
        for level, group in (points.groupby("group") if plan.by else ())
        if (r := compute_correlation(group["x"], group["y"])) is not None
    }
    overall = measure_association(points["x"], points["y"])
    logged = measure_log_association(points, axes)
    return results.ScatterPlot(request, rows, points, plan.y, overall, logged, correlations)


def _compute_line(request: PlotRequest, context: StepContext) -> Plot:
    plan = request.plan
    if request.options.line:
        raise UserError("A least-squares line needs numbers on both axes.", option="line")
    rows = context.select_rows(plan.x, plan.y, groups=[plan.by])
    points = rows.build_plot_frame(x=plan.x, y=plan.y, group=plan.by)
    if plan.y:
        period = ""
        is_averaged = plan.geom == "line" and bool(points.drop(columns="y").duplicated().any())
        y = replace(rows[plan.y], label="mean " * is_averaged + rows[plan.y].label)
    else:
        dates, is_averaged = points["x"], False
        days, has_times = (dates.max() - dates.min()).days, (dates.dt.normalize() != dates).any()
        period = next(
            name
            for name, (_, max_days) in _PERIODS.items()
            if days <= max_days and (has_times or name != "hour")
        )
        y = Variable("", f"number of {rows.about.rows} per {period}", "number")
    series = compute_series(points, ["group"] if plan.by else [], plan.geom, period)
    return results.LinePlot(request, rows, points, y, period, is_averaged, series)


def compute_series(points: pd.DataFrame, groups: list[str], geom: str, period: str) -> pd.DataFrame:
    """Return the x and y of a `LinePlot` in each of `groups`. An empty `period` counts as 0."""
    if geom == "scatter":
        return points
    if not period:
        return points.groupby([*groups, "x"], as_index=False)[["y"]].mean()
    frequency, _ = _PERIODS[period]
    periods = points["x"].dt.to_period(frequency)
    points = points.assign(x=pd.Categorical(periods, pd.period_range(periods.min(), periods.max())))
    counts = points.groupby([*groups, "x"], observed=False).size().reset_index(name="y")
    return counts.assign(x=pd.PeriodIndex(counts["x"], freq=frequency).to_timestamp())


def _compute_bars(request: PlotRequest, context: StepContext) -> Plot:
    plan = request.plan
    if len(plan.xs) > 1:
        rows, points = stack_columns(plan.xs, context, as_groups=True)
        counts = {name: rows.get_labelled(name).value_counts(sort=False) for name in plan.xs}
        return results.BarGrid(request, rows, points, _MAX_GRID_BARS, counts)
    y = plan.y if plan.y and context.dataset[plan.y].type == "number" else None
    fill, panel = (plan.y, plan.by) if plan.y and not y else (plan.by, None)
    if y and request.options.proportions:
        raise UserError("These bars show means, not proportions.", option="proportions")
    rows = context.select_rows(y, groups=[plan.x, fill, panel])
    points = rows.build_plot_frame(x=plan.x, y=y, group=fill, panel=panel)
    x, scale = rows[plan.x], list(context.dataset[plan.x].levels.values())
    level_limit = _MAX_BARS_WITH_OTHERS if len(x.levels) > _MAX_BARS else None
    if level_limit:
        if y or x.type == "ordinal":
            message = f'"{x.name}" has {Count(len(x.levels))} levels, too many for bars.'
            raise UnsupportedDataError(message)
        kept = list(points["x"].value_counts(sort=False).nlargest(level_limit).index)
        labels = points["x"].astype(str).where(points["x"].isin(kept), "(all others)")
        points["x"] = pd.Categorical(labels, [*kept, "(all others)"])
    elif x.type == "ordinal" and len(scale) <= _MAX_BARS and not y:
        # An ordinal's unused levels keep their positions on the axis.
        points["x"] = points["x"].cat.set_categories(scale)
    if fill and (colour_count := len(rows[fill].levels)) > MAX_COLOURS:
        raise UnsupportedDataError(
            f'"{fill}" has {Count(colour_count)} levels, too many to tell apart by colour.',
            "Exchange the two columns, or use `figure: {facet: ...}`.",
        )
    number = rows[y] if y else None
    if number and points.drop(columns="y").duplicated().any():
        number = replace(number, label=f"mean {number.label}")
    return results.BarChart(request, rows, points, number, fill, panel, level_limit)


def _compute_diverging_bars(request: PlotRequest, context: StepContext) -> Plot:
    responses = select_responses(request.plan.xs, request.plan.by, context)
    return results.DivergingBars(request, responses.rows, responses.points, responses)
