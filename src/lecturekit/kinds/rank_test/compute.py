"""Chooses and runs the test of ranks that suits the samples."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from lecturekit.charts.plots.diverging import can_draw_diverging_bars
from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.comparisons.hypotheses import Estimate
from lecturekit.inference.comparisons.samples import Samples, read_samples
from lecturekit.kinds.rank_test.options import KIND, RankOptions
from lecturekit.results.numbers import Count, Number, format_amount, format_fixed
from lecturekit.results.quantities import Scale
from lecturekit.runtime.context import StepContext
from lecturekit.stats.hypothesis_tests import hodges_lehmann, ranks

_MAX_EXACT_SIZE = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class RankTest:
    """The fields that all tests of ranks have."""

    samples: Samples
    mu: Number
    alternative: str
    table: pd.DataFrame = field(doc="One row, with `statistic`, `p_value` and `effect_size`.")
    symbol: str = field(doc="The statistic's symbol.")

    @cached_property
    def row(self) -> pd.Series:
        """The only row of `table`."""
        return self.table.iloc[0]

    @property
    def has_diverging_bars(self) -> bool:
        """Whether the samples are independent answers on a scale short enough for such bars."""
        samples = self.samples
        return (
            samples.variable.is_categorical
            and not samples.matched
            and can_draw_diverging_bars(len(samples.variable.scores), len(samples.labels))
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class OmnibusTest(RankTest):
    """The Kruskal-Wallis or Friedman test of three or more samples."""

    pairs: pd.DataFrame = field(doc="Dunn's test of each pair.")
    mean_ranks: pd.Series = field(doc="By level of `by`.")


@dataclass(frozen=True, eq=False, kw_only=True)
class WilcoxonTest(RankTest):
    """The signed-rank test of one sample or of pairs, or the rank-sum test of two groups."""

    sizes: list[int] = field(doc="The number of ranked values in each of `samples.operands`.")
    deviations: np.ndarray = field(doc="For signed ranks, the non-zero differences from `mu`.")
    has_ties: bool = field(doc="Whether there are ties or zeros.")
    is_exact: bool
    has_correction: bool
    shift: pd.DataFrame | None = field(doc="The Hodges-Lehmann estimate, unless ordinal.")

    @property
    def statistic(self) -> Number:
        """V or W, which is a multiple of a half."""
        value = self.row["statistic"]
        return Number(value, format_fixed(value, 1 if value % 1 else 0))

    @property
    def estimate(self) -> Estimate | None:
        """The contents of `shift`."""
        if self.shift is None:
            return None
        estimate, low, high = self.shift.iloc[0]
        scale, side = Scale(self.samples.unit), self.alternative
        return Estimate(
            estimate=estimate, scale=scale, low=low, high=high, null=float(self.mu), side=side
        )

    @property
    def has_limits(self) -> bool:
        """Whether `shift` has a confidence interval, which very small samples do not allow."""
        shift = self.shift
        return shift is not None and bool(shift[["conf_low", "conf_high"]].notna().any(axis=None))

    @property
    def has_exact_limits(self) -> bool:
        """Whether the confidence limits come from the exact null distribution."""
        return max(map(len, self.samples.values.values())) < hodges_lehmann.EXACT_SIZE_LIMIT

    @cached_property
    def rounding_decimals(self) -> int | None:
        """The decimals at which a listing finds the ties of `deviations`; None if it needs none."""
        unrounded = (self.samples.operands[0] - float(self.mu)).abs()
        if unrounded[unrounded > 0].nunique() == len(np.unique(np.abs(self.deviations))):
            return None
        return 10 - math.ceil(math.log10(unrounded.max()))


@KIND.compute
def _compute_rank_test(options: RankOptions, context: StepContext) -> RankTest:
    samples = read_samples(
        context, options.column, options.by, options.paired_with, options.reference, is_ranked=True
    )
    mu = format_amount(samples.get_null_value(options.mu), samples.unit)
    if samples.design == "several":
        return _run_omnibus_test(samples, mu, options)
    return _run_wilcoxon_test(samples, mu, options, context.level)


def _run_omnibus_test(samples: Samples, mu: Number, options: RankOptions) -> OmnibusTest:
    for name in ("mu", "alternative", "exact", "correction"):
        if getattr(options, name) != RankOptions.model_fields[name].default:
            raise UnsupportedDataError(
                f"`{name}` is for one or two samples, but there are {Count(len(samples.labels))}.",
                "Remove it, or keep two groups with `where`.",
                option=name,
            )
    matched = samples.matched
    ranked = (ranks.rank_within_subjects if matched else ranks.rank_pooled_samples)(samples.values)
    if ranked.nunique() == 1:
        raise _build_tie_error(matched)
    return OmnibusTest(
        samples=samples,
        mu=mu,
        alternative=options.alternative,
        table=ranks.run_mean_ranks_test(ranked, matched=matched),
        symbol="χ²" if matched else "H",
        pairs=ranks.run_dunn_tests(ranked, matched=matched),
        mean_ranks=ranked.groupby(level=0, sort=False).mean(),
    )


def _build_tie_error(is_matched: bool) -> UnsupportedDataError:
    scope = " of the same individual" if is_matched else ""
    return UnsupportedDataError(
        f"Every value is tied with every other{scope}, so there is no order to test."
    )


def _run_wilcoxon_test(
    samples: Samples, mu: Number, options: RankOptions, level: float
) -> WilcoxonTest:
    operands, side, deviations = samples.operands, options.alternative, np.empty(0)
    if samples.design == "two":
        other, reference = operands
        distinct_count = len(np.unique(np.concatenate([other - float(mu), reference])))
        if distinct_count == 1:
            raise _build_tie_error(is_matched=False)
        sizes, has_ties = [len(other), len(reference)], distinct_count < samples.n
        is_exact = _choose_exact(sizes, has_ties, options.exact)
        table = ranks.run_rank_sum_test(
            other, reference, float(mu), side, is_exact, options.correction
        )
    else:
        deviations = ranks.compute_nonzero_differences(operands[0], float(mu))
        if not len(deviations):
            message = f"Every {samples.noun} equals {mu}, so there is nothing to rank."
            raise UnsupportedDataError(message)
        sizes, has_ties = [len(deviations)], len(np.unique(np.abs(deviations))) < samples.n
        is_exact = _choose_exact(sizes, has_ties, options.exact)
        table = ranks.run_signed_rank_test(deviations, side, is_exact, options.correction)
    return WilcoxonTest(
        samples=samples,
        mu=mu,
        alternative=side,
        table=table,
        symbol="W" if samples.design == "two" else "V",
        sizes=sizes,
        deviations=deviations,
        has_ties=has_ties,
        is_exact=is_exact,
        has_correction=options.correction,
        # Ordered categories have no distance for a shift to measure.
        shift=None if samples.variable.is_categorical else _estimate_shift(operands, side, level),
    )


def _choose_exact(sizes: list[int], has_ties: bool, requested: bool | None) -> bool:
    if requested is None:
        return max(sizes) < hodges_lehmann.EXACT_SIZE_LIMIT and not has_ties
    if requested and has_ties:
        raise UnsupportedDataError(
            "The exact distribution of ranks holds only if there are no ties and no zeros.",
            "Remove `exact`, or use a `permutation` step.",
            option="exact",
        )
    if requested and max(sizes) > _MAX_EXACT_SIZE:
        raise UnsupportedDataError(
            f"An exact p-value is computed for at most {_MAX_EXACT_SIZE} values in a sample.",
            "Remove `exact`: the approximation is good here.",
            option="exact",
        )
    return requested


def _estimate_shift(operands: list[pd.Series], side: str, level: float) -> pd.DataFrame:
    shifts = hodges_lehmann.PairwiseShifts(*(each.to_numpy() for each in operands))
    tail = (1 - level) / (2 if side == "two-sided" else 1)
    rank = hodges_lehmann.compute_limit_rank([len(each) for each in operands], tail)
    row = {"estimate": shifts.compute_median(), "conf_low": np.nan, "conf_high": np.nan}
    if rank and side != "less":
        row["conf_low"] = shifts.find_order_statistic(rank)
    if rank and side != "greater":
        row["conf_high"] = shifts.find_order_statistic(shifts.count + 1 - rank)
    return pd.DataFrame([row])
