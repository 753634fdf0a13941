"""The options of `proportion_test`."""

from typing import Annotated, Literal

from pydantic import Field

from lecturekit.errors import UserError
from lecturekit.inference.comparisons.samples import check_pairing
from lecturekit.inference.trials import MAX_TRIALS
from lecturekit.kinds.framework.kind import Kind
from lecturekit.prose.probabilities import NumberOrFraction
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative, GroupColumn, Options
from lecturekit.spec.model import OneOrMore


class ProportionOptions(Options):
    """The options of `proportion_test`."""

    column: GroupColumn | None = None
    """The outcome of each row."""
    success: str | None = None
    """The level that is counted. It defaults to yes, 1 and the like, or else to the second of two
    levels. With typed counts it is just the word for a success, such as heads."""
    by: GroupColumn | None = None
    """Two groups to compare: the other level minus the reference. If the data set has an `id`
    that appears in both, the test is McNemar's."""
    paired_with: GroupColumn | None = None
    """A second outcome in the same row, for McNemar's test of `column` minus this."""
    reference: str | None = None
    """The level of `by` that is subtracted. It defaults to the first."""
    successes: OneOrMore[Annotated[int, Field(ge=0, le=MAX_TRIALS)]] = Field([], max_length=2)
    """A typed count, or a list of two; the difference is the second minus the first."""
    trials: OneOrMore[Annotated[int, Field(ge=1, le=MAX_TRIALS)]] = Field([], max_length=2)
    """The number of trials behind each typed count."""
    trial: str | None = None
    """The word for one typed trial, such as toss or patient."""
    labels: list[str] = []
    """The names of two typed groups."""
    p: Annotated[NumberOrFraction, Field(ge=1e-12, le=1 - 1e-12)] | None = None
    """One proportion under the null hypothesis, such as 0.2 or 1/6. It defaults to 0.5."""
    method: Literal["exact", "score"] | None = None
    """`exact` is the binomial test, or Fisher's for two groups; `score` is the z test. The default
    is exact, except for two independent groups whose expected counts are all 5 or more."""
    correction: bool = False
    """The continuity correction of the score test, which R applies by default."""
    alternative: Alternative = "two-sided"
    """Whether the proportion is `greater` or `less` than `p`, or the difference than 0."""


KIND = Kind(
    "proportion_test",
    ProportionOptions,
    summary="A test of one proportion, of two, or of paired outcomes, from a column or from "
    "typed counts.",
    section=(
        "finding",
        "hypotheses",
        "tables.groups",
        "figures.groups",
        "formula",
        "tables.test",
        "figures.null",
        "discussion",
    ),
)


@KIND.check
def _check_options(options: ProportionOptions, context: StepContext) -> None:
    is_typed = bool(options.successes or options.trials)
    if is_typed == (options.column is not None):
        message = "Give either a `column` of the data, or `successes` and `trials`."
        raise UserError(message, option="column")
    for name in ("by", "paired_with", "reference") if is_typed else ("trial", "labels"):
        if getattr(options, name):
            requirement = "a `column` of the data" if is_typed else "typed `successes` and `trials`"
            raise UserError(f"`{name}` goes with {requirement}.", option=name)
    if options.column is not None:
        check_pairing(options.column, options.by, options.paired_with, options.reference)
    if len(options.successes) != len(options.trials):
        raise UserError("Each count in `successes` needs its number of `trials`.", option="trials")
    for k, n in zip(options.successes, options.trials, strict=True):
        if k > n:
            raise UserError(f"There cannot be {k} successes in {n} trials.", option="successes")
    if (
        options.labels
        and not len(set(options.labels)) == len(options.labels) == len(options.trials) == 2
    ):
        raise UserError("`labels` gives two groups a different name each.", option="labels")
    if options.p is not None and (options.by or options.paired_with or len(options.trials) == 2):
        message = "`p` is for one proportion. Two are tested for being equal."
        raise UserError(message, option="p")
    if options.correction and options.method == "exact":
        raise UserError("An exact test has no continuity correction.", option="correction")
