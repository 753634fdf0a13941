"""Statistics that can be computed for many resamples at once. NaN marks one that is undefined."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, Literal, override

import numpy as np
from numpy.typing import NDArray

from lecturekit.stats.descriptive.moments import standardise_values
from lecturekit.stats.resampling.draws import BufferedColumn, Floats, Indices, Mask, count_indices

# Not a `type` alias, which would add a `$ref` to the published schemas.
SummaryName = Literal["mean", "median", "sd", "variance", "maximum", "minimum", "proportion"]
ORDER_STATISTICS = ("median", "maximum", "minimum")
# A sum of squares this small, relative to the whole sample's, is rounding error.
NEGLIGIBLE = 1e-11


class Statistic(ABC):
    """A statistic bound to its data. Results have a row per resample and a column per estimate."""

    n: int
    # The smallest number of resamples that is efficient to compute together.
    min_batch_size = 1

    @abstractmethod
    def compute_from_counts(self, counts: Floats) -> Floats:
        """Return the statistic of each resample, given the `counts` of each row in it."""

    def compute_from_indices(self, indices: Indices) -> Floats:
        """Return the statistic of each resample, given the `indices` of its rows."""
        return self.compute_from_counts(count_indices(indices))

    @cached_property
    def observed(self) -> Floats:
        """The statistic of the original data."""
        estimates: Floats = self.compute_from_counts(np.ones((1, self.n)))[0]
        return estimates


def _select_middle_pair(samples: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the two values that each row's median averages. Reorders `samples`."""
    half, is_odd = divmod(samples.shape[1], 2)
    # NumPy's partition is several times faster for one index than for two.
    samples.partition(half, axis=1)
    return samples[:, half] if is_odd else samples[:, :half].max(axis=1), samples[:, half]


def summarise_rows(name: SummaryName, samples: Floats) -> Floats:
    """Return the statistic `name` of each row of `samples`, which it may reorder."""
    if name == "median":
        low, high = _select_middle_pair(samples)
        result = (low + high) / 2
    elif name in ("maximum", "minimum"):
        result = samples.max(axis=1) if name == "maximum" else samples.min(axis=1)
    elif name in ("sd", "variance"):
        result = samples.std(axis=1, ddof=1) if name == "sd" else samples.var(axis=1, ddof=1)
    else:
        result = np.einsum("ij->i", samples) / samples.shape[1]
    return np.asarray(result)


class Summary(Statistic):
    """The statistic `name` of one column of `values`."""

    def __init__(self, name: SummaryName, values: Floats) -> None:
        self.name, self.values, self.n = name, np.ascontiguousarray(values, float), len(values)
        self._column = BufferedColumn(self.values)

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(self.values)

    @cached_property
    def _sorted(self) -> Floats:
        return self.values[self._order]  # type: ignore[no-any-return]

    @cached_property
    def _ranks(self) -> BufferedColumn:
        ranks = np.empty(self.n, np.int32)
        ranks[self._order] = np.arange(self.n)
        return BufferedColumn(ranks)

    @override
    def compute_from_indices(self, indices: Indices) -> Floats:
        if self.name != "median":
            return summarise_rows(self.name, self._column[indices])[:, None]
        low, high = _select_middle_pair(self._ranks[indices])
        medians: Floats = (self._sorted[low] + self._sorted[high]) / 2
        return medians[:, None]

    @override
    def compute_from_counts(self, counts: Floats) -> Floats:
        size = counts.sum(axis=1)
        size[size < (2 if self.name in ("sd", "variance") else 1)] = np.nan
        if self.name in ORDER_STATISTICS:
            cumulative_counts = counts.take(self._order, axis=1).cumsum(axis=1)
            ranks = {"median": [(size - 1) // 2, size // 2], "maximum": [size - 1]}
            order_statistics = [
                self._sorted[(cumulative_counts > rank[:, None]).argmax(axis=1)]
                for rank in ranks.get(self.name, [np.zeros_like(size)])
            ]
            return np.where(np.isnan(size), np.nan, np.mean(order_statistics, axis=0))[:, None]
        result: Floats = counts @ self.values / size
        if self.name in ("sd", "variance"):
            squares = np.square(self.values - result[:, None])
            variance = np.einsum("ij,ij->i", counts, squares) / (size - 1)
            result = np.sqrt(variance) if self.name == "sd" else variance
        return result[:, None]


class Difference(Statistic):
    """The statistic where `other` is true, minus the statistic of the remaining rows."""

    def __init__(self, name: SummaryName, values: Floats, other: Mask) -> None:
        self.n = len(values)
        self._members = np.flatnonzero(other), np.flatnonzero(~other)
        self._summaries = [Summary(name, values[members]) for members in self._members]

    @override
    def compute_from_counts(self, counts: Floats) -> Floats:
        other, reference = (
            summary.compute_from_counts(counts.take(members, axis=1))
            for summary, members in zip(self._summaries, self._members, strict=True)
        )
        return other - reference


def normalise_column(values: Floats) -> Floats:
    """Return `values` centred and with norm 1, so that dot products are correlations."""
    return np.asarray(standardise_values(values) / np.sqrt(len(values)))


class Correlation(Statistic):
    """Pearson's correlation of `x` and `y`."""

    def __init__(self, x: Floats, y: Floats) -> None:
        x, y, self.n = normalise_column(x), normalise_column(y), len(x)
        self._moments = np.array([np.ones(self.n), x, y, x * x, y * y, x * y])

    @override
    def compute_from_counts(self, counts: Floats) -> Floats:
        size, x, y, xx, yy, xy = self._moments @ counts.T
        xx, yy, xy = xx - x * x / size, yy - y * y / size, xy - x * y / size
        product = np.where(np.minimum(xx, yy) > NEGLIGIBLE, xx * yy, np.nan)
        r: Floats = np.clip(xy / np.sqrt(product), -1, 1)
        return r[:, None]
