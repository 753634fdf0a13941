"""Residuals against fitted values, the normal QQ plot, and influence."""

import numpy as np
import pandas as pd
from scipy import special

from lecturekit.charts.spec import GREY, ChartSpec, gg
from lecturekit.inference.models.predictions import choose_point_style, thin_points
from lecturekit.kinds.diagnostics.compute import Diagnostics
from lecturekit.kinds.diagnostics.options import KIND
from lecturekit.results.numbers import count_decimals, format_fixed, make_number
from lecturekit.runtime.context import StepContext

_MAX_QQ_POINTS = 2000


@KIND.figure_names
def _get_figure_names(result: Diagnostics) -> list[str]:
    return result.figure_names


def _compute_local_means(points: pd.DataFrame, group_count: int) -> pd.DataFrame:
    """Return the mean of `points` in groups of about equal size, in order of `x`."""
    span = (points["x"].max() - points["x"].min()) or 1
    rank = (points["x"] / span).round(9).rank(pct=True)
    return points.groupby(np.ceil(rank * group_count)).mean().reset_index(drop=True)


@KIND.figure("residuals")
def _build_residual_chart(result: Diagnostics, context: StepContext) -> ChartSpec:
    """Residuals against fitted values."""
    model, colours = result.model, context.colours
    fit, response = model.fit, model.response
    frame = pd.DataFrame({"x": fit.fitted, "y": fit.pearson_residuals}, model.rows.frame.index)
    means = _compute_local_means(frame, int(np.clip(fit.n // 15, 2 + (fit.n >= 12), 12)))
    points, remark = thin_points(frame)
    name = "Residual" if model.is_linear else "Pearson residual"
    unit = response.unit.of_difference.name if model.is_linear else ""
    quantity = "probability" if model.event else response.label + response.unit_suffix
    fitted = "probabilities" if model.event else f"values of {response.label}"
    alt = (
        f"{name}s from {make_number(frame['y'].min())} to {make_number(frame['y'].max())} against "
        f"fitted {fitted} for {model.rows.description}."
    )
    if len(means) > 1:
        heights = means["y"].to_numpy()
        indices = sorted({0, len(means) - 1, int(heights.argmin()), int(heights.argmax())})
        decimals = count_decimals(frame["y"].std(), 2)
        path = ", then ".join(format_fixed(heights[index], decimals) for index in indices)
        alt += f" From left to right, their local mean is {path}."
    return ChartSpec(
        f"{name}s against fitted values. Diamonds are local means, which stay near 0 if the "
        f"model has the right shape.{remark}",
        alt,
        points,
        gg.aes("x", "y"),
        [
            gg.geom_hline(yintercept=0, color=GREY, linetype="dashed"),
            gg.geom_point(color=colours.primary, **choose_point_style(fit.n)),
            *([gg.geom_line(data=means, color=colours.accent, size=0.8)] if len(means) > 1 else []),
            gg.geom_point(data=means, color=colours.accent, shape="D", size=2.5),
            gg.labs(
                x=f"Fitted {quantity}",
                y=name + (f" ({unit})" if unit else ""),
            ),
        ],
        shows_rows=True,
    )


def _compute_qq_points(residuals: pd.Series) -> pd.DataFrame:
    """Return normal quantiles and sorted `residuals`, thinned in the middle if they are many."""
    ordered = np.sort(residuals.dropna())
    n = len(ordered)
    shift = 3 / 8 if n <= 10 else 1 / 2
    quantiles = special.ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))
    points = pd.DataFrame({"x": quantiles, "y": ordered})
    if n <= _MAX_QQ_POINTS:
        return points
    grid = np.linspace(quantiles[0], quantiles[-1], _MAX_QQ_POINTS)
    return points.iloc[np.unique(np.searchsorted(quantiles, grid))]


@KIND.figure("qq")
def _build_qq_chart(result: Diagnostics, context: StepContext) -> ChartSpec:
    """Linear models: the normal QQ plot."""
    residuals = result.influence["standardised"]
    points = _compute_qq_points(residuals)
    remark = " Points that would coincide are drawn once." * (len(residuals) > _MAX_QQ_POINTS)
    return ChartSpec(
        f"Normal QQ plot of the standardised residuals. Normal errors lie near the line.{remark}",
        f"Standardised residuals from {make_number(residuals.min(), 1)} to "
        f"{make_number(residuals.max(), 1)} against normal quantiles. "
        f"At the two ends, the line is at ±{make_number(points['x'].max(), 1)}.",
        points,
        gg.aes("x", "y"),
        [
            gg.geom_abline(intercept=0, slope=1, color=context.colours.accent, size=0.8),
            gg.geom_point(color=context.colours.primary, **choose_point_style(len(points) // 2)),
            gg.labs(x="Normal quantile", y="Standardised residual"),
        ],
        plot_type="Normal QQ plot",
    )


def build_row_labels(labelled: pd.DataFrame, points: pd.DataFrame) -> pd.DataFrame:
    """Return labels for `labelled`, merging those that are close on the scale of `points`."""
    axes = ["leverage", "standardised"]
    positions, tolerance = labelled[axes].to_numpy(), 0.08 * np.ptp(points[axes].to_numpy(), axis=0)
    is_near = (abs(positions[:, None] - positions) <= tolerance).all(axis=2)
    groups = labelled.groupby((is_near @ is_near).argmax(axis=1))
    labels = [", ".join(map(str, group["row"])) for _, group in groups]
    return groups[axes].max().assign(label=labels)


@KIND.figure("influence")
def _build_influence_chart(result: Diagnostics, context: StepContext) -> ChartSpec:
    """Residuals against leverage, with Cook's distance."""
    largest = result.influence.loc[result.influence_order[:3]]
    frame = result.influence.dropna(subset="cooks_distance")
    points, remark = thin_points(frame)
    alpha, label_layers = choose_point_style(len(points))["alpha"], []
    if result.is_shared:
        labels = build_row_labels(largest, frame)
        nudge = float(f"{0.07 * np.ptp(frame['standardised']):.2g}")
        label_layers.append(gg.geom_text(gg.aes(label="label"), labels, size=10, nudge_y=nudge))
    marking = "carry their row numbers" if result.is_shared else "are highlighted"
    return ChartSpec(
        "Standardised residuals against leverage. A point's area shows its Cook's distance, and "
        f"the three largest {marking}.{remark}",
        f"Standardised residuals at leverages of up to {make_number(frame['leverage'].max())}. "
        f"The largest point has leverage {make_number(result.most_influential['leverage'])} and "
        f"a residual of {make_number(result.most_influential['standardised'], 1)}.",
        points,
        gg.aes("leverage", "standardised", size="cooks_distance"),
        [
            gg.geom_hline(yintercept=0, color=GREY, linetype="dashed"),
            gg.geom_point(color=context.colours.primary, alpha=alpha, stroke=0),
            gg.geom_point(data=largest, color=context.colours.accent, stroke=0),
            *label_layers,
            gg.scale_x_continuous(expand=(0.08, 0)),
            gg.scale_size_continuous(range=(1.5, 7), guide=None),
            gg.labs(x="Leverage", y="Standardised residual"),
        ],
        shows_rows=True,
    )
