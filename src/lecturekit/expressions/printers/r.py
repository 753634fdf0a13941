"""Prints an expression for base R."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lecturekit.expressions.operations import SUMMARIES, Operation
from lecturekit.expressions.parts import AND, COMPARE, OR, PRODUCT, SIGN, SUM, Phrase
from lecturekit.expressions.printers.base import Printer
from lecturekit.expressions.syntax import COMPARISONS

_DATE_FORMATS = {"year": "%Y", "month": "%m", "day": "%d"}
_ARITHMETIC = ("constant", "missing", "negative", "+", "-", "*", "/", "%%", "%/%", "^")


@dataclass(frozen=True)
class RPrinter(Printer):
    """A condition may be NA, which `subset` drops."""

    language = "r"
    max_integer = 2.0**31 - 1
    # As R spells them in the names of coefficients.
    operators = {name: name for name in ("^", "/", "%%", "%/%")}

    def format(self, operation: Operation, *, keep_unknown: bool = False) -> Phrase:
        """Return the code for `operation`; with `keep_unknown`, an unknown condition is NA."""
        name, operands, value = operation.name, operation.operands, operation.value
        match name:
            case "column":
                identifier = self.get_column(value).identifier
                return Phrase(f"{self.frame}${identifier}" if self.frame else identifier)
            case "date" if self.has_time(operation):
                return Phrase(f'as.POSIXct({self.format_literal(value)}, tz = "UTC")')
            case "date":
                return Phrase(f"as.Date({self.format_literal(value)})")
            case "&" | "|":
                sides = (self.format(each, keep_unknown=keep_unknown) for each in operands)
                texts = (
                    f"({side.text})" if name == "&" and side.binding == OR else side.text
                    for side in sides
                )
                return Phrase(f" {name} ".join(texts), AND if name == "&" else OR)
            case "in" | "not in":
                return self._format_membership(operation, keep_unknown)
            case _ if name in COMPARISONS:
                left, right = (self._format_comparable(each, operation) for each in operands)
                return Phrase(f"{left} {name} {right}", COMPARE)
            case _ if name in _ARITHMETIC:
                return self.format_arithmetic(operation)
        return self._format_function(operation)

    def format_float(self, operation: Operation) -> Phrase:
        """Return the code for `operation`, converted to floating point."""
        return Phrase(f"as.numeric({self.format(operation).text})")

    def format_literal(self, value: Any) -> str:
        """Return the code for `value`; in a model, as R spells it in a coefficient's name."""
        if not (self.is_complete and isinstance(value, float) and np.isfinite(value)):
            return super().format_literal(value)
        value = float(f"{value:.15g}")
        fixed = np.format_float_positional(value, trim="-")
        return min(fixed, np.format_float_scientific(value, trim="-"), key=len)

    def has_time(self, operation: Operation) -> bool:
        """Return whether the date `operation` is a POSIXct, rather than a Date."""
        if operation.name == "date":
            return " " in operation.value
        return self.get_column(operation.value).has_time

    def _format_function(self, operation: Operation) -> Phrase:
        name, operands, value = operation.name, operation.operands, operation.value
        arguments = [self.format(each, keep_unknown=True).text for each in operands]
        first = arguments[0]
        match name:
            case "indicator":
                name = "as.numeric"
            case "not is.na":
                name = "!is.na"
            case "difftime":
                return Phrase(f'as.numeric(difftime({", ".join(arguments)}, units = "days"))')
            case "as.numeric" if list(value.values()) == list(range(1, len(value) + 1)):
                # A factor's codes would change when unused levels are dropped.
                levels = self.format_lookup(operands[0], "levels", list(value))
                return Phrase(f"match({first}, {levels})")
            case "as.numeric" if any(level != f"{score:g}" for level, score in value.items()):
                levels = self.format_lookup(operands[0], "levels", list(value))
                index = f"match({first}, {levels})"
                return Phrase(f"{self.format_literal(list(value.values()))}[{index}]")
            case "as.numeric":
                arguments = [f"as.character({first})"]
            case "year" | "month" | "day":
                arguments, name = [f'format({first}, "{_DATE_FORMATS[name]}")'], "as.numeric"
            case "scale":
                return Phrase(f"as.vector(scale({first}))")
            case "round" if value > 0:
                # R's round(x, 1) breaks ties such as 0.15 differently from NumPy's.
                operand = self.format(operands[0]).parenthesize(PRODUCT)
                return Phrase(f"round({operand} * {10**value})/{10**value}", PRODUCT)
            case "ifelse" if value:
                arguments[1:] = map(self._format_text, operands[1:])
            case "quantile":
                arguments += [self.format_literal(value), "names = FALSE"]
            case "round" | "log" if value:
                arguments.append(self.format_literal(value))
        if name in (*SUMMARIES, "rank") and self.can_be_missing(operands[0]):
            arguments.append('na.last = "keep"' if name == "rank" else "na.rm = TRUE")
        return Phrase(f"{name}({', '.join(arguments)})")

    def _format_membership(self, operation: Operation, keep_unknown: bool) -> Phrase:
        left, values = self.format(operation.operands[0]), operation.value
        is_negated = operation.name == "not in"
        if len(values) == 1:
            symbol = "!=" if is_negated else "=="
            return Phrase(
                f"{left.parenthesize(SUM)} {symbol} {self.format_literal(values[0])}", COMPARE
            )
        code = f"{left.parenthesize(SIGN)} %in% {self.format_literal(values)}"
        code = f"!({code})" if is_negated else code
        # %in% is FALSE for a missing value, never NA.
        if self.can_be_missing(operation):
            if keep_unknown:
                return Phrase(f"ifelse(is.na({left.text}), NA, {code})")
            if is_negated:
                return Phrase(f"{code} & !is.na({left.text})", AND)
        return Phrase(code, COMPARE)

    def _format_comparable(self, operand: Operation, comparison: Operation) -> str:
        if comparison.value == "text":
            return self._format_text(operand)
        code = self.format(operand).parenthesize(SUM)
        if comparison.value == "date" and any(map(self.has_time, comparison.operands)):
            return code if self.has_time(operand) else f'as.POSIXct({code}, tz = "UTC")'
        return code

    def _format_text(self, operation: Operation) -> str:
        """Factors with different levels cannot be compared, and `ifelse` gives their codes."""
        code = self.format(operation).text
        return f"as.character({code})" if operation.name == "column" else code
