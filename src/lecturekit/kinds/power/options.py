"""The options of `power`, of which two of `effect`, `n` and `power` determine the third."""

from typing import Literal

from pydantic import Field

from lecturekit.errors import UserError
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative, GroupColumn, NumberColumn, Options
from lecturekit.stats.hypothesis_tests.power import MAX_SAMPLE_SIZE


class PowerOptions(Options):
    """The options of `power`."""

    effect: float | None = None
    """The true difference in means: in standard deviations (Cohen's d), unless `sd` or `column`
    is given. Give two of `effect`, `n` and `power`, and the third is found."""
    n: int | None = Field(None, ge=2, le=MAX_SAMPLE_SIZE)
    """The number in each group, or the number of pairs."""
    power: float | None = Field(None, gt=0, le=0.9999)
    """The probability of rejecting the null hypothesis, such as 0.8."""
    test: Literal["two_sample", "one_sample", "paired"] = "two_sample"
    """Which t test is planned. Two samples have the same size and standard deviation."""
    alternative: Alternative = "two-sided"
    """The alternative hypothesis."""
    sd: float | None = Field(None, ge=1e-15, le=1e15)
    """The standard deviation within a group, or of the paired differences."""
    column: NumberColumn | None = None
    """Pilot data from which to take the standard deviation and the unit."""
    by: GroupColumn | None = None
    """The groups of the pilot data, within which the standard deviation is pooled."""


KIND = Kind(
    "power",
    PowerOptions,
    summary="Type I and II errors of a t test, its power curve, and the sample size it needs.",
    section=("interpretation", "figures.errors", "figures.curve", "tables.sizes"),
)


@KIND.check
def _check_options(options: PowerOptions, context: StepContext) -> None:
    given = [name for name in ("effect", "n", "power") if getattr(options, name) is not None]
    if len(given) != 2:
        raise UserError(
            f"Two of `effect`, `n` and `power` are needed, but this step has {len(given)}.",
            "Leave out the one that is to be found.",
        )
    if options.sd is not None and options.column:
        raise UserError("`sd` and `column` both set the standard deviation.", option="sd")
    if options.by and not (options.column and options.test == "two_sample"):
        raise UserError("`by` needs a `column` and a two-sample test.", option="by")
    if options.power is not None and options.power <= context.alpha:
        message = f"Power must be above alpha, {context.alpha:g}, which a test has with no effect."
        raise UserError(message, option="power")
    if (options.effect or 0) * {"two-sided": 0, "greater": 1, "less": -1}[options.alternative] < 0:
        raise UserError(
            f'The alternative is "{options.alternative}", but the effect has the opposite sign.',
            "Change the sign of `effect`, or the alternative.",
            option="effect",
        )
