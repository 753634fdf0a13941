"""The options of `sampling`, and the checks between them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from lecturekit.errors import UserError
from lecturekit.inference.resampling.measures import NOUNS, choose_statistic
from lecturekit.inference.resampling.options import normalize_statistic_name
from lecturekit.inference.resampling.populations import (
    PopulationOptions,
    Scheme,
    Size,
    build_distribution,
    check_schemes,
)
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import GroupColumn, Reps
from lecturekit.spec.model import OneOrMore
from lecturekit.stats.resampling.statistics import SummaryName

Method = Literal["t", "z", "wald", "wilson", "percentile"]
_MAX_PANELS = 12
_METHOD_STATISTICS = {"t": "mean", "z": "mean", "wald": "proportion", "wilson": "proportion"}


class SamplingOptions(PopulationOptions):
    """The options of `sampling`."""

    column: GroupColumn | None = None
    """The column to measure, if the population is a data set with more than one."""
    statistic: Annotated[SummaryName, BeforeValidator(normalize_statistic_name)] | None = None
    """It defaults to the mean, or to the proportion for categories and Bernoulli trials."""
    success: str | None = None
    """The level that a proportion counts. For Bernoulli trials, a word for successes: "heads"."""
    sizes: OneOrMore[Size] = []
    """The sample sizes to compare. It defaults to 5, 30 and 100, to 30 with `method` or several
    schemes, and to 1,000 with `running`."""
    scheme: OneOrMore[Scheme] = []
    """How to sample a data set, or several ways to compare. It defaults to `simple`."""
    method: Method | None = None
    """Gives each sample an interval, and counts those that cover the population's value. `t` and
    `z` are for a mean, `wald` and `wilson` for a proportion, and `percentile` is a bootstrap."""
    reps: Reps = 2000
    """How many samples to draw of each size."""
    resamples: int = Field(1000, ge=100, le=100_000)
    """For `method: percentile`, the number of resamples of each sample."""
    running: bool = False
    """Also follows the mean or proportion as samples grow, one draw at a time."""
    draw: OneOrMore[Literal["distribution", "population", "coverage", "running"]] | None = None
    """The figures. It defaults to all that the other options give; `[]` draws none."""


KIND = Kind(
    "sampling",
    SamplingOptions,
    summary="Many samples from a known population: bias, variance, shape and interval coverage.",
    section=(
        "interpretation",
        "figures.population",
        "figures.distribution",
        "shape",
        "tables.summary",
        "figures.running",
        "running",
        "figures.coverage",
        "intervals",
    ),
)


def get_column(options: SamplingOptions, context: StepContext) -> str:
    """Return the column to measure, which defaults to the only one of the data set."""
    if options.column:
        return options.column
    names = list(context.dataset.columns)
    if len(names) != 1 or context.dataset[names[0]].type in ("text", "date"):
        raise UserError("Say which `column` of the population to measure.")
    return names[0]


def get_weight_column(options: SamplingOptions, context: StepContext) -> str | None:
    """Return `weight`, which defaults to the measured column if that is numeric."""
    column = get_column(options, context)
    return options.weight or (column if context.dataset[column].type == "number" else None)


@KIND.check
def resolve_statistic(options: SamplingOptions, context: StepContext) -> SummaryName:
    """Return the statistic to compute.

    Raises:
        UserError: The options conflict.
    """
    if options.sizes and options.fraction:
        raise UserError("Give either `sizes` or `fraction`.", option="fraction")
    if len(options.sizes) * max(len(options.scheme), 1) > _MAX_PANELS:
        message = f"A figure can compare at most {_MAX_PANELS} sizes and schemes."
        raise UserError(message, "Use two steps.", option="sizes")
    if distribution := build_distribution(options):
        is_bernoulli = distribution.name == "bernoulli"
        name = options.statistic or ("proportion" if is_bernoulli else "mean")
        if options.column:
            raise UserError("A distribution has no columns.", "Remove it.", option="column")
        if name == "proportion" and not is_bernoulli:
            raise UserError("A proportion needs `family: bernoulli`.", option="statistic")
    else:
        column = get_column(options, context)
        name = choose_statistic(context, column, options.statistic, options.success)
        check_schemes(options, options.scheme, get_weight_column(options, context))
    noun, method = NOUNS.get(name, name), options.method
    if options.success and name != "proportion":
        raise UserError(f"`success` has no meaning for a {noun}.", option="success")
    expected = _METHOD_STATISTICS.get(method or "", name)
    if expected != name and (method, name) != ("z", "proportion"):
        message = f"The {method} interval is for a {expected}, not a {noun}."
        raise UserError(message, "`method: percentile` suits any statistic.", option="method")
    if "resamples" in options.model_fields_set and method != "percentile":
        raise UserError("`resamples` is only for `method: percentile`.", option="resamples")
    if options.running and name not in ("mean", "proportion"):
        message = f"`running` follows a mean or a proportion, not a {noun}."
        raise UserError(message, option="running")
    return name
