"""Notes on the assumptions of a fitted model that the data put in doubt."""

from collections.abc import Iterator

from lecturekit.inference.models.labels import is_nonlinear_factor
from lecturekit.kinds.regression.compute import Regression
from lecturekit.kinds.regression.options import KIND
from lecturekit.results.numbers import make_number
from lecturekit.results.words import ModelWarning, capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.models.goodness_of_fit import compute_condition_number

_MAX_CODE_COUNT = 4


@KIND.notes
def _note_problems(result: Regression) -> Iterator[str]:
    for problem in result.assessment.problems:
        if not problem.is_serious:
            continue
        if problem is not result.assessment.worst:
            yield ModelWarning(problem.sentence)
        elif problem.name in ("influence", "overdispersion", "few_rows") or not problem.remedy:
            yield ModelWarning(problem.explanation)
        else:
            # `diagnostics` gives the numbers.
            yield ModelWarning(f"{capitalize_sentence(problem.clause)}. {problem.remedy}")


@KIND.notes
def _note_error_distribution(result: Regression) -> Iterator[str]:
    model, fit, is_classical = result.model, result.model.fit, result.model.errors == "classical"
    if fit.is_exact:
        yield (
            "The fit is exact: every residual is 0, so the standard errors are 0 and there are "
            "no tests. Check that the response was not computed from the predictors."
        )
    if model.scale.is_linear_probability:
        # These are separate notes, so that one which several models share is printed once.
        yield (
            "This is a linear probability model: least squares on a response that is 0 or 1, so "
            f"that a fitted value estimates {model.scale.mean}."
        )
        if is_classical:
            yield (
                "The errors of a linear probability model are not normal and in general not of "
                "constant variance, so robust standard errors or logistic regression are safer."
            )
        if count := result.impossible_fit_count:
            subjects = model.rows.about.format_count(count)
            yield f"For {subjects} the fitted probability is below 0 or above 1."


@KIND.notes
def _note_design(result: Regression) -> Iterator[str]:
    model = result.model
    if model.is_linear and not model.has_intercept:
        centred = result.statistics["r_squared_centred"]
        yield (
            "The model has no intercept, so R² and F measure variation about 0 and cannot be "
            "compared with those of a model that has one."
        ) + (
            "" if centred is None else f" Measured about the mean, R² is {make_number(centred, 3)}."
        )
    if compute_condition_number(model.X, scaled=True) > 1e7:
        yield (
            "The predictors are so nearly collinear that tiny changes in the data would change "
            "the coefficients greatly. Centring them, or poly() for powers, may avoid this."
        )


@KIND.notes
def _note_category_codes(result: Regression, context: StepContext) -> Iterator[str]:
    rows = result.model.rows
    for name, factor in result.model.design.factors.items():
        if factor.kind != "number" or not factor.is_plain or factor.variable.unit.name:
            continue
        if is_nonlinear_factor(result.model.design, name):
            continue
        values = factor.evaluate(rows.frame).unique()
        if not 2 < len(values) <= min(_MAX_CODE_COUNT, rows.n / 3) or (values % 1).any():
            continue
        codes = sorted(values)
        yield (
            f"The only values of {factor.variable.label} are "
            f"{join_words(map(make_number, codes))}. "
            "The model treats them as numbers, so it assumes that each step of 1 makes the same "
            "difference."
        )
        if codes[1] - codes[0] == 1 and codes[-1] - codes[0] >= len(codes):
            context.warnings.append(
                f'"{name}" looks like codes for categories. If it is, write factor({name}), or '
                "give it `type: category` in the data set's config."
            )
