"""The values of `correlation`."""

from dataclasses import dataclass, field

import pandas as pd

from lecturekit.kinds.correlation.compute import CorrelationMatrix, PairCorrelation
from lecturekit.kinds.correlation.options import KIND
from lecturekit.prose.descriptions import format_correlation
from lecturekit.results.numbers import format_p_value, format_percent
from lecturekit.runtime.context import StepContext


@dataclass(frozen=True)
class PairValues:
    """The values of one pair."""

    n: int = field(doc="The number of rows.")
    estimate: float = field(doc="The correlation of the pair.")
    r: float = field(doc="The same as `estimate`.")
    r_squared: float = field(doc="Its square.")
    covariance: float = field(doc="The sample covariance, with divisor n − 1.")
    sd_x: float = field(doc="The standard deviation of `x`.")
    sd_y: float = field(doc="The standard deviation of `y`.")
    statistic: float | None = field(doc="t for Pearson's method, and R's S for Spearman's.")
    df: float | None = field(doc="The degrees of freedom of t.")
    p_value: float = field(doc="The p-value for no correlation.")
    conf_low: float | None = field(doc="The lower confidence limit.")
    conf_high: float | None = field(doc="The upper confidence limit.")
    significant: bool = field(doc="Whether the p-value is below alpha.")
    positive: bool = field(doc="Whether the correlation is above 0.")
    curved: bool = field(doc="Whether the points follow a clear curve.")


@dataclass(frozen=True)
class GroupValues:
    """The values of one level of `by`."""

    n: int = field(doc="With `by`, each group's size.")
    estimate: float = field(doc="Each group's correlation.")
    p_value: float = field(doc="Each group's p-value.")


@dataclass(frozen=True)
class GroupingValues:
    """The values that exist with `by`."""

    groups: dict[str, GroupValues]
    within: float = field(doc="The average of the groups' correlations, weighted by size.")
    reverses_within_groups: bool = field(
        doc="Whether every group's sign is opposite to the overall one, with neither the overall "
        "nor the average correlation negligible."
    )
    weakens_within_groups: bool = field(
        doc="Whether, short of that, every group's correlation is under 70% of the overall one "
        "in size."
    )
    group_effect: str = field(
        doc="The same comparison, allowing for chance: `reverses`, `opposes` (groups differ in "
        "sign), `weakens`, `strengthens`, `agrees`, `varies` or `unclear`."
    )


@dataclass(frozen=True)
class StrongestPairValues:
    """The pair with the largest absolute correlation."""

    x: str = field(doc="The first column of the strongest pair.")
    y: str = field(doc="Its second column.")
    estimate: float = field(doc="Its correlation.")


@dataclass(frozen=True)
class MatrixValues:
    """The values of a matrix."""

    n: int = field(doc="The number of rows.")
    matrix: dict[str, dict[str, float | None]] = field(
        doc="In a matrix, the correlation of two columns."
    )
    strongest: StrongestPairValues


@KIND.values
def _build_pair_values(pair: PairCorrelation, context: StepContext) -> PairValues:
    r = format_correlation(pair.estimate)
    low, high = map(pair.test.get_statistic, ("conf_low", "conf_high"))
    return PairValues(
        n=pair.rows.n,
        estimate=r,
        r=r,
        r_squared=format_percent(r**2),
        covariance=pair.covariance,
        sd_x=pair.sd_x,
        sd_y=pair.sd_y,
        statistic=pair.test.get_statistic("statistic"),
        df=pair.test.get_statistic("df"),
        p_value=format_p_value(pair.p_value, context.alpha),
        conf_low=None if low is None else format_correlation(low),
        conf_high=None if high is None else format_correlation(high),
        significant=pair.p_value < context.alpha,
        positive=r > 0,
        curved=pair.association.curved,
    )


@KIND.values
def _build_grouping_values(pair: PairCorrelation, context: StepContext) -> GroupingValues | None:
    if not (grouping := pair.grouping):
        return None
    groups = {
        label: GroupValues(
            test.n,
            format_correlation(test.statistics["estimate"]),
            format_p_value(test.statistics["p_value"], context.alpha),
        )
        for label, test in pair.group_tests.items()
        if label in grouping.estimates
    }
    effect = grouping.classify_effect(context.alpha)
    within = format_correlation(grouping.weighted_mean)
    return GroupingValues(groups, within, grouping.reverses, grouping.weakens, effect)


@KIND.values
def _build_matrix_values(result: CorrelationMatrix) -> MatrixValues:
    matrix: dict[str, dict[str, float | None]] = {
        variable.name: {variable.name: format_correlation(1)} for variable in result.variables
    }
    for x, y, _, r in result.pairs.itertuples(index=False):
        matrix[x][y] = matrix[y][x] = None if pd.isna(r) else format_correlation(r)
    x, y, _, r = result.pairs.iloc[0]
    return MatrixValues(result.rows.n, matrix, StrongestPairValues(x, y, format_correlation(r)))
