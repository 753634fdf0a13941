"""Numbers that keep full precision and know how they are printed."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

MINUS = "−"
UNDEFINED = "undefined"
# The `unit` of a number from 0 to 1 that prints as a percentage.
PROPORTION = "proportion"
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_CURRENCIES = "$£€¥₹₩"
_MULTIPLIER = "(?:hundred|thousand|million|billion|trillion)"
# `$ million`, `£ thousands` or `millions of $`.
_SCALED_CURRENCY = re.compile(
    rf"(?P<before>[A-Z]{{0,2}}[{_CURRENCIES}]) ?(?P<suffix>{_MULTIPLIER})s?"
    rf"|(?P<prefix>{_MULTIPLIER})s? (?:of )?(?P<after>[A-Z]{{0,2}}[{_CURRENCIES}])"
)
_PLURAL_MULTIPLIER = re.compile(rf"^({_MULTIPLIER})s(?: of\b|$|(?= per ))")
_SMALLEST_FIXED, _LARGEST_FIXED = 1e-6, 1e15


class Number(float):
    """A float whose `str` is its rounded form, with any unit."""

    text: str
    # With the denominator and scale too: `$159.48 per square foot`, `15 percentage points`.
    full_text: str
    # The full unit of the stored value, which a question states.
    unit: str

    def __new__(cls, value: float, text: str = "", full_text: str = "", unit: str = "") -> Self:
        """Create a number that prints as `text`, or else with the default rounding."""
        self = super().__new__(cls, value)
        self.text = text or format_rounded(value)
        self.full_text, self.unit = full_text or self.text, unit
        return self

    def __str__(self) -> str:
        return self.text


class Count(int):
    """An int that prints with thousands separators."""

    def __str__(self) -> str:
        return format_fixed(int(self), 0)


class PValue(Number):
    """Prints as `0.031` or `< 0.001`; `stated` is `p = 0.031` or `p < 0.001`."""

    # The significance level that it is compared with.
    alpha = 0.05

    @property
    def relation(self) -> str:
        """The value after its relational operator: `= 0.031` or `< 0.001`."""
        return self.text if self.text[0] in "<>" else f"= {self.text}"

    @property
    def stated(self) -> str:
        """The p-value with its symbol."""
        return f"p {self.relation}"


@dataclass(frozen=True)
class Unit:
    """A unit of measurement, with its singular form in `one`."""

    name: str = ""
    one: str = ""
    # False for calendar years, which are never written 1,972.
    grouped: bool = True

    @property
    def is_currency(self) -> bool:
        """Whether the unit is a currency symbol, which precedes the digits."""
        return 0 < len(self.name) <= 3 and self.name[-1] in _CURRENCIES

    @property
    def is_repeated(self) -> bool:
        """Whether every amount of an interval or a list carries the unit."""
        return self.is_currency or self.name == "%" or bool(_SCALED_CURRENCY.fullmatch(self.name))

    @property
    def of_difference(self) -> Unit:
        """The unit of a gap between two values: percentages differ by percentage points."""
        if self.name.casefold() in ("%", "percent", "per cent"):
            return Unit("percentage points", "percentage point")
        return Unit(self.name, self.one)

    def attach(self, digits: str) -> str:
        """Return the formatted number `digits` with this unit."""
        if not self.grouped:
            digits = digits.replace(",", "")
        if not self.name or digits == UNDEFINED:
            return digits
        if self.is_currency:
            sign = MINUS if digits.startswith(MINUS) else ""
            return f"{sign}{self.name}{digits.removeprefix(MINUS)}"
        if match := _SCALED_CURRENCY.fullmatch(self.name):
            amount = Unit(match["before"] or match["after"]).attach(digits)
            return f"{amount} {match['suffix'] or match['prefix']}"
        if self.name in ("%", "°"):
            return digits + self.name
        # A multiplier is singular after a number: 18 thousand dollars.
        name = _PLURAL_MULTIPLIER.sub(r"\1", self.name)
        return f"{digits} {self.one if self.one and digits == '1' else name}"


NO_UNIT = Unit()


def round_half_up(value: float, decimals: int) -> float:
    """Round as by hand: a decimal half goes away from 0, on whichever side its float lies."""
    if math.isfinite(value) and abs(decimals) < 300:
        scaled = abs(value) * 10.0**decimals
        if scaled < 1e9 and abs(scaled % 1 - 0.5) < 1e-13 * max(scaled, 1):
            value = math.copysign((scaled + 0.5) / 10.0**decimals, value)
    return round(value, decimals)


def format_fixed(value: float, decimals: int) -> str:
    """Return `value` with `decimals` decimal places and thousands separators."""
    if not math.isfinite(value):
        return UNDEFINED if math.isnan(value) else ("∞" if value > 0 else MINUS + "∞")
    return f"{round_half_up(float(value), decimals):z,.{decimals}f}".replace("-", MINUS)


def format_scientific(value: float, digits: int = 3) -> str:
    """Return `value` with `digits` significant digits and a power of ten."""
    magnitude = int(f"{float(value):e}".split("e")[1])
    rounded = round_half_up(float(value), digits - 1 - magnitude)
    mantissa, exponent = f"{rounded:.{digits - 1}e}".split("e")
    return f"{mantissa.replace('-', MINUS)} × 10{str(int(exponent)).translate(_SUPERSCRIPT)}"


def count_decimals(value: float, digits: int = 3) -> int:
    """The decimal places that show `digits` significant digits."""
    if value == 0 or not math.isfinite(value):
        return 0
    return max(0, digits - 1 - int(f"{float(value):.{digits - 1}e}".split("e")[1]))


def format_rounded(value: float, *, within: float | None = None, trim: bool = True) -> str:
    """Round for prose: 116,652 and 159.48 and 0.445 and 0.00003.

    `within` is a distance that must stay visible, such as the width of an interval.
    """
    size = abs(value)
    if size and math.isfinite(size) and not _SMALLEST_FIXED <= size < _LARGEST_FIXED:
        return format_scientific(value)
    decimals = 0 if size >= 1000 else max(2, count_decimals(value))
    # The spread of equal values can come out as rounding error in place of 0.
    if within and abs(within) > 1e-13 * size:
        decimals = max(decimals, min(count_decimals(within, 2), count_decimals(value, 11)))
    text = format_fixed(value, decimals)
    # 2.5 is exactly that, whereas 2.50 says that something was rounded away.
    exact = math.isclose(round(value, decimals), value, rel_tol=1e-12)
    if exact and "." in text and (trim or value == round(value)):
        return text.rstrip("0").rstrip(".")
    return text


def make_number(value: float, decimals: int | None = None) -> Number:
    """Return a number that prints with `decimals` places, or else with the default rounding."""
    return Number(
        value, format_rounded(value) if decimals is None else format_fixed(value, decimals)
    )


def format_amount(value: float, unit: Unit = NO_UNIT, *, within: float | None = None) -> Number:
    """A measurement in its unit: $159.48, 10.73 minutes."""
    if unit.is_currency and 0.01 <= abs(value) < 1 and math.isclose(round(value, 2), value):
        return Number(value, unit.attach(format_fixed(value, 2)), unit=unit.name)
    digits = format_rounded(value, within=within, trim=not unit.is_currency)
    return Number(value, unit.attach(digits), unit=unit.name)


def format_percent(share: float) -> Number:
    """A share from 0 to 1, printed as 44.5%. Only none and all print as 0% and 100%."""
    return Number(share, _format_percentage(100 * share), unit=PROPORTION)


def _format_percentage(points: float) -> str:
    if 0 < abs(points) < 0.001:
        return "less than 0.001%" if points > 0 else f"{format_scientific(points)}%"
    if 99.999 < points < 100 - 1e-10:
        return "more than 99.999%"
    gap = min(abs(points), abs(100 - points))
    text = format_fixed(points, max(1, count_decimals(gap, 1)) if gap > 1e-10 else 0)
    return text.removesuffix(".0") + "%"


def format_p_value(value: float, alpha: float = 0.05) -> PValue:
    """Three decimals, never 0 or a false 1, and more where rounding would hide the verdict."""
    p_value = PValue(value, _format_p_digits(value, alpha))
    p_value.alpha = alpha
    return p_value


def _format_p_digits(value: float, alpha: float) -> str:
    decimals = max(3, count_decimals(alpha, 1))
    if value < 10.0**-decimals:
        return f"< {10.0**-decimals:.{decimals}f}"
    if 0.999 < value < 1 - 1e-12:
        return "> 0.999"
    while decimals < 8 and round_half_up(value, decimals) == alpha != value:
        decimals += 1
    return format_fixed(value, decimals)


def format_interval(low: float, high: float, unit: Unit = NO_UNIT, *, joiner: str = "to") -> str:
    """An interval in words: `$123.41 to $195.55`, `10.11 to 11.35 minutes`."""
    width = high - low
    repeated = unit if unit.is_repeated else Unit(grouped=unit.grouped)
    lower = format_amount(low, repeated, within=width)
    return f"{lower} {joiner} {format_amount(high, unit, within=width)}"


def format_column(values: Iterable[float], *, decimals: int = 2) -> list[str]:
    """Print a table's column, with shared decimal places unless sizes differ too much."""
    values = list(values)
    finite = [value for value in values if math.isfinite(value)]
    largest = max(map(abs, finite), default=0)
    # What is left of an exact zero after floating-point arithmetic must not set the decimals.
    sizes = [abs(value) for value in finite if abs(value) > 1e-13 * min(largest, 1)]
    if not sizes:
        return [format_fixed(value, 0) for value in values]
    shared_decimals = max(decimals, count_decimals(min(sizes), 2), count_decimals(largest, 3))
    shared_decimals = next(
        (d for d in range(shared_decimals) if all(round(v, d) == v for v in finite)),
        shared_decimals,
    )
    if (
        shared_decimals <= max(decimals + 2, min(count_decimals(largest, 3) + 1, 8))
        and largest < 1e15
    ):
        return [format_fixed(value, shared_decimals) for value in values]
    return [
        format_fixed(value, decimals)
        if 1 <= abs(value) < _LARGEST_FIXED
        else format_rounded(value, trim=False)
        for value in values
    ]
