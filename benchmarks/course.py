"""Whole courses: how busy the cores are, and how the time grows with the lectures."""

import os

from benchmarks.timing import (
    LECTUREKIT,
    format_duration,
    format_verdict,
    make_temporary_directory,
    print_heading,
    print_row,
    run_command,
)
from lecturekit.spec.directories import SHIPPED


def main() -> None:
    print_heading("course, from nothing, one run", "time", "result", "target")
    with make_temporary_directory() as directory:
        usage = run_command(LECTUREKIT, "build", "--out", directory / "shipped", cwd=SHIPPED)
        busy = usage.cpu_seconds / usage.seconds / (os.cpu_count() or 1)
        cells = [
            format_duration(usage.seconds),
            f"cores {busy:.0%} busy",
            format_verdict("85%", busy >= 0.85),
        ]
        print_row("the shipped course", *cells)

        times = []
        for count in (1, 10):
            specs = [directory / f"lecture-{count}-{number}.yml" for number in range(count)]
            for seed, spec in enumerate(specs):
                spec.write_text(f"extends: slr-inference\nseed: {seed}\n")
            arguments = [LECTUREKIT, "build", *specs, "--out", directory / f"out{count}"]
            times.append(run_command(*arguments, cwd=directory).seconds)
        growth = times[1] / times[0]
        cells = [f"{growth:.1f}x the time of one", format_verdict("at most 10x", growth <= 10)]
        print_row("ten lectures", format_duration(times[1]), *cells)
