"""What the tests of the classical tests share."""

import numpy as np
import pandas as pd
import pytest
from harness import R, run_spec

SCALE = ["never", "rarely", "sometimes", "often", "always"]
SURVEY = {
    "file": "data.csv",
    "columns": {
        "use": {"type": "ordinal", "levels": SCALE},
        "time": {"levels": ["pre", "mid", "post"]},
    },
}


def make_students(seed=1):
    """Twelve students in two arms, each seen three times."""
    rng = np.random.default_rng(seed)
    columns = {
        "student": np.repeat([f"s{i}" for i in range(12)], 3),
        "time": ["pre", "mid", "post"] * 12,
        "arm": np.repeat(["control", "new"], 18),
        "score": (np.repeat(rng.normal(60, 8, 12), 3) + rng.normal(0, 3, 36)).round(4),
        "use": rng.choice(SCALE, 36),
        "passed": rng.choice(["no", "yes"], 36),
    }
    return pd.DataFrame(columns)


def run_test_step(kind, dataset=None, frame=None, *, earlier=None, **options):
    spec = {"steps": {**(earlier or {}), "tested": {"kind": kind, **options}}}
    return run_spec(spec | ({"dataset": dataset} if dataset else {}), frame)["tested"]


def assert_as_in_r(values, entry, *, atol=1e-300):
    for name, expected in R[entry]["values"].items():
        assert values[name] == pytest.approx(expected, rel=R[entry]["rtol"], abs=atol), name
