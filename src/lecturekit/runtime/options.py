"""The options that every kind has, and the types from which kinds build their own."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from lecturekit.data.dataset import Dataset
from lecturekit.data.scales import find_known_order
from lecturekit.errors import UserError
from lecturekit.results.metadata import ColumnType, Variable
from lecturekit.results.words import join_words
from lecturekit.spec.model import InvalidValueError, Model, OneOrMore, Probability

MAX_REPS = 1_000_000
NO_DATA = "This step needs a data set, but the analysis names none."
_CONTENTS = {
    "number": "numbers",
    "category": "categories",
    "ordinal": "ordered categories",
    "date": "dates",
    "text": "identifiers or free text (a `type:` in the data set's config overrides that)",
}


def describe_contents(variable: Variable) -> str:
    """`categories (Adelie, Chinstrap, Gentoo)`, for errors."""
    levels = list(variable.levels)
    some = ", ".join(levels[:5]) + (", …" if len(levels) > 5 else "")
    return _CONTENTS[variable.type] + (f" ({some})" if levels else "")


def make_column_check(*types: ColumnType) -> Callable[[str, ValidationInfo], str]:
    """Return a validator that accepts the name of a column of one of `types`."""

    def check(name: str, info: ValidationInfo) -> str:
        dataset: Dataset | None = info.context
        if dataset is None:
            raise InvalidValueError(NO_DATA, "Add `dataset:` to the analysis or to the step.")
        try:
            variable = dataset[name]
        except UserError as error:
            where = f"{error.location}: " if error.location else ""
            raise InvalidValueError(where + error.message, error.hint) from None
        if types and variable.type not in types:
            expected = join_words([_CONTENTS[kind] for kind in types], "or")
            suitable = [other.name for other in dataset.columns.values() if other.type in types]
            choices = ", ".join(suitable[:20]) or "none"
            hint = f'Suitable columns in "{dataset.about.name}": {choices}.'
            if "ordinal" in types and find_known_order(variable.levels):
                hint = f'If "{name}" is a scale, give it `type: ordinal` in the data set\'s config.'
            raise InvalidValueError(
                f'This needs {expected}, but "{name}" holds {describe_contents(variable)}.', hint
            )
        return name

    return check


Column = Annotated[str, AfterValidator(make_column_check())]
NumberColumn = Annotated[str, AfterValidator(make_column_check("number"))]
# A column with an order. `Rows.get_scores` gives an ordinal's scores.
OrderedColumn = Annotated[str, AfterValidator(make_column_check("number", "ordinal"))]
# Numbers can be groups too; `StepContext.select_rows(groups=...)` makes categories of them.
GroupColumn = Annotated[str, AfterValidator(make_column_check("category", "ordinal", "number"))]
Reps = Annotated[int, Field(ge=20, le=MAX_REPS)]
Alternative = Literal["two-sided", "greater", "less"]
Inches = Annotated[float, Field(ge=1.5, le=20)]


def _check_increasing(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] >= limits[1]:
        raise InvalidValueError("Limits are [low, high], with low below high.")
    return limits


Limits = Annotated[tuple[float, float], AfterValidator(_check_increasing)]


class FigureOptions(Model):
    """Adjustments to one figure."""

    title: str | None = None
    """A title above the plot."""
    caption: str | None = None
    """Replaces the caption."""
    alt: str | None = None
    """Replaces the alt text."""
    x_label: str | None = None
    """The title of the horizontal axis."""
    y_label: str | None = None
    """The title of the vertical axis."""
    x_limits: Limits | None = None
    """[low, high]. It zooms; no row is dropped from a computation."""
    y_limits: Limits | None = None
    """[low, high]."""
    x_log: bool = False
    """A logarithmic horizontal axis."""
    y_log: bool = False
    """A logarithmic vertical axis."""
    x_lines: OneOrMore[float] = []
    """Vertical reference lines, at these values of x."""
    y_lines: OneOrMore[float] = []
    """Horizontal reference lines, at these values of y."""
    facet: GroupColumn | None = None
    """One panel for each level of this column, in figures that show the rows."""
    width: Inches | None = None
    """In inches."""
    height: Inches | None = None
    """In inches."""


class Options(Model):
    """The options of every step."""

    dataset: str | None = None
    """A slot, a data set of the course, or a step that makes data."""
    where: str | None = None
    """Keeps the rows that meet a condition, such as `eruptions < 3`."""
    level: Probability | None = None
    """The confidence level, such as 0.95. It defaults to the course's."""
    alpha: Probability | None = None
    """The significance level, such as 0.05. It defaults to the course's."""
    title: str | None = None
    """The heading of the step's section."""
    figure: FigureOptions | None = None
    """Adjusts the step's first figure."""
    figures: dict[str, FigureOptions] = {}
    """Adjusts figures by name."""
    demonstrate: Literal["failure"] | None = None
    """Prints a refusal as teaching material, and does not stop the build."""
