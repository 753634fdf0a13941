"""The options of `anova`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from lecturekit.errors import UserError
from lecturekit.inference.comparisons.samples import check_pairing
from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import GroupColumn, Options, OrderedColumn

_NUMERALS = {"1": "I", "2": "II", "3": "III"}


def _convert_numeral(raw: Any) -> Any:
    return _NUMERALS.get(raw, raw.upper()) if isinstance(raw, str) else raw


SumsType = Annotated[
    Literal["I", "II", "III"],
    BeforeValidator(_convert_numeral, json_schema_input_type=Literal["I", "II", "III", 1, 2, 3]),
]


class AnovaOptions(Options):
    """The options of `anova`."""

    column: OrderedColumn | None = None
    """The measurements, for a one-way analysis."""
    by: GroupColumn | None = None
    """The groups."""
    equal_variance: bool | None = None
    """True rests the conclusion on the classical F test and Tukey's comparisons; false, on Welch's
    test and Games and Howell's. By default it is Welch's if the groups' spreads clearly differ."""
    model: str | None = None
    """A regression step, whose terms are tested."""
    type: SumsType | None = None
    """For a model: I (or 1) adds the terms in order, as R's `anova` does; II, the default, tests
    each after all others that do not contain it; III, after all others, with sum contrasts."""


KIND = Kind(
    "anova",
    AnovaOptions,
    summary="One-way analysis of variance with Tukey's comparisons and Welch's version, or a table "
    "of type I, II or III for the terms of a regression.",
    section=(
        *("finding", "hypotheses", "tables.groups", "figures.groups", "tables.anova", "formula"),
        *("tables.welch", "figures.null", "figures.terms", "discussion"),
        *("tables.comparisons", "figures.comparisons", "comparisons"),
    ),
)


@KIND.check
def _check_options(options: AnovaOptions, context: StepContext) -> None:
    if options.model is not None:
        for name in ("column", "by", "equal_variance"):
            if getattr(options, name) is not None:
                raise UserError(f"`{name}` is for a one-way analysis, not a `model`.", option=name)
    elif options.column is None or options.by is None:
        raise UserError("This step needs `column` and `by`, or a `model`.")
    elif options.type is not None:
        raise UserError(
            "With one factor the types agree, so `type` needs a `model`.", option="type"
        )
    else:
        check_pairing(options.column, options.by)
