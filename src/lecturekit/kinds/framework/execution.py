"""Runs one step, and converts its output to plain results."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lecturekit.charts.neutral_alt import describe_chart
from lecturekit.charts.spec import ChartSpec
from lecturekit.errors import UnsupportedDataError, UserError, build_unknown_name_error
from lecturekit.kinds.framework.figure_listings import adjust_listing
from lecturekit.kinds.framework.figure_options import adjust_chart
from lecturekit.kinds.framework.kind import Kind
from lecturekit.kinds.framework.output import StepOutput
from lecturekit.results.listing import Listing
from lecturekit.results.numbers import Count, Number
from lecturekit.results.step import Figure, Outputs, StepResult, Table
from lecturekit.runtime.context import StepContext, StepDependency
from lecturekit.runtime.options import FigureOptions, Options


@dataclass(frozen=True)
class ExecutedStep:
    """A step's result, with the charts and the product that the workflow still needs."""

    # Its figures are not drawn yet.
    result: StepResult
    output: StepOutput
    is_shared: bool

    def to_dependency(self) -> StepDependency:
        """Return what a later step gets from `StepContext.get_product`."""
        return StepDependency(self.result.kind, self.output.product, self.is_shared)


def execute_step(
    name: str, kind: Kind[Any], options: Options, context: StepContext
) -> ExecutedStep:
    """Run `kind`, which is registered as `name`, and apply the options common to all steps.

    Raises:
        UserError: An option is invalid, or the data is unsupported and `demonstrate` is unset.
    """
    try:
        output = kind.run(options, context)
    except UnsupportedDataError as refusal:
        if not options.demonstrate:
            raise
        output = StepOutput("A computation that cannot be done", text={"refusal": refusal.message})
    else:
        if options.where and not context.has_selected_rows:
            hint = "Put it on the step that reads the rows, such as the model's."
            raise UserError("`where` would have no effect here.", hint, option="where")
        if not output.drawn:
            _adjust_figures(output, options, context)
    output.figures = {
        key: replace(chart, is_shared=context.is_shared) for key, chart in output.figures.items()
    }
    figures = {key: _build_undrawn_figure(chart, context) for key, chart in output.figures.items()}
    tables = {key: tabulation.build_table() for key, tabulation in output.tables.items()}
    declared = output.declared or kind.outputs
    if options.demonstrate:
        output.values["failed"] = "refusal" in output.text
        declared = _declare_refusal(declared)
    result = StepResult(
        kind=name,
        title=options.title or output.title,
        values=convert_to_printable(output.values),
        text=output.text,
        equations=output.equations,
        tables=_attach_listings(tables, "tables", output),
        figures=_attach_listings(figures | output.drawn, "figures", output),
        notes=context.notes,
        listing=output.listings.get("step", Listing()),
        console=output.console,
        section=list(_iterate_section(("refusal", *kind.section), output)),
        declared=declared,
        warnings=context.warnings,
        used_columns=frozenset(context.used_columns).union(
            figure.facet
            for figure in (options.figure, *options.figures.values())
            if figure and figure.facet
        ),
    )
    return ExecutedStep(result, output, context.is_shared)


def convert_to_printable(value: Any) -> Any:
    """Return `value` as plain data that prints well, without NumPy types."""
    if isinstance(value, np.generic | np.ndarray):
        return convert_to_printable(value.tolist())
    if isinstance(value, dict):
        return {str(key): convert_to_printable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [convert_to_printable(item) for item in value]
    if value is None or isinstance(value, Number | Count | bool):
        return value
    if isinstance(value, int | float):
        return Count(value) if isinstance(value, int) else Number(value)
    return str(value)


def _declare_refusal(outputs: Outputs) -> Outputs:
    return replace(
        outputs,
        values=outputs.values | {"failed": "Whether the step was refused."},
        text=outputs.text | {"refusal": "Why the step was refused."},
    )


@contextmanager
def _attach_option(option: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        error.option = option
        raise


def _adjust_figures(output: StepOutput, options: Options, context: StepContext) -> None:
    charts, listings = output.figures, output.listings

    def adjust_figure(name: str, figure_options: FigureOptions) -> None:
        chart = charts[name]
        charts[name] = adjust_chart(chart, figure_options, context)
        if listing := listings.get(key := f"figures.{name}"):
            listings[key] = adjust_listing(listing, chart, figure_options, context)
            if listings.get("step") == listing:
                listings["step"] = listings[key]

    if options.figure:
        with _attach_option("figure"):
            if not charts:
                raise UserError("This step has no figure to adjust.")
            adjust_figure(next(iter(charts)), options.figure)
    for name, adjustments in options.figures.items():
        with _attach_option(f"figures.{name}"):
            if name not in charts:
                raise build_unknown_name_error("figure in this step called", name, charts)
            adjust_figure(name, adjustments)


def _attach_listings[T: (Table, Figure)](
    outputs: dict[str, T], group: str, output: StepOutput
) -> dict[str, T]:
    return {
        name: replace(item, listing=output.listings.get(f"{group}.{name}", Listing()))
        for name, item in outputs.items()
    }


def _build_undrawn_figure(chart: ChartSpec, context: StepContext) -> Figure:
    variables = context.source.dataset.columns.values() if context.source else ()
    neutral_alt = chart.neutral_alt or describe_chart(chart, variables)
    return Figure(chart.caption, chart.alt, b"", chart.width, chart.height, neutral_alt=neutral_alt)


def _iterate_section(names: tuple[str, ...], output: StepOutput) -> Iterator[tuple[str, str]]:
    for entry in names:
        group, _, name = entry.rpartition(".")
        group = group or ("equations" if name in output.equations else "text")
        given = getattr(output, group) | (output.drawn if group == "figures" else {})
        if name == "*":
            named = {other.rpartition(".")[2] for other in names if other.startswith(group)}
            yield from ((group, key) for key in given if key not in named)
        elif name in given:
            yield group, name
