"""The procedure and the scores in words."""

from collections.abc import Iterator

from lecturekit.inference.intervals import abbreviate_scale
from lecturekit.inference.models.assessment import assess_model
from lecturekit.inference.models.common_rows import describe_predictors
from lecturekit.inference.resampling.target import DEPENDENCE_PROBLEMS
from lecturekit.kinds.cross_validation.compute import CrossValidation
from lecturekit.kinds.cross_validation.options import KIND
from lecturekit.kinds.cross_validation.values import format_scores
from lecturekit.results.numbers import Count, Number, format_percent
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence, join_words


@KIND.title
def _get_title(result: CrossValidation) -> str:
    return "Predicting unseen rows"


@KIND.notes
def _iterate_notes(result: CrossValidation) -> Iterator[str]:
    if any(each.has_dropped_columns for each in result.candidates):
        yield (
            "In some fits the remaining rows could not estimate a coefficient, as when a rare "
            "level is set aside whole. It was then taken as 0."
        )
    if result.model.event and any(each.scores["auc"] < 0.5 for each in result.candidates):
        yield (
            "Read an AUC below 0.5 as no better than guessing. Pooling the folds pulls a weak "
            "model's AUC down, which can exaggerate another model's gain over it."
        )
    if dependence := _describe_dependence(result):
        yield dependence


def _describe_dependence(result: CrossValidation) -> str:
    # The folds keep declared clusters whole.
    names = ("serial_correlation",) if result.model.cluster else DEPENDENCE_PROBLEMS
    problems = assess_model(result.best.model, result.alpha).problems
    problem = next((each for each in problems if each.name in names and each.is_serious), None)
    if problem is None:
        return ""
    return (
        f"{capitalize_sentence(problem.clause)}, so a random split may misjudge the error on "
        f"entirely new {result.model.rows.about.rows}."
    )


@KIND.sentence("finding")
def _describe_finding(result: CrossValidation) -> str:
    """The lowest error on unseen rows, in one sentence."""
    best, model = result.best, result.model
    target = model.scale.mean if model.event else model.response.label
    sentence = (
        f"A model with {describe_predictors(best.model)} predicts {target} for unseen "
        f"{model.rows.about.rows} with a root mean squared error of "
        f"{format_scores(result, best).rmse}"
    )
    if len(result.candidates) == 1:
        return f"{sentence}."
    lead = ", though not clearly" * bool(result.rivals)
    return f"{sentence}, the lowest of {len(result.candidates)} models{lead}."


@KIND.sentence("caveat")
def _describe_caveat(result: CrossValidation) -> str:
    """The worst problem with the predictions; otherwise empty."""
    if result.beats_mean:
        return _describe_dependence(result)
    subject = "No model predicts" if result.candidates[1:] else "The model does not predict"
    return f"{subject} clearly better than a guess that ignores the predictors."


@KIND.sentence("interpretation")
def _describe_validation(result: CrossValidation) -> str:
    """All of the sentences below."""
    describers = (_describe_split, _describe_models, _describe_scores, _describe_overfitting)
    return " ".join(filter(None, (describe(result) for describe in describers)))


@KIND.sentence("procedure")
def _describe_split(result: CrossValidation) -> str:
    """How the rows were split."""
    rows, fold_count, grouping = result.model.rows, result.split.fold_count, ""
    if rows.cluster:
        grouping = f", keeping rows with the same {rows[rows.cluster].label} together"
    if fold_count == 1:
        test_count = int(result.split.is_tested.sum())
        return (
            f"We set aside a random {Count(test_count)} of the {rows.description}{grouping}, fit "
            f"to the other {Count(rows.n - test_count)}, and predict those set aside."
        )
    return (
        f"We split the {rows.description} at random into {fold_count} folds{grouping}, and predict "
        f"each fold from a fit to the other{f' {fold_count - 1}' * (fold_count > 2)}."
    )


@KIND.sentence("description")
def _describe_models(result: CrossValidation) -> str:
    """What each model uses."""
    if result.is_polynomial:
        predictor, degree = describe_predictors(result.model), len(result.candidates)
        return f"The models are polynomials in {predictor}, up to degree {degree}."
    if len(result.candidates) == 1:
        return f"The model uses {describe_predictors(result.model)}."
    return " ".join(
        f"{capitalize_sentence(each.name)} uses {describe_predictors(each.model)}."
        for each in result.candidates
    )


@KIND.sentence("result")
def _describe_scores(result: CrossValidation) -> str:
    """Which does best, and how well."""
    scores = format_scores(result, result.best)
    if len(result.candidates) == 1:
        text = (
            f"On unseen rows the model has a root mean squared error of {scores.rmse}, against "
            f"{_format_later_error(result, scores.training_rmse)} on the rows that it was "
            "fitted to."
        )
    else:
        text = (
            f"On unseen rows {result.best.name} has the lowest root mean squared error, "
            f"{scores.rmse}"
        )
        rivals = [each.name for each in result.rivals]
        count = "any" if len(rivals) == len(result.candidates) - 1 else len(rivals)
        others = join_words(rivals, "or") if len(rivals) < 3 else f"{count} of the others"
        text += f", but it is not clearly better than {others}." if rivals else "."
    if not result.beats_mean:
        text += " Always predicting the mean would not be clearly worse."
    if result.model.event:
        name = result.best.name if result.candidates[1:] else "the model"
        text += (
            f" With a cut-off of one half, {name} classifies {scores.accuracy} of the unseen rows "
            f"correctly, against {format_percent(result.baseline_accuracy)} for always guessing "
            f"the commoner outcome, and the area under its ROC curve is {scores.auc}."
        )
    return text


@KIND.sentence("overfitting")
def _describe_overfitting(result: CrossValidation) -> str:
    """Whether a model overfits."""
    best, worst = result.best.scores, result.most_overfitted
    if worst is None:
        has_larger = any(
            each.scores["coefficients"] > best["coefficients"] for each in result.candidates
        )
        return "None of the larger models shows clear overfitting." * has_larger
    training, best_training, test = (
        _format_later_error(result, error)
        for error in (worst.scores["training_rmse"], best["training_rmse"], worst.scores["rmse"])
    )
    return (
        f"{capitalize_sentence(worst.name)} overfits: it does better than {result.best.name} "
        f"on the rows that it was fitted to ({training} against {best_training}), but worse on "
        f"unseen rows ({test} against {format_scores(result, result.best).rmse})."
    )


def _format_later_error(result: CrossValidation, error: float) -> Number:
    """Return `error` for a sentence in which another number has the unit."""
    return abbreviate_scale(Scale(result.model.response.unit.of_difference)).format_value(error)
