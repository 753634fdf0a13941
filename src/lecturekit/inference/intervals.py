"""The confidence intervals that a step offers to `compare`.

An interval carries no code. The listing of `compare` types its limits, which the listing of the
step that computed them prints.
"""

from dataclasses import dataclass, field, replace

from lecturekit.results.numbers import Unit
from lecturekit.results.quantities import Quantity, Scale


@dataclass(frozen=True, kw_only=True)
class Interval(Quantity):
    """A confidence interval, and the names of its quantity and its method."""

    quantity: str = field(
        doc="Equal for intervals of one quantity. It is a coefficient's R name, or a statistic "
        "and its columns: `mean:price`, `mean:price:by:cooling`."
    )
    sample_key: str = field(default="", doc="`Rows.sample_key`; empty for typed counts.")
    outcome: str = field(default="", doc="The level that is counted, or `FittedModel.outcome`.")
    phrase: str = field(doc="The quantity as a noun phrase: `the mean of sale price`.")
    key: str = field(doc="The method's name in templates: `percentile`, `t`.")
    method: str = field(doc="The method's name before `interval` in a sentence: `Welch t`.")
    label: str = field(default="", doc="The method's name on its own, if it is not `method`.")
    # `field()` removes the inherited default of None.
    low: float = field()
    high: float = field()
    level: float
    null: float | None = field(default=0.0, doc="The value that means no effect, if there is one.")


@dataclass(frozen=True, kw_only=True)
class Intervals:
    """A step's product, or its base class. The first interval is for the step's main quantity."""

    intervals: tuple[Interval, ...] = ()


def make_difference_scale(scale: Scale) -> Scale:
    """Return the scale of the distance between two values on the additive `scale`."""
    return replace(scale, unit=scale.unit.of_difference)


def abbreviate_scale(scale: Scale) -> Scale:
    """Return the scale of later numbers in a passage whose first has the full unit of `scale`."""
    unit = scale.unit
    # A percentage keeps its unit, because its differences have another.
    is_kept = unit.is_repeated or unit.of_difference.name != unit.name
    return replace(scale, unit=unit if is_kept else Unit(grouped=unit.grouped), per="")


def describe_unit(scale: Scale, subject: str = "Values") -> str:
    """Return a table's footnote that gives the full unit of the plural `subject`, or nothing."""
    unit = scale.full_unit
    return unit and f"{subject} are {'' if unit.startswith('per ') else 'in '}{unit}."
