"""A model's response as numbers, with the event named if it has two outcomes."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lecturekit.data.outcomes import find_default_success, find_level
from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.expressions.design_factors import Factor, learn_factor
from lecturekit.inference.models.model import ModelSpec
from lecturekit.prose.scoring import describe_scoring
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import make_number
from lecturekit.results.words import join_words
from lecturekit.runtime.rows import Rows


@dataclass(frozen=True)
class Response:
    """The values that a model fits; `FittedModel` describes the fields."""

    y: pd.Series
    variable: Variable
    event: str = ""
    success: str | float | None = None
    log: tuple[float, Variable] | None = field(
        default=None, doc="If the response is a logarithm, its base and its argument."
    )


def read_response(spec: ModelSpec, rows: Rows, add_note: Callable[[str], None]) -> Response:
    """Evaluate the response of `spec` on `rows`, passing any assumption to `add_note`.

    Raises:
        UserError: The response is neither numeric nor binary, or `spec.success` is unknown.
        UnsupportedDataError: The response is constant.
    """
    formula = spec.formula
    factor = learn_factor(
        formula.response_name, formula.response, formula.columns, formula.roles, rows.frame
    )
    if factor.kind not in ("number", "category", "condition"):
        raise formula.response.build_error("The response must be a number, or have two outcomes.")
    values, variable = factor.evaluate(rows.frame), factor.variable
    if values.min() == values.max():
        raise UnsupportedDataError(
            f"There is no variation to explain: all {rows.about.format_count(rows.n)} have the "
            f"same value of {variable.label}."
            if rows.n > 1
            else f"A model cannot be fitted to one {rows.about.row}."
        )
    if factor.kind == "condition" and spec.success is None:
        return Response(
            values.astype(float), variable, factor.get_expression(is_frozen=False).describe()
        )
    is_scale = variable.type == "ordinal" and len(factor.codes) > 2 and factor.is_plain
    if is_scale and spec.success is None and spec.family == "gaussian":
        add_note(describe_scoring(rows, variable.name, "A model of these scores"))
        scored = Variable(variable.name, f"{variable.label} score", "number")
        return Response(rows.get_scores(variable.name).astype(float), scored)
    is_zero_one = factor.kind == "number" and bool(values.isin([0, 1]).all())
    if (
        factor.kind == "category"
        or spec.family == "binomial"
        or spec.success is not None
        or (is_zero_one and spec.family == "gaussian" and factor.is_plain)
    ):
        outcome, label = _find_success(spec, factor, values, rows)
        event = f"{variable.label} is {label}"
        indicator = Variable(variable.name, variable.label, "number")
        success = None if is_zero_one and outcome == 1 else outcome
        return Response((values == outcome).astype(float), indicator, event, success)
    return Response(values.astype(float), variable, log=factor.log)


def _find_success(
    spec: ModelSpec, factor: Factor, values: pd.Series, rows: Rows
) -> tuple[str | float, str]:
    """Return the value that is coded as 1, and its label."""
    variable, levels = factor.variable, factor.variable.levels
    codes = dict(zip(levels, factor.codes, strict=True))
    if factor.kind != "category":
        distinct = np.unique(values).astype(float).tolist()
        if len(distinct) > 2:
            raise UnsupportedDataError(
                f"A model of a probability needs a response with two outcomes, but "
                f"{variable.label} has {len(distinct):,} different values.",
                f"Name the event in the formula, as in I({factor.name} > "
                f"{float(values.median()):g}) ~ ...",
            )
        codes = {np.format_float_positional(value, trim="-"): value for value in distinct}
        levels = {level: level for level in codes}
    declared = rows[variable.name].success if variable.name in rows.columns else None
    name = spec.success or (declared if declared in levels else find_default_success(levels))
    if name is None:
        labels = [f"“{label}”" for label in levels.values()]
        raise UserError(
            f'The response must be a number or have two outcomes, but "{factor.name}" has '
            f"{len(labels)} categories ({join_words(labels[:5])}"
            f"{', among others' if len(labels) > 5 else ''}).",
            "To model one of them against the rest, name it with `success`.",
        )
    level = find_level(factor.name, levels, name, "success")
    code = codes[level]
    return code, f"“{levels[level]}”" if factor.kind == "category" else str(
        make_number(float(code))
    )


def require_in_family(response: Response, spec: ModelSpec) -> None:
    """Raise `UnsupportedDataError` if `response` is outside the support of `spec.family`."""
    y, label = response.y, response.variable.label
    if spec.family == "poisson" and ((y < 0) | (y % 1 != 0)).any():
        raise UnsupportedDataError(
            f"A Poisson model is for counts, but not every value of {label} is a whole number "
            "from 0 upwards.",
            "For a rate, model the count and add offset(log(exposure)).",
        )
    if spec.family == "gamma" and (y <= 0).any():
        raise UnsupportedDataError(
            f"A gamma model is for amounts above 0, but the smallest value of {label} is "
            f"{make_number(y.min())}."
        )
