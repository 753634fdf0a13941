import functools

import numpy as np
import pandas as pd
import pytest
from listing_runner import LANGUAGES, check_listings
from model_samples import AWKWARD, DATA, noise, run_on_models, x
from modelling import make_regression_step

from lecturekit.kinds.diagnostics.figures import build_row_labels
from lecturekit.stats.models import diagnostics


def run_diagnostics(data, formula, about=None):
    return run_on_models(data, "diagnostics", [formula], about=about)["result"]


@pytest.mark.parametrize(
    ("changes", "violations"),
    [
        ({}, set()),
        ({"y": (x - 3) ** 2 / 8 + noise}, {"linear"}),
        ({"y": x + np.clip(noise, -1.5, 1.5) * (x + 3)}, {"constant_variance"}),
        ({"y": x + np.abs(noise)}, {"normal_residuals"}),
        ({"y": x + noise + np.roll(noise, 1)}, {"independent"}),
        ({"z": x + DATA.z / 5}, {"collinear"}),
        ({"z": [25, *DATA.z[1:]], "y": [x[0] + 5, *DATA.y[1:]]}, {"influential"}),
    ],
)
def test_each_violation_changes_only_its_verdict(changes, violations):
    values = run_diagnostics(DATA.assign(**changes), "y ~ x + z").values
    verdicts = ("linear", "constant_variance", "normal_residuals", "independent")
    failed = {name for name in verdicts if not values[name]}
    assert failed | {name for name in ("collinear", "influential") if values[name]} == violations


def test_variance_check_ignores_significant_but_small_effect():
    rng = np.random.default_rng(1)
    predictor = rng.uniform(0, 1, 20_000)
    data = {"x": predictor, "y": predictor + rng.normal(size=20_000) * (1 + 0.15 * predictor)}
    result = run_diagnostics(data, "y ~ x")
    assert result.values["breusch_pagan"]["p_value"] < 0.001 and result.values["constant_variance"]
    assert "only by a factor of about 1.06" in result.text["variance"]


def test_normality_check_rejects_trimodal_residuals():
    modes = np.tile([-1, 0, 0, 0, 0, 1], 34)[:200] * 9
    values = run_diagnostics(DATA.assign(y=x + noise + modes), "y ~ x").values
    assert abs(values["skew"]) < 0.5 and abs(values["kurtosis"] - 3) < 1
    assert not values["normal_residuals"]


def test_independence_sentence_allows_for_clustered_errors():
    data = DATA.assign(person=np.arange(200) // 10, y=x + noise + 3 * noise[:20].repeat(10))
    result = run_diagnostics(data, "y ~ x", about={"id": "person"})
    assert "cluster-robust standard errors allow for that" in result.text["independence"]


def test_row_labels_merge_coincident_points():
    points = pd.DataFrame({"leverage": [0.5, 0.1, 0.5], "standardised": [2, -1, 2.01]})
    labels = build_row_labels(points.assign(row=[7, 8, 9]), points)
    assert list(labels["label"]) == ["7, 9", "8"]


def test_missing_intercept_is_neither_curvature_nor_dependence():
    result = run_diagnostics("insurance", 'charges ~ 0 + I(smoker == "yes")')
    assert "leave out the intercept" in result.text["linearity"] and result.values["independent"]


@pytest.mark.parametrize("is_shared", [True, False])
def test_row_numbers_reach_templates_only_for_shared_data(is_shared):
    result = run_diagnostics(DATA, "y ~ x", {"share": is_shared})
    assert ("most_influential_row" in result.values) == is_shared
    assert ("row" in result.tables["influence"].rows[0]) == is_shared


LISTING_CASES = {
    "simple": (make_regression_step("y ~ x + z"), {"share": True}),
    "factors": (
        make_regression_step("y ~ `Dose (mg)` + site + z", where="x > 2"),
        {"id": "person"},
    ),
    "offset": (make_regression_step("y ~ z + offset(x)"), None),
    "no_intercept": (make_regression_step("y ~ 0 + x"), None),
    "cell_means": (make_regression_step("y ~ 0 + site + x"), None),
    "unit_leverage": (make_regression_step("y ~ x + I(x == max(x))"), None),
    "poisson": (make_regression_step("visits ~ site + z + offset(log(x))", family="poisson"), None),
    "probit": (make_regression_step("passed ~ x + z", family="binomial", link="probit"), None),
}


@functools.cache
def run_listing_case(name):
    model, about = LISTING_CASES[name]
    return run_on_models(AWKWARD, "diagnostics", [model], about=about)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", LISTING_CASES)
def test_listings_reproduce_tests_measures_and_points(name, language):
    results = run_listing_case(name)
    result, charts = results["result"], results.findings["result"].figures
    is_linear = "qq" in charts
    coordinates = {key: dict(chart.data) for key, chart in charts.items()}
    points = coordinates["influence"]
    coordinates["influence"] = {"x": points["leverage"], "y": points["standardised"]}
    values = [
        f"{key}.p_value" for key in ("reset", "breusch_pagan", "shapiro") if key in result.values
    ]
    # statsmodels has no p-value for the Durbin–Watson statistic.
    hidden = {
        "checks": ["p_value"] if is_linear and language != "r" else [],
        "vif": ["df"],
        "influence": ["row", *["standardised"] * is_linear],
    }
    check_listings(
        result,
        results.datasets,
        language,
        values=values,
        hidden=hidden,
        coordinates=coordinates,
        # R's glm stops earlier than the engine.
        monte_carlo=None if is_linear else {"rel": 1e-3, "abs": 1e-4},
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_listing_uses_jarque_bera_beyond_the_range_of_shapiro(language):
    columns = np.random.default_rng(2).normal(size=(2, 5001))
    results = run_on_models(dict(zip("xy", columns, strict=True)), "diagnostics", ["y ~ x"])
    values = ["jarque_bera.statistic", "jarque_bera.p_value", "durbin_watson"]
    check_listings(results["result"], results.datasets, language, values=values, only=["step"])


@pytest.mark.parametrize("language", LANGUAGES)
def test_listing_tests_an_ill_conditioned_model(language):
    data = AWKWARD.assign(year=1970 + np.arange(48))
    results = run_on_models(data, "diagnostics", ["y ~ year + I(year^2) + I(year^3)"])
    values = ["reset.statistic", "breusch_pagan.statistic", "durbin_watson"]
    check_listings(results["result"], results.datasets, language, values=values, only=["step"])


@pytest.mark.parametrize("rounding_error", [0, 1e-12, -1e-12])
def test_tied_cooks_distances_are_ordered_by_row(rounding_error):
    # By symmetry, rows 1, 2, 11 and 12 have the same Cook's distance.
    predictor = np.repeat([-9, -2, -1, 1, 2, 9], 2)
    errors = np.tile([1, -1], 6) * np.where(abs(predictor) == 9, 5, 0.1)
    errors[-1] += rounding_error
    data = {"x": predictor, "y": 0.3 * predictor + errors}
    steps = run_on_models(data, "diagnostics", ["y ~ x"], about={"share": True})
    result, chart = steps["result"], steps.findings["result"].figures["influence"]
    assert result.values["most_influential_row"] == 1 and "in row 1." in result.text["influence"]
    assert [row["row"] for row in result.tables["influence"].rows[:3]] == [1, 2, 11]
    labels = chart.find_part("geom_text").args[1]["label"]
    assert set(", ".join(labels).split(", ")) == {"1", "2", "11"}


def test_residual_mean_explains_low_durbin_watson_statistic():
    result = run_diagnostics(DATA.assign(x=x - x.mean(), y=x + noise + 20), "y ~ 0 + x")
    assert "do not average 0" in result.text["independence"]


@pytest.mark.parametrize(
    ("formula", "shift", "statistic"),
    [("y ~ x", 20, 1.59), ("y ~ 0 + x", 0, 1.59), ("y ~ 0 + x", 20, 2.41)],
)
def test_residual_mean_is_not_cited_if_zero_or_statistic_is_high(
    monkeypatch, formula, shift, statistic
):
    # Real data gives such a result only through floating-point error at the threshold.
    test = diagnostics.DiagnosticTest(statistic, 198, 0.001, 0.2)
    monkeypatch.setattr(diagnostics, "run_durbin_watson_test", lambda *_: test)
    data = DATA.assign(x=x - x.mean(), y=DATA.y - DATA.y.mean() + shift)
    assert "no clear, sizeable link" in run_diagnostics(data, formula).text["independence"]
