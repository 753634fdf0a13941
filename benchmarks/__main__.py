import os
import platform
import sys

# As in a build, and alike for every contender.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks import assessment, course, lecture, reading, resampling, scale
from benchmarks.timing import (
    RUNS,
    format_duration,
    format_verdict,
    measure_medians,
    measure_seconds,
    print_heading,
    print_row,
)

_MAX_FLOOR_RATIO = 1.2


def time_resampling() -> None:
    print_heading("resampling", "lecturekit", "peer", "ratio", "against drawing alone", "target")
    for case in resampling.list_cases():
        timed = [each for each in (case.own, case.peer, case.floor) if each]
        own, peer, *floor = measure_medians(
            *(lambda each=each: measure_seconds(each) for each in timed)
        )
        floor_ratio = own / floor[0] if floor else None
        is_met = peer / own >= case.target or (
            floor_ratio is not None and floor_ratio <= _MAX_FLOOR_RATIO
        )
        cells = [
            format_duration(own),
            format_duration(peer),
            f"{peer / own:.1f}x",
            f"{floor_ratio:.2f}" if floor_ratio else "",
        ]
        print_row(case.name, *cells, format_verdict(f"{case.target:g}x", is_met))


PARTS = {
    "lecture": lecture.main,
    "course": course.main,
    "assessment": assessment.main,
    "resampling": time_resampling,
    "reading": reading.main,
    "large": scale.time_report,
    "kinds": scale.time_kinds,
}

if __name__ == "__main__":
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.")
    print(f"Medians of {RUNS} runs, unless a table says otherwise.")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
