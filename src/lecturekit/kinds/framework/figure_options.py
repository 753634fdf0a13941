"""Applies a lecturer's figure options to a chart."""

from dataclasses import replace

import pandas as pd

from lecturekit.charts.panels import add_panel_titles, choose_grid_shape
from lecturekit.charts.spec import INK, Call, ChartSpec, gg
from lecturekit.errors import UserError
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import FigureOptions
from lecturekit.runtime.rows import select_rows

_MISSING_PANEL_TITLE = "not recorded"


def adjust_chart(chart: ChartSpec, options: FigureOptions, context: StepContext) -> ChartSpec:
    """Return `chart` with `options` applied.

    Raises:
        UserError: An option does not suit the chart or its data.
    """
    if options.facet:
        chart = _facet_chart(chart, options.facet, context)
    # The options refer to the axes as they are seen, which a flip exchanges.
    flipped = chart.find_part("coord_flip") is not None
    x, y = "yx" if flipped else "xy"
    parts = list(chart.parts)

    for axis, log, limits, lines in (
        (x, options.x_log, options.x_limits, options.x_lines),
        (y, options.y_log, options.y_limits, options.y_lines),
    ):
        if (log or limits or lines) and not chart.is_continuous(axis):
            raise UserError("Limits, lines and log scales need an axis that shows numbers.")
        if log:
            values = [*(c.min() for c in chart.get_axis_values(axis)), *(limits or ()), *lines]
            if any(value <= 0 for value in values):
                raise UserError(
                    f"A log scale needs values above 0, but this axis reaches {min(values):g}.",
                    "Leave the scale linear, or keep the positive rows with `where`.",
                )
            parts = [part for part in parts if not part.function.startswith(f"scale_{axis}_")]
            parts.append(Call(f"scale_{axis}_log10"))
        if lines:
            geom = "geom_vline" if axis == "x" else "geom_hline"
            style = {"linetype": "dashed", "color": INK, "size": 0.6}
            parts.append(Call(geom, (), {f"{axis}intercept": lines, **style}))

    if zoom := _remove_none({f"{x}lim": options.x_limits, f"{y}lim": options.y_limits}):
        coordinates = chart.find_part("coord_") or gg.coord_cartesian()
        parts = [part for part in parts if part is not coordinates]
        parts.append(Call(coordinates.function, coordinates.args, coordinates.kwargs | zoom))
    if labels := _remove_none({"title": options.title, x: options.x_label, y: options.y_label}):
        parts.append(gg.labs(**labels))

    return replace(
        chart,
        parts=parts,
        caption=options.caption or chart.caption + _describe_changes(chart, options, x, y),
        alt=options.alt or chart.alt,
        neutral_alt=options.alt or "",
        width=options.width or chart.width,
        height=options.height or chart.height + (0.3 if options.title else 0),
    )


def _describe_changes(chart: ChartSpec, options: FigureOptions, x: str, y: str) -> str:
    """Return sentences for the caption, on what would otherwise mislead a reader."""
    sentences = ""
    if options.x_log and options.y_log:
        sentences += " Both axes are logarithmic."
    elif options.x_log or options.y_log:
        scale = f" The {'horizontal' if options.x_log else 'vertical'} axis is logarithmic."
        sentences += "" if scale in chart.caption else scale
    if any(
        limits and (column.min() < limits[0] or column.max() > limits[1])
        for axis, limits in ((x, options.x_limits), (y, options.y_limits))
        for column in chart.get_axis_values(axis)
    ):
        sentences += " The view is zoomed in, so not everything is shown."
    return sentences


def _remove_none(options: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in options.items() if value is not None}


def _get_signature(argument: object) -> object:
    """Return a value that is equal for calls that differ only in the rows of their frames."""
    if isinstance(argument, Call):
        arguments = [*argument.args, *argument.kwargs.items()]
        return argument.function, [_get_signature(each) for each in arguments]
    if isinstance(argument, tuple):
        return [_get_signature(each) for each in argument]
    return list(argument.columns) if isinstance(argument, pd.DataFrame) else repr(argument)


def _facet_chart(chart: ChartSpec, name: str, context: StepContext) -> ChartSpec:
    if chart.find_part("facet_"):
        raise UserError("This figure already has panels, so it cannot be split by `facet`.")
    if not chart.shows_rows and not chart.rebuild:
        raise UserError(
            "This figure does not show the data's rows, so it cannot be split by `facet`.",
            "Repeat the step for each level, with `where`.",
        )
    points = chart.rebuild[1] if chart.rebuild else chart.data
    rows = select_rows(context.data, None, [], [name], complete=False)
    column = rows.get_labelled(name).reindex(points.index).cat.remove_unused_categories()
    if column.isna().any():
        column = column.cat.add_categories(_MISSING_PANEL_TITLE).fillna(_MISSING_PANEL_TITLE)
    data = points.assign(panel=column)
    data = add_panel_titles(data, rows[name], "panel")
    sentences = f" There is one panel for each level of {rows[name].label}."
    parts = list(chart.parts)
    if chart.rebuild:
        rebuild = chart.rebuild[0]
        # Parts that the step added after building the chart are kept.
        original = [_get_signature(part) for part in rebuild(points).parts]
        rebuilt = rebuild(data)
        data, parts = (
            rebuilt.data,
            [*rebuilt.parts, *(p for p in parts if _get_signature(p) not in original)],
        )
    if any("panel" not in frame for part in parts for frame in part.iterate_frames()):
        sentences += " Lines and marks that were computed from all the rows repeat in each."
    column_count, row_count = choose_grid_shape(column.nunique())
    return replace(
        chart,
        data=data,
        parts=[*parts, gg.facet_wrap("panel", ncol=column_count)],
        caption=chart.caption + sentences,
        alt=chart.alt + sentences,
        height=min(max(chart.height, 0.6 + 1.6 * row_count), 8.5),
    )
