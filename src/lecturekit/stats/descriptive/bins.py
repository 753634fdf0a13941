"""Bins for histograms. Each bin includes its left edge and excludes its right, as in NumPy."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lecturekit.errors import UnsupportedDataError

MAX_BINS = 2000
_MIN_AUTO_BINS, _MAX_AUTO_BINS = 5, 60


def choose_bins(values: ArrayLike, width: float | None = None) -> tuple[float, float, int]:
    """Choose equal bins that cover the values, with round edges.

    For values on a coarse grid, such as counts, each bin spans the same number of grid points;
    otherwise the bar heights would show aliasing.

    Args:
        values: Finite numbers.
        width: Bin width; by default, estimated from `values`.

    Returns:
        The first edge, the width and the number of bins.

    Raises:
        UnsupportedDataError: `width` gives more than `MAX_BINS` bins.
    """
    values = np.asarray(values, dtype=float)
    low, high = float(values.min()), float(values.max())
    if width is None:
        if high - low <= 1e-12 * abs(high):
            width = round_bin_width(max(abs(low) * 1e-6, 1.0 if low % 1 == 0 else abs(low) / 10))
            return low - width / 2, width, 1
        target_width = _estimate_bin_width(values)
        width = round_bin_width(target_width)
        step, is_round = _detect_grid(values)
        points_per_bin = width / step if step else 0
        if step and not (
            is_round
            and points_per_bin > 1.5
            and math.isclose(points_per_bin, round(points_per_bin))
        ):
            width = step * max(1, round(target_width / step))
            return low - step / 2, width, int((high - low + step / 2) // width) + 1
    if (high - low) / width > MAX_BINS:
        raise UnsupportedDataError(
            f"Bins of width {width:g} would number more than {MAX_BINS:,}, "
            f"since the values run from {low:g} to {high:g}.",
            f"Try a width near {round_bin_width((high - low) / 50):g}.",
        )
    # Without rounding, 0.3 / 0.1 is slightly less than 3.
    first, last = (math.floor(round(end / width, 9)) for end in (low, high))
    first -= float(np.round(first * width, count_edge_decimals(width))) > low
    return first * width, width, last - first + 1


def count_edge_decimals(width: float) -> int:
    """Return the decimals to round edges of this `width` to, so that 0.3 is in the bin from 0.3."""
    return 6 - math.floor(math.log10(width))


def _estimate_bin_width(values: NDArray[np.float64]) -> float:
    """Apply the Freedman–Diaconis rule, with bounds on the number of bins."""
    value_range = float(np.ptp(values))
    lower, upper = np.quantile(values, [0.25, 0.75])
    rule_width = 2 * float(upper - lower) / len(values) ** (1 / 3)
    bin_count = max(
        value_range / rule_width if rule_width else 0, math.log2(len(values)) + 1, _MIN_AUTO_BINS
    )
    return value_range / min(bin_count * 1.2, _MAX_AUTO_BINS)


def round_bin_width(width: float) -> float:
    """Return the nearest number to `width` that is 1, 2, 2.5 or 5 times a power of 10."""
    power = math.floor(math.log10(width))
    candidates = (float(f"{digit}e{power}") for digit in (1, 2, 2.5, 5, 10))
    return min(candidates, key=lambda candidate: abs(math.log(candidate / width)))


def _detect_grid(values: NDArray[np.float64]) -> tuple[float, bool]:
    """Return the spacing of the values' coarse grid (0 if none), and whether they are round."""
    distinct = np.unique(values)
    spacings = np.diff(distinct)
    step = float(spacings[spacings >= 1e-9 * spacings.max()].min())
    positions = (distinct - distinct[0]) / step
    if (
        len(distinct) == len(values)
        or positions[-1] > 600
        or np.abs(positions - positions.round()).max() > 1e-4
    ):
        return 0, False
    step = float(f"{step:.12g}")
    return step, bool((np.round(distinct, count_edge_decimals(step) - 3) == distinct).all())


def count_bins(values: ArrayLike, edges: ArrayLike) -> pd.DataFrame:
    """Return `left`, `right`, `count` and `density` for each non-empty bin of `values`."""
    counts, edges = np.histogram(values, edges)  # type: ignore[type-var, arg-type]
    bins = pd.DataFrame({"left": edges[:-1], "right": edges[1:], "count": counts})
    # As densities, the areas of the bars sum to 1.
    bins["density"] = counts / counts.sum() / np.diff(edges)
    return bins[counts > 0]


def count_bins_by_group(points: pd.DataFrame, edges: ArrayLike, groups: list[str]) -> pd.DataFrame:
    """Return `count_bins` of the column `x` of `points`, grouped by the columns `groups`."""
    bins = points.groupby(groups)["x"].apply(count_bins, edges)
    return bins.reset_index(groups).reset_index(drop=True)
