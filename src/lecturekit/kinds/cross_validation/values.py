"""The values of `cross_validation` that templates can print."""

import math
from dataclasses import dataclass, field

from lecturekit.kinds.cross_validation.compute import Candidate, CrossValidation
from lecturekit.kinds.cross_validation.options import KIND
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.results.numbers import count_decimals, format_percent, make_number


@dataclass(frozen=True)
class ScoreValues:
    """The formatted scores of one model."""

    coefficients: int = field(doc="The number of coefficients.")
    rmse: float = field(doc="The root mean squared error on unseen rows, pooled over the folds.")
    mae: float = field(doc="The mean absolute error on unseen rows.")
    accuracy: float | Absent = field(
        doc="With two outcomes, the share of unseen rows classified correctly."
    )
    auc: float | Absent = field(
        doc="With two outcomes, the area under the ROC curve of unseen rows."
    )
    training_rmse: float = field(doc="The root mean squared error on the rows that were fitted.")
    training_mae: float = field(doc="The mean absolute error on those rows.")
    training_accuracy: float | Absent = field(doc="The accuracy on those rows.")
    training_auc: float | Absent = field(doc="The area under the ROC curve of those rows.")


@dataclass(frozen=True)
class _GainValues:
    rmse_verdict: str = field(
        doc="By step id, against the first model: `better`, `worse`, or `unclear` if the "
        "difference in test RMSE is under 2% or within its sampling error."
    )
    auc: float | Absent = field(default=ABSENT, doc="With two outcomes, the gain in test AUC.")
    auc_std_error: float | Absent | None = field(default=ABSENT, doc="Its standard error.")
    auc_verdict: str | Absent = field(
        default=ABSENT,
        doc="`better`, `worse`, `unclear`, or `guessing` if neither AUC is clearly above 0.5.",
    )


@dataclass(frozen=True)
class _ValidationValues:
    n: int = field(doc="The number of rows.")
    tested: int = field(doc="The number that were predicted unseen.")
    folds: int = field(doc="The number of folds; 1 for a holdout.")
    models: dict[str, ScoreValues]
    gains: dict[str, _GainValues]
    baseline_accuracy: float | Absent = field(
        doc="The accuracy of always guessing the commoner outcome."
    )
    overfits: bool = field(
        doc="Whether a larger model fits better than the best but predicts clearly worse."
    )
    clear_best: bool = field(doc="Whether every other model predicts clearly worse than the best.")
    beats_mean: bool = field(doc="Whether the best predicts clearly better than the mean alone.")
    best_name: str = field(doc="The name in a sentence of the model with the lowest test RMSE.")
    best: str = field(doc="Its id, or `degree_2` and so on. The values below are its scores.")


def format_scores(result: CrossValidation, candidate: Candidate) -> ScoreValues:
    """Return the scores of `candidate`, with errors in the unit of the response."""
    scores, is_binary = candidate.scores, bool(result.model.event)
    format_error = result.model.response.format_difference
    return ScoreValues(
        coefficients=scores["coefficients"],
        rmse=format_error(scores["rmse"]),
        mae=format_error(scores["mae"]),
        accuracy=format_percent(scores["accuracy"]) if is_binary else ABSENT,
        auc=make_number(scores["auc"], 3) if is_binary else ABSENT,
        training_rmse=format_error(scores["training_rmse"]),
        training_mae=format_error(scores["training_mae"]),
        training_accuracy=format_percent(scores["training_accuracy"]) if is_binary else ABSENT,
        training_auc=make_number(scores["training_auc"], 3) if is_binary else ABSENT,
    )


def _build_gain_values(result: CrossValidation, candidate: Candidate) -> _GainValues:
    rmse_verdict = result.compare_errors(candidate, result.candidates[0])
    if not result.model.event:
        return _GainValues(rmse_verdict)
    gain, verdict = result.compare_aucs(candidate)
    std_error = gain.std_error or 0
    decimals = max(3, count_decimals(std_error, 1))
    formatted = make_number(std_error, decimals) if math.isfinite(std_error) else None
    return _GainValues(rmse_verdict, make_number(gain.estimate, decimals), formatted, verdict)


@KIND.values
def _build_values(result: CrossValidation) -> _ValidationValues:
    is_binary = bool(result.model.event)
    return _ValidationValues(
        n=result.model.rows.n,
        tested=int(result.split.is_tested.sum()),
        folds=result.split.fold_count,
        models={each.model.step: format_scores(result, each) for each in result.candidates},
        gains={each.model.step: _build_gain_values(result, each) for each in result.candidates},
        baseline_accuracy=format_percent(result.baseline_accuracy) if is_binary else ABSENT,
        overfits=result.most_overfitted is not None,
        clear_best=not result.rivals,
        beats_mean=result.beats_mean,
        best_name=result.best.name,
        best=result.best.model.step,
    )


@KIND.values
def _build_best_values(result: CrossValidation) -> ScoreValues:
    return format_scores(result, result.best)
