"""The title, notes, sentences and equation of `t_test`."""

from collections.abc import Iterator

import pandas as pd

from lecturekit.inference.comparisons import hypotheses, problems, sample_outputs
from lecturekit.inference.comparisons.hypotheses import Hypotheses, describe_mean
from lecturekit.inference.comparisons.samples import Samples, iterate_spacing_notes
from lecturekit.kinds.t_test.compute import TTest, run_t_test
from lecturekit.kinds.t_test.options import KIND
from lecturekit.results import tex
from lecturekit.results.numbers import Count, format_rounded, make_number
from lecturekit.results.step import Equation
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext

_NAMES = {
    "one": "one-sample t test",
    "paired": "paired t test",
    "welch": "Welch’s t test",
    "pooled": "pooled t test",
}
_FORMULAS = {
    "one": r"\frac{\bar{x} - \mu_0}{s / \sqrt{n}}",
    "paired": r"\frac{\bar{d} - \mu_0}{s_d / \sqrt{n}}",
    "welch": r"\frac{(\bar{x}_2 - \bar{x}_1) - \mu_0}{\sqrt{s_1^2 / n_1 + s_2^2 / n_2}}",
    "pooled": r"\frac{(\bar{x}_2 - \bar{x}_1) - \mu_0}{s_p \sqrt{1 / n_1 + 1 / n_2}}",
}


def describe_method(test: TTest) -> str:
    """Return the name of the test as a noun phrase."""
    return ("" if test.variant == "welch" else "the ") + _NAMES[test.variant]


def describe_quantity(samples: Samples) -> str:
    """Return the estimated quantity as a noun phrase."""
    if samples.design == "paired":
        return f"the mean {samples.difference_phrase}"
    mean = describe_mean(samples.measure)
    return mean if samples.design == "one" else f"the difference in {mean} ({samples.contrast})"


@KIND.title
def _get_title(test: TTest) -> str:
    return capitalize_sentence(_NAMES[test.variant])


@KIND.notes
def _iterate_notes(test: TTest, context: StepContext) -> Iterator[str]:
    return iterate_spacing_notes(test.samples.rows, test.samples.column, context)


def _iterate_problems(test: TTest, context: StepContext) -> Iterator[problems.Problem]:
    samples, p_value = test.samples, test.row["p_value"]
    operands, settings = samples.operands, (test.variant, float(test.mu), test.alternative)

    def compute_p_value(inliers: list[pd.Series]) -> float:
        return float(run_t_test(inliers, *settings, context.level)["p_value"][0])

    yield from sample_outputs.check_independence(samples)
    yield from problems.check_outliers(operands, p_value, compute_p_value, context, samples.noun)
    if test.variant == "pooled":
        yield from sample_outputs.check_pooling(samples)
    series = samples.values_by_phrase if samples.design == "two" else {"": operands[0]}
    yield from problems.check_normality(series, samples.noun)
    yield from test.estimate.check_interval(p_value, context)


def _describe_test(test: TTest, context: StepContext) -> dict[str, str]:
    samples, row = test.samples, test.row
    interval = test.estimate.describe_interval(describe_quantity(samples), context, samples.rows)
    symbol = hypotheses.format_with_degrees("t", row["df"])
    return {"interval": interval} | hypotheses.describe_test(
        _build_hypotheses(test),
        row["p_value"],
        context,
        rows=samples.rows,
        predictors=sample_outputs.list_predictors(samples),
        description=_describe_samples(test),
        observation=_describe_observation(test),
        method=describe_method(test),
        statistic=f"{symbol} = {make_number(row['statistic'])}",
        effect=_describe_effect(test, context),
        problems=_iterate_problems(test, context),
        interval=interval,
        deviation=row["statistic"],
    )


hypotheses.register_test_sentences(
    KIND.sentence, TTest, _describe_test, interval="The confidence interval, as a sentence."
)


def _build_hypotheses(test: TTest) -> Hypotheses:
    samples, side = test.samples, test.alternative
    if samples.design != "two" or test.mu:
        return Hypotheses.from_value(describe_quantity(samples), test.mu, side)
    other, reference = sample_outputs.name_samples(samples)
    return Hypotheses.from_groups(describe_mean(samples.measure), other, reference, side)


def _describe_estimate(test: TTest) -> str:
    opening = sample_outputs.describe_samples(test.samples)
    return f"{opening}, {describe_quantity(test.samples)} is {test.estimate.format_estimate()}."


def _describe_observation(test: TTest) -> tuple[str, str]:
    samples, estimate = test.samples, test.estimate
    if test.mu or samples.design == "one":
        return _describe_estimate(test), f"Its difference from {test.mu}"
    if samples.design == "paired" or not estimate.estimate:
        return _describe_estimate(test), "That difference"
    other, reference = sample_outputs.name_samples(samples)
    size = estimate.scale.format_value(abs(estimate.estimate), within=estimate.std_error)
    return (
        f"{sample_outputs.describe_samples(samples)}, {describe_mean(samples.measure)} is {size} "
        f"{'higher' if estimate.estimate > 0 else 'lower'} {other} than {reference}.",
        "That difference",
    )


def _describe_samples(test: TTest) -> str:
    samples = test.samples
    if samples.design != "two":
        return _describe_estimate(test)
    groups, phrases = samples.operands, sample_outputs.name_samples(samples)
    means = hypotheses.format_amounts([group.mean() for group in groups], samples.variable.unit)
    other, reference = (
        f"{mean} {phrase} (n = {Count(len(group))})"
        for mean, phrase, group in zip(means, phrases, groups, strict=True)
    )
    return (
        f"{sample_outputs.describe_samples(samples)}, {describe_mean(samples.measure)} is {other} "
        f"and {reference}. The difference, {samples.contrast}, is "
        f"{test.estimate.format_estimate()}."
    )


def _describe_effect(test: TTest, context: StepContext) -> str:
    d, is_significant = test.row["effect_size"], test.row["p_value"] < context.alpha
    spreads = {"one": "standard deviation", "paired": "standard deviation of the differences"}
    subject = f"distance from {test.mu}" if test.mu or test.variant == "one" else "difference"
    label = hypotheses.describe_effect_size(d, (0.2, 0.5, 0.8), is_labelled=is_significant)
    return (
        f"The observed {subject} is {make_number(abs(d))} times the "
        f"{spreads.get(test.variant, 'pooled standard deviation')} (Cohen’s d){label}."
    )


@KIND.equation("formula")
def _build_formula(test: TTest) -> Equation:
    """The statistic, with the numbers put in."""
    row = test.row
    estimate = format_rounded(row["estimate"], within=row["std_error"] / 10)
    mu, error = format_rounded(float(test.mu)), format_rounded(row["std_error"])
    t, subtrahend = make_number(row["statistic"]), f"({mu})" if test.mu < 0 else mu
    numerator = f"{tex.format_digits(estimate)} - {tex.format_digits(subtrahend)}"
    return Equation(
        rf"t = {_FORMULAS[test.variant]} = \frac{{{numerator}}}{{{tex.format_digits(error)}}} "
        rf"\approx {tex.format_digits(t)}",
        f"t is the estimate, {estimate}, minus the null value, {mu}, all divided by the standard "
        f"error, {error}, which gives {t}.",
    )
