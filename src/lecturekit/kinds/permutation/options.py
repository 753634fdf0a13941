"""The options of `permutation`, and its declaration."""

from lecturekit.errors import UserError
from lecturekit.inference.resampling.options import ResamplingOptions
from lecturekit.inference.resampling.target import check_target
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative


class PermutationOptions(ResamplingOptions):
    """The options of `permutation`."""

    alternative: Alternative = "two-sided"
    """The side on which a statistic counts as extreme. Two-sided means as far from 0."""


KIND = Kind(
    "permutation",
    PermutationOptions,
    summary="A test of a difference, a correlation or a model's coefficients, by shuffling.",
    section=(
        "hypotheses",
        "tables.shuffle",
        "figures.shuffle",
        "figures.lines",
        "interpretation",
        "figures.null",
        "tables.test",
    ),
)


@KIND.check
def check_options(options: PermutationOptions, context: StepContext) -> None:
    """Raise `UserError` unless `options` name a statistic that a permutation can change."""
    check_target(options, context)
    if options.column and not (options.by or options.paired_with):
        raise UserError(
            f'Shuffling "{options.column}" alone would change nothing.',
            "Add `by` for two groups, or `paired_with`. For one mean, use `t_test` or `bootstrap`.",
            option="column",
        )
    if options.paired_with and options.statistic not in (None, "mean", "median"):
        raise UserError("A paired test is of the mean or median difference.", option="statistic")
