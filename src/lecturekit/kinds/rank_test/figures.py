"""The figures of `rank_test`."""

from lecturekit.charts.plots.diverging import build_diverging_chart, select_responses
from lecturekit.charts.spec import INK, LIGHT_GREY, ChartSpec, gg
from lecturekit.inference.comparisons.hypotheses import build_null_chart
from lecturekit.inference.comparisons.sample_outputs import build_groups_chart
from lecturekit.kinds.rank_test.compute import OmnibusTest, RankTest, WilcoxonTest
from lecturekit.kinds.rank_test.options import KIND
from lecturekit.results.numbers import Count, format_p_value
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.families import make_distribution
from lecturekit.stats.hypothesis_tests import ranks


@KIND.figure("groups")
def _build_groups_figure(test: RankTest, context: StepContext) -> ChartSpec:
    """Box plots of the samples or paired differences; diverging bars if ordinal."""
    samples = test.samples
    if test.has_diverging_bars:
        responses = select_responses((samples.column,), samples.by, context)
        return build_diverging_chart(responses, context.colours)
    return build_groups_chart(samples, context, means=False, mu=float(test.mu))


@KIND.figure("null")
def _build_wilcoxon_null_figure(test: WilcoxonTest, context: StepContext) -> ChartSpec:
    """The null distribution, with the p-value shaded."""
    if test.is_exact:
        return _build_exact_chart(test, context)
    null, row = make_distribution("normal"), test.row
    return build_null_chart(null, "z", row["z"], test.alternative, row["p_value"], context)


@KIND.figure("null", listing="omnibus_null_figure")
def _build_omnibus_null_figure(test: OmnibusTest, context: StepContext) -> ChartSpec:
    row = test.row
    null = make_distribution("chi_square", df=float(row["df"]))
    return build_null_chart(null, test.symbol, row["statistic"], "greater", row["p_value"], context)


def _build_exact_chart(test: WilcoxonTest, context: StepContext) -> ChartSpec:
    if test.samples.design == "two":
        null = ranks.compute_rank_sum_distribution(*test.sizes)
    else:
        null = ranks.compute_signed_rank_distribution(*test.sizes)
    x, observed, symbol = null["x"], int(test.statistic), test.symbol
    low, high = {
        "two-sided": sorted((observed, int(x.max()) - observed)),
        "greater": [-1, observed],
        "less": [observed, len(x)],
    }[test.alternative]
    style = {"width": 0.8 if len(x) <= 80 else 1, "raster": len(x) > 300}
    parts = [
        gg.geom_col(fill=LIGHT_GREY, **style),
        gg.geom_col(data=null[(x <= low) | (x >= high)], fill=context.colours.accent, **style),
        gg.geom_vline(xintercept=observed, linetype="dashed", color=INK),
        gg.labs(x=f"{symbol} statistic", y="Probability"),
    ]
    key = (
        f"Values at least as extreme as the observed {test.statistic} (the dashed line) are "
        "highlighted"
    )
    p_value = format_p_value(test.row["p_value"], context.alpha).stated
    caption = f"The exact distribution of {symbol} if the null hypothesis were true. {key}."
    alt = f"Symmetric bars from 0 to {Count(x.max())}, with {test.statistic} marked ({p_value})."
    return ChartSpec(caption, alt, null, gg.aes("x", "height"), parts, height=3.1)
