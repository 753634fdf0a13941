"""Permutation tests: null distributions and their p-values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lecturekit.stats.resampling.bootstrap import TIE_TOLERANCE
from lecturekit.stats.resampling.draws import (
    Floats,
    Indices,
    Mask,
    draw_permutations,
    generate_batch_sizes,
)
from lecturekit.stats.resampling.linear import Basis
from lecturekit.stats.resampling.statistics import (
    NEGLIGIBLE,
    Summary,
    SummaryName,
    normalise_column,
    summarise_rows,
)

type Alternative = Literal["two-sided", "greater", "less"]
type Scheme = Literal["rows", "between", "within", "signs"]


@dataclass(frozen=True)
class Permutation:
    """Values to permute, and a function that gives the statistic of each row of a batch."""

    values: Floats
    statistic: Callable[[Floats], Floats]
    # "between" permutes the clusters' shared values, "within" permutes inside each cluster, and
    # "signs" flips each value's sign.
    scheme: Scheme = "rows"
    clusters: Indices | None = field(default=None, doc="Each row's cluster index, from 0.")

    @property
    def observed(self) -> float:
        """The statistic of the original data."""
        return float(self.statistic(self.values[None].copy())[0])

    def simulate_null(self, reps: int, rng: np.random.Generator) -> Floats:
        """Return the statistics of `reps` arrangements that are drawn with `rng`."""
        return np.concatenate(
            [self.statistic(batch) for batch in self.draw_arrangements(reps, rng)]
        )

    def draw_arrangements(self, reps: int, rng: np.random.Generator) -> Iterator[Floats]:
        """Yield batches with `reps` arrangements in total, drawn with `rng`."""
        values, clusters, n = self.values, self.clusters, len(self.values)
        if self.scheme == "signs":
            for size in generate_batch_sizes(reps, n):
                yield values * (2 * rng.integers(2, size=(size, n), dtype=np.int32) - 1)
        elif clusters is None:
            yield from draw_permutations(rng, values, reps)
        elif self.scheme == "between":
            shared = values[np.unique(clusters, return_index=True)[1]]
            for size in generate_batch_sizes(reps, n):
                yield rng.permuted(np.tile(shared, (size, 1)), axis=1).take(clusters, axis=1)
        else:
            inverse_order = np.argsort(np.argsort(clusters, kind="stable"))
            for size in generate_batch_sizes(reps, n):
                order = np.argsort(clusters + rng.random((size, n)), axis=1)
                yield values[order.take(inverse_order, axis=1)]


def is_extreme(null: np.ndarray, observed: float, alternative: str) -> np.ndarray:
    """Compare a null distribution with the data.

    Args:
        null: Statistics of the permutations.
        observed: The statistic of the data.
        alternative: "two-sided", "less" or "greater".

    Returns:
        A mask of those that are at least as extreme. Two-sided means at least as far from 0.
    """
    # Ties count, even when rounding has made them differ in their last digits.
    tolerance = TIE_TOLERANCE * np.abs(null[np.isfinite(null)]).max(initial=0)
    if alternative == "two-sided":
        null, observed = np.abs(null), abs(observed)
    elif alternative == "less":
        null, observed = -null, -observed
    # The negated comparison also counts a NaN as extreme.
    return ~np.asarray(null < observed - tolerance)


def compute_p_value(extreme_count: int, reps: int) -> float:
    """Return `extreme_count` out of `reps`, counting the data as one more extreme arrangement."""
    return (extreme_count + 1) / (reps + 1)


def _make_weighted_sum_permutation(values: Floats, weights: Floats) -> Permutation:
    # The weights sum to 0, so centring changes nothing but the rounding error.
    return Permutation(values - values.mean(), lambda batch: batch @ weights)


def make_difference_permutation(name: SummaryName, values: Floats, other: Mask) -> Permutation:
    """Permute `values`, for the difference in statistic `name` between `other` and the rest."""
    if name in ("mean", "proportion"):
        return _make_weighted_sum_permutation(
            values, np.where(other, 1 / other.sum(), -1 / (~other).sum())
        )
    first, second = np.flatnonzero(other), np.flatnonzero(~other)

    def compute_statistic(batch: Floats) -> Floats:
        return summarise_rows(name, batch.take(first, 1)) - summarise_rows(
            name, batch.take(second, 1)
        )

    return Permutation(values, compute_statistic)


def make_label_permutation(name: SummaryName, values: Floats, other: Mask) -> Permutation:
    """Permute the labels `other` instead of `values`, so that the groups may change size."""
    summary = Summary(name, values)
    return Permutation(
        other.astype(float),
        lambda b: (summary.compute_from_counts(b) - summary.compute_from_counts(1 - b))[:, 0],
    )


def make_sign_permutation(name: SummaryName, differences: Floats) -> Permutation:
    """Flip the signs of paired `differences`, for their statistic `name`."""
    return Permutation(differences, lambda batch: summarise_rows(name, batch), "signs")


def make_slope_permutation(x: Floats, y: Floats) -> Permutation:
    """Permute `y`, for its slope on `x`."""
    centred = x - x.mean()
    return _make_weighted_sum_permutation(y, centred / (centred @ centred))


def make_correlation_permutation(x: Floats, y: Floats) -> Permutation:
    """Permute `y`, for its correlation with `x`."""
    return _make_weighted_sum_permutation(normalise_column(y), normalise_column(x))


def make_predictor_permutation(x: Floats, y: Floats, *, correlate: bool) -> Permutation:
    """Permute `x`, whose variance may change, for the slope of `y`, or r if `correlate`."""
    response = normalise_column(y) if correlate else y - y.mean()

    def compute_statistic(batch: Floats) -> Floats:
        centred = batch - batch.mean(axis=1, keepdims=True)
        squares = np.einsum("ij,ij->i", centred, centred)
        result: Floats = centred @ response / (np.sqrt(squares) if correlate else squares)
        return result

    return Permutation(x, compute_statistic)


def make_freedman_lane_permutation(design: Floats, y: Floats, column: int) -> Permutation:
    """Permute the residuals of a linear model without one column.

    Args:
        design: Design matrix.
        y: Response.
        column: Index of the tested column.

    Returns:
        A permutation whose statistic is the column's t statistic.
    """
    n, p = design.shape
    basis = Basis(design[:, [*(j for j in range(p) if j != column), column]])
    # With the tested column last, the last basis vector is its part orthogonal to the others.
    rows = basis.rows * np.sign(basis.rows[-1] @ design[:, column])
    residuals = y - (rows[:-1] @ y) @ rows[:-1]
    total = residuals @ residuals

    def compute_statistic(batch: Floats) -> Floats:
        fitted = batch @ rows.T
        residual_squares = np.maximum(total - np.einsum("ij,ij->i", fitted, fitted), 1e-16 * total)
        t: Floats = fitted[:, -1] / np.sqrt(residual_squares / (n - p))
        return t

    return Permutation(residuals, compute_statistic)


def make_regressor_residual_permutation(
    design: Floats, column: int, weights: Floats, scores: Floats
) -> Permutation:
    """Permute the residuals of one column of a GLM, regressed on the other columns.

    Args:
        design: Design matrix.
        column: Index of the tested column.
        weights: Working weights of the model without the column.
        scores: Scores of the model without the column.

    Returns:
        A permutation whose statistic is the column's score statistic.
    """
    others = np.delete(design, column, axis=1)
    unweighted = Basis(others).rows
    residuals = design[:, column] - (unweighted @ design[:, column]) @ unweighted
    weighted = Basis(others * np.sqrt(weights)[:, None]).rows * np.sqrt(weights)

    def compute_statistic(batch: Floats) -> Floats:
        total = np.square(batch) @ weights
        information = total - np.square(batch @ weighted.T).sum(axis=1)
        z: Floats = batch @ scores / np.sqrt(np.maximum(information, NEGLIGIBLE * total))
        return z

    return Permutation(residuals, compute_statistic)
