"""An estimate with its error and interval, all printed on one scale and in one unit."""

from dataclasses import dataclass, field

from lecturekit.results.numbers import (
    NO_UNIT,
    PROPORTION,
    Number,
    Unit,
    format_amount,
    format_interval,
)


@dataclass(frozen=True)
class Scale:
    """How stored values are printed. A stored value is never converted."""

    unit: Unit = NO_UNIT
    per: str = field(default="", doc="What follows the unit: `per square foot`.")
    factor: float = field(default=1.0, doc="The multiplier of a stored value: 100 for percentages.")
    base: float | None = field(default=None, doc="If set, x prints as the ratio base ** x.")

    @property
    def full_unit(self) -> str:
        """The unit with its denominator, as on an axis: `$ per square foot`."""
        return self._append_denominator(self.unit.name)

    @property
    def _stored_unit(self) -> str:
        if self.base is None and self.factor == 1:
            return self.full_unit if self.unit.name else ""
        return PROPORTION if (self.base, self.factor, self.per) == (None, 100, "") else ""

    def convert_value(self, value: float) -> float:
        """Return the stored `value` on the printed scale."""
        scaled = self.factor * value
        return scaled if self.base is None else float(self.base**scaled)

    def format_value(self, value: float, *, within: float | None = None) -> Number:
        """Return `value`, which prints with the full unit and resolves the distance `within`."""
        converted = self.convert_value(value)
        if self.base is not None:
            # A ratio must not round to 1.
            within = max(abs(converted - 1), 1e-6)
        elif within:
            within *= self.factor
        amount = format_amount(converted, self.unit, within=within)
        return Number(value, self._append_denominator(amount), unit=self._stored_unit)

    def format_limits(self, low: float, high: float, joiner: str = "to") -> str:
        """Return the limits in increasing order around `joiner`, with the full unit once."""
        low, high = sorted(map(self.convert_value, (low, high)))
        return self._append_denominator(format_interval(low, high, self.unit, joiner=joiner))

    def format_change(self, old: float, new: float) -> str:
        """Return `old` and `new` in that order, to follow "from", with the full unit once."""
        old, new = map(self.convert_value, (old, new))
        return self._append_denominator(format_interval(old, new, self.unit))

    def attach_full_text(self, number: Number, *, within: float | None = None) -> Number:
        """Return `number`, which prints as before, and on this scale through `| full_unit`."""
        full_text = self.format_value(number, within=within).text
        return Number(number, number.text, full_text, self._stored_unit)

    def _append_denominator(self, amount: object) -> str:
        return f"{amount} {self.per}".strip()


PERCENTAGE = Scale(Unit("%"), factor=100)
PERCENTAGE_POINTS = Scale(Unit("%").of_difference, factor=100)


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """An estimate, with its standard error and confidence limits if it has them."""

    estimate: float
    scale: Scale = Scale()
    std_error: float | None = None
    low: float | None = None
    high: float | None = None

    def format_estimate(self) -> Number:
        """Return the estimate, with enough digits to show its standard error."""
        return self.scale.format_value(self.estimate, within=self.std_error)

    def format_std_error(self) -> Number:
        """Return the standard error, in the unit of a difference between two estimates.

        Raises:
            ValueError: `std_error` is None, or the scale is a ratio, on which it does not apply.
        """
        scale = self.scale
        if self.std_error is None or scale.base is not None:
            raise ValueError(f"{self} has no standard error on its scale.")
        difference = Scale(scale.unit.of_difference, scale.per, abs(scale.factor))
        return difference.format_value(self.std_error)

    def format_interval(self, joiner: str = "to") -> str:
        """Return the limits around `joiner`.

        Raises:
            ValueError: `low` or `high` is None.
        """
        if self.low is None or self.high is None:
            raise ValueError(f"{self} has no interval.")
        return self.scale.format_limits(self.low, self.high, joiner)
