"""Sampling schemes for a finite population.

Each yields `reps` arrays of indices, drawn with `rng`, for a sample size of `n`. `key` has an entry
for each member of the population: its weight or its group index, where the scheme uses one.
"""

from collections.abc import Iterator

import numpy as np

type Samples = Iterator[np.ndarray]


def draw_simple_samples(key: np.ndarray, n: int, reps: int, rng: np.random.Generator) -> Samples:
    """Draw simple random samples without replacement."""
    for _ in range(reps):
        yield rng.choice(len(key), size=n, replace=False)


def draw_replacement_samples(
    key: np.ndarray, n: int, reps: int, rng: np.random.Generator
) -> Samples:
    """Draw simple random samples with replacement."""
    for _ in range(reps):
        yield rng.integers(len(key), size=n)


def draw_size_biased_samples(
    key: np.ndarray, n: int, reps: int, rng: np.random.Generator
) -> Samples:
    """Draw with replacement, with probabilities proportional to the weights."""
    cumulative = np.cumsum(key)
    for _ in range(reps):
        yield np.searchsorted(cumulative, rng.random(n) * cumulative[-1], side="right")


def draw_systematic_samples(
    key: np.ndarray, n: int, reps: int, rng: np.random.Generator
) -> Samples:
    """Draw equally spaced members, from a random start."""
    for _ in range(reps):
        yield (rng.integers(len(key)) + len(key) * np.arange(n)) // n


def draw_convenience_samples(
    key: np.ndarray, n: int, reps: int, rng: np.random.Generator
) -> Samples:
    """Draw simple random samples of the half of the population with the highest weights."""
    eligible = np.argsort(-key, kind="stable")[: (len(key) + 1) // 2]
    for _ in range(reps):
        yield rng.choice(eligible, size=n, replace=False)


def split_group_indices(key: np.ndarray) -> list[np.ndarray]:
    """Return the indices of the members of each group in `key`."""
    return np.split(np.argsort(key, kind="stable"), np.cumsum(np.bincount(key))[:-1])


def draw_stratified_samples(
    key: np.ndarray, n: int, reps: int, rng: np.random.Generator
) -> Samples:
    """Draw a simple random sample of each group, in proportion to its size."""
    groups, ends = split_group_indices(key), n * np.cumsum(np.bincount(key))
    for _ in range(reps):
        # Rounding the sizes up or down at random gives all members equal inclusion probability.
        sizes = np.diff((ends + rng.integers(len(key))) // len(key), prepend=0)
        strata = zip(groups, sizes, strict=True)
        yield np.concatenate([rng.choice(group, size, replace=False) for group, size in strata])


def draw_cluster_samples(key: np.ndarray, n: int, reps: int, rng: np.random.Generator) -> Samples:
    """Draw whole groups, with about `n` members in total on average."""
    groups = split_group_indices(key)
    count = max(1, round(n * len(groups) / len(key)))
    for _ in range(reps):
        yield np.concatenate([groups[i] for i in rng.choice(len(groups), count, replace=False)])
