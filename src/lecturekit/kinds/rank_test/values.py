"""The values of `rank_test`, and its interval for `compare`."""

from dataclasses import dataclass, field, replace

from lecturekit.inference.comparisons import hypotheses
from lecturekit.inference.comparisons.hypotheses import TEST_VALUES
from lecturekit.inference.comparisons.sample_outputs import GroupValues, build_group_values
from lecturekit.inference.intervals import Intervals
from lecturekit.kinds.rank_test.compute import RankTest, WilcoxonTest
from lecturekit.kinds.rank_test.options import KIND
from lecturekit.kinds.rank_test.sentences import describe_shift
from lecturekit.results.numbers import Count, Number, format_percent
from lecturekit.results.quantities import Scale
from lecturekit.runtime.context import StepContext


@dataclass(frozen=True, kw_only=True)
class RankTestValues:
    """The values that templates can print."""

    n: int = field(doc=TEST_VALUES["n"])
    p_value: Number = field(doc=TEST_VALUES["p_value"])
    significant: bool = field(doc=TEST_VALUES["significant"])
    statistic: float = field(
        doc="V, the sum of positive ranks; W, for the other level; or chi-square."
    )
    z: float | None = field(default=None, doc="The statistic of one or two samples, standardised.")
    df: Count | Number | None = field(
        default=None, doc="The degrees of freedom, for three or more groups."
    )
    exact: bool = field(default=False, doc="Whether the p-value is exact.")
    estimate: Number | None = field(
        default=None, doc="The Hodges-Lehmann shift or centre; empty for an ordinal item."
    )
    conf_low: Number | None = field(
        default=None, doc="Its lower confidence limit, if there is one."
    )
    conf_high: Number | None = field(
        default=None, doc="Its upper confidence limit, if there is one."
    )
    mu: Number | None = field(default=None, doc="The value under the null hypothesis.")
    effect_size: float = field(doc="The rank-biserial correlation, epsilon squared or Kendall's W.")
    superiority: Number | None = field(
        default=None, doc="For two groups, how often the other level's value is the higher."
    )
    paired: bool = field(doc="Whether the samples are matched.")
    groups: dict[str, GroupValues]


@KIND.values
def _build_values(test: RankTest, context: StepContext) -> RankTestValues:
    samples, row = test.samples, test.row
    values = RankTestValues(
        n=samples.n,
        **hypotheses.build_verdict_values(row["p_value"], context),
        statistic=row["statistic"],
        effect_size=row["effect_size"],
        paired=samples.matched,
        groups=build_group_values(samples),
    )
    if not isinstance(test, WilcoxonTest):
        return replace(values, df=hypotheses.format_degrees(row["df"]))
    if samples.design == "two":
        values = replace(values, superiority=format_percent((row["effect_size"] + 1) / 2))
    if shift := test.estimate:
        low, high = hypotheses.build_limit_values(shift.low, shift.high, samples.unit).values()
        values = replace(values, estimate=shift.format_estimate(), conf_low=low, conf_high=high)
    return replace(values, statistic=test.statistic, z=row["z"], exact=test.is_exact, mu=test.mu)


@KIND.product
def _build_intervals(test: WilcoxonTest, context: StepContext) -> Intervals:
    if test.shift is None:
        return Intervals()
    return hypotheses.build_test_intervals(
        test.shift,
        test.alternative,
        context,
        quantity=test.samples.build_quantity_key("shift"),
        sample_key=test.samples.rows.sample_key,
        phrase=describe_shift(test.samples),
        key="rank",
        method="Hodges–Lehmann",
        scale=Scale(test.samples.unit),
        null=None if test.samples.design == "one" else 0.0,
    )
