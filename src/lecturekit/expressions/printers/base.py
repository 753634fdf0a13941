"""What the printers of both languages share: arithmetic, and when a guard is needed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from lecturekit.expressions.operations import SUMMARIES, Operation
from lecturekit.expressions.parts import ATOM, POWER, PRODUCT, SIGN, SUM, Phrase
from lecturekit.expressions.printers.literals import format_literal
from lecturekit.results.listing import Language

# These give NaN for some finite operands.
_PARTIAL_FUNCTIONS = ("log", "log2", "log10", "log1p", "sqrt", "scale", "/", "%%", "%/%", "^")
_INTEGER_PRESERVING = ("negative", "abs", "round", "floor", "ceiling", "pmin", "pmax", "ifelse")
_MAX_INLINE_WIDTH = 30


@dataclass(frozen=True)
class StoredColumn:
    """A column as a listing holds it, which decides the guards that code needs."""

    identifier: str
    has_missing: bool = False
    integer_bound: float | None = field(default=None, doc="Largest magnitude, if read as integers.")
    has_time: bool = field(default=False, doc="Whether a date column has times of day.")


@dataclass(frozen=True)
class Printer(ABC):
    """Prints an `Operation`. A condition is true exactly where it is known to hold."""

    language: ClassVar[Language]
    max_integer: ClassVar[float]
    operators: ClassVar[dict[str, str]] = {}

    get_column: Callable[[str], StoredColumn]
    frame: str | None = field(
        default=None, doc="The frame's variable, or None where columns are bare names."
    )
    is_complete: bool = field(default=False, doc="Whether no missing value can reach the result.")
    bind_constant: Callable[[str, str], str] | None = field(
        default=None, doc="Takes a preferred name and a literal, and returns the variable for it."
    )

    @abstractmethod
    def format(self, operation: Operation) -> Phrase:
        """Return the code for `operation`."""

    @abstractmethod
    def format_float(self, operation: Operation) -> Phrase:
        """Return the code for `operation`, converted to floating point."""

    def format_literal(self, value: Any) -> str:
        """Return the code for the constant `value`."""
        return format_literal(value, self.language)

    def format_lookup(self, operand: Operation, suffix: str, value: Any) -> str:
        """Return the code for the lookup table `value` of `operand`: a variable, if it is long."""
        literal = format_literal(value, self.language)
        if self.bind_constant and operand.name == "column" and len(literal) > _MAX_INLINE_WIDTH:
            name = f"{self.get_column(operand.value).identifier}_{suffix}"
            return self.bind_constant(name, literal)
        return self.format_literal(value)

    def format_arithmetic(self, operation: Operation) -> Phrase:
        """Return the code for a constant, a negation or a binary arithmetic operator."""
        name, operands = operation.name, operation.operands
        if name == "constant":
            text = self.format_literal(operation.value)
            return Phrase(text, SIGN if text.startswith("-") else ATOM)
        if name == "missing":
            return Phrase(self.format_literal(math.nan))
        if name == "negative":
            return Phrase(f"-{self.format(operands[0]).parenthesize(POWER)}", SIGN)
        left, right = map(self.format, operands)
        if (self.get_integer_bound(operation) or 0) > self.max_integer:
            if operands[0].varies:
                left = self.format_float(operands[0])
            elif operands[1].varies:
                right = self.format_float(operands[1])
        symbol = self.operators.get(name, f" {name} ")
        if name == "^":
            return Phrase(left.parenthesize(ATOM) + symbol + right.parenthesize(SIGN), POWER)
        binding = SUM if name in ("+", "-") else PRODUCT
        # In R, %% and %/% bind more tightly than * and /.
        left_binding = SIGN if name.startswith("%") else binding
        return Phrase(
            left.parenthesize(left_binding) + symbol + right.parenthesize(binding + 1), binding
        )

    def get_integer_bound(self, operation: Operation) -> float | None:
        """Return a bound on the magnitude of `operation`, or None if it is not of integer type."""
        name = operation.name
        if name == "column":
            return self.get_column(operation.value).integer_bound
        operands = operation.operands[name == "ifelse" :]
        bounds = [bound for each in operands if (bound := self.get_integer_bound(each)) is not None]
        if not bounds or len(bounds) < len(operands):
            return None
        if name in ("+", "-"):
            return sum(bounds)
        if name == "*":
            return math.prod(bounds)
        return max(bounds) if name in (*_INTEGER_PRESERVING, "%%", "%/%", "min", "max") else None

    def can_be_missing(self, operation: Operation) -> bool:
        """Return whether `operation` may be missing, or unknown, in some row."""
        name, operands = operation.name, operation.operands
        if self.is_complete or name in ("is.na", "not is.na", *SUMMARIES):
            return False
        if name == "column":
            return self.get_column(operation.value).has_missing
        if name in ("/", "%%", "%/%", "^") and operands[1].name == "constant":
            constant = operands[1].value
            if constant.is_integer() if name == "^" else constant != 0:
                return self.can_be_missing(operands[0])
        return name in ("missing", *_PARTIAL_FUNCTIONS) or any(map(self.can_be_missing, operands))
