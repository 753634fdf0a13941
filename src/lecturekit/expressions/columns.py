"""Checks an expression against a data set's columns, ready to compute, list or describe."""

import math
import operator
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.errors import suggest_name
from lecturekit.expressions import conditions, syntax
from lecturekit.expressions.functions import bind_call
from lecturekit.expressions.operations import Operation
from lecturekit.expressions.parts import (
    ATOM,
    POWER,
    PRODUCT,
    SIGN,
    SUM,
    Kind,
    Part,
    Phrase,
    as_number,
    format_number_literal,
)
from lecturekit.expressions.syntax import Binary, Name, Node, Role, Unary
from lecturekit.results.metadata import Variable

# Operator to its function, the reader's spelling, and its binding.
_ARITHMETIC = {
    "+": (operator.add, "+", SUM),
    "-": (operator.sub, "−", SUM),
    "*": (operator.mul, "×", PRODUCT),
    "/": (operator.truediv, "/", PRODUCT),
    "%%": (operator.mod, "modulo", PRODUCT),
    "%/%": (operator.floordiv, "div", PRODUCT),
}
_CONSTANTS = {"TRUE": True, "FALSE": False, "True": True, "False": False, "pi": math.pi}
_CONSTANTS |= {"true": True, "false": False}
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_LONGEST_RANGE = 1000


@dataclass(frozen=True)
class Expression:
    """An expression that is bound to a data set's columns."""

    # The columns that it reads, in order of appearance.
    columns: list[str]
    part: Part
    # The arguments of `bind`, since a part holds closures, which cannot be pickled.
    arguments: tuple[Node, dict[str, Variable], dict[str, str | list[str]]]

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_expression, (self.arguments, self.is_condition)

    @property
    def kind(self) -> Kind:
        """The type of its values."""
        return self.part.kind

    @property
    def is_condition(self) -> bool:
        """Whether its values are true, false or unknown."""
        return self.kind == "condition"

    def evaluate(self, frame: pd.DataFrame) -> pd.Series[Any]:
        """Numbers are float64; a condition is 1, 0 or NaN. log(0) is left as -inf, as in R."""
        part = self._value
        with np.errstate(all="ignore"):
            values = part.evaluate_series(frame)
        needs_cast = part.kind in ("number", "missing") and values.dtype != np.float64
        return values.astype("float64") if needs_cast else values

    def compute_mask(self, frame: pd.DataFrame) -> pd.Series[bool]:
        """The rows where the condition is known to hold."""
        with np.errstate(all="ignore"):
            holds = conditions.as_condition(self.part).evaluate_series(frame)
        return holds.fillna(False).astype(bool)

    def describe(self) -> str:
        """Return the expression in English."""
        return self.part.phrase.text

    def as_condition(self) -> Expression:
        """This as a filter, or an error if it cannot be one. A yes/no column can."""
        return replace(self, part=conditions.as_condition(self.part))

    @property
    def _value(self) -> Part:
        return as_number(self.part) if self.is_condition else self.part


def bind_expression(
    text_or_node: str | Node,
    columns: Mapping[str, Variable],
    roles: Mapping[str, str | list[str]] | None = None,
) -> Expression:
    """A role is a column if it names one, and otherwise a constant."""
    node = text_or_node if isinstance(text_or_node, Node) else syntax.parse_expression(text_or_node)
    binder = _Binder(columns, roles or {})
    part = binder.bind_node(node)
    used = {name: columns[name] for name in binder.used}
    return Expression(list(used), part, (node, used, dict(roles or {})))


def _restore_expression(arguments: tuple[Any, ...], is_condition: bool) -> Expression:
    expression = bind_expression(*arguments)
    return expression.as_condition() if is_condition else expression


def _make_constant(node: Node, value: str | float) -> Part:
    if isinstance(value, str):
        text = str(value)
        operation = Operation("constant", value=text)
        return Part(node, "text", lambda _: text, operation, Phrase(text), False, None, text)
    operation = Operation("constant", value=float(value))
    words = Phrase(format_number_literal(value).replace("-", "−"), SIGN if value < 0 else ATOM)
    return Part(node, "number", lambda _: np.float64(value), operation, words, False, None, value)


class _Binder:
    def __init__(self, columns: Mapping[str, Variable], roles: Mapping[str, str | list[str]]):
        self.columns = columns
        self.roles = roles
        self.used: dict[str, None] = {}

    def bind_node(self, node: Node) -> Part:
        match node:
            case syntax.Num(value) | syntax.Str(value):
                return _make_constant(node, value)
            case syntax.Group(inner):
                return self.bind_node(inner)
            case Name():
                return self.bind_name(node)
            case Role():
                first, *others = self.get_role_values(node)
                if others:
                    raise node.build_error(f"{node.text} is a list, but one value is needed here.")
                return self.bind_column(node, first) or self.bind_constant(node, first)
            case syntax.Call():
                return bind_call(node, self.bind_node)
            case Unary("!", operand):
                return conditions.negate_condition(node, self.bind_node(operand))
            case Unary("-" | "+" as op, operand):
                part = as_number(self.bind_node(operand))
                return _negate_number(node, part) if op == "-" else part
            case Binary("in", left, right):
                column = self.bind_node(left)
                return conditions.make_membership_test(node, column, self.bind_items(right, column))
            case Binary(op, left, right) if op in syntax.COMPARISONS:
                return conditions.compare_operands(node, op, *self.bind_operands(left, right))
            case Binary("&" | "|" as op, left, right):
                return conditions.join_conditions(
                    node, op, self.bind_node(left), self.bind_node(right)
                )
            case Binary("^", left, right):
                return _raise_to_power(
                    node, as_number(self.bind_node(left)), as_number(self.bind_node(right))
                )
            case Binary(op, left, right) if op in _ARITHMETIC:
                return _apply_arithmetic(node, op, self.bind_node(left), self.bind_node(right))
        raise node.build_error(
            "This cannot be computed from the columns.",
            "Use arithmetic, comparisons, & | ! and functions such as log().",
        )

    def find_column(self, name: str) -> Variable | None:
        # Indexing, not `in`, so that a column which could not be read raises its own error.
        try:
            return self.columns[unicodedata.normalize("NFC", name)]
        except KeyError:
            return None

    def bind_column(self, node: Node, name: str) -> Part | None:
        if (variable := self.find_column(name)) is None:
            return None
        name = str(variable.name)
        self.used[name] = None
        kind: Kind = variable.type if variable.type in ("number", "date") else "text"
        return Part(
            node,
            kind,
            lambda frame: frame[name].astype("str") if kind == "text" else frame[name],
            Operation("column", value=name),
            Phrase(variable.label),
            variable=variable,
        )

    def bind_name(self, node: Name) -> Part:
        if column := self.bind_column(node, node.name):
            return column
        if node.name == "NA":
            return Part(
                node, "missing", lambda _: np.nan, Operation("missing"), Phrase("missing"), False
            )
        if node.name in _CONSTANTS:
            return _make_constant(node, _CONSTANTS[node.name])
        if any(node.name in variable.levels for variable in self.columns.values()):
            hint = f'A level goes in quotes: "{node.name}".'
        elif node.name in self.roles:
            hint = f"A role starts with a dollar sign: ${node.name}."
        else:
            hint = suggest_name(node.name, map(syntax.quote_name, self.columns))
        raise node.build_error(f'There is no column "{node.name}".', hint)

    def get_role_values(self, node: Role) -> Sequence[str]:
        value = self.roles.get(node.name)
        if value is None or value == []:
            raise node.build_error(
                f'There is no role "{node.name}".', suggest_name(node.name, self.roles)
            )
        return [str(one) for one in (value if isinstance(value, list) else [value])]

    def bind_constant(self, node: Role, text: str, beside: Part | None = None) -> Part:
        """A role's constant: text if it stands beside text or dates, and otherwise a number."""
        if beside and beside.kind in ("text", "date"):
            return _make_constant(node, text)
        if _NUMBER.fullmatch(text):
            return _make_constant(node, float(text))
        raise node.build_error(
            f'The role "{node.name}" is "{text}", which is neither a column nor a number.',
            suggest_name(text, self.columns),
        )

    def bind_operands(self, left: Node, right: Node) -> tuple[Part, Part]:
        if isinstance(left, Role) and not self.find_column(self.get_role_values(left)[0]):
            second = self.bind_node(right)
            return self.bind_operand(left, second), second
        first = self.bind_node(left)
        return first, self.bind_operand(right, first)

    def bind_operand(self, node: Node, other: Part) -> Part:
        if not isinstance(node, Role) or len(values := self.get_role_values(node)) > 1:
            return self.bind_node(node)
        # In `$group == $level`, the level may share its name with a column.
        is_constant = values[0] in other.levels or not self.find_column(values[0])
        return self.bind_constant(node, values[0], other) if is_constant else self.bind_node(node)

    def bind_items(self, node: Node, column: Part) -> list[Part]:
        match node:
            case syntax.Items(items):
                return [part for item in items for part in self.bind_items(item, column)]
            case Role():
                return [
                    self.bind_constant(node, text, column) for text in self.get_role_values(node)
                ]
            case Binary(":", syntax.Num(low), syntax.Num(high)) if high - low < _LONGEST_RANGE:
                return [_make_constant(node, float(value)) for value in np.arange(low, high + 1e-9)]
        return [self.bind_node(node)]


def _negate_number(node: Node, part: Part) -> Part:
    if part.constant is not None:
        return _make_constant(node, -float(part.constant))
    return Part(
        node,
        "number",
        lambda frame: -part.run(frame),
        Operation("negative", (part.operation,)),
        Phrase(f"−{part.phrase.parenthesize(POWER)}", SIGN),
        part.varies,
    )


def _raise_to_power(node: Node, base: Part, exponent: Part) -> Part:
    power = exponent.constant
    raised = {2: " squared", 3: " cubed"}.get(
        power, f" to the power {exponent.phrase.parenthesize(SIGN)}"
    )
    return Part(
        node,
        "number",
        lambda frame: base.run(frame) ** exponent.run(frame),
        Operation("^", (base.operation, exponent.operation)),
        Phrase(base.phrase.parenthesize(ATOM) + raised, POWER),
        base.varies or exponent.varies,
    )


def _apply_arithmetic(node: Node, op: str, left: Part, right: Part) -> Part:
    function, sign, binding = _ARITHMETIC[op]
    if op == "-" and left.kind == right.kind == "date":
        return Part(
            node,
            "number",
            lambda frame: (left.run(frame) - right.run(frame)) / pd.Timedelta(days=1),
            Operation("difftime", (left.operation, right.operation)),
            Phrase(f"days from {right.phrase.text} to {left.phrase.text}"),
        )
    left, right = as_number(left), as_number(right)
    return Part(
        node,
        "number",
        lambda frame: function(left.run(frame), right.run(frame)),
        Operation(op, (left.operation, right.operation)),
        Phrase(
            f"{left.phrase.parenthesize(binding)} {sign} {right.phrase.parenthesize(binding + 1)}",
            binding,
        ),
        left.varies or right.varies,
    )
