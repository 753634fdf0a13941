"""Runs the one-way analysis of independent groups, or the tests of a model's terms."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.comparisons.samples import Samples, read_samples
from lecturekit.inference.models.model import FittedModel
from lecturekit.kinds.anova.options import KIND, AnovaOptions
from lecturekit.kinds.anova.term_tests import TermTests, run_term_tests
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions import studentised_range
from lecturekit.stats.hypothesis_tests import anova


@dataclass(frozen=True, eq=False, kw_only=True)
class OneWayAnova:
    """The tests of the means of independent groups."""

    samples: Samples
    table: pd.DataFrame = field(doc="The rows between the groups and within them.")
    welch: pd.DataFrame | None = field(doc="Welch's test, unless a group is constant.")
    tukey: pd.DataFrame
    comparisons: pd.DataFrame = field(doc="`tukey` if `is_pooled`, or else Games and Howell's.")
    is_pooled: bool = field(doc="Whether the conclusion rests on the classical test.")
    is_automatic: bool = field(doc="Whether `equal_variance` was left to the data.")
    constant_groups: list[str]

    @property
    def classical_test(self) -> dict[Any, Any]:
        """The classical test's `statistic`, `df`, `df_resid` and `p_value`."""
        between, within = self.table.to_dict("records")
        return between | {"df_resid": within["df"]}

    @property
    def test(self) -> dict[Any, Any]:
        """The same columns of the test on which the conclusion rests."""
        if self.is_pooled or self.welch is None:
            return self.classical_test
        return self.welch.to_dict("records")[0]

    @property
    def eta_squared(self) -> float:
        """The share of the total sum of squares that lies between the groups."""
        return float(self.table["sum_sq"][0] / self.table["sum_sq"].sum())

    @property
    def omega_squared(self) -> float:
        """The less biased version of `eta_squared`, truncated at 0."""
        between, within = self.table.to_dict("records")
        excess = between["sum_sq"] - between["df"] * within["mean_sq"]
        return max(float(excess / (self.table["sum_sq"].sum() + within["mean_sq"])), 0.0)


@KIND.compute
def _compute_anova(options: AnovaOptions, context: StepContext) -> OneWayAnova | TermTests:
    if options.model is not None:
        model = context.get_product(options.model, FittedModel, "a regression")
        return run_term_tests(model, options.type or "II")
    samples = read_samples(context, str(options.column), options.by)
    values, equal_variance = samples.values, options.equal_variance
    constant_groups = [key for key in values if not samples.has_variation(values[key])]
    _check_groups(samples, constant_groups, equal_variance)
    if equal_variance is None:
        equal_variance = bool(constant_groups) or not samples.has_unequal_spread
    tukey = _compare_means(samples, context.level, is_pooled=True)
    return OneWayAnova(
        samples=samples,
        table=anova.run_one_way_anova(values, str(options.by)),
        welch=None if constant_groups else anova.run_welch_anova(values),
        tukey=tukey,
        comparisons=tukey
        if equal_variance
        else _compare_means(samples, context.level, is_pooled=False),
        is_pooled=equal_variance,
        is_automatic=options.equal_variance is None,
        constant_groups=constant_groups,
    )


def _check_groups(
    samples: Samples, constant_groups: list[str], equal_variance: bool | None
) -> None:
    if samples.matched:
        raise UnsupportedDataError(
            f"The same individuals appear at every level of {samples.grouping}, but a one-way "
            "analysis of variance needs independent groups.",
            "Use `t_test` for two levels, `rank_test` (Friedman's test) for more, or `anova` of a "
            "`regression`, which allows for the repeated measures.",
        )
    if len(constant_groups) == len(samples.values):
        raise UnsupportedDataError("The values do not vary within any group, so F is undefined.")
    if constant_groups and equal_variance is False:
        raise UnsupportedDataError(
            "Welch’s test needs the spread of every group, but there is none "
            f"{samples.describe_sample(constant_groups[0])}.",
            "Leave that group out with `where`, or use `rank_test`.",
            option="equal_variance",
        )


def _compare_means(samples: Samples, level: float, *, is_pooled: bool) -> pd.DataFrame:
    """Return simultaneous intervals by Tukey's method, or by Games and Howell's."""
    pairs = anova.compute_pairwise_differences(samples.values, pooled=is_pooled)
    estimate, scale, df = pairs["estimate"], pairs["std_error"] / np.sqrt(2), pairs["df"]
    group_count = len(samples.labels)
    margin = studentised_range.compute_critical_value(level, group_count, df) * scale
    return pairs.assign(
        conf_low=estimate - margin,
        conf_high=estimate + margin,
        p_value=studentised_range.compute_upper_tail(estimate.abs() / scale, group_count, df),
    )
