"""The title, notes and sentences of `rank_test`, which speak only of order."""

import math
from collections.abc import Iterator

import numpy as np

from lecturekit.inference.comparisons import hypotheses, sample_outputs
from lecturekit.inference.comparisons.hypotheses import Hypotheses
from lecturekit.inference.comparisons.pairwise import describe_pairs
from lecturekit.inference.comparisons.problems import (
    SMALL_SAMPLE_SIZE,
    Problem,
    measure_clear_skewness,
)
from lecturekit.inference.comparisons.samples import Samples, iterate_spacing_notes
from lecturekit.kinds.rank_test.compute import OmnibusTest, RankTest, WilcoxonTest
from lecturekit.kinds.rank_test.options import KIND
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.numbers import Count, format_percent, make_number
from lecturekit.results.words import capitalize_sentence, format_count, join_words
from lecturekit.runtime.context import StepContext

_MAX_NAMED_MEDIANS = 4
# The article and the name of each test, by its statistic's symbol.
_NAMES = {
    "V": ("", "Wilcoxon’s signed-rank test"),
    "W": ("the ", "Mann–Whitney test"),
    "H": ("the ", "Kruskal–Wallis test"),
    "χ²": ("", "Friedman’s test"),
}


def describe_method(test: RankTest) -> str:
    """Return the name of the test as a noun phrase."""
    return "".join(_NAMES[test.symbol])


def describe_shift(samples: Samples) -> str:
    """Return the quantity that Hodges and Lehmann's method estimates, as a noun phrase."""
    if samples.design == "two":
        return f"the shift in {samples.measure} ({samples.contrast})"
    subject = f"the {samples.difference_phrase}" if samples.matched else samples.measure
    return f"the centre of the distribution of {subject}"


@KIND.title
def _get_title(test: RankTest) -> str:
    return _NAMES[test.symbol][1]


@KIND.notes
def _iterate_signed_rank_notes(test: WilcoxonTest, context: StepContext) -> Iterator[str]:
    samples, deviations = test.samples, test.deviations
    if samples.design == "two":
        return
    if zeros := samples.n - len(deviations):
        yield (
            f"{format_count(zeros, samples.noun)} {'equals' if zeros == 1 else 'equal'} {test.mu} "
            f"and so {'has' if zeros == 1 else 'have'} no sign. The test uses the other "
            f"{Count(len(deviations))}."
        )
    subject = "Ranking the differences"
    yield from iterate_spacing_notes(samples.rows, samples.column, context, subject)


def _iterate_problems(test: RankTest, context: StepContext) -> Iterator[Problem]:
    samples, p_value = test.samples, test.row["p_value"]
    if not (samples.matched and samples.design == "several"):
        yield from sample_outputs.check_independence(samples)
    if isinstance(test, WilcoxonTest):
        yield from _check_sizes(test, context)
    elif samples.summary["n"].min() < 5:
        yield Problem(
            "The p-value is a rough approximation.",
            "A group has fewer than 5 values, which is too few to rely on the chi-square curve.",
        )
    if p_value < context.alpha:
        yield from _check_medians(test)
    if isinstance(test, WilcoxonTest):
        yield from _check_shapes(test)
        if test.has_limits and (estimate := test.estimate):
            yield from estimate.check_interval(p_value, context)


def _check_sizes(test: WilcoxonTest, context: StepContext) -> Iterator[Problem]:
    sizes = test.sizes
    if min(sizes) >= SMALL_SAMPLE_SIZE:
        return
    order_count = 2 ** sizes[0] if len(sizes) == 1 else math.comb(sum(sizes), min(sizes))
    if (2 if test.alternative == "two-sided" else 1) / order_count >= context.alpha:
        yield Problem(
            "There are too few values for an exact test of ranks to detect anything.",
            "With so few values, no order of them could give an exact p-value below "
            f"{make_number(context.alpha)}, whatever the truth.",
        )
    if not test.is_exact:
        reason = f"{_describe_ties(test)}, so " if test.has_ties else ""
        yield Problem(
            "The p-value is a rough approximation.",
            capitalize_sentence(
                f"{reason}the p-value is from the normal approximation, which is rough for so few "
                "values."
            ),
        )


def _check_medians(test: RankTest) -> Iterator[Problem]:
    """Yield a problem if the medians do not show the difference that the ranks show."""
    samples, medians = test.samples, test.samples.summary.set_index("group")["median"]
    if isinstance(test, OmnibusTest):
        ranks = test.mean_ranks
        difference = medians[str(ranks.idxmax())] - medians[str(ranks.idxmin())]
    elif samples.design == "two":
        difference = (medians.iloc[1] - medians.iloc[0] - test.mu) * test.row["effect_size"]
    else:
        difference = (samples.operands[0].median() - test.mu) * test.row["effect_size"]
    if difference <= 0:
        subject = "the medians do" if samples.design in ("two", "several") else "the median does"
        subject = "the median difference does" if samples.design == "paired" else subject
        yield Problem(
            "The result is about ranks, and must not be read as one about medians.",
            f"The test uses the rank of every value. Here {subject} not show the departure that "
            "the ranks show.",
        )


def _check_shapes(test: WilcoxonTest) -> Iterator[Problem]:
    samples = test.samples
    if min(test.sizes) < SMALL_SAMPLE_SIZE:
        return
    if samples.design == "two":
        # Unlike the ranks, a standard deviation can be dominated by one outlier.
        narrow, wide = sorted(samples.summary["q3"] - samples.summary["q1"])
        if samples.spread_ratio > 2 and wide > 2 * narrow:
            yield Problem(
                "The groups differ in spread, so this is not a test of medians.",
                f"{sample_outputs.describe_spreads(samples)}. The groups are then not one "
                "distribution shifted, so the p-value is rough and no single shift describes them.",
            )
    elif skewness := measure_clear_skewness(samples.operands[0]):
        yield Problem(
            f"The {samples.noun}s are not symmetric, so this is not a test of their median.",
            f"The test takes symmetry as part of its null hypothesis, but the {samples.noun}s are "
            f"skewed or have outliers (skewness {make_number(skewness)}).",
        )


def _describe_ties(test: WilcoxonTest) -> str:
    """Return a clause on the ties, or on the zeros if no ranked values are tied."""
    samples, deviations = test.samples, test.deviations
    if samples.design == "two" or len(np.unique(np.abs(deviations))) < len(deviations):
        return "there are ties"
    if samples.n - len(deviations) == 1:
        return f"a {samples.noun} equals {test.mu}"
    return f"some {samples.noun}s equal {test.mu}"


def _describe_test(test: RankTest, context: StepContext) -> dict[str, str]:
    samples, row, interval = test.samples, test.row, ""
    description = _describe_medians(samples)
    if isinstance(test, WilcoxonTest):
        statistic = f"{test.symbol} = {test.statistic}"
        interval = _describe_interval(test, context)
        if samples.design != "two":
            description += f" {_describe_signs(test)}."
    else:
        symbol = hypotheses.format_with_degrees(test.symbol, row["df"])
        statistic = f"{symbol} = {make_number(row['statistic'])}"
    observed_side = test.alternative
    if observed_side == "two-sided":
        observed_side = "greater" if row["effect_size"] > 0 else "less"
    return {"interval": interval} | hypotheses.describe_test(
        _build_hypotheses(test, test.alternative),
        row["p_value"],
        context,
        rows=samples.rows,
        predictors=sample_outputs.list_predictors(samples),
        description=description,
        observation=_describe_observation(test),
        method=describe_method(test),
        statistic=statistic,
        effect=_describe_effect(test, context),
        problems=_iterate_problems(test, context),
        interval=interval,
        restatement=_describe_superiority(test),
        deviation=row["effect_size"],
        directional_claim=_build_hypotheses(test, observed_side).alternative,
    )


hypotheses.register_test_sentences(
    KIND.sentence,
    RankTest,
    _describe_test,
    interval="The shift and its confidence interval, or nothing.",
)


@KIND.sentence("comparisons")
def _describe_comparisons(test: OmnibusTest, context: StepContext) -> str:
    """For three or more groups, which pairs differ."""
    return describe_pairs(
        test.pairs,
        test.samples.labels,
        context,
        method="Dunn’s test with Holm’s adjustment",
        relation="has higher ranks than",
        overall_p_value=test.row["p_value"],
    )


def _build_hypotheses(test: RankTest, side: str) -> Hypotheses:
    samples, mu = test.samples, test.mu
    label = samples.variable.label
    if samples.design == "several":
        groups = f"{Count(len(samples.labels))} levels of {samples.grouping}"
        return Hypotheses(
            f"the distribution of {label} is the same at all {groups}",
            f"values of {label} tend to be higher at some levels of {samples.grouping} than at "
            "others",
        )
    if samples.design == "two":
        if mu:
            return Hypotheses.from_value(describe_shift(samples), mu, side)
        other, reference = sample_outputs.name_samples(samples)
        directions = {"two-sided": "either higher or lower", "greater": "higher", "less": "lower"}
        return Hypotheses(
            f"the distribution of {label} is the same {other} as {reference}",
            f"values of {label} tend to be {directions[side]} {other} than {reference}",
            side,
        )
    article = "the " if samples.matched or samples.variable.is_categorical else ""
    subject = article + (samples.difference_phrase if samples.matched else samples.measure)
    directions = {"two-sided": "to one side of", "greater": "above", "less": "below"}
    return Hypotheses(
        f"the distribution of {subject} is symmetric about {mu}",
        f"values of {subject} tend to lie {directions[side]} {mu}",
        side,
    )


def _describe_medians(samples: Samples) -> str:
    variable, values = samples.variable, samples.values
    medians = {key: float(sample.median()) for key, sample in values.items()}
    keys = list(reversed(values) if len(values) == 2 else values)
    if len(keys) > _MAX_NAMED_MEDIANS:
        keys = sorted(keys, key=medians.__getitem__)[:: len(keys) - 1]
    texts = hypotheses.format_amounts([medians[key] for key in keys], variable.unit)
    amounts = dict(zip(keys, texts, strict=True))
    phrases = dict(zip(keys, sample_outputs.name_samples(samples, keys), strict=True))

    def format_median(key: str) -> str:
        if not variable.is_categorical:
            return amounts[key]
        item = samples.rows[samples.column if samples.by else key]
        scale = {item.scores[level]: label for level, label in item.levels.items()}
        scores = (values[key].quantile(0.5, interpolation=end) for end in ("lower", "higher"))
        names = dict.fromkeys(quote_level(scale[score]) for score in scores)
        return ("between " if len(names) == 2 else "") + join_words(names)

    def describe_median(key: str) -> str:
        return f"{format_median(key)} {phrases[key]}"

    subject = hypotheses.describe_mean(variable.label, "median")
    if variable.is_categorical:
        subject = f"the median of {variable.label}"
    if samples.design == "paired" and not samples.by:
        subject = "the median"
    opening = f"{sample_outputs.describe_samples(samples)}, {subject}"
    if samples.design == "one":
        return f"{opening} is {format_median(samples.column)}."
    if len(values) <= _MAX_NAMED_MEDIANS:
        return f"{opening} is {join_words(map(describe_median, keys))}."
    low, high = keys
    if medians[low] == medians[high]:
        return f"{opening} is {format_median(low)} in every group."
    return f"{opening} runs from {describe_median(low)} to {describe_median(high)}."


def _describe_signs(test: WilcoxonTest, subject: str = "") -> str:
    """Return a sentence, without its full stop, that counts `subject` on each side of `mu`."""
    samples = test.samples
    if not subject:
        subject = f"the {format_count(samples.n, samples.noun)}"
        subject += f" ({samples.contrast})" if samples.matched else ""
    above, below = int(np.sum(test.deviations > 0)), int(np.sum(test.deviations < 0))
    verb = "is" if above == 1 else "are"
    return f"Of {subject}, {Count(above)} {verb} above {test.mu} and {Count(below)} below"


def _describe_observation(test: RankTest) -> tuple[str, str]:
    samples = test.samples
    opening, label = sample_outputs.describe_samples(samples), samples.variable.label
    if isinstance(test, OmnibusTest):
        ranks = test.mean_ranks
        high, low = sample_outputs.name_samples(samples, (ranks.idxmax(), ranks.idxmin()))
        order = f"highest {high} and lowest {low}" if np.ptp(ranks) else "the same in every group"
        sentence = f"{opening}, the mean rank of {label} is {order}."
        return sentence, "The difference between the groups"
    assert isinstance(test, WilcoxonTest)
    share = format_percent((test.row["effect_size"] + 1) / 2)
    if samples.design == "two":
        other, reference = sample_outputs.name_samples(samples)
        margin = f" by more than {test.mu}" if test.mu else ""
        return (
            f"{opening}, the {label} {other} exceeds that {reference}{margin} in {share} of all "
            "possible pairs of one value from each group, with ties counted as half.",
            "The difference from 50%",
        )
    subject = f"{format_count(samples.n, 'value')} of "
    subject += f"the {samples.difference_phrase}" if samples.matched else samples.measure
    subject += f" for which {samples.rows.condition}" if samples.rows.condition else ""
    return (
        f"{_describe_signs(test, f'the {subject}')}; those above have {share} of the sum of the "
        "ranks.",
        "The difference from 50%",
    )


def _describe_effect(test: RankTest, context: StepContext) -> str:
    samples, size = test.samples, test.row["effect_size"]
    if samples.design == "several":
        ending = "within individuals (Kendall’s W)" if samples.matched else "(ε²)"
        share = format_percent(size)
        return f"The groups account for {share} of the observed variation in the ranks {ending}."
    is_significant = test.row["p_value"] < context.alpha
    label = hypotheses.describe_effect_size(size, (0.1, 0.3, 0.5), is_labelled=is_significant)
    return f"The rank-biserial correlation is {make_number(size)}{label}."


def _describe_superiority(test: RankTest) -> str:
    samples, size = test.samples, test.row["effect_size"]
    if samples.design != "two":
        return ""
    other, reference = sample_outputs.name_samples(samples)
    margin = f" by more than {test.mu}" if test.mu else ""
    return (
        f"Taking one value from each group in every possible way, the value {other} exceeds that "
        f"{reference}{margin} {format_percent((size + 1) / 2)} of the time, with ties counted as "
        "half."
    )


def _describe_interval(test: WilcoxonTest, context: StepContext) -> str:
    if (shift := test.estimate) is None:
        return ""
    opening = (
        f"The Hodges–Lehmann estimate of {describe_shift(test.samples)} is "
        f"{shift.format_estimate()}."
    )
    if not test.has_limits:
        level = format_percent(context.level)
        return f"{opening} There are too few values for a {level} confidence interval."
    if shift.low == shift.high:
        return f"{opening} So many values are tied that both confidence limits are the same."
    return f"{opening} {shift.describe_interval('it', context, test.samples.rows)}"
