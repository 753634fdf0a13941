"""The bootstrap: resampled estimates, and the shape of their distribution."""

import math

import numpy as np

from lecturekit.stats.descriptive.moments import compute_skewness as compute_skewness
from lecturekit.stats.descriptive.moments import is_constant as is_constant
from lecturekit.stats.resampling.draws import (
    Floats,
    Indices,
    count_indices,
    draw_resamples,
    generate_batch_sizes,
)
from lecturekit.stats.resampling.statistics import Statistic

# With more units than this, the jackknife leaves them out in this many random groups.
JACKKNIFE_GROUPS = 1000
# Estimates closer than this fraction of their standard deviation are ties.
TIE_TOLERANCE = 1e-7


def run_bootstrap(
    statistic: Statistic, reps: int, rng: np.random.Generator, clusters: Indices | None = None
) -> Floats:
    """Compute a statistic of resamples that are drawn with replacement.

    Args:
        statistic: The statistic, bound to its data.
        reps: Number of resamples.
        rng: Random number generator.
        clusters: Each row's cluster index, from 0. Clusters are kept whole.

    Returns:
        One row per resample.
    """
    if clusters is None:
        batches = draw_resamples(rng, statistic.n, reps, statistic.min_batch_size)
        return np.concatenate([statistic.compute_from_indices(indices) for indices in batches])
    unit_count = int(clusters.max()) + 1
    counts = (
        count_indices(rng.integers(unit_count, size=(size, unit_count))).take(clusters, axis=1)
        for size in generate_batch_sizes(reps, statistic.n, statistic.min_batch_size)
    )
    return np.concatenate([statistic.compute_from_counts(batch) for batch in counts])


def run_jackknife(statistic: Statistic, seed: int, clusters: Indices | None = None) -> Floats:
    """Compute a statistic with each row or cluster omitted in turn.

    Args:
        statistic: The statistic, bound to its data.
        seed: Random seed.
        clusters: Each row's cluster index, from 0. Clusters are kept whole.

    Returns:
        One row per omitted unit, or per random group if there are over `JACKKNIFE_GROUPS` units.
    """
    unit_count = statistic.n if clusters is None else int(clusters.max()) + 1
    groups = np.random.default_rng(seed).permutation(unit_count) % JACKKNIFE_GROUPS
    groups = groups if clusters is None else groups[clusters]
    sizes = list(
        generate_batch_sizes(
            min(unit_count, JACKKNIFE_GROUPS), statistic.n, statistic.min_batch_size
        )
    )
    batches = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return np.concatenate(
        [
            statistic.compute_from_counts((groups != omitted[:, None]).astype(float))
            for omitted in batches
        ]
    )


def compute_max_skewness(count: int) -> float:
    """Return the skewness of `count` values beyond which it is visible and not sampling error."""
    return max(0.3, 3 * math.sqrt(6 / count))


def is_skewed(values: Floats) -> bool:
    """Return whether the skewness of `values` exceeds `compute_max_skewness`."""
    return abs(compute_skewness(values)) > compute_max_skewness(len(values))


def count_ties(values: Floats) -> Indices:
    """Return the frequency of each distinct value in `values`, in descending order."""
    ordered = np.sort(values)
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > TIE_TOLERANCE * ordered.std())
    return np.sort(np.diff(starts, append=len(ordered)))[::-1]


def is_discrete_distribution(values: Floats, value_count: int = 15) -> bool:
    """Return whether the `value_count` most frequent of `values` make up half of them."""
    counts = count_ties(values)
    return bool(2 * counts[:value_count].sum() >= len(values) >= 4 * len(counts))
