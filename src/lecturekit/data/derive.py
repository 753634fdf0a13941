"""Computed and binned columns."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.data.column_types import TypedColumn, TypeInferrer
from lecturekit.data.scale_completion import complete_scales
from lecturekit.data.table import Source, format_cell_text, make_stored_column
from lecturekit.errors import UserError
from lecturekit.expressions.columns import Expression, bind_expression
from lecturekit.expressions.syntax import Name, walk
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import NO_UNIT, Unit, format_fixed
from lecturekit.spec.dataset import DerivedColumn


def derive_column(
    name: str,
    config: DerivedColumn,
    columns: Mapping[str, Variable],
    frame: pd.DataFrame,
    source: Source,
) -> TypedColumn:
    """Return the column `name`, computed from `frame` as `config` describes."""
    text = str(config.formula or config.bin)
    expression = bind_expression(
        f"`{text}`" if text in columns and "`" not in text else text, columns
    )
    values = expression.evaluate(frame)
    if expression.kind == "number":
        _check_defined(name, expression, values, frame, source)
    if config.bin is not None:
        values = _bin_values(expression, values, config)
    elif expression.is_condition and config.type != "number":
        codes = values.fillna(-1).astype(int)
        values = pd.Series(pd.Categorical.from_codes(codes, pd.Index(["no", "yes"])))
    settings = config.model_copy(update={"missing": config.missing or []})
    typed = TypeInferrer(replace(source, separator=None)).type_column(
        make_stored_column(name, values), settings
    )
    variables, arrays = {name: typed.variable}, {name: typed.values}
    complete_scales(variables, arrays)
    return TypedColumn(variables[name], arrays[name])


def _check_defined(
    name: str, expression: Expression, values: pd.Series[Any], frame: pd.DataFrame, source: Source
) -> None:
    undefined = np.isinf(values)
    if Name("NA") not in walk(expression.part.node):
        undefined |= values.isna() & frame[expression.columns].notna().all(axis=1)
    if len(rows := np.flatnonzero(undefined).tolist()):
        inputs = ", ".join(
            f"{c} is {format_cell_text(frame[c].iloc[rows[0]])}" for c in expression.columns
        )
        raise UserError(
            f'Column "{name}" is undefined in row {source.get_row_number(rows[0])} of the data'
            + f" ({inputs})" * bool(inputs)
            + f", and in {len(rows) - 1:,} more" * (len(rows) > 1)
            + ".",
            "A division by zero, or the log or root of too small a number, has no value. "
            "To leave such rows out, write ifelse(x > 0, log(x), NA).",
        )


def _bin_values(
    expression: Expression, values: pd.Series[Any], config: DerivedColumn
) -> pd.Series[Any]:
    if expression.kind != "number":
        raise UserError(f"Only numbers can be binned, but {expression.part.type_description}.")
    breaks = config.breaks or _compute_quantile_breaks(values, config.groups or 2)
    side: Any = "right" if config.closed == "left" else "left"
    labels = config.labels
    # As in R's cut(), the breaks may include both ends.
    if labels and len(labels) == len(breaks) - 1 and not config.groups:
        if values.min() < breaks[0] or values.max() > breaks[-1]:
            raise UserError(
                f"The values run from {values.min():g} to {values.max():g}, beyond the breaks.",
                "Leave out the first and last break, to make those intervals open-ended.",
            )
        breaks = breaks[1:-1]
    if labels and len(labels) != len(breaks) + 1:
        raise UserError(f"There are {len(breaks) + 1} intervals, but {len(labels)} labels.")
    codes = np.where(values.isna(), -1, np.searchsorted(breaks, values, side=side))
    unit = expression.part.variable.unit if expression.part.variable else NO_UNIT
    names = labels or _format_interval_names(breaks, unit, config.closed == "left")
    binned = pd.Categorical.from_codes(codes, pd.Index(names), ordered=True)
    empty_ends = [names[i] for i in (0, len(names) - 1) if i not in codes and not labels]
    return pd.Series(binned.remove_categories(pd.Index(empty_ends)))


def _compute_quantile_breaks(values: pd.Series[Any], groups: int) -> list[float]:
    # Twelve digits lose only rounding error, so the interval names state the exact breaks.
    breaks = [float(f"{q:.12g}") for q in values.quantile(np.arange(1, groups) / groups)]
    if values.isna().all() or len(set(breaks)) < len(breaks):
        raise UserError(
            f"Too many values are equal to make {groups} groups of the same size.",
            "Ask for fewer groups, or give `breaks`.",
        )
    return breaks


def _format_interval_names(breaks: list[float], unit: Unit, closed_left: bool) -> list[str]:
    # A symbol is short enough to repeat; a word is left to the column's label.
    unit = unit if unit.is_currency or unit.name == "%" else Unit(grouped=unit.grouped)
    cuts = [
        unit.attach(next((format_fixed(b, d) for d in range(16) if round(b, d) == b), repr(b)))
        for b in breaks
    ]
    if closed_left:
        inner = [f"{low} to under {high}" for low, high in pairwise(cuts)]
        return [f"under {cuts[0]}", *inner, f"{cuts[-1]} or more"]
    inner = [f"over {low} to {high}" for low, high in pairwise(cuts)]
    return [f"up to {cuts[0]}", *inner, f"over {cuts[-1]}"]
