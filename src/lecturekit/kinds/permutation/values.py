"""The values of `permutation` that templates can print."""

from dataclasses import dataclass, field

from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.permutation.compute import PermutationResult, PermutationTest
from lecturekit.kinds.permutation.options import KIND
from lecturekit.results.numbers import Number, PValue, format_p_value, make_number


@dataclass(frozen=True)
class SizeValues:
    """The size of the test, and whether it is enough for a decision."""

    n: int = field(doc="The number of rows.")
    reps: int = field(doc="The number of shuffles.")
    borderline: bool = field(doc="Whether another run could put the p-value across alpha.")


@dataclass(frozen=True)
class QuantityValues:
    """The test of one quantity."""

    estimate: Number = field(doc="The difference, correlation or coefficient in the data.")
    statistic: Number = field(
        doc="What is compared with the shuffles: the estimate, or for one coefficient among "
        "several its t or score statistic."
    )
    null_sd: Number = field(doc="The standard deviation of that statistic over the shuffles.")
    extremes: int = field(doc="How many shuffles are at least as extreme as the data.")
    p_value: PValue = field(doc="(extremes + 1) / (reps + 1).")
    floor: Number = field(doc="The smallest p-value that this many shuffles can give.")
    at_floor: bool = field(doc="Whether no shuffle is as extreme as the data.")
    significant: bool = field(doc="Whether the p-value is below alpha.")


@dataclass(frozen=True)
class ModelValues:
    """The test of each coefficient."""

    terms: dict[str, QuantityValues] | Absent


@KIND.values
def _build_size_values(result: PermutationResult) -> SizeValues:
    return SizeValues(result.rows.n, result.focal.reps, result.is_borderline)


@KIND.values
def _build_focal_values(result: PermutationResult) -> QuantityValues:
    return _build_quantity_values(result.focal, result.alpha)


@KIND.values
def _build_model_values(result: PermutationResult) -> ModelValues:
    if (model := result.target.model) is None:
        return ModelValues(ABSENT)
    values = {i: _build_quantity_values(test, result.alpha) for i, test in result.tests.items()}
    return ModelValues({name: values[i] for name, i in model.aliases.items() if i in values})


def _build_quantity_values(test: PermutationTest, alpha: float) -> QuantityValues:
    return QuantityValues(
        estimate=test.quantity.format_value(test.estimate),
        statistic=test.statistic.format_value(test.observed),
        null_sd=test.statistic.format_value(float(test.finite_null.std(ddof=1))),
        extremes=test.extreme_count,
        p_value=format_p_value(test.p_value, alpha),
        floor=make_number(1 / (test.reps + 1)),
        at_floor=test.extreme_count == 0,
        significant=test.p_value < alpha,
    )
