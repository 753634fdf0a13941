"""The title, sentences and notes of `permutation`."""

from collections.abc import Iterator

from lecturekit.inference.resampling.target import DEPENDENCE_PROBLEMS
from lecturekit.kinds.permutation.compute import PermutationResult, PermutationTest
from lecturekit.kinds.permutation.options import KIND
from lecturekit.prose.conclusions import describe_conclusion, describe_scope
from lecturekit.results.numbers import Count, format_p_value, format_percent
from lecturekit.results.words import join_sentences

_PREDICATES = {"two-sided": "is not 0", "greater": "is above 0", "less": "is below 0"}
_COMPARISONS = {
    "two-sided": "at least as far from 0 as",
    "greater": "at or above",
    "less": "at or below",
}


@KIND.title
def _get_title(result: PermutationResult) -> str:
    return f"A permutation test of {result.focal.quantity.phrase}"


@KIND.sentence("interpretation")
def _interpret_test(result: PermutationResult) -> str:
    """What was shuffled, the p-value and the conclusion."""
    parts = _describe_procedure, _describe_rule, _describe_p_value, _describe_decision
    sentences = [describe(result) for describe in parts]
    if result.is_significant:
        sentences.append(describe_scope(result.rows.about, result.target.predictors))
    return join_sentences(*sentences)


@KIND.sentence("finding")
def _describe_finding(result: PermutationResult) -> str:
    """The estimate and the verdict, in two sentences."""
    test, quantity = result.focal, result.focal.quantity
    return (
        f"Among the {result.rows.description}, {quantity.phrase} is "
        f"{quantity.prose_scale.format_value(test.estimate)}. A permutation test finds "
        f"{'evidence' if result.is_significant else 'no clear evidence'} that the underlying "
        f"{quantity.noun} {_PREDICATES[test.alternative]} "
        f"({format_p_value(test.p_value, result.alpha).stated})."
    )


@KIND.sentence("caveat")
def _describe_caveat(result: PermutationResult) -> str:
    """The worst problem with the test; otherwise empty."""
    if problem := result.target.find_problem(result.alpha):
        return problem.sentence
    return next(_iterate_problems(result), "")


@KIND.sentence("quantity")
def _get_quantity_phrase(result: PermutationResult) -> str:
    """What is tested, as a noun phrase."""
    return result.focal.quantity.phrase


@KIND.sentence("hypotheses")
def _describe_hypotheses(result: PermutationResult) -> str:
    """Both hypotheses, in sentences."""
    return (
        f"The null hypothesis is that {_describe_null_hypothesis(result)}. The alternative is that "
        f"the {result.focal.quantity.noun} {_PREDICATES[result.focal.alternative]}."
    )


@KIND.sentence("null_hypothesis")
def _describe_null_hypothesis(result: PermutationResult) -> str:
    """The null hypothesis, as a clause."""
    claim = f"{result.focal.quantity.phrase} is 0"
    if result.target.paired_with:
        return f"the two measurements are interchangeable, so {claim}"
    if pair := result.target.pair:
        return f"{pair.predictor.label} and {pair.response.label} are unrelated, so {claim}"
    return claim


@KIND.sentence("alternative_hypothesis")
def _describe_alternative_hypothesis(result: PermutationResult) -> str:
    """The alternative hypothesis, as a clause."""
    return f"{result.focal.quantity.phrase} {_PREDICATES[result.focal.alternative]}"


@KIND.sentence("procedure")
def _describe_procedure(result: PermutationResult) -> str:
    """What was shuffled, and how often."""
    target, test, pair = result.target, result.focal, result.target.pair
    times = f"{Count(test.reps)} times"
    if test.pivot == "t":
        return (
            "Shuffling the response would also break its ties to the other terms. So we fitted "
            f"the model without this coefficient, shuffled its residuals {times}, added them back "
            "to its fitted values, and each time found the coefficient's t statistic in the full "
            "model (the Freedman–Lane method)."
        )
    if test.pivot == "score":
        return (
            "Shuffling the response would also break its ties to the rest of the model. So we "
            "took the part of this predictor that the other terms do not explain, shuffled it "
            f"{times}, and each time found the score statistic for adding it to the model "
            "(permutation of regressor residuals)."
        )
    if pair is None:
        action = f"swapped the two measurements of each {target.rows.about.row} at random, {times},"
    elif test.scheme == "rows":
        action = f"shuffled {pair.response.label} {times}"
    elif test.scheme == "within":
        action = f"shuffled {pair.predictor.label} within each value of {target.id_label} {times}"
    else:
        action = (
            f"shuffled {pair.predictor.label} among the {Count(target.unit_count)} values of "
            f"{target.id_label}, keeping the rows of each together, {times}"
        )
    noun = test.statistic.noun
    return f"For the {target.rows.description}, we {action} and found the {noun} each time."


def describe_extreme_region(test: PermutationTest) -> str:
    """Return a phrase such as `at least as far from 0 as the observed $159.48`."""
    observed = test.statistic.scale.format_value(test.observed)
    return f"{_COMPARISONS[test.alternative]} the observed {observed}"


@KIND.sentence("rule")
def _describe_rule(result: PermutationResult) -> str:
    """Which shuffles count as extreme."""
    test = result.focal
    direction = ", in either direction" if test.alternative == "two-sided" else ""
    return (
        f"A shuffle counts as extreme if its {test.statistic.noun} is "
        f"{describe_extreme_region(test)}{direction}; ties count."
    )


@KIND.sentence("result")
def _describe_p_value(result: PermutationResult) -> str:
    """How many are extreme, and the p-value from that."""
    count, reps = Count(result.focal.extreme_count), Count(result.focal.reps)
    ending = ", the smallest that this many shuffles can give"
    if count:
        ending = f" {format_p_value(result.focal.p_value, result.alpha).relation}"
    return (
        f"Of the {reps} shuffles, {count or 'none'} {'is' if count <= 1 else 'are'} extreme. "
        f"Counting the data as one more, the p-value is ({count} + 1) / ({reps} + 1){ending}."
    )


@KIND.sentence("conclusion")
def _describe_conclusion(result: PermutationResult) -> str:
    """The decision, in words."""
    doubt = result.target.describe_dependence(result.alpha, "The test")
    return join_sentences(_describe_decision(result), doubt)


def _describe_decision(result: PermutationResult) -> str:
    claim = str(_describe_alternative_hypothesis(result))
    return describe_conclusion(result.focal.p_value, result.alpha, claim, result.rows.about)


@KIND.notes
def _report_limitations(result: PermutationResult) -> Iterator[str]:
    test = result.focal
    if test.failure_count:
        cause = "a group was too small, so it gave no estimate"
        if result.target.model:
            cause = (
                "the fit had no finite slope, as happens when outcomes can be predicted "
                "perfectly (separation)"
            )
        yield (
            f"In {Count(test.failure_count)} of the {Count(test.reps)} shuffles {cause}. Those "
            "shuffles count as lying beyond all the others, and are not drawn."
        )
    if problem := result.target.find_problem(result.alpha, DEPENDENCE_PROBLEMS):
        yield problem.sentence
    yield from _iterate_problems(result)


def _iterate_problems(result: PermutationResult) -> Iterator[str]:
    """Yield the reasons to doubt the focal decision, the worst first."""
    test, alpha, measure, pair = (
        result.focal,
        result.alpha,
        result.target.measure,
        result.target.pair,
    )
    robust_p_value = result.robust_p_value if result.is_significant else None
    # Between alpha and twice that, the two tests differ by little more than simulation error.
    if pair and robust_p_value and robust_p_value > 2 * alpha:
        yield (
            f"Shuffling assumes that {pair.response.label} is equally spread whatever the value "
            f"of {pair.predictor.label}. A t test with a robust standard error does not, and it "
            f"disagrees ({format_p_value(robust_p_value, alpha).stated})."
        )
    if 1 / (test.reps + 1) >= alpha:
        yield (
            f"With only {Count(test.reps)} shuffles, no result could be significant at the "
            f"{format_percent(alpha)} level."
        )
    elif test.min_p_value >= alpha and not result.is_borderline:
        yield (
            "The shuffles give so few different results that even the most extreme would not be "
            f"significant at the {format_percent(alpha)} level."
        )
    elif result.is_borderline:
        yield (
            f"The p-value is so near {format_percent(alpha)} that another {Count(test.reps)} "
            "shuffles could put it on the other side."
        )
    if measure and measure.name in ("sd", "variance", "maximum", "minimum"):
        yield (
            "Shuffling tests whether the two groups have the same distribution, so a difference "
            "in their centres or shapes can move this p-value, not only one in the "
            f"{measure.noun}."
        )
