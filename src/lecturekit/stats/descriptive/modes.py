"""Finds the modes of a sample, as significant peaks of an adaptive histogram."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_CELLS_PER_IQR = 8
# The log-likelihood that a further bin must add.
_BIN_PENALTY = 2.5
_MIN_MODE_COUNT = 5


@dataclass(frozen=True)
class Modes:
    """The `locations` of the modes, and the `boundaries` between adjacent ones, both increasing."""

    locations: tuple[float, ...]
    boundaries: tuple[float, ...]


def find_modes(
    distinct: NDArray[np.float64],
    counts: NDArray[np.intp],
    *,
    max_dip_ratio: float = 0.7,
    min_share: float = 0.01,
    min_z: float = 2.0,
) -> Modes:
    """Find the peaks that a significant dip separates from every higher peak.

    Args:
        distinct: At least two distinct values, in increasing order.
        counts: The frequency of each.
        max_dip_ratio: The largest density of a dip, relative to that of the lower peak.
        min_share: The smallest share of the sample on either side of a dip.
        min_z: The z statistic that a dip must exceed, before an allowance for the sample size.
    """
    cumulative = np.r_[0, np.cumsum(counts)]
    edges = _build_cell_edges(distinct, cumulative)
    totals = cumulative[np.searchsorted(distinct, edges)]
    kept = _choose_bin_edges(edges, totals)
    edges, totals = edges[kept], totals[kept]
    sizes, widths = np.diff(totals), np.diff(edges)
    density = sizes / widths
    min_count = max(_MIN_MODE_COUNT, min_share * totals[-1])
    # A larger sample has more bins, and so more dips by chance.
    min_z += 0.1 * np.log(totals[-1])

    def find_dip(first: int, second: int) -> int:
        return min(first, second) + int(density[min(first, second) : max(first, second)].argmin())

    def find_extent(peak: int, ratio: float) -> tuple[int, int]:
        """Return the edges around `peak` within which the density exceeds `ratio` times its own."""
        low_bins = np.r_[-1, np.flatnonzero(density <= ratio * density[peak]), len(density)]
        index = np.searchsorted(low_bins, peak)
        return low_bins[index - 1] + 1, low_bins[index]

    def is_separate(peak: int, higher: int) -> bool:
        dip, (start, stop) = find_dip(peak, higher), find_extent(peak, 0.25)
        start, stop = (max(start, dip + 1), stop) if peak > dip else (start, min(stop, dip))
        return bool(
            density[dip] < max_dip_ratio * density[peak]
            and totals[stop] - totals[start] >= min_count
            and all(
                _compare_bins(sizes[[i, dip]], widths[[i, dip]]) > min_z for i in (peak, higher)
            )
        )

    peaks: list[int] = []
    for index in np.argsort(-density, kind="stable").tolist():
        if sizes[index] >= _MIN_MODE_COUNT and all(is_separate(index, peak) for peak in peaks):
            peaks.append(index)
    peaks.sort()
    dips = np.array([find_dip(*pair) for pair in pairwise(peaks)], dtype=int)
    # A mode is located at the median of the values within its half-height.
    middles = [
        totals[np.clip(find_extent(peak, 0.5), low + 1, high)].mean()
        for peak, (low, high) in zip(peaks, pairwise([-1, *dips, len(sizes)]), strict=False)
    ]
    return Modes(
        tuple(distinct[np.searchsorted(cumulative, middles) - 1].tolist()),
        tuple((edges[dips] + widths[dips] / 2).tolist()),
    )


def _build_cell_edges(
    distinct: NDArray[np.float64], cumulative: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Return the edges of cells that widen in the tails, with an empty cell in each large gap."""
    q1, median, q3 = distinct[np.searchsorted(cumulative, cumulative[-1] * np.r_[1:4] / 4) - 1]
    resolution = float(np.median(np.diff(distinct)))
    scale = max(q3 - q1, resolution, 1e-9 * np.ptp(distinct))
    cells = np.floor(_CELLS_PER_IQR * np.arcsinh((distinct - median) / scale))
    starts = np.flatnonzero(np.diff(cells)) + 1
    lows, highs = distinct[np.r_[0, starts]], distinct[np.r_[starts - 1, -1]]
    margins = np.maximum(np.hypot(scale, lows - median) / _CELLS_PER_IQR, resolution * 1.01) / 2
    middles = (highs[:-1] + lows[1:]) / 2
    return np.unique(
        np.r_[
            np.maximum(lows - margins, np.r_[-np.inf, middles]),
            np.minimum(highs + margins, np.r_[middles, np.inf]),
        ]
    )


def _choose_bin_edges(edges: NDArray[np.float64], totals: NDArray[np.intp]) -> list[int]:
    """Return the indices of the `edges` of the histogram with the highest penalised likelihood."""
    sizes = np.abs(totals[:, None] - totals)
    widths = np.abs(edges[:, None] - edges) / np.ptp(edges) + np.eye(len(edges))
    gains = sizes * np.log(np.maximum(sizes, 1) / widths) - _BIN_PENALTY
    best, previous = np.zeros(len(edges)), [0]
    for end in range(1, len(edges)):
        scores = best[:end] + gains[end, :end]
        previous.append(int(scores.argmax()))
        best[end] = scores[previous[-1]]
    indices = [len(edges) - 1]
    while indices[-1]:
        indices.append(previous[indices[-1]])
    return indices[::-1]


def _compare_bins(sizes: NDArray[np.intp], widths: NDArray[np.float64]) -> float:
    """Return the likelihood-ratio z statistic for equal densities in two bins."""
    expected = sizes.sum() * widths / widths.sum()
    return float(np.sqrt(max(2 * sizes @ np.log(np.maximum(sizes, 1) / expected), 0)))
