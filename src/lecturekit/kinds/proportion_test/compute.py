"""Selects the test that suits the counts, and runs it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.comparisons.hypotheses import Estimate, make_fisher_null
from lecturekit.kinds.proportion_test.counts import Counts, read_column_counts, read_typed_counts
from lecturekit.kinds.proportion_test.options import KIND, ProportionOptions
from lecturekit.results.quantities import PERCENTAGE, PERCENTAGE_POINTS
from lecturekit.runtime.context import StepContext
from lecturekit.stats.distributions.families import Distribution, make_distribution
from lecturekit.stats.hypothesis_tests import proportions

type Method = Literal["binomial", "score", "fisher", "pooled_score", "exact_mcnemar", "mcnemar"]

MIN_COUNT = 5
# Fisher's two-sided test is too slow beyond this many trials.
_MAX_FISHER_TRIALS = 100_000_000


@dataclass(frozen=True, eq=False)
class ProportionTest:
    """A test of one proportion, or of the difference between two."""

    counts: Counts
    options: ProportionOptions
    method: Method
    interval_name: str
    table: pd.DataFrame = field(doc="One row: the estimate, statistic, p-value and limits.")
    min_expected: float = field(doc="The smallest count expected under the null hypothesis.")
    null: Distribution | None = field(default=None, doc="That of the count, in an exact test.")
    p: float | None = field(default=None, doc="The null value of a single proportion.")

    def __getitem__(self, column: str) -> float:
        return float(self.table[column][0])

    @property
    def is_exact(self) -> bool:
        """Whether the statistic is a count, and not z."""
        return self.null is not None

    @property
    def estimate(self) -> Estimate:
        """The proportion as a percentage, or the difference in percentage points."""
        return Estimate(
            estimate=self["estimate"],
            scale=PERCENTAGE if self.p else PERCENTAGE_POINTS,
            std_error=self["std_error"] if "std_error" in self.table else None,
            low=self["conf_low"],
            high=self["conf_high"],
            null=self.p or 0,
            side=self.options.alternative,
        )

    @property
    def cohens_h(self) -> float:
        """The difference on the arcsine scale, from `p` or from the reference."""
        shares = self.counts.shares
        reference, other = 2 * np.arcsin(np.sqrt([self.p or shares[0], shares[-1]]))
        return float(other - reference)

    @property
    def relative_risk(self) -> float | None:
        """The ratio of two proportions, if it is defined."""
        shares = self.counts.shares
        return shares[1] / shares[0] if shares[0] and not self.p else None


@KIND.compute
def _run_test(options: ProportionOptions, context: StepContext) -> ProportionTest:
    if options.column is None:
        counts = read_typed_counts(options)
    else:
        counts = read_column_counts(options.column, options, context)
    method = options.method or ("score" if options.correction else None)
    if counts.pairs:
        return _run_paired_test(counts, counts.pairs, method != "score", options, context.level)
    if len(counts.labels) == 2:
        return _run_two_sample_test(counts, method, options, context.level)
    p, k, n = options.p or 0.5, counts.successes[0], counts.trials[0]
    arguments, min_expected = (k, n, p, options.alternative, context.level), n * min(p, 1 - p)
    if method == "score":
        table = proportions.run_score_test(*arguments, options.correction)
        return ProportionTest(counts, options, "score", "Wilson", table, min_expected, p=p)
    table, null = proportions.run_binomial_test(*arguments), make_distribution("binomial", n=n, p=p)
    return ProportionTest(
        counts, options, "binomial", "Clopper–Pearson", table, min_expected, null, p
    )


def _run_two_sample_test(
    counts: Counts, method: str | None, options: ProportionOptions, level: float
) -> ProportionTest:
    k, n = counts.successes, counts.trials
    arguments = (k, n, options.alternative, level)
    if sum(k) in (0, sum(n)):
        raise UnsupportedDataError(
            f"The proportion of {counts.event} is {'100%' if sum(k) else '0%'} in both groups, so "
            "there is no variation to test."
        )
    min_expected = min(n) * min(sum(k), sum(n) - sum(k)) / sum(n)
    if method == "exact" or (method is None and min_expected < MIN_COUNT - 1e-9):
        if sum(n) > _MAX_FISHER_TRIALS:
            message = "These counts are too large for Fisher’s test."
            raise UnsupportedDataError(message, "Use `method: score`.")
        table = proportions.run_fisher_proportion_test(*arguments)
        null = make_fisher_null(sum(n), sum(k), n[1])
        return ProportionTest(counts, options, "fisher", "Newcombe", table, min_expected, null)
    table, interval = proportions.run_two_proportion_test(*arguments, options.correction), "Wald"
    # Wald's interval is far too short when a count is small, and has no width when all are 0 or n.
    if counts.min_count < (MIN_COUNT if method is None else 1):
        table = table.assign(**proportions.compute_newcombe_limits(*arguments))
        interval = "Newcombe"
    return ProportionTest(counts, options, "pooled_score", interval, table, min_expected)


def _run_paired_test(
    counts: Counts, pairs: list[list[int]], is_exact: bool, options: ProportionOptions, level: float
) -> ProportionTest:
    if not (n := counts.discordant_count):
        message = "The two outcomes agree in every pair, so there is no change to test."
        raise UnsupportedDataError(message)
    table = proportions.run_mcnemar_test(
        pairs, options.alternative, level, is_exact, options.correction
    )
    method: Method = "exact_mcnemar" if is_exact else "mcnemar"
    null = make_distribution("binomial", n=n, p=0.5) if is_exact else None
    return ProportionTest(counts, options, method, "Newcombe", table, n / 2, null)
