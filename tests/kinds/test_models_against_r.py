"""Every reference value from R that concerns a regression model."""

import pytest
from harness import R
from modelling import (
    find_formulas,
    get_column,
    make_approx,
    make_regression_step,
    run_reference_steps,
)

NAMES = {"r2": "r_squared", "adj_r2": "adj_r_squared", "f": "f_statistic", "f_df": "df_model"}
NAMES |= {"loglik": "log_likelihood", "aic_r": "aic", "bic_r": "bic"}
NAMES |= {"wald_low": "conf_low", "wald_high": "conf_high"}


def parametrize_entries(*kinds):
    keys = [key for key, e in R.items() if e["kind"] in kinds and key != "duke_aliased"]
    return pytest.mark.parametrize("entry", [R[key] for key in keys], ids=keys)


def make_model_step(entry, index=0):
    call, options = entry["call"], {"draw": []}
    for family in ("binomial", "poisson", "Gamma"):
        options |= {"family": family.lower()} if family in call else {}
    options |= {"link": "log"} if "'log'" in call else {}
    options |= {"robust": "hc3"} if "HC3" in call else {}
    return make_regression_step(find_formulas(entry)[index], **options)


def run_diagnostics(entry):
    return run_reference_steps(
        entry, fit=make_model_step(entry), it={"kind": "diagnostics", "model": "fit"}
    )["it"]


@parametrize_entries("lm", "glm", "robust")
def test_fits(entry):
    fit = run_reference_steps(entry, fit=make_model_step(entry))["fit"]
    for name, expected in entry["values"].items():
        key = NAMES.get(name, name)
        if isinstance(expected, dict):
            actual = get_column(fit, "coefficients", key)
            assert list(actual) == list(expected)
            # A far tail magnifies the last digits of its statistic.
            tolerance = {"rtol": entry["rtol"] * 100} if name == "p_value" else entry
            assert actual == make_approx(expected, tolerance), name
        else:
            assert fit.values[key] == make_approx(expected, entry), name


@parametrize_entries("predict", "predict_response")
def test_predictions(entry):
    at = {
        "duke_forest.csv": {"area": [1000, 2800, 5000]},
        "insurance.csv": [
            {"age": 30, "bmi": 25, "smoker": "no"},
            {"age": 50, "bmi": 35, "smoker": "yes"},
        ],
        "titanic.csv": {"pclass": [1, 3], "sex": ["female", "male"]},
    }[entry["data"]]
    results = run_reference_steps(
        entry, fit=make_model_step(entry), it={"kind": "predict", "model": "fit", "at": at}
    )
    prefix = "pred" if entry["id"].endswith("prediction") else "conf"
    names = {"fit": "estimate", "low": f"{prefix}_low", "high": f"{prefix}_high"}
    for name, expected in entry["values"].items():
        actual = [case[names.get(name, name)] for case in results["it"].values["cases"]]
        assert actual == make_approx(list(expected.values()), entry)


@parametrize_entries("influence")
def test_influence(entry):
    result = run_diagnostics(entry)
    for name, expected in entry["values"].items():
        actual = get_column(result, "influence", name.replace("rstudent", "studentised"), "row")
        assert {row: actual[row] for row in expected} == make_approx(expected, entry)


@pytest.mark.parametrize("test", ["breusch_pagan", "shapiro"])
@pytest.mark.parametrize("model", ["duke_simple", "insurance_multiple"])
def test_residual_tests(model, test):
    entry = R[f"{model}_{test}"]
    assert run_diagnostics(entry).values[test] == make_approx(entry["values"], entry)


@parametrize_entries("vif")
def test_variance_inflation(entry):
    result = run_diagnostics(entry)
    for name, expected in entry["values"].items():
        key = {"gvif": "vif", "gvif_adjusted": "se_factor"}.get(name, name)
        assert get_column(result, "vif", key) == make_approx(expected, entry)


@parametrize_entries("nested", "lr_test")
def test_nested_models(entry):
    models = {"small": make_model_step(entry), "large": make_model_step(entry, 1)}
    values = run_reference_steps(entry, **models, it={"kind": "compare", "models": list(models)})[
        "it"
    ].values
    values["rss"] = {name: each.get("rss") for name, each in values["models"].items()}
    for name, expected in entry["values"].items():
        assert values[name] == make_approx(expected, entry)
