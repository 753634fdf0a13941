"""The options of `simulate`, and the checks between them."""

from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from lecturekit.errors import UserError
from lecturekit.inference.resampling.populations import (
    PopulationOptions,
    Scheme,
    Size,
    build_distribution,
    check_schemes,
)
from lecturekit.kinds.framework.kind import Kind
from lecturekit.prose.probabilities import ProbabilityOrFraction
from lecturekit.runtime.context import StepContext
from lecturekit.spec.model import InvalidValueError, Model


class ColumnSpec(Model):
    """Any other key is a parameter of the family: a number, or a formula of earlier columns."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, str] = Field(init=False)

    family: str | None = None
    """A family of distributions, as in the `distribution` kind."""
    formula: str | None = None
    """Computes the column from earlier ones."""
    levels: list[str] | None = Field(None, min_length=2, max_length=100)
    """Categories to draw from. With `family: bernoulli`, the names of 0 and 1."""
    probabilities: list[ProbabilityOrFraction] | None = None
    """The chance of each level. They are equal by default."""
    decimals: int | None = Field(None, ge=0, le=12)
    """Rounds the numbers."""
    label: str | None = None
    """The column's name in sentences."""
    unit: str = ""
    """Its unit, in the plural."""
    unit_one: str = ""
    """The unit in the singular."""

    @model_validator(mode="before")
    @classmethod
    def _expand_formula(cls, value: Any) -> Any:
        return {"formula": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.model_extra and not self.family:
            key = next(iter(self.model_extra))
            raise InvalidValueError(f'There is no key "{key}" without `family`.', "Add a `family`.")
        if bool(self.formula) == bool(self.family or self.levels):
            raise InvalidValueError("A column needs one of `family`, `formula` and `levels`.")
        if self.levels and len(set(self.levels)) < len(self.levels):
            raise InvalidValueError("A level is listed twice.")
        if self.levels and self.decimals is not None:
            raise InvalidValueError("`decimals` rounds numbers, but `levels` makes categories.")
        if self.levels and self.family and (self.family, len(self.levels)) != ("bernoulli", 2):
            raise InvalidValueError(
                "Beside `family`, `levels` can only name the 0 and 1 of `bernoulli`."
            )
        if (probabilities := self.probabilities) is not None:
            if self.family or len(probabilities) != len(self.levels or []):
                raise InvalidValueError(
                    "`probabilities` needs `levels`, and one number for each of them."
                )
            if abs(sum(probabilities) - 1) > 1e-8:
                raise InvalidValueError(
                    f"The probabilities add up to {sum(probabilities):g}, not 1."
                )
        return self


class SimulateOptions(PopulationOptions):
    """The options of `simulate`."""

    columns: dict[str, ColumnSpec] = Field({}, max_length=200)
    """The columns to make up, in order. A distribution as `population` makes one, called x."""
    n: Size | None = None
    """The number of rows. Made-up data has 100 by default."""
    scheme: Scheme | None = None
    """How to sample a data set. It defaults to `simple`, which is without replacement."""
    independent: bool = False
    """Later steps ignore the data set's `id`, and take the rows that were sampled from
    as the whole population."""
    row: str | None = None
    """What one made-up row is, such as "day"."""
    rows: str | None = None
    """The plural of `row`, if it is irregular."""


KIND = Kind(
    "simulate",
    SimulateOptions,
    summary="A made-up data set, or one sample from a data set, that later steps can use.",
    section=("size", "tables.recipe", "tables.head"),
)


@KIND.check
def resolve_columns(options: SimulateOptions, context: StepContext) -> dict[str, ColumnSpec]:
    """Return the columns to generate, or none if the step samples a data set.

    Raises:
        UserError: The options conflict.
    """
    if options.independent and options.scheme == "cluster":
        message = "The rows of a `cluster` sample are not independent."
        raise UserError(message, "Remove it.", option="independent")
    if options.columns:
        for key in ("population", "fraction", "weight", "by", "scheme"):
            if getattr(options, key):
                message = f"`{key}` is for sampling a population, but `columns` makes up new data."
                raise UserError(message, "Use two steps.", option=key)
        return options.columns
    if build_distribution(options):
        return {"x": ColumnSpec.model_validate(options.population)}
    if (options.n is None) == (options.fraction is None):
        raise UserError(
            "A sample needs either `n` or `fraction`.", "To make up data instead, give `columns`."
        )
    if options.row or options.rows:
        message = "A sample's rows are called what the population's are."
        raise UserError(message, "Remove it.", option="row" if options.row else "rows")
    check_schemes(options, [options.scheme or "simple"], options.weight)
    return {}
