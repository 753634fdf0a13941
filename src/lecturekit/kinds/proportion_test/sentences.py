"""The sentences, notes and equation of `proportion_test`."""

from collections.abc import Iterator

from lecturekit.inference.comparisons.hypotheses import (
    Hypotheses,
    describe_effect_size,
    describe_rows,
    describe_test,
    make_percent_formatter,
    register_test_sentences,
)
from lecturekit.inference.comparisons.problems import Problem
from lecturekit.kinds.proportion_test.compute import MIN_COUNT, ProportionTest
from lecturekit.kinds.proportion_test.options import KIND
from lecturekit.results import tex
from lecturekit.results.numbers import Count, format_percent, format_rounded, make_number
from lecturekit.results.quantities import PERCENTAGE_POINTS
from lecturekit.results.step import Equation
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext

# The article, and the name.
_METHOD_NAMES = {
    "binomial": ("the ", "exact binomial test"),
    "score": ("the ", "score test of a proportion"),
    "fisher": ("", "Fisher’s exact test"),
    "pooled_score": ("the ", "score test of two proportions"),
    "exact_mcnemar": ("", "McNemar’s exact test"),
    "mcnemar": ("", "McNemar’s test"),
}
# For each z test: the expected count that it needs, and the exact test to use otherwise.
_APPROXIMATIONS = {
    "score": (10, "the exact binomial test"),
    "pooled_score": (MIN_COUNT, "Fisher’s exact test"),
    "mcnemar": (MIN_COUNT, "the exact test"),
}
_FORMULAS = {
    "score": r"\frac{\hat{p} - p_0}{\sqrt{p_0 (1 - p_0) / n}}",
    "pooled_score": r"\frac{\hat{p}_2 - \hat{p}_1}"
    r"{\sqrt{\hat{p} (1 - \hat{p}) (1 / n_1 + 1 / n_2)}}",
}


def get_method_name(test: ProportionTest) -> str:
    """Return the name of the test, as it stands inside a sentence."""
    return "".join(_METHOD_NAMES[test.method])


def describe_estimand(test: ProportionTest) -> str:
    """Return the quantity that the interval is for, as a noun phrase."""
    counts = test.counts
    if not test.p:
        return f"the difference in proportions ({counts.contrast})"
    return f"the {'' if counts.rows else 'long-run '}proportion of {counts.event}"


@KIND.title
def _get_title(test: ProportionTest) -> str:
    return capitalize_sentence(_METHOD_NAMES[test.method][1])


@KIND.notes
def _iterate_notes(test: ProportionTest) -> Iterator[str]:
    if test.method == "fisher" and test.options.method is None:
        yield (
            f"The smallest expected count is {make_number(test.min_expected)}, too small for the "
            "normal approximation, so the test is Fisher’s exact one."
        )


def _iterate_problems(test: ProportionTest, context: StepContext) -> Iterator[Problem]:
    required_count, exact_test = _APPROXIMATIONS.get(test.method, (0, ""))
    if test.min_expected < required_count - 1e-9:
        yield Problem(
            "The counts are too small to rely on the p-value.",
            f"The smallest expected count is {make_number(test.min_expected)}, below the "
            f"{required_count} that the normal approximation needs, so the p-value is rough; "
            f"{exact_test} is safer.",
        )
    yield from test.estimate.check_interval(test["p_value"], context)
    if test.interval_name == "Wald" and test.counts.min_count < MIN_COUNT:
        yield Problem(
            "The counts are too small to rely on the interval.",
            "A group has fewer than 5 of one outcome, so Wald’s interval may be too short.",
        )


def _state_hypotheses(test: ProportionTest) -> Hypotheses:
    counts, side = test.counts, test.options.alternative
    if test.p:
        return Hypotheses.from_value(describe_estimand(test), format_percent(test.p), side)
    quantity, (reference, other) = f"the proportion of {counts.event}", counts.group_phrases
    return Hypotheses.from_groups(quantity, other, reference, side)


def _describe_shares(test: ProportionTest) -> str:
    counts, rows, by = test.counts, test.counts.rows, test.options.by
    formatter = make_percent_formatter(test["estimate"] - (test.p or 0))
    shares = [
        f"{formatter(k / n)} ({Count(k)} of {Count(n)})"
        for k, n in zip(counts.successes, counts.trials, strict=True)
    ]
    subject = f"the proportion of {counts.event}"
    if rows and (by or counts.pairs or rows.condition):
        subject = f"{describe_rows(rows, by, counts.trials[0] if counts.pairs else 0)}, {subject}"
    elif test.p and not rows:
        subject = f"in {counts.about.format_count(counts.trials[0])}, {subject}"
    if test.p:
        return f"{capitalize_sentence(subject)} is {shares[0]}."
    reference, other = counts.group_phrases
    return f"{capitalize_sentence(subject)} is {shares[1]} {other} and {shares[0]} {reference}."


def _describe_effect(test: ProportionTest, context: StepContext) -> str:
    h, risk, shares = test.cohens_h, test.relative_risk, [test.p, *test.counts.shares]
    # For a rare outcome, h is very small even if one proportion is many times the other.
    is_rare = all(min(share, 1 - share) < 0.1 for share in shares if share is not None)
    is_labelled = test["p_value"] < context.alpha and (abs(h) >= 0.8 or not is_rare)
    quantity = f"departure from {format_percent(test.p)}" if test.p else "difference"
    label = describe_effect_size(h, (0.2, 0.5, 0.8), is_labelled=is_labelled)
    sentence = f"Measured by Cohen’s h, the observed {quantity} is {make_number(h)}{label}."
    if not (risk and h):
        return sentence
    reference, other = test.counts.group_phrases
    ratio = format_rounded(risk, within=abs(risk - 1))
    return f"The observed proportion {other} is {ratio} times that {reference}. {sentence}"


def _describe_test(test: ProportionTest, context: StepContext) -> dict[str, str]:
    counts, rows, estimate, by = test.counts, test.counts.rows, test.estimate, test.options.by
    description = shares = _describe_shares(test)
    subject = f"Its difference from {format_percent(test.p)}" if test.p else "That difference"
    formatter = make_percent_formatter(estimate.high - estimate.low) if test.p else None
    if not test.p:
        difference = PERCENTAGE_POINTS.format_value(estimate.estimate)
        description += f" The difference, {counts.contrast}, is {difference}."
    interval = estimate.describe_interval(describe_estimand(test), context, rows, formatter)
    return {"interval": interval} | describe_test(
        _state_hypotheses(test),
        test["p_value"],
        context,
        rows=rows,
        predictors=[rows[by]] if rows and by else [],
        description=description,
        observation=(shares, subject),
        method=get_method_name(test),
        statistic="" if test.is_exact else f"z = {make_number(test['statistic'])}",
        effect=_describe_effect(test, context),
        problems=_iterate_problems(test, context),
        interval=interval,
        deviation=estimate.estimate - estimate.null,
    )


register_test_sentences(
    KIND.sentence,
    ProportionTest,
    _describe_test,
    interval="The confidence interval, as a sentence.",
)


@KIND.equation("formula")
def _build_formula(test: ProportionTest) -> Equation | None:
    """The z of an uncorrected score test, with the numbers put in."""
    if test.method not in _FORMULAS or test.options.correction:
        return None
    error, z = format_rounded(test["std_error"]), make_number(test["statistic"])
    difference = format_rounded(test["estimate"], within=test["std_error"] / 10)
    difference += f" − {format_rounded(test.p)}" if test.p else ""
    fraction = rf"\frac{{{tex.format_digits(difference)}}}{{{tex.format_digits(error)}}}"
    return Equation(
        rf"z = {_FORMULAS[test.method]} = {fraction} \approx {tex.format_digits(z)}",
        f"z is the difference, {difference}, divided by its standard error, {error}, which gives "
        f"{z}.",
    )
