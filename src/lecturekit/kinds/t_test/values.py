"""The values of `t_test`, and its interval for `compare`."""

from dataclasses import dataclass, field

from lecturekit.inference.comparisons import hypotheses
from lecturekit.inference.comparisons.hypotheses import TEST_VALUES
from lecturekit.inference.comparisons.sample_outputs import GroupValues, build_group_values
from lecturekit.inference.intervals import Intervals
from lecturekit.kinds.t_test.compute import TTest
from lecturekit.kinds.t_test.options import KIND
from lecturekit.kinds.t_test.sentences import describe_quantity
from lecturekit.results.numbers import Count, Number
from lecturekit.results.quantities import Scale
from lecturekit.runtime.context import StepContext

_INTERVAL_NAMES = {"one": "t", "paired": "paired t", "welch": "Welch t", "pooled": "pooled t"}


@dataclass(frozen=True)
class TTestValues:
    """The values that templates can print."""

    n: int = field(doc=TEST_VALUES["n"])
    p_value: Number = field(doc=TEST_VALUES["p_value"])
    significant: bool = field(doc=TEST_VALUES["significant"])
    estimate: Number = field(
        doc="The mean, or the difference: the other level minus the reference."
    )
    std_error: Number = field(doc="The standard error of the estimate.")
    statistic: float = field(doc="t.")
    df: Count | Number = field(doc="The degrees of freedom.")
    conf_low: Number | None = field(
        doc="The lower confidence limit; empty if `alternative` is `less`."
    )
    conf_high: Number | None = field(
        doc="The upper confidence limit; empty if `alternative` is `greater`."
    )
    mu: Number = field(doc="The value under the null hypothesis.")
    effect_size: float = field(doc="Cohen's d: the estimate minus `mu`, in standard deviations.")
    paired: bool = field(doc="Whether the test is paired.")
    groups: dict[str, GroupValues]


@KIND.values
def _build_values(test: TTest, context: StepContext) -> TTestValues:
    samples, row = test.samples, test.row
    limits = hypotheses.build_limit_values(row["conf_low"], row["conf_high"], samples.unit)
    return TTestValues(
        n=samples.n,
        **hypotheses.build_verdict_values(row["p_value"], context),
        estimate=test.estimate.format_estimate(),
        std_error=test.estimate.format_std_error(),
        statistic=row["statistic"],
        df=hypotheses.format_degrees(row["df"]),
        conf_low=limits["conf_low"],
        conf_high=limits["conf_high"],
        mu=test.mu,
        effect_size=row["effect_size"],
        paired=samples.matched,
        groups=build_group_values(samples),
    )


@KIND.product
def _build_intervals(test: TTest, context: StepContext) -> Intervals:
    return hypotheses.build_test_intervals(
        test.table,
        test.alternative,
        context,
        quantity=test.samples.build_quantity_key("mean"),
        sample_key=test.samples.rows.sample_key,
        phrase=describe_quantity(test.samples),
        key="t",
        method=_INTERVAL_NAMES[test.variant],
        scale=Scale(test.samples.unit),
        null=None if test.variant == "one" else 0.0,
    )
