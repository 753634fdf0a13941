"""The sentences, tables and figures of `regression`."""

import re

import numpy as np
import pandas as pd
import pytest
from harness import PUBLISHED, collect_text
from modelling import get_column, make_regression_step, run_regression, run_steps

from lecturekit.errors import UnsupportedDataError, UserError

ALL_FIGURES = ["fit", "residuals", "error_curves"]
rng = np.random.default_rng(5)
x = rng.uniform(10, 20, 90)
DATA = pd.DataFrame({"x": x, "y": 50 - 2 * x + rng.normal(size=90), "g": list("abc") * 30})
DATA["k"], DATA["who"] = rng.poisson(x / 4), [f"s{i // 3}" for i in range(90)]


def test_simple_model_sentences_and_equations():
    fit = run_regression("duke_forest", "price ~ area", draw=ALL_FIGURES)
    assert [row[1:4] for row in fit.tables["coefficients"].cells] == [
        ["116,652.33", "53,302.46", "2.19"],
        ["159.48", "18.17", "8.78"],
    ]
    assert fit.text["reading"] == (
        "For each additional square foot of floor area, the model estimates mean sale price to be "
        "$159.48 higher."
    )
    assert "between $123.41 and $195.55 per square foot" in fit.text["interval"]
    assert "far outside the data" in fit.values["intercept"]["reading"]
    assert fit.equations["std_error_formula"].tex.endswith(r"{943.21 \times \sqrt{97}} = 18.17")
    assert list(fit.figures) == ALL_FIGURES and "constant spread" in fit.notes[0]


def test_two_level_predictor_is_difference():
    fit = run_regression("insurance", "charges ~ smoker", draw=ALL_FIGURES)
    assert str(fit.values["terms"]["smoker"]["estimate"]) == "$23,616" and fit.values["two_level"]
    assert "(“smoker” minus “non-smoker”)" in fit.text["interval"]
    assert not fit.values["intercept"]["extrapolated"]


def test_no_intercept_fit_matches_published_summary():
    fit = run_regression("insurance", 'charges ~ 0 + I(smoker == "yes")')
    names = {"r2": "r_squared", "adj_r2": "adj_r_squared", "f": "f_statistic", "f_df": "df_model"}
    values = fit.values | fit.values["focal"] | {"loglik": fit.values["log_likelihood"]}
    published = [e for e in PUBLISHED["entries"] if e.get("model") == "charges ~ 0 + smoker01"]
    assert len(published) > 20
    for entry in published:
        actual = values[names.get(entry["quantity"], entry["quantity"])]
        assert abs(actual - float(entry["printed"])) <= entry["atol"] * 1.001, entry
    assert "not a difference between groups" in fit.text["reading"]
    assert "about the mean, R² is 0.234" in collect_text(fit)


@pytest.mark.parametrize(
    ("formula", "options", "term", "expected"),
    [
        ("charges ~ age + bmi * smoker", {}, "bmi", "$7.11 higher, when smoking status is “non-"),
        (
            "charges ~ age + bmi * smoker",
            {},
            "smoker",
            "body mass index is 0 kg/m², with the other",
        ),
        (
            "charges ~ age + bmi * smoker",
            {},
            "bmi:smoker",
            "of body mass index to be $1,431 higher",
        ),
        ("log(charges) ~ smoker", {}, "smoker", "geometric mean of medical cost to be 4.55 times"),
        ("charges ~ age + I(age^2)", {}, "age", "cannot be read one at a time"),
        ("charges ~ 0 + smoker", {}, "smokerno", "mean medical cost to be $8,434."),
        ("smoker ~ sex", {"family": "binomial"}, "sex", "to be 1.46 times as high (46.3% higher)"),
        ("smoker ~ sex", {}, "sex", "6.15 percentage points higher"),
    ],
)
def test_readings(formula, options, term, expected):
    fit = run_regression("insurance", formula, draw=[], **options)
    assert expected in fit.values["terms"][term]["reading"]


@pytest.mark.parametrize("log", ["log", "log2", "log10"])
def test_power_law_reading_is_independent_of_base(log):
    data = {"x": x, "y": x**2 * np.exp(rng.normal(0, 1e-5, 90))}
    reading = run_regression(data, f"{log}(y) ~ log10(x)").text["reading"]
    assert "10% increase in x" in reading and "(21% higher)" in reading


def test_negative_tiny_and_insignificant_slopes():
    assert " lower." in run_regression(DATA, "y ~ x").text["reading"]
    tiny = run_regression({"x": x * 1e4, "y": 0.3 * x + np.sin(x * 99) / 1e3}, "y ~ x")
    assert "0.0000300 higher" in tiny.text["reading"]
    flat = run_regression(DATA, "x ~ g", term="gc")
    assert not flat.values["significant"] and "do not reject" in flat.text["conclusion"]


def test_rounding_error_is_not_reported_as_effect():
    equal = run_regression({"g": list("aaabbb"), "y": [0.1, 0.2, 0.7, 0.7, 0.1, 0.2]}, "y ~ g")
    assert "to be the same" in equal.text["reading"]
    constant = run_regression(
        {"g": list("aaabbb"), "y": [0.1, 0.1, 0.1, 0.7, 0.1, 0.2]}, "y ~ g", robust="hc3"
    )
    assert constant.values["intercept"]["p_value"] is None


def test_exact_fit_has_coefficients_but_no_tests():
    fit = run_regression(
        {"x": range(9), "y": [1 + 0.1 * i for i in range(9)]}, "y ~ x", draw=ALL_FIGURES
    )
    slope = fit.values["slope"]
    assert (slope["estimate"], slope["std_error"], slope["p_value"]) == (
        pytest.approx(0.1),
        0,
        None,
    )
    assert fit.values["r_squared"] == 1 and fit.values["aic"] is None and "exact" in fit.notes[0]


def test_console_prints_statsmodels_summary():
    console = run_regression("insurance", "charges ~ age + smoker", draw=[]).console
    assert "OLS Regression Results" in console and "Time:" not in console
    assert re.search(r"^smoker\[T.yes\] +2.386e\+04 +433.488 ", console, re.MULTILINE)


def test_clustered_errors_ignore_duplicated_rows():
    independent = DATA.assign(who=[f"s{i}" for i in range(90)])
    fit = run_regression(pd.concat([independent] * 3), "y ~ x", about={"id": "who"})
    unclustered = run_regression(independent, "y ~ x", robust="hc3").values["slope"]["std_error"]
    assert fit.values["slope"]["std_error"] == pytest.approx(unclustered, rel=0.05)
    assert fit.values["df"] == 89 and "cluster-robust" in fit.notes[0]
    with pytest.raises(UnsupportedDataError, match="only one value of who"):
        run_regression(DATA.assign(g=["a"] * 3 + ["b"] * 87), "y ~ g", about={"id": "who"})


def test_factor_of_ids_matches_paired_test():
    data = DATA[DATA.g != "c"]
    fit = run_regression(data, "y ~ g + factor(who)", about={"id": "who"})
    differences = data.y.to_numpy()[1::2] - data.y.to_numpy()[::2]
    assert fit.values["focal"]["std_error"] == pytest.approx(differences.std(ddof=1) / np.sqrt(30))


@pytest.mark.parametrize("options", [{}, {"figure": {"x_log": True}}])
def test_caption_names_log_axis_once(options):
    caption = run_regression(DATA, "y ~ log(x)", **options).figures["fit"].caption
    assert caption.count("The horizontal axis is logarithmic.") == 1


def test_error_curves_keep_their_size_on_log_axis():
    step = make_regression_step("log(price) ~ log(area)", draw="error_curves")
    chart = run_steps("duke_forest", fit=step).findings["fit"].figures["error_curves"]
    curves = chart.find_part("geom_path").args[1]
    assert np.ptp((curves.outline / curves.x).groupby(curves.x).max()) < 1e-9


def test_fit_is_invariant_to_row_order_and_units():
    def get_statistic(data, name):
        return get_column(run_regression(data, "y ~ x * g", robust="hc3"), "coefficients", name)

    changed = DATA.sample(frac=1, random_state=1).assign(x=lambda d: d.x * 1e9)
    assert get_statistic(changed, "p_value") == pytest.approx(get_statistic(DATA, "p_value"))
    assert get_statistic(changed, "estimate")["x"] * 1e9 == pytest.approx(
        get_statistic(DATA, "estimate")["x"]
    )


def test_ordinal_response_states_its_assumption():
    about = {"columns": {"g": {"type": "ordinal", "levels": ["c", "b", "a"]}}}
    assert "equally spaced" in run_regression(DATA, "g ~ x", about=about).notes[0]


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("g ~ x", {"family": "binomial"}, "3 categories"),
        ("y ~ x", {"family": "binomial"}, "two outcomes"),
        ("y ~ x", {"family": "poisson"}, "for counts"),
        ("k ~ x", {"family": "gamma"}, "above 0"),
        ("y ~ x", {"link": "logit"}, "identity, log or inverse"),
        ("y ~ g", {"term": "g"}, "several coefficients"),
        ("y ~ x + g", {"draw": "error_curves"}, "one predictor"),
        ("y ~ I(x == max(x))", {"robust": "hc3"}, "one row alone"),
    ],
)
def test_invalid_options_are_rejected(formula, options, message):
    with pytest.raises(UserError, match=message):
        run_regression(DATA, formula, **options)
