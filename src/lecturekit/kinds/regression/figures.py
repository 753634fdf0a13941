"""The fit with its band, with its residuals, and with error curves along the line."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.spec import GREY, INK, Call, ChartSpec, gg, make_palette, needs_flip
from lecturekit.inference.models import predictions
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.models.predictions import MAX_POINTS, choose_point_style, thin_points
from lecturekit.kinds.regression.compute import Regression
from lecturekit.kinds.regression.layout import FitPlot
from lecturekit.kinds.regression.options import KIND
from lecturekit.results.numbers import format_percent
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext

_SHAPES = ["o", "^", "s", "D", "v", "P"]
_LINE_TYPES = ["solid", "dashed", "dotted", "dashdot", "solid", "dashed"]
_RESIDUAL_LEGEND = "Each grey line is a residual: observed minus fitted."


@KIND.figure_names
def _get_figure_names(result: Regression) -> tuple[str, ...]:
    return result.figure_names


@KIND.figure("fit")
def _build_fit_chart(result: Regression, context: StepContext) -> ChartSpec | None:
    """The data with the fit and its confidence band."""
    if (plot := result.plot) is None:
        return None
    model, layout, line, colours = result.model, plot.layout, plot.line, context.colours

    def map_group(*aesthetics: str) -> dict[str, str]:
        return dict.fromkeys(aesthetics, "group") if layout.group else {}

    def set_accent(aesthetic: str) -> dict[str, str]:
        return {} if layout.group else {aesthetic: colours.accent}

    limits = {"x": "x", "ymin": "conf_low", "ymax": "conf_high"}
    if layout.group:
        parts = [_build_point_layer(plot, gg.aes(**map_group("color", "shape")))]
    else:
        parts = [_build_point_layer(plot, color=colours.primary)]
    if not layout.levels:
        band = gg.aes(**limits, **map_group("fill"))
        parts.append(gg.geom_ribbon(band, line, inherit_aes=False, alpha=0.2, **set_accent("fill")))
    if not layout.levels or (len(layout.levels) == 2 and not layout.group):
        mapping = gg.aes(y="estimate", **map_group("color", "linetype"))
        parts.append(gg.geom_line(mapping, line, size=1.1, **set_accent("color")))
    if layout.levels:
        mapping = gg.aes(y="estimate", **limits, **map_group("shape"))
        colour = INK if layout.group else colours.accent
        parts.append(gg.geom_pointrange(mapping, line, size=0.9, fatten=3.5, color=colour))
    if layout.group:
        count, title = line["group"].nunique(), model.rows[layout.group].heading
        palette = make_palette(colours, count)
        parts += [
            gg.scale_color_manual(values=palette, name=title),
            gg.scale_fill_manual(values=palette, name=title),
            gg.scale_shape_manual(values=_SHAPES[:count], name=title),
            gg.scale_linetype_manual(values=_LINE_TYPES[:count], name=title),
        ]
    confidence = f"{format_percent(context.level)} confidence"
    if layout.levels:
        marks = f"fitted values and their {confidence} intervals"
    else:
        marks = f"fit and its {confidence} band"
    caption = f"{_describe_axes(model, plot)}, with the {marks}."
    if layout.fixed_values:
        setting = predictions.describe_setting(model, layout.fixed_values)
        caption += f" The fit is drawn with {setting}."
    return _build_chart(result, plot, caption, _describe_line(model, plot), parts)


@KIND.figure("residuals")
def _build_residual_chart(result: Regression, context: StepContext) -> ChartSpec:
    """If asked for in `draw`: each residual as a line."""
    model, plot, residuals = result.model, result.plot, result.model.fit.residuals
    low, high = map(model.response.format_difference, (residuals.min(), residuals.max()))
    alt = f"The residuals run from {low} to {high}."
    style = choose_point_style(min(model.fit.n, MAX_POINTS))
    line_style = {"color": context.colours.accent, "size": 1.1}
    parts = [
        gg.geom_segment(
            gg.aes(xend="x", yend="fitted"), color=GREY, size=0.4, alpha=style["alpha"]
        ),
        gg.geom_point(color=context.colours.primary, **style),
    ]
    if plot and result.plots_residuals_by_predictor:
        if plot.layout.levels:
            mapping = gg.aes(y="estimate", ymin="estimate", ymax="estimate")
            parts.append(gg.geom_errorbar(mapping, plot.line, **line_style))
        else:
            parts.append(gg.geom_line(gg.aes(y="estimate"), plot.line, **line_style))
        caption = f"{_describe_axes(model, plot)}. {_RESIDUAL_LEGEND}"
        return _build_chart(result, plot, caption, alt, parts)
    fitted = model.fit.fitted
    points, remark = thin_points(pd.DataFrame({"x": fitted, "y": model.y, "fitted": fitted}))
    axes = f"Observed against fitted values of {model.response.label} for {model.rows.description}."
    parts.append(gg.geom_line(gg.aes(y="fitted"), **line_style))
    parts.append(gg.labs(x="Fitted value", y=model.response.heading))
    caption = f"{axes} {_RESIDUAL_LEGEND}{remark}"
    return ChartSpec(caption, f"{axes} {alt}", points, gg.aes("x", "y"), parts, shows_rows=True)


@KIND.figure("error_curves")
def _build_error_curve_chart(result: Regression, context: StepContext) -> ChartSpec | None:
    """If asked for in `draw`: normal curves along the line."""
    if (plot := result.plot) is None:
        return None
    model, layout, line, colour = result.model, plot.layout, plot.line, context.colours.accent
    centres, height = line[["x", "estimate"]], 0.3
    if not layout.levels:
        indices = [round((len(line) - 1) * share) for share in (0.1, 0.35, 0.6, 0.85)]
        axis = np.log(line["x"]) if layout.has_log_axis else line["x"]
        centres, height = centres.iloc[indices], 0.1 * (axis.max() - axis.min())
        height = height if layout.is_date else float(f"{height:.3g}")
    sigma = math.sqrt(model.fit.dispersion)
    curves = centres.merge(pd.DataFrame({"z": np.linspace(-3, 3, 61)}), how="cross")
    curves["y"] = curves["estimate"] + sigma * curves["z"]
    density = height * np.exp(-(curves["z"] ** 2) / 2)
    curves["outline"] = (
        curves["x"] * np.exp(density) if layout.has_log_axis else curves["x"] + density
    )
    outline = gg.aes(x="outline", group="x")
    parts = [
        _build_point_layer(plot, color=context.colours.primary, alpha=0.3),
        gg.geom_polygon(outline, curves, fill=colour, alpha=0.2),
        gg.geom_path(outline, curves, color=colour, size=0.8),
        gg.geom_line(gg.aes(y="estimate"), line, color=INK, size=0.9),
        gg.geom_point(gg.aes(y="estimate"), centres, color=INK, size=2),
    ]
    caption = (
        f"What the model assumes: at each value of {model.rows[layout.x].label}, a normal "
        f"distribution of {model.response.label} that is centred on the line and has the same "
        f"standard deviation, estimated as {model.response.format_difference(sigma)}."
    )
    alt = f"Identical normal curves stand along the line. {_describe_line(model, plot)}"
    return _build_chart(result, plot, caption, alt, parts)


def _build_point_layer(plot: FitPlot, *mapping: Call, **style: Any) -> Call:
    style = choose_point_style(min(len(plot.points), MAX_POINTS)) | style
    width, height = plot.layout.jitter
    if width or height:
        return gg.geom_jitter(*mapping, width=width, height=height, **style)
    return gg.geom_point(*mapping, **style)


def _build_chart(
    result: Regression, plot: FitPlot, caption: str, alt: str, layers: list[Call]
) -> ChartSpec:
    model, layout, labels = result.model, plot.layout, list(plot.layout.levels.values())
    points, remark = thin_points(plot.points)
    parts, height = list(layers), 3.6
    if labels or any(layout.jitter):
        remark += " Points are spread a little so that they do not overlap."
    if labels:
        breaks = list(range(len(labels)))
        parts.append(gg.scale_x_continuous(breaks=breaks, labels=labels, expand=(0, 0.25)))
        if needs_flip(labels):
            parts.append(gg.coord_flip())
            height = max(height, 0.9 + 0.2 * len(labels))
    elif layout.has_log_axis:
        parts.append(gg.scale_x_log10())
        remark += " The horizontal axis is logarithmic."
    return ChartSpec(
        caption + remark,
        f"{_describe_axes(model, plot)}. {alt}",
        points,
        gg.aes("x", "y"),
        [*parts, gg.labs(x=model.rows[layout.x].heading, y=result.y_title)],
        height=height,
        shows_rows=True,
    )


def _describe_axes(model: FittedModel, plot: FitPlot) -> str:
    x = model.rows[plot.layout.x].label
    return capitalize_sentence(f"{model.response.label} against {x} for {model.rows.description}")


def _describe_line(model: FittedModel, plot: FitPlot) -> str:
    """Return the fit's values at its ends and extremes, for alt text."""
    layout, line, labels = plot.layout, plot.line, list(plot.layout.levels.values())

    def describe_point(x: Any, estimate: float) -> str:
        if labels:
            position = f"“{labels[round(x)]}”"
        else:
            position = predictions.describe_value(model.rows[layout.x], x)
        return f"{predictions.format_mean(model, estimate)} at {position}"

    clauses = []
    for group, part in line.groupby("group", observed=True) if layout.group else [("", line)]:
        estimates = part["estimate"].to_numpy()
        indices = {0, len(part) - 1, int(estimates.argmax()), int(estimates.argmin())}
        if labels and len(part) <= 4:
            indices = set(range(len(part)))
        points = [describe_point(part["x"].iloc[i], estimates[i]) for i in sorted(indices)]
        clauses.append((f"for “{group}”, " if layout.group else "") + ", then ".join(points))
    return f"The fitted value is {'; '.join(clauses)}."
