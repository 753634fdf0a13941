"""Parses probabilities such as 1/6, and formats them without rounding to 0 or 1."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from lecturekit.results import tex
from lecturekit.results.numbers import Number, format_percent, format_rounded, format_scientific

_FRACTION = re.compile(r"\s*(-?\d{1,15})\s*/\s*([1-9]\d{0,14})\s*")
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def parse_fraction(raw: Any) -> Any:
    """Return text such as `1/6` as a float, and any other value unchanged."""
    match = _FRACTION.fullmatch(raw) if isinstance(raw, str) else None
    return int(match[1]) / int(match[2]) if match else raw


NumberOrFraction = Annotated[float, BeforeValidator(parse_fraction)]
ProbabilityOrFraction = Annotated[float, Field(ge=0, le=1), BeforeValidator(parse_fraction)]


def format_probability(value: float, *, exact: bool = False) -> Number:
    """Format a probability. A 0 or 1 prints as a bound, since it may be rounded, unless `exact`."""
    if exact and value in (0, 1):
        return Number(value)
    if value > 0.9999:
        return Number(value, "more than 0.9999")
    if value < 1e-300:
        return Number(value, "less than 10⁻³⁰⁰")
    return Number(value, format_rounded(value, within=10 * (1 - value)))


def format_from_log(log: float) -> Number:
    """Return exp(`log`), whose text is correct even if the float underflows or overflows."""
    if log == -math.inf or abs(log) < 690:
        value = math.exp(log)
        return Number(value, format_scientific(value) if value >= 1e6 else format_rounded(value))
    exponent, remainder = divmod(log / math.log(10), 1)
    mantissa, carry = f"{10**remainder:.2e}".split("e")
    text = f"{mantissa} × 10{str(int(exponent) + int(carry)).translate(_SUPERSCRIPT)}"
    return Number(0 if log < 0 else math.inf, text)


def format_equality(value: Number) -> str:
    """Return a result of `format_probability` as a TeX relation: `= 0.025` or `> 0.9999`."""
    if value.text.startswith("less"):
        return "< 10^{-300}"
    return "> 0.9999" if value.text.startswith("more") else f"= {tex.format_digits(value)}"


def find_maxima(scores: Sequence[float]) -> list[int]:
    """Return the indices of the maximum of `scores`, allowing for rounding error."""
    maximum = max(scores)
    return [i for i, score in enumerate(scores) if math.isclose(score, maximum, rel_tol=1e-12)]


def format_proportion(value: float) -> Number:
    """Format a probability that is strictly between 0 and 1 as a percentage."""
    return Number(value, format_percent(min(max(value, 1e-9), 1 - 1e-9)).text)


def make_probability_formatter(logs: Iterable[float]) -> Callable[[float], Number]:
    """Return a `format_probability` that treats 0 as exact unless one of `logs` underflows."""
    is_exact = all(log == -math.inf or log > -690 for log in logs)
    return lambda value: format_probability(value, exact=is_exact)
