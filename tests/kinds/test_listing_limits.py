"""Listings stay short and faithful on data with awkward names, scores, clusters and facets."""

import numpy as np
import pandas as pd
import pytest
from harness import run_spec
from listing_runner import LANGUAGES, MAX_BODY_LINES, check_listings

LEVELS = ["never", "sometimes", "often", "always"]
COLUMNS = {
    "out come": {"success": "cured"},
    "rating": {"type": "ordinal", "levels": LEVELS, "scores": [0, 1, 3, 7]},
}
LINEAR = {"kind": "regression", "formula": "rating ~ np", "draw": []}


def run_steps(dataset=None, **steps):
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(
        {
            "np": rng.uniform(1, 9, 60).round(1),
            "fit": rng.poisson(4, 60),
            "out come": rng.choice(["cured", "ill"], 60),
            "rating": rng.choice(LEVELS, 60),
            # The name that a listing would prefer for the scores.
            "rating_scores": np.resize(["a", "b"], 60),
            "site": rng.choice(["north", "south"], 60),
            "rare": ["a"] * 56 + ["b"] * 4,
            "patient": np.repeat(range(20), 3),
        }
    )
    frame.loc[56:, "out come"] = ["cured", "ill"] * 2
    frame.loc[0, "np"] = np.nan
    dataset = {"file": "data.csv", "share": True, "columns": COLUMNS, **(dataset or {})}
    return run_spec({"dataset": dataset, "steps": steps}, frame)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    ("step", "figure"),
    [
        ({"kind": "diagnostics", "model": "model"}, "residuals"),
        ({"kind": "diagnostics", "model": "model"}, "influence"),
        ({"kind": "t_test", "column": "np", "paired_with": "fit"}, "groups"),
        ({"kind": "rank_test", "column": "rating", "by": "rating_scores"}, "groups"),
        ({"kind": "rank_test", "column": "rating", "mu": 2}, "groups"),
    ],
)
def test_facet_reaches_derived_frame(step, figure, language):
    results = run_steps(model=LINEAR, step=step | {"figures": {figure: {"facet": "site"}}})
    name = f"figures.{figure}"
    output = check_listings(results["step"], results.datasets, language, only=[name])[name]
    listing = results["step"].figures[figure].listing
    assert output.layers
    assert "facet_wrap" in listing["r" if language == "r" else "python"].body


@pytest.mark.parametrize("language", LANGUAGES)
def test_long_score_table_is_bound_once(language):
    results = run_steps(model=LINEAR)
    step = results["model"]
    check_listings(step, results.datasets, language, values=["terms.np.estimate"], only=["step"])
    assert step.listing.python.body.startswith('rating_scores_ = {"never": 0,')


@pytest.mark.parametrize("language", LANGUAGES)
def test_histogram_grid_has_handout_bins(language):
    results = run_steps(step={"kind": "plot", "columns": ["np", "fit"]})
    bins = results.findings["step"].figures["plot"].data
    coordinates = {"plot": {"xmin": bins["left"], "xmax": bins["right"], "count": bins["count"]}}
    check_listings(results["step"], results.datasets, language, coordinates=coordinates)


def test_clustered_probit_uses_public_arguments():
    model = {"formula": "`out come` ~ np", "family": "binomial", "link": "probit"}
    results = run_steps({"id": "patient"}, model={"kind": "regression", **model})
    step = results["model"]
    check_listings(step, results.datasets, "python", values=["terms.np.std_error"])
    assert "._results" not in step.listing.python.body


def test_guarded_bca_bootstrap_is_within_line_limit():
    model = {"formula": "`out come` ~ np + rare", "family": "binomial", "draw": []}
    step = run_steps(
        model={"kind": "regression", **model},
        step={"kind": "bootstrap", "model": "model", "reps": 200, "methods": ["bca", "se"]},
    )["step"]
    assert "fit_convergent(" in step.listing.python.body
    for item in [step, *step.tables.values(), *step.figures.values()]:
        for program in (item.listing.python, item.listing.r):
            assert len(program.body.split("\n")) <= MAX_BODY_LINES, program.body
