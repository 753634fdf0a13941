"""The options of `rank_test`."""

from lecturekit.inference.comparisons.samples import ComparisonOptions, check_comparison
from lecturekit.kinds.framework.kind import Kind


class RankOptions(ComparisonOptions):
    """The options of `rank_test`."""

    exact: bool | None = None
    """Whether the p-value of one or two samples is exact. By default, as in R, it is if each
    sample has fewer than 50 values and there are no ties or zeros."""
    correction: bool = True
    """The continuity correction of the normal approximation, as in R."""


KIND = Kind(
    "rank_test",
    RankOptions,
    summary="A test of ranks: signed ranks for one sample or pairs, Mann-Whitney for two groups, "
    "Kruskal-Wallis for more, and Friedman for more that are matched.",
    section=(
        *(
            "finding",
            "hypotheses",
            "tables.groups",
            "figures.groups",
            "tables.test",
            "figures.null",
        ),
        *("discussion", "tables.shift", "tables.comparisons", "comparisons"),
    ),
)
KIND.check(check_comparison)
