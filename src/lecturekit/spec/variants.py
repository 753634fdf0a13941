"""How an assessment differs between students: the model of `variants:`."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from lecturekit.spec.model import InvalidValueError, Model

MAX_VARIANT_COUNT = 5000


class VariantsConfig(Model):
    """The variants of an assessment. An analysis that has them never reaches the site."""

    count: int | None = Field(None, ge=1, le=MAX_VARIANT_COUNT)
    """How many variants. Their ids are 1, 2, 3, ..."""
    roster: str | None = None
    """A data file with one row for each student, from the course's root."""
    id: str | None = None
    """The column of `roster` that names each variant."""
    sample: int | None = Field(None, ge=1)
    """Rows drawn without replacement for each variant; whole ids if the data set has `id`."""
    choose: dict[str, list[str | list[str]]] = {}
    """Roles that are drawn for each variant, each with its candidates."""
    share: bool = False
    """Whether students get their rows although the data set is not shared."""
    partial_credit: Literal["required", "optional"] = "required"
    """With `optional`, Canvas is exported although it gives a named mistake no credit."""

    @field_validator("choose")
    @classmethod
    def _require_candidates(cls, choose: dict[str, list[str]]) -> dict[str, list[str]]:
        for role, candidates in choose.items():
            if not candidates:
                raise InvalidValueError(f'The role "{role}" has no candidates to choose from.')
        return choose

    @model_validator(mode="after")
    def _check_ids(self) -> Self:
        if (self.count is None) == (self.roster is None):
            raise InvalidValueError("`variants` needs either `count` or `roster`.")
        if (self.id is None) != (self.roster is None):
            raise InvalidValueError(
                "`roster` and `id` go together.", "`id` is the roster's column of student ids."
            )
        return self
