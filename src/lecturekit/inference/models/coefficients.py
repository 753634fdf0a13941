"""Gives each coefficient its names, and the scales on which it is printed."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from lecturekit.expressions.design import Design, DesignColumn, Piece
from lecturekit.expressions.design_factors import Factor
from lecturekit.inference.models import labels
from lecturekit.inference.models.model import Coefficient
from lecturekit.inference.models.scale import MAX_EXPONENT, ResponseScale
from lecturekit.results.metadata import Variable
from lecturekit.results.quantities import PERCENTAGE, PERCENTAGE_POINTS, Quantity, Scale


@dataclass(frozen=True)
class Increment:
    """A change in one factor of a design column."""

    size: float = field(doc="In the units of the column.")
    opening: str = field(doc="Starts a reading: `For each additional year of age`.")
    per: str = field(default="", doc="Follows an amount: `per year`. Empty for a contrast.")


def build_coefficient(
    design: Design,
    column: DesignColumn,
    row: dict[Any, Any],
    frame: pd.DataFrame,
    response: Variable,
    scale: ResponseScale,
) -> Coefficient:
    """Build the coefficient of `column`.

    Args:
        design: The model's design.
        column: One of its columns.
        row: The column's record in the coefficient table.
        frame: The fitted rows.
        response: Describes the fitted response.
        scale: The scale of the linear predictor.
    """
    changes = [piece for piece in column.pieces if piece.role != "level"]
    unit = scale.unit.of_difference if changes else scale.unit
    additive = Scale(unit)
    if scale.is_linear_probability:
        additive = PERCENTAGE_POINTS if changes else PERCENTAGE

    def build_quantity(increments: list[Increment]) -> Quantity:
        per = " ".join(each.per for each in increments if each.per)
        factor = additive.factor * math.prod(each.size for each in increments)
        return Quantity(
            estimate=row["estimate"],
            scale=replace(additive, per=per, factor=factor),
            std_error=row["std_error"],
            low=row["conf_low"],
            high=row["conf_high"],
        )

    increments = [describe_unit_increment(design, piece, frame) for piece in changes]
    effect = quantity = build_quantity(increments)
    if len(changes) == 1 and not labels.is_nonlinear_factor(design, changes[0].factor):
        effect = build_quantity(
            [choose_increment(design, changes[0], frame, scale, row["estimate"])]
        )
        largest = max(abs(row["conf_low"]), abs(row["conf_high"])) * effect.scale.factor
        if scale.base and largest * abs(math.log(scale.base)) < MAX_EXPONENT:
            effect = replace(effect, scale=replace(effect.scale, base=scale.base))
    phrase, per = labels.describe_coefficient(design, column, response, scale)
    label = labels.make_column_label(design, column)
    return Coefficient(
        column.name, label, phrase, unit, per, row["estimate"], row["std_error"], quantity, effect
    )


def describe_unit_increment(design: Design, piece: Piece, frame: pd.DataFrame) -> Increment:
    """Return a change of 1 in the column of `piece`, or of 10% in the argument of a logarithm."""
    factor = design.factors[piece.factor]
    variable = factor.variable
    if factor.kind == "category":
        level, baseline = (labels.get_level_label(factor, index) for index in (piece.index, 0))
        return Increment(
            1, f"Where {variable.label} is “{level}” rather than “{baseline}” (the baseline)"
        )
    if factor.kind == "condition":
        condition = labels.describe_condition(factor)
        return Increment(1, f"Where {condition}, compared with where that is not so")
    if factor.log and not labels.is_nonlinear_factor(design, piece.factor):
        change = f"10% increase in {factor.log[1].label}"
        return Increment(math.log(1.1, factor.log[0]), f"For each {change}", f"per {change}")
    if factor.kind == "poly" or piece.index > 1:
        label = labels.make_factor_label(design, piece)
        return Increment(1, f"For each increase of 1 in {label}", f"per unit of {label}")
    if _is_indicator(factor, frame):
        return Increment(1, f"Where {variable.label} is 1 rather than 0")
    unit = labels.describe_one_unit(variable.unit)
    if labels.is_calendar_year(variable) and variable.label.casefold() == "year":
        opening = "From one year to the next"
    elif not unit:
        opening = f"For each increase of {_format_step(variable, 1)} in {variable.label}"
    elif factor.kind == "date" or variable.label in (
        f"number of {variable.unit.name}",
        unit,
        variable.unit.name,
    ):
        opening = f"For each additional {unit}"
    elif variable.label.startswith("number of ") and variable.label.endswith(variable.unit.name):
        opening = f"For each increase of 1 in {variable.label}"
    else:
        opening = f"For each additional {unit} of {variable.label}"
    return Increment(1, opening, labels.describe_denominator(variable))


def choose_increment(
    design: Design, piece: Piece, frame: pd.DataFrame, scale: ResponseScale, estimate: float
) -> Increment:
    """Return `describe_unit_increment`, or a power of 10 where a step of 1 is uninformative."""
    factor = design.factors[piece.factor]
    if factor.kind in ("category", "condition") or factor.log:
        return describe_unit_increment(design, piece, frame)
    values, label = factor.evaluate(frame), factor.variable.label
    sd, low, high = float(values.std()), values.min(), values.max()
    # A step of 1 would exceed the range of the data, or its ratio would be close to 1.
    is_negligible = scale.base is not None and abs(estimate) < 0.005 and sd > 10
    if not (sd > 0 and (is_negligible or high - low < 1)):
        return describe_unit_increment(design, piece, frame)
    step = 10.0 ** math.floor(math.log10(sd))
    change = f"increase of {_format_step(factor.variable, step)} in {label}"
    return Increment(step, f"For each {change}", f"per {change}")


def _is_indicator(factor: Factor, frame: pd.DataFrame) -> bool:
    if factor.variable.unit.name:
        return False
    values = factor.evaluate(frame)
    return bool((values.min(), values.max()) == (0, 1) and values.isin((0, 1)).all())


def _format_step(variable: Variable, step: float) -> str:
    amount = variable.format_difference(step)
    if step == 1 and variable.unit.name[:1].isalpha() and not variable.unit.name.startswith("per "):
        # The unit has no singular.
        return f"1 unit ({variable.unit.name})"
    return str(amount)
