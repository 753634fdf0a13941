"""Families of distributions, with the parameter names of textbooks."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

lazy from scipy import stats

from lecturekit.errors import UserError, build_unknown_name_error, suggest_name
from lecturekit.results.numbers import format_rounded
from lecturekit.results.words import join_words, pluralize_noun

_MAX_VALUE, _MIN_POSITIVE, _MAX_COUNT = 1e15, 1e-15, 1e9


@dataclass(frozen=True)
class Constraint:
    """The valid values of a parameter, with a description for error messages."""

    description: str
    predicate: Callable[[float], bool]


def _constrain_range(low: float, high: float, description: str) -> Constraint:
    return Constraint(description, lambda x: low <= x <= high)


def _constrain_integer(low: float, description: str, high: float = _MAX_COUNT) -> Constraint:
    return Constraint(f"a whole number {description}", lambda x: x % 1 == 0 and low <= x <= high)


_REAL = _constrain_range(-_MAX_VALUE, _MAX_VALUE, "between −10¹⁵ and 10¹⁵")
_POSITIVE = _constrain_range(_MIN_POSITIVE, _MAX_VALUE, "above 0 (from 10⁻¹⁵ to 10¹⁵)")
_DF = _constrain_range(0.05, _MAX_COUNT, "above 0 (from 0.05 to 10⁹)")
# SciPy's beta quantiles can be wrong for parameters of 10⁸ and more.
_SHAPE = _constrain_range(0.05, 1e6, "above 0 (from 0.05 to 10⁶)")
_EXPONENT = _constrain_range(0.05, 1000, "above 0 (from 0.05 to 1,000)")
_MEAN_COUNT = _constrain_range(1e-9, _MAX_COUNT, "above 0 (from 10⁻⁹ to 10⁹)")
_PROBABILITY = _constrain_range(0, 1, "from 0 to 1")
_OPEN_PROBABILITY = _constrain_range(1e-6, 1 - 1e-9, "above 0 (at least 10⁻⁶) and below 1")
_COUNT = _constrain_integer(1, "from 1 to 10⁹")
_INTEGER = _constrain_integer(-_MAX_COUNT, "between −10⁹ and 10⁹")


@dataclass(frozen=True)
class Family:
    """A parametric family, and its mapping to `scipy.stats`."""

    display_name: str = field(doc='The name before the word "distribution".')
    scipy_name: str
    to_scipy_arguments: Callable[..., dict[str, float]]
    constraints: dict[str, Constraint]
    phrase: str = field(doc='Format string of the parameters, to follow "the ... distribution".')
    label: str = field(doc="Format string of the parameters, for a legend.")
    defaults: dict[str, float] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict, doc="Other names of parameters.")
    reciprocals: dict[str, str] = field(default_factory=dict, doc="Names of 1 / parameter.")
    discrete: bool = False
    convention: str = field(default="", doc="A note, if textbooks or R define it differently.")


# fmt: off
FAMILIES = {
    "normal": Family(
        "normal", "norm", lambda mean, sd: {"loc": mean, "scale": sd},
        {"mean": _REAL, "sd": _POSITIVE},
        "with mean {mean} and standard deviation {sd}", "Normal, mean {mean}, SD {sd}",
        defaults={"mean": 0, "sd": 1}, aliases={"mu": "mean", "sigma": "sd"},
    ),
    "t": Family(
        "t", "t", dict, {"df": _DF}, "with {df:degree} of freedom", "t, {df} df",
    ),
    "chi_square": Family(
        "chi-square", "chi2", dict, {"df": _DF},
        "with {df:degree} of freedom", "Chi-square, {df} df",
    ),
    "f": Family(
        "F", "f", lambda df1, df2: {"dfn": df1, "dfd": df2}, {"df1": _DF, "df2": _DF},
        "with {df1} and {df2} degrees of freedom", "F, {df1} and {df2} df",
    ),
    "uniform": Family(
        "uniform", "uniform", lambda min, max: {"loc": min, "scale": max - min},
        {"min": _REAL, "max": _REAL}, "from {min} to {max}", "Uniform, {min} to {max}",
        defaults={"min": 0, "max": 1}, aliases={"low": "min", "high": "max"},
    ),
    "exponential": Family(
        "exponential", "expon", lambda rate: {"scale": 1 / rate}, {"rate": _POSITIVE},
        "with rate {rate}", "Exponential, rate {rate}",
        defaults={"rate": 1}, aliases={"lambda": "rate"},
        reciprocals={"mean": "rate", "scale": "rate"},
    ),
    "gamma": Family(
        "gamma", "gamma", lambda shape, rate: {"a": shape, "scale": 1 / rate},
        {"shape": _SHAPE, "rate": _POSITIVE},
        "with shape {shape} and rate {rate}", "Gamma, shape {shape}, rate {rate}",
        defaults={"rate": 1}, reciprocals={"scale": "rate"},
    ),
    "beta": Family(
        "beta", "beta", dict, {"a": _SHAPE, "b": _SHAPE},
        "with parameters {a} and {b}", "Beta({a}, {b})",
        aliases={"shape1": "a", "shape2": "b", "alpha": "a", "beta": "b"},
    ),
    "lognormal": Family(
        "lognormal", "lognorm", lambda meanlog, sdlog: {"s": sdlog, "scale": math.exp(meanlog)},
        {"meanlog": _constrain_range(-35, 35, "between −35 and 35"),
         "sdlog": _constrain_range(1e-6, 10, "above 0 (from 10⁻⁶ to 10)")},
        "whose logarithm has mean {meanlog} and standard deviation {sdlog}",
        "Lognormal({meanlog}, {sdlog})",
        defaults={"meanlog": 0, "sdlog": 1}, aliases={"mu": "meanlog", "sigma": "sdlog"},
    ),
    "weibull": Family(
        "Weibull", "weibull_min", lambda shape, scale: {"c": shape, "scale": scale},
        {"shape": _EXPONENT, "scale": _POSITIVE},
        "with shape {shape} and scale {scale}", "Weibull, shape {shape}, scale {scale}",
        defaults={"scale": 1},
    ),
    "pareto": Family(
        "Pareto", "pareto", lambda shape, min: {"b": shape, "scale": min},
        {"shape": _EXPONENT, "min": _POSITIVE},
        "with shape {shape} and minimum {min}", "Pareto, shape {shape}, from {min}",
        defaults={"min": 1}, aliases={"scale": "min"},
    ),
    "cauchy": Family(
        "Cauchy", "cauchy", lambda location, scale: {"loc": location, "scale": scale},
        {"location": _REAL, "scale": _POSITIVE},
        "with location {location} and scale {scale}", "Cauchy({location}, {scale})",
        defaults={"location": 0, "scale": 1},
    ),
    "bernoulli": Family(
        "Bernoulli", "bernoulli", dict, {"p": _PROBABILITY},
        "with success probability {p}", "Bernoulli, p = {p}", aliases={"prob": "p"}, discrete=True,
    ),
    "binomial": Family(
        "binomial", "binom", lambda n, p: {"n": int(n), "p": p}, {"n": _COUNT, "p": _PROBABILITY},
        "with {n:trial} and success probability {p}", "Binomial, n = {n}, p = {p}",
        aliases={"trials": "n", "size": "n", "prob": "p"}, discrete=True,
    ),
    "poisson": Family(
        "Poisson", "poisson", lambda mean: {"mu": mean}, {"mean": _MEAN_COUNT},
        "with mean {mean}", "Poisson, mean {mean}",
        aliases={"lambda": "mean", "rate": "mean", "mu": "mean"}, discrete=True,
    ),
    "geometric": Family(
        "geometric", "geom", dict, {"p": _OPEN_PROBABILITY},
        "with success probability {p}", "Geometric, p = {p}", aliases={"prob": "p"}, discrete=True,
        convention="The geometric distribution here counts the trials up to and including the "
        "first success, so it starts at 1. R counts only the failures, and starts at 0.",
    ),
    "negative_binomial": Family(
        "negative binomial", "nbinom", lambda successes, p: {"n": successes, "p": p},
        {"successes": _COUNT, "p": _OPEN_PROBABILITY},
        "for {successes:success} with success probability {p}",
        "Negative binomial({successes}, {p})",
        aliases={"size": "successes", "prob": "p"}, discrete=True,
        convention="The negative binomial distribution here counts the failures before the last "
        "success, as R does, so it starts at 0.",
    ),
    "hypergeometric": Family(
        "hypergeometric", "hypergeom",
        lambda total, successes, n: {"M": int(total), "n": int(successes), "N": int(n)},
        {"total": _constrain_integer(4, "from 4 to 100,000", 1e5),
         "successes": _COUNT, "n": _COUNT},
        "for {n:draw} from {total} items that include {successes:success}",
        "Hypergeometric, {n} of {total}, {successes:success}", discrete=True,
    ),
    "discrete_uniform": Family(
        "discrete uniform", "randint", lambda min, max: {"low": int(min), "high": int(max) + 1},
        {"min": _INTEGER, "max": _INTEGER},
        "on the whole numbers from {min} to {max}", "Whole numbers, {min} to {max}",
        defaults={"min": 1}, aliases={"low": "min", "high": "max"}, discrete=True,
    ),
}
# fmt: on
_FAMILY_ALIASES = {
    "gaussian": "normal",
    "student": "t",
    "student_t": "t",
    "chisq": "chi_square",
    "chi2": "chi_square",
    "chisquare": "chi_square",
    "chi_squared": "chi_square",
    "log_normal": "lognormal",
}


class _Parameter(float):
    """A parameter in a family's phrase. A noun as its format spec agrees with it: `{n:trial}`."""

    def __format__(self, noun: str) -> str:
        digits = format_parameter(float(self))
        return f"{digits} {noun if float(self) == 1 else pluralize_noun(noun)}" if noun else digits


@dataclass(frozen=True)
class Distribution:
    """One member of a family. `make_distribution` validates the parameters."""

    name: str = field(doc="A key of `FAMILIES`.")
    parameters: dict[str, float]

    @property
    def family(self) -> Family:
        """The family of this distribution."""
        return FAMILIES[self.name]

    @property
    def discrete(self) -> bool:
        """Whether the support is a set of integers."""
        return self.family.discrete

    @property
    def frozen(self) -> Any:
        """The frozen SciPy distribution. Construction is slow, so keep it out of loops."""
        return getattr(stats, self.family.scipy_name)(**self._scipy_arguments)

    @property
    def description(self) -> str:
        """`t distribution with 5 degrees of freedom`, to follow "the"."""
        if self._is_standard_normal:
            return "standard normal distribution"
        phrase = self.family.phrase.format(**self._formatted_parameters)
        return f"{self.family.display_name} distribution {phrase}"

    @property
    def label(self) -> str:
        """`t, 5 df`, for a legend or a table."""
        if self._is_standard_normal:
            return "Standard normal"
        return self.family.label.format(**self._formatted_parameters)

    @property
    def _is_standard_normal(self) -> bool:
        return self.name == "normal" and self.parameters == self.family.defaults

    @property
    def _scipy_arguments(self) -> dict[str, float]:
        arguments = self.family.to_scipy_arguments(**self.parameters)
        # SciPy's moments overflow if large parameters of a continuous family are integers.
        limit = math.inf if self.discrete else 1000
        return {
            k: int(x) if x % 1 == 0 and abs(x) < limit else float(x) for k, x in arguments.items()
        }

    @property
    def _formatted_parameters(self) -> dict[str, _Parameter]:
        return {key: _Parameter(value) for key, value in self.parameters.items()}


def format_parameter(value: float) -> str:
    """Format `value` with all its digits if it has under 10 decimals (1.645), else rounded."""
    decimal_count = next((d for d in range(10) if round(value, d) == value), None)
    return format_rounded(value, within=10.0 ** (1 - decimal_count) if decimal_count else None)


def resolve_family_name(name: str) -> str:
    """Look up a family by name or alias.

    Args:
        name: The name, with any capitalisation and hyphenation.

    Returns:
        Its key in `FAMILIES`.

    Raises:
        UserError: No family has this name.
    """
    key = name.casefold().replace("-", "_").replace(" ", "_")
    key = _FAMILY_ALIASES.get(key, key)
    if key not in FAMILIES:
        raise build_unknown_name_error("family of distributions called", name, FAMILIES)
    return key


def make_distribution(family: str, /, **values: float) -> Distribution:
    """Create a distribution from validated parameters.

    Args:
        family: Name or alias of the family.
        **values: Parameters, by name, alias or reciprocal.

    Returns:
        The distribution, with defaults filled in.

    Raises:
        UserError: The family is unknown, or a parameter is missing or invalid. `option` names an
            invalid one.
    """
    name = resolve_family_name(family)
    parameters = _validate_parameters(FAMILIES[name], values)
    if parameters.get("min", -math.inf) >= parameters.get("max", math.inf):
        raise UserError("`min` must be below `max`.", option="min")
    for key in ("n", "successes"):
        if parameters.get(key, 0) >= parameters.get("total", math.inf):
            raise UserError(f"`{key}` must be below `total`.", option=key)
    arguments = FAMILIES[name].to_scipy_arguments(**parameters)
    if arguments.get("scale", math.inf) < 1e-9 * abs(arguments.get("loc", 0)):
        raise UserError("The spread is too small beside the centre to be computed reliably.")
    return Distribution(name, parameters)


def _validate_parameters(family: Family, values: Mapping[str, float]) -> dict[str, float]:
    parameters: dict[str, float] = {}
    source_keys: dict[str, str] = {}
    parameter_hint = f"It takes {join_words(f'`{key}`' for key in family.constraints)}."
    for key, value in values.items():
        name = family.aliases.get(key) or family.reciprocals.get(key) or key
        if name not in family.constraints:
            hint = suggest_name(key, family.constraints)
            message = f'The {family.display_name} distribution has no parameter "{key}".'
            raise UserError(message, hint if "?" in hint else parameter_hint, option=key)
        if name in parameters:
            message = f"`{source_keys[name]}` and `{key}` set the same parameter."
            raise UserError(message, "Keep one of them.", option=key)
        if not family.constraints[name].predicate(value):
            message = (
                f"`{key}` must be {family.constraints[name].description}, but it is {value:g}."
            )
            raise UserError(message, option=key)
        parameters[name], source_keys[name] = (
            float(1 / value if key in family.reciprocals else value),
            key,
        )
    parameters = family.defaults | parameters
    if missing := [f"`{key}`" for key in family.constraints if key not in parameters]:
        raise UserError(f"The {family.display_name} distribution needs {join_words(missing)}.")
    return {key: parameters[key] for key in family.constraints}
