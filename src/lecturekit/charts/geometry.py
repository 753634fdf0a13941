"""The coordinates that plotnine would give the marks of a simple chart, at a fraction of the cost.

A simple chart has one panel, no legend, and only the layers of `_GEOMS`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.charts.figure_redaction import sort_and_seed
from lecturekit.charts.spec import Call, ChartSpec, gg

type Columns = dict[str, Any]


class UnsupportedChartError(Exception):
    """The chart is not simple, so plotnine must draw it."""


def _stack_vertices(*coordinates: Any) -> np.ndarray:
    """Return an array of shape (marks, vertices, 2) from x and y of each vertex in turn."""
    return np.column_stack(np.broadcast_arrays(*coordinates)).reshape(-1, len(coordinates) // 2, 2)


def _trace_points(c: Columns) -> list[np.ndarray]:
    return [_stack_vertices(c["x"], c["y"])]


def _trace_line(c: Columns, aesthetic: str = "y") -> list[np.ndarray]:
    return [np.column_stack([c["x"], c[aesthetic]])[None, np.argsort(c["x"], kind="stable")]]


def _trace_ribbon(c: Columns) -> list[np.ndarray]:
    [lower], [upper] = _trace_line(c, "ymin"), _trace_line(c, "ymax")
    return [np.concatenate([lower, upper[:, ::-1]], axis=1)]


def _trace_rectangles(c: Columns) -> list[np.ndarray]:
    left, right, bottom, top = (c[name] for name in ("xmin", "xmax", "ymin", "ymax"))
    return [_stack_vertices(left, bottom, left, top, right, top, right, bottom)]


def _trace_segments(c: Columns) -> list[np.ndarray]:
    return [_stack_vertices(c["x"], c["y"], c["xend"], c["yend"])]


def _trace_point_ranges(c: Columns) -> list[np.ndarray]:
    return [_stack_vertices(c["x"], c["ymin"], c["x"], c["ymax"]), *_trace_points(c)]


def _trace_sloped_lines(c: Columns) -> list[np.ndarray]:
    intercept, slope = c.get("yintercept", c.get("intercept")), c.get("slope", 0)
    left, right = c["x_range"]
    return [_stack_vertices(left, left * slope + intercept, right, right * slope + intercept)]


def _trace_vertical_lines(c: Columns) -> list[np.ndarray]:
    return [_stack_vertices(c["xintercept"], c["y_range"][0], c["xintercept"], c["y_range"][1])]


def _trace_boxes(c: Columns) -> list[np.ndarray]:
    x, lower, upper = c["x"], c["lower"], c["upper"]
    whiskers = _stack_vertices(x, upper, x, c["ymax"], x, lower, x, c["ymin"]).reshape(-1, 2, 2, 2)
    [boxes] = _trace_rectangles(c | {"ymin": lower, "ymax": upper})
    medians = _stack_vertices(c["xmin"], c["middle"], c["xmax"], c["middle"])
    groups = zip(whiskers, boxes[:, None], medians[:, None], strict=True)
    return [vertices for group in groups for vertices in group]


@dataclass(frozen=True)
class _Geom:
    aesthetics: str = field(doc="The aesthetics that must be mapped, separated by spaces.")
    trace: Callable[[Columns], list[np.ndarray]]
    parameters: tuple[str, ...] = field(default=(), doc="Required arguments that move marks.")
    fixed_arguments: dict[str, str] = field(default_factory=dict)


_GEOMS = {
    "geom_point": _Geom("x y", _trace_points),
    "geom_jitter": _Geom("x y", _trace_points, ("width", "height", "random_state")),
    "geom_text": _Geom("x y label", _trace_points, ("format_string",)),
    "geom_line": _Geom("x y", _trace_line),
    "geom_ribbon": _Geom("x ymin ymax", _trace_ribbon),
    "geom_rect": _Geom("xmin xmax ymin ymax", _trace_rectangles),
    "geom_col": _Geom("x y", _trace_rectangles, ("width",), {"position": "identity"}),
    "geom_segment": _Geom("x y xend yend", _trace_segments),
    "geom_pointrange": _Geom("x y ymin ymax", _trace_point_ranges),
    "geom_hline": _Geom("yintercept", _trace_sloped_lines),
    "geom_abline": _Geom("intercept slope", _trace_sloped_lines),
    "geom_vline": _Geom("xintercept", _trace_vertical_lines),
    "geom_boxplot": _Geom(
        "x ymin lower middle upper ymax", _trace_boxes, ("width",), {"stat": "identity"}
    ),
}
_STYLES = {
    "alpha", "color", "fatten", "fill", "ha", "linetype", "raster", "shape", "size", "stroke", "va"
}  # fmt: skip
_SCALE = re.compile(r"scale_([xy])_(continuous|log10|discrete)")


@dataclass(frozen=True)
class LayerStyle:
    """All of a layer that does not depend on the data."""

    function: str
    aesthetics: tuple[str, ...]
    arguments: tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Layer:
    """The marks of one layer."""

    style: LayerStyle
    vertices: list[np.ndarray] = field(
        doc="For each artist in plotnine's order, an array of shape (marks, vertices, 2)."
    )
    labels: list[str] = field(doc="For `geom_text`, the text of each mark.")


def compute_geometry(chart: ChartSpec, parts: list[Call]) -> tuple[list[Layer], Any]:
    """Return the layers of `chart`, and plotnine's `panel_view` with its limits and ticks.

    Args:
        chart: The chart.
        parts: Its layers, scales and coordinate system, from `complete_parts`.

    Raises:
        UnsupportedChartError: It is not simple, or has a missing or infinite value.
    """
    scales, coordinates, layers = {}, gg.coord_cartesian(), []
    for part in parts:
        if (match := _SCALE.fullmatch(part.function)) and (
            match[2] == "discrete" or "limits" not in part.kwargs
        ):
            scales[match[1]] = part.evaluate()
        elif part.function in ("coord_cartesian", "coord_flip"):
            coordinates = part
        elif part.function in _GEOMS:
            layers.append((part, _select_columns(chart, part)))
        else:
            raise UnsupportedChartError(part.function)
    styles = [_extract_style(part) for part, _ in layers]
    for scale in scales.values():
        _map_columns(scale, layers)
    for part, columns in layers:
        _adjust_positions(part, columns, is_shared=chart.is_shared)
        for scale in scales.values():
            for name in columns.keys() & scale.aesthetics:
                scale.train(columns[name])
    view = coordinates.evaluate().setup_panel_params(scales["x"], scales["y"])
    step = -1 if coordinates.function == "coord_flip" else 1
    ranges = dict(zip(("x_range", "y_range"), (view.x.range, view.y.range)[::step], strict=True))
    return [
        Layer(
            style,
            [each[..., ::step] for each in _GEOMS[part.function].trace(columns | ranges)],
            [part.kwargs["format_string"].format(label) for label in columns.get("label", ())],
        )
        for style, (part, columns) in zip(styles, layers, strict=True)
    ], view


def _select_columns(chart: ChartSpec, layer: Call) -> Columns:
    """Return the values of each aesthetic of `layer`."""
    required = _GEOMS[layer.function].aesthetics.split()
    if "intercept" in required[0] and layer.kwargs.keys() >= set(required):
        return {name: np.atleast_1d(layer.kwargs[name]) for name in required}
    frame, mapping = next(layer.iterate_frames(), chart.data), dict[str, Any]()
    inherits = layer.kwargs.get("inherit_aes", "intercept" not in required[0])
    for call in [chart.mapping] * inherits + [a for a in layer.args if isinstance(a, Call)]:
        mapping |= dict(zip("xy", call.args, strict=False)) | call.kwargs
    if frame.empty or mapping.keys() != set(required):
        raise UnsupportedChartError(f"{layer.function} maps {list(mapping)}")
    if any(isinstance(name, str) and name not in frame for name in mapping.values()):
        raise UnsupportedChartError(f"{layer.function} maps an expression")
    return {
        aesthetic: frame[name] if isinstance(name, str) else np.full(len(frame), name)
        for aesthetic, name in mapping.items()
    }


def _extract_style(layer: Call) -> LayerStyle:
    geom, arguments = _GEOMS[layer.function], layer.kwargs
    aesthetics = tuple(geom.aesthetics.split())
    rest = arguments.keys() - _STYLES - {"data", "inherit_aes"}
    rest -= set(aesthetics) if "intercept" in aesthetics[0] else set()
    style = {name: value for name, value in arguments.items() if name in _STYLES}
    if (
        rest != {*geom.parameters, *geom.fixed_arguments}
        or any(arguments[name] is None for name in geom.parameters)
        or any(arguments[name] != value for name, value in geom.fixed_arguments.items())
        or not all(isinstance(value, str | int | float) for value in style.values())
        or (layer.function == "geom_ribbon" and "color" in style)
    ):
        raise UnsupportedChartError(f"{layer.function} has the arguments {list(arguments)}")
    function = layer.function.replace("jitter", "point")
    return LayerStyle(function, aesthetics, tuple((style | geom.fixed_arguments).items()))


def _map_columns(scale: Any, layers: list[tuple[Call, Columns]]) -> None:
    """Replace the columns on the axis of `scale` with arrays of positions."""
    is_discrete = type(scale).__name__.endswith("discrete")
    mapped = [(part, c, name) for part, c in layers for name in c if name in scale.aesthetics]
    for part, columns, name in mapped if is_discrete else ():
        # plotnine would draw a separate line for each category.
        is_grouped = part.function in ("geom_line", "geom_ribbon")
        if is_grouped or columns[name].dtype.kind != "O" or pd.isna(columns[name]).any():
            raise UnsupportedChartError(f"{part.function} on a discrete axis")
        scale.train(columns[name])
    for _, columns, name in mapped:
        if is_discrete:
            columns[name] = np.asarray(scale.map(columns[name]), float)
        else:
            columns[name] = scale.transform(np.asarray(columns[name], float))
        if not np.isfinite(columns[name]).all():
            raise UnsupportedChartError(f"{name} is not finite")


def _adjust_positions(layer: Call, columns: Columns, *, is_shared: bool) -> None:
    arguments = layer.kwargs
    if layer.function == "geom_jitter":
        generator = arguments["random_state"]
        if not is_shared:
            points, generator = sort_and_seed(pd.DataFrame(columns))
            columns |= {axis: points[axis].to_numpy() for axis in "xy"}
        for axis, amount in (("x", arguments["width"]), ("y", arguments["height"])):
            if amount:
                offsets = generator.uniform(-amount, amount, len(columns[axis]))
                columns[axis] = columns[axis] + offsets
    elif "width" in arguments:
        x, half_width = columns["x"], arguments["width"] / 2
        if np.diff(np.sort(x)).min(initial=np.inf) < 2 * half_width:
            raise UnsupportedChartError("plotnine would dodge boxes that overlap")
        columns |= {"xmin": x - half_width, "xmax": x + half_width}
        if layer.function == "geom_col":
            columns |= {"ymin": np.minimum(columns["y"], 0), "ymax": np.maximum(columns["y"], 0)}
