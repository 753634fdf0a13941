"""Evaluates an `expect` line over results. It reads values and can call nothing of theirs."""

import inspect
import math
import operator
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from lecturekit.errors import suggest_name
from lecturekit.expressions import syntax
from lecturekit.expressions.syntax import Binary, Name, Node, Unary

_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%%": operator.mod,
    "%/%": operator.floordiv,
    "^": math.pow,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda x, digits=0: round(x, max(-20, min(20, int(digits)))),
    "sqrt": math.sqrt,
    "log": math.log,
    "exp": math.exp,
    "len": len,
    "length": len,
}
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}


@dataclass(frozen=True)
class Verdict:
    """Whether an expectation holds, and the values that it read."""

    holds: bool
    # Each value that the line reads, as typed there, with what it is now.
    actual: dict[str, str]


def evaluate_expectation(text: str, namespace: Mapping[str, Any]) -> Verdict:
    """An undefined value makes the line fail, negated or not, since it supports no story."""
    reader = _Reader(namespace)
    return Verdict(reader.evaluate_condition(syntax.parse_expression(text)) is True, reader.actual)


def _is_undefined(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _format_value(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if _is_undefined(value):
        return "undefined"
    if isinstance(value, float):
        return f"{float(value):.7g}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_format_value, value))}]"
    return f'"{value}"' if isinstance(value, str) else str(value)


class _Reader:
    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace
        self.actual: dict[str, str] = {}

    def evaluate_condition(self, node: Node) -> bool | None:
        value = self.evaluate_value(node)
        if isinstance(value, bool) or value is None:
            return value
        raise node.build_error(
            f"An expectation must be true or false, but this is {_format_value(value)}.",
            "Compare it with a value, as in fit.n >= 20.",
        )

    def evaluate_value(self, node: Node) -> Any:
        match node:
            case syntax.Num(value) | syntax.Str(value):
                return value
            case syntax.Group(inner):
                return self.evaluate_value(inner)
            case syntax.Items(items):
                return [self.evaluate_value(item) for item in items]
            case Name(name) if name.lower() in _CONSTANTS and name not in self.namespace:
                return _CONSTANTS[name.lower()]
            case Name() | syntax.Role() | syntax.Index() | syntax.Attribute():
                found = self.evaluate_operand(node)
                self.actual[node.text] = _format_value(found)
                return found
            case Unary("!", operand):
                truth = self.evaluate_condition(operand)
                return None if truth is None else not truth
            case Unary("-" | "+" as op, operand):
                return self.apply_arithmetic(node, op, 0.0, self.evaluate_value(operand))
            case Binary("&" | "|" as op, left, right):
                decisive = op == "|"
                first = self.evaluate_condition(left)
                if first is decisive or (second := self.evaluate_condition(right)) is decisive:
                    return decisive
                return None if None in (first, second) else not decisive
            case Binary("in", left, right):
                item, within = self.evaluate_value(left), self.evaluate_value(right)
                if not isinstance(within, Container):
                    raise right.build_error("A list is needed here.")
                return _evaluate_safely(node, lambda: _unwrap_role(item) in within)
            case Binary(op, left, right) if op in _BINARY:
                return self.apply_arithmetic(
                    node, op, self.evaluate_value(left), self.evaluate_value(right)
                )
            case syntax.Call(function, args, ()) if function in _FUNCTIONS:
                values = [self.evaluate_value(arg) for arg in args]
                if any(map(_is_undefined, values)):
                    return None
                return _evaluate_safely(node, lambda: _FUNCTIONS[function](*values))
            case syntax.Call(function):
                hint = suggest_name(function, _FUNCTIONS)
                raise node.build_error(f'An expectation cannot call "{function}" like this.', hint)
        raise node.build_error("This has no meaning in an expectation.")

    def evaluate_operand(self, node: Node) -> Any:
        match node:
            case Name(name, quoted):
                return _resolve_path(node, self.namespace, [name] if quoted else name.split("."))
            case syntax.Role(name):
                return _resolve_path(node, self.namespace, ["roles", name])
            case syntax.Attribute(target, name):
                return _resolve_path(node, self.evaluate_operand(target), name.split("."))
            case syntax.Index(target, index):
                return _resolve_path(
                    node,
                    self.evaluate_operand(target),
                    [_unwrap_role(self.evaluate_operand(index))],
                )
        return self.evaluate_value(node)

    def apply_arithmetic(self, node: Node, op: str, left: Any, right: Any) -> Any:
        if _is_undefined(left) or _is_undefined(right):
            return None
        left, right = _unwrap_role(left), _unwrap_role(right)
        if isinstance(left, str) != isinstance(right, str):
            left, right = _coerce_number(left), _coerce_number(right)
        if isinstance(left, int | float) and isinstance(right, int | float):
            return _evaluate_safely(node, lambda: _BINARY[op](float(left), float(right)))
        if op in ("==", "!=") and any(
            isinstance(left, kind) and isinstance(right, kind) for kind in (str, list)
        ):
            return _BINARY[op](left, right)
        raise node.build_error(
            f"{op} cannot be applied to {_format_value(left)} and {_format_value(right)}."
        )


def _unwrap_role(value: Any) -> Any:
    """A role stands for the name of its column."""
    return value if isinstance(value, str) else getattr(value, "name", value)


def _coerce_number(value: Any) -> Any:
    """A role's constant is text, as it was typed."""
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        return value


def _evaluate_safely(node: Node, compute: Callable[[], Any]) -> Any:
    try:
        return compute()
    except ArithmeticError, ValueError:
        return None
    except TypeError:
        raise node.build_error(
            "These values are not of the kind or number that this needs."
        ) from None


def _resolve_path(node: Node, value: Any, path: list[Any]) -> Any:
    for key in path:
        if isinstance(value, list | tuple) and isinstance(key, int | float):
            if key not in range(-len(value), len(value)):
                raise node.build_error(
                    f"There is no item {_format_value(key)}: the list has {len(value)}."
                )
            value = value[int(key)]
            continue
        name = key if isinstance(key, str) else _format_value(key)
        has_keys = hasattr(type(value), "__getitem__") and not is_dataclass(value)
        if has_keys and not isinstance(value, Sequence):
            try:
                value = value[name]
                continue
            except KeyError:
                names = [str(one) for one in value]
        elif name in (names := _list_attributes(value)):
            value = getattr(value, name)
            continue
        raise node.build_error(f'There is no value "{name}".', suggest_name(name, names))
    return value


def _list_attributes(value: Any) -> list[str]:
    """Data only: nothing private, no method, and nothing of a module or a class."""
    if inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value):
        return []
    names = [*getattr(value, "__dict__", ()), *getattr(value, "_fields", ())]
    names += [field.name for field in fields(value)] if is_dataclass(value) else []
    names += [
        name for name, _ in inspect.getmembers(type(value), lambda m: isinstance(m, property))
    ]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]
