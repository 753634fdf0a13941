"""Prints an expression for pandas, or for the inside of a patsy formula."""

import math
from dataclasses import dataclass
from typing import Any

from lecturekit.expressions.operations import SUMMARIES, Operation
from lecturekit.expressions.parts import AND, ATOM, COMPARE, OR, POWER, PRODUCT, SUM, Phrase
from lecturekit.expressions.printers.base import Printer
from lecturekit.expressions.printers.literals import Code, format_literal
from lecturekit.expressions.syntax import COMPARISONS

_RENAMED_FUNCTIONS = {"ceiling": "ceil", "pmin": "minimum", "pmax": "maximum", "sd": "std"}
_ARITHMETIC = ("constant", "missing", "negative", "+", "-", "*", "/", "%%", "%/%")


@dataclass(frozen=True)
class PythonPrinter(Printer):
    """Whatever varies by row is printed as a Series. The code may use `np` and `pd`."""

    language = "python"
    max_integer = 2.0**62
    operators = {"%%": " % ", "%/%": " // ", "^": " ** "}

    def format(self, operation: Operation) -> Phrase:
        """Return the code for `operation`."""
        name, operands, value = operation.name, operation.operands, operation.value
        match name:
            case "column":
                identifier = self.get_column(value).identifier
                return Phrase(
                    f"{self.frame}[{self.format_literal(identifier)}]" if self.frame else identifier
                )
            case "date":
                return Phrase(f"pd.Timestamp({self.format_literal(value)})")
            case "difftime":
                end, start = (self.format(each).text for each in operands)
                return Phrase(f"({end} - {start}) / pd.Timedelta(days=1)", PRODUCT)
            case "^":
                return self._format_power(operation)
            case "&" | "|":
                return _join_conditions(name, *map(self.format, operands))
            case "ifelse":
                return self._format_choice(operation)
            case _ if name in (*COMPARISONS, "in", "not in"):
                return self._format_comparison(operation)
            case _ if name in _ARITHMETIC:
                return self.format_arithmetic(operation)
        return self._format_function(operation)

    def format_float(self, operation: Operation) -> Phrase:
        """Return the code for `operation`, converted to floating point."""
        return Phrase(f"{self.format(operation).parenthesize(ATOM)}.astype(float)")

    def format_literal(self, value: Any) -> str:
        """Return the code for `value`, with single quotes inside a formula's double quotes."""
        return format_literal(value, "python", '"' if self.frame else "'")

    def get_integer_bound(self, operation: Operation) -> float | None:
        """Return a bound on the magnitude of `operation`, or None if it is not of integer type."""
        if operation.name == "constant" and isinstance(operation.value, float):
            return abs(operation.value) if operation.value.is_integer() else None
        if operation.name in ("year", "month", "day"):
            # These are 32-bit integers, so they count as 2^31 times as large.
            return 3000 * 2.0**31
        if operation.name == "^":
            base, exponent = map(self.get_integer_bound, operation.operands)
            if base is None or exponent is None:
                return None
            # A negative power of an integer is an error, which the same conversion avoids.
            is_small = 0 <= (operation.operands[1].value or 0) == exponent <= 16 and base < 1e18
            return base**exponent if is_small else math.inf
        return super().get_integer_bound(operation)

    def _format_power(self, operation: Operation) -> Phrase:
        base, exponent = operation.operands
        if exponent.name != "constant":
            return Phrase(f"np.float_power({self.format(base).text}, {self.format(exponent).text})")
        if exponent.value < 0 or (self.get_integer_bound(operation) or 0) > self.max_integer:
            return Phrase(f"{self.format(base).parenthesize(ATOM)} ** {exponent.value!r}", POWER)
        return self.format_arithmetic(operation)

    def _format_function(self, operation: Operation) -> Phrase:
        name, operands, value = operation.name, operation.operands, operation.value
        function, first = _RENAMED_FUNCTIONS.get(name, name), self.format(operands[0])
        series = first.parenthesize(ATOM)
        argument = "" if value is None else self.format_literal(value)
        match name:
            case "is.na" | "not is.na":
                if not operands[0].varies and self.frame:
                    series = f"pd.Series({first.text}, index={self.frame}.index)"
                return Phrase(f"{series}.{'isna' if name == 'is.na' else 'notna'}()")
            case "indicator":
                return self._mask_unknown(f"{series}.astype(float)", operands[0])
            case "as.numeric":
                scores = self.format_lookup(operands[0], "scores", value)
                return Phrase(f"{series}.map({scores}).astype(float)")
            case "year" | "month" | "day":
                return Phrase(f"{series}.dt.{name}")
            case "scale":
                return Phrase(f"({series} - {series}.mean()) / {series}.std()", PRODUCT)
            case "log" if value:
                return Phrase(f"np.log({first.text}) / np.log({argument})", PRODUCT)
            case "round" if value:
                return Phrase(f"np.round({first.text}, {argument})")
            case _ if name in (*SUMMARIES, "rank"):
                return Phrase(f"{series}.{function}({argument})")
        return Phrase(f"np.{function}({', '.join(self.format(each).text for each in operands)})")

    def _format_comparison(self, operation: Operation) -> Phrase:
        name, operands, value = operation.name, operation.operands, operation.value
        left = self.format(operands[0])
        if name in COMPARISONS:
            left, right = map(self._format_text if value == "text" else self.format, operands)
            code = Phrase(f"{left.parenthesize(SUM)} {name} {right.parenthesize(SUM)}", COMPARE)
        elif len(value) == 1:
            symbol = "==" if name == "in" else "!="
            code = Phrase(
                f"{left.parenthesize(SUM)} {symbol} {self.format_literal(value[0])}", COMPARE
            )
        else:
            negation = "~" * (name == "not in")
            code = Phrase(
                f"{negation}{left.parenthesize(ATOM)}.isin({self.format_literal(value)})", SUM
            )
        # In pandas a missing value is unequal to everything.
        if name in ("!=", "not in"):
            for operand in filter(self.can_be_missing, operands):
                code = _join_conditions("&", code, self.format(Operation("not is.na", (operand,))))
        return code

    def _format_text(self, operation: Operation) -> Phrase:
        """Categoricals with different categories can be neither compared nor combined."""
        code = self.format(operation)
        return Phrase(f"{code.text}.astype(object)") if operation.name == "column" else code

    def _format_choice(self, operation: Operation) -> Phrase:
        test, yes, no = operation.operands
        condition = self.format(test)
        first, second = map(self._format_text if operation.value else self.format, (yes, no))
        if yes.varies:
            code = f"{first.parenthesize(ATOM)}.where({condition.text}, {second.text})"
        elif no.varies:
            code = f"{second.parenthesize(ATOM)}.mask({condition.text}, {first.text})"
        else:
            choices = self.format_literal({True: Code(first.text), False: Code(second.text)})
            code = f"{condition.parenthesize(ATOM)}.map({choices})"
        return self._mask_unknown(code, test)

    def _mask_unknown(self, code: str, condition: Operation) -> Phrase:
        if not self.can_be_missing(condition):
            return Phrase(code)
        if condition.name in ("&", "|"):
            known = Operation("|", (condition, condition.negate()))
        else:
            first, *others = (
                Operation("not is.na", (operand,))
                for operand in filter(self.can_be_missing, condition.operands)
            )
            known = Operation("&", (first, *others)) if others else first
        return Phrase(f"{code}.where({self.format(known).text})")


def _join_conditions(symbol: str, *conditions: Phrase) -> Phrase:
    binding = AND if symbol == "&" else OR
    operands = (
        each.text if each.binding == binding else each.parenthesize(SUM) for each in conditions
    )
    return Phrase(f" {symbol} ".join(operands), binding)
