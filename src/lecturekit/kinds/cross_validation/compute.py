"""Splits the rows, predicts each fold from the others, and scores the predictions."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
lazy from scipy import special

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.expressions.formula import read_formula
from lecturekit.inference.models.common_rows import make_model_names, refit_on_common_rows
from lecturekit.inference.models.fitting import fit_model_spec
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.models.predictions import uses_ranks
from lecturekit.kinds.cross_validation.options import KIND, CrossValidationOptions, check_options
from lecturekit.results.quantities import Quantity
from lecturekit.results.words import format_count
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models import validation
from lecturekit.stats.models.fit import SeparationError

_DEFAULT_FOLD_COUNT = 10
_NEVER_TESTED = -1
# Test errors within this ratio change order from one random split to the next.
_SIMILAR_ERROR_RATIO = 1.02
# An overfitted curve fails at one or two extreme rows, which a paired t test cannot detect.
_DECISIVE_ERROR_RATIO = 1.5
# A random split may leave no training row for a level with fewer units than this.
_MIN_COMMON_LEVEL_SIZE = 10

type Verdict = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Split:
    """An assignment of rows to folds. A holdout is a single fold."""

    folds: np.ndarray = field(doc="Each row's fold, or -1 for the training rows of a holdout.")
    fold_count: int

    @property
    def is_tested(self) -> np.ndarray:
        """Whether each row is in a fold."""
        return np.asarray(self.folds != _NEVER_TESTED)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One model's predictions and scores."""

    name: str = field(doc="As it appears inside a sentence.")
    model: FittedModel
    test_predictions: np.ndarray = field(doc="For the tested rows.")
    scores: dict[str, Any] = field(doc="The number of coefficients, and each metric.")
    has_dropped_columns: bool = field(doc="Whether some fit could not estimate a coefficient.")


@dataclass(frozen=True)
class CrossValidation:
    """Several models scored on one split."""

    model: FittedModel = field(doc="The first step's model, which gives the rows and response.")
    candidates: list[Candidate]
    split: Split
    alpha: float
    is_polynomial: bool = field(doc="Whether the candidates are the polynomials of `model`.")

    @property
    def best(self) -> Candidate:
        """The first candidate with the lowest test RMSE."""
        return min(self.candidates, key=lambda each: each.scores["rmse"])

    @property
    def rivals(self) -> list[Candidate]:
        """The other candidates whose test RMSE is not clearly above that of the best."""
        best = self.best
        return [
            each
            for each in self.candidates
            if each is not best and self.compare_errors(each, best) != "worse"
        ]

    @cached_property
    def most_overfitted(self) -> Candidate | None:
        """The worst of the larger candidates that beat the best only on the training rows."""
        best = self.best
        larger = [
            each
            for each in self.candidates
            if each.scores["training_rmse"] < best.scores["training_rmse"]
            and each.scores["coefficients"] > best.scores["coefficients"]
            and self.compare_errors(each, best) == "worse"
        ]
        return max(larger, key=lambda each: each.scores["rmse"], default=None)

    @cached_property
    def observed(self) -> np.ndarray:
        """The response of the tested rows."""
        return np.asarray(self.model.y[self.split.is_tested])

    @cached_property
    def _tested_units(self) -> np.ndarray:
        return np.asarray(pd.factorize(_get_units(self.model)[self.split.is_tested])[0])

    def _judge_gain(self, gain: float, contributions: np.ndarray) -> Verdict:
        """Return whether `gain` is beyond the sampling error of the sum of `contributions`."""
        units = self._tested_units
        critical = special.stdtrit(max(units.max(), 1), 1 - self.alpha / 2)
        if not abs(gain) > critical * validation.compute_std_error(contributions, units):
            return "unclear"
        return "better" if gain > 0 else "worse"

    def compare_errors(self, candidate: Candidate, other: Candidate) -> Verdict:
        """Return how `candidate` predicts against `other`, by their paired squared errors."""
        return self._compare_predictions(candidate.test_predictions, other.test_predictions)

    def _compare_predictions(self, predicted: np.ndarray, other: np.ndarray) -> Verdict:
        scale = float(self.model.y.std()) or 1.0
        errors, other_errors = (
            ((each - self.observed) / scale) ** 2 for each in (predicted, other)
        )
        low, high = sorted(math.sqrt(each.mean()) for each in (errors, other_errors))
        if high <= max(_SIMILAR_ERROR_RATIO * low, 1e-9):
            return "unclear"
        gains = (other_errors - errors) / len(errors)
        if high > _DECISIVE_ERROR_RATIO * low:
            return "better" if gains.sum() > 0 else "worse"
        return self._judge_gain(gains.sum(), gains)

    @cached_property
    def _auc_contributions(self) -> dict[Candidate, np.ndarray]:
        return {
            each: validation.compute_auc_contributions(self.observed, each.test_predictions)
            for each in self.candidates
        }

    def compare_aucs(self, candidate: Candidate) -> tuple[Quantity, Verdict | Literal["guessing"]]:
        """Return the test AUC of `candidate` minus that of the first, and the verdict on it."""
        first, contributions = self.candidates[0], self._auc_contributions
        terms = contributions[candidate] - contributions[first]
        gain = Quantity(
            estimate=candidate.scores["auc"] - first.scores["auc"],
            std_error=validation.compute_std_error(terms, self._tested_units),
        )
        # Pooling the folds biases a useless model's AUC below 0.5, so another seems to gain on it.
        leader = candidate if gain.estimate > 0 else first
        if self._judge_gain(leader.scores["auc"] - 0.5, contributions[leader]) != "better":
            return gain, "guessing"
        return gain, self._judge_gain(gain.estimate, terms)

    @cached_property
    def beats_mean(self) -> bool:
        """Whether the best candidate clearly beats the mean of each fit's training rows."""
        y, folds = self.model.y.to_numpy(), self.split.folds[self.split.is_tested]
        means = (y.sum() - np.bincount(folds, self.observed)) / (len(y) - np.bincount(folds))
        return self._compare_predictions(self.best.test_predictions, means[folds]) == "better"

    @property
    def baseline_accuracy(self) -> float:
        """The share of the tested rows that have the commoner outcome."""
        share = float(self.observed.mean())
        return max(share, 1 - share)

    @property
    def needs_shared_design(self) -> bool:
        """Whether a listing cannot build the design matrix from the training rows alone."""
        return any(each.has_dropped_columns or uses_ranks(each.model) for each in self.candidates)

    @property
    def has_rare_level(self) -> bool:
        """Whether another random split, such as R's, may put a whole level in one fold."""
        units = pd.Series(_get_units(self.model), self.model.rows.frame.index)
        return any(
            units.groupby(factor.evaluate(each.model.rows.frame), observed=True).nunique().min()
            < _MIN_COMMON_LEVEL_SIZE
            for each in self.candidates
            for factor in each.model.design.factors.values()
            if factor.kind in ("category", "condition")
        )


@KIND.compute
def _cross_validate(options: CrossValidationOptions, context: StepContext) -> CrossValidation:
    check_options(options, context)
    models = refit_on_common_rows(options.models, context)
    first, names = models[0], make_model_names(len(models), options.labels)
    if not all(np.array_equal(model.y, first.y) for model in models):
        message = "These models have different responses, so their errors cannot be compared."
        raise UserError(message, option="models")
    if options.degrees:
        models = _fit_polynomials(first, options.degrees, context.level)
        degrees = range(2, len(models) + 1)
        names = ["the straight line", *(f"the curve of degree {degree}" for degree in degrees)]
    split = _split_rows(first, options, context.seed)
    candidates = [
        _score_model(model, name, split, is_binary=bool(first.event))
        for model, name in zip(models, names, strict=True)
    ]
    return CrossValidation(
        first, candidates, split, context.alpha, is_polynomial=bool(options.degrees)
    )


def _fit_polynomials(model: FittedModel, max_degree: int, level: float) -> list[FittedModel]:
    if not model.predictor or model.predictor.is_categorical:
        message = "`degrees` needs a model with an intercept and one numeric predictor."
        raise UserError(message, option="degrees")
    # The training rows have fewer distinct values than all the rows.
    max_degree = min(max_degree, max(1, model.X.iloc[:, 1].nunique() * 2 // 3))
    original, models = model.spec.formula, []
    for degree in range(1, max_degree + 1):
        text = f"{original.response_name} ~ poly({model.terms[0].name}, {degree})"
        formula = read_formula(text, original.columns, original.roles)
        spec = replace(model.spec, step=f"degree_{degree}", formula=formula, term=None)
        models.append(fit_model_spec(spec, model.rows, level, lambda _: None))
    return models


def _get_units(model: FittedModel) -> np.ndarray:
    """Return each row's cluster, or its index if there are no clusters."""
    cluster = model.rows.cluster
    return model.rows.frame[cluster].to_numpy() if cluster else np.arange(model.rows.n)


def _split_rows(model: FittedModel, options: CrossValidationOptions, seed: int) -> Split:
    rows = model.rows
    strata = model.y if model.event else np.zeros(rows.n)
    positions = validation.assign_split_positions(_get_units(model), strata, seed)
    if options.holdout is not None:
        is_tested = positions < options.holdout
        if is_tested.all() or not is_tested.any():
            message = "That share leaves no rows to test on, or none to fit."
            raise UnsupportedDataError(message, option="holdout")
        return Split(np.where(is_tested, 0, _NEVER_TESTED), 1)
    unit_count = len(np.unique(positions))
    fold_count = options.folds or min(_DEFAULT_FOLD_COUNT, unit_count)
    if fold_count > unit_count:
        units = rows.about.format_count(unit_count)
        units = format_count(unit_count, "group") if rows.cluster else units
        raise UnsupportedDataError(f"{units} cannot fill {fold_count} folds.", option="folds")
    return Split((positions * fold_count).astype(int), fold_count)


def _score_model(model: FittedModel, name: str, split: Split, *, is_binary: bool) -> Candidate:
    X, y, is_tested = model.X.to_numpy(), model.y.to_numpy(), split.is_tested
    offset = np.zeros(len(y)) if model.offset is None else model.offset.to_numpy()
    predicted, training, has_dropped_columns = np.empty(len(y)), (y, model.fit.fitted), False
    for fold in range(split.fold_count):
        is_training = split.folds != fold
        try:
            fit = validation.fit_and_predict(X, y, offset, is_training, model.family, model.link)
        except UnsupportedDataError as error:
            reason = error.message[0].lower() + error.message[1:]
            if isinstance(error, SeparationError):
                reason = "the outcomes are perfectly separated."
            raise UnsupportedDataError(
                f"With some rows set aside, {name} can no longer be fitted: {reason}",
                "Use a smaller model, or set fewer rows aside at a time.",
            ) from None
        predicted[~is_training] = fit.predicted[~is_training]
        has_dropped_columns |= bool(fit.dropped_columns)
        if split.fold_count == 1:
            training = y[is_training], fit.predicted[is_training]
    predicted = predicted[is_tested]
    if not (np.abs(predicted) < 1e150).all():
        message = f"Some predictions of {name} for unseen rows are too large to compute with."
        raise UnsupportedDataError(message)
    scores: dict[str, Any] = {"coefficients": len(model.coefficients)}
    for prefix, (observed, means) in {"training_": training, "": (y[is_tested], predicted)}.items():
        metrics = validation.compute_regression_metrics(observed, means)
        if is_binary:
            if np.ptp(observed) == 0:
                message = "The rows set aside, or the rest, all have the same outcome."
                raise UnsupportedDataError(message)
            metrics |= validation.compute_classification_metrics(observed, means)
        scores |= {prefix + metric: value for metric, value in metrics.items()}
    return Candidate(name, model, predicted, scores, has_dropped_columns)
