"""Runs an export's batches of variants, in worker processes if there are several."""

import itertools
import math
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, wait
from functools import partial
from typing import Any, Protocol

from lecturekit.errors import UserError
from lecturekit.workflow.process_pool import get_process_context, start_process_pool

# A batch shares one run of Pandoc, but all its variants are in memory at once.
_MAX_BATCH_SIZE = 50
_POLL_INTERVAL_SECONDS = 0.2


class BatchExporter[Result](Protocol):
    """What a forked worker inherits, and a spawned one unpickles."""

    def export_batch(self, ids: Sequence[str], on_variant: Callable[[], None]) -> list[Result]:
        """Return a result for each of `ids`, and call `on_variant` after drawing each."""


def run_batches[Result](
    exporter: BatchExporter[Result],
    ids: Sequence[str],
    jobs: int,
    on_progress: Callable[[int], None],
    *,
    can_fork: bool,
) -> Iterator[Result]:
    """Yield the result of each of `ids`, in order.

    Args:
        exporter: Exports one batch.
        ids: The ids of the variants.
        jobs: The largest number of processes to use.
        on_progress: Receives the number of variants drawn so far, several times in a batch.
        can_fork: False if `exporter` may have started native threads that cannot survive a fork.

    Raises:
        UserError: The first error of any batch, or a worker was killed.
    """
    batch_count = jobs * math.ceil(len(ids) / jobs / _MAX_BATCH_SIZE)
    batches = list(itertools.batched(ids, math.ceil(len(ids) / batch_count), strict=False))
    if jobs == 1 or len(batches) == 1:
        counts = itertools.count(1)
        for batch in batches:
            yield from exporter.export_batch(batch, lambda: on_progress(next(counts)))
        return
    context = get_process_context(can_fork=can_fork and threading.active_count() == 1)
    # One count for each batch, so that no lock is needed.
    drawn_counts = context.RawArray("i", len(batches))
    initialize = partial(_store_worker_state, exporter, drawn_counts)
    pool = start_process_pool(min(jobs, len(batches)), initialize, context)
    try:
        for future in [pool.submit(_run_batch, *entry) for entry in enumerate(batches)]:
            while not wait([future], _POLL_INTERVAL_SECONDS).done:
                on_progress(sum(drawn_counts))
            yield from future.result()
    except BrokenExecutor:
        hint = "If the machine is short of memory, try --jobs 1."
        raise UserError("A worker process ended before its variants were done.", hint) from None
    except BaseException:
        pool.terminate_workers()
        raise
    finally:
        pool.shutdown()


_worker_state: list[Any] = []


def _store_worker_state(*state: object) -> None:
    _worker_state[:] = state


def _run_batch(index: int, ids: Sequence[str]) -> Any:
    exporter, drawn_counts = _worker_state

    def count_variant() -> None:
        drawn_counts[index] += 1

    # Unwinding stops Pandoc and Typst, and deletes their temporary directories.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return exporter.export_batch(ids, count_variant)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
