"""The figures of `t_test`."""

from lecturekit.charts.spec import ChartSpec
from lecturekit.inference.comparisons.hypotheses import build_null_chart
from lecturekit.inference.comparisons.sample_outputs import build_groups_chart
from lecturekit.kinds.t_test.compute import TTest
from lecturekit.kinds.t_test.options import KIND
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.families import make_distribution


@KIND.figure("groups")
def _build_groups_figure(test: TTest, context: StepContext) -> ChartSpec:
    """Box plots of the samples, or of the paired differences."""
    return build_groups_chart(test.samples, context, means=True, mu=float(test.mu))


@KIND.figure("null")
def _build_null_figure(test: TTest, context: StepContext) -> ChartSpec:
    """The t distribution, with the p-value shaded."""
    row = test.row
    null = make_distribution("t", df=row["df"])
    return build_null_chart(null, "t", row["statistic"], test.alternative, row["p_value"], context)
