"""Applies a lecturer's figure options to a listing whose last statement is its plot."""

import re

from lecturekit.charts.spec import ChartSpec
from lecturekit.expressions.printers.literals import format_literal
from lecturekit.listings import DataSource
from lecturekit.listings.dialect import FRAME_MARKER
from lecturekit.listings.helpers import DIALECTS
from lecturekit.listings.imports import find_imports
from lecturekit.listings.plots import PlotStatement
from lecturekit.results.listing import Language, Listing, Program
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import FigureOptions


def adjust_listing(
    listing: Listing, chart: ChartSpec, options: FigureOptions, context: StepContext
) -> Listing:
    """Return `listing` with layers for the facet, scales, lines, limits and titles of `options`.

    A program that does not end with a `ggplot` is unchanged. If the plot's data lacks the column
    `facet`, a comment replaces the panels; a template avoids that with `facet_column()`.

    Args:
        listing: The listing of `chart`.
        chart: The figure, before `options` are applied.
        options: Options that `adjust_chart` has accepted.
        context: The step's context.
    """
    return Listing(
        _adjust_program(listing.python, "python", chart, options, context),
        _adjust_program(listing.r, "r", chart, options, context),
    )


def _adjust_program(
    program: Program,
    language: Language,
    chart: ChartSpec,
    options: FigureOptions,
    context: StepContext,
) -> Program:
    if not (plot := PlotStatement.parse(program.body, language)):
        return program
    setup, original = list(program.setup), (plot.preamble, list(plot.layers))
    if options.facet:
        setup += _add_facet(plot, options.facet, context.data.source)
    # The options refer to the axes as they are seen in the handout.
    is_flipped = bool(plot.find_layer("coord_flip")) or _lacks_flip(plot, chart)
    x, y = "yx" if is_flipped else "xy"
    for axis, is_log, lines in (
        (x, options.x_log, options.x_lines),
        (y, options.y_log, options.y_lines),
    ):
        if is_log:
            plot.remove_layers(f"scale_{axis}_")
            plot.add_layer(f"scale_{axis}_log10")
        if lines:
            intercept = {f"{axis}intercept": lines if lines[1:] else lines[0]}
            plot.add_layer(
                f"geom_{'v' if axis == 'x' else 'h'}line", **intercept, linetype="dashed"
            )
    limits = {f"{x}lim": options.x_limits, f"{y}lim": options.y_limits}
    plot.update_layer("coord_", "coord_flip" if is_flipped else "coord_cartesian", limits)
    labels = {"title": options.title, x: options.x_label, y: options.y_label}
    plot.update_layer("labs(", "labs", labels)
    if (plot.preamble, plot.layers) == original:
        return program
    if is_flipped and not plot.find_layer("coord_flip"):
        plot.add_layer("coord_flip")
    setup += find_imports(" + ".join(plot.layers), language)
    return Program(tuple(dict.fromkeys(setup)), plot.format_body())


def _lacks_flip(plot: PlotStatement, chart: ChartSpec) -> bool:
    """Return whether `chart` is flipped, and `plot` does not put the chart's y on its own x."""
    if not chart.find_part("coord_flip"):
        return False
    labels = chart.find_part("labs")
    title = format_literal(labels.kwargs.get("y") if labels else None, plot.language)
    is_horizontal = re.search(rf"\bx ?= ?{re.escape(title)}", plot.find_layer("labs("))
    return not (is_horizontal or plot.find_layer("geom_histogram"))


def _add_facet(plot: PlotStatement, name: str, source: DataSource) -> list[str]:
    """Add panels by the column `name`, and return the set-up statements that prepare it."""
    identifier = source.stored_columns[name].identifier
    if plot.find_layer("facet_"):
        return []
    if not plot.has_column(identifier, (source.variable_name, "rows")):
        plot.preamble += f"# The handout repeats this plot for each level of {identifier}.\n"
        return []
    column = f'"{identifier}"' if plot.language == "python" else f"~{identifier}"
    plot.add_layer("facet_wrap", column, labeller="label_both")
    dialect = DIALECTS[plot.language](source)
    return [each.replace(FRAME_MARKER, "") for each in dialect.format_preparation(name)]
