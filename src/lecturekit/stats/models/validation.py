"""Cross-validation: random splits, out-of-sample predictions and their scores."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.stats.models.fit import AliasedColumnError, Array, fit_model
from lecturekit.stats.models.glm_families import LINKS


def assign_split_positions(units: Any, strata: Any, seed: int) -> Any:
    """Order the units at random, so that any range of positions is a stratified sample.

    Args:
        units: Each row's unit. Rows of one unit get the same position.
        strata: Each row's stratum.
        seed: Random seed.

    Returns:
        Each row's position, strictly between 0 and 1.
    """
    unit_codes = pd.factorize(units)[0]
    unit_strata = pd.Series(np.asarray(strata)).groupby(unit_codes).first()
    shuffled = unit_strata.iloc[np.random.default_rng(seed).permutation(len(unit_strata))]
    by_stratum = shuffled.groupby(shuffled)
    quantiles = (by_stratum.cumcount() + 0.5) / by_stratum.transform("size")
    positions = (quantiles.rank(method="first") - 0.5) / len(quantiles)
    return positions.sort_index().to_numpy()[unit_codes]


@dataclass(frozen=True)
class TrainingResult:
    """The predictions of a model that was fitted to the training rows."""

    predicted: Array = field(doc="The predicted mean of every row, training or not.")
    dropped_columns: list[int] = field(doc="Aliased in the training rows; their estimates are 0.")


def fit_and_predict(
    X: Array, y: Array, offset: Array, is_training: Any, family: str, link: str
) -> TrainingResult:
    """Fit a model to the training rows, and predict all rows.

    Args:
        X: Design matrix.
        y: Response.
        offset: Known term of the linear predictor.
        is_training: Mask of the training rows.
        family: A key of `FAMILIES`.
        link: A key of `LINKS`.

    Returns:
        The predictions, and the columns that could not be estimated.

    Raises:
        UnsupportedDataError: The fit fails for a reason other than aliasing.
    """
    columns, y, training_offset = list(range(X.shape[1])), y[is_training], offset[is_training]
    while True:
        try:
            fit = fit_model(X[is_training][:, columns], y, family, link, training_offset)
        except AliasedColumnError as error:
            del columns[error.column]
        else:
            estimates = np.zeros(X.shape[1])
            estimates[columns] = fit.estimates
            dropped = [column for column in range(X.shape[1]) if column not in columns]
            return TrainingResult(LINKS[link].inverse(X @ estimates + offset), dropped)


def compute_regression_metrics(y: Any, predicted: Any) -> dict[str, float]:
    """Return the `rmse` and `mae` of `predicted` against `y`."""
    errors = np.asarray(y) - np.asarray(predicted)
    return {"rmse": np.sqrt(np.mean(errors**2)), "mae": np.mean(np.abs(errors))}


def compute_classification_metrics(y: Any, predicted: Any) -> dict[str, float]:
    """Return the `accuracy` at a threshold of 0.5 and the `auc` of `predicted` for a 0/1 `y`."""
    is_event = np.asarray(y) == 1
    # Rounding keeps equal predictions tied despite floating-point error.
    predicted = pd.Series(np.round(np.asarray(predicted), 7))
    positives, negatives = is_event.sum(), (~is_event).sum()
    u_statistic = predicted.rank()[is_event].sum() - positives * (positives + 1) / 2
    accuracy = np.mean((predicted > 0.5) == is_event)
    return {"accuracy": accuracy, "auc": u_statistic / positives / negatives}


def compute_auc_contributions(y: Any, predicted: Any) -> Array:
    """Return each row's term in the sampling error of the AUC, by DeLong's method.

    Args:
        y: The outcomes, 0 or 1.
        predicted: The predicted probabilities.
    """
    is_event = np.asarray(y) == 1
    predicted = np.round(np.asarray(predicted), 7)
    events, others = np.sort(predicted[is_event]), np.sort(predicted[~is_event])
    contributions = np.empty(len(predicted))
    for mask, opposite, sign in ((is_event, others, 1), (~is_event, events, -1)):
        # The share of the opposite outcome below each prediction, with ties counting half.
        below = sum(opposite.searchsorted(predicted[mask], side) for side in ("left", "right"))
        shares = below / (2 * len(opposite))
        contributions[mask] = sign * (shares - np.mean(shares)) / mask.sum()
    return contributions


def compute_std_error(contributions: Array, units: Any) -> float:
    """Return the standard error of the sum of `contributions`, given each row's unit from 0."""
    sums = np.bincount(units, contributions - contributions.mean())
    return math.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) if len(sums) > 1 else math.inf


def compute_roc_curve(y: Any, predicted: Any) -> pd.DataFrame:
    """Return the `false` and `true` positive rates for `y` as a threshold on `predicted` falls."""
    thresholds = -np.round(np.asarray(predicted), 3)
    outcomes = pd.DataFrame({"false": 1 - np.asarray(y), "true": np.asarray(y)})
    rates = outcomes.groupby(thresholds).sum().cumsum() / outcomes.sum()
    return pd.concat([rates.iloc[:1] * 0, rates], ignore_index=True)
