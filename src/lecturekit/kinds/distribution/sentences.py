"""The sentences, equations and notes of `distribution`."""

import math

import numpy as np

from lecturekit.inference.comparisons import problems
from lecturekit.kinds.distribution.compute import DistributionSet, Member
from lecturekit.kinds.distribution.formulas import build_function_equation, build_moments_equation
from lecturekit.kinds.distribution.options import KIND
from lecturekit.kinds.distribution.shading import Shading
from lecturekit.kinds.distribution.values import (
    build_member_values,
    format_cutoffs,
    format_shaded_probability,
)
from lecturekit.prose.probabilities import format_equality
from lecturekit.results import tex
from lecturekit.results.numbers import NO_UNIT, Count, Number, Unit, format_percent
from lecturekit.results.quantities import PERCENTAGE_POINTS
from lecturekit.results.step import Equation
from lecturekit.results.words import join_sentences
from lecturekit.runtime.context import StepContext

_MATCHED_MOMENTS = {
    "normal": "the same mean and standard deviation as",
    "gamma": "the same mean and standard deviation as",
    "lognormal": "the same mean and standard deviation, on the log scale, as",
    "exponential": "the same mean as",
    "poisson": "the same mean as",
}
# The number of quantiles at which a fitted distribution is compared with the data.
_COMPARED_QUANTILE_COUNT = 2000
# Each rule in English and in TeX, with fields for its lower and upper cut-offs.
_RULE_PATTERNS = {
    "above": ("above {1}", "X > {1}"),
    "below": ("below {0}", "X < {0}"),
    "at_least": ("at least {1}", r"X \ge {1}"),
    "at_most": ("at most {0}", r"X \le {0}"),
    "exactly": ("exactly {0}", "X = {0}"),
    "between": ("between {0} and {1}", r"{0} \le X \le {1}"),
    "outside": ("below {0} or above {1}", r"X < {0} \text{{ or }} X > {1}"),
    "tails": ("at most {0} or at least {1}", r"X \le {0} \text{{ or }} X \ge {1}"),
}


def describe_range(shading: Shading, *, discrete: bool, unit: Unit = NO_UNIT) -> str:
    """Return the shaded values as a phrase that follows "is": `at least 9`."""
    cutoffs = (None if x is None else unit.attach(x.text) for x in format_cutoffs(shading))
    phrase = _RULE_PATTERNS[shading.rule][0].format(*cutoffs)
    return f"{phrase} inclusive" if discrete and shading.rule == "between" else phrase


@KIND.title
def _get_title(result: DistributionSet) -> str:
    name, *others = {member.distribution.family.display_name for member in result.members}
    return "Distributions compared" if others else f"The {name} distribution"


@KIND.sentence("interpretation")
def _describe_distributions(result: DistributionSet) -> str:
    """The mean and variance, and the probability of what is shaded."""
    sentences = []
    for index, member in enumerate(result.members):
        sentences += [
            _describe_moments(member, result.unit),
            None if index else _describe_fit(result),
            _describe_shading(member, result),
        ]
    return join_sentences(*sentences)


@KIND.sentence("finding")
def _summarise_fit(result: DistributionSet) -> str | None:
    """With a `column` of measurements, the fitted distribution in a sentence that stands alone."""
    if not (rows := result.rows):
        return None
    variable = rows[result.column]
    unit = f", in {variable.unit.name}," if variable.unit.name else ""
    return (
        f"For the {rows.description}, the values of {variable.label}{unit} are modelled by the "
        f"{result.members[0].distribution.description}."
    )


@KIND.sentence("caveat")
def _report_problems(result: DistributionSet, context: StepContext) -> str | None:
    """With a `column` of measurements, the worst problem with the fit, or nothing."""
    if not (rows := result.rows):
        return None
    member, ordered = result.members[0], np.sort(rows.frame[result.column].to_numpy(float))
    x = ordered[:: max(rows.n // _COMPARED_QUANTILE_COUNT, 1)]
    at_most = member.model.cdf(x)
    below = member.model.cdf(x - 1) if member.distribution.discrete else at_most
    distance = max(
        np.abs(np.searchsorted(ordered, x, "right") / rows.n - at_most).max(),
        np.abs(np.searchsorted(ordered, x, "left") / rows.n - below).max(),
    )
    found, name = [], member.distribution.family.display_name
    # Kolmogorov's distance must be both material and beyond chance, given fitted parameters.
    if distance > max(0.07, 1.1 / math.sqrt(rows.n)):
        found.append(
            problems.Problem(
                f"The {name} distribution fits these data poorly.",
                f"The fit is poor: the share of the data below a given value differs from the "
                f"{name} distribution’s by up to about "
                f"{PERCENTAGE_POINTS.format_value(round(distance, 2))}.",
            )
        )
    return problems.report_problems(found, context)


@KIND.sentence("name")
def _get_name(result: DistributionSet) -> str:
    """The first distribution in words, to follow "the"."""
    return result.members[0].distribution.description


@KIND.sentence("shaded")
def _describe_first_shading(result: DistributionSet) -> str | None:
    """The probability of what is shaded, as a sentence."""
    return _describe_shading(result.members[0], result)


def _describe_moments(member: Member, unit: Unit) -> str:
    distribution, values = member.distribution, build_member_values(member, unit)
    subject = f"The {distribution.description}"
    if values.mean is None:
        return f"{subject} has no finite mean or variance; its median is {values.median}."
    if values.variance is None:
        return f"{subject} has mean {values.mean}, but its variance is infinite."
    variance, sd = f"variance {values.variance}", f"standard deviation {values.sd}"
    # The description of these states the mean, and that of a normal distribution also the SD.
    if distribution.name == "poisson":
        return f"{subject} has {variance} and {sd}."
    if distribution.name == "normal" and distribution.parameters != distribution.family.defaults:
        return f"{subject} has {variance}."
    return f"{subject} has mean {values.mean}, {variance} and {sd}."


def _describe_fit(result: DistributionSet) -> str | None:
    if rows := result.rows:
        return (
            f"It has {_MATCHED_MOMENTS[result.members[0].distribution.name]} the values of "
            f"{rows[result.column].label} for the {rows.description}."
        )
    if trials := result.trials:
        estimate = f"The probability is estimated from {trials.description}." * result.is_estimated
        return join_sentences(trials.definition, estimate)
    return None


def _describe_shading(member: Member, result: DistributionSet) -> str | None:
    if not (shading := member.shading):
        return None
    label, discrete = result.label, member.distribution.discrete
    subject = f"the {label}" if label.startswith("number of") else label or "a value drawn from it"
    values = describe_range(shading, discrete=discrete, unit=result.unit)
    probability = format_shaded_probability(shading)
    if not (rows := result.rows):
        return f"The probability that {subject} is {values} is {probability}."
    count = shading.count_values(rows.frame[result.column].to_numpy(float))
    return (
        f"Under this model, the probability that a value is {values} is {probability}; in the "
        f"data, the share is {format_percent(count / rows.n)} ({Count(count)} of {Count(rows.n)})."
    )


@KIND.equation("formula")
def _build_function_equation(result: DistributionSet) -> Equation:
    """The density or mass function of the family."""
    return build_function_equation(result.members[0].distribution)


@KIND.equation("moments")
def _build_moments_equation(result: DistributionSet) -> Equation | None:
    """The mean and variance with their formulas, for a single distribution."""
    member, *others = result.members
    values = build_member_values(member, result.unit)
    if others or values.mean is None or values.variance is None:
        return None
    return build_moments_equation(member.distribution, Number(values.mean), values.variance)


@KIND.equation("area")
def _build_area_equation(result: DistributionSet) -> Equation | None:
    """The probability of what is shaded, for a single distribution."""
    member, *others = result.members
    if others or not (shading := member.shading):
        return None
    event = _RULE_PATTERNS[shading.rule][1].format(*map(tex.format_digits, format_cutoffs(shading)))
    equality = format_equality(format_shaded_probability(shading))
    return Equation(f"P({event}) {equality}", _describe_shading(member, result) or "")


@KIND.notes
def _get_conventions(result: DistributionSet) -> list[str]:
    return [text for member in result.members if (text := member.distribution.family.convention)]
