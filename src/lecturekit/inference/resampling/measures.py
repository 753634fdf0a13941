"""A statistic of one column: its values and its description."""

from dataclasses import dataclass, field

import numpy as np

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.prose.scoring import describe_scoring
from lecturekit.results.numbers import NO_UNIT, Unit
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import describe_contents
from lecturekit.runtime.rows import Rows
from lecturekit.stats.resampling.draws import Floats
from lecturekit.stats.resampling.statistics import SummaryName

NOUNS = {"sd": "standard deviation"}
# Beyond these magnitudes, squares overflow or underflow.
_MAX_MAGNITUDE, _MIN_MAGNITUDE = 1e70, 1e-70


@dataclass(frozen=True)
class Measure:
    """A statistic, and the values that it summarises."""

    name: SummaryName
    column: str
    values: Floats = field(doc="For a proportion, 1 for a success and otherwise 0.")
    phrase: str = field(doc="The statistic without an article: `mean sale price`.")
    heading: str = field(doc="An axis title for `values`.")
    scale: Unit = field(default=NO_UNIT, doc="The unit of `values`.")
    success: str | None = field(default=None, doc="The level that a proportion counts.")

    @property
    def noun(self) -> str:
        """The statistic's name in a sentence."""
        return NOUNS.get(self.name, self.name)

    @property
    def unit(self) -> Unit:
        """The unit of the statistic."""
        if self.name == "variance":
            return NO_UNIT
        return self.scale.of_difference if self.name == "sd" else self.scale


def describe_statistic(name: SummaryName, label: str) -> str:
    """Return a noun phrase such as `mean price` or `variance of price`."""
    return f"{NOUNS.get(name, name)} {'of ' if name in ('sd', 'variance') else ''}{label}"


def choose_statistic(
    context: StepContext, column: str, given: SummaryName | None, success: str | None
) -> SummaryName:
    """Return the statistic `given`, or the default for `column` and `success`.

    Raises:
        UserError: `column` is categorical, and the statistic is not a proportion.
    """
    variable = context.dataset[column]
    name = given or ("proportion" if success or variable.type == "category" else "mean")
    if variable.type == "category" and name != "proportion":
        raise UserError(
            f'A {NOUNS.get(name, name)} needs numbers, but "{column}" holds '
            f"{describe_contents(variable)}.",
            "Use `statistic: proportion`, or another column.",
            option="column",
        )
    return name


def get_numeric_values(rows: Rows, column: str, context: StepContext) -> Floats:
    """Return `column` as an array. An ordinal gives its scores, and adds a note to `context`.

    Raises:
        UnsupportedDataError: The squares of the values would overflow or underflow.
    """
    values = rows.get_scores(column).to_numpy(float)
    magnitude = np.abs(values).max()
    if magnitude > _MAX_MAGNITUDE or 0 < magnitude < _MIN_MAGNITUDE:
        raise UnsupportedDataError(
            f"The values of {rows[column].label} are too "
            f"{'large' if magnitude > 1 else 'small'} to compute with.",
            "Rescale them with `derive:` in the data set's config.",
        )
    if rows[column].is_categorical:
        context.add_note(describe_scoring(rows, column, "Averaging or subtracting such scores"))
    return values


def make_indicator(rows: Rows, column: str, level: str) -> Floats:
    """Return 1 where `column` equals `level`, and 0 elsewhere."""
    return np.asarray(rows.frame[column] == level, float)


def build_measure(
    rows: Rows, column: str, name: SummaryName, success: str | None, context: StepContext
) -> Measure:
    """Return the statistic `name` of `column`, which for a proportion is a group of `rows`.

    Raises:
        UserError: `success` names no level, or is None for a proportion of over two levels.
    """
    variable = rows[column]
    if name != "proportion":
        values = get_numeric_values(rows, column, context)
        label = f"score of {variable.label}" if variable.is_categorical else variable.label
        phrase = describe_statistic(name, label)
        return Measure(name, column, values, phrase, variable.heading, variable.unit)
    level = rows.find_success(column, success)
    label = rows.get_all_levels(column).get(level, level)
    phrase = f"proportion of {rows.about.rows} with {variable.label} “{label}”"
    heading = f"{variable.heading}: 1 for “{label}”, otherwise 0"
    return Measure(
        name, column, make_indicator(rows, column, level), phrase, heading, success=level
    )
