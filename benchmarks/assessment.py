"""One homework in many variants, beside the same exercise in R/exams.

The peer needs `Rscript` on PATH with the package `exams`, and `pandoc`; for PDF, `pdflatex` too.
"""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.timing import (
    LECTUREKIT,
    format_duration,
    format_verdict,
    make_temporary_directory,
    measure_medians,
    print_heading,
    print_row,
    run_command,
)

HOMEWORK = Path(__file__).with_name("homework")
_SMALL_COUNT, _LARGE_COUNT = 200, 2000
_MAX_GROWTH, _MAX_GIGABYTES = 11, 2


def time_export(format: str, variant_count: int) -> float:
    with make_temporary_directory() as directory:
        course = shutil.copytree(HOMEWORK, directory / "course")
        spec = course / "analyses/geyser.yml"
        spec.write_text(spec.read_text().replace("count: 200", f"count: {variant_count}"))
        return run_command(LECTUREKIT, "export", "geyser", "--to", format, cwd=course).seconds


def time_peer(format: str, variant_count: int) -> float:
    script = (
        "library(exams); options(tinytex.install_packages = FALSE); set.seed(1); "
        f'invisible(exams2{format}("geyser.Rmd", n = {variant_count}, dir = "out"))'
    )
    with make_temporary_directory() as directory:
        shutil.copy(HOMEWORK / "geyser.Rmd", directory)
        (directory / "out").mkdir()
        return run_command("Rscript", "-e", script, cwd=directory).seconds


def find_missing_requirement(format: str) -> str | None:
    for program in ["Rscript", "pandoc", *["pdflatex"] * (format == "pdf")]:
        if not shutil.which(program):
            return program
    probe = subprocess.run(["Rscript", "-e", "library(exams)"], capture_output=True, check=False)
    return "R/exams" if probe.returncode else None


def sum_descendant_memory(pid: int | str) -> int:
    """Return the bytes in use below `pid`, with shared pages counted once. It needs Linux."""
    total = 0
    # A process may end at any time.
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                with suppress(OSError, IndexError):
                    usage = Path(f"/proc/{child}/smaps_rollup").read_text()
                    total += 1024 * int(usage.split("\nPss:")[1].split()[0])
                total += sum_descendant_memory(child)
    return total


def measure_large_export(format: str) -> tuple[float, int]:
    """Return the seconds, and the peak bytes of all processes together."""
    peak_bytes = 0
    with ThreadPoolExecutor(1) as executor:
        export = executor.submit(time_export, format, _LARGE_COUNT)
        while not export.done():
            peak_bytes = max(peak_bytes, sum_descendant_memory(os.getpid()))
            time.sleep(0.2)
    return export.result(), peak_bytes


def main() -> None:
    # Untimed, since it may install Quarto.
    time_export("moodle", 1)
    print_heading("assessment", "lecturekit", "R/exams", "ratio", "target")
    for format, variant_count in (("moodle", _SMALL_COUNT), ("pdf", 20)):
        name = f"{variant_count} variants to {format}"
        own, peer = (partial(each, format, variant_count) for each in (time_export, time_peer))
        if missing := find_missing_requirement(format):
            [seconds] = measure_medians(own)
            print_row(name, format_duration(seconds), f"skipped: no {missing}", "", "")
            continue
        seconds, peer_seconds = measure_medians(own, peer)
        ratio = peer_seconds / seconds
        cells = [format_duration(seconds), format_duration(peer_seconds), f"{ratio:.1f}x"]
        print_row(name, *cells, format_verdict("2x", ratio >= 2))

    print_heading(f"{_LARGE_COUNT:,} variants, one run", "time", "growth", "memory", "target")
    for format in ("moodle", "pdf"):
        small_seconds = time_export(format, _SMALL_COUNT)
        seconds, peak_bytes = measure_large_export(format)
        growth, gigabytes = seconds / small_seconds, peak_bytes / 1e9
        print_row(
            f"to {format}",
            format_duration(seconds),
            f"{growth:.1f}x the time of {_SMALL_COUNT}",
            f"{gigabytes:.2f} GB" if peak_bytes else "not measured",
            format_verdict(
                f"at most {_MAX_GROWTH}x, under {_MAX_GIGABYTES} GB",
                growth <= _MAX_GROWTH and gigabytes < _MAX_GIGABYTES,
            ),
        )
