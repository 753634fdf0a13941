"""The values of `contingency`, and the odds ratio's interval for later steps."""

from dataclasses import dataclass, field

from lecturekit.inference.comparisons.hypotheses import (
    TEST_VALUES,
    build_limit_values,
    build_test_intervals,
    replace_non_finite,
)
from lecturekit.inference.intervals import Intervals
from lecturekit.kinds.contingency.compute import ContingencyTest
from lecturekit.kinds.contingency.options import KIND
from lecturekit.kinds.contingency.sentences import describe_odds_ratio
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.results.numbers import Number, format_p_value
from lecturekit.runtime.context import StepContext


@dataclass(frozen=True)
class FisherValues:
    """The values of a 2 by 2 table."""

    estimate: float | None = field(doc="The conditional odds ratio; empty if it is unbounded.")
    conf_low: Number | None = field(doc="Its lower confidence limit.")
    conf_high: Number | None = field(doc="Its upper confidence limit; empty if it is unbounded.")
    p_value: Number = field(doc="The p-value of Fisher's exact test.")
    significant: bool = field(doc="Whether that is below `alpha`.")


@dataclass(frozen=True)
class ContingencyValues:
    """The values that templates can print."""

    n: int = field(doc="The number of independent observations.")
    p_value: Number = field(doc=TEST_VALUES["p_value"])
    significant: bool = field(
        doc="Whether the p-value is below `alpha`; in a ranking, any adjusted one."
    )
    statistic: float = field(doc="Pearson's chi-square.")
    df: int = field(doc="The degrees of freedom.")
    chi_square_p_value: Number = field(
        doc="The p-value from the chi-square curve, whatever the method."
    )
    effect_size: float = field(doc="Cramér's V, or Cohen's w for goodness of fit.")
    cramers_v: float | None = field(doc="Cramér's V, for two variables.")
    min_expected: float = field(doc="The smallest expected count.")
    small_expected: bool = field(doc="Whether any expected count is below 5.")
    two_by_two: bool = field(doc="Whether the table is 2 by 2, and so has the `fisher` outputs.")
    fisher: FisherValues | Absent
    ranked: tuple[str, ...] | Absent = field(
        doc="In a ranking, the columns of `x` from the strongest evidence down."
    )
    n_significant: int | Absent = field(
        doc="In a ranking, how many are significant after Holm's adjustment."
    )


@KIND.values
def _build_values(test: ContingencyTest, context: StepContext) -> ContingencyValues:
    table, ranking, alpha = test.table, test.ranking, context.alpha
    fisher: FisherValues | Absent = ABSENT
    if test.fisher is not None:
        row = test.fisher.iloc[0]
        fisher = FisherValues(
            estimate=replace_non_finite(row["estimate"]),
            **build_limit_values(row["conf_low"], row["conf_high"]),
            p_value=format_p_value(row["p_value"], alpha),
            significant=bool(row["p_value"] < alpha),
        )
    return ContingencyValues(
        n=table.n,
        p_value=format_p_value(test["p_value"], alpha),
        significant=bool(ranking.significant_columns) if ranking else test["p_value"] < alpha,
        statistic=test["statistic"],
        df=int(test["df"]),
        chi_square_p_value=format_p_value(test.chi_square_p_value, alpha),
        effect_size=test["effect_size"],
        cramers_v=test["effect_size"] if table.row_margin else None,
        min_expected=table.expected.min(),
        small_expected=table.small_expected_count > 0,
        two_by_two=table.is_2_by_2,
        fisher=fisher,
        ranked=tuple(ranking.tests) if ranking else ABSENT,
        n_significant=len(ranking.significant_columns) if ranking else ABSENT,
    )


@KIND.product
def _build_intervals(test: ContingencyTest, context: StepContext) -> Intervals:
    row_margin, column_margin = test.table.row_margin, test.table.column_margin
    if test.fisher is None or row_margin is None:
        return Intervals()
    return build_test_intervals(
        test.fisher,
        test.alternative,
        context,
        quantity=f"odds_ratio:{column_margin.label}:by:{row_margin.label}",
        sample_key=test.table.rows.sample_key if test.table.rows else "",
        phrase=describe_odds_ratio(row_margin, column_margin),
        key="fisher",
        method="exact conditional",
        null=1.0,
    )
