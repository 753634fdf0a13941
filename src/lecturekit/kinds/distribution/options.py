"""Which distributions to show, and which of their values to shade."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from lecturekit.errors import UserError
from lecturekit.kinds.framework.kind import Kind
from lecturekit.prose.probabilities import NumberOrFraction
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import GroupColumn, Limits, Options, describe_contents
from lecturekit.spec.model import InvalidValueError, Model, OneOrMore
from lecturekit.stats.distributions.families import (
    FAMILIES,
    Distribution,
    make_distribution,
    resolve_family_name,
)

MAX_DISTRIBUTIONS = 6
TRIAL_FAMILIES = ("bernoulli", "binomial")
_MOMENT_FAMILIES = ("normal", "gamma", "lognormal", "exponential", "poisson")
Area = Annotated[NumberOrFraction, Field(ge=1e-12, le=1 - 1e-12)]
Values = OneOrMore[NumberOrFraction]
_PARAMETER_ALIASES = (
    "lambda",
    "mu",
    "sigma",
    "trials",
    "size",
    "prob",
    "shape1",
    "shape2",
    "low",
    "high",
)
_COMPARISONS = {">": "above", "<": "below", ">=": "at_least", "<=": "at_most", "==": "exactly"}


class Shade(Model):
    """One rule for the values to shade."""

    above: NumberOrFraction | None = None
    """Values above this one."""
    below: NumberOrFraction | None = None
    """Values below this one."""
    at_least: NumberOrFraction | None = None
    """This value and those above it."""
    at_most: NumberOrFraction | None = None
    """This value and those below it."""
    exactly: NumberOrFraction | None = None
    """This one value."""
    between: Limits | None = None
    """[low, high], both included."""
    outside: Limits | None = None
    """[low, high]: values below the one or above the other."""
    beyond: NumberOrFraction | None = None
    """Both tails: values at least as far from the centre (the mean) as this one."""
    upper_tail: Area | None = None
    """The upper tail with this area, such as 0.05. Its cut-off is found."""
    lower_tail: Area | None = None
    """The lower tail with this area."""
    both_tails: Area | None = None
    """Two tails that share this area equally."""
    middle: Area | None = None
    """The central part with this area, such as 0.95."""

    @model_validator(mode="after")
    def _check_rule_count(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise InvalidValueError(
                f"`shade` takes one rule, not {join_words(sorted(self.model_fields_set)) or 0}.",
                "For a range write `between: [1, 2]`; for two tails, `outside: [1, 2]`.",
            )
        return self


def _expand_shade(raw: Any) -> Any:
    if isinstance(raw, list):
        return {"between": raw}
    if isinstance(raw, str) and (match := re.fullmatch(r"[a-zA-Z]? *([<>]=?|==) *(\S+)", raw)):
        return {_COMPARISONS[match[1]]: match[2]}
    if isinstance(raw, str):
        raise InvalidValueError(
            f'"{raw}" does not say what to shade.', "Write, say, `shade: {above: 1.96}`."
        )
    return raw


class Parameters(Model):
    """A family of distributions and its parameters."""

    family: str
    """normal, t, chi_square, f, uniform, exponential, gamma, beta, lognormal, weibull, pareto,
    cauchy, bernoulli, binomial, poisson, geometric, negative_binomial, hypergeometric or
    discrete_uniform. A list of values for a parameter draws one distribution for each."""
    mean: Values = []
    """Of a normal (0 by default), Poisson or exponential distribution."""
    sd: Values = []
    """The standard deviation of a normal distribution (1 by default)."""
    df: Values = []
    """The degrees of freedom of t or chi-square."""
    df1: Values = []
    """The numerator degrees of freedom of F."""
    df2: Values = []
    """The denominator degrees of freedom of F."""
    n: Values = []
    """The number of binomial trials or hypergeometric draws."""
    p: Values = []
    """The probability of success. A fraction such as 1/6 will do."""
    rate: Values = []
    """Of an exponential, gamma or Poisson distribution."""
    shape: Values = []
    """Of a gamma, Weibull or Pareto distribution."""
    scale: Values = []
    """Of a Weibull or Cauchy distribution; of a gamma or exponential one, 1 / rate."""
    location: Values = []
    """The centre of a Cauchy distribution."""
    min: Values = []
    """The lower end of a uniform, discrete uniform or Pareto distribution."""
    max: Values = []
    """The upper end of a uniform or discrete uniform distribution."""
    a: Values = []
    """The first parameter of a beta distribution."""
    b: Values = []
    """The second parameter of a beta distribution."""
    meanlog: Values = []
    """The mean of the logarithm, for a lognormal distribution."""
    sdlog: Values = []
    """The standard deviation of the logarithm."""
    successes: Values = []
    """Those awaited (negative binomial), or those among the `total` items (hypergeometric)."""
    total: Values = []
    """The number of items that a hypergeometric sample is drawn from."""
    parameters: dict[str, Values] = {}
    """The parameters as a mapping, which also takes names such as lambda, mu and sigma."""

    @model_validator(mode="before")
    @classmethod
    def _collect_aliases(cls, raw: Any) -> Any:
        if not isinstance(raw, dict) or "parameters" in raw:
            return raw
        # Alone, `alpha` is the significance level that every step may have.
        names = (*_PARAMETER_ALIASES, "alpha", "beta") if "beta" in raw else _PARAMETER_ALIASES
        moved = {key: value for key, value in raw.items() if key in names}
        return {k: v for k, v in raw.items() if k not in moved} | {"parameters": moved}

    def collect_parameters(self) -> dict[str, list[float]]:
        """Return the values of each parameter that is set, as a key or in `parameters`."""
        names = [name for name in Parameters.model_fields if name not in ("family", "parameters")]
        flat = {name: getattr(self, name) for name in names if getattr(self, name)}
        if duplicates := flat.keys() & self.parameters.keys():
            raise UserError(f"`{min(duplicates)}` is given twice.", option="parameters")
        return flat | {name: values for name, values in self.parameters.items() if values}

    def build_distributions(self, **fixed: float) -> list[Distribution]:
        """Return one distribution for each listed value, with the `fixed` parameters added."""
        lists = self.collect_parameters() | {name: [value] for name, value in fixed.items()}
        count = max(map(len, lists.values()), default=1)
        for name, values in lists.items():
            if len(values) not in (1, count):
                raise UserError(
                    f"`{name}` has {len(values)} values, but another parameter has {count}.",
                    "Give each parameter one value, or one for each distribution.",
                    option=name,
                )
        return [
            make_distribution(self.family, **{name: v[i % len(v)] for name, v in lists.items()})
            for i in range(count)
        ]


class DistributionOptions(Parameters, Options):
    """The options of `distribution`."""

    against: OneOrMore[
        Annotated[Parameters, BeforeValidator(lambda v: {"family": v} if isinstance(v, str) else v)]
    ] = []
    """Distributions of other families to draw as well, each with its `family` and parameters."""
    shade: Annotated[Shade, BeforeValidator(_expand_shade)] | None = None
    """The values whose probability is wanted, such as `{above: 1.96}` or `{middle: 0.95}`."""
    observed: NumberOrFraction | None = None
    """A value to mark on the figure."""
    label: str | None = None
    """What the variable is, for the axis and the sentences."""
    column: GroupColumn | None = None
    """Data to which the family is fitted. For a Bernoulli or binomial distribution, each row is a
    trial, and `p` is estimated unless it is given."""
    success: str | None = None
    """The level of `column` that counts as a success."""


KIND = Kind(
    "distribution",
    DistributionOptions,
    summary="A density or mass function, its mean and variance, and tail areas.",
    section=("interpretation", "formula", "figures.distribution", "tables.summary"),
)


@KIND.check
def _check_options(options: DistributionOptions, context: StepContext) -> None:
    try:
        family = resolve_family_name(options.family)
    except UserError as error:
        error.option = "family"
        raise
    if options.success and not (options.column and family in TRIAL_FAMILIES):
        message = "`success` is only for a Bernoulli or binomial distribution with a `column`."
        raise UserError(message, option="success")
    if options.column:
        _check_column(options, family, options.column, context)
    else:
        add_compared_distributions(options.build_distributions(), options)


def _check_column(
    options: DistributionOptions, family: str, column: str, context: StepContext
) -> None:
    if family not in (*TRIAL_FAMILIES, *_MOMENT_FAMILIES):
        raise UserError(
            f"The {FAMILIES[family].display_name} distribution cannot be fitted to a column.",
            f"These can: {join_words([*_MOMENT_FAMILIES, *TRIAL_FAMILIES])}.",
            option="column",
        )
    free = {"p", "prob"} if family in TRIAL_FAMILIES else set()
    if fixed := sorted(options.collect_parameters().keys() - free):
        message = f"`{fixed[0]}` cannot be given, because the column sets the parameters."
        raise UserError(message, "To draw another beside it, use `against`.", option=fixed[0])
    variable = context.dataset[column]
    if family in _MOMENT_FAMILIES and variable.type != "number":
        message = f'This family needs numbers, but "{column}" holds {describe_contents(variable)}.'
        raise UserError(message, option="column")


def add_compared_distributions(
    main: list[Distribution], options: DistributionOptions
) -> list[Distribution]:
    """Return `main`, followed by the distributions of `against`.

    Raises:
        UserError: There are too many, one is repeated, or there are several with `observed`.
    """
    distributions = list(main)
    for parameters in options.against:
        try:
            distributions += parameters.build_distributions()
        except UserError as error:
            error.option = "against"
            raise
    if (count := len(distributions)) > MAX_DISTRIBUTIONS:
        message = f"One figure holds {MAX_DISTRIBUTIONS} distributions, but there are {count}."
        raise UserError(message, "Share them between two steps.")
    labels = [each.label for each in distributions]
    if duplicates := [each for each in distributions if labels.count(each.label) > 1]:
        raise UserError(f"The {duplicates[0].description} is given twice.")
    if count > 1 and options.observed is not None:
        raise UserError("`observed` is marked on one distribution only.", option="observed")
    return distributions
