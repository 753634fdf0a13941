"""The options of `cross_validation`."""

from typing import Annotated

from pydantic import Field

from lecturekit.errors import UserError
from lecturekit.expressions.design_factors import MAX_DEGREE
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Options
from lecturekit.spec.model import OneOrMore, Probability


class CrossValidationOptions(Options):
    """The options of `cross_validation`."""

    models: Annotated[OneOrMore[str], Field(min_length=1)]
    """The ids of `regression` steps with the same response."""
    folds: int | None = Field(None, ge=2, le=1000)
    """How many parts to split the rows into. It defaults to 10."""
    holdout: Probability | None = None
    """The share of the rows to set aside once, such as 0.25, in place of folds."""
    degrees: int | None = Field(None, ge=2, le=MAX_DEGREE)
    """With one model of one numeric predictor, tries its polynomials up to this degree, or as
    far as the rows allow."""
    labels: list[str] = []
    """A name for each model, as it would stand inside a sentence."""


KIND = Kind(
    "cross_validation",
    CrossValidationOptions,
    summary="Errors on unseen rows, by folds or a holdout, against errors on the rows fitted.",
    section=("interpretation", "tables.scores", "figures.*"),
)


@KIND.check
def check_options(options: CrossValidationOptions, _: StepContext) -> None:
    """Raise `UserError` if `options` has settings that exclude each other."""
    if options.folds and options.holdout:
        raise UserError("Give `folds` or `holdout`, not both.", option="holdout")
    if options.degrees and (len(options.models) > 1 or options.labels):
        raise UserError("`degrees` goes with one model, and no `labels`.", option="degrees")
