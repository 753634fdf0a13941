"""The Hodges–Lehmann estimate and its interval, without materialising every pair."""

import math

import numpy as np
from scipy import stats

from lecturekit.stats.hypothesis_tests.ranks import (
    compute_rank_sum_distribution,
    compute_signed_rank_distribution,
)

# R's rule: a rank test is exact if each sample is smaller than this and there are no ties.
EXACT_SIZE_LIMIT = 50


def compute_limit_rank(sizes: list[int], tail: float) -> int:
    """Find which order statistic of the pairwise shifts is a confidence limit.

    Ties are ignored, which can only increase the coverage.

    Args:
        sizes: One or two sample sizes.
        tail: Probability beyond each limit.

    Returns:
        The rank, counted from either end; 0 if the samples are too small for a limit.
    """
    m, n = sizes[0], sizes[-1]
    if len(sizes) == 1:
        pair_count, variance = n * (n + 1) // 2, n * (n + 1) * (2 * n + 1) / 24
    else:
        pair_count, variance = m * n, m * n * (m + n + 1) / 12
    if max(sizes) < EXACT_SIZE_LIMIT:
        null = (
            compute_signed_rank_distribution(n)
            if len(sizes) == 1
            else compute_rank_sum_distribution(m, n)
        )
        rank = int(np.sum(null["height"].cumsum() < tail * (1 - 1e-12)))
    else:
        rank = math.floor(pair_count / 2 - stats.norm.isf(tail) * math.sqrt(variance) + 0.5)
    return min(max(rank, 0), pair_count)


class PairwiseShifts:
    """The differences `other - reference`, or the Walsh averages of `other` alone."""

    def __init__(self, other: np.ndarray, reference: np.ndarray | None = None) -> None:
        self.is_one_sample = reference is None
        first, second = (other / 2, other / 2) if reference is None else (other, -reference)
        self.first, self.weights = np.unique(first, return_counts=True)
        self.second, counts = np.unique(second, return_counts=True)
        self.cumulative_counts = np.append(0, np.cumsum(counts))
        n = len(other)
        self.count = n * (n + 1) // 2 if reference is None else n * len(reference)

    def compute_median(self) -> float:
        """Return the Hodges–Lehmann estimate."""
        ranks = {(self.count + 1) // 2, self.count // 2 + 1}
        return sum(map(self.find_order_statistic, ranks)) / len(ranks)

    def find_order_statistic(self, k: int) -> float:
        """Return the `k`-th smallest shift, counting from 1, by bisection."""
        first, second = self.first, self.second
        low, high = first[0] + second[0], first[-1] + second[-1]
        while low < (middle := low + (high - low) / 2) < high:
            ends = np.searchsorted(second, middle - first[::-1], side="right")[::-1]
            count = int(self.weights @ self.cumulative_counts[ends])
            if self.is_one_sample:
                # Each pair was counted in both orders, except for a value with itself.
                count = (count + int(self.weights[ends > np.arange(len(ends))].sum())) // 2
            if count >= k:
                has_pair = ends > 0
                high = min(middle, np.max(first[has_pair] + second[ends[has_pair] - 1]))
            else:
                has_pair = ends < len(second)
                low = max(middle, np.min(first[has_pair] + second[ends[has_pair]]))
        return float(high)
