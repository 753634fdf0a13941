"""The tables of `t_test`."""

from lecturekit.inference.comparisons.hypotheses import build_result_table, format_degrees
from lecturekit.inference.comparisons.sample_outputs import build_groups_table
from lecturekit.kinds.t_test.compute import TTest
from lecturekit.kinds.t_test.options import KIND
from lecturekit.kinds.t_test.sentences import describe_method
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_VARIANCE_FOOTNOTES = {
    "welch": " Each group keeps its own variance, as in R by default; SciPy pools them by default.",
    "pooled": " The two groups are assumed to have the same variance.",
}


@KIND.table("groups")
def _build_groups_table(test: TTest) -> TableSpec:
    """The size, centre and spread of each sample."""
    return build_groups_table(test.samples)


@KIND.table("test")
def _build_test_table(test: TTest, context: StepContext) -> TableSpec:
    """The test."""
    unit = test.samples.unit.name
    heading = {"one": "Mean", "paired": "Mean difference"}.get(test.variant, "Difference")
    contrast = "" if test.variant == "one" else f"The difference is {test.samples.contrast}."
    return build_result_table(
        describe_method(test),
        test.table,
        {
            "estimate": heading + (f" ({unit})" if unit else ""),
            "std_error": "Standard error",
            "statistic": "t",
            "df": ColumnFormat("df", format_degrees),
        },
        context,
        side=test.alternative,
        limits=ColumnFormat(""),
        footnote=contrast + _VARIANCE_FOOTNOTES.get(test.variant, ""),
    )
