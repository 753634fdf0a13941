"""Data and a runner that the tests of `bootstrap` and `permutation` share."""

import numpy as np
import pandas as pd
from harness import run_spec

SHARED = {"file": "data.csv", "share": True}
CLUSTERED = SHARED | {"id": "student"}


def run_step(kind, frame=None, *, dataset=None, fit=None, **options):
    """Run the step `step`, on the regression with the options `fit` if those are given."""
    steps = {"fit": {"kind": "regression", **fit}} if fit else {}
    steps["step"] = {"kind": kind, **({"model": "fit"} if fit else {}), **options}
    dataset = dataset or ("duke_forest" if frame is None else SHARED)
    return run_spec({"dataset": dataset, "steps": steps}, frame)


def make_marks():
    """Return two rows for each of 20 students, with ties, a gap and an awkward column name."""
    rng = np.random.default_rng(2)
    hours, student = rng.uniform(1, 9, 40).round(2), np.tile(np.arange(20), 2)
    return pd.DataFrame(
        {
            "student": student,
            "term": np.repeat(["autumn", "spring"], 20),
            "school": np.where(student % 2, "north", "south"),
            "hours": hours,
            "Mark (%)": (50 + 2 * hours + rng.normal(0, 8, 40)).round(1),
            "quiz": [None, *(hours[1:] / 2 + rng.integers(1, 6, 39)).round()],
            "passed": np.where(hours + rng.normal(0, 6, 40) > 5, "yes", "no"),
            "absences": rng.poisson(3, 40),
        }
    )
