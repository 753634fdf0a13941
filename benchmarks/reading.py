"""An overview of a large CSV file, beside `pandas.read_csv`, with the libraries loaded."""

import csv
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lecturekit
from benchmarks.scale import write_data
from benchmarks.timing import (
    format_duration,
    format_verdict,
    make_temporary_directory,
    measure_medians,
    measure_seconds,
    print_heading,
    print_row,
)

ROW_COUNT = 1_000_000
MAX_RATIO = 4


def write_untidy_data(path: Path, frame: pd.DataFrame) -> None:
    """Write `frame` as a European spreadsheet would, with ids, dates and comments for 3 columns."""
    rng, count = np.random.default_rng(0), len(frame)
    days = pd.date_range("2020-01-01", periods=1500).strftime("%d/%m/%Y")
    comments = [f'Said "fine"; see note {index}' for index in range(count)]
    frame = frame.drop(columns=["noise", "visits", "arm"]).assign(
        id=[f"S{number:07}" for number in rng.permutation(count)],
        day=rng.choice(days, count),
        comment=np.where(rng.random(count) < 0.3, comments, ""),
    )
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.write("Survey of students\r\n\r\n")
        frame.to_csv(file, sep=";", decimal=",", na_rep="NA", lineterminator="\r\n", index=False)


def main() -> None:
    title = f"`overview`, {ROW_COUNT:,} rows of 10 columns"
    print_heading(title, "lecturekit", "`read_csv`", "ratio", "target")
    with make_temporary_directory() as directory, warnings.catch_warnings(action="ignore"):
        write_data(directory / "clean.csv", ROW_COUNT)
        frame = pd.read_csv(directory / "clean.csv")
        frame.to_csv(directory / "quoted.csv", index=False, quoting=csv.QUOTE_ALL)
        write_untidy_data(directory / "untidy.csv", frame)
        del frame
        # pandas is told the layout, and leaves the dates as text.
        untidy_options = {"sep": ";", "decimal": ",", "skiprows": 2}
        for name, description, options in (
            ("clean", "clean", {}),
            ("quoted", "every cell quoted", {}),
            ("untidy", "title, semicolons, CRLF, markers, dates, ids, comments", untidy_options),
        ):
            spec = directory / f"{name}.yml"
            spec.write_text(f"dataset: {name}.csv\nsteps: {{look: {{kind: overview}}}}\n")
            run = partial(lecturekit.run, spec)
            read = partial(pd.read_csv, directory / f"{name}.csv", **options)
            # Once untimed, to load the libraries.
            assert run()["look"].values["n"] == len(read()) == ROW_COUNT
            own, peer = measure_medians(*(partial(measure_seconds, each) for each in (run, read)))
            verdict = format_verdict(f"at most {MAX_RATIO}x", own <= MAX_RATIO * peer)
            cells = [format_duration(own), format_duration(peer), f"{own / peer:.1f}x"]
            print_row(description, *cells, verdict if name == "clean" else "none")
