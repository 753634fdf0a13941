"""Chooses and runs the t test that suits the samples."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.comparisons.hypotheses import Estimate
from lecturekit.inference.comparisons.samples import Samples, read_samples
from lecturekit.kinds.t_test.options import KIND, TTestOptions
from lecturekit.results.numbers import Count, Number, format_amount
from lecturekit.results.quantities import Scale
from lecturekit.runtime.context import StepContext
from lecturekit.stats.hypothesis_tests import t_tests


@dataclass(frozen=True, eq=False)
class TTest:
    """A t test and its samples."""

    samples: Samples
    variant: str = field(doc="`one`, `paired`, `welch` or `pooled`.")
    mu: Number
    alternative: str
    table: pd.DataFrame = field(doc="One row, as the functions of `t_tests` return it.")

    @cached_property
    def row(self) -> pd.Series:
        """The only row of `table`."""
        return self.table.iloc[0]

    @property
    def estimate(self) -> Estimate:
        """The mean or the difference, with its standard error and limits."""
        row = self.row
        return Estimate(
            estimate=row["estimate"],
            scale=Scale(self.samples.unit),
            std_error=row["std_error"],
            low=row["conf_low"],
            high=row["conf_high"],
            null=float(self.mu),
            side=self.alternative,
        )


@KIND.compute
def _compute_t_test(options: TTestOptions, context: StepContext) -> TTest:
    samples = read_samples(
        context, options.column, options.by, options.paired_with, options.reference
    )
    variant = _choose_variant(samples, options)
    mu = samples.get_null_value(options.mu)
    if samples.design == "two":
        _check_groups(samples, variant)
    else:
        _check_sample(samples, *samples.operands)
    table = run_t_test(samples.operands, variant, mu, options.alternative, context.level)
    # Equal means can differ by rounding error, which must not be given a direction.
    if not samples.has_variation(pd.Series([table["estimate"][0], mu])):
        table = table.assign(estimate=mu, statistic=0.0, effect_size=0.0)
    return TTest(samples, variant, format_amount(mu, samples.unit), options.alternative, table)


def run_t_test(
    operands: list[pd.Series], variant: str, mu: float, alternative: str, level: float
) -> pd.DataFrame:
    """Return the one-row table of the test `variant` on `Samples.operands`."""
    if len(operands) == 1:
        return t_tests.run_one_sample_t_test(operands[0], mu, alternative, level)
    run_test = t_tests.run_pooled_t_test if variant == "pooled" else t_tests.run_welch_t_test
    return run_test(operands[0], operands[1], mu, alternative, level)


def _choose_variant(samples: Samples, options: TTestOptions) -> str:
    if samples.design == "several":
        raise UnsupportedDataError(
            f"A t test compares two groups, but there are {Count(len(samples.labels))} levels of "
            f"{samples.grouping}.",
            "Use `anova` to compare them all, or keep two with `where`.",
            option="by",
        )
    if samples.design == "two":
        return "pooled" if options.equal_variance else "welch"
    if options.equal_variance:
        raise UnsupportedDataError(
            "Variances can be pooled only across two independent groups, but here there is "
            f"one sample{' of paired differences' if samples.matched else ''}.",
            "Remove `equal_variance`.",
            option="equal_variance",
        )
    return samples.design


def _check_groups(samples: Samples, variant: str) -> None:
    singletons = [phrase for phrase, values in samples.values_by_phrase.items() if len(values) < 2]
    if len(singletons) > (1 if variant == "pooled" else 0):
        raise UnsupportedDataError(
            f"There is only one value {singletons[0]}, so its spread cannot be estimated."
        )
    if not any(map(samples.has_variation, samples.values.values())):
        raise UnsupportedDataError("The values do not vary within either group, so t is undefined.")


def _check_sample(samples: Samples, values: pd.Series) -> None:
    if samples.n < 2:
        raise UnsupportedDataError(
            f"There is only one {samples.noun}, so the spread cannot be estimated."
        )
    if not samples.has_variation(values):
        raise UnsupportedDataError(
            f"Every {samples.noun} is the same, so the standard error is 0 and t is undefined."
        )
