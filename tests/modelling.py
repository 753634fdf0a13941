"""Helpers that build and run specs of regression models."""

import re

import pandas as pd
import pytest
from harness import ROOT, run_spec


def make_regression_step(formula, **options):
    """Return the spec of a `regression` step."""
    return {"kind": "regression", "formula": formula, **options}


def run_steps(data, *, about=None, **steps):
    """Run `steps` on a frame with the config `about`, or on the shipped data set named `data`."""
    if isinstance(data, str):
        return run_spec({"dataset": data, "steps": steps})
    dataset = {"file": "data.csv", **(about or {})}
    return run_spec({"dataset": dataset, "steps": steps}, pd.DataFrame(data))


def run_regression(data, formula, *, about=None, **options):
    """Return the result of one `regression` step."""
    return run_steps(data, about=about, fit=make_regression_step(formula, **options))["fit"]


def run_reference_steps(entry, **steps):
    """Run `steps` on the file of the reference `entry`. With no config, levels sort as in R."""
    dataset = {"file": str(ROOT / "data" / entry["data"]), "share": True}
    return run_spec({"dataset": dataset, "steps": steps})


def find_formulas(entry):
    """Return the formulas in the R call of the reference `entry`."""
    return re.findall(r"lm\((.+? ~ .+?), (?:d|binomial|poisson|Gamma)", entry["call"])


def get_column(result, table, name, key="term"):
    """Return the column `name` of a table as a dict, indexed by the column `key`."""
    return {str(row[key]): row[name] for row in result.tables[table].rows}


def make_approx(expected, entry):
    """Return `expected` with the relative tolerance of the reference `entry`."""
    return pytest.approx(expected, rel=entry["rtol"], abs=1e-300)
