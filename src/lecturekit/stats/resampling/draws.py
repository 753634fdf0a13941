"""Random draws in batches. Each row of a batch equals one iteration of an unbatched loop."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Indices = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]

# Small enough for a batch and its temporaries to stay in the processor's cache.
BATCH_CELLS = 1 << 16


def generate_batch_sizes(reps: int, n: int, min_size: int = 1) -> Iterator[int]:
    """Yield batch sizes that sum to `reps`, for `n` rows; all but the last reach `min_size`."""
    size = max(min_size, BATCH_CELLS // n)
    for start in range(0, reps, size):
        yield min(size, reps - start)


def draw_resamples(
    rng: np.random.Generator, n: int, reps: int, min_size: int = 1
) -> Iterator[Indices]:
    """Yield `reps` rows of `rng.integers(n, size=n)`, in batches of at least `min_size`."""
    for size in generate_batch_sizes(reps, n, min_size):
        yield rng.integers(n, size=(size, n))


def draw_permutations(
    rng: np.random.Generator, values: NDArray[Any], reps: int
) -> Iterator[NDArray[Any]]:
    """Yield `reps` rows of `rng.permutation(values)`. Each batch overwrites the previous one."""
    buffer = np.empty((next(generate_batch_sizes(reps, len(values))), len(values)), values.dtype)
    for size in generate_batch_sizes(reps, len(values)):
        batch = buffer[:size]
        batch[:] = values
        yield rng.permuted(batch, axis=1, out=batch)


class BufferedColumn:
    """An array whose indexing reuses one output buffer.

    Allocating for each batch would cost more in page faults than the indexing itself.
    """

    def __init__(self, values: NDArray[Any]) -> None:
        self._values, self._buffer = values, values[:0]

    def __getitem__(self, indices: Indices) -> NDArray[Any]:
        if len(self._buffer) < indices.size:
            self._buffer = np.empty(indices.size, self._values.dtype)
        # "wrap" lets NumPy write straight to the buffer; the indices are never out of bounds.
        out = self._buffer[: indices.size].reshape(indices.shape)
        return self._values.take(indices, out=out, mode="wrap")


def count_indices(indices: Indices) -> Floats:
    """Return how often each index occurs in each row of `indices`."""
    size, n = indices.shape
    counts = np.zeros(size * n)
    np.add.at(counts, (indices + np.arange(0, size * n, n)[:, None]).ravel(), 1.0)
    return counts.reshape(size, n)
