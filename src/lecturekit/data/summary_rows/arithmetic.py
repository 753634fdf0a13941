"""Tests whether a row's numbers are a statistic of other rows, allowing for rounding."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Values = NDArray[np.float64]
type Indices = NDArray[np.intp]

# For each statistic, its value by each usual convention.
STATISTICS: dict[str, Callable[[Values], Sequence[float]]] = {
    "sum": lambda values: [values.sum()],
    "mean": lambda values: [values.mean()],
    "median": lambda values: [float(np.median(values))],
    "standard deviation": lambda values: [values.std(ddof=1), values.std()],
    "variance": lambda values: [values.var(ddof=1), values.var()],
    "standard error": lambda values: [values.std(ddof=1) / math.sqrt(len(values))],
    "maximum": lambda values: [values.max()],
    "minimum": lambda values: [values.min()],
    "range": lambda values: [float(np.ptp(values))],
    "mode": lambda values: _list_modes(values),
    "lower quartile": lambda values: _list_quantiles(values, 0.25),
    "upper quartile": lambda values: _list_quantiles(values, 0.75),
    "count": lambda values: [len(values)],
}
_SAMPLE_SIZE = 2000
_MAX_DECIMALS = 9


@dataclass(frozen=True)
class Match:
    """A row whose numbers equal, or are close to, a statistic of the rows `reference`."""

    reference: Indices
    statistic: str
    # The column that shows it best, and the statistic's value there.
    column: str
    expected: float
    # The number of columns that equal the statistic; 0 if they are only close.
    column_count: int = 0
    # The estimated probability that an observation would match as well.
    probability: float = 1.0


def match_statistics(
    numbers: dict[str, Values],
    row: int,
    reference: Indices,
    statistics: Sequence[str],
    *,
    is_labelled: bool,
) -> Match | None:
    """Return how `row` matches `statistics` of the rows `reference`, or None if it does not.

    Each column may match another of `statistics`. A sum may have rates beside it; any other
    statistic must match in most columns, or in all of them if the row has no label.
    """
    exact: list[tuple[float, str, str, float]] = []
    unmatched: list[tuple[str, Values]] = []
    for name, column in numbers.items():
        value, values = column[row], column[reference]
        values = values[~np.isnan(values)]
        # A constant column, such as the year of a group, is no evidence either way.
        if np.isnan(value) or len(values) < 2 or (values == value).all():
            continue
        error, statistic, expected = min(
            (abs(value - expected), statistic, expected)
            for statistic in statistics
            for expected in STATISTICS[statistic](values)
        )
        if error <= _compute_tolerance(value, values, statistic, is_labelled=is_labelled):
            probability = _estimate_probability(column, row, values, error)
            exact.append((probability, statistic, name, expected))
        else:
            unmatched.append((name, values))
    has_sum = any(statistic == "sum" for _, statistic, *_ in exact)
    if has_sum or len(exact) > len(unmatched) * (1 if is_labelled else len(numbers)):
        _, statistic, name, expected = min(exact, key=lambda one: (one[1] != "sum", one[0]))
        # Any of the unmatched columns could have been the one to match.
        probability = math.prod(min(1, one[0] * (1 + len(unmatched))) for one in exact)
        if not is_labelled:
            # A rate beside a total lies within the range of its column.
            factors = [3 if v.min() <= numbers[n][row] <= v.max() else 30 for n, v in unmatched]
            probability = min(1, probability * math.prod(factors[:10]))
        return Match(reference, statistic, name, expected, len(exact), probability)
    if not unmatched:
        return None
    max_distance = 0.35 if len(exact) + len(unmatched) > 1 else 0.15
    for name, values in unmatched if "sum" in statistics and is_labelled else []:
        # A total that is out of date, or that includes rows which are not listed.
        if values.min() >= 0 and numbers[name][row] > max(values.max(), 0.85 * values.sum()):
            return Match(reference, "sum", name, values.sum())
    statistic = statistics[-1]
    centres = [STATISTICS[statistic](values)[0] for _, values in unmatched]
    if statistic in ("mean", "median", "standard deviation") and all(
        abs(numbers[name][row] - centre) <= max_distance * values.std()
        for (name, values), centre in zip(unmatched, centres, strict=True)
    ):
        return Match(reference, statistic, unmatched[0][0], centres[0])
    return None


def compute_resolution(values: Values | float) -> float:
    """Return the unit of the last decimal that `values` use: 0.01 for 6.58."""
    sample = np.atleast_1d(values)[:_SAMPLE_SIZE]
    sample = sample[np.abs(sample) < 1e15]
    for decimal_count in range(_MAX_DECIMALS):
        if (sample.round(decimal_count) == sample).all():
            return 10.0**-decimal_count
    return 10.0**-_MAX_DECIMALS


def _compute_tolerance(value: float, values: Values, statistic: str, *, is_labelled: bool) -> float:
    resolution, data_resolution = compute_resolution(value), compute_resolution(values)
    tolerance = resolution / 2 + 1e-12 * abs(value)
    # The statistic may have been computed before the rows were rounded, or have been truncated.
    if statistic == "sum":
        step = max(10**power for power in range(4) if not power or not (values % 10**power).any())
        error = data_resolution * math.sqrt(len(values)) / 2
        tolerance += error * (is_labelled or data_resolution < 1)
        # Large counts may be rounded too, but the last of a doubling series is no total.
        if value > 2.5 * values.max():
            return max(tolerance, min(step * error, 0.01 * value))
    if statistic in ("mean", "standard deviation") and is_labelled and resolution < 1:
        return tolerance + max(resolution, data_resolution / math.sqrt(len(values))) / 2
    return tolerance


def _estimate_probability(column: Values, row: int, values: Values, error: float) -> float:
    """Return the probability of a value within `error` of `column[row]`, from its neighbours."""
    value, others = column[row], np.delete(column, row)
    distances = np.abs(others[~np.isnan(others)] - value)
    resolution = min(compute_resolution(value), compute_resolution(values))
    if distances.max() < 1e15 * resolution:
        # Multiples of 10, or of a half, add up by coincidence more often than their digits suggest.
        steps = (distances[:_SAMPLE_SIZE] / resolution).round().astype(np.int64)
        resolution *= max(1, np.gcd.reduce(steps))
    width = max(error, resolution / 2)
    rank = min(3, len(distances))
    radius = max(np.partition(distances, rank - 1)[rank - 1], width)
    probability = max(width * rank / radius, (distances <= width).sum()) / len(distances)
    if 0 < values.max() < value:
        # Beyond the largest value, the density falls as in a Pareto tail.
        probability *= (values.max() / value) ** 2
    return float(probability) if probability < 0.2 else 1.0


def _list_modes(values: Values) -> list[float]:
    distinct, counts = np.unique(values, return_counts=True)
    return list(distinct[counts == counts.max()][:_SAMPLE_SIZE])


def _list_quantiles(values: Values, probability: float) -> list[float]:
    return [np.quantile(values, probability), np.quantile(values, probability, method="weibull")]
