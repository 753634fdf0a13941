"""Inputs on which the usual libraries give a wrong answer without a warning."""

import numpy as np
import pandas as pd
import pytest
from harness import collect_text
from modelling import get_column, make_regression_step, run_regression, run_steps

from lecturekit.errors import UnsupportedDataError, UserError

rng = np.random.default_rng(11)
x = rng.uniform(1, 9, 60).round(3)
DATA = pd.DataFrame(
    {"x": x, "y": (2 + 3 * x + rng.normal(size=60)).round(3), "g": list("abc") * 20}
)
IS_SUCCESS = x + rng.normal(0, 2, 60) > 5


def get_estimates(fit):
    return get_column(fit, "coefficients", "estimate")


@pytest.mark.parametrize(("no", "yes"), [("no", "yes"), (False, True), (1, 2)])
def test_second_outcome_is_modelled_and_named(no, yes):
    expected = get_estimates(
        run_regression(DATA.assign(won=IS_SUCCESS * 1), "won ~ x", family="binomial")
    )
    data = DATA.assign(won=np.where(IS_SUCCESS, yes, no))
    fit = run_regression(data, "won ~ x", family="binomial")
    assert get_estimates(fit) == pytest.approx(expected) and expected["x"] > 0
    assert str(yes) in fit.text["event"] and fit.text["event"] in fit.text["reading"]
    other = run_regression(data, "won ~ x", family="binomial", success=str(no))
    assert get_estimates(other)["x"] == pytest.approx(-expected["x"])


def test_integer_powers_do_not_overflow():
    k = np.arange(1, 13) * 400_000
    fit = run_regression({"k": k, "y": 2 * (k / 1e6) ** 3 + [1, -1] * 6}, "y ~ I(k^3)")
    assert get_estimates(fit)["I(k^3)"] == pytest.approx(2e-18, rel=0.01, abs=0)


@pytest.mark.parametrize("name", ["my var", "Sepal.Length", "class", "µg", "2020", "C", 'a"b\\'])
def test_column_names_need_not_be_identifiers(name):
    quoted = "`" + name.replace("\\", "\\\\") + "`"
    fit = run_regression(DATA.rename(columns={"x": name}), f"y ~ {quoted}")
    assert fit.values["terms"][name]["estimate"] == pytest.approx(np.polyfit(x, DATA.y, 1)[0])


def test_cubic_in_calendar_years_keeps_its_digits_and_degrees_of_freedom():
    t = np.arange(-15.0, 15)
    data = {"year": t + 2005, "y": 0.01 * t**3 - t + np.sin(t * 7)}
    raw = run_regression(data, "y ~ year + I(year^2) + I(year^3)")
    assert (raw.values["df_model"], raw.values["df_resid"]) == (3, 26)
    assert get_estimates(raw)["I(year^3)"] == pytest.approx(
        np.polyfit(t, data["y"], 3)[0], rel=1e-9
    )


@pytest.mark.parametrize(
    ("data", "formula", "message"),
    [
        (DATA, "y ~ x + I(2 * x)", r"perfectly collinear: “2 . [Xx]” is .* of “X”"),
        (DATA.assign(c=5), "y ~ x + c", r"“C” .* same value in every row"),
        (
            DATA.assign(h=list("uuuvvu") * 10),
            "y ~ g * h",
            r"no row where g is “c” and h is “v”",
        ),
        (DATA.assign(g="a"), "y ~ x + g", "only one level of g"),
        (DATA.head(3), "y ~ x + I(x^2)", "3 coefficients but only 3"),
        (DATA.assign(y=4), "y ~ x", "no variation to explain"),
        (DATA.assign(y=1e15 + x.round()), "y ~ x", "differ too little"),
        (DATA.assign(y=x + 1), "y ~ g + offset(x)", "once the offset is taken away"),
        (DATA.assign(x=[0, *x[1:]]), "y ~ log(x)", r"log\(x\) .* \(row 1\). Only numbers above 0"),
        (DATA.assign(y=[1, -1, -2, *x[3:]]), "log(y) ~ x", r"log\(y\) .* \(rows 2 and 3\)"),
        (DATA.assign(x=[0, *x[1:]]), "I(y / x) ~ g", r"undefined or too large in 1 row"),
    ],
)
def test_inestimable_model_is_rejected(data, formula, message):
    with pytest.raises(UnsupportedDataError, match=message):
        run_regression(data, formula)


def test_infinite_value_is_named():
    with pytest.raises(UserError, match=r"(?i)inf"):
        run_regression(DATA.assign(y=[np.inf, *x[1:]]), "y ~ x")


@pytest.mark.parametrize(
    ("y", "family", "cause"),
    [
        (x > 5, "binomial", "“X”"),
        (IS_SUCCESS | (DATA.g == "c"), "binomial", "“G”"),
        (x + 3 * (DATA.g == "c") > 6, "binomial", "the predictors together"),
        (x.round() * (DATA.g != "a"), "poisson", "“G”"),
    ],
)
def test_separation_is_explained(y, family, cause):
    with pytest.raises(UnsupportedDataError, match=f"separation: from {cause} one can tell"):
        run_regression(DATA.assign(y=y * 1), "y ~ x + g", family=family)


def test_failure_can_be_demonstrated():
    fit = run_regression(DATA, "y ~ x + I(2 * x)", demonstrate="failure")
    assert fit.values["failed"] and "perfectly collinear" in fit.text["refusal"]


def test_levels_follow_config_order_without_unused_ones():
    about = {"columns": {"g": {"levels": ["z", "c", "b", "a"]}}}
    fit = run_regression(DATA, "y ~ g", about=about)
    means = DATA.groupby("g").y.mean()
    expected = {"(Intercept)": means.c, "gb": means.b - means.c, "ga": means.a - means.c}
    assert get_estimates(fit) == pytest.approx(expected)


def test_category_codes_give_warning_and_sort_numerically():
    data = DATA.assign(code=[1, 2, 3, 10] * 15)
    assert "factor(code)" in run_regression(data, "y ~ code").warnings[0]
    names = list(get_estimates(run_regression(data, "y ~ factor(code)")))
    assert names[1:] == ["factor(code)2", "factor(code)3", "factor(code)10"]


def test_date_slope_is_per_day():
    days = np.arange(60)
    data = {"day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"), "y": 2 * days + x}
    fit = run_regression(data, "y ~ day")
    assert get_estimates(fit)["day"] == pytest.approx(np.polyfit(days, data["y"], 1)[0])


def test_missing_values_are_dropped_and_counted_by_filter_and_model():
    data = DATA.assign(k=pd.array([None, *range(59)], "Int64"), g=[*DATA.g[:-1], None])
    fit = run_regression(data, "y ~ k", where='g != "a"')
    assert fit.values["n"] == 39 and "leaves it unknown" in collect_text(fit)
    assert "Of the 60 observations, 1 has" in run_regression(data, "y ~ k").notes[0]


def test_compared_models_use_same_rows():
    data = DATA.assign(z=[None] * 15 + list(np.cos(np.arange(45))))
    steps = {"small": make_regression_step("y ~ x"), "large": make_regression_step("y ~ x + z")}
    steps["it"] = {"kind": "compare", "models": ["small", "large"]}
    results = run_steps(data, **steps)
    assert (results["it"].values["n"], results["it"].values["df"]) == (45, 1)
    t_test = results["large"].values["terms"]["z"]["p_value"]
    assert results["it"].values["p_value"] == pytest.approx(t_test)
    assert "leaves out 15" in results["it"].notes[0]
