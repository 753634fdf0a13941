"""The options of `correlation`."""

import math
from contextlib import suppress
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ValidationInfo, model_validator

from lecturekit.data.dataset import Dataset
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.options import Alternative, Options, describe_contents, make_column_check
from lecturekit.spec.model import InvalidValueError, OneOrMore


def _check_ordered(name: str, info: ValidationInfo) -> str:
    dataset: Dataset = info.context  # type: ignore[assignment]
    if dataset[name].type == "category" and len(dataset[name].levels) > 2:
        raise InvalidValueError(
            f'"{name}" holds {describe_contents(dataset[name])} in no order. Any numbering of them '
            "would be arbitrary, and so would a correlation.",
            "Compare its groups with `by`, `anova` or `contingency`, or give it `type: ordinal`.",
        )
    return name


def _check_column_or_cutoff(value: str, info: ValidationInfo) -> str:
    dataset: Dataset | None = info.context
    with suppress(ValueError):
        if dataset is not None and value not in dataset and math.isfinite(float(value)):
            return value
    return make_column_check("category", "ordinal", "number")(value, info)


ScoredColumn = Annotated[
    str,
    AfterValidator(make_column_check("number", "ordinal", "category")),
    AfterValidator(_check_ordered),
]


class CorrelationOptions(Options):
    """The options of `correlation`."""

    x: ScoredColumn | None = None
    """A number, an ordinal, or a category with two levels, which count as 0 and 1."""
    y: ScoredColumn | None = None
    """The other column of the pair."""
    columns: OneOrMore[ScoredColumn] = []
    """The columns of a matrix. With no `x` and `y`, it defaults to all numbers and ordinals."""
    method: Literal["pearson", "spearman", "kendall"] | None = None
    """It defaults to `pearson`, or to `spearman` if a column is ordinal."""
    by: Annotated[str, AfterValidator(_check_column_or_cutoff)] | None = None
    """Also correlates the pair within each level of a column, or below and above a value of `x`."""
    alternative: Alternative = "two-sided"
    """`greater` tests for a positive correlation, `less` for a negative one."""

    @model_validator(mode="after")
    def _check_pair_or_matrix(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x and self.columns):
            raise InvalidValueError(
                "Give both `x` and `y` for a pair, or else `columns` for a matrix."
            )
        if len(self.columns) == 1:
            raise InvalidValueError("A correlation needs at least two `columns`.")
        names = [*self.columns, *filter(None, [self.x, self.y, self.by])]
        if duplicate := next((name for name in names if names.count(name) > 1), None):
            raise InvalidValueError(f'"{duplicate}" is named twice.')
        if not self.x and (self.by or self.alternative != "two-sided"):
            raise InvalidValueError("`by` and `alternative` need one pair, given as `x` and `y`.")
        return self


KIND = Kind(
    "correlation",
    CorrelationOptions,
    summary="Covariance and correlation, with an interval and a test; a matrix as a heat map.",
    section=("interpretation", "tables.test", "figures.*", "within_groups", "tables.groups"),
)
