"""The predictions in words, and the notes on their validity."""

from collections.abc import Iterator

from lecturekit.inference.models.assessment import Problem, assess_model
from lecturekit.inference.models.predictions import describe_value, describe_values
from lecturekit.kinds.framework.values import ABSENT
from lecturekit.kinds.predict.compute import Prediction
from lecturekit.kinds.predict.options import KIND
from lecturekit.kinds.predict.values import build_case_values
from lecturekit.results.numbers import format_interval, format_percent
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext

_MAX_DESCRIBED_CASES = 3
_MAX_NAMED_VALUES = 5


@KIND.title
def _get_title(result: Prediction) -> str:
    return "Predictions"


@KIND.sentence("interpretation")
def _describe_cases(result: Prediction, context: StepContext) -> str:
    """The first three cases in words."""
    indices = range(min(len(result.cases), _MAX_DESCRIBED_CASES))
    sentences = [_describe_case(result, index, context.level) for index in indices]
    return " ".join(filter(None, [*sentences, _describe_assumptions(result)]))


@KIND.sentence("assumptions")
def _describe_assumptions(result: Prediction) -> str | None:
    """What a prediction interval adds and assumes, if there is one."""
    return (
        "A prediction interval also allows for the scatter of single values about the model, "
        "and assumes that this scatter is normal with constant spread."
        if result.has_prediction_limits
        else None
    )


@KIND.sentence("finding")
def _summarise_cases(result: Prediction) -> str:
    """The lowest and the highest estimate."""
    estimates = result.reported["estimate"].to_numpy()
    indices = sorted({int(estimates.argmin()), int(estimates.argmax())})
    model, parts = result.model, list[str]()
    for index in indices:
        case = {name: values.tolist()[index] for name, values in result.cases.items()}
        named = {
            str(name): value
            for name, value in case.items()
            if not parts or result.cases[name].nunique() > 1
        }
        setting = f" with {describe_values(model, named)}" * bool(named)
        setting += " instead" * (len(named) < len(case))
        parts.append(f"{build_case_values(result, index).estimate}{setting}")
    return f"The model estimates {result.subject} to be {', and '.join(parts)}."


@KIND.sentence("caveat")
def _describe_caveat(result: Prediction, context: StepContext) -> str:
    """An extrapolation, or else the model's worst problem for predicting. It may be empty."""
    if any(result.is_extrapolated):
        subject = "The prediction lies"
        if len(result.cases) > 1:
            subject = (
                f"{'Every' if all(result.is_extrapolated) else 'At least one'} prediction lies"
            )
        return f"{subject} outside the data, where the model is untested."
    problem = _find_problem(result, context.alpha)
    return (
        f"{capitalize_sentence(problem.clause)}, so {_describe_harm(result, problem)}."
        if problem
        else ""
    )


def _find_problem(result: Prediction, alpha: float) -> Problem | None:
    problems = (
        each
        for each in assess_model(result.model, alpha).problems
        if (each.is_serious and each.name != "collinearity") or _affects_limits(result, each)
    )
    return next(problems, None)


def _affects_limits(result: Prediction, problem: Problem) -> bool:
    # Neither robust errors nor many rows repair a prediction interval.
    return result.has_prediction_limits and problem.name in ("unequal_spread", "non_normality")


def _describe_harm(result: Prediction, problem: Problem) -> str:
    if problem.name in ("influence", "curvature", "intercept"):
        return "the estimates, as well as their intervals, are in doubt"
    if _affects_limits(result, problem):
        return "the prediction intervals are only rough"
    return "the intervals are in doubt"


@KIND.sentence("first")
def _describe_first_case(result: Prediction, context: StepContext) -> str:
    """The first alone."""
    return _describe_case(result, 0, context.level)


def _describe_case(result: Prediction, index: int, level: float) -> str:
    """Describe one case. After the first, only the columns that vary are named."""
    model, cases, case = result.model, result.cases, build_case_values(result, index)
    sources = model.design.sources
    names = [name for name in sources if index and cases[name].nunique() > 1] or sources
    setting = describe_values(model, {name: cases[name].tolist()[index] for name in names})
    opening = f"With {setting}{' instead' * (names != sources)}, the" if names else "The"
    unit = (model.scale.logged or model.response).unit
    if model.event:
        limits = f"{case.conf_low} to {case.conf_high}"
    else:
        limits = format_interval(case.conf_low, case.conf_high, unit)
    text = (
        f"{opening} model estimates {result.subject} to be {case.estimate} "
        f"({format_percent(level)} confidence interval {limits})"
    )
    if case.pred_low is not ABSENT and case.pred_high is not ABSENT:
        limits = format_interval(case.pred_low, case.pred_high, unit)
        text += f"; the prediction interval for one such {model.rows.about.row} is {limits}"
    return f"{text}." + " This is an extrapolation." * case.extrapolates


@KIND.notes
def _note_extrapolation(result: Prediction) -> Iterator[str]:
    rows = result.model.rows
    for name in result.is_out_of_range.columns:
        variable, column = rows[name], rows.frame[name]
        outside = result.cases[name][result.is_out_of_range[name]].unique()[:_MAX_NAMED_VALUES]
        if len(outside):
            low, high = (describe_value(variable, end) for end in (column.min(), column.max()))
            values = join_words(describe_value(variable, value) for value in outside)
            yield (
                f"In the data, values of {variable.label} run from {low} to {high}. Predicting at "
                f"{values} is extrapolation: the intervals assume that the pattern continues there."
            )
    remote_cases = result.cases[result.has_high_leverage & ~result.is_out_of_range.any(axis=1)]
    if len(remote_cases):
        # A template may show only the first case, so the note names the cases that it concerns.
        varying = remote_cases.loc[:, result.cases.nunique() > 1].head(_MAX_DESCRIBED_CASES)
        settings = [
            f"with {describe_values(result.model, {str(k): v for k, v in case.items()})}"
            for case in varying.to_dict("records")
        ]
        subject = "this combination of values"
        if settings:
            ending = ", among others" * (len(remote_cases) > len(settings))
            subject = f"{join_words(settings, 'or')}{ending}, the combination of values"
        yield (
            f"{capitalize_sentence(subject)} lies further from the centre of the data than any "
            "row does, so predicting there is extrapolation."
        )


@KIND.notes
def _note_impossible_values(result: Prediction) -> Iterator[str]:
    model, reported = result.model, result.reported
    if model.scale.is_linear_probability and not reported["estimate"].between(0, 1).all():
        yield "A linear probability model can predict below 0 or above 1, as it does here."
    if result.has_prediction_limits and reported["pred_low"].min() < 0 <= model.y.min():
        yield (
            f"A prediction interval reaches below 0, though no value of {model.response.label} "
            "in the data does. The assumption of normal scatter with constant spread may "
            "fail there."
        )


@KIND.notes
def _note_problem(result: Prediction, context: StepContext) -> Iterator[str]:
    if problem := _find_problem(result, context.alpha):
        yield f"Here {_describe_harm(result, problem)}, because {problem.clause}."
