"""What a formula's terms multiply: numbers, conditions, categories and polynomials."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.expressions.columns import Expression, bind_expression
from lecturekit.expressions.syntax import Binary, Call, Group, Name, Node, Num, Role, walk
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count, Unit
from lecturekit.results.words import format_count, join_words

MAX_LEVELS = 500
MAX_DEGREE = 25
_AS_CATEGORY = ("factor", "as.factor", "C")
_SUMMARIES = ("mean", "median", "sd", "var", "min", "max", "sum", "quantile")
_LOG_BASES = {"log": math.e, "log2": 2.0, "log10": 10.0}
_EPOCH = "1970-01-01"


def compute_orthogonal_polynomials(x: Any, degree: int, fitted_to: Any) -> Any:
    """R's orthogonal polynomials at `x`, made orthonormal on the values `fitted_to`."""
    n = len(fitted_to)
    both = np.concatenate([fitted_to, x]) - np.mean(fitted_to)
    columns = [np.full(len(both), n**-0.5)]
    for _ in range(degree):
        new = both * columns[-1]
        for column in columns:
            new -= column * (column[:n] @ new[:n])
        columns.append(new / np.linalg.norm(new[:n]))
    return np.column_stack(columns[1:])[n:]


@dataclass(frozen=True)
class Factor:
    """It holds syntax and not functions, so that a fitted model can be pickled."""

    name: str
    kind: Literal["number", "date", "condition", "category", "poly", "powers"]
    # Its label and unit; for a category, the levels that occur.
    variable: Variable
    # The columns of the data that it reads.
    sources: dict[str, Variable]
    roles: Mapping[str, str | list[str]]
    node: Node
    # `node` with summaries such as mean(x) fixed at their values in the rows that were fitted.
    frozen_node: Node
    # What stands for each level in the data: its text, or a number under factor().
    codes: tuple[str | float, ...] = ()
    degree: int = 1
    fitted_to: Any = None
    # If it is a logarithm: the base, and what it is the logarithm of.
    log: tuple[float, Variable] | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it is a column as it stands."""
        return isinstance(self.node, Name | Role)

    def get_expression(self, *, is_frozen: bool = True) -> Expression:
        """Return the factor's expression; by default with its summaries as fitted constants."""
        return bind_expression(
            self.frozen_node if is_frozen else self.node, self.sources, self.roles
        )

    def evaluate(self, frame: pd.DataFrame) -> pd.Series:
        """Return the factor's values in `frame`."""
        values = self.get_expression().evaluate(frame)
        if self.kind == "date":
            values = (values - pd.Timestamp(_EPOCH)) / pd.Timedelta(days=1)
        return values


def unwrap_argument(node: Node) -> Node:
    """The expression inside factor() or poly(), or else the node itself."""
    if not isinstance(node, Call) or node.function not in (*_AS_CATEGORY, "poly"):
        return node
    if node.function == "poly":
        _parse_poly_options(node)
    elif len(node.args) != 1 or node.named:
        hint = "The order of the levels is set by `levels:` in the data set's config."
        raise node.build_error(f"This function is written {node.function}(x).", hint)
    return node.args[0]


def _parse_poly_options(node: Call) -> tuple[int, bool]:
    given = dict(zip(("x", "degree"), node.args, strict=False)) | dict(node.named)
    degree, raw = given.get("degree", Num(1)), given.get("raw", Name("FALSE"))
    truth = raw.name.upper() if isinstance(raw, Name) else ""
    if (
        len(node.args) not in (1, 2)
        or set(given) - {"x", "degree", "raw"}
        or truth not in ("TRUE", "T", "FALSE", "F")
    ):
        raise node.build_error(
            "This function is written poly(x, degree) or poly(x, degree, raw = TRUE)."
        )
    if not isinstance(degree, Num) or degree.value not in range(1, MAX_DEGREE + 1):
        raise degree.build_error(f"The degree must be a whole number from 1 to {MAX_DEGREE}.")
    return int(degree.value), truth.startswith("T")


def learn_factor(
    name: str,
    node: Node,
    columns: Mapping[str, Variable],
    roles: Mapping[str, str | list[str]],
    frame: pd.DataFrame,
) -> Factor:
    """A factor with the levels and summaries of these rows, in which it must be finite."""
    inner = unwrap_argument(node)
    expression = bind_expression(inner, columns, roles)
    sources = {column: columns[column] for column in expression.columns}
    frozen_node = _freeze_summaries(inner, sources, roles, frame)
    factor = Factor(
        name, "number", _describe_expression(name, expression), sources, roles, inner, frozen_node
    )
    function = node.function if isinstance(node, Call) else ""
    if factor.variable.type == "text" and inner is node:
        raise node.build_error(
            f'"{factor.variable.name}" holds free text or ids, which a model cannot use as it is.',
            f"Leave it out, or write factor({name}) to give each value a level of its own. "
            "If it holds measurements or groups, give it a `type:` in the data set's config.",
        )
    if expression.kind == "text" and function != "poly":
        return _convert_to_category(factor, frame, by_number=False)
    if expression.kind == "date" and inner is node:
        days = Variable(name, factor.variable.label, "number", Unit("days", "day"))
        return replace(factor, kind="date", variable=days)
    if expression.kind in ("text", "date"):
        raise node.build_error(
            f"{function}() needs numbers, but {expression.part.type_description}."
        )
    values = _evaluate_finite(factor, frame)
    if expression.is_condition:
        return replace(factor, kind="condition")
    if function in _AS_CATEGORY:
        return _convert_to_category(factor, frame, by_number=True)
    if isinstance(node, Call) and function == "poly":
        degree, raw = _parse_poly_options(node)
        if (distinct := values.nunique()) <= degree:
            raise UnsupportedDataError(
                f"A polynomial of degree {degree} needs more than {degree} different values of "
                f"{factor.variable.label}, but these rows have {distinct}."
            )
        kind: Any = "powers" if raw else "poly"
        return replace(factor, kind=kind, degree=degree, fitted_to=values.to_numpy())
    return replace(factor, log=_match_logarithm(inner, sources, roles))


def _describe_expression(name: str, expression: Expression) -> Variable:
    variable = expression.part.variable
    if variable and expression.describe() == variable.label:
        return variable
    if expression.is_condition:
        return Variable(name, f"whether {expression.describe()}", "number")
    node = expression.part.node
    if isinstance(node, Call) and node.function == "scale":
        unit = Unit("standard deviations", "standard deviation")
        return Variable(name, expression.describe(), "number", unit)
    return Variable(name, expression.describe(), "number")


def _match_logarithm(
    node: Node, columns: Mapping[str, Variable], roles: Mapping[str, str | list[str]]
) -> tuple[float, Variable] | None:
    if not isinstance(node, Call) or not node.args:
        return None
    if node.function == "I":
        return _match_logarithm(node.args[0], columns, roles)
    if node.function not in _LOG_BASES:
        return None
    base = _LOG_BASES[node.function]
    for given in [*node.args[1:], *(value for key, value in node.named if key == "base")]:
        base = float(bind_expression(given, columns, roles).part.constant)
    return base, _describe_expression(
        node.args[0].text, bind_expression(node.args[0], columns, roles)
    )


def _evaluate_finite(factor: Factor, frame: pd.DataFrame) -> pd.Series:
    values = factor.evaluate(frame)
    # Squares of anything larger overflow.
    bad = values.index[~(values.abs() < 1e150)]
    if bad.empty:
        return values
    numbers = [str(row + 1) for row in bad[:5]] + ["others"] * (len(bad) > 5)
    functions = {node.function for node in walk(factor.node) if isinstance(node, Call)}
    reason = ""
    if functions & _LOG_BASES.keys():
        reason = " Only numbers above 0 have a logarithm."
    elif "sqrt" in functions:
        reason = " A negative number has no square root."
    raise UnsupportedDataError(
        f"{factor.name} is undefined or too large in {format_count(len(bad), 'row')} of the data "
        f"({'row' if len(bad) == 1 else 'rows'} {join_words(numbers)}).{reason}",
        f"Check {join_words(factor.sources)} there, or leave those rows out with `where`.",
    )


def _convert_to_category(factor: Factor, frame: pd.DataFrame, *, by_number: bool) -> Factor:
    variable, present = factor.variable, set(factor.evaluate(frame).dropna().unique())
    if len(present) > MAX_LEVELS:
        raise UnsupportedDataError(
            f"{factor.name} has {Count(len(present))} levels; the limit is {MAX_LEVELS}."
        )
    codes = [code for code in variable.levels or sorted(present) if code in present]
    names = [np.format_float_positional(float(c), trim="-") if by_number else c for c in codes]
    levels = {name: variable.levels.get(name, name) for name in names}
    kind = variable.type if variable.is_categorical else "category"
    described = Variable(variable.name, variable.label, kind, levels=levels)
    return replace(factor, kind="category", variable=described, codes=tuple(codes))


def _freeze_summaries(
    node: Node,
    columns: Mapping[str, Variable],
    roles: Mapping[str, str | list[str]],
    frame: pd.DataFrame,
) -> Node:
    def evaluate_summary(summary: Node) -> Num:
        found = float(bind_expression(summary, columns, roles).evaluate(frame).iloc[0])
        if not math.isfinite(found):
            raise UnsupportedDataError(f"{summary.text or node.text} is undefined for these rows.")
        return Num(found)

    def freeze_item(item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(freeze_item, item))
        if not isinstance(item, Node):
            return item
        if isinstance(item, Call) and item.function in _SUMMARIES:
            return evaluate_summary(item)
        if isinstance(item, Call) and item.function == "scale" and item.args:
            mean, sd = (evaluate_summary(Call(name, item.args)) for name in ("mean", "sd"))
            return Binary("/", Group(Binary("-", freeze_item(item.args[0]), mean)), sd)
        return replace(item, **{key: freeze_item(part) for key, part in vars(item).items()})

    frozen: Node = freeze_item(node)
    return frozen
