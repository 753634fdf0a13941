"""A model formula as a response and a list of terms, by R's rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from lecturekit.errors import suggest_name
from lecturekit.expressions import syntax
from lecturekit.expressions.columns import bind_expression
from lecturekit.expressions.design_factors import unwrap_argument
from lecturekit.expressions.formula_names import format_r_name, quote_text
from lecturekit.expressions.syntax import Binary, Call, Group, Name, Node, Num, Unary, quote_name
from lecturekit.results.metadata import Variable

MAX_TERMS = 500
Roles = Mapping[str, str | list[str]]
_Terms = list[frozenset[str]]


@dataclass(frozen=True)
class Formula:
    """A parsed model formula."""

    # With roles filled in.
    text: str
    response: Node
    response_name: str
    # What the terms multiply, by R's name for each, in order of first appearance.
    factors: dict[str, Node]
    # Main effects, then two-way interactions and so on; otherwise as written.
    terms: tuple[tuple[str, ...], ...]
    intercept: bool
    offsets: tuple[Node, ...]
    # The columns that it reads, the response's first.
    columns: dict[str, Variable]
    roles: dict[str, str | list[str]]


def read_formula(
    text: str, columns: Mapping[str, Variable], roles: Roles, *, not_in_dot: Iterable[str] = ()
) -> Formula:
    """Parse `text`. The columns in `not_in_dot` are left out of a `.`.

    Raises:
        UserError: It is not a formula of these `columns` and `roles`.
    """
    whole = syntax.parse_expression(text)
    if not isinstance(whole, Binary) or whole.op != "~":
        raise whole.build_error(
            "A formula is written response ~ predictors.", "For example: y ~ x + z"
        )
    if isinstance(whole.left, Call) and whole.left.function == "cbind":
        hint = "Give each trial a row of its own, with a response of two values."
        raise whole.left.build_error("Counts of successes and failures are not supported.", hint)
    response = whole.left
    if isinstance(response, Call) and response.function in ("factor", "as.factor"):
        response = unwrap_argument(response)
    used = bind_expression(response, columns, roles).columns
    if not used:
        raise response.build_error("The response must come from a column.")
    left_out = {*used, *not_in_dot}
    reader = _Reader(columns, roles, [name for name in columns if name not in left_out])
    found = sorted(reader.read_terms(whole.right), key=len)
    name = reader.format_name(response)
    if any(name in term for term in found):
        raise whole.right.build_error(f"The response, {name}, cannot also be a predictor.")
    if not found and not reader.intercept:
        raise whole.right.build_error(
            "This model has no terms and no intercept, so nothing to estimate."
        )
    factors = {k: node for k, node in reader.factors.items() if any(k in term for term in found)}
    terms = tuple(tuple(key for key in factors if key in term) for term in found)
    for node in [*map(unwrap_argument, factors.values()), *reader.offsets.values()]:
        if not (read := bind_expression(node, columns, roles).columns):
            raise node.build_error("This uses no column, so it is the same for every row.")
        used += read
    for node in [response, *map(unwrap_argument, factors.values()), *reader.offsets.values()]:
        _reject_masked_operands(node, columns, roles)
    right = [*map(":".join, terms), *reader.offsets]
    right = (right or ["1"]) if reader.intercept else ["0", *right]
    return Formula(
        f"{name} ~ {' + '.join(right)}",
        response,
        name,
        factors,
        terms,
        reader.intercept,
        tuple(reader.offsets.values()),
        {column: columns[column] for column in used},
        dict(roles),
    )


def _reject_masked_operands(node: Node, columns: Mapping[str, Variable], roles: Roles) -> None:
    """A term's text is published, and a model sees only pseudonyms of a masked column."""
    masked = [
        name for name in bind_expression(node, columns, roles).columns if columns[name].masked
    ]
    if masked and not isinstance(node, Name | syntax.Role):
        raise node.build_error(
            f'A formula cannot compute with "{masked[0]}", which is private because the data set '
            "is not shared.",
            "Compute the term under `derive:` in the data set's config. If the column holds no "
            "identifiers or free text, give it a `type:` there.",
        )


class _Reader:
    def __init__(self, columns: Mapping[str, Variable], roles: Roles, dot: list[str]) -> None:
        self.columns = columns
        self.roles = roles
        self.dot = dot
        self.intercept = True
        self.factors: dict[str, Node] = {}
        self.offsets: dict[str, Node] = {}

    def get_role_values(self, role: str) -> list[str]:
        value = self.roles.get(role, [])
        return [str(one) for one in (value if isinstance(value, list) else [value])]

    def format_name(self, node: Node) -> str:
        def format_role_value(value: str) -> str:
            if value in self.columns:
                return quote_name(value)
            return value if value.lstrip("-").replace(".", "", 1).isdigit() else quote_text(value)

        return format_r_name(
            node, lambda role: ", ".join(map(format_role_value, self.get_role_values(role)))
        )

    def read_columns(self, names: list[str], at: Node) -> _Terms:
        span = {"source": at.source, "start": at.start, "end": at.end}
        nodes = [Name(name, True, **span) for name in names]  # type: ignore[arg-type]
        return _deduplicate_terms([term for node in nodes for term in self.read_factor(node)], at)

    def read_factor(self, node: Node) -> _Terms:
        # A misspelt name is an error even where it is only taken away.
        bind_expression(unwrap_argument(node), self.columns, self.roles)
        name = self.format_name(node)
        self.factors.setdefault(name, node)
        return [frozenset([name])]

    def read_terms(self, node: Node, adding: bool = True) -> _Terms:
        match node:
            case Num(value) if value in (0, 1):
                self.intercept = bool(value) == adding
                return []
            case Group(inner) | Unary("+", inner):
                return self.read_terms(inner, adding)
            case Unary("-", operand):
                self.read_terms(operand, not adding)
                return []
            case syntax.Dot():
                return self.read_columns(self.dot, node)
            case syntax.Role(role):
                if role not in self.roles:
                    raise node.build_error(
                        f'There is no role "{role}".', suggest_name(role, self.roles)
                    )
                return self.read_columns(self.get_role_values(role), node)
            case Call("offset", (inner,), ()):
                self.offsets[self.format_name(node)] = inner
                return []
            case Name() | Call():
                return self.read_factor(node)
            case Binary("-", left, right):
                kept, removed = self.read_terms(left, adding), self.read_terms(right, not adding)
                return [term for term in kept if term not in removed]
            case Binary("^", left, right):
                return self.expand_power(node, self.read_terms(left, adding), right)
            case Binary("+" | "*" | ":" | "/" | "in" as op, left, right):
                if op != "+" and Num in (type(left), type(right)):
                    raise _build_arithmetic_error(node)
                first, second = self.read_terms(left, adding), self.read_terms(right, adding)
                return _deduplicate_terms(_combine_terms(op, first, second), node)
            case Binary("|"):
                hint = "Set `id:` in the data set's config, for errors that respect the groups."
                raise node.build_error("Random effects are not supported.", hint)
            case Num() | syntax.Str():
                hint = f"If it is a column's name, put it in backticks: `{node.value}`."
                hint = hint.replace(".0`", "`")
                raise node.build_error("A constant cannot be a term, other than 0 and 1.", hint)
        raise _build_arithmetic_error(node)

    def expand_power(self, node: Node, base: _Terms, exponent: Node) -> _Terms:
        """`(a + b + c)^2` is every interaction of up to two terms."""
        is_whole = isinstance(exponent, Num) and exponent.value in range(1, MAX_TERMS)
        if len(base) < 2 or not is_whole:
            raise node.build_error(
                "In a formula, ^ crosses terms and does not raise to a power.",
                f"For a power, write I({self.format_name(node)}).",
            )
        assert isinstance(exponent, Num)
        found = base
        for _ in range(min(int(exponent.value), len(base)) - 1):
            found = _deduplicate_terms([a | b for a in base for b in found], node)
        return found


def _combine_terms(op: str, left: _Terms, right: _Terms) -> _Terms:
    if op == "+":
        return left + right
    if op == "/":
        return left + [term.union(*left) for term in right]
    if op == "in":
        return [term.union(*right) for term in left]
    crossed = [a | b for a in left for b in right]
    return crossed if op == ":" else left + right + crossed


def _deduplicate_terms(terms: _Terms, node: Node) -> _Terms:
    terms = list(dict.fromkeys(terms))
    if len(terms) > MAX_TERMS:
        raise node.build_error(f"The formula has more than {MAX_TERMS} terms.")
    return terms


def _build_arithmetic_error(node: Node) -> Exception:
    return node.build_error(
        "This is not a term of a formula.", f"To compute a predictor, write I({node.text})."
    )
