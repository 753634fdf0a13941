"""The options of `contingency`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo

from lecturekit.errors import UserError
from lecturekit.inference.comparisons.samples import MAX_GROUPS
from lecturekit.kinds.framework.kind import Kind
from lecturekit.prose.probabilities import NumberOrFraction
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative, GroupColumn, NumberColumn, Options
from lecturekit.spec.model import InvalidValueError, OneOrMore

MAX_COUNT = 100_000_000
# Shares that were typed as a list are keyed "entry 1", "entry 2" and so on.
POSITION_PREFIX = "entry"
_Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
_Row = list[int] | dict[str, int]
_Share = Annotated[NumberOrFraction, Field(ge=1e-12, le=1e12)]


def _name_items(raw: Any, prefix: str) -> Any:
    return (
        {f"{prefix} {i}": item for i, item in enumerate(raw, 1)} if isinstance(raw, list) else raw
    )


def _parse_counts(raw: Any) -> Any:
    """Return lists or mappings of counts as named rows of named cells. Flat input is one row."""
    hint = "Write a list such as [12, 30, 8], a list of such lists, or `name: count` lines."
    if not isinstance(raw, list | dict) or not raw:
        raise InvalidValueError("These are not counts.", hint)
    are_nested = [
        isinstance(x, list | dict) for x in (raw.values() if isinstance(raw, dict) else raw)
    ]
    if not any(are_nested):
        table = {"": _name_items(raw, "category")}
    elif all(are_nested):
        table = {name: _name_items(row, "column") for name, row in _name_items(raw, "row").items()}
    else:
        raise InvalidValueError("Some of these are single counts and some are rows.", hint)
    first_row = next(iter(table.values()))
    if any(set(row) != set(first_row) for row in table.values()):
        raise InvalidValueError("Every row needs a count for each of the same columns.")
    if max(len(table), len(first_row)) > MAX_GROUPS:
        raise InvalidValueError(
            f"A table can have at most {MAX_GROUPS} rows and {MAX_GROUPS} columns."
        )
    return table


def _resolve_frequency(name: Any, info: ValidationInfo) -> Any:
    """Return None if the data set's own `frequency` has already applied the counts `name`."""
    applied = info.context and info.context.frequency
    if applied and name not in (None, applied):
        raise InvalidValueError(
            f'The data set is already expanded by "{applied}", so "{name}" would count rows twice.'
        )
    return None if applied else name


class ContingencyOptions(Options):
    """The options of `contingency`."""

    x: OneOrMore[GroupColumn] = []
    """The categories of the rows. Alone, it is tested for goodness of fit. Several are each tested
    against `y` and ranked, and the other outputs then describe the first in rank."""
    y: GroupColumn | None = None
    """The categories of the columns: the outcome, if there is one."""
    frequency: Annotated[NumberColumn | None, BeforeValidator(_resolve_frequency)] = None
    """For data that is already tallied, the column that says how many cases a row stands for."""
    counts: (
        Annotated[
            dict[str, dict[str, _Count]],
            BeforeValidator(
                _parse_counts, json_schema_input_type=_Row | list[_Row] | dict[str, _Row]
            ),
        ]
        | None
    ) = None
    """Typed counts: one list for goodness of fit, or a list of rows. Mappings give them names."""
    x_label: str | None = None
    """What the rows of typed counts stand for."""
    y_label: str | None = None
    """What the columns of typed counts stand for."""
    proportions: (
        Annotated[
            dict[str, _Share],
            BeforeValidator(
                lambda raw: _name_items(raw, POSITION_PREFIX),
                json_schema_input_type=list[float | str] | dict[str, float | str],
            ),
        ]
        | None
    ) = None
    """For goodness of fit, the expected shares, in order or by level: fractions, percentages or a
    ratio such as [9, 3, 3, 1]. They default to equal shares."""
    correction: bool = False
    """Yates's continuity correction of a 2 by 2 table, which R and SciPy apply by default."""
    method: Literal["chi_square", "fisher", "simulation"] | None = None
    """Where the p-value comes from. The default is the chi-square curve, unless expected counts
    are too small for it: then it is Fisher's test for a 2 by 2 table, and otherwise simulation."""
    alternative: Alternative = "two-sided"
    """For Fisher's test of a 2 by 2 table, whether the odds ratio is `greater` or `less` than 1."""
    rank: bool = False
    """Gives the ranking even for a single `x`."""


KIND = Kind(
    "contingency",
    ContingencyOptions,
    summary="Observed and expected counts with the chi-square test of independence or of goodness "
    "of fit, and Fisher's test; several variables ranked against one.",
    section=(
        "finding",
        "tables.ranking",
        "figures.ranking",
        "hypotheses",
        "tables.observed",
        "figures.counts",
        "tables.expected",
        "formula",
        "tables.test",
        "figures.null",
        "discussion",
        "tables.fisher",
    ),
)


@KIND.check
def _check_options(options: ContingencyOptions, context: StepContext) -> None:
    is_typed = options.counts is not None
    if is_typed == bool(options.x):
        raise UserError("Give either `x` (and `y`), or typed `counts`.", option="counts")
    for name in ("y", "frequency", "rank") if is_typed else ("x_label", "y_label"):
        if getattr(options, name):
            raise UserError(f"`{name}` goes with `{'x' if is_typed else 'counts'}`.", option=name)
    columns = [*options.x, *filter(None, [options.y, options.frequency])]
    if duplicate := next((name for name in columns if columns.count(name) > 1), None):
        raise UserError(
            f'"{duplicate}" is named twice, but cannot be tested against itself.', option="x"
        )
    if options.y is None and (len(options.x) > 1 or options.rank):
        raise UserError(
            "To be ranked, the columns in `x` need a `y` to be tested against.", option="x"
        )
    is_two_way = options.y is not None or len(options.counts or {}) > 1
    if is_two_way and options.proportions is not None:
        message = "`proportions` are the expected shares of a single variable, but this has two."
        raise UserError(message, "The table of shares is given in any case.", option="proportions")
    if not is_two_way and (options.method == "fisher" or options.y_label):
        option = "y_label" if options.y_label else "method"
        raise UserError("This needs a table with two variables.", option=option)
    is_one_sided = options.alternative != "two-sided"
    if is_one_sided and (
        options.method not in (None, "fisher") or options.correction or len(options.x) > 1
    ):
        message = "Only Fisher's test of a single 2 by 2 table can be one-sided."
        raise UserError(message, option="alternative")
    if options.correction and options.method not in (None, "chi_square"):
        raise UserError("Only the chi-square curve needs a correction.", option="correction")
