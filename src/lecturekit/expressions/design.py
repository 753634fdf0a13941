"""A formula's design matrix, with R's columns and R's names for them."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.expressions.design_factors import (
    Factor,
    compute_orthogonal_polynomials,
    learn_factor,
)
from lecturekit.expressions.formula import Formula
from lecturekit.results.numbers import Count

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 1000
MAX_CELLS = 100_000_000


@dataclass(frozen=True)
class Piece:
    """One factor's part in a column."""

    factor: str
    # "contrast" is a level against the baseline, and "level" a level in its own right.
    role: Literal["value", "degree", "contrast", "level"]
    # The position of the level, or the degree.
    index: int = 0


@dataclass(frozen=True)
class DesignColumn:
    """One column of a design matrix."""

    name: str
    # The intercept has none.
    pieces: tuple[Piece, ...] = ()

    @property
    def factors(self) -> tuple[str, ...]:
        """The names of the factors that it multiplies."""
        return tuple(piece.factor for piece in self.pieces)


@dataclass(frozen=True)
class Design:
    """A formula with the levels and summaries learnt from some rows."""

    formula: Formula
    factors: dict[str, Factor]
    columns: tuple[DesignColumn, ...]
    offsets: tuple[Factor, ...]
    # Sum contrasts code the baseline as −1 where treatment contrasts have 0.
    summed: bool = False

    def with_sum_contrasts(self) -> Design:
        """Return this design with sum contrasts in place of treatment contrasts."""
        return replace(self, summed=True)

    @property
    def sources(self) -> list[str]:
        """The columns of the data that a prediction needs."""
        factors = [*self.factors.values(), *self.offsets]
        return list(dict.fromkeys(name for factor in factors for name in factor.sources))

    def list_factors(self, column: str) -> list[Factor]:
        """Return the factors that read the data's `column`."""
        return [factor for factor in self.factors.values() if column in factor.sources]

    def map_columns_to_terms(self) -> dict[str, str]:
        """The factor of each column of the data that is in only one."""
        found = {name: self.list_factors(name) for name in self.sources}
        return {name: factors[0].name for name, factors in found.items() if len(factors) == 1}

    def build_matrix(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the design matrix of `frame`."""
        values = {name: _evaluate_basis(factor, frame) for name, factor in self.factors.items()}
        matrix = np.ones((len(frame), len(self.columns)), order="F")
        with np.errstate(all="ignore"):
            for position, column in enumerate(self.columns):
                for piece in column.pieces:
                    matrix[:, position] *= self._evaluate_piece(piece, values[piece.factor])
        names = [column.name for column in self.columns]
        return pd.DataFrame(matrix, frame.index, names, copy=False)

    def compute_offset(self, frame: pd.DataFrame) -> pd.Series | None:
        """Return the sum of the offsets in `frame`, or None if there are none."""
        values = [factor.evaluate(frame) for factor in self.offsets]
        return sum(values[1:], values[0]) if values else None

    def _evaluate_piece(self, piece: Piece, values: Any) -> Any:
        if piece.role == "value":
            return values
        if piece.role == "degree":
            return values[:, piece.index - 1]
        indicator = (values == piece.index).astype(float)
        if self.summed and piece.role == "contrast":
            indicator -= values == 0
        return np.where(values < 0, np.nan, indicator)


def _evaluate_basis(factor: Factor, frame: pd.DataFrame) -> Any:
    values = factor.evaluate(frame)
    if factor.kind == "category":
        return pd.Index(factor.codes).get_indexer(pd.Index(values))
    if factor.kind == "poly":
        return compute_orthogonal_polynomials(values.to_numpy(), factor.degree, factor.fitted_to)
    if factor.kind == "powers":
        with np.errstate(over="ignore"):
            return values.to_numpy()[:, None] ** np.arange(1.0, factor.degree + 1)
    return values.to_numpy()


def learn_design(formula: Formula, frame: pd.DataFrame) -> Design:
    """The design for these rows, which have no missing values."""
    factors = {
        name: learn_factor(name, node, formula.columns, formula.roles, frame)
        for name, node in formula.factors.items()
    }
    for factor in factors.values():
        if factor.kind == "category" and len(factor.codes) < 2:
            raise UnsupportedDataError(
                f"These rows have only one level of {factor.variable.label} "
                f"(“{next(iter(factor.variable.levels.values()))}”), so there is nothing to "
                "compare it with.",
                f"Take {factor.name} out of the formula, or keep rows of its other levels.",
            )
    offsets = tuple(
        learn_factor(node.text, node, formula.columns, formula.roles, frame)
        for node in formula.offsets
    )
    for offset in offsets:
        if offset.kind != "number":
            raise offset.node.build_error("An offset must be a number.")
    return Design(formula, factors, _build_columns(formula, factors, len(frame)), offsets)


def _build_columns(
    formula: Formula, factors: dict[str, Factor], n: int
) -> tuple[DesignColumn, ...]:
    columns = [DesignColumn(INTERCEPT)] if formula.intercept else []
    has_constant = formula.intercept
    for position, term in enumerate(formula.terms):
        choices = []
        for name in term:
            # R's rule: contrasts, if the model already holds the term without this factor.
            rest = set(term) - {name}
            earlier = any(rest <= set(other) for other in formula.terms[:position])
            choices.append(_list_pieces(factors[name], contrasts=earlier if rest else has_constant))
            has_constant |= not rest and factors[name].kind == "category"
        count = len(columns) + math.prod(map(len, choices))
        if count > MAX_COLUMNS or count * n > MAX_CELLS:
            raise UnsupportedDataError(
                f"This model has at least {Count(count)} coefficients; for this many rows the "
                f"limit is {Count(min(MAX_COLUMNS, MAX_CELLS // n))}.",
                "Use fewer interactions, or merge rare levels.",
            )
        # In R the first factor's levels change fastest.
        for backwards in itertools.product(*reversed(choices)):
            pieces = backwards[::-1]
            name = ":".join(_format_piece_name(factors[piece.factor], piece) for piece in pieces)
            columns.append(DesignColumn(name, pieces))
    # Level 1 of x and a column x1 are both x1 to R, but here names are keys.
    seen: Counter[str] = Counter()
    for position, column in enumerate(columns):
        seen[column.name] += 1
        if seen[column.name] > 1:
            columns[position] = replace(column, name=f"{column.name} ({seen[column.name]})")
    return tuple(columns)


def _list_pieces(factor: Factor, *, contrasts: bool) -> list[Piece]:
    if factor.kind == "category":
        role: Any = "contrast" if contrasts else "level"
        return [Piece(factor.name, role, index) for index in range(contrasts, len(factor.codes))]
    if factor.kind in ("poly", "powers"):
        return [Piece(factor.name, "degree", degree + 1) for degree in range(factor.degree)]
    return [Piece(factor.name, "value")]


def _format_piece_name(factor: Factor, piece: Piece) -> str:
    if factor.kind == "category":
        return factor.name + list(factor.variable.levels)[piece.index]
    return factor.name + (str(piece.index) if factor.degree > 1 else "")
