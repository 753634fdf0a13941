"""A default report on large data, and every step kind on small and large data."""

import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

import lecturekit
from benchmarks.timing import (
    LECTUREKIT,
    format_duration,
    format_verdict,
    make_temporary_directory,
    measure_seconds,
    print_heading,
    print_row,
    run_command,
)

REPORT = """\
steps:
  look: {kind: overview}
  numbers: {kind: summary}
  shapes: {kind: plot, columns: [score, hours, income, region]}
  scatter: {kind: plot, x: hours, y: score}
  together: {kind: correlation, columns: [score, hours, income, age]}
  fit: {kind: regression, formula: score ~ hours + income + age + region}
  checks: {kind: diagnostics, model: fit}
"""
_FIT = "fit: {kind: regression, formula: score ~ hours + income + region, draw: []}\n"
KINDS = {
    "overview": "",
    "summary": "by: arm",
    "plot": "x: hours, y: score, by: arm",
    "correlation": "x: hours, y: score, method: spearman",
    "contingency": "x: region, y: passed",
    "t_test": "column: score, by: arm",
    "proportion_test": "column: passed, by: arm",
    "rank_test": "column: score, by: region",
    "anova": "column: score, by: region",
    "regression": "formula: passed ~ hours + income + region, family: binomial",
    "diagnostics": "model: fit",
    "predict": "model: fit",
    "compare": "models: [small, fit]",
    "cross_validation": "models: [small, fit]",
    "bootstrap": "model: fit",
    "permutation": "column: score, by: arm",
    "sampling": "population: data, column: income, sizes: [10, 100]",
    "simulate": "population: data, n: 100",
    "likelihood": "column: passed",
    "bayes": "column: passed, prior: {family: beta, a: 1, b: 1}",
    "distribution": "family: t, df: 5",
    "power": "effect: 0.5, power: 0.8",
}


def write_data(path: Path, n: int) -> None:
    rng = np.random.default_rng(n)
    hours = rng.gamma(4, 2, n).round(2)
    score = (40 + 2 * hours + rng.normal(0, 12, n)).round(1)
    columns = {
        "score": score,
        "hours": hours,
        "income": rng.lognormal(10, 0.6, n).round(2),
        "age": rng.integers(17, 70, n),
        "visits": rng.poisson(3, n),
        "weight": np.where(rng.random(n) < 0.02, np.nan, rng.normal(70, 9, n).round(3)),
        "noise": rng.normal(size=n),
        "region": rng.choice(["north", "south", "east", "west"], n),
        "arm": rng.choice(["control", "treated"], n),
        "passed": np.where(score + rng.normal(0, 10, n) > 55, "yes", "no"),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def time_report() -> None:
    print_heading("default report, 10 columns, one run", "time", "memory", "handout", "target")
    with make_temporary_directory() as directory:
        times = []
        for n in (100_000, 1_000_000):
            write_data(directory / f"{n}.csv", n)
            (directory / f"r{n}.yml").write_text(f"dataset: {n}.csv\n{REPORT}")
            usage = run_command(LECTUREKIT, "build", f"r{n}.yml", cwd=directory)
            size = (directory / f"build/site/r{n}/handout.html").stat().st_size
            times.append(usage.seconds)
            is_met = times[-1] <= 12 * times[0] and usage.peak_bytes < 2e9 and size < 5e6
            verdict = format_verdict("12x the time, 2 GB, 5 MB", is_met) if n == 1_000_000 else ""
            sizes = [f"{usage.peak_bytes / 1e9:.2f} GB", f"{size / 1e6:.1f} MB"]
            print_row(f"{n:,} rows", format_duration(usage.seconds), *sizes, verdict)


def time_kinds() -> None:
    """With its figures, and with reading the data."""
    sizes = (200, 200_000)
    print_heading(
        "kind, one run", *(f"{via}, {n:,} rows" for n in sizes for via in ("command", "Python"))
    )
    with make_temporary_directory() as directory:
        for n in sizes:
            write_data(directory / f"{n}.csv", n)
        for number, (kind, options) in enumerate(KINDS.items()):
            steps = _FIT * ("fit" in options) + f"step: {{kind: {kind}, {options}}}\n"
            if "small" in options:
                steps += "small: {kind: regression, formula: score ~ hours, draw: []}\n"
            cells = []
            for n in sizes:
                spec = directory / f"{kind}{n}.yml"
                spec.write_text(f"dataset: {n}.csv\nsteps:\n{textwrap.indent(steps, '  ')}")
                if not number:
                    # So that Python is timed with its libraries loaded.
                    lecturekit.run(spec), lecturekit.run(spec)
                cells.append(run_command(LECTUREKIT, "run", spec, cwd=directory).seconds)
                cells.append(measure_seconds(lambda spec=spec: lecturekit.run(spec)))
            print_row(f"`{kind}`", *map(format_duration, cells))
