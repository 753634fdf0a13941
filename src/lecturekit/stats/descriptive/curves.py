"""Detects a nonlinear trend of any form, for scatter plots and for the residuals of models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CurveForm = Literal["rising", "falling", "valley", "peak", "wave", "irregular"]
type Array = NDArray[np.float64]

# Searches make many comparisons, so they use a stricter level than a formal test.
SEARCH_ALPHA = 0.01
_SEGMENT_COUNTS = (2, 3, 5, 9, 17, 33)
_MIN_SEGMENT_SIZE = 5
# Fractions of the residual variance.
_VISIBLE_SHARE, _LARGE_SHARE = 0.05, 0.1


@dataclass(frozen=True)
class Curve:
    """A trend in the residuals of a fit, beyond sampling error."""

    axis: int = field(doc="The index of the variable along which it runs.")
    segment_count: int
    share: float = field(doc="The fraction of the residual variance that it explains, adjusted.")
    penalised_share: float = field(doc="The same with BIC's penalty, for ranking.")
    residuals: Array = field(repr=False, compare=False, doc="The residuals about the curve.")


def find_curve(
    basis: Array,
    residuals: Array,
    axes: Sequence[Array],
    *,
    weights: Array | None = None,
    groups: Any = None,
    alpha: float = SEARCH_ALPHA,
) -> Curve | None:
    """Test a parabola and linear splines of several resolutions, with Bonferroni's bound.

    Args:
        basis: Columns of norm at most 1 that span the fit.
        residuals: The fit's Pearson residuals.
        axes: The variables along which to search.
        weights: The roots of the working weights, or None for 1.
        groups: Each row's cluster code, or None.
        alpha: The significance level of the whole search.

    Returns:
        The significant curve with the best penalised likelihood, or None.
    """
    n, basis = len(residuals), _orthonormalise_columns(basis)
    total, residuals = residuals @ residuals, residuals - basis @ (residuals @ basis)
    df, candidates = n - basis.shape[1], []
    if (deviance := residuals @ residuals) <= 1e-12 * total:
        return None
    level = alpha / len(_SEGMENT_COUNTS) / max(len(axes), 1)
    for index, axis in enumerate(axes):
        # With a knot at nearly every value, any difference between groups would pass for a curve.
        max_count = min(max(5, len(np.unique(axis)) // 4), (df + 2) // _MIN_SEGMENT_SIZE)
        for count in (count for count in _SEGMENT_COUNTS if count <= max_count):
            terms = _build_curve_terms(axis, count) * (1 if weights is None else weights[:, None])
            terms /= np.linalg.norm(terms, axis=0).clip(1e-300)
            terms = _orthonormalise_columns(terms - basis @ (basis.T @ terms))
            if not (rank := terms.shape[1]):
                continue
            remainder = residuals - terms @ (residuals @ terms)
            ratio = max(float(remainder @ remainder / deviance), 1e-12)
            share, statistic = 1 - ratio * df / (df - rank), -(df - 1 - rank / 2) * math.log(ratio)
            # The score test stays valid under unequal variances, heavy tails and clusters.
            scores = terms * residuals[:, None] / np.sqrt(deviance)
            if groups is not None:
                scores = pd.DataFrame(scores).groupby(groups).sum().to_numpy()
            robust_statistic = np.sum(_orthonormalise_columns(scores).sum(axis=0) ** 2)
            robust_p_value = _compute_chi_squared_tail(robust_statistic, rank)
            # It has little power in few rows, where it need only support the likelihood ratio test.
            if robust_p_value < level or (
                groups is None
                and share > _LARGE_SHARE
                and _compute_chi_squared_tail(statistic, rank) < level
                and (robust_p_value < 0.025 or share > 0.75)
            ):
                curve = Curve(index, count, share, 1 - ratio * n ** (rank / n), remainder)
                candidates.append((round(statistic - 3 * rank, 6), curve))
    return max(candidates, key=lambda pair: pair[0])[1] if candidates else None


def find_visible_curve(x: Array, y: Array) -> tuple[CurveForm | None, Array]:
    """Run `find_curve` on a straight line, and classify a curve that a scatter plot shows.

    Args:
        x: Standardised values in increasing order.
        y: The standardised responses.

    Returns:
        The form, or None if there is no such curve, and the residuals about the curve or line.
    """
    n, r = len(x), float(np.mean(x * y))
    errors, line_variance = y - r * x, (1 - r**2) * n / (n - 2)
    curve = find_curve(np.column_stack([np.ones(n), x]) / np.sqrt(n), errors, [x])
    if curve is None and (residuals := _fit_exponential(x, y)) is not None:
        return "rising" if r > 0 else "falling", residuals
    if curve is None or curve.share <= _VISIBLE_SHARE or curve.share * line_variance <= 0.01:
        return None, errors
    # If a line explains most of what the curve does, its turns are minor.
    if r**2 > 2 / 3 * (1 - (1 - curve.share) * line_variance):
        return "rising" if r > 0 else "falling", curve.residuals
    bin_count = max(curve.segment_count, min(n // 2, 7))
    return _classify_form(x, y, curve.residuals, bin_count), curve.residuals


def _fit_exponential(x: Array, y: Array) -> Array | None:
    """Return the residuals of an exponential curve that fits a small sample far better than a line.

    A small sample leaves `find_curve` too few segments for a sharp bend. `x` and `y` are
    standardised.
    """
    n, line_variance = len(x), 1 - np.mean(x * y) ** 2
    if n >= 5 * _MIN_SEGMENT_SIZE or line_variance < _LARGE_SHARE:
        return None
    # One extreme value also fits an exponential curve, but leaves the ranks unrelated.
    if abs(np.corrcoef(pd.Series(x).rank(), pd.Series(y).rank())[0, 1]) < 0.8:
        return None
    terms = np.exp(np.outer([-8, -4, 4, 8], x / np.ptp(x)))
    residuals: Array = min((y - np.polyval(np.polyfit(t, y, 1), t) for t in terms), key=np.var)
    return residuals if residuals.var() < line_variance / 4 else None


def _build_curve_terms(axis: Array, segment_count: int) -> Array:
    """Return hinges at the quantiles of `axis`, or its square for two segments."""
    axis = (axis - axis.mean()) / (np.ptp(axis) or 1)
    if segment_count == 2:
        return axis[:, None] ** 2
    knots = np.unique(np.quantile(axis, np.arange(1, segment_count) / segment_count))
    return np.asarray(np.maximum(axis[:, None] - knots, 0))


def _orthonormalise_columns(matrix: Array) -> Array:
    """Return a basis for columns of norm at most 1. It is several times as fast as an SVD."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix.T @ matrix)
    is_kept = eigenvalues > 1e-12
    return np.asarray(matrix @ (eigenvectors[:, is_kept] / np.sqrt(eigenvalues[is_kept])))


def _compute_chi_squared_tail(statistic: float, df: int) -> float:
    """Return the Wilson-Hilferty approximation of the p-value, which avoids importing SciPy."""
    z = (math.cbrt(statistic / df) - 1 + 2 / (9 * df)) / math.sqrt(2 / (9 * df))
    return math.erfc(z / math.sqrt(2)) / 2


def _classify_form(x: Array, y: Array, residuals: Array, bin_count: int) -> CurveForm:
    """Classify by the significant rises and falls of the mean of `y` in quantile bins of `x`."""
    starts = np.unique(np.searchsorted(x, x[np.arange(bin_count) * len(x) // bin_count]))
    starts = np.union1d(starts, np.searchsorted(x, x[-1:])) if x[-1] == x[-3] else starts
    sizes = np.diff(np.r_[starts, len(x)])
    means = np.add.reduceat(y, starts) / sizes
    variances = np.maximum(np.add.reduceat(residuals**2, starts) / sizes, residuals.var()) / sizes
    directions: list[int] = []
    low = high = 0
    for index, mean in enumerate(means):
        low, high = (index if mean < means[low] else low), (index if mean > means[high] else high)
        for direction, origin in ((1, low), (-1, high)):
            noise = (2 + len(means) / 20) * np.sqrt(variances[index] + variances[origin])
            if direction * (mean - means[origin]) > max(noise, 0.2 * np.ptp(means)):
                if directions[-1:] != [direction]:
                    directions.append(direction)
                    low = high = index
                break
    forms: dict[tuple[int, ...], CurveForm] = {
        (): "irregular",
        (1,): "rising",
        (-1,): "falling",
        (-1, 1): "valley",
        (1, -1): "peak",
    }
    return forms.get(tuple(directions), "wave")
