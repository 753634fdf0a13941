"""The values of `proportion_test`, and its interval for later steps."""

from dataclasses import dataclass, field

from lecturekit.inference.comparisons.hypotheses import TEST_VALUES, build_test_intervals
from lecturekit.inference.intervals import Intervals
from lecturekit.kinds.proportion_test.compute import ProportionTest
from lecturekit.kinds.proportion_test.options import KIND
from lecturekit.kinds.proportion_test.sentences import describe_estimand
from lecturekit.results.numbers import Number, format_p_value, format_percent
from lecturekit.results.quantities import PERCENTAGE_POINTS
from lecturekit.runtime.context import StepContext


@dataclass(frozen=True)
class GroupValues:
    """The values of one group."""

    n: int = field(doc="The number of trials in each group.")
    successes: int = field(doc="The number of successes in each group.")
    share: Number = field(doc="The proportion in each group.")


@dataclass(frozen=True)
class ProportionValues:
    """The values that templates can print."""

    n: int = field(doc=TEST_VALUES["n"])
    p_value: Number = field(doc=TEST_VALUES["p_value"])
    significant: bool = field(doc=TEST_VALUES["significant"])
    successes: int = field(doc="The number of successes in all.")
    estimate: Number = field(doc="The proportion, or the other level's minus the reference's.")
    std_error: Number | None = field(
        doc="The standard error, printed in percentage points; for a score test, under the null "
        "hypothesis."
    )
    statistic: float = field(doc="z, or for an exact test the count that it judges.")
    chi_square: float | None = field(
        doc="z squared, which R's prop.test reports; empty for an exact test."
    )
    conf_low: Number = field(doc="The lower confidence limit.")
    conf_high: Number = field(doc="The upper confidence limit.")
    p: Number | None = field(doc="The single proportion under the null hypothesis.")
    exact: bool = field(doc="Whether the test is exact.")
    paired: bool = field(doc="Whether the outcomes are paired.")
    effect_size: float = field(doc="Cohen's h.")
    relative_risk: float | None = field(
        doc="The other level's proportion over the reference's, if defined."
    )
    odds_ratio: float | None = field(
        doc="The sample odds ratio of two independent groups, if defined."
    )
    groups: dict[str, GroupValues]


@KIND.values
def _build_values(test: ProportionTest, context: StepContext) -> ProportionValues:
    counts, statistic = test.counts, test["statistic"]
    format_estimate = format_percent if test.p else PERCENTAGE_POINTS.format_value
    reference, other = counts.shares[0], counts.shares[-1]
    has_odds = not test.p and not counts.pairs and reference > 0 and other < 1
    groups = zip(counts.labels, counts.successes, counts.trials, strict=True)
    return ProportionValues(
        n=counts.trials[0] if counts.pairs else sum(counts.trials),
        p_value=format_p_value(test["p_value"], context.alpha),
        significant=test["p_value"] < context.alpha,
        successes=sum(counts.successes),
        estimate=format_estimate(test["estimate"]),
        std_error=test.estimate.format_std_error() if "std_error" in test.table else None,
        statistic=round(statistic) if test.is_exact else statistic,
        chi_square=None if test.is_exact else statistic**2,
        conf_low=format_estimate(test["conf_low"]),
        conf_high=format_estimate(test["conf_high"]),
        p=format_percent(test.p) if test.p else None,
        exact=test.is_exact,
        paired=bool(counts.pairs),
        effect_size=test.cohens_h,
        relative_risk=test.relative_risk,
        odds_ratio=other * (1 - reference) / (reference * (1 - other)) if has_odds else None,
        groups={key: GroupValues(n, k, format_percent(k / n)) for key, k, n in groups},
    )


@KIND.product
def _build_intervals(test: ProportionTest, context: StepContext) -> Intervals:
    return build_test_intervals(
        test.table,
        test.options.alternative,
        context,
        quantity=test.counts.quantity_key,
        sample_key=test.counts.rows.sample_key if test.counts.rows else "",
        outcome=test.counts.success_level,
        phrase=describe_estimand(test),
        key="exact" if test.is_exact else "score",
        method=test.interval_name,
        null=None if test.p else 0.0,
    )
