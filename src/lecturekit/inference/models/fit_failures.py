"""Error messages for a model whose estimates do not exist."""

import itertools

import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.expressions.design import Design, DesignColumn
from lecturekit.inference.models import labels
from lecturekit.inference.models.response import Response
from lecturekit.results.words import join_words
from lecturekit.stats.models.fit import AliasedColumnError
from lecturekit.stats.models.separation import is_separated

_MAX_NAMED_COLUMNS = 6


def build_aliasing_error(
    design: Design, frame: pd.DataFrame, aliased: AliasedColumnError
) -> UnsupportedDataError:
    """Return `aliased` with the labels of the collinear columns of `design` in `frame`."""
    column = design.columns[aliased.column]
    term = ":".join(column.factors)

    def quote_label(index: int) -> str:
        each = design.columns[index]
        return f"“{labels.make_column_label(design, each)}”" if each.pieces else "the intercept"

    subject = quote_label(aliased.column)
    hint = f"Take {term} out of the formula."
    if len(column.pieces) > 1 and any(piece.role != "value" for piece in column.pieces):
        hint = f"Merge rare levels, or take {term} out of the formula."
        if cell := _find_empty_cell(design, column, frame):
            return UnsupportedDataError(
                f"The interaction {term} cannot be estimated: there is no row where {cell}.", hint
            )
        if any((name,) not in design.formula.terms for name in column.factors):
            hint = f"Write the main effects too, with *; merge rare levels; or take out {term}."
    if not aliased.other_columns:
        reason = "no row has that combination" if len(column.pieces) > 1 else "it is 0 in every row"
        return UnsupportedDataError(
            f"The coefficient of {subject} cannot be estimated: {reason}.", hint
        )
    if aliased.other_columns == (0,) and design.formula.intercept:
        return UnsupportedDataError(
            f"The coefficient of {subject} cannot be estimated: it has the same value in every "
            "row, so it cannot be told apart from the intercept.",
            hint,
        )
    others = [quote_label(index) for index in aliased.other_columns[:_MAX_NAMED_COLUMNS]]
    others += ["others"] * (len(aliased.other_columns) > _MAX_NAMED_COLUMNS)
    return UnsupportedDataError(
        f"The predictors are perfectly collinear: {subject} is an exact linear function of "
        f"{join_words(others)}. Infinitely many sets of coefficients fit these data equally well, "
        "so none of them can be called the estimate.",
        hint,
    )


def _find_empty_cell(design: Design, column: DesignColumn, frame: pd.DataFrame) -> str:
    """Return a clause that names a combination of the levels in `column` that `frame` lacks."""
    factors = [design.factors[name] for name in column.factors]
    factors = [factor for factor in factors if factor.kind == "category"]
    observed = set(zip(*(factor.evaluate(frame) for factor in factors), strict=True))
    for cell in itertools.product(*(factor.codes for factor in factors)):
        if cell and cell not in observed:
            return join_words(
                labels.describe_level(factor, list(factor.codes).index(code))
                for factor, code in zip(factors, cell, strict=True)
            )
    return ""


def build_separation_error(
    design: Design, X: pd.DataFrame, response: Response, family: str
) -> UnsupportedDataError:
    """Return an error that names each term which separates the outcomes by itself."""
    y, constant = response.y.to_numpy(), [0] * design.formula.intercept
    separating = [
        term.label
        for term in labels.build_terms(design)
        if is_separated(X.iloc[:, [*constant, *term.columns]].to_numpy(), y, family)
    ]
    cause = (
        join_words(f"“{label}”" for label in separating)
        if separating
        else "the predictors together"
    )
    outcome = f"whether {response.event}" if response.event else "that the count is 0"
    return UnsupportedDataError(
        f"The data show separation: from {cause} one can tell without error, for some or all of "
        f"the rows, {outcome}. The likelihood then keeps rising as a coefficient goes to "
        "infinity, so there is no estimate and no standard error.",
        "Merge the rare level with another, or take the term out of the formula.",
    )
