"""Calls the lecturer's function, and sorts what it returns into outputs."""

import copy
import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import matplotlib
import numpy as np

from lecturekit.charts.drawing import SETTINGS
from lecturekit.charts.theme import FONTS
from lecturekit.errors import build_unknown_name_error
from lecturekit.kinds.framework.output import StepOutput
from lecturekit.kinds.python import outputs, privacy
from lecturekit.kinds.python.arguments import bind_arguments
from lecturekit.kinds.python.options import KIND, PythonOptions
from lecturekit.kinds.python.source import FunctionSource, find_function
from lecturekit.listings import render_listing
from lecturekit.results.listing import Listing
from lecturekit.results.numbers import format_rounded
from lecturekit.results.step import Outputs
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import FigureOptions
from lecturekit.runtime.rows import Rows


@dataclass(frozen=True)
class FunctionCall:
    """One call of the lecturer's function."""

    source: FunctionSource
    rows: Rows | None
    kwargs: dict[str, Any]
    seeded_modules: list[str] = field(doc="The modules whose global generator it drew from.")
    items: list[outputs.ReturnedItem]
    output: StepOutput


@KIND.compute
def _call_function(options: PythonOptions, context: StepContext) -> FunctionCall:
    source = find_function(options.function, context.root)
    output = StepOutput(capitalize_sentence(source.name.replace("_", " ").strip()))
    # Code that draws from the global generators is repeatable too.
    np.random.seed(context.seed)
    random.seed(context.seed)
    with (
        matplotlib.rc_context({**SETTINGS, "font.family": FONTS, "font.size": 12}),
        source.load_function() as function,
    ):
        rows, kwargs = bind_arguments(function, source.extract_code(), options, context)
        # The function may change its arguments, which the listing prints as they were.
        arguments = {key: copy.deepcopy(value) for key, value in kwargs.items()}
        with privacy.explain_omitted_columns(context):
            value = function(*([rows.frame.copy()] if rows else []), **arguments)
        has_drawn = {
            "np.random": np.random.random() != np.random.RandomState(context.seed).random(),
            "random": random.random() != random.Random(context.seed).random(),
        }
        items = outputs.name_items(value)
        # Figures are drawn here, since they may call back into the function's module.
        _add_items({item.name: item.value for item in items}, output, options, context)
    modules = [module for module in has_drawn if has_drawn[module]]
    return FunctionCall(source, rows, kwargs, modules, items, output)


@KIND.dynamic_output
def _build_output(call: FunctionCall, context: StepContext) -> StepOutput:
    output, listing = call.output, _build_listing(call, context)
    if context.source and not context.dataset.about.share:
        privacy.check_outputs(output, listing.python.text, context)
    groups: dict[str, Mapping[str, Any]] = {
        "values": output.values,
        "text": output.text,
        "tables": output.tables,
        "figures": output.drawn,
    }
    declared = {
        group: dict.fromkeys(names, "From the function.") for group, names in groups.items()
    }
    keys = [
        "step",
        *(f"{group}.{name}" for group in ("tables", "figures") for name in groups[group]),
    ]
    return replace(output, declared=Outputs(**declared), listings=dict.fromkeys(keys, listing))


def _build_listing(call: FunctionCall, context: StepContext) -> Listing:
    """The lecturer's source is published as it was typed, so it bypasses the template."""
    code, column_names = call.source.extract_code(), []
    if call.rows:
        # The set-up lists a category's levels, so an unshared column is prepared only if named.
        named = privacy.find_named_texts(code, call.kwargs)
        column_names = [n for n in call.rows.columns if call.rows.about.share or n in named]
    variables = {"result": call, "context": context, "column_names": column_names}
    listing = render_listing("kinds/python/listings/python", "step", variables)
    assert listing
    return Listing(replace(listing.python, body=f"{code}\n\n\n{listing.python.body}"))


def _add_items(
    items: dict[str, Any], output: StepOutput, options: PythonOptions, context: StepContext
) -> None:
    figures = [name for name, item in items.items() if outputs.classify_item(item) == "figures"]
    for name in options.figures.keys() - figures:
        error = build_unknown_name_error("figure in this step called", name, figures)
        error.option = f"figures.{name}"
        raise error
    tables = [name for name, item in items.items() if outputs.classify_item(item) == "tables"]
    for name in options.aggregates:
        if name not in tables:
            error = build_unknown_name_error("table in this step called", name, tables)
            error.option = "aggregates"
            raise error
    for name, item in items.items():
        group = outputs.classify_item(item)
        if group == "figures":
            first = options.figure if name == figures[0] else None
            adjustments = options.figures.get(name) or first or FigureOptions()
            output.drawn[name] = outputs.build_figure(name, item, adjustments, context)
        elif group == "tables":
            output.tables[name] = outputs.build_table(
                name, item, name in options.aggregates, context
            )
        elif group == "text":
            output.text[name] = str(item)
        else:
            output.values[name] = outputs.check_value(name, item)
    # Otherwise the default section of a function that returns only numbers would be empty.
    numbers = {k: v for k, v in output.values.items() if type(v) in (int, float)}
    if numbers and not output.text:
        phrases = (
            f"{name.replace('_', ' ')}: {format_rounded(value)}" for name, value in numbers.items()
        )
        output.text["interpretation"] = capitalize_sentence("; ".join(phrases) + ".")
