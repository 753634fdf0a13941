"""Searches a fit's residuals for what its formal tests miss: groups and masked outliers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from lecturekit.stats.models.fit import Array, Fit

type Indices = NDArray[np.intp]
COOKS_THRESHOLD = 0.5
_MAX_DELETED_ROWS = 5
# In standard errors. Several rows are selected for their influence, so they need more.
_SINGLE_SHIFT_THRESHOLD, _JOINT_SHIFT_THRESHOLD = 1.0, 2.0


@dataclass(frozen=True)
class Deletion:
    """Rows whose removal moves a coefficient."""

    rows: Indices = field(doc="Their zero-based positions.")
    shifts: Array = field(doc="Each coefficient's absolute change, in classical standard errors.")
    other_rows: Indices = field(doc="The other rows with a Cook's distance above the threshold.")


def find_influential_rows(fit: Fit, basis: Array, columns: slice) -> Deletion | None:
    """Find one row, or a few outlying rows together, on which a coefficient depends.

    Args:
        fit: The fitted model. For a GLM, the shifts are one-step approximations.
        basis: The result of `fit.compute_basis`.
        columns: The coefficients whose shifts count.

    Returns:
        The rows, or None. A Cook's distance above `COOKS_THRESHOLD` always qualifies.
    """
    leverage = np.einsum("ij,ij->i", basis, basis)
    remainder = np.where(leverage < 1 - 1e-9, 1 - leverage, np.inf)
    residuals, p = fit.pearson_residuals, basis.shape[1]
    # Overdispersion would make ordinary counts look influential.
    excess = residuals @ residuals / fit.df_resid if fit.family == "poisson" else 0
    residuals = residuals / np.sqrt(max(fit.dispersion, excess))
    distances = residuals**2 * leverage / remainder**2 / p
    # No coefficient shifts by more than sqrt(p * distance).
    candidates = np.flatnonzero(distances * p > 0.01)
    order = candidates[np.argsort(-distances[candidates].round(9), kind="stable")][:50]
    is_outlying = (residuals[order] ** 2 > 6.25 * remainder[order]) | (
        leverage[order] > 3 * p / fit.n
    )
    directions = fit.r_inverse / np.hypot.reduce(np.abs(fit.r_inverse), axis=1, keepdims=True)

    def delete_rows(rows: Indices) -> Deletion:
        block = basis[rows]
        deleted = np.linalg.pinv(np.eye(len(rows)) - block @ block.T, 1e-9) @ residuals[rows]
        other_rows = np.setdiff1d(order[distances[order] > COOKS_THRESHOLD], rows)
        return Deletion(np.sort(rows), np.abs(directions @ (deleted @ block)), other_rows)

    def get_shift(deletion: Deletion) -> float:
        return float(deletion.shifts[columns].max(initial=0))

    best = max((delete_rows(order[[i]]) for i in range(len(order))), key=get_shift, default=None)
    if best is None:
        return None
    threshold = max(_JOINT_SHIFT_THRESHOLD, 1.5 * get_shift(best))
    outlying = order[is_outlying][: min(_MAX_DELETED_ROWS, fit.n // 10)]
    joint = [delete_rows(outlying[:count]) for count in range(2, len(outlying) + 1)]
    if joint and get_shift(largest := max(joint, key=get_shift)) > threshold:
        return next(each for each in joint if get_shift(each) > 0.8 * get_shift(largest))
    if get_shift(best) > _SINGLE_SHIFT_THRESHOLD:
        return best
    return delete_rows(order[:1]) if distances[order[0]] > COOKS_THRESHOLD else None


def compare_spreads(residuals: Array, axis: Array, alpha: float) -> float | None:
    """Return the largest ratio of spreads between thirds of `axis`, if significant at `alpha`."""
    codes = np.searchsorted(np.quantile(axis, [1 / 3, 2 / 3]), axis)
    # Brown and Forsythe's test.
    deviations = np.abs(residuals - pd.Series(residuals).groupby(codes).transform("median"))
    spreads = pd.Series(deviations).groupby(codes).mean()
    _, p_value = compute_intraclass_correlation(np.asarray(deviations), codes)
    return float(spreads.max() / spreads.min()) if p_value < alpha and spreads.min() > 0 else None


def compute_intraclass_correlation(values: Array, codes: Any) -> tuple[float, float]:
    """Return the ANOVA estimate for `values` within nonnegative `codes`, and its p-value."""
    counts, sums = np.bincount(codes), np.bincount(codes, values - values.mean())
    n, k = len(values), np.count_nonzero(counts)
    if not 1 < k < n or not np.ptp(values):
        return 0.0, 1.0
    between = float(np.sum(sums**2 / counts.clip(1)))
    within = max(n * float(values.var()) - between, 1e-12 * between)
    f, size = between / (k - 1) / (within / (n - k)), (n - counts @ counts / n) / (k - 1)
    return float((f - 1) / (f + size - 1)), float(special.fdtrc(k - 1, n - k, f))


def compute_autocorrelation(residuals: Array, is_pair: Any = slice(None)) -> tuple[float, float]:
    """Return the correlation of the neighbours that `is_pair` selects, and its p-value."""
    centred = residuals - residuals.mean()
    first, second = centred[:-1][is_pair], centred[1:][is_pair]
    if not (scale := np.sqrt(first @ first) * np.sqrt(second @ second)):
        return 0.0, 1.0
    correlation = float(first @ second / scale)
    return correlation, float(2 * special.ndtr(-abs(correlation) * np.sqrt(len(first))))
