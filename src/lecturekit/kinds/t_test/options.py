"""The options of `t_test`."""

from lecturekit.inference.comparisons.samples import ComparisonOptions, check_comparison
from lecturekit.kinds.framework.kind import Kind


class TTestOptions(ComparisonOptions):
    """The options of `t_test`."""

    equal_variance: bool = False
    """Pools the variances of two independent groups, in place of Welch's test."""


KIND = Kind(
    "t_test",
    TTestOptions,
    summary="A t test of one mean, of two groups (Welch's or pooled) or of pairs, with its "
    "interval and effect size.",
    section=(
        *("finding", "hypotheses", "tables.groups", "figures.groups", "formula"),
        *("tables.test", "figures.null", "discussion"),
    ),
)
KIND.check(check_comparison)
