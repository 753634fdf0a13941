"""Parses filters, derived columns, formulas and expectations, with R's precedence."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lecturekit.errors import UserError

MAX_LENGTH = 10_000
MAX_NESTING = 40
MAX_OPERATORS = 200
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


@dataclass(frozen=True)
class Node:
    """Nodes are hashable, and equal whatever their spacing or position."""

    source: str = field(default="", compare=False, repr=False, kw_only=True)
    start: int = field(default=0, compare=False, repr=False, kw_only=True)
    end: int = field(default=0, compare=False, repr=False, kw_only=True)

    @property
    def text(self) -> str:
        """This part, as it was typed."""
        return self.source[self.start : self.end]

    def build_error(self, message: str, hint: str = "") -> UserError:
        """An error that points at this part."""
        if not self.source:
            return UserError(message, hint)
        left = max(0, self.start - 50)
        marks = " " * (self.start - left) + "^" * max(1, min(self.end - self.start, 40))
        return UserError(message, f"  {self.source[left : self.start + 50]}\n  {marks}\n{hint}")


@dataclass(frozen=True)
class Num(Node):
    """A numeric literal."""

    value: float


@dataclass(frozen=True)
class Str(Node):
    """A string literal."""

    value: str


@dataclass(frozen=True)
class Name(Node):
    """Dots belong to the name: `Sepal.Length`, `fit.n`. `quoted` says it was in backticks."""

    name: str
    quoted: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Role(Node):
    """A `$role`."""

    name: str


@dataclass(frozen=True)
class Dot(Node):
    """A formula's `.`, for all the other columns."""


@dataclass(frozen=True)
class Group(Node):
    """Round brackets."""

    inner: Node


@dataclass(frozen=True)
class Items(Node):
    """`[a, b]`, `(a, b)` or `c(a, b)`."""

    items: tuple[Node, ...]


@dataclass(frozen=True)
class Unary(Node):
    """`op` is one of `- + ! ~`."""

    op: str
    operand: Node


@dataclass(frozen=True)
class Binary(Node):
    """`op` is a comparison or one of `~ | & + - * / %% %/% in : ^`."""

    op: str
    left: Node
    right: Node


@dataclass(frozen=True)
class Call(Node):
    """A function call."""

    function: str
    args: tuple[Node, ...]
    named: tuple[tuple[str, Node], ...] = ()


@dataclass(frozen=True)
class Index(Node):
    """A subscript, `target[index]`."""

    target: Node
    index: Node


@dataclass(frozen=True)
class Attribute(Node):
    """The `.estimate` of `terms["x"].estimate`; `name` may hold further dots."""

    target: Node
    name: str


def walk(node: Node) -> Iterator[Node]:
    """The node and all that it holds, left to right."""
    yield node
    for value in vars(node).values():
        for item in value if isinstance(value, tuple) else [value]:
            child = item[1] if isinstance(item, tuple) else item
            if isinstance(child, Node):
                yield from walk(child)


def quote_name(name: str) -> str:
    """A column's name as an expression must spell it."""
    if re.fullmatch(r"[^\W\d][\w.]*", name) and name not in _SPELLINGS and name != "in":
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def parse_expression(text: str) -> Node:
    """Return the syntax tree of `text`.

    Raises:
        UserError: It has a syntax error.
    """
    source = re.sub(r"\s", " ", unicodedata.normalize("NFC", text)).strip()
    if not source:
        raise UserError("The expression is empty.")
    if len(source) > MAX_LENGTH:
        raise UserError(f"The expression is longer than {MAX_LENGTH:,} characters.")
    return _Parser(source).parse_all()


_TOKEN = re.compile(
    r"""\ *(?:
      (?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<name>[^\W\d][\w.]*|\.[\w.]+)
    | \$(?P<role>[^\W\d]\w*)
    | (?P<quoted>`(?:[^`\\]|\\.)+`)
    | (?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|“[^”]*”|‘[^’]*’)
    | (?P<op>%in%|%%|%/%|\*\*|&&|\|\||[=!<>]=|[-+*/^:~&|!<>=()\[\],.≤≥≠−])
    | (?P<other>.))""",
    re.VERBOSE,
)
_SPELLINGS = {"and": "&", "&&": "&", "or": "|", "||": "|", "not": "!", "**": "^"}
_SPELLINGS |= {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-"}
# The word `in` binds as in Python, and `%in%` as in R.
_BINDING = {"~": 1, "|": 2, "&": 3, "in": 5, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11}
_BINDING |= dict.fromkeys(COMPARISONS, 5) | dict.fromkeys(["%in%", "%%", "%/%"], 8)
_PREFIX_BINDING = {"~": 1, "!": 4, "-": 10, "+": 10}
_NAME_HINT = 'Put a column name with spaces or symbols in backticks (`Sale Price`), text in "".'


class _Token(NamedTuple):
    kind: str
    value: str
    start: int
    end: int


def _tokenize(source: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(source):
        kind = str(match.lastgroup)
        value = match[kind]
        if kind in ("quoted", "string"):
            value = re.sub(r"""\\([\\"'`])""", r"\1", value[1:-1])
        elif kind == "op" or (kind == "name" and (value in _SPELLINGS or value == "in")):
            kind, value = "op", _SPELLINGS.get(value, value)
        yield _Token(kind, value, match.start(str(match.lastgroup)) - (kind == "role"), match.end())
    yield _Token("end", "", len(source), len(source))


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens = list(_tokenize(source))
        self.position = 0
        self.nesting = 0
        self.operators = 0

    def peek(self, ahead: int = 0) -> _Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def peek_operator(self, ahead: int = 0) -> str:
        token = self.peek(ahead)
        return token.value if token.kind == "op" else ""

    def consume(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def get_span(self, start: int) -> dict[str, Any]:
        return {"source": self.source, "start": start, "end": self.tokens[self.position - 1].end}

    def build_error(self, message: str, hint: str = "") -> UserError:
        token = self.peek()
        return Node(source=self.source, start=token.start, end=token.end).build_error(message, hint)

    def build_unexpected_error(self, expected: str) -> UserError:
        token = self.peek()
        typed = self.source[token.start : token.end]
        if token.kind == "end":
            return self.build_error(f"The expression ends where {expected} should follow.")
        if token.kind == "other" and typed in "\"'`":
            return self.build_error(f"This {typed} is never closed.")
        hint = "To compare two values, write ==." if typed == "=" else _NAME_HINT
        return self.build_error(f'Expected {expected}, but found "{typed}".', hint)

    def close(self, bracket: str) -> None:
        if self.peek_operator() != bracket:
            raise self.build_unexpected_error(f'"{bracket}"')
        self.consume()

    def count_operator(self) -> None:
        self.operators += 1
        if self.operators > MAX_OPERATORS:
            raise self.build_error(f"The expression has more than {MAX_OPERATORS} operators.")

    def parse_all(self) -> Node:
        node = self.parse_expression(0)
        if self.peek().kind != "end":
            raise self.build_unexpected_error("an operator or the end")
        return node

    def parse_expression(self, floor: int) -> Node:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self.build_error(f"The expression is nested more than {MAX_NESTING} levels deep.")
        start = self.peek().start
        left = self.parse_unary()
        compared: Node | None = None
        while True:
            negated = self.peek_operator() == "!" and self.peek_operator(1) == "in"
            op = "in" if negated else self.peek_operator()
            if _BINDING.get(op, 0) <= floor:
                break
            self.count_operator()
            self.position += 1 + negated
            right = self.parse_expression(_BINDING[op] - (op == "^"))
            if op in COMPARISONS and compared is not None:
                # 1 < x < 3 means what it does in mathematics.
                second = Binary(op, compared, right, **self.get_span(compared.start))
                left = Binary("&", left, second, **self.get_span(start))
            else:
                left = Binary("in" if op == "%in%" else op, left, right, **self.get_span(start))
            if negated:
                left = Unary("!", left, **self.get_span(start))
            compared = right if op in COMPARISONS else None
        self.nesting -= 1
        return left

    def parse_unary(self) -> Node:
        start = self.peek().start
        if (op := self.peek_operator()) in _PREFIX_BINDING:
            self.consume()
            return Unary(op, self.parse_expression(_PREFIX_BINDING[op]), **self.get_span(start))
        node = self.parse_atom()
        while True:
            following = self.peek()
            if self.peek_operator() == "[":
                self.consume()
                index = self.parse_expression(0)
                self.close("]")
                node = Index(node, index, **self.get_span(start))
            elif following.kind == "name" and following.value.startswith("."):
                node = Attribute(node, self.consume().value[1:], **self.get_span(start))
            else:
                return node
            self.count_operator()

    def parse_atom(self) -> Node:
        kind, value, start, _ = self.peek()
        if kind in ("end", "other") or (kind == "op" and value not in ("(", "[", ".")):
            raise self.build_unexpected_error("a name or a value")
        if kind == "number" and not math.isfinite(float(value)):
            raise self.build_error("This number is too large.")
        self.consume()
        if kind == "number":
            return Num(float(value), **self.get_span(start))
        if kind == "string":
            return Str(value, **self.get_span(start))
        if kind == "role":
            return Role(value, **self.get_span(start))
        if kind == "name" and self.peek_operator() == "(":
            return self.parse_call(value, start)
        if kind != "op":
            return Name(value, kind == "quoted", **self.get_span(start))
        if value == ".":
            return Dot(**self.get_span(start))
        items = tuple(item for _, item in self.parse_arguments(")" if value == "(" else "]", False))
        if value == "(" and len(items) == 1:
            return Group(items[0], **self.get_span(start))
        return Items(items, **self.get_span(start))

    def parse_call(self, function: str, start: int) -> Node:
        self.consume()
        arguments = list(self.parse_arguments(")", function != "c"))
        args = tuple(node for name, node in arguments if not name)
        if function == "c":
            return Items(args, **self.get_span(start))
        return Call(function, args, tuple(a for a in arguments if a[0]), **self.get_span(start))

    def parse_arguments(self, bracket: str, may_be_named: bool) -> Iterator[tuple[str, Node]]:
        while self.peek_operator() != bracket:
            name = ""
            if may_be_named and self.peek().kind == "name" and self.peek_operator(1) == "=":
                name = self.consume().value
                self.consume()
            yield name, self.parse_expression(0)
            if self.peek_operator() != ",":
                break
            self.consume()
        self.close(bracket)
