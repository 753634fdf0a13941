"""Formats a part of a formula as R does in the names of coefficients."""

from collections.abc import Callable

from lecturekit.expressions import syntax
from lecturekit.expressions.parts import format_number_literal
from lecturekit.expressions.syntax import Node, quote_name

_UNSPACED = ("^", "/", ":", "%%", "%/%")


def format_r_name(node: Node, role: Callable[[str], str]) -> str:
    """Return `node` in R's spelling. `role` gives the text for a role's name."""

    def format_node(node: Node) -> str:
        match node:
            case syntax.Num(value):
                return format_number_literal(value)
            case syntax.Str(value):
                return quote_text(value)
            case syntax.Name(name):
                return quote_name(name)
            case syntax.Role(name):
                return role(name)
            case syntax.Group(inner):
                return f"({format_node(inner)})"
            case syntax.Items(items):
                return f"c({', '.join(map(format_node, items))})"
            case syntax.Unary(op, operand):
                return op + format_node(operand)
            case syntax.Binary(op, left, right):
                sign = op if op in _UNSPACED else f" {'%in%' if op == 'in' else op} "
                return format_node(left) + sign + format_node(right)
            case syntax.Call(function, args, named):
                arguments = [
                    *map(format_node, args),
                    *(f"{k} = {format_node(v)}" for k, v in named),
                ]
                return f"{function}({', '.join(arguments)})"
        return node.text

    return format_node(node)


def quote_text(text: str) -> str:
    """Return `text` as R prints a string in a coefficient's name."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
