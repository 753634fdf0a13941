"""The title, notes, sentences and equation of `anova`."""

from collections.abc import Iterator

import pandas as pd

from lecturekit.inference.comparisons import hypotheses, problems, sample_outputs
from lecturekit.inference.comparisons.hypotheses import Hypotheses, describe_mean
from lecturekit.inference.comparisons.pairwise import describe_pairs
from lecturekit.inference.comparisons.samples import Samples, iterate_spacing_notes
from lecturekit.inference.models.assessment import assess_model
from lecturekit.inference.models.model import Term
from lecturekit.kinds.anova.compute import OneWayAnova
from lecturekit.kinds.anova.options import KIND
from lecturekit.kinds.anova.term_tests import TermTests
from lecturekit.prose.conclusions import describe_scope
from lecturekit.results import tex
from lecturekit.results.numbers import Count, format_p_value, format_percent, make_number
from lecturekit.results.step import Equation
from lecturekit.results.words import capitalize_sentence, format_count, join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.hypothesis_tests.anova import run_one_way_anova, run_welch_anova

TYPE_DESCRIPTIONS = {
    "I": "Each term is tested after the terms above it, so the order matters.",
    "II": "Each term is tested after all the others, except for any interaction that contains it.",
    "III": "Each term is tested after all the others, with sum contrasts.",
}


def get_pairwise_method(is_pooled: bool) -> str:
    """Return the name of the method that compares each pair of means."""
    return "Tukey’s method" if is_pooled else "Games and Howell’s method"


def get_analysis_name(result: TermTests) -> str:
    """Return the name of a model's table, as it appears inside a sentence."""
    if result.model.errors != "classical":
        return "Wald tests"
    return "analysis of variance" if result.model.is_linear else "analysis of deviance"


@KIND.title
def _get_title(result: OneWayAnova | TermTests) -> str:
    if isinstance(result, OneWayAnova):
        return "Analysis of variance"
    return f"{capitalize_sentence(get_analysis_name(result))}, type {result.sums_type}"


@KIND.notes
def _iterate_one_way_notes(result: OneWayAnova, context: StepContext) -> Iterator[str]:
    samples = result.samples
    yield from iterate_spacing_notes(samples.rows, samples.column, context)
    if result.is_automatic and not result.is_pooled:
        yield (
            f"{sample_outputs.describe_spreads(samples)}, so the conclusion rests on Welch’s test, "
            "and not on the classical one, which assumes equal variances."
        )


def _iterate_problems(result: OneWayAnova, context: StepContext) -> Iterator[problems.Problem]:
    samples, p_value = result.samples, result.test["p_value"]

    def compute_p_value(inliers: list[pd.Series]) -> float:
        groups = dict(zip(samples.values, inliers, strict=True))
        table = run_one_way_anova(groups, "") if result.is_pooled else run_welch_anova(groups)
        return float(table["p_value"][0])

    yield from sample_outputs.check_independence(samples)
    yield from problems.check_outliers(
        [*samples.values.values()], p_value, compute_p_value, context
    )
    if result.is_pooled:
        yield from sample_outputs.check_pooling(samples)
    if not result.is_pooled:
        other = result.classical_test["p_value"]
        yield from problems.check_agreement(p_value, other, "the classical F test", context)
    elif result.welch is not None:
        other = result.welch["p_value"][0]
        yield from problems.check_agreement(p_value, other, "Welch’s test", context)
    yield from problems.check_normality(samples.values_by_phrase)


@KIND.notes
def _iterate_model_notes(result: TermTests) -> Iterator[str]:
    if result.has_marginal_terms:
        predicate = (
            "averages over the levels of a factor that it interacts with, and sets a number that "
            "it interacts with to 0"
            if result.sums_type == "III"
            else "leaves that interaction out"
        )
        yield f"Read an interaction first: the test of a term inside it {predicate}."
    if not result.model.has_intercept:
        yield "With no intercept, terms are tested against 0 and not against a common mean."


def _describe_one_way(result: OneWayAnova, context: StepContext) -> dict[str, str]:
    samples, test, eta_squared = result.samples, result.test, result.eta_squared
    mean, every, some = describe_mean(samples.measure), "both", "the two"
    if samples.design == "several":
        every, some = f"all {Count(len(samples.labels))}", "at least two"
    symbol = hypotheses.format_with_degrees("F", test["df"], test["df_resid"])
    is_significant, description = test["p_value"] < context.alpha, _describe_means(samples)
    label = hypotheses.describe_effect_size(
        eta_squared, (0.01, 0.06, 0.14), is_labelled=is_significant
    )
    return hypotheses.describe_test(
        Hypotheses(
            f"{mean} is the same at {every} levels of {samples.grouping}",
            f"{mean} differs between {some} levels of {samples.grouping}",
        ),
        test["p_value"],
        context,
        rows=samples.rows,
        predictors=sample_outputs.list_predictors(samples),
        description=description,
        observation=(description, "The difference between the groups"),
        method="the F test" if result.is_pooled else "Welch’s F test",
        statistic=f"{symbol} = {make_number(test['statistic'])}",
        effect=f"The groups account for {format_percent(eta_squared)} of the observed variation "
        f"(η²){label}.",
        problems=_iterate_problems(result, context),
    )


hypotheses.register_test_sentences(KIND.sentence, OneWayAnova, _describe_one_way)


def _describe_means(samples: Samples) -> str:
    means, variable = samples.summary.set_index("group")["mean"], samples.variable
    opening = f"{sample_outputs.describe_samples(samples)}, {describe_mean(samples.measure)}"
    if not samples.has_variation(means):
        return f"{opening} is {variable.format_amount(means.max())} in every group."
    low, high = hypotheses.format_amounts([means.min(), means.max()], variable.unit)
    lowest, highest = sample_outputs.name_samples(samples, (means.idxmin(), means.idxmax()))
    return f"{opening} runs from {low} {lowest} to {high} {highest}."


@KIND.sentence("comparisons")
def _describe_comparisons(result: OneWayAnova, context: StepContext) -> str | None:
    """For three or more groups, which pairs differ."""
    if result.samples.design != "several":
        return None
    return describe_pairs(
        result.comparisons,
        result.samples.labels,
        context,
        method=get_pairwise_method(result.is_pooled),
        relation="has a higher mean than",
        overall_p_value=result.test["p_value"],
    )


@KIND.equation("formula")
def _build_formula(result: OneWayAnova) -> Equation:
    """The classical F of a one-way analysis, with the numbers put in."""
    between, within = map(make_number, result.table["mean_sq"])
    f = make_number(result.classical_test["statistic"])
    # Unless the variances are pooled, the conclusion rests on another F.
    symbol = "F" if result.is_pooled else r"F_{\text{classical}}"
    return Equation(
        rf"{symbol} = \frac{{\text{{mean square between}}}}{{\text{{mean square within}}}} = "
        rf"\frac{{{tex.format_digits(between)}}}{{{tex.format_digits(within)}}} "
        rf"\approx {tex.format_digits(f)}",
        f"The classical F is the mean square between the groups, {between}, divided by the mean "
        f"square within them, {within}, which gives {f}.",
    )


@KIND.sentence("method")
def _describe_model_method(result: TermTests) -> str:
    return f"type {result.sums_type} {get_analysis_name(result)}"


def _split_terms(result: TermTests, context: StepContext) -> tuple[list[Term], list[Term]]:
    """Return the terms whose p-value is below alpha, and the others."""
    pairs = list(zip(result.model.terms, result.term_rows, strict=True))
    significant = [term for term, row in pairs if row["p_value"] < context.alpha]
    return significant, [term for term, _ in pairs if term not in significant]


@KIND.sentence("finding")
def _summarise_term_tests(result: TermTests, context: StepContext) -> str:
    significant, others = _split_terms(result, context)
    model, count = result.model, len(result.model.terms)
    verdict = f"statistically significant at the {format_percent(context.alpha)} level"
    opening = f"In the model of {model.response.label}"
    if count == 1:
        return (
            f"{opening}, the term for {model.terms[0].phrase} is {'not ' * len(others)}{verdict}."
        )
    if not significant:
        return f"{opening}, none of the {Count(count)} terms is {verdict}."
    subject = f"{Count(len(significant))} of the {format_count(count, 'term')}"
    verb, names = "are" if significant[1:] else "is", join_words(t.phrase for t in significant)
    return f"{opening}, {subject} {verb} {verdict}: {names}."


@KIND.sentence("caveat")
def _describe_model_caveat(result: TermTests, context: StepContext) -> str:
    found = list(problems.check_design(result.model.rows))
    if worst := assess_model(result.model, context.alpha).worst:
        note = f"These tests take the model as given, but {worst.clause}."
        found.insert(0, problems.Problem(worst.sentence, note))
    return problems.report_problems(found, context)


@KIND.sentence("scope")
def _describe_model_scope(result: TermTests, context: StepContext) -> str:
    model, (significant, _) = result.model, _split_terms(result, context)
    if not significant and model.rows.about.design != "census":
        return ""
    factors = [
        factor
        for name, factor in model.design.factors.items()
        if any(name in term.factors for term in significant)
    ]
    sources = dict.fromkeys(name for factor in factors for name in factor.sources)
    return describe_scope(model.rows.about, [model.rows[name] for name in sources])


@KIND.sentence("discussion")
def _discuss_term_tests(result: TermTests, context: StepContext, *, detailed: bool = False) -> str:
    model, phrases = result.model, {}
    df_resid = [model.covariance.df] if model.covariance.df else []
    for term, row in zip(model.terms, result.term_rows, strict=True):
        symbol = hypotheses.format_with_degrees(result.symbol, row["df"], *df_resid)
        p_value = format_p_value(row["p_value"], context.alpha).stated
        details = f" ({symbol} = {make_number(row['statistic'])}, {p_value})"
        phrases[term] = term.phrase + (details if detailed else "")
    significant, others = ([phrases[t] for t in terms] for terms in _split_terms(result, context))
    opening = f"At the {format_percent(context.alpha)} level, the data give"
    claim, rest = f"adds to the model of {model.response.label}", join_words(others, "or")
    caveat = f"which does not show that {'it plays' if len(others) == 1 else 'they play'} no part."
    verdict = f"{opening} no convincing evidence that the term for {rest} {claim}, {caveat}"
    if significant:
        subject = ("each of " if significant[1:] else "the term for ") + join_words(significant)
        remainder = f" They give no such evidence for {rest}, {caveat}" if others else ""
        verdict = f"{opening} evidence that {subject} {claim}.{remainder}"
    return join_sentences(verdict, _describe_model_scope(result, context))


@KIND.sentence("interpretation")
def _describe_term_tests(result: TermTests, context: StepContext) -> str:
    discussion = _discuss_term_tests(result, context, detailed=True)
    return f"{TYPE_DESCRIPTIONS[result.sums_type]} {discussion}"
