"""A checked part of an expression, which can be computed, shown as code and put into words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from lecturekit.expressions.operations import Operation
from lecturekit.expressions.syntax import Node
from lecturekit.results.metadata import Variable
from lecturekit.results.words import join_words

Kind = Literal["number", "condition", "text", "date", "missing"]
# How tightly Python binds the outermost operator of a piece of code.
COMPARE, OR, AND, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)
_TRUTHS = (("true", "false"), ("yes", "no"), ("t", "f"), ("y", "n"))


@dataclass(frozen=True)
class Phrase:
    """Code or words, and how tightly they hold together."""

    text: str
    binding: int = ATOM

    def parenthesize(self, binding: int) -> str:
        """Return the text, in brackets if it binds less tightly than `binding`."""
        return self.text if self.binding >= binding else f"({self.text})"


@dataclass(frozen=True)
class Part:
    """A subexpression, with its type, evaluator, operation tree and English form."""

    node: Node
    kind: Kind
    # Gives a Series, or a scalar if not `varies`. Conditions are nullable booleans.
    run: Callable[[pd.DataFrame], Any]
    operation: Operation
    phrase: Phrase
    varies: bool = True
    # The column that this is, or whose unit it shares.
    variable: Variable | None = None
    # The value, if it was typed.
    constant: Any = None
    negated_phrase: Phrase = Phrase("")

    def evaluate_series(self, frame: pd.DataFrame) -> pd.Series[Any]:
        """Return the values in `frame`, with a scalar repeated for each row."""
        value = self.run(frame)
        return value if self.varies else pd.Series(value, index=frame.index)

    @property
    def levels(self) -> dict[str, str]:
        """The labels of its levels, if it is categorical."""
        return self.variable.levels if self.variable else {}

    @property
    def type_description(self) -> str:
        """`"species" holds categories (Adelie, Gentoo)`, for errors."""
        if self.constant is not None:
            return f"{self.node.text} is {'a number' if self.kind == 'number' else 'text'}"
        name = self.variable.name if self.variable else self.node.text
        if self.levels:
            shown = [*list(self.levels)[:5], *["others"] * (len(self.levels) > 5)]
            return f'"{name}" holds categories ({join_words(shown)})'
        held = {"number": "numbers", "date": "dates", "condition": "true or false"}
        return f'"{name}" holds {held.get(self.kind, self.kind + " values")}'


def format_number_literal(value: float) -> str:
    """Return `value` as a numeric literal."""
    return str(int(value)) if value == int(value) and abs(value) < 1e15 else repr(float(value))


def find_boolean_level(part: Part, truth: bool) -> str | None:
    """The level of a yes/no or true/false column that means `truth`."""
    folded = {level.casefold(): level for level in part.levels}
    pair = next((pair for pair in _TRUTHS if folded and set(folded) <= set(pair)), None)
    return folded.get(pair[not truth], pair[not truth]) if pair else None


def as_number(part: Part) -> Part:
    """Conditions count as 1 and 0."""
    if part.kind in ("number", "missing"):
        return part
    if part.kind != "condition":
        ordinal = part.variable and part.variable.type == "ordinal"
        raise part.node.build_error(
            f"Arithmetic needs numbers, but {part.type_description}.",
            f"as.numeric({part.node.text}) gives the scores of its levels." if ordinal else "",
        )
    return Part(
        part.node,
        "number",
        lambda frame: part.run(frame).astype("float64"),
        Operation("indicator", (part.operation,)),
        Phrase(f"whether {part.phrase.text}", COMPARE),
    )
