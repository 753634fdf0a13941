"""The cases, intervals and notes of `predict`."""

import numpy as np
import pandas as pd
import pytest
from listing_runner import LANGUAGES, check_listings
from modelling import make_regression_step, run_steps
from scipy import stats

from lecturekit.errors import UnsupportedDataError, UserError

rng = np.random.default_rng(8)
x = rng.uniform(1, 9, 40).round(4)
DATA = pd.DataFrame({"x": x, "y": x + rng.normal(size=40), "g": list("abbc") * 10})
DATA["z"] = x + rng.normal(size=40) / 5


def run_prediction(formula, at=None, *, data=DATA, about=None):
    step = {"kind": "predict", "model": "fit", "at": at or {}}
    return run_steps(data, about=about, fit=make_regression_step(formula, draw=[]), new=step)


def test_default_cases_are_quartiles_at_modal_level():
    rows = run_prediction("y ~ x + g")["new"].tables["predictions"].rows
    assert [(row["x"], row["g"]) for row in rows] == [(np.sort(x)[i], "b") for i in (10, 20, 29)]


def test_intercept_only_intervals_match_t_formulas():
    values = run_prediction("y ~ 1")["new"].values
    margin = stats.t.ppf(0.975, 39) * DATA.y.std()
    assert values["conf_high"] == pytest.approx(DATA.y.mean() + margin / np.sqrt(40))
    assert values["pred_low"] == pytest.approx(DATA.y.mean() - margin * np.sqrt(1 + 1 / 40))


def test_later_cases_name_only_varying_columns():
    text = run_prediction("y ~ x + g", {"x": [2, 3]})["new"].text["interpretation"]
    assert text.startswith("With x at 2 and g at “b”, the model estimates")
    assert "With x at 3 instead, the model estimates" in text


def test_extrapolation_notes_distinguish_range_from_leverage():
    result = run_prediction("y ~ x + z", {"x": [5, 20, 2], "z": [5, 5, 8]})["new"]
    assert [case["extrapolates"] for case in result.values["cases"]] == [False, True, True]
    assert "Predicting at 20 is extrapolation" in result.notes[0]
    assert "combination of values" in result.notes[1]


def test_logged_response_is_tabulated_on_both_scales():
    [row] = run_prediction("log(x) ~ g", "a")["new"].tables["predictions"].rows
    assert row["estimate"] == pytest.approx(np.log(x[::4]).mean())
    assert row["estimate_original"] == pytest.approx(stats.gmean(x[::4]))


def test_predictor_named_estimate_keeps_its_values():
    results = run_prediction("y ~ estimate", 4, data=DATA.rename(columns={"x": "estimate"}))
    [row] = results["new"].tables["predictions"].rows
    assert (row["at_estimate"], row["estimate"]) == (4, results["new"].values["estimate"])


def test_ranked_predictor_is_rejected():
    with pytest.raises(UnsupportedDataError, match="has no rank"):
        run_prediction("y ~ rank(x)")


def test_cases_with_different_columns_are_rejected():
    with pytest.raises(UserError, match="same columns"):
        run_prediction("y ~ x + g", [{"x": 1}, {"g": "a"}])


@pytest.mark.parametrize("language", LANGUAGES)
def test_listing_computes_default_cases_without_row_values(language):
    results = run_prediction("y ~ x + z", about={"share": False})
    step = results["new"]
    check_listings(step, results.datasets, language, hidden={"predictions": ["std_error"]})
    text = step.listing["r" if language == "r" else "python"].text
    rows = step.tables["predictions"].rows
    assert not any(str(row[name])[:5] in text for row in rows for name in ("x", "z"))


def test_logged_response_is_predicted_in_original_units():
    result = run_prediction("log(x) ~ g", "a")["new"]
    assert result.values["estimate"] == pytest.approx(stats.gmean(x[::4]))
    assert "geometric mean" in result.text["first"]


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"xx": 1}, 'Did you mean "x"'),
        ({"x": "ten"}, "plain number"),
        ({"g": "d"}, "no level"),
        ({"x": [1, 2, 3], "g": ["a", "b"]}, "same number"),
        ({"x": -1}, "no possible prediction"),
    ],
)
def test_invalid_case_is_named(at, message):
    with pytest.raises(UserError, match=message):
        run_prediction("y ~ log(x) + g", at)
