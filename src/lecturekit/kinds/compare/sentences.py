"""The comparisons in words."""

from collections.abc import Iterator

from lecturekit.inference.intervals import abbreviate_scale
from lecturekit.inference.models.assessment import assess_model
from lecturekit.inference.models.common_rows import describe_predictors
from lecturekit.kinds.compare.intervals import IntervalComparison, NamedInterval
from lecturekit.kinds.compare.models import Candidate, ModelComparison, NestedPair
from lecturekit.kinds.compare.options import KIND
from lecturekit.prose.conclusions import describe_conclusion
from lecturekit.results.numbers import Count, format_p_value, format_percent, make_number
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext

# Burnham and Anderson's rule: models within this of the lowest AIC have about as much support.
_AIC_TOLERANCE = 2.0
_MAX_NAMED_TERMS = 5


@KIND.title
def _get_model_title(result: ModelComparison) -> str:
    return "The models side by side"


@KIND.notes
def _iterate_model_problems(result: ModelComparison) -> Iterator[str]:
    rows = result.candidates[0].model.rows
    if not result.is_comparable:
        yield (
            "The models describe the response in different ways, so their likelihoods, AIC and BIC "
            "cannot be compared and are left out."
        )
    elif rows.cluster:
        yield (
            f"AIC and BIC treat rows with the same {rows[rows.cluster].label} as independent, so "
            "they may favour a larger model too readily."
        )


@KIND.sentence("caveat")
def _describe_model_caveat(result: ModelComparison, context: StepContext) -> str:
    """The worst problem with the comparison; otherwise empty."""
    largest = max(result.candidates, key=lambda each: len(each.model.coefficients))
    if problem := assess_model(largest.model, context.alpha).worst:
        predictors = describe_predictors(largest.model)
        return f"In the model with {predictors}, {problem.clause}, so {problem.consequence}."
    return next(iter(_iterate_model_problems(result)), "")


@KIND.sentence("finding")
def _describe_model_finding(result: ModelComparison, context: StepContext) -> str:
    """The outcome of the comparison, in one or two sentences."""
    if result.pairs:
        pair = result.pairs[-1]
        evidence = "evidence" if pair.test.p_value < context.alpha else "no clear evidence"
        return (
            f"There is {evidence} that a model of {pair.full.model.response.label} with "
            f"{describe_predictors(pair.full.model)} improves on one with "
            f"{describe_predictors(pair.reduced.model)} "
            f"({format_p_value(pair.test.p_value, context.alpha).stated})."
        )
    if (best := result.find_best("aic")) is None:
        return ""
    return (
        f"Of {len(result.candidates)} models of {best.model.response.label}, {best.name}, with "
        f"{describe_predictors(best.model)}, has the lowest AIC"
        f"{', but only just' * bool(_list_near_ties(result, best))}."
    )


@KIND.sentence("comparison")
@KIND.sentence("interpretation")
def _describe_model_comparison(result: ModelComparison, context: StepContext) -> str:
    """The whole comparison in words. For intervals, only `interpretation` gives the limits."""
    sentences = (
        _describe_models(result),
        _describe_tests(result, context),
        _describe_criteria(result, context),
        _describe_largest_shift(result),
    )
    return " ".join(filter(None, sentences))


@KIND.sentence("description")
def _describe_models(result: ModelComparison) -> str:
    """What each model uses."""
    models = {each.name: each.model for each in result.candidates}
    is_mixed = len({(model.scale.name, model.response.label) for model in models.values()}) > 1
    return " ".join(
        f"{capitalize_sentence(name)} "
        + f"is a {model.scale.name} for {model.response.label} that " * is_mixed
        + f"uses {describe_predictors(model)}."
        for name, model in models.items()
    )


@KIND.sentence("conclusion")
def _describe_tests(result: ModelComparison, context: StepContext) -> str:
    """The tests between nested models."""
    return " ".join(_describe_test(pair, context.alpha) for pair in result.pairs) or (
        "No test applies: that needs one model to be a special case of the other, with the same "
        "response and some error left over."
    )


def _describe_test(pair: NestedPair, alpha: float) -> str:
    test, shared = pair.test, [term.factors for term in pair.reduced.model.terms]
    added = [term.phrase for term in pair.full.model.terms if term.factors not in shared]
    is_listed = pair.is_nested_by_name and 0 < len(added) <= _MAX_NAMED_TERMS
    verb = f"adds {join_words(added)} to" if is_listed else "extends"
    df = f"{test.df} and {Count(test.df_resid)}" if test.df_resid else str(test.df)
    noun = "degree" if df == "1" else "degrees"
    claim = f"{pair.full.name} improves on {pair.reduced.name}"
    return (
        f"{capitalize_sentence(pair.full.name)} {verb} {pair.reduced.name}, and the {test.method} "
        f"statistic is {make_number(test.statistic)} on {df} {noun} "
        f"of freedom. {describe_conclusion(test.p_value, alpha, claim, pair.full.model.rows.about)}"
    )


@KIND.sentence("criteria")
def _describe_criteria(result: ModelComparison, context: StepContext) -> str:
    """What AIC and BIC choose."""
    best_aic, best_bic = result.find_best("aic"), result.find_best("bic")
    if not (best_aic and best_bic):
        return ""
    text = f"Both AIC and BIC are lowest for {best_aic.name}."
    if best_aic is not best_bic:
        text = (
            f"AIC is lowest for {best_aic.name}, and BIC, which charges differently for each "
            f"coefficient, for {best_bic.name}."
        )
    if near_ties := join_words(_list_near_ties(result, best_aic)):
        text += f" The AIC of {near_ties} is within {_AIC_TOLERANCE:g} of the lowest, a near tie."
    if best_aic is best_bic and any(
        best_aic is (pair.reduced if pair.test.p_value < context.alpha else pair.full)
        for pair in result.pairs
    ):
        text += f" So the criteria disagree with {'a' if result.pairs[1:] else 'the'} test."
    return text


def _list_near_ties(result: ModelComparison, best: Candidate) -> list[str]:
    return [
        each.name
        for each in result.candidates
        if each is not best and each.measures["aic"] - best.measures["aic"] < _AIC_TOLERANCE
    ]


@KIND.sentence("changes")
def _describe_largest_shift(result: ModelComparison) -> str:
    """The shared coefficient that moves most."""
    if not result.shifts:
        return ""
    shift = max(result.shifts, key=lambda each: each.size)
    before, after, first = shift.before, shift.after, result.candidates[0].name
    # The numbers are those of the table, and the label implies a denominator on its own.
    scale = before.stored_scale if before.unit.name else Scale()
    subject = f"the coefficient “{before.label}”"
    if result.shifts[1:]:
        subject = f"the coefficient that moves most for its standard error is “{before.label}”. It"
    return (
        f"From {first} to {result.candidates[-1].name}, {subject} goes from "
        f"{scale.format_change(before.estimate, after.estimate)}, a change of "
        f"{'more' if shift.size > 1 else 'less'} than its standard error in {first}."
    )


@KIND.title
def _get_interval_title(result: IntervalComparison) -> str:
    return "The intervals side by side"


def make_interval_heading(entry: NamedInterval) -> str:
    """Return the name of `entry` for a table or an axis."""
    return f"{entry.label} interval" if len(entry.label) == 1 else capitalize_sentence(entry.label)


def describe_subject(result: IntervalComparison) -> str:
    """Return a phrase such as `95% confidence intervals for the mean price`."""
    level = f"{format_percent(result.level)} " if result.level else ""
    return f"{level}confidence intervals for {result.reference.phrase}"


@KIND.sentence("interpretation")
def _describe_interval_comparison(result: IntervalComparison) -> str:
    scale = result.reference.scale
    limits = join_words(
        (abbreviate_scale(scale) if index else scale).format_limits(
            entry.interval.low, entry.interval.high
        )
        + f" ({entry.label})"
        for index, entry in enumerate(result.entries)
    )
    opening = f"The {describe_subject(result)} are {limits}."
    return " ".join(filter(None, (opening, _describe_widths_and_agreement(result))))


@KIND.sentence("comparison")
def _describe_widths_and_agreement(result: IntervalComparison) -> str:
    return f"{_describe_widths(result)} {_describe_agreement(result)}".strip()


@KIND.sentence("finding")
def _describe_interval_finding(result: IntervalComparison) -> str:
    intervals, scale = [entry.interval for entry in result.entries], result.reference.scale
    limits = min(each.low for each in intervals), max(each.high for each in intervals)
    return f"Together, the {describe_subject(result)} span {scale.format_limits(*limits)}."


@KIND.sentence("caveat")
def _describe_interval_caveat(result: IntervalComparison) -> str:
    phrase = result.reference.phrase
    if not result.overlap:
        return f"No value of {phrase} lies in every interval."
    if result.agree_about_null:
        return ""
    null = make_number(result.reference.null or 0)
    return f"Whether {phrase} could be {null} depends on which interval is used."


@KIND.sentence("widths")
def _describe_widths(result: IntervalComparison) -> str:
    """How the intervals' widths compare."""
    if result.has_similar_widths:
        return "The intervals are about equally wide."
    ratio = result.width_ratio
    relation = f"{make_number(ratio, 1)} times as wide as" if ratio else "wider than"
    return f"The {result.widest.name} interval is {relation} the {result.narrowest.name} interval."


@KIND.sentence("agreement")
def _describe_agreement(result: IntervalComparison) -> str:
    """Whether the intervals agree about 0."""
    if result.reference.null is None:
        return ""
    null, count = make_number(result.reference.null), len(result.entries)
    containing = [entry.name for entry in result.entries if not entry.excludes_null]
    if not containing:
        return f"{'Neither' if count == 2 else 'None'} of them contains {null}."
    if len(containing) == count:
        return f"{'Both' if count == 2 else 'All'} of them contain {null}."
    predicate = "interval contains" if len(containing) == 1 else "intervals contain"
    return f"They disagree about {null}: only the {join_words(containing)} {predicate} it."
