"""The tables of `rank_test`."""

from lecturekit.inference.comparisons import hypotheses
from lecturekit.inference.comparisons.pairwise import build_pair_columns
from lecturekit.inference.comparisons.sample_outputs import build_groups_table
from lecturekit.kinds.rank_test.compute import OmnibusTest, RankTest, WilcoxonTest
from lecturekit.kinds.rank_test.options import KIND
from lecturekit.kinds.rank_test.sentences import describe_method, describe_shift
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("groups")
def _build_groups_table(test: RankTest) -> TableSpec:
    """The size and quartiles of each sample."""
    return build_groups_table(test.samples, quartiles=True)


@KIND.table("test")
def _build_wilcoxon_table(test: WilcoxonTest, context: StepContext) -> TableSpec:
    """The test."""
    samples = test.samples
    footnote = f"V is the sum of the ranks of the {samples.noun}s above {test.mu}, as in R."
    if samples.design == "two":
        _, other = map(samples.describe_sample, samples.labels)
        relation = f"higher by more than {test.mu}" if test.mu else "the higher"
        footnote = (
            f"W counts the pairs in which the value {other} is {relation}, with ties as half."
        )
    if test.is_exact:
        footnote += " The p-value is exact."
    else:
        footnote += (
            " The p-value is from the normal approximation, allowing for ties, "
            f"{'with' if test.has_correction else 'without'} a continuity correction."
        )
    z_heading = {} if test.is_exact else {"z": "z"}
    return hypotheses.build_result_table(
        describe_method(test),
        test.table,
        {"statistic": test.symbol, **z_heading, "effect_size": "Rank-biserial r"},
        context,
        side=test.alternative,
        footnote=footnote,
    )


@KIND.table("test", listing="omnibus_table")
def _build_omnibus_table(test: OmnibusTest, context: StepContext) -> TableSpec:
    return hypotheses.build_result_table(
        describe_method(test),
        test.table,
        {
            "statistic": test.symbol,
            "df": ColumnFormat("df", hypotheses.format_degrees),
            "effect_size": ColumnFormat(
                "Kendall’s W" if test.samples.matched else "ε²", decimals=3
            ),
        },
        context,
        footnote="The statistic allows for ties.",
    )


@KIND.table("shift")
def _build_shift_table(test: WilcoxonTest, context: StepContext) -> TableSpec | None:
    """For numbers in one or two samples, the Hodges-Lehmann estimate."""
    if test.shift is None:
        return None
    samples, unit = test.samples, test.samples.unit.name
    shifts = f"the averages of every two {samples.noun}s"
    if samples.design == "two":
        shifts = "the differences between a value of one group and a value of the other"
    return hypotheses.build_result_table(
        f"the Hodges–Lehmann estimate of {describe_shift(samples)}",
        test.shift,
        {"estimate": "Estimate" + (f" ({unit})" if unit else "")},
        context,
        side=test.alternative,
        limits=ColumnFormat("") if test.has_limits else None,
        footnote=f"It is the median of {shifts}.",
    )


@KIND.table("comparisons")
def _build_comparisons_table(test: OmnibusTest, context: StepContext) -> TableSpec:
    """For three or more groups, Dunn's test of each pair."""
    return TableSpec(
        "Dunn’s comparison of each pair of groups.",
        test.pairs,
        {
            **build_pair_columns(test.samples.labels),
            "estimate": "Difference in mean rank",
            "statistic": "z",
            "p_value": hypotheses.make_p_value_column(context, "Adjusted p"),
        },
        "Holm’s adjustment allows for the number of comparisons.",
    )
