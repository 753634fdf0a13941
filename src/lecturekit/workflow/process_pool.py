"""Worker processes that end with their parent."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.context import ForkContext, SpawnContext


def get_process_context(*, can_fork: bool = True) -> ForkContext | SpawnContext:
    """Return the context that forks on Linux if `can_fork`, and otherwise the one that spawns."""
    if can_fork and sys.platform == "linux":
        return multiprocessing.get_context("fork")
    return multiprocessing.get_context("spawn")


def start_process_pool(
    jobs: int, initialize: Callable[[], object], context: ForkContext | SpawnContext
) -> ProcessPoolExecutor:
    """Return a pool of `jobs` workers, each of which first calls `initialize`.

    Args:
        jobs: The number of workers.
        initialize: It must pickle if `context` spawns.
        context: If it forks, the only other threads must be those of Arrow and OpenBLAS.
    """
    pool = ProcessPoolExecutor(jobs, context, _initialize_worker, (initialize,))
    with warnings.catch_warnings():
        if threading.active_count() == 1:
            # Python counts the idle threads of those libraries, whose `pthread_atfork` handlers
            # reset their locks and pools in the child.
            warnings.filterwarnings("ignore", ".* is multi-threaded", DeprecationWarning)
        pool.submit(int)
    return pool


def _initialize_worker(initialize: Callable[[], object]) -> None:
    """The parent handles Ctrl-C, and a worker must not outlive it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait_for_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()
    initialize()
