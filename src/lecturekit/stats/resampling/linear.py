"""Least squares for many resamples at once.

With X = QR, a resample's normal equations in the basis Q are close to the identity however badly
X is conditioned, and they are its counts times products of Q's columns that are computed once.
"""

from typing import override

import numpy as np

from lecturekit.stats.resampling.draws import BufferedColumn, Floats, Indices, Mask, count_indices
from lecturekit.stats.resampling.statistics import NEGLIGIBLE, Statistic

# 64 MB. A design with more cross-products than this computes them for each resample.
_MAX_PRODUCTS = 1 << 23
_BATCH_CELLS, _CACHED_CELLS = 1 << 21, 1 << 17
_ESTIMABILITY_TOLERANCE = 1e-6


class Basis:
    """An orthonormal basis for the columns of a design matrix of full rank."""

    def __init__(self, design: Floats) -> None:
        self.n, self.p = design.shape
        scale = np.abs(design).max(axis=0)
        q, r = np.linalg.qr(design / scale)
        # One row for each column of Q.
        self.rows: Floats = np.ascontiguousarray(q.T)
        self._r_inverse = np.linalg.inv(r) / scale[:, None]
        first, second = np.triu_indices(self.p)
        self._product_indices = np.empty((self.p, self.p), np.intp)
        self._product_indices[first, second] = self._product_indices[second, first] = np.arange(
            len(first)
        )
        self._products: Floats | None = None
        self.min_batch_size = 1
        if len(first) * self.n <= _MAX_PRODUCTS:
            self._products = self.rows[first]
            self._products *= self.rows[second]
            # Enough resamples to amortise reading the products and the solver's overhead.
            target_size = 1 if self.p <= 2 else max(32, min(128, _CACHED_CELLS // self.n))
            self.min_batch_size = max(1, min(target_size, _BATCH_CELLS // max(self.n, self.p**2)))

    def compute_gram(self, weights: Floats) -> Floats:
        """Return Q'WQ for each row of `weights`, with shape (p, p, resamples)."""
        if self._products is None:
            return np.stack([(self.rows * row) @ self.rows.T for row in weights], axis=-1)
        matrices: Floats = (self._products @ weights.T)[self._product_indices]
        return matrices

    def to_coefficients(self, coordinates: Floats) -> Floats:
        """Convert rows of `coordinates` in the basis to coefficients of the design matrix."""
        return np.asarray(coordinates @ self._r_inverse.T)

    def find_null_space(self, grams: Floats) -> tuple[Floats, Mask]:
        """Find what singular resamples cannot estimate.

        Args:
            grams: Singular results of `compute_gram`.

        Returns:
            The projections on their null spaces, shaped like `grams`, and a mask of the
            coefficients that depend on those spaces.
        """
        eigenvalues, directions = np.linalg.eigh(grams.transpose(2, 0, 1))
        directions *= (eigenvalues < 10 * NEGLIGIBLE)[:, None, :]
        loadings = np.linalg.norm(self._r_inverse @ directions, axis=2)
        projections = directions @ directions.transpose(0, 2, 1)
        return projections.transpose(1, 2, 0), loadings > _ESTIMABILITY_TOLERANCE * np.linalg.norm(
            self._r_inverse, axis=1
        )


def solve_batch(
    grams: Floats, targets: Floats, min_pivot: float = NEGLIGIBLE
) -> tuple[Floats, Mask]:
    """Solve many linear systems by simultaneous Gaussian elimination.

    LAPACK would raise for the whole batch if one were singular, and would not detect one that is
    numerically singular.

    Args:
        grams: Matrices, with shape (p, p, resamples).
        targets: Right-hand sides, with shape (p, resamples).
        min_pivot: A system with a pivot of at most this is singular.

    Returns:
        One solution per row, and a mask of the singular systems.
    """
    p = len(targets)
    system = np.concatenate([grams, targets[:, None]], axis=1)
    singular = np.zeros(targets.shape[1], bool)
    for j in range(p):
        is_zero_pivot = ~(system[j, j] > min_pivot)
        singular |= is_zero_pivot
        system[j, j + 1 :] /= np.where(is_zero_pivot, np.inf, system[j, j])
        system[j + 1 :, j + 1 :] -= system[j + 1 :, j, None] * system[j, j + 1 :]
    solutions = system[:, p]
    for j in range(p - 1, 0, -1):
        solutions[:j] -= system[:j, j] * solutions[j]
    return solutions.T, singular


class LeastSquares(Statistic):
    """Regression coefficients. Those that a resample cannot estimate are NaN."""

    def __init__(self, design: Floats, response: Floats) -> None:
        self.basis = Basis(design)
        self.n, self.min_batch_size = self.basis.n, self.basis.min_batch_size
        self._fitted = self.basis.rows @ response
        # Fitting the residuals preserves the digits that a large mean would cost.
        residuals = response - self._fitted @ self.basis.rows
        self._scores = self.basis.rows * residuals
        is_line = self.basis.p == 2 and not np.ptp(design[:, 0])
        self._line_columns = (
            (BufferedColumn(self.basis.rows[1]), BufferedColumn(residuals)) if is_line else None
        )

    @override
    def compute_from_indices(self, indices: Indices) -> Floats:
        if self._line_columns is None:
            return self.compute_from_counts(count_indices(indices))
        # For one predictor, indexing two columns is faster than counting the indices.
        constant, (x, residuals) = (
            self.basis.rows[0],
            (column[indices] for column in self._line_columns),
        )
        cross = x @ constant
        grams = np.array([[np.ones(len(x)), cross], [cross, np.vecdot(x, x)]])
        return self._estimate(grams, np.array([residuals @ constant, np.vecdot(x, residuals)]))

    @override
    def compute_from_counts(self, counts: Floats) -> Floats:
        return self._estimate(self.basis.compute_gram(counts), self._scores @ counts.T)

    def _estimate(self, grams: Floats, targets: Floats) -> Floats:
        steps, singular = solve_batch(grams, targets)
        estimates = self.basis.to_coefficients(self._fitted + steps)
        if singular.any():
            null_projections, inestimable = self.basis.find_null_space(grams[..., singular])
            steps, _ = solve_batch(grams[..., singular] + null_projections, targets[:, singular])
            partial_estimates = self.basis.to_coefficients(self._fitted + steps)
            estimates[singular] = np.where(inestimable, np.nan, partial_estimates)
        return estimates
