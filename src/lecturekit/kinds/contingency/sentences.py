"""The sentences, notes and equation of `contingency`."""

import math
from collections.abc import Iterator

import numpy as np

from lecturekit.inference.comparisons.hypotheses import (
    Estimate,
    Hypotheses,
    describe_effect_size,
    describe_groups,
    describe_level,
    describe_test,
    make_percent_formatter,
    register_test_sentences,
)
from lecturekit.inference.comparisons.problems import Problem, check_agreement
from lecturekit.kinds.contingency.compute import ContingencyTest, Ranking
from lecturekit.kinds.contingency.counts import CountTable, Margin
from lecturekit.kinds.contingency.options import KIND
from lecturekit.prose.conclusions import describe_conclusion, describe_scope
from lecturekit.prose.descriptions import quote_level
from lecturekit.results import tex
from lecturekit.results.numbers import Count, format_p_value, format_percent, make_number
from lecturekit.results.step import Equation
from lecturekit.results.words import capitalize_sentence, join_sentences, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.stats.hypothesis_tests.contingency import is_too_sparse

_MAX_NAMED_SHARES = 6


def describe_method(test: ContingencyTest, article: str = "the ") -> str:
    """Return the name of the test, which starts with `article` unless it is a possessive."""
    if test.method == "fisher":
        return "Fisher’s test by simulation" if test.reps else "Fisher’s exact test"
    subject = "independence" if test.table.row_margin else "goodness of fit"
    name = f"{article}chi-square test of {subject}"
    return (
        name + " by simulation" * bool(test.reps) + " with Yates’s correction" * test.is_corrected
    )


def describe_odds_ratio(row_margin: Margin, column_margin: Margin) -> str:
    """Return the odds ratio of a 2 by 2 table as a noun phrase."""
    other, reference = describe_groups(row_margin.labels[::-1], row_margin.label)
    outcome = describe_level(column_margin.labels[1], column_margin.label)
    return f"the ratio of the odds of {outcome} {other} to those {reference}"


def _describe_shares(table: CountTable, row_margin: Margin) -> str:
    """Return a sentence on the column whose share differs most between the rows."""
    (column, shares), margin = table.most_varied_column, table.column_margin
    level = quote_level(margin.labels[column])
    event = (
        f"counted as {level}" if margin.label == "column" else f"with {level} for {margin.label}"
    )
    subject = f"the share of {table.about.rows} {event}"
    if table.rows and table.rows.condition:
        subject = f"where {table.rows.condition}, {subject}"
    if np.ptp(shares) < 1e-12:
        return capitalize_sentence(f"{subject} is {format_percent(shares[0])} in every group.")
    formatter, indices = make_percent_formatter(np.ptp(shares)), (shares.argmin(), shares.argmax())
    phrases = describe_groups((row_margin.labels[i] for i in indices), row_margin.label)
    low, high = (
        f"{formatter(shares[i])} ({Count(table.observed[i, column])} of "
        f"{Count(table.observed[i].sum())}) {phrase}"
        for i, phrase in zip(indices, phrases, strict=True)
    )
    predicate = f"is {low} and {high}" if len(shares) == 2 else f"runs from {low} to {high}"
    return capitalize_sentence(f"{subject} {predicate}.")


@KIND.title
def _get_title(test: ContingencyTest) -> str:
    if test.selected_ranking:
        return f"Which variables are associated with {test.table.column_margin.label}?"
    return capitalize_sentence(describe_method(test, article=""))


@KIND.notes
def _iterate_notes(test: ContingencyTest) -> Iterator[str]:
    table, row_margin = test.table, test.table.row_margin
    if (
        row_margin
        and (row_margin.is_ordered or table.column_margin.is_ordered)
        and not table.is_2_by_2
    ):
        yield (
            "The test ignores the order of the levels. A test of ranks uses it, and is better at "
            "finding a steady trend."
        )


def _state_hypotheses(test: ContingencyTest) -> Hypotheses:
    table, row_margin, margin = test.table, test.table.row_margin, test.table.column_margin
    if row_margin and test.alternative != "two-sided":
        other, reference = describe_groups(row_margin.labels[::-1], row_margin.label)
        quantity = f"the share of {describe_level(margin.labels[1], margin.label)}"
        return Hypotheses.from_groups(quantity, other, reference, test.alternative)
    if row_margin:
        subject = f"{row_margin.label} and {margin.label}"
        subject = "the rows and the columns" if table.is_unlabelled else subject
        return Hypotheses(f"{subject} are independent", f"{subject} are associated")
    shares = table.expected[0] / table.n
    if np.ptp(shares) < 1e-12:
        variable = "" if margin.label == "category" else f" of {margin.label}"
        subject = f"the {Count(len(shares))} categories{variable} are"
        return Hypotheses(f"{subject} equally common", f"{subject} not all equally common")
    phrases = (
        f"{format_percent(share)} for {quote_level(label)}"
        for share, label in zip(shares, margin.labels, strict=True)
    )
    values = join_words(phrases) if len(shares) <= _MAX_NAMED_SHARES else "those that were stated"
    return Hypotheses(f"the true shares are {values}", "the true shares are not all as stated")


def _describe_sample(test: ContingencyTest) -> str:
    table = test.table
    if table.row_margin:
        return _describe_shares(table, table.row_margin)
    cell = table.cells.iloc[int(table.cells["residual"].abs().round(9).argmax())]
    opening = f"Among the {table.about.format_count(table.n)}"
    if table.rows and table.rows.condition:
        opening += f" for which {table.rows.condition}"
    level = describe_level(cell["y"], table.column_margin.label)
    if abs(cell["residual"]) < 1e-9:
        return f"{opening}, every count is just as expected."
    return (
        f"{opening}, the count furthest from expectation, for its size, is that of "
        f"{level}: {Count(cell['observed'])}, against "
        f"{make_number(cell['expected'])} expected."
    )


def _describe_effect(test: ContingencyTest, is_significant: bool) -> str:
    table, size = test.table, test["effect_size"]
    scale = max(min(table.observed.shape) - 1, 1) ** -0.5
    # For a rare outcome, the measure is very small even if one share is many times another.
    axes = (0, 1) if table.row_margin else (0,)
    largest_total = max(table.expected.sum(axis=axis).max() for axis in axes)
    is_rare = size < 0.5 * scale and largest_total > 0.9 * table.n
    thresholds = (0.1 * scale, 0.3 * scale, 0.5 * scale)
    label = describe_effect_size(size, thresholds, is_labelled=is_significant and not is_rare)
    if table.row_margin is None:
        return f"Measured by Cohen’s w, the observed departure is {make_number(size)}{label}."
    label += " for a table of this size" if label and scale < 1 else ""
    return f"Cramér’s V, which runs from 0 to 1, is {make_number(size)}{label}."


def _get_odds_estimate(test: ContingencyTest) -> Estimate | None:
    if test.fisher is None:
        return None
    estimate, low, high = test.fisher.iloc[0][["estimate", "conf_low", "conf_high"]]
    side = test.alternative if math.isfinite(high) else "greater"
    return Estimate(estimate=estimate, low=low, high=high, null=1, side=side)


def _iterate_problems(test: ContingencyTest, context: StepContext) -> Iterator[Problem]:
    p_value, ranking = test["p_value"], test.selected_ranking
    tests = ranking.tests.values() if ranking else [test]
    if any(each.method == "chi_square" and is_too_sparse(each.table.expected) for each in tests):
        yield Problem("Some expected counts are too small to rely on the chi-square p-value.")
    if test.fisher is not None and (odds := _get_odds_estimate(test)):
        # A template need not print the interval, so the note gives it.
        is_bounded = np.isfinite([odds.low, odds.high]).all()
        limits = f", {odds.format_interval('to')}," if is_bounded else ""
        disagreements = [
            *check_agreement(p_value, test.fisher["p_value"][0], "Fisher’s exact test", context),
            *odds.check_interval(p_value, context, f"interval for the odds ratio{limits}"),
        ]
        yield from disagreements[:1]
    if ranking and ranking.significant_columns[1:]:
        yield Problem("Each variable is tested alone, so two may carry the same information.")


def _describe_test(test: ContingencyTest, context: StepContext) -> dict[str, str]:
    table, is_fisher, ranking = test.table, test.method == "fisher", test.selected_ranking
    rows, row_margin, description = table.rows, table.row_margin, _describe_sample(test)
    # The first in rank was selected for its small p-value, so the verdict must allow for that.
    adjusted = float(ranking.summary["p_adjusted"][0]) if ranking else test["p_value"]
    hypotheses = _state_hypotheses(test)
    sentences = describe_test(
        hypotheses,
        test["p_value"],
        context,
        rows=rows,
        predictors=[rows[row_margin.column]] if rows and row_margin else [],
        description=description,
        observation=(description, "The association" if row_margin else "The overall departure"),
        method=describe_method(test),
        statistic=""
        if is_fisher
        else f"χ²({Count(test['df'])}) = {make_number(test['statistic'])}",
        effect=_describe_effect(test, adjusted < context.alpha),
        problems=_iterate_problems(test, context),
        interval=(is_fisher and _describe_odds_estimate(test, context)) or "",
        deviation=table.observed[-1, -1] - table.expected[-1, -1],
    )
    if not (ranking and rows):
        return sentences
    significant, scope = ranking.significant_columns, ""
    if significant or rows.about.design == "census":
        scope = describe_scope(rows.about, [context.dataset[x] for x in significant])
    summary = join_sentences(_describe_ranking(test, context), scope)
    conclusion = describe_conclusion(adjusted, context.alpha, hypotheses.alternative, rows.about)
    return sentences | {
        "interpretation": summary,
        "discussion": summary,
        "scope": scope,
        "finding": _summarise_ranking(ranking, table.column_margin.label, context),
        "conclusion": f"The p-value is adjusted for the {Count(len(ranking.tests))} tests. "
        + conclusion,
    }


register_test_sentences(KIND.sentence, ContingencyTest, _describe_test)


@KIND.sentence("odds_ratio")
def _describe_odds_estimate(test: ContingencyTest, context: StepContext) -> str | None:
    """For a 2 by 2 table, the odds ratio and its interval."""
    table, odds = test.table, _get_odds_estimate(test)
    if odds is None or table.row_margin is None:
        return None
    subject = describe_odds_ratio(table.row_margin, table.column_margin)
    predicate = "has no finite estimate, because a count is 0"
    if math.isfinite(odds.estimate):
        predicate = f"is estimated at {odds.format_estimate()}"
    sentence = f"{capitalize_sentence(subject)} {predicate}."
    if not math.isfinite(odds.high) and not odds.low:
        return sentence
    return f"{sentence} {odds.describe_interval('it', context, table.rows)}"


def _summarise_ranking(ranking: Ranking, outcome: str, context: StepContext) -> str:
    names = [ranking.labels[x] for x in ranking.significant_columns]
    opening = f"Of the {Count(len(ranking.tests))} variables tested,"
    association = (
        f"a statistically significant association with {outcome} at the "
        f"{format_percent(context.alpha)} level, after allowing for the number of tests"
    )
    if not names:
        return f"{opening} none has {association}. That does not rule out a real one."
    return f"{opening} {join_words(names)} {'have' if names[1:] else 'has'} {association}."


@KIND.sentence("ranking")
def _describe_ranking(test: ContingencyTest, context: StepContext) -> str | None:
    """What a ranking shows."""
    if (ranking := test.ranking) is None:
        return None
    tests, labels, significant = ranking.tests, ranking.labels, ranking.significant_columns
    first, outcome = next(iter(tests)), test.table.column_margin.label
    level = f"at the {format_percent(context.alpha)} level"
    p_value = format_p_value(test["p_value"], context.alpha).stated
    if len(tests) == 1:
        return (
            f"Only {labels[first]} is tested against {outcome}. The evidence of an association "
            f"is {'' if significant else 'not '}convincing {level} ({p_value})."
        )
    opening = (
        f"Of the {Count(len(tests))} variables tested against {outcome}, {labels[first]} ranks "
        f"first ({p_value}). Allowing for the number of tests,"
    )
    if not significant:
        return f"{opening} none of them shows convincing evidence of an association {level}."
    names = join_words(labels[x] for x in significant)
    if len(significant) == len(tests) > 2:
        names = "all of them"
    verdict = f"{opening} the evidence of an association is convincing {level} for {names}."
    if len(significant) == 1:
        return verdict
    largest = max(significant, key=lambda x: tests[x]["effect_size"])
    return (
        f"{verdict} Among those, {labels[largest]} {'also ' * (largest == first)}has the largest "
        f"Cramér’s V, {make_number(tests[largest]['effect_size'])}."
    )


@KIND.sentence("strongest")
def _get_strongest_label(test: ContingencyTest) -> str | None:
    """In a ranking, the label of the first variable."""
    return next(iter(test.ranking.labels.values())) if test.ranking else None


@KIND.equation("formula")
def _build_formula(test: ContingencyTest) -> Equation:
    """The statistic, with the first cell's numbers put in."""
    observed = tex.format_digits(Count(test.table.observed.flat[0]))
    expected = tex.format_digits(make_number(test.table.expected.flat[0]))
    template = r"\max(|{} - {}| - 0.5, 0)^2" if test.is_corrected else "({} - {})^2"
    statistic = make_number(test["statistic"])
    return Equation(
        rf"\chi^2 = \sum \frac{{{template.format('O', 'E')}}}{{E}} = "
        rf"\frac{{{template.format(observed, expected)}}}{{{expected}}} + \cdots = "
        + tex.format_digits(statistic),
        "Chi-square is the sum over the cells of the gap between observed and expected"
        f"{', less a half,' * test.is_corrected} squared and divided by expected, which gives "
        f"{statistic}.",
    )
