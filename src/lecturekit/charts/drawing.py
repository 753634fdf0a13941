"""Draws a chart as SVG, with the same bytes every time."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import matplotlib
import numpy as np
import plotnine as p9
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from lecturekit.charts.figure_redaction import prepare_artists, reseed_jitter
from lecturekit.charts.spec import Call, ChartSpec, gg
from lecturekit.charts.svg_redaction import redact_svg
from lecturekit.charts.theme import DPI, FONTS, make_theme
from lecturekit.charts.ticks import (
    format_axis_numbers,
    format_date_labels,
    make_date_breaks,
    make_number_breaks,
)

# Beyond this many marks, a layer is smaller and quicker to show as an image.
MAX_VECTOR_MARKS = 1500
_CHARACTERS_PER_INCH = 13
_LEGEND_INCHES = 1.6
_MAX_WORD_LENGTH = 40
_DENSE_GEOMS = ("geom_point", "geom_jitter", "geom_segment", "geom_rug", "geom_rect", "geom_tile")
_LEGEND_SCALE = re.compile(r"scale_(colou?r|fill|shape|linetype)_manual")
SETTINGS: Any = {"text.parse_math": False, "svg.hashsalt": "lecturekit", "svg.fonttype": "path"}


def draw_chart(chart: ChartSpec) -> tuple[bytes, list[str]]:
    """The SVG, and warnings for the lecturer."""
    return write_svg(build_plot(chart), is_shared=chart.is_shared)


def build_plot(chart: ChartSpec) -> Any:
    """Return `chart` as a plotnine plot, with our theme and defaults."""
    plot = p9.ggplot(chart.data, chart.mapping.evaluate()) + make_theme(chart.width, chart.height)
    for part in complete_parts(chart):
        plot += part.evaluate()
    return plot


def complete_parts(chart: ChartSpec) -> list[Call]:
    """Return the theme of the grid, then the parts of `chart` with our defaults and scales."""
    parts = [_build_grid_theme(chart), *chart.parts, *_build_missing_scales(chart)]
    return [_add_defaults(part, chart) for part in parts]


def write_svg(plot: p9.ggplot | Figure, *, is_shared: bool) -> tuple[bytes, list[str]]:
    """Serialise a figure.

    Args:
        plot: A plotnine plot or a Matplotlib figure.
        is_shared: If false, the SVG keeps neither the row order nor more than visible precision.

    Returns:
        The SVG, and warnings for the lecturer.
    """
    output = io.BytesIO()
    if not is_shared and not isinstance(plot, Figure):
        plot = reseed_jitter(plot)
    with record_warnings() as caught:
        figure = prepare_figure(plot, FigureCanvasSVG)
        if not is_shared:
            prepare_artists(figure)
        figure.savefig(output, format="svg", dpi=DPI, metadata={"Date": None})
    svg = output.getvalue() if is_shared else redact_svg(output.getvalue())
    return svg, list_font_warnings(caught, (text.get_text() for text in figure.findobj(Text)))


@contextmanager
def record_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Apply our Matplotlib settings, and collect the warnings of a drawing."""
    with matplotlib.rc_context(SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


def list_font_warnings(
    caught: Iterable[warnings.WarningMessage], labels: Iterable[str]
) -> list[str]:
    """Return a warning for each of `labels` that has a glyph which `caught` reports as missing."""
    codes = (re.match(r"Glyph (\d+) ", str(warning.message)) for warning in caught)
    lacking = {chr(int(code[1])) for code in codes if code}
    return [
        f'The font of figures lacks "{absent}", so "{" ".join(label.split())}" shows empty boxes.'
        for label in dict.fromkeys(labels)
        if (absent := "".join(dict.fromkeys(c for c in label if c in lacking)))
    ]


def prepare_figure(plot: p9.ggplot | Figure, canvas_type: type[FigureCanvasBase]) -> Figure:
    """Return the figure of `plot` with our fonts. A plotnine plot is laid out on `canvas_type`."""
    figure = plot if isinstance(plot, Figure) else plot.draw()
    # Given a list of fonts, plotnine would deal them out to the labels, one each.
    for text in figure.findobj(Text):
        if text.get_fontfamily() in ([FONTS[0]], ["sans-serif"]):
            text.set_fontfamily(FONTS)
    if isinstance(plot, Figure):
        return figure
    for points in (c for axes in figure.axes for c in axes.collections):
        if isinstance(points, PathCollection):
            _share_one_marker(points)
    # Left to `savefig`, the layout would cost a second drawing of the whole figure.
    if engine := figure.get_layout_engine():
        canvas_type(figure)
        engine.execute(figure)
        figure.set_layout_engine(None)
    return figure


def _share_one_marker(points: PathCollection) -> None:
    """Styled one by one, as plotnine leaves them, points each repeat an outline in the SVG."""
    for name in ("sizes", "linewidth", "facecolor", "edgecolor"):
        values = np.asarray(getattr(points, f"get_{name}")())
        if len(values) > 1 and (values == values[0]).all():
            points.set(**{name: values[:1]})
    # The dashes were repeated to match the widths.
    points.set(linestyle="solid")


def _get_visible_axes(chart: ChartSpec) -> tuple[str, str]:
    """The aesthetics of the horizontal axis and the vertical, which a flip exchanges."""
    return ("y", "x") if chart.find_part("coord_flip") else ("x", "y")


def _is_discrete(chart: ChartSpec, axis: str) -> bool:
    numbers = (
        is_numeric_dtype(c) or is_datetime64_any_dtype(c) for c in chart.get_axis_values(axis)
    )
    return not all(numbers)


def _build_grid_theme(chart: ChartSpec) -> Call:
    """A line through a bar or a box measures nothing."""
    bars = chart.find_part("geom_col", "geom_bar", "geom_tile") is not None
    return gg.theme(
        **{
            f"panel_grid_major_{seen}": gg.element_blank()
            for seen, axis in zip("xy", _get_visible_axes(chart), strict=True)
            if (bars or chart.find_part("geom_boxplot")) and _is_discrete(chart, axis)
        }
    )


def _build_missing_scales(chart: ChartSpec) -> list[Call]:
    kinds = {
        axis: "continuous"
        if chart.is_continuous(axis)
        else "discrete"
        if _is_discrete(chart, axis)
        else "datetime"
        for axis in "xy"
    }
    return [
        Call(f"scale_{a}_{kind}") for a, kind in kinds.items() if not chart.find_part(f"scale_{a}_")
    ]


def _wrap_label(text: object, inches: float) -> str:
    width = max(int(inches * _CHARACTERS_PER_INCH), 6)
    name, bracket, unit = str(text).rpartition(" (")
    if bracket and len(str(text)) > width >= max(len(name), len(unit) + 1):
        return f"{name}\n({unit}"
    # An unbroken word that is wider than the figure would leave no space for the panel.
    is_broken = any(len(word) > _MAX_WORD_LENGTH for word in str(text).split())
    lines = (
        textwrap.fill(line, width, break_long_words=is_broken, break_on_hyphens=False)
        for line in str(text).split("\n")
    )
    return "\n".join(lines)


def _make_label_wrapper(
    inches: Callable[[int], float], given: Any
) -> Callable[[Sequence[Any]], list[str]]:
    """Labels for a scale's levels. `inches` is the width available to each, given their number."""

    def labels(levels: Sequence[Any]) -> list[str]:
        named = [given.get(level, level) for level in levels] if isinstance(given, dict) else given
        return [_wrap_label(label, inches(len(levels))) for label in named or levels]

    return labels


def _count_panel_columns(chart: ChartSpec) -> int:
    facets = chart.find_part("facet_")
    return (facets.kwargs.get("ncol") or 3) if facets else 1


def _compute_label_width(chart: ChartSpec, axis: str, count: int) -> float:
    """The inches that each of an axis's `count` category labels can take."""
    vertical = _get_visible_axes(chart)[1]
    theme = chart.find_part("theme")
    if theme and "axis_text_x" in theme.kwargs:
        # The labels have been turned, or made small.
        return 3
    width = chart.width - 0.8
    if axis == vertical:
        return max(0.4 * width / _count_panel_columns(chart), 1.2)
    width -= 1.0 * bool(chart.find_part("scale_fill", "scale_col")) + 0.8 * _is_discrete(
        chart, vertical
    )
    return width / _count_panel_columns(chart) / count


def _add_defaults(part: Call, chart: ChartSpec) -> Call:
    """Return the call with our defaults for labels, breaks and dense layers."""
    defaults: dict[str, Any] = {}
    changed: dict[str, Any] = {}
    horizontal, vertical = _get_visible_axes(chart)
    panel = (chart.width - 0.8) / _count_panel_columns(chart)
    if part.function == "labs":
        available_inches = {
            "title": chart.width - 0.9,
            horizontal: chart.width - 1,
            vertical: chart.height - 0.6,
        }
        changed = {
            key: _wrap_label(text, available_inches.get(key, _LEGEND_INCHES))
            for key, text in part.kwargs.items()
            if text
        }
    elif part.function == "facet_wrap":
        defaults["labeller"] = lambda title: _wrap_label(title, panel * 1.05)
    elif _LEGEND_SCALE.fullmatch(part.function) and not chart.find_part("theme"):
        changed["labels"] = _make_label_wrapper(lambda _: _LEGEND_INCHES, part.kwargs.get("labels"))
    elif match := re.fullmatch(r"scale_([xy])_(\w+)", part.function):
        axis, kind = match.groups()
        has_panel_columns = axis == horizontal and _count_panel_columns(chart) > 1
        if kind == "discrete":
            changed["labels"] = _make_label_wrapper(
                partial(_compute_label_width, chart, axis), part.kwargs.get("labels")
            )
        elif kind == "datetime":
            defaults = {
                "breaks": make_date_breaks(3 if has_panel_columns else 6),
                "labels": format_date_labels,
            }
        elif kind in ("continuous", "log10"):
            defaults["labels"] = format_axis_numbers
        if kind != "discrete":
            # The theme hides minor ticks, but each would still be built.
            defaults["minor_breaks"] = []
        if kind == "continuous":
            columns = chart.get_axis_values(axis)
            # Bins that are centred on whole numbers have their edges at halves.
            rest = 0.5 if columns and all(c.name in ("left", "right") for c in columns) else 0
            whole = any(
                all((c.dropna() % 1 == at).all() for c in columns) for at in {0, rest}
            ) and bool(columns)
            few = has_panel_columns or (axis == vertical and chart.find_part("facet_") is not None)
            defaults["breaks"] = make_number_breaks(4 if few else 7, whole=whole)
    elif part.function == "geom_area" or (part.function == "geom_col" and "fill" in part.kwargs):
        # Nothing here lies on anything else, and plotnine would stack each x in a slow loop.
        defaults["position"] = "identity"
    elif part.function in _DENSE_GEOMS:
        defaults["raster"] = len(next(part.iterate_frames(), chart.data)) > MAX_VECTOR_MARKS
        if part.function == "geom_jitter":
            # A bare seed would start afresh for each axis, and move every point along a diagonal.
            defaults["random_state"] = np.random.RandomState(1)
    return replace(part, kwargs=defaults | part.kwargs | changed)
