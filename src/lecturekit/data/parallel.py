"""Runs work on a data set's columns in threads, since Arrow and NumPy release the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

# Each thread holds several temporary copies of a column.
_MAX_THREADS = 4
_MIN_ROW_COUNT = 20_000


def map_in_threads[T, R](function: Callable[[T], R], items: Iterable[T], row_count: int) -> list[R]:
    """Return `function` of each of `items`, in order. A small `row_count` needs no threads."""
    if row_count < _MIN_ROW_COUNT:
        return list(map(function, items))
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, _MAX_THREADS)) as pool:
        return list(pool.map(function, items))
