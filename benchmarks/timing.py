"""Timing commands and functions, and printing the comparison."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

RUNS = int(os.environ.get("RUNS", "3"))
LECTUREKIT = Path(sys.executable).with_name("lecturekit")


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    # Of the largest single process.
    peak_bytes: int


def run_command(*arguments: object, cwd: Path, environment: dict[str, str] | None = None) -> Usage:
    with tempfile.TemporaryFile() as log:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            [str(argument) for argument in arguments],
            cwd=cwd,
            env=os.environ | (environment or {}),
            stdout=log,
            stderr=log,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start_time
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            raise RuntimeError(f"{arguments} failed:\n{log.read().decode()[-3000:]}")
    scale = 1 if sys.platform == "darwin" else 1024
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * scale)


def measure_seconds(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def measure_medians(*contenders: Callable[[], float], runs: int = RUNS) -> list[float]:
    """The contenders take turns, so that a slow minute on the machine hits all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"


def print_heading(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def format_verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else '**missed**'}"


@contextmanager
def make_temporary_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="lecturekit-bench-") as directory:
        yield Path(directory)
