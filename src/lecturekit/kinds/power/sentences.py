"""The sentences of `power`, and the phrases that its captions share."""

import numpy as np

from lecturekit.inference.comparisons import problems
from lecturekit.kinds.power.compute import PowerAnalysis
from lecturekit.kinds.power.options import KIND
from lecturekit.prose.probabilities import format_proportion
from lecturekit.results.numbers import Count, format_amount, format_percent, format_rounded
from lecturekit.runtime.context import StepContext
from lecturekit.stats.descriptive.shape import count_outliers
from lecturekit.stats.distributions.families import format_parameter

SIZE_LABELS = {"two_sample": "Size of each group", "one_sample": "Sample size", "paired": "Pairs"}
# A standard deviation from fewer values has a standard error of over an eighth of itself.
_MIN_PILOT_SIZE = 30
_TEST_NAMES = {"two_sample": "two-sample", "one_sample": "one-sample", "paired": "paired"}
_TITLES = {"n": "Sample size", "effect": "The effect that can be detected", "power": "Power"}


def describe_size(analysis: PowerAnalysis) -> str:
    """Return the sample size as a noun phrase, such as `20 pairs`."""
    nouns = {"two_sample": "observations in each group", "paired": "pairs"}
    return f"{Count(analysis.n)} {nouns.get(analysis.test, 'observations')}"


def describe_effect(analysis: PowerAnalysis) -> str:
    """Return the effect as a noun phrase, such as `$5 (0.5 standard deviations)`."""
    size, is_computed = analysis.effect_size, analysis.sd or analysis.unknown == "effect"
    digits = format_rounded(size) if is_computed else format_parameter(size)
    phrase = f"{digits} standard deviation{'' if abs(size) == 1 else 's'}"
    if analysis.sd is None:
        return phrase
    return f"{format_amount(size * analysis.sd, analysis.unit)} ({phrase})"


def describe_rejection_region(analysis: PowerAnalysis) -> str:
    """Return the clause that follows "the test rejects"."""
    above = f"above {format_rounded(analysis.critical_value)}"
    below = f"below {format_rounded(-analysis.critical_value)}"
    regions = {"two-sided": f"{below} or {above}", "greater": above, "less": below}
    return f"when t is {regions[analysis.alternative]}"


@KIND.title
def _get_title(analysis: PowerAnalysis) -> str:
    return _TITLES[analysis.unknown]


@KIND.sentence("interpretation")
def _describe_analysis(analysis: PowerAnalysis) -> str:
    """The answer, and the two error rates."""
    return f"{_describe_solution(analysis)} {_describe_error_rates(analysis)}"


@KIND.sentence("finding")
def _summarise_plan(analysis: PowerAnalysis) -> str | None:
    """With a `column` of pilot data, the plan in a sentence that stands alone."""
    if analysis.rows is None:
        return None
    return (
        f"Judging by the spread among the {analysis.rows.description}, a study with "
        f"{describe_size(analysis)} has {format_proportion(analysis.power)} power to detect a "
        f"difference in {analysis.rows[analysis.column].label} of {describe_effect(analysis)}."
    )


@KIND.sentence("caveat")
def _report_problems(analysis: PowerAnalysis, context: StepContext) -> str | None:
    """With a `column` of pilot data, the worst problem with the plan, or nothing."""
    if (rows := analysis.rows) is None:
        return None
    found = []
    if any(count_outliers(np.sort(rows.frame[analysis.column].to_numpy(float)))):
        found.append(
            problems.Problem(
                "Outliers in the pilot data make the plan uncertain.",
                "The pilot data have outliers, to which a standard deviation is sensitive.",
            )
        )
    if rows.n < _MIN_PILOT_SIZE:
        found.append(
            problems.Problem(
                "The pilot study is small, so the plan is only a rough guide.",
                f"A standard deviation from only {Count(rows.n)} values can be far from the truth.",
            )
        )
    return problems.report_problems(found, context)


@KIND.sentence("answer")
def _describe_solution(analysis: PowerAnalysis) -> str:
    """The power, size or effect that was found, as a sentence."""
    test = (
        f"{'two' if analysis.tail_count == 2 else 'one'}-sided {_TEST_NAMES[analysis.test]} "
        f"t test at the {format_percent(analysis.alpha)} level"
    )
    size, effect = describe_size(analysis), describe_effect(analysis)
    target = format_percent(analysis.target_power)
    if analysis.unknown == "power":
        power = format_proportion(analysis.power)
        return f"With {size}, a {test} has {power} power to detect a true difference of {effect}."
    if analysis.unknown == "effect":
        return f"With {size}, a {test} reaches {target} power when the true difference is {effect}."
    total = f", or {Count(2 * analysis.n)} in all" if analysis.group_count == 2 else ""
    return (
        f"To detect a true difference of {effect} with at least {target} power, a {test} needs "
        f"{size}{total}."
    )


@KIND.sentence("errors")
def _describe_error_rates(analysis: PowerAnalysis) -> str:
    """The two error rates."""
    return (
        f"If there is no difference, {format_percent(analysis.alpha)} of such studies will wrongly "
        "find one (a type I error). If the difference is of this size, "
        f"{format_proportion(1 - analysis.power)} of them will miss it (a type II error)."
    )


@KIND.sentence("rule")
def _describe_rule(analysis: PowerAnalysis) -> str:
    """When the test rejects."""
    return f"The test rejects the null hypothesis {describe_rejection_region(analysis)}."


@KIND.sentence("method")
def describe_method(analysis: PowerAnalysis) -> str:
    """How power is computed, and what that assumes."""
    spread = " with the same spread in both groups" if analysis.group_count == 2 else ""
    method = f"Power comes from the noncentral t distribution, for normal data{spread}."
    if analysis.tail_count == 1:
        return method
    return f"{method} Both tails count; R’s power.t.test omits the far one by default."
