"""Comparisons and logic. A missing input makes a condition unknown: neither true nor false."""

import operator
from dataclasses import replace
from typing import Any

import pandas as pd

from lecturekit.errors import suggest_name
from lecturekit.expressions.operations import OPPOSITES, Operation
from lecturekit.expressions.parts import (
    AND,
    OR,
    SUM,
    Part,
    Phrase,
    as_number,
    find_boolean_level,
    format_number_literal,
)
from lecturekit.expressions.syntax import Node
from lecturekit.results.numbers import NO_UNIT, format_fixed
from lecturekit.results.words import join_words

# Stands in a sentence for the values of a masked column.
WITHHELD = "[withheld]"
_OPERATORS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_OPERATORS |= {">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_WORDS = {"==": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above"}
_WORDS[">="] = "is at least"
_DATE_WORDS = _WORDS | {"<": "is before", "<=": "is on or before", ">": "is after"}
_DATE_WORDS[">="] = "is on or after"


def as_condition(part: Part) -> Part:
    """Return `part` as a condition.

    Raises:
        UserError: It cannot be true or false.
    """
    if part.kind == "condition":
        return part
    if level := find_boolean_level(part, True):
        return _make_membership(part.node, part, [level])
    raise part.node.build_error(
        f"A condition is needed here, but {part.type_description}.",
        "Compare it with a value, using == != < <= > >= or %in%.",
    )


def negate_condition(node: Node, part: Part) -> Part:
    """Return the negation of the condition `part`."""
    part = as_condition(part)
    return replace(
        part,
        node=node,
        run=lambda frame: ~part.run(frame),
        operation=part.operation.negate(),
        phrase=part.negated_phrase,
        negated_phrase=part.phrase,
    )


def join_conditions(node: Node, op: str, left: Part, right: Part) -> Part:
    """Return the conjunction or disjunction of two conditions."""
    left, right = as_condition(left), as_condition(right)
    other = "|" if op == "&" else "&"
    combine = operator.and_ if op == "&" else operator.or_
    return Part(
        node,
        "condition",
        lambda frame: combine(left.run(frame), right.run(frame)),
        Operation(op, (left.operation, right.operation)),
        _join_words(op, left.phrase, right.phrase),
        negated_phrase=_join_words(other, left.negated_phrase, right.negated_phrase),
    )


def _join_words(op: str, left: Phrase, right: Phrase) -> Phrase:
    binding, word = (AND, "and") if op == "&" else (OR, "or")
    sides = (
        side.text if side.binding == binding else side.parenthesize(SUM) for side in (left, right)
    )
    return Phrase(f" {word} ".join(sides), binding)


def is_missing(node: Node, part: Part) -> Part:
    """Return the condition that `part` has no value."""
    part = as_number(part) if part.kind == "condition" else part
    return Part(
        node,
        "condition",
        lambda frame: part.evaluate_series(frame).isna().astype("boolean"),
        Operation("is.na", (part.operation,)),
        Phrase(f"{part.phrase.text} is missing"),
        negated_phrase=Phrase(f"{part.phrase.text} is recorded"),
    )


def compare_operands(node: Node, op: str, left: Part, right: Part) -> Part:
    """Return the comparison `op` of `left` with `right`."""
    if "missing" in (left.kind, right.kind):
        raise node.build_error("Nothing can be compared with NA.", "Use is.na(column) instead.")
    if not left.varies:
        left, right, op = right, left, _MIRRORED.get(op, op)
    if not left.varies:
        raise node.build_error("This comparison uses no column, so it is the same for every row.")
    if left.kind == "text" and right.constant is not None:
        return _compare_with_level(node, op, left, right)
    left = as_number(left) if left.kind == "condition" else left
    right = _coerce_operand(left, right)
    if left.kind == "text" and op not in ("==", "!="):
        raise node.build_error(
            "Two columns of categories can only be compared with == or !=.",
            "For ordinal columns, compare as.numeric() of each.",
        )

    def run(frame: pd.DataFrame) -> Any:
        first, second = left.run(frame), right.run(frame)
        return _OPERATORS[op](first, second).astype("boolean").mask(first.isna() | pd.isna(second))

    def describe_comparison(op: str) -> Phrase:
        verb = (_DATE_WORDS if left.kind == "date" else _WORDS)[op]
        verb = "equals" if op == "==" and right.varies else verb
        return Phrase(f"{left.phrase.text} {verb} {right.phrase.text}")

    return Part(
        node,
        "condition",
        run,
        Operation(op, (left.operation, right.operation), left.kind),
        describe_comparison(op),
        negated_phrase=describe_comparison(OPPOSITES[op]),
    )


def _coerce_operand(left: Part, right: Part) -> Part:
    """`right`, as a value of the kind and in the unit of `left`."""
    if left.kind == "date" and isinstance(right.constant, str):
        day = pd.to_datetime(right.constant, format="ISO8601", errors="coerce")
        if pd.isna(day) or day.tzinfo:
            raise right.node.build_error(
                f"{right.node.text} is not a date.", 'Write it as "2024-03-31".'
            )
        operation = Operation("date", value=str(day).removesuffix(" 00:00:00"))
        return replace(right, kind="date", run=lambda _: day, operation=operation)
    right = as_number(right) if right.kind == "condition" else right
    if left.kind != right.kind:
        raise right.node.build_error(
            f"These cannot be compared: {left.type_description}, but {right.type_description}."
        )
    if left.kind == "number" and right.constant is not None and left.variable:
        return replace(right, phrase=Phrase(_format_in_unit(left, right.constant)))
    return right


def _format_in_unit(part: Part, value: float) -> str:
    """A cut-off is never rounded: the words must describe the rows that were kept."""
    if part.variable and part.variable.masked:
        return WITHHELD
    decimals = next((d for d in range(13) if round(value, d) == value), None)
    digits = repr(value) if decimals is None else format_fixed(value, decimals)
    return (part.variable.unit if part.variable else NO_UNIT).attach(digits)


def _find_level(column: Part, value: Part) -> str:
    """The level that a typed value names, by its own spelling or by its label."""
    typed = value.constant
    if isinstance(typed, bool) and (level := find_boolean_level(column, typed)):
        return level
    text = typed if isinstance(typed, str) else format_number_literal(typed)
    if not column.levels or text in column.levels:
        return text
    for level, label in column.levels.items():
        if label == text:
            return level
    name = column.variable.name if column.variable else column.node.text
    raise value.node.build_error(
        f'"{name}" has no level "{text}".', suggest_name(text, column.levels)
    )


def _compare_with_level(node: Node, op: str, column: Part, value: Part) -> Part:
    level = _find_level(column, value)
    if op in ("==", "!="):
        equal = _make_membership(node, column, [level])
        return equal if op == "==" else negate_condition(node, equal)
    if not column.variable or column.variable.type != "ordinal":
        raise node.build_error(
            f"{column.type_description}, which have no order.",
            "Use == or %in%, or give the column `type: ordinal` and its `levels`.",
        )
    order = list(column.levels)
    kept = [one for i, one in enumerate(order) if _OPERATORS[op](i, order.index(level))]
    label = column.levels[level]
    return replace(
        _make_membership(node, column, kept),
        phrase=Phrase(f"{column.phrase.text} {_WORDS[op]} {label}"),
        negated_phrase=Phrase(f"{column.phrase.text} {_WORDS[OPPOSITES[op]]} {label}"),
    )


def make_membership_test(node: Node, column: Part, values: list[Part]) -> Part:
    """Return the condition that `column` equals one of the constants `values`."""
    if not column.varies or not values or any(value.constant is None for value in values):
        raise node.build_error(
            "%in% needs a column on its left and a list of values on its right.",
            'For example: region %in% c("north", "south")',
        )
    if column.kind == "text":
        return _make_membership(node, column, [_find_level(column, value) for value in values])
    column = as_number(column)
    return _make_membership(
        node, column, [float(_coerce_operand(column, value).constant) for value in values]
    )


def _make_membership(node: Node, column: Part, values: list[Any]) -> Part:
    is_text = column.kind == "text"
    shown = [column.levels.get(v, v) if is_text else _format_in_unit(column, v) for v in values]
    if column.variable and column.variable.masked:
        shown = [WITHHELD]

    def run(frame: pd.DataFrame) -> Any:
        found = column.run(frame)
        return found.isin(values).astype("boolean").mask(found.isna())

    return Part(
        node,
        "condition",
        run,
        Operation("in", (column.operation,), tuple(values)),
        Phrase(f"{column.phrase.text} is {join_words(shown, 'or')}"),
        negated_phrase=Phrase(f"{column.phrase.text} is not {join_words(shown, 'or')}"),
    )
