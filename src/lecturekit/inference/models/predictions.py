"""Predictions at new rows, and the typical values of the predictors that are held fixed."""

from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.expressions.syntax import Call, walk
from lecturekit.inference.models.model import FittedModel
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Number, format_percent, make_number
from lecturekit.results.words import join_words
from lecturekit.stats.models.glm_families import LINKS

MAX_POINTS = 20_000
_MAX_NAMED_SETTINGS = 4


def list_discrete_values(model: FittedModel, column: str) -> list[Any]:
    """Return the values of the discrete `column`, in order."""
    return list(model.rows[column].levels) or sorted(model.rows.frame[column].unique().tolist())


def find_typical_value(model: FittedModel, column: str) -> Any:
    """Return the mode of a discrete `column`, or else its lower median."""
    values = model.rows.frame[column]
    if column in model.discrete_columns:
        return max(list_discrete_values(model, column), key=values.value_counts().__getitem__)
    return values.quantile(0.5, interpolation="lower")


def find_typical_values(model: FittedModel, excluding: Container[str | None]) -> dict[str, Any]:
    """Return `find_typical_value` of each source column that is not in `excluding`."""
    names = (name for name in model.design.sources if name not in excluding)
    return {name: find_typical_value(model, name) for name in names}


def format_mean(model: FittedModel, value: float) -> Number:
    """Return a fitted mean as a percentage for an event, or else in the response's unit."""
    return format_percent(value) if model.event else model.response.format_amount(value)


def describe_value(variable: Variable, value: Any) -> str:
    """Return `value` for a sentence: a date, a quoted label, or a number with its unit."""
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    if isinstance(value, str):
        return f"“{variable.levels.get(value, value)}”"
    if variable.label == f"number of {variable.unit.name}":
        return str(make_number(value))
    return str(variable.format_amount(value))


def describe_setting(model: FittedModel, values: dict[str, Any]) -> str:
    """Return a phrase such as `age at 39 years and smoker at “no”`."""
    if len(values) > _MAX_NAMED_SETTINGS:
        return "the other predictors at their medians or commonest levels"
    return describe_values(model, values)


def describe_values(model: FittedModel, values: dict[str, Any]) -> str:
    """Return `describe_setting` with every column named."""
    rows = model.rows
    return join_words(f"{rows[k].label} at {describe_value(rows[k], v)}" for k, v in values.items())


def uses_ranks(model: FittedModel) -> bool:
    """Return whether a term calls rank(), which is undefined for new rows."""
    nodes = (node for factor in model.design.factors.values() for node in walk(factor.node))
    return any(isinstance(node, Call) and node.function == "rank" for node in nodes)


def compute_linear_predictor(model: FittedModel, new: pd.DataFrame) -> Any:
    """Return the linear predictor, with any offset, at each row of `new`."""
    offset = model.design.compute_offset(new)
    values = model.design.build_matrix(new).to_numpy() @ model.estimates
    return values if offset is None else values + offset.to_numpy()


def compute_predictions(
    model: FittedModel, new: pd.DataFrame, level: float, *, individual: bool = False
) -> pd.DataFrame:
    """Estimate the mean at each row of `new`.

    Intervals are computed on the link scale, so that their limits are valid means.

    Args:
        model: The fitted model.
        new: Values of the columns in `model.design.sources`.
        level: The confidence level.
        individual: Whether to add prediction limits, which needs a linear model.

    Returns:
        The columns estimate, std_error, conf_low and conf_high, and optionally pred_low and
        pred_high.
    """
    X, link = model.design.build_matrix(new), LINKS[model.link]
    critical = model.covariance.compute_critical_value(level)
    with np.errstate(all="ignore"):
        eta = compute_linear_predictor(model, new)
        std_error = model.covariance.compute_std_errors(X)
        low, high = eta - critical * std_error, eta + critical * std_error
        if model.link == "sqrt":
            low = np.maximum(low, 0)
        elif model.link == "inverse":
            # The reciprocal reverses the order, and is unbounded if the interval contains 0.
            low, high = high, np.where(low * high > 0, low, np.nan)
        columns = {
            "estimate": link.inverse(eta),
            "std_error": std_error * np.abs(link.derivative(eta)),
            "conf_low": link.inverse(low),
            "conf_high": link.inverse(high),
        }
    if individual:
        margin = critical * np.hypot(std_error, np.sqrt(model.fit.dispersion))
        columns |= {"pred_low": eta - margin, "pred_high": eta + margin}
    return pd.DataFrame(columns, index=new.index)


def thin_points(points: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Return at most `MAX_POINTS` of `points`, and a caption suffix if they are a sample."""
    if len(points) <= MAX_POINTS:
        return points, ""
    sample = points.sample(MAX_POINTS, random_state=0)
    return sample, f" A random {MAX_POINTS:,} of the rows are drawn; the fit uses them all."


def choose_point_style(count: int) -> dict[str, float]:
    """Return the arguments of `geom_point` that keep `count` points legible."""
    if count <= 300:
        return {"size": 2.2, "alpha": 0.65, "stroke": 0}
    return {"size": 1.5, "alpha": 0.45 if count <= 3000 else 0.2, "stroke": 0}
