"""The functions that expressions may call, each with its meaning in R."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lecturekit.errors import suggest_name
from lecturekit.expressions.conditions import (
    as_condition,
    compare_operands,
    is_missing,
    join_conditions,
)
from lecturekit.expressions.operations import Operation
from lecturekit.expressions.parts import ATOM, POWER, Part, Phrase, as_number, format_number_literal
from lecturekit.expressions.syntax import Call

# Name to NumPy's name and the words.
_ELEMENTWISE = {
    "log2": ("log2", "log₂ of {}"),
    "log10": ("log10", "log₁₀ of {}"),
    "log1p": ("log1p", "log of (1 + {})"),
    "exp": ("exp", "exp({})"),
    "sqrt": ("sqrt", "square root of {}"),
    "abs": ("abs", "absolute value of {}"),
    "floor": ("floor", "{} rounded down"),
    "ceiling": ("ceil", "{} rounded up"),
    "sign": ("sign", "sign of {}"),
    "sin": ("sin", "sine of {}"),
    "cos": ("cos", "cosine of {}"),
}
# Name to pandas' name and the words. Missing values are left out, as with `na.rm = TRUE`.
_SUMMARIES = {
    "mean": ("mean", "the mean {}"),
    "median": ("median", "the median {}"),
    "sd": ("std", "the standard deviation of {}"),
    "var": ("var", "the variance of {}"),
    "min": ("min", "the minimum {}"),
    "max": ("max", "the maximum {}"),
    "sum": ("sum", "the total {}"),
}


def _map_values(
    node: Call, x: Part, function: Callable[[Any], Any], words: str, argument: Any = None
) -> Part:
    return Part(
        node,
        "number",
        lambda frame: function(x.run(frame)),
        Operation(node.function, (x.operation,), argument),
        Phrase(words.format(x.phrase.parenthesize(ATOM)), POWER),
        x.varies,
    )


def _require_constant(part: Part, what: str, allowed: Callable[[float], bool]) -> float:
    if part.kind != "number" or part.constant is None or not allowed(part.constant):
        raise part.node.build_error(f"This must be {what}.")
    return float(part.constant)


def _require_column(part: Part) -> Part:
    if not part.varies:
        raise part.node.build_error("A column is needed here.")
    return as_number(part)


def _apply_elementwise(name: str, words: str, node: Call, x: Part) -> Part:
    x = as_number(x)
    return _map_values(node, x, getattr(np, name), words)


def _apply_log(node: Call, x: Part, base: Part | None = None) -> Part:
    natural = _apply_elementwise("log", "log of {}", node, x)
    if base is None:
        return natural
    value = _require_constant(base, "a positive number other than 1", lambda b: b > 0 and b != 1)
    if value in (2, 10):
        name = f"log{value:.0f}"
        part = _apply_elementwise(*_ELEMENTWISE[name], node, x)
        return replace(part, operation=replace(part.operation, name=name))
    return replace(
        natural,
        run=lambda frame: natural.run(frame) / np.log(value),
        operation=replace(natural.operation, value=value),
        phrase=Phrase(f"base-{format_number_literal(value)} {natural.phrase.text}"),
    )


def _apply_round(node: Call, x: Part, digits: Part | None = None) -> Part:
    x = as_number(x)
    expected = "a whole number from -15 to 15"
    decimals = (
        int(_require_constant(digits, expected, lambda d: d in range(-15, 16))) if digits else 0
    )
    rounded = _map_values(
        node, x, lambda values: np.round(values, decimals), "rounded {}", decimals
    )
    return replace(rounded, variable=x.variable)


def _apply_summary(method: str, words: str, node: Call, x: Part) -> Part:
    x = _require_column(x)
    part = _map_values(node, x, lambda values: np.float64(getattr(values, method)()), words)
    return replace(part, varies=False)


def _apply_quantile(node: Call, x: Part, probs: Part) -> Part:
    x, share = (
        _require_column(x),
        _require_constant(probs, "a number from 0 to 1", lambda p: 0 <= p <= 1),
    )
    part = _map_values(node, x, lambda v: v.quantile(share), f"the {share} quantile of {{}}", share)
    return replace(part, varies=False)


def _apply_scale(node: Call, x: Part) -> Part:
    x = _require_column(x)
    return _map_values(node, x, lambda v: (v - v.mean()) / v.std(), "standardised {}")


def _apply_rank(node: Call, x: Part) -> Part:
    x = _require_column(x)
    return _map_values(node, x, lambda v: v.rank(), "rank of {}")


def _apply_extreme(name: str, words: str, node: Call, x: Part, y: Part) -> Part:
    x, y = as_number(x), as_number(y)
    return Part(
        node,
        "number",
        lambda frame: getattr(np, name)(x.run(frame), y.run(frame)),
        Operation(node.function, (x.operation, y.operation)),
        Phrase(f"the {words} of {x.phrase.parenthesize(ATOM)} and {y.phrase.parenthesize(ATOM)}"),
        x.varies or y.varies,
    )


def _apply_as_numeric(node: Call, x: Part) -> Part:
    if x.kind != "text" or not x.variable or not x.levels:
        return as_number(x)
    x.variable.require_spacing()
    scores = x.variable.scores
    return _map_values(node, x, lambda v: v.map(scores).astype("float64"), "{} score", scores)


def _extract_date_part(part: str, node: Call, x: Part) -> Part:
    if x.kind != "date":
        raise x.node.build_error(f"{part}() needs dates, but {x.type_description}.")
    return _map_values(node, x, lambda v: getattr(v.dt, part).astype(float), f"{part} of {{}}")


def _apply_between(node: Call, x: Part, left: Part, right: Part) -> Part:
    return join_conditions(
        node, "&", compare_operands(node, ">=", x, left), compare_operands(node, "<=", x, right)
    )


def _apply_ifelse(node: Call, test: Part, yes: Part, no: Part) -> Part:
    test = as_condition(test)
    kinds = {yes.kind, no.kind} - {"missing"}
    is_text = kinds == {"text"}
    if "text" in kinds and not is_text:
        raise node.build_error("The two results of ifelse() must both be numbers, or both be text.")
    if not is_text:
        yes, no = as_number(yes), as_number(no)

    def run(frame: pd.DataFrame) -> Any:
        holds = test.run(frame)
        dtype: Any = "str" if is_text else "float64"
        first, second = (
            yes.evaluate_series(frame).astype(dtype),
            no.evaluate_series(frame).astype(dtype),
        )
        return first.where(holds.fillna(False).astype(bool), second).mask(holds.isna())

    return Part(
        node,
        "text" if is_text else "number",
        run,
        Operation("ifelse", (test.operation, yes.operation, no.operation), is_text),
        Phrase(f"{yes.phrase.text} if {test.phrase.text}, otherwise {no.phrase.text}", 0),
    )


class _Function(NamedTuple):
    make: Callable[..., Part]
    required: tuple[str, ...] = ("x",)
    optional: tuple[str, ...] = ()


FUNCTIONS = {
    "log": _Function(_apply_log, optional=("base",)),
    **{name: _Function(partial(_apply_elementwise, *how)) for name, how in _ELEMENTWISE.items()},
    **{name: _Function(partial(_apply_summary, *how)) for name, how in _SUMMARIES.items()},
    "round": _Function(_apply_round, optional=("digits",)),
    "quantile": _Function(_apply_quantile, ("x", "probs")),
    "scale": _Function(_apply_scale),
    "rank": _Function(_apply_rank),
    "pmin": _Function(partial(_apply_extreme, "minimum", "smaller"), ("x", "y")),
    "pmax": _Function(partial(_apply_extreme, "maximum", "larger"), ("x", "y")),
    "I": _Function(lambda node, x: x),
    "is.na": _Function(lambda node, x: is_missing(node, x)),
    "ifelse": _Function(_apply_ifelse, ("test", "yes", "no")),
    "between": _Function(_apply_between, ("x", "left", "right")),
    "as.numeric": _Function(_apply_as_numeric),
    **{part: _Function(partial(_extract_date_part, part)) for part in ("year", "month", "day")},
}
_ADVICE = {
    "factor": "Give the column `type: category` in the data set's config.",
    "cut": "Bin a column under `derive:` in the data set's config, with `bin` and `breaks`.",
    "ln": "log() is the natural logarithm.",
}


def bind_call(node: Call, part_of: Callable[[Any], Part]) -> Part:
    """Return the result of the call `node`, whose arguments `part_of` binds."""
    name = node.function
    if name not in FUNCTIONS:
        hint = _ADVICE.get(name) or suggest_name(name, FUNCTIONS)
        raise node.build_error(f'There is no function "{name}".', hint)
    make, required, optional = FUNCTIONS[name]
    named = [(key, value) for key, value in node.named if key != "na.rm"]
    free = [key for key in required + optional if key not in dict(named)]
    given = dict([*zip(free, node.args, strict=False), *named])
    if len(given) != len(node.args) + len(named) or not (
        set(required) <= set(given) <= set(required + optional)
    ):
        raise node.build_error(
            f"This function is written {name}({', '.join(required + optional)})."
        )
    return make(node, **{key: part_of(value) for key, value in given.items()})
