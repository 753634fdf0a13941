"""The interpretation of each coefficient.

Sentences have the form "the model estimates X to be ...", so no verb must agree with a label.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lecturekit.expressions.design import Piece
from lecturekit.expressions.design_factors import Factor
from lecturekit.inference.models import predictions
from lecturekit.inference.models.coefficients import choose_increment, describe_unit_increment
from lecturekit.inference.models.labels import (
    describe_condition,
    describe_contrast,
    describe_level,
    is_nonlinear_factor,
)
from lecturekit.inference.models.model import FittedModel
from lecturekit.results.numbers import Number, format_amount, format_rounded
from lecturekit.results.words import join_words
from lecturekit.stats.models.glm_families import LINKS

_MAX_NAMED_FACTORS = 4


@dataclass(frozen=True)
class Reading:
    """The parts of a coefficient's interpretation."""

    statement: str = field(doc="The text without its final full stop.")
    is_adjusted: bool = field(default=False, doc="Whether other predictors are held fixed.")
    caveat: str = field(default="", doc="A sentence that warns of extrapolation.")

    def format_text(self, *, states_adjustment: bool = True) -> str:
        """Return the sentences, optionally without the clause on the other predictors."""
        clause = ", with the other predictors held fixed" * (self.is_adjusted and states_adjustment)
        return " ".join(filter(None, [f"{self.statement}{clause}.", self.caveat]))


def interpret_coefficient(model: FittedModel, index: int) -> Reading:
    """Return the interpretation of the coefficient at `index`."""
    design, estimate = model.design, model.coefficients[index].estimate
    pieces = design.columns[index].pieces
    if nonlinear := [piece for piece in pieces if is_nonlinear_factor(design, piece.factor)]:
        factor = design.factors[nonlinear[0].factor]
        return Reading(_describe_curve(model, factor, is_main_effect=len(pieces) == 1))
    changes = [piece for piece in pieces if piece.role != "level"]
    if not changes or _is_sole_indicator(model):
        return _interpret_intercept(model, index)
    moderators = _find_moderators(model, index)
    conditions = [_describe_level(model, piece) for piece in pieces if piece.role == "level"]
    conditions += [_describe_origin(model, factor) for factor in moderators]
    qualifier = f", when {join_words(conditions)}" if conditions else ""
    mentioned = {piece.factor for piece in pieces} | {factor.name for factor in moderators}
    is_adjusted = bool(set(design.factors) - mentioned)
    if len(changes) > 2:
        *others, last = (design.factors[piece.factor].variable.label for piece in changes)
        return Reading(
            f"This coefficient says how the interaction of {join_words(others)} itself changes "
            f"with {last}{qualifier}",
            is_adjusted,
        )
    # "The slope differs between groups" reads better than "the difference changes with x".
    *inner, outer = sorted(changes, key=lambda piece: piece.role == "contrast")
    increment = choose_increment(design, outer, model.rows.frame, model.scale, estimate)
    change = estimate * increment.size
    if inner:
        change *= describe_unit_increment(design, inner[0], model.rows.frame).size
        size = f"{model.scale.format_change(abs(change))} {'higher' if change > 0 else 'lower'}"
        effect = f"{_describe_effect(model, inner[0])} to be {size if change else 'the same'}"
    else:
        effect = model.scale.describe_change(change)
    statement = f"{increment.opening}, the model estimates {effect}{qualifier}"
    return Reading(statement, is_adjusted, _describe_extrapolation(model, moderators))


def find_extrapolated_factors(model: FittedModel, factors: list[Factor]) -> list[Factor]:
    """Return the numeric `factors` for which 0 is clearly outside the range of the data."""
    extrapolated = []
    for factor in factors:
        if factor.kind in ("number", "date", "powers"):
            values = factor.evaluate(model.rows.frame)
            low, high = values.min(), values.max()
            if max(low, -high) > min(0.02 * (high - low), 0.25 * values.std()):
                extrapolated.append(factor)
    return extrapolated


def _is_sole_indicator(model: FittedModel) -> bool:
    return len(model.coefficients) == 1 and any(
        factor.kind == "condition" for factor in model.design.factors.values()
    )


def _describe_level(model: FittedModel, piece: Piece) -> str:
    factor = model.design.factors[piece.factor]
    if factor.kind == "condition":
        return describe_condition(factor)
    return describe_level(factor, piece.index)


def _find_moderators(model: FittedModel, index: int) -> list[Factor]:
    """Return the factors that must be 0 for the coefficient at `index` to be the whole effect."""
    own = set(model.design.columns[index].factors)
    names = (name for term in model.design.formula.terms if own < set(term) for name in term)
    return [model.design.factors[name] for name in dict.fromkeys(names) if name not in own]


def _describe_origin(model: FittedModel, factor: Factor) -> str:
    """Return the clause which says that the columns of `factor` are 0."""
    label = factor.variable.label
    if factor.kind == "category":
        return describe_level(factor, 0)
    if factor.kind == "condition":
        return factor.get_expression(is_frozen=False).part.negated_phrase.text
    if factor.kind == "poly":
        return f"the polynomial in {label} is at its average"
    if factor.kind == "date":
        return f"{label} is 1 January 1970"
    if factor.log:
        return f"{factor.log[1].label} is {factor.log[1].format_amount(1)}"
    if len(factor.sources) == 1 and factor.kind == "number" and not factor.is_plain:
        [source] = factor.sources.values()
        plain = [each for each in model.design.list_factors(source.name) if each.is_plain]
        zero = pd.DataFrame({source.name: [0.0]})
        if plain and source.type == "number" and factor.evaluate(zero).iloc[0] == 0:
            return _describe_origin(model, plain[0])
    return f"{label} is {factor.variable.format_amount(0)}"


def _describe_extrapolation(model: FittedModel, factors: list[Factor]) -> str:
    if not (extrapolated := find_extrapolated_factors(model, factors)):
        return ""
    factor = next((each for each in extrapolated if each.is_plain), extrapolated[0])
    values, variable = factor.evaluate(model.rows.frame), factor.variable
    position = "far outside" if values.abs().min() > values.std() else "outside"
    if factor.log:
        values, variable = factor.log[0] ** values, factor.log[1]
    is_above = values.min() > (1 if factor.log else 0)
    end, nearest = ("smallest", values.min()) if is_above else ("largest", values.max())
    amount = variable.format_amount(nearest, within=values.max() - values.min())
    detail = f" (the {end} value of {variable.label} is {amount})"
    return (
        f"That lies {position} the data{'' if factor.kind == 'date' else detail}, so this number "
        "is an extrapolation with no practical meaning of its own."
    )


def _describe_effect(model: FittedModel, piece: Piece) -> str:
    factor, linear = model.design.factors[piece.factor], model.scale.linear
    label = factor.variable.label
    if factor.kind == "category":
        return f"the difference in {linear} by {label} ({describe_contrast(factor, piece.index)})"
    if not (per := describe_unit_increment(model.design, piece, model.rows.frame).per):
        return f"the difference in {linear} by {label}"
    is_named = factor.log or per == f"per unit of {label}"
    return f"the change in {linear} {per}" + f" of {label}" * (not is_named)


def _describe_prediction(model: FittedModel, eta: float) -> tuple[str, Number]:
    """Return the quantity that the linear predictor `eta` estimates, and its value."""
    scale = model.scale
    if scale.logged and (ratio := scale.compute_ratio(eta)):
        return scale.subject, scale.logged.format_amount(ratio)
    if model.link == "identity" or not 1e-300 < abs(eta) < 30:
        return scale.linear, format_amount(eta, scale.unit)
    return scale.mean, predictions.format_mean(model, float(LINKS[model.link].inverse(eta)))


def _interpret_intercept(model: FittedModel, index: int) -> Reading:
    """Interpret the intercept, or a level that replaces it."""
    design, estimate = model.design, model.coefficients[index].estimate
    pieces = design.columns[index].pieces
    own = {piece.factor for piece in pieces}
    others = [factor for name, factor in design.factors.items() if name not in own]
    main_effects = [column.pieces[0] for column in design.columns if len(column.pieces) == 1]
    if any(piece.role == "level" and piece.factor not in own for piece in main_effects):
        return Reading("This coefficient is added to the others in the rows that it describes")
    origins = list(dict.fromkeys(_describe_origin(model, factor) for factor in others))
    if len(origins) > _MAX_NAMED_FACTORS:
        is_category = [factor.kind == "category" for factor in others]
        origins = ["every numeric term is 0"] * (not all(is_category))
        origins += ["every category is at its baseline"] * any(is_category)
    conditions = [*(_describe_level(model, piece) for piece in pieces), *origins]
    conditions += ["the offset is 0"] * bool(design.offsets)
    quantity, size = _describe_prediction(model, estimate)
    opening = f"Where {join_words(conditions)}, the" if conditions else "The"
    text = f"{opening} model estimates {quantity} to be {size}"
    if quantity != model.scale.linear:
        text += f", which is {format_rounded(estimate)} on the scale of the coefficients"
    if _is_sole_indicator(model):
        return Reading(
            f"{text}. With no intercept the model is forced to give 0 everywhere else, so this "
            "coefficient describes one group and is not a difference between groups"
        )
    return Reading(text, caveat=_describe_extrapolation(model, others))


def _describe_curve(model: FittedModel, factor: Factor, *, is_main_effect: bool) -> str:
    shared = [name for name in factor.sources if len(model.design.list_factors(name)) > 1]
    column = (shared or list(factor.sources))[0]
    variable = model.rows[column]
    text = (
        f"The coefficients that involve {variable.label} cannot be read one at a time, because "
        "none of their terms can change while the rest stay fixed"
    )
    if factor.kind == "poly" and not shared:
        text = (
            f"The coefficients of the orthogonal polynomial in {variable.label} have no reading "
            "in the data's units; together they give its fitted curve"
        )
    if not is_main_effect or variable.type != "number":
        return text
    quantiles = model.rows.frame[column].quantile([0.1, 0.5, 0.9], interpolation="nearest")
    values = np.unique(quantiles).tolist()
    fixed = predictions.find_typical_values(model, excluding=[column])
    etas = predictions.compute_linear_predictor(model, pd.DataFrame({column: values, **fixed}))
    if not np.isfinite(etas).all():
        return text
    quantities, sizes = zip(*(_describe_prediction(model, eta) for eta in etas), strict=True)
    if len(set(quantities)) > 1:
        return text
    points = [
        f"{size}{f' with {variable.label}' * (index == 0)} at {variable.format_amount(value)}"
        for index, (size, value) in enumerate(zip(sizes, values, strict=True))
    ]
    opening = f"With {predictions.describe_setting(model, fixed)}, the" if fixed else "The"
    return f"{text}. {opening} model estimates {quantities[0]} to be {join_words(points)}"
