"""Measures of the shape of a distribution and of an association, for verbal descriptions."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lecturekit.stats.descriptive.curves import CurveForm, find_visible_curve
from lecturekit.stats.descriptive.modes import find_modes
from lecturekit.stats.descriptive.moments import standardise_values

# With fewer values than this, a shape is mostly noise.
MIN_SHAPE_SAMPLE_SIZE = 20
# With so few distinct values, a variable is a count or a code, and has no smooth density.
MAX_DISCRETE_VALUES = 12
# A larger separate group is a mode.
_MAX_OUTLIERS = 9
# The form of an association is judged on a subsample of this size.
_MAX_FORM_SAMPLE_SIZE = 4000

ShapeForm = Literal[
    "multimodal", "heaped", "outliers", "skewed", "discrete", "heavy_tailed", "flat", "bell"
]


def estimate_density(values: ArrayLike) -> pd.DataFrame:
    """Return a Gaussian kernel `density` of `values` at 301 points `x` across their range."""
    values = np.asarray(values)
    q1, q3 = np.quantile(values, [0.25, 0.75])
    scale = min(values.std(ddof=1), (q3 - q1) / 1.34 or np.inf)
    # Silverman's rule of thumb, as in R, but no finer than the grid or the data's rounding.
    min_bandwidth = max(np.ptp(values) / 300, 0.7 * np.diff(np.unique(values)).min())
    bandwidth = max(0.9 * scale * len(values) ** -0.2, min_bandwidth)
    # Binning first makes the cost independent of the sample size, unlike SciPy's `gaussian_kde`.
    counts, edges = np.histogram(values - values.min(), 3000)
    x = np.linspace(0, np.ptp(values), 301)
    z = (x[:, None] - (edges[:-1] + edges[1:]) / 2) / bandwidth
    density = np.exp(-(z**2) / 2) @ counts / (len(values) * bandwidth * np.sqrt(2 * np.pi))
    return pd.DataFrame({"x": values.min() + x, "density": density})


@dataclass(frozen=True)
class Shape:
    """The shape of one variable's distribution. `form` gives its main feature."""

    skewness: float
    excess_kurtosis: float
    skewed: bool = field(doc="Whether the values, without outliers, are significantly skewed.")
    modes: tuple[float, ...] = field(doc="Locations of well-separated maxima of the density.")
    boundary_masses: tuple[float, ...] = field(
        doc="The minimum or maximum, if it shows a floor or ceiling effect."
    )
    heaps: tuple[float, ...] = field(doc="Other values far more frequent than their neighbours.")
    distinct_count: int
    low_outlier_count: int = field(doc="How many values a wide gap separates from those above.")
    high_outlier_count: int
    inlier_skewness: float = field(doc="The skewness without the outliers.")
    heavy_tailed: bool = field(doc="Whether both tails are significantly longer than a normal's.")

    @property
    def outlier_count(self) -> int:
        """The number of outliers at both ends."""
        return self.low_outlier_count + self.high_outlier_count

    @property
    def is_discrete(self) -> bool:
        """Whether the values are too few for a smooth density."""
        return self.distinct_count <= MAX_DISCRETE_VALUES

    @property
    def form(self) -> ShapeForm:
        """The most serious departure from a normal shape, or "bell" if none was detected."""
        checks: dict[ShapeForm, object] = {
            "multimodal": self.modes[1:],
            "heaped": self.boundary_masses or self.heaps,
            "outliers": self.outlier_count and not self.skewed,
            "skewed": self.skewed,
            "discrete": self.is_discrete,
            "heavy_tailed": self.heavy_tailed,
            "flat": self.excess_kurtosis < -1,
        }
        return next((form for form, is_present in checks.items() if is_present), "bell")


def measure_shape(values: ArrayLike) -> Shape | None:
    """Return the shape of `values`, or None if they are too few or have under 3 distinct values."""
    values = np.sort(np.asarray(values, dtype=float))
    n = len(values)
    if n < MIN_SHAPE_SAMPLE_SIZE:
        return None
    # Resampled statistics that are equal can differ by rounding error.
    tolerance = 1e-10 * (values[-n // 10] - values[n // 10])
    starts = np.flatnonzero(np.r_[True, np.diff(values) > tolerance])
    distinct, counts = values[starts], np.diff(np.r_[starts, n])
    if len(distinct) < 3:
        return None
    low_count, high_count = count_outliers(values)
    inliers = values[low_count : n - high_count]
    skewness, kurtosis = _compute_moments(values)
    inlier_skewness, inlier_kurtosis = (
        _compute_moments(inliers) if len(inliers) < n else (skewness, kurtosis)
    )
    tail_lengths = np.abs(inliers[[n // 50, -1 - n // 50]] - inliers[len(inliers) // 2])
    heavy_tailed = bool(
        inlier_kurtosis - 2 * inlier_skewness**2 > max(1, 3.5 * (24 / n) ** 0.5)
        and tail_lengths.max() < 1.4 * tail_lengths.min()
    )
    # Normal samples reach about 2 * sqrt(6 / n) by chance. Outliers can extend a skewed tail.
    min_skewness = 0.5 if skewness * np.sign(inlier_skewness) > 2 else max(0.5, 2 * (6 / n) ** 0.5)
    is_spike = _find_spikes(counts)
    boundary_masses = distinct[[0, -1]][is_spike[[0, -1]] & (counts[[0, -1]] >= n / 5)]
    if len(distinct) <= MAX_DISCRETE_VALUES:
        is_spike[:] = False
    modes = find_modes(*_smooth_spikes(distinct, counts, is_spike)).locations
    return Shape(
        skewness=skewness,
        excess_kurtosis=kurtosis,
        skewed=abs(inlier_skewness) > min_skewness and not heavy_tailed,
        # Values that are reported as outliers are not also a mode.
        modes=tuple(mode for mode in modes if inliers[0] <= mode <= inliers[-1]) or modes,
        boundary_masses=tuple(boundary_masses.tolist()),
        heaps=tuple(
            np.setdiff1d(distinct[is_spike & (counts >= n / 20)], boundary_masses).tolist()
        ),
        distinct_count=len(distinct),
        low_outlier_count=low_count,
        high_outlier_count=high_count,
        inlier_skewness=inlier_skewness,
        heavy_tailed=heavy_tailed,
    )


def _compute_moments(values: NDArray[np.float64]) -> tuple[float, float]:
    """Return the skewness and the excess kurtosis, which are 0 for constant `values`."""
    if not np.ptp(values):
        return 0.0, 0.0
    z = standardise_values(values)
    squares = z * z
    return float(squares @ z) / len(z), float(squares @ squares) / len(z) - 3


def count_outliers(ordered: NDArray[np.float64], gap_factor: float = 1) -> tuple[int, int]:
    """Count the few lowest and highest of the sorted values that a wide gap separates.

    `gap_factor` multiplies the required gap, in standard deviations.
    """
    n = len(ordered)
    if n < 8 or not np.ptp(ordered):
        return 0, 0
    limit = min(max(1, n // 10), _MAX_OUTLIERS)
    scaled = (ordered - ordered[n // 2]) / np.ptp(ordered)
    steps = np.diff(scaled[limit:-limit])
    # In counts and codes, the distance to the next possible value is no gap.
    steps = steps[steps > 0] if steps.any() else np.diff(np.unique(scaled))
    resolution = steps.min() if len(steps) > 1 or scaled[limit] < scaled[-limit - 1] else 0
    # Trimming reduces the standard deviation by a factor that depends on n.
    min_gap = max(gap_factor * (1.9 + 40 / n) * scaled[limit:-limit].std(), 2.5 * resolution)

    def count_tail(distances: NDArray[np.float64]) -> int:
        is_gap = -np.diff(distances) > np.maximum(min_gap, distances[1:] / 2)
        return int(np.flatnonzero(is_gap)[-1]) + 1 if is_gap.any() else 0

    return count_tail(-scaled[: limit + 1]), count_tail(scaled[: -limit - 2 : -1])


def is_sorted(values: ArrayLike) -> bool:
    """Return whether `values` are sorted in either direction, as a whole or in a few long runs."""
    values = np.asarray(values, dtype=float)
    steps = np.diff(values)
    reversals, forward_steps = sorted((steps[steps < 0], steps[steps > 0]), key=len)
    # A new run restarts far back, whereas a trend over time reverses by small steps.
    return not len(reversals) or bool(
        len(reversals) <= len(forward_steps) / 15 and np.abs(reversals).max() > np.ptp(values) / 2
    )


def _find_spikes(counts: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Mark the `counts` that are twice both adjacent counts, and significantly more."""
    adjacent = _get_adjacent_counts(counts)
    return np.asarray(
        (counts >= 2 * adjacent) & (counts - adjacent > 3 * np.sqrt(counts + adjacent))
    )


def _get_adjacent_counts(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the larger neighbour of each of `counts`."""
    return np.asarray(np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0]))


def _smooth_spikes(
    distinct: NDArray[np.float64], counts: NDArray[np.intp], is_spike: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Return `distinct` and `counts` without the heaps, so that they are not counted as modes."""
    spikes = distinct[is_spike]
    if len(spikes) < 3:
        return distinct, np.where(is_spike, 2 * _get_adjacent_counts(counts), counts)
    # Repeated heaps come from rounding, so every value is rounded to their spacing.
    step = np.median(np.diff(spikes))
    multiples, starts = np.unique(np.round((distinct - spikes[0]) / step), return_index=True)
    return spikes[0] + step * multiples, np.add.reduceat(counts, starts)


@dataclass(frozen=True)
class Association:
    """The association between two variables, and the features that r does not measure."""

    n: int
    r: float
    rank_r: float = field(doc="Spearman's correlation, estimated from a subsample if n is large.")
    curve: CurveForm | None = field(default=None, doc="The form of a trend that is not linear.")
    within_cluster_r: float | None = field(
        default=None, doc="If the points form separate clusters, the pooled r within them."
    )
    spread_ratio: float | None = field(
        default=None,
        doc="If far from 1, the residual spread in the highest third of x over that in the lowest.",
    )
    influential_count: int = field(default=0, doc="How many outliers together move r by over 0.1.")
    inlier_r: float | None = field(default=None, doc="r without them, if it is defined.")
    outlier_count: int = field(
        default=0, doc="How many points are far from the rest in x or y, whether or not r moves."
    )
    discrete_axes: str = field(
        default="", doc="`x`, `y` or `xy`: the variables with a few, often repeated values."
    )

    @property
    def curved(self) -> bool:
        """Whether a curve fits much better than a line."""
        return self.curve is not None

    @property
    def clustered(self) -> bool:
        """Whether the points form separate clusters."""
        return self.within_cluster_r is not None

    @property
    def is_r_misleading(self) -> bool:
        """Whether a curve, clusters or influential points make r a poor summary."""
        return self.curved or self.clustered or self.influential_count > 0

    @property
    def has_discordant_ranks(self) -> bool:
        """Whether the rank correlation is far from r, with and without influential points."""
        estimates = (self.r, self.r if self.inlier_r is None else self.inlier_r)
        return self.n >= 10 and all(abs(r - self.rank_r) > 0.3 for r in estimates)

    @property
    def is_significant(self) -> bool:
        """Whether r is more than about two standard errors from 0."""
        return self.r**2 * (self.n - 2) > (3.84 + 13 / self.n) * (1 - self.r**2)


def compute_correlation(x: ArrayLike, y: ArrayLike) -> float | None:
    """Return Pearson's r, or None for under 3 points or a constant variable."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return None
    return float(np.clip(np.mean(standardise_values(x) * standardise_values(y)), -1, 1))


def measure_association(x: ArrayLike, y: ArrayLike) -> Association | None:
    """Return the association of `x` and `y`, or None for under 3 points or a constant variable."""
    x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if (r := compute_correlation(x, y)) is None:
        return None
    sample = _subsample(x, y)
    rank_r = compute_correlation(*(pd.Series(v).rank() for v in sample)) or 0.0
    max_distinct = min(MAX_DISCRETE_VALUES, len(x) / 3)
    axes = (axis for axis, v in zip("xy", sample, strict=True) if len(np.unique(v)) <= max_distinct)
    association = Association(len(x), r, rank_r, discrete_axes="".join(axes))
    residuals = (standardise_values(y) - r * standardise_values(x)).round(9)
    is_inlier = _mark_inliers(x) & _mark_inliers(y) & _mark_inliers(residuals)
    if not is_inlier.all():
        is_far = ~(_mark_inliers(x, gap_factor=2) & _mark_inliers(y, gap_factor=2))
        association = replace(association, outlier_count=int(is_far.sum()))
        x, y = x[is_inlier], y[is_inlier]
        inlier_r = compute_correlation(x, y)
        # A change between two values near 0 alters no conclusion.
        if inlier_r is None or (abs(inlier_r - r) > 0.1 and max(abs(inlier_r), abs(r)) > 0.15):
            count = association.n - len(x)
            association = replace(association, influential_count=count, inlier_r=inlier_r)
    return _measure_form(association, *_subsample(x, y))


def _subsample(x: NDArray[np.float64], y: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    if len(x) <= _MAX_FORM_SAMPLE_SIZE:
        return x, y
    indices = np.random.default_rng(0).choice(len(x), _MAX_FORM_SAMPLE_SIZE, replace=False)
    return x[indices], y[indices]


def _mark_inliers(values: NDArray[np.float64], gap_factor: float = 0.8) -> NDArray[np.bool_]:
    """The default `gap_factor` is small, for outliers that are reported only if they move r."""
    ordered = np.sort(values)
    low_count, high_count = count_outliers(ordered, gap_factor)
    return np.asarray((values >= ordered[low_count]) & (values <= ordered[-1 - high_count]))


def _measure_form(
    association: Association, x: NDArray[np.float64], y: NDArray[np.float64]
) -> Association:
    """Return `association` with the curve, clusters and unequal spread of the inliers."""
    if len(x) < 10 or not np.ptp(x) or len(np.unique(y)) < 3:
        return association
    order = np.argsort(x, kind="stable")
    x, y = standardise_values(x[order]), standardise_values(y[order])
    form, residuals = find_visible_curve(x, y)
    association = replace(association, curve=form)
    if len(np.unique(y)) <= MAX_DISCRETE_VALUES:
        return association
    association = replace(association, spread_ratio=_compare_spreads(x, residuals))
    if len(np.unique(x)) <= MAX_DISCRETE_VALUES:
        return association
    return replace(association, within_cluster_r=_correlate_within_clusters(x, y))


def _correlate_within_clusters(x: NDArray[np.float64], y: NDArray[np.float64]) -> float | None:
    """Return the pooled r within clusters, if deep dips along an axis or diagonal form any."""
    # Rounding leaves gaps along a diagonal, which uniform noise of the rounding's width fills.
    rng = np.random.default_rng(0)
    noise = sum(rng.uniform(-0.5, 0.5, len(v)) * np.diff(np.unique(v)).min() for v in (x, y))
    for projection, is_diagonal in ((x, False), (y, False), (x + y, True), (x - y, True)):
        distinct, counts = np.unique(projection.round(9), return_counts=True)
        if len(distinct) <= MAX_DISCRETE_VALUES or _find_spikes(counts).any():
            continue
        if is_diagonal:
            distinct, counts = np.unique((projection + noise).round(9), return_counts=True)
        modes = find_modes(distinct, counts, max_dip_ratio=0.2, min_share=0.1, min_z=2.6)
        if boundaries := modes.boundaries:
            labels = np.searchsorted(boundaries, projection)
            sizes = np.bincount(labels)[labels]
            centred = (v - np.bincount(labels, v)[labels] / sizes for v in (x, y))
            return compute_correlation(*centred)
    return None


def _compare_spreads(x: NDArray[np.float64], residuals: NDArray[np.float64]) -> float | None:
    """Return the mean absolute residual in the last third over that in the first, if far from 1."""
    size = len(residuals) // 3
    # Ties in the sorted `x` stay together, or the order of the rows would decide the result.
    is_low, is_high = x <= x[size - 1], x >= x[-size]
    if (is_low & is_high).any():
        is_low = max(is_low, ~is_high, key=lambda mask: mask.var())
        is_high = ~is_low
    low, high = (np.maximum(np.abs(residuals[mask]), 1e-6) for mask in (is_low, is_high))
    if min(len(low), len(high)) < 3:
        return None
    std_error = np.sqrt(sum(max(v.var() / v.mean() ** 2, 0.57) / (len(v) - 1) for v in (low, high)))
    ratio = float(high.mean() / low.mean())
    return ratio if abs(np.log(ratio)) > max(np.log(1.7), 3 * std_error) else None
