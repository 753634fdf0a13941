"""Sorts what the lecturer's function returned into values, text, tables and figures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.text import Text

from lecturekit.charts.drawing import write_svg
from lecturekit.charts.neutral_alt import describe_plot
from lecturekit.charts.theme import make_theme
from lecturekit.errors import UserError
from lecturekit.results.step import Figure
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import FigureOptions
from lecturekit.runtime.tables import ColumnFormat, TableSpec

MAX_ROWS = 2000
_GROUPS = ("values", "tables", "figures", "text")
_RESERVED_NAMES = ("notes", "code", "title", "kind", *_GROUPS)
_ADJUSTABLE = {"caption", "alt", "width", "height"}
_DEFAULT_NAMES = {
    "values": "value",
    "text": "interpretation",
    "tables": "table",
    "figures": "figure",
}


@dataclass(frozen=True)
class ReturnedItem:
    """One value, text, table or figure that the function returned."""

    name: str
    keys: tuple[str, ...] = field(doc="The subscripts that select it from the function's result.")
    value: Any

    @property
    def group(self) -> str:
        """The group of outputs that it belongs to."""
        return classify_item(self.value)

    @property
    def is_axes(self) -> bool:
        """Whether it is Matplotlib axes, which are shown through their figure."""
        return isinstance(self.value, Axes)


def classify_item(item: Any) -> str:
    """Return "values", "text", "tables" or "figures"."""
    if isinstance(item, pd.DataFrame | pd.Series):
        return "tables"
    if isinstance(item, p9.ggplot | MatplotlibFigure | Axes):
        return "figures"
    return "text" if isinstance(item, str) else "values"


def name_items(result: Any) -> list[ReturnedItem]:
    """Return the items of the function's `result`.

    Raises:
        UserError: It is None, or has a key that a template could not use.
    """
    if result is None:
        hint = 'End it with a line such as `return {"mean": rows["x"].mean()}`.'
        raise UserError("The function returned nothing.", hint, option="function")
    if not isinstance(result, Mapping):
        return [ReturnedItem(_DEFAULT_NAMES[classify_item(result)], (), result)]
    items: dict[str, ReturnedItem] = {}
    for key, item in result.items():
        nested = key in _GROUPS and isinstance(item, Mapping)
        for name, value in item.items() if nested else [(key, item)]:
            if not isinstance(name, str) or not name.isidentifier() or name.startswith("_"):
                message = f'The function returned "{name}", which a template could not name.'
                raise UserError(
                    message, "Use a letter, then letters, digits or _.", option="function"
                )
            if name in items or (name in _RESERVED_NAMES and (name, type(value)) != ("text", str)):
                message = f'The function returned "{name}", but that name is taken.'
                raise UserError(message, f'Try "my_{name}".', option="function")
            items[name] = ReturnedItem(name, (key, name) if nested else (key,), value)
    return list(items.values())


def check_value(name: str, value: Any) -> Any:
    """Return `value` as plain data, or raise UserError if a handout cannot print it."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): check_value(f"{name}.{key}", item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [check_value(name, item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        message = f'The function’s value "{name}" is {value}, which cannot go in a handout.'
        raise UserError(message, "Look for missing values or a division by 0.", option="function")
    if value is not None and not isinstance(value, int | float | str):
        raise UserError(
            f'The function’s value "{name}" is a {type(value).__name__}.',
            "Return numbers, text, lists, DataFrames, and plotnine or Matplotlib figures.",
            option="function",
        )
    return value


def _make_title(name: str) -> str:
    return capitalize_sentence(name.replace("_", " "))


def build_table(name: str, item: Any, is_aggregate: bool, context: StepContext) -> TableSpec:
    """Return the DataFrame or Series `item` as the table `name`.

    A table of unshared data is private unless `is_aggregate`: no check of its cells can tell
    rescaled or reshaped rows from a summary.

    Raises:
        UserError: If the table is too long or has duplicate column names.
    """
    frame = item
    caption = str(frame.attrs.get("caption") or f"{_make_title(name)}.")
    if isinstance(frame, pd.Series):
        title = name if frame.name in (None, *frame.index.names) else str(frame.name)
        frame = frame.to_frame(title)
    # An index of row numbers says nothing, but one of groups or terms is a column of the table.
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in frame]
    if len(frame) > MAX_ROWS or len(set(columns)) < len(columns):
        fault = f"has {len(frame):,} rows; the limit is {MAX_ROWS:,}"
        fault = fault if len(frame) > MAX_ROWS else "has two columns of the same name"
        raise UserError(f'The table "{name}" {fault}.', option="function")
    if columns != list(frame.columns):
        frame = frame.set_axis(columns, axis=1)
    known = context.dataset.columns if context.source else {}
    headings = {
        column: ColumnFormat(known[column].heading, known[column].levels or None)
        if column in known and not (known[column].levels and frame[column].dtype.kind in "iuf")
        else ColumnFormat("" if column == "index" else _make_title(column))
        for column in columns
    }
    is_private = item.attrs.get("private")
    if not is_private and context.source and not (is_aggregate or context.dataset.about.share):
        is_private = True
        context.warnings.append(
            f'The table "{name}" is withheld from students, because the data set is not shared. '
            f"If it shows no individual, add `aggregates: [{name}]` to the step."
        )
    return TableSpec(caption, frame, headings, private=bool(is_private))


def _enable_tick_mathtext(plot: MatplotlibFigure) -> None:
    """Mathtext is off so that prices keep their $, but tick formatters rely on it."""
    plot.draw_without_rendering()
    for text in plot.findobj(Text):
        if r"\mathdefault" in text.get_text():
            text.set_parse_math(True)


def build_figure(name: str, item: Any, options: FigureOptions, context: StepContext) -> Figure:
    """Return the drawn plot, figure or axes `item` as the figure `name`.

    Raises:
        UserError: `options` has a key that applies only to our own charts.
    """
    if others := sorted(options.model_fields_set - _ADJUSTABLE):
        raise UserError(
            f"`{others[0]}` cannot be applied to a figure that your function draws.",
            "Set it in the function. The spec can give caption, alt, width and height.",
            option="figures",
        )
    plot = item
    if isinstance(plot, p9.ggplot):
        width, height = options.width or 6.4, options.height or 3.6
        # A theme that the lecturer chose is kept.
        if plot.theme is p9.theme_get() or plot.theme == p9.theme_get():
            plot = plot + make_theme(width, height)
        plot = plot + p9.theme(figure_size=(width, height))
        title, x, y = (plot.labels.get(key, "") or "" for key in ("title", "x", "y"))
    else:
        if isinstance(plot, Axes):
            plot = plot.get_figure(root=True)
        width, height = map(float, plot.get_size_inches())
        width, height = options.width or width, options.height or height
        plot.set_size_inches(width, height)
        axes = plot.axes[0] if plot.axes else plot.add_subplot()
        title, x, y = plot.get_suptitle() or axes.get_title(), axes.get_xlabel(), axes.get_ylabel()
        _enable_tick_mathtext(plot)
        if not plot.get_layout_engine():
            plot.set_layout_engine("tight")
    neutral_alt = options.alt or describe_plot(plot, x, y)
    # The function may read the data set's file itself, without taking its rows.
    is_shared = not context.source or context.dataset.about.share
    is_selected = context.selection.includes("figures", name)
    svg, warnings = write_svg(plot, is_shared=is_shared) if is_selected else (b"", [])
    if isinstance(plot, MatplotlibFigure):
        pyplot.close(plot)
    context.warnings += warnings
    caption = options.caption or f"{(title or _make_title(name)).rstrip('.')}."
    if not options.alt:
        context.warnings.append(
            f'The figure "{name}" needs alt text that says what it shows: '
            f"add `figures: {{{name}: {{alt: ...}}}}` to the step."
        )
    alt = options.alt or caption + (f" It plots {y} against {x}." if x and y else "")
    return Figure(caption, alt, svg, width, height, neutral_alt=neutral_alt)
