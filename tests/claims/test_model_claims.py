"""Checks the claims of `regression`, `diagnostics` and `predict` against statsmodels and NumPy."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from data_family import MEMBER_NAMES, make_family_member
from modelling import make_regression_step, run_regression, run_steps
from scipy import signal, special

from lecturekit.errors import UnsupportedDataError
from lecturekit.stats.descriptive.shape import measure_association

rng = np.random.default_rng(12)
x, z, noise, uniform = rng.uniform(1, 9, 200), *rng.normal(size=(2, 200)), rng.random(200)
DATA = pd.DataFrame({"x": x, "z": z, "y": x + noise, "g": list("ab") * 100})
SORTED_X, GROUPS = np.sort(x), np.tile(np.arange(20), 10)
# By how the members are generated. The others have no serious problem.
WORST_PROBLEMS = {
    "curved": {"curvature"},
    "wave": {"curvature"},
    "outlier": {"influence"},
    "skewed": {"non_normality", "unequal_spread"},
    "ties": {"unequal_spread"},
    "reversal": {"unequal_spread"},
    "time_order": {"serial_correlation"},
    "clusters": {"clusters"},
}


def run_model_steps(data, formula="y ~ x", about=None, at=None, **options):
    return run_steps(
        data,
        about=about,
        fit=make_regression_step(formula, draw=[], **options),
        checks={"kind": "diagnostics", "model": "fit", "draw": []},
        new={"kind": "predict", "model": "fit", "at": at or {}},
    )


@functools.cache
def run_member(name):
    member = make_family_member(name)
    frame = member.frame.dropna(subset=["x", "y"])
    options = {}
    if name == "clusters":
        options = {"cov_type": "cluster", "cov_kwds": {"groups": frame["owner"].factorize()[0]}}
    reference = smf.ols("y ~ x", frame).fit(use_t=True, **options)
    return run_model_steps(member.frame, about=member.config), reference


def find_numbers(pattern, text):
    """Return the numbers that stand for each # of `pattern` in `text`."""
    match = re.search(pattern.replace("#", r"(−?\d[\d,]*(?:\.\d+)?)"), text)
    assert match, text
    return [float(each.replace("−", "-").replace(",", "")) for each in match.groups()]


def make_rounded_approx(expected):
    return pytest.approx(expected, rel=0.006)


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_worst_problem_matches_generating_process(name):
    steps, _ = run_member(name)
    fit, checks = steps["fit"], steps["checks"]
    assert fit.values["worst_problem"] in WORST_PROBLEMS.get(name, {""})
    assert fit.values["problems"] == checks.values["problems"]
    assert fit.text["caveat"] == checks.text["caveat"]
    has_problem = name in WORST_PROBLEMS
    assert bool(fit.text["caveat"]) == has_problem
    assert ("if the model can be trusted" in fit.text["interval"]) == has_problem
    assert ("calls for caution" in fit.text["conclusion"]) == has_problem
    assert ("calls for caution" in fit.text["overall"]) == has_problem
    assert bool(steps["new"].text["caveat"]) >= has_problem


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_slope_sentences_match_statsmodels(name):
    steps, reference = run_member(name)
    text, slope, limits = steps["fit"].text, reference.params["x"], reference.conf_int().loc["x"]
    assert find_numbers(r"is # .*interval # to #\)", text["finding"]) == make_rounded_approx(
        [slope, *limits]
    )
    assert find_numbers("between # and #", text["interval"]) == make_rounded_approx(list(limits))
    assert ("includes 0" in text["finding"]) == (limits[0] < 0 < limits[1])
    assert ("do not reject" in text["conclusion"]) == (reference.pvalues["x"] > 0.05)
    assert text["reading"].endswith("higher." if slope > 0 else "lower.")
    assert ("process that produced" in text["interval"]) == (name == "census")
    assert ("process that produced" in text["conclusion"]) == (name == "census")
    share, distance = find_numbers("for #% .* within #", text["goodness"])
    assert share == pytest.approx(100 * reference.rsquared, abs=0.051)
    assert distance == make_rounded_approx(reference.resid.abs().median())


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_predictions_match_statsmodels(name):
    steps, reference = run_member(name)
    numbers = find_numbers(
        r"to be #\D+ at #\D*(?:100,000\D*)?, and #\D+ at #", steps["new"].text["finding"]
    )
    expected = reference.predict(pd.DataFrame({"x": numbers[1::2]})).tolist()
    assert numbers[::2] == make_rounded_approx(expected)


def test_influence_sentence_quotes_refitted_slope():
    steps, reference = run_member("outlier")
    refitted = smf.ols("y ~ x", make_family_member("outlier").frame.iloc[1:]).fit()
    text = steps["checks"].text["interpretation"]
    expected = [reference.params["x"], refitted.params["x"]]
    assert find_numbers("move from # to #", text) == make_rounded_approx(expected)
    assert text.startswith("One farm (row 1) has") and "influential rows can mask" in text
    assert "depend little on normality" not in text


def test_masked_outliers_are_deleted_together():
    data = DATA.head(60).copy()
    data.loc[:4, ["x", "y"]] = np.c_[[30, 30.1, 30.2, 29.9, 29.8], [1, 1, 1.1, 0.9, 1]]
    steps = run_model_steps(data)
    assert steps["checks"].values["max_cooks_distance"] < 0.5
    assert steps["fit"].text["caveat"].startswith("Five observations have")
    assert "(row" not in steps["checks"].text["influence"]
    slope = np.polyfit(data.x[5:], data.y[5:], 1)[0]
    assert find_numbers("move from # to #", steps["fit"].notes[0])[1] == make_rounded_approx(slope)


def test_serial_correlation_is_quoted():
    steps, reference = run_member("time_order")
    statistic = sm.stats.durbin_watson(reference.resid)
    numbers = find_numbers("correlation of # .* statistic #", steps["checks"].text["independence"])
    assert numbers == pytest.approx([1 - statistic / 2, statistic], abs=0.006)


@pytest.mark.parametrize(("scale", "side"), [(x, "above"), (10 - x, "below")])
def test_spread_ratio_names_wider_side(scale, side):
    data = DATA.assign(y=x + noise * scale)
    squares = smf.ols("y ~ x", data).fit().resid ** 2
    is_wide = (x > x.mean()) == (side == "above")
    text = run_model_steps(data)["checks"].text["variance"]
    [ratio] = find_numbers(f"about # times as large where x is {side} its mean", text)
    assert ratio == pytest.approx(
        np.sqrt(squares[is_wide].mean() / squares[~is_wide].mean()), abs=0.051
    )


COUNTS = rng.poisson(np.exp(0.2 * x))
OVERDISPERSED = rng.poisson(np.exp(0.3 * x) * rng.gamma(2, 0.5, 200))
POISSON, BINOMIAL = {"family": "poisson"}, {"family": "binomial"}
# Changes to `DATA`, options of `run_model_steps`, the worst problem, and patterns by sentence.
CASES = {
    "clean": ({}, {}, "", {
        "checks.finding": "no clear problem, which",
        "checks.interpretation": "^There is no clear.* a curve, .* influential rows.$",
        "checks.influence": "^No single observation",
        "checks.linearity": "show no clear curve",
        "checks.variance": "no clear, steady change",
        "checks.normality": "no clear departure",
        "new.caveat": "^$",
    }),
    "wave": ({"y": 3 * np.sin(3 * x) + noise}, {}, "curvature", {
        "checks.linearity": "against x, the residuals follow a curve",
        "fit.caveat": "a straight line may miss",
        "new.caveat": "the estimates, as well as",
    }),
    "second_curve": ({"y": 5 * x + 2 * np.abs(z) + noise}, {"formula": "y ~ x + z"}, "curvature", {
        "checks.linearity": "against z, .* RESET test looks only",
        "fit.caveat": "the model may miss",
    }),
    "sorted_curve": ({"x": SORTED_X, "y": (SORTED_X - 4) ** 2 + 3 * noise}, {}, "curvature", {
        "checks.independence": "curve in the residuals may be the cause",
        "checks.caveats": "In addition, neighbouring rows",
        "checks.finding": "point to a curve.* related residuals",
    }),
    "alternating": ({"y": x + signal.lfilter([1], [1, 0.7], noise)}, {}, "serial_correlation", {
        "checks.independence": "opposite residuals.* are in doubt;",
        "new.caveat": "so the intervals are in doubt",
    }),
    "sorted_response": ({"y": np.sort(noise)}, {}, "", {
        "checks.interpretation": "similar residuals .* sorted by y",
    }),
    "hourglass": ({"y": x + noise * (0.3 + np.abs(x - 5))}, {}, "unequal_spread", {
        "checks.variance": "for some fitted values .* looks only for a steady change",
    }),
    "group_spread": ({"y": noise * np.tile([3, 1], 100)}, {"formula": "y ~ g"}, "unequal_spread", {
        "checks.variance": "where g is “a” as where it is “b”",
        "checks.linearity": "too few different values",
    }),
    "coded_spread": ({"x": [0, 1] * 100, "y": noise * np.tile([1, 3], 100)}, {}, "unequal_spread", {
        "checks.variance": "where x is 1 as where it is 0",
        "fit.reading": "^Where x is 1 rather than 0",
    }),
    "robust_spread": ({"y": x + np.clip(noise, -2, 2) * (x + 1)}, {"robust": "hc3"}, "", {
        "checks.variance": "robust standard errors allow for this",
        "new.caveat": "prediction intervals are only rough",
    }),
    "skewed": ({"y": x + np.abs(noise)}, {}, "", {
        "checks.normality": "skewed to the right.* so prediction intervals .* depend little",
    }),
    "undeclared_id": (
        {"school": [f"s{i}" for i in GROUPS], "y": x + noise + 2 * z[GROUPS]}, {}, "clusters",
        {"checks.independence": "^Observations with the same school .* too small.$"},
    ),
    "many_clusters": ({"id": np.arange(200) // 4}, {"about": {"id": "id"}}, "", {}),
    "few_clusters": ({"id": GROUPS}, {"about": {"id": "id"}}, "clusters", {
        "fit.caveat": "only 20 values of id",
    }),
    "collinear": ({"z": x + z / 5}, {"formula": "y ~ x + z"}, "collinearity", {
        "checks.collinearity": "above 5 for “X” and “Z”. The predictors overlap",
        "fit.interval": r"per unit of x\.$",
        "new.caveat": "outside the data",
    }),
    "powers": ({}, {"formula": "y ~ x + I(x^2)"}, "", {
        "checks.collinearity": "by construction",
        "fit.finding": r"the model accounts for [\d.]+% of the variation\.$",
    }),
    "no_intercept": ({"y": 9 + x + noise}, {"formula": "y ~ 0 + x"}, "intercept", {
        "checks.finding": "a missing intercept",
    }),
    "singleton": ({"g": ["c", *DATA.g[1:]]}, {"formula": "y ~ x + g"}, "influence", {
        "checks.influence": "forced through 1 observation .* Among the other",
    }),
    "poisson": ({"y": COUNTS}, POISSON, "", {"checks.dispersion": "no clear, sizeable excess"}),
    "overdispersed": ({"y": OVERDISPERSED}, POISSON, "overdispersion", {
        "checks.dispersion": "therefore too small",
    }),
    "logistic_curve": (
        {"y": (uniform < special.expit((x - 5) ** 2 / 2 - 2.5)) * 1}, BINOMIAL, "curvature",
        {"checks.linearity": "follow a curve", "fit.finding": "includes 1"},
    ),
    "rare_events": ({"y": (uniform < 0.02) * 1}, BINOMIAL, "few_rows", {
        "fit.caveat": f"only {(uniform < 0.02).sum()} observations",
    }),
    "one_association": ({}, {"formula": "y ~ x + z + g"}, "", {
        "fit.finding": r"the predictors account .* an association for x\.$",
        "fit.interpretation": "For “Z” and “G: b vs a”, the 95% confidence interval includes 0",
    }),
    "all_associations": ({"y": x + z + noise}, {"formula": "y ~ x + z"}, "", {
        "fit.finding": "for each of them",
    }),
    "no_association": ({"y": noise}, {"formula": "y ~ z + g"}, "", {"fit.finding": "No one"}),
    "three_levels": ({"g": np.digitize(x, [4, 7]).astype(str)}, {"formula": "y ~ factor(g)"}, "", {
        "fit.finding": "there is evidence of a difference by g",
    }),
    "offset": ({}, {"formula": "y ~ z + offset(x)"}, "", {"fit.goodness": "the offset leaves"}),
    "extrapolation": ({}, {"at": [5, 50]}, "", {"new.caveat": "^At least one prediction"}),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_constructed_case_has_expected_wording(name):
    changes, options, worst, patterns = CASES[name]
    steps = run_model_steps(DATA.assign(**changes), **options)
    assert steps["fit"].values["worst_problem"] == worst
    for path, pattern in patterns.items():
        step, sentence = path.split(".")
        assert re.search(pattern, steps[step].text[sentence]), steps[step].text[sentence]


def test_slope_resting_on_one_row_outranks_few_rows():
    text = run_regression({"x": [8] * 9 + [19], "y": noise[:10]}, "y ~ x", draw=[]).text
    assert text["caveat"].startswith("A coefficient rests on a single observation")


def test_date_predictor_has_dates_as_range():
    data = {"x": pd.date_range("2024-01-01", periods=40), "y": noise[:40]}
    result = run_regression(data, "y ~ x", draw=[])
    assert result.values["predictor_range"] == "2024-01-01 to 2024-02-09"
    assert result.text["reading"].startswith("For each additional day,")


def test_few_rows_limit_clean_verdict():
    text = run_model_steps({"x": range(8), "y": [0, 1.6, 1.9, 2.4, 4.5, 5.1, 5.6, 7.1]})[
        "checks"
    ].text
    assert "little to go on" in text["finding"] and "6 residual degrees" in text["interpretation"]


def test_curve_is_found_in_sample_of_many_rows():
    predictor = np.random.default_rng(0).uniform(0, 20, 12_000)
    data = {"x": predictor, "y": np.sin(predictor) + np.resize(noise, 12_000)}
    assert run_regression(data, "y ~ x", draw=[]).values["worst_problem"] == "curvature"


@pytest.mark.parametrize(
    ("column", "opening", "per"),
    [
        ({}, "increase of 1 in dose", "per unit of dose"),
        ({"unit": "square miles"}, "additional square mile of dose", "per square mile"),
        ({"unit": "per 100,000"}, "increase of 1 per 100,000 in dose", "per unit of dose"),
        ({"unit": "miles per gallon"}, "additional mile per gallon of dose", "per unit of dose"),
        ({"unit": "%"}, "additional percentage point of dose", "per percentage point"),
        ({"unit": "$"}, "additional $1 of dose", "per $1"),
    ],
)
def test_slope_has_denominator(column, opening, per):
    about = {"columns": {"x": {"label": "dose", **column}, "y": {"unit": "years"}}}
    result = run_regression(DATA, "y ~ x", about=about, draw=[])
    slope = result.values["slope"]
    assert result.text["reading"].startswith(f"For each {opening},")
    for name in ("estimate", "std_error", "conf_low"):
        assert slope[name].full_text == f"{slope[name]} {per}"
    assert result.text["interval"].endswith(f"years {per}.")


def test_logged_predictor_shares_scale_with_interval():
    data = DATA.assign(y=20 * np.log(x) + noise)
    result, reference = run_regression(data, "y ~ log(x)"), smf.ols("y ~ np.log(x)", data).fit()
    expected = np.log(1.1) * np.array([reference.params.iloc[1], *reference.conf_int().iloc[1]])
    pattern = "to be # higher.* difference in mean y is between # and # per 10% increase in x"
    assert find_numbers(pattern, result.text["interpretation"]) == make_rounded_approx(
        list(expected)
    )
    assert result.values["slope"]["estimate"] == pytest.approx(reference.params.iloc[1])


def test_odds_ratio_shares_step_with_interval():
    data = DATA.assign(x=1000 * x, y=(uniform < special.expit(x / 2 - 2.5)) * 1)
    text = run_regression(data, "y ~ x", family="binomial", draw=[]).text
    reference = smf.logit("y ~ x", data).fit(disp=False)
    expected = list(
        np.exp(1000 * np.array([reference.params["x"], *reference.conf_int().loc["x"]]))
    )
    pattern = r"odds ratio is # per increase of 1,000 in x \(.* # to #\)"
    assert find_numbers(pattern, text["finding"]) == make_rounded_approx(expected)
    assert find_numbers(
        "ratio of # to # per increase of 1,000", text["interval"]
    ) == make_rounded_approx(expected[1:])


@pytest.mark.parametrize(("formula", "is_causal"), [("y ~ g", True), ("y ~ x", False)])
def test_scope_is_causal_only_for_treatment(formula, is_causal):
    about = {"design": "randomized", "treatment": "g"}
    text = run_regression(DATA, formula, about=about, draw=[]).text["interpretation"]
    assert ("can be put down to" in text) == is_causal


def test_empty_baseline_cell_is_named():
    data = DATA.assign(h=np.where((DATA.g == "b") & (x > 5), "u", "v"))
    with pytest.raises(UnsupportedDataError, match="no row where g is “a” and h is “u”") as error:
        run_regression(data, "y ~ g * h")
    assert "main effects" not in str(error.value)


@pytest.mark.parametrize("name", MEMBER_NAMES)
def test_curve_in_scatter_plot_is_found_by_model(name):
    frame = make_family_member(name).frame.dropna(subset=["x", "y"])
    is_curved = measure_association(frame["x"], frame["y"]).curved
    assert not is_curved or "curvature" in run_member(name)[0]["fit"].values["problems"]
    assert is_curved or name not in ("curved", "wave")


def test_serial_correlation_ignores_resets_between_clusters():
    # Each series rises, so only the last row of one and the first of the next have opposite signs.
    trend = np.tile(np.linspace(-3, 3, 5), 40)
    data = DATA.assign(y=x + trend + noise / 10, id=np.repeat(np.arange(40), 5))
    results = run_model_steps(data, about={"id": "id"})
    assert "serial_correlation" not in results["fit"].values["problems"]
    assert results["checks"].notes == []
    assert "repeated measurements" in results["checks"].tables["checks"].footnote


def test_marginal_serial_correlation_makes_no_caveat():
    residuals = signal.lfilter([1], [1, -0.42], np.random.default_rng(14).normal(size=30))
    data = pd.DataFrame({"x": x[:30], "y": x[:30] + residuals})
    statistic = sm.stats.durbin_watson(smf.ols("y ~ x", data).fit().resid)
    # The statistic's standard deviation is about 2 / sqrt(n), so 0.01 < p < 0.05.
    assert 1.96 < (2 - statistic) * np.sqrt(30) / 2 < 2.4
    values = run_model_steps(data)["fit"].values
    assert "serial_correlation" in values["problems"]
    assert values["worst_problem"] != "serial_correlation"


def test_resampling_conclusions_mention_serial_correlation():
    results = run_steps(
        DATA.assign(y=x + signal.lfilter([1], [1, -0.8], noise)),
        fit=make_regression_step("y ~ x", draw=[]),
        interval={"kind": "bootstrap", "model": "fit", "reps": 400},
        test={"kind": "permutation", "model": "fit", "reps": 400},
    )
    doubt = "calls for caution, because neighbouring rows have similar residuals."
    assert results["interval"].text["reading"].endswith(doubt)
    assert results["test"].text["conclusion"].endswith(doubt)


def test_negative_prediction_limit_is_noted_for_counts_from_zero():
    counts = np.random.default_rng(0).poisson(0.5 + x / 10)
    result = run_model_steps(DATA.assign(y=counts))["new"]
    assert counts.min() == 0
    assert any("reaches below 0" in note for note in result.notes)


def test_indicator_slope_has_no_denominator():
    data = DATA.assign(x=(x > 5).astype(int))
    estimate = run_regression(data, "y ~ x", draw=[]).values["slope"]["estimate"]
    difference = data.groupby("x")["y"].mean().diff().iloc[1]
    assert estimate.full_text == f"{difference:.2f}"


def test_tiny_coefficient_is_not_printed_as_zero():
    result = run_regression(DATA.assign(x=x * 1e18, y=5 + 2 * x + noise / 10), "y ~ x", draw=[])
    assert result.tables["coefficients"].cells[1][1] == "2.00 × 10⁻¹⁸"


def test_error_curves_stand_along_dates():
    dates = pd.date_range("2020-01-01", periods=200, freq="W")
    result = run_regression(DATA.assign(x=dates), "y ~ x", draw=["error_curves"])
    sigma = np.sqrt(sm.OLS(DATA["y"], sm.add_constant(np.arange(200))).fit().scale)
    assert f"estimated as {sigma:.2f}" in result.figures["error_curves"].caption
