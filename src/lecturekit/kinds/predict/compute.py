"""Builds the cases, predicts them, and finds those that are extrapolations."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError, build_unknown_name_error
from lecturekit.inference.models import predictions
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.models.predictions import list_discrete_values
from lecturekit.kinds.predict.options import FIRST_PREDICTOR, KIND, PredictOptions
from lecturekit.runtime.context import StepContext

_MAX_CASES = 200


@dataclass(frozen=True)
class Prediction:
    """The result of a `predict` step. Each frame has a row for each case."""

    model: FittedModel
    given: dict[str, list[Any]] = field(doc="The parsed values of `at`, by column.")
    cases: pd.DataFrame = field(doc="The values of all the predictors.")
    estimates: pd.DataFrame = field(doc="The result of `compute_predictions`.")
    reported: pd.DataFrame = field(doc="The estimate and limits, with any logarithm inverted.")
    is_out_of_range: pd.DataFrame = field(doc="A column for each continuous predictor.")
    has_high_leverage: pd.Series = field(doc="Whether the leverage exceeds that of every row.")

    @property
    def has_prediction_limits(self) -> bool:
        """Whether the model gives an interval for a single value."""
        return "pred_low" in self.estimates

    @cached_property
    def is_extrapolated(self) -> list[bool]:
        """Whether each case is outside the data."""
        return (self.is_out_of_range.any(axis=1) | self.has_high_leverage).tolist()

    @property
    def subject(self) -> str:
        """The quantity in `reported`, as a noun phrase."""
        return self.model.scale.subject if self.model.scale.logged else self.model.scale.mean

    @property
    def defaults_to_levels(self) -> bool:
        """Whether the default cases are all values of the first predictor, not its quartiles."""
        return _has_few_values(self.model, self.model.design.sources[0])


@KIND.compute
def _predict_cases(options: PredictOptions, context: StepContext) -> Prediction:
    model = context.get_product(options.model, FittedModel, "a regression")
    if predictions.uses_ranks(model):
        raise UnsupportedDataError(
            "A new value has no rank among the fitted rows, so it cannot be predicted."
        )
    given = _parse_columns(model, options.at)
    cases = _build_cases(model, given)
    individual = model.is_linear and not model.event
    estimates = predictions.compute_predictions(model, cases, context.level, individual=individual)
    reported = estimates.drop(columns="std_error")
    if model.scale.logged and model.scale.base:
        with np.errstate(over="ignore"):
            reported = model.scale.base**reported
    is_invalid = model.family in ("poisson", "gamma") and (estimates["estimate"] <= 0).any()
    if is_invalid or not all((each.abs() < 1e290).all(axis=None) for each in (estimates, reported)):
        raise UnsupportedDataError(
            "The model has no possible prediction, or no bounded interval, at some of these "
            "values: a term is undefined there, or they lie too far from the data.",
            option="at",
        )
    frame = model.rows.frame
    is_out_of_range = pd.DataFrame(
        {
            name: ~cases[name].between(frame[name].min(), frame[name].max())
            for name in model.design.sources
            if name not in model.discrete_columns
        },
        index=cases.index,
    )
    has_high_leverage = pd.Series(False, index=cases.index)
    if len(cases.columns) > 1:
        # Each value may be in range while their combination is far from every row.
        leverage, fitted_leverage = (
            ((X.to_numpy() @ model.fit.r_inverse) ** 2).sum(axis=1)
            for X in (model.design.build_matrix(cases), model.X)
        )
        has_high_leverage |= leverage > fitted_leverage.max() * (1 + 1e-6)
    return Prediction(model, given, cases, estimates, reported, is_out_of_range, has_high_leverage)


def _parse_columns(model: FittedModel, at: dict[str, list[str]]) -> dict[str, list[Any]]:
    sources, columns = model.design.sources, {}
    for name, texts in at.items():
        column = sources[0] if name == FIRST_PREDICTOR and sources else name
        if column not in sources:
            error = build_unknown_name_error(f'predictor in "{model.step}" called', column, sources)
            error.option = "at"
            raise error
        columns[column] = [_parse_value(model, column, text) for text in texts]
    return columns


def _parse_value(model: FittedModel, column: str, text: str) -> Any:
    variable = model.rows[column]
    if variable.is_categorical:
        return model.rows.find_level(column, text, "at")
    value: Any = text
    if variable.type == "date":
        value = pd.to_datetime(text, format="ISO8601", errors="coerce")
    elif variable.type == "number":
        value = float(pd.to_numeric(text.replace("_", ""), errors="coerce"))
    if pd.isna(value) or value in (np.inf, -np.inf) or getattr(value, "tzinfo", None):
        expected = "a date such as 2024-03-31" if variable.type == "date" else "a plain number"
        raise UserError(f'"{column}" needs {expected}, but found "{text}".', option="at")
    if column in model.discrete_columns and value not in list_discrete_values(model, column):
        message = f'The model treats "{column}" as categories, and has not seen {text}.'
        raise UserError(message, option="at")
    return value


def _has_few_values(model: FittedModel, column: str) -> bool:
    return column in model.discrete_columns or model.rows.frame[column].nunique() <= 4


def _list_default_values(model: FittedModel, column: str) -> list[Any]:
    if _has_few_values(model, column):
        return list_discrete_values(model, column)[:_MAX_CASES]
    quartiles = model.rows.frame[column].quantile([0.25, 0.5, 0.75], interpolation="nearest")
    return list(dict.fromkeys(quartiles))


def _build_cases(model: FittedModel, given: dict[str, list[Any]]) -> pd.DataFrame:
    sources = model.design.sources
    given = given or {name: _list_default_values(model, name) for name in sources[:1]}
    count = max(map(len, given.values()), default=1)
    if not 0 < count <= _MAX_CASES or any(len(each) not in (1, count) for each in given.values()):
        message = f"Give each column one value, or the same number of values, {_MAX_CASES} at most."
        raise UserError(message, option="at")
    columns = {}
    for name in sources:
        values = given.get(name) or [predictions.find_typical_value(model, name)]
        columns[name] = values * (count // len(values))
    return pd.DataFrame(columns, index=range(count))
