import functools

import numpy as np
import pandas as pd
import pytest
from listing_runner import LANGUAGES, check_listings
from model_samples import AWKWARD, DATA, run_on_models, x
from modelling import make_regression_step

from lecturekit.errors import UnsupportedDataError, UserError


def run_validation(data, models, **options):
    return run_on_models(data, "cross_validation", models, **options)["result"]


def test_leave_one_out_gives_press_statistic():
    sample = DATA.head(25)
    result = run_validation(sample, ["y ~ x"], folds=25)
    X = np.column_stack([np.ones(25), sample.x])
    hat = X @ np.linalg.pinv(X)
    press = (sample.y - hat @ sample.y) / (1 - np.diag(hat))
    assert result.values["rmse"] == pytest.approx(np.sqrt(np.mean(press**2)))


def test_high_degrees_overfit():
    result = run_validation(DATA.head(25), ["y ~ x"], degrees=12)
    training = [each["training_rmse"] for each in result.values["models"].values()]
    assert result.values["overfits"] and training == sorted(training, reverse=True)


def test_holdout_ranks_classifiers():
    models = [make_regression_step(f"won ~ {right}", family="binomial") for right in ("z", "x")]
    result = run_validation(DATA, models, holdout=0.4)
    assert (result.values["best"], result.values["tested"]) == ("m1", 80)
    assert result.values["auc"] > 0.9 > 0.7 > result.values["models"]["m0"]["auc"]


def test_folds_keep_clusters_whole():
    data = pd.concat([DATA.head(20).assign(person=list("abcdefghijklmnopqrst"))] * 5)
    unclustered = run_validation(data, ["y ~ poly(x, 8)"]).values["rmse"]
    assert (
        run_validation(data, ["y ~ poly(x, 8)"], about={"id": "person"}).values["rmse"]
        > 1.3 * unclustered
    )


def test_rare_level_in_one_fold_is_noted():
    data = DATA.assign(g=["a"] + ["b", "c"] * 99 + ["d"])
    result = run_validation(data, ["y ~ x + g"])
    assert "rare level" in result.notes[0] and result.values["rmse"] < 1.2


def test_different_responses_and_excess_folds_are_rejected():
    with pytest.raises(UserError, match="different responses"):
        run_validation(DATA, ["x ~ y", "log(x) ~ y"])
    with pytest.raises(UnsupportedDataError, match="cannot fill 10 folds"):
        run_validation(DATA.head(8), ["y ~ x"], folds=10)


SAMPLE = AWKWARD.assign(
    degree=AWKWARD.x, rare=np.where(x[:48] == x[:48].min(), "a", ["b", "c"] * 24)
)
CLASSIFIERS = [make_regression_step(f"passed ~ {terms}", family="binomial") for terms in ("g", "x")]
CLUSTERS = {"about": {"id": "person"}}
POISSON = make_regression_step("visits ~ rare + offset(log(x))", family="poisson")
# With one fold for each unit, R's split is the engine's.
LISTING_CASES = {
    "folds": (
        ["y ~ `Dose (mg)`", make_regression_step("y ~ x + g + z", where="x > 2")],
        {"folds": 3},
    ),
    "holdout": (["y ~ x"], {"holdout": 0.5}),
    "degrees": (["y ~ degree"], {"degrees": 3, "folds": 3}),
    "two_families": (
        ["visits ~ x", make_regression_step("visits ~ x", family="poisson")],
        {"folds": 3},
    ),
    "stratified_holdout": (CLASSIFIERS, {"holdout": 0.5}),
    "each_cluster": (["y ~ z + offset(x)", "y ~ x"], {"folds": 12, **CLUSTERS}),
    "each_cluster_classified": (CLASSIFIERS, {"folds": 12, **CLUSTERS}),
    "each_row_rare_level": (
        [make_regression_step("y ~ x + rare", where="x < 3")],
        {"folds": int((x[:48] < 3).sum())},
    ),
    "rare_level_poisson": ([POISSON], {"folds": 3}),
}


@functools.cache
def run_listing_case(name):
    models, options = LISTING_CASES[name]
    return run_on_models(SAMPLE, "cross_validation", models, **options)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_CASES)
def test_listings_give_scores_and_curves(name, language):
    results = run_listing_case(name)
    result, charts = results["result"], results.findings["result"].figures
    hidden = ["coefficients", "training_mae", "training_accuracy", "training_auc"]
    coordinates = {"errors": {"y": charts["errors"].data["value"]}}
    if "roc" in charts:
        hidden.append("mae")
        coordinates["roc"] = {"x": charts["roc"].data["false"], "y": charts["roc"].data["true"]}
    check_listings(
        result,
        results.datasets,
        language,
        values=["rmse", "training_rmse"],
        hidden={"scores": hidden},
        coordinates=coordinates,
        monte_carlo={"rel": 1e-5} if name.startswith("each_") else {"rel": 0.3, "abs": 0.1},
    )
