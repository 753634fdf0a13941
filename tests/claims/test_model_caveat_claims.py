"""Checks the caveats on models whose row order, curvature or outliers can mislead a reader."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from data_family import make_family_member
from harness import run_spec
from lecturing import ComposedLecture
from scipy import signal

NOISE, OTHER_NOISE = np.random.default_rng(4).normal(size=(2, 200))
FIT = {"kind": "regression", "formula": "y ~ x"}


def run_on_fit(step, fit=FIT, **columns):
    spec = {"dataset": {"file": "data.csv", "share": True}, "steps": {"fit": fit, "step": step}}
    return run_spec(spec, pd.DataFrame(columns).round(4))["step"]


def compose_text(lecture, member):
    return ComposedLecture(json.dumps(member.make_lecture_spec(lecture)), member.frame).text


@pytest.mark.parametrize(("block_count", "expected"), [(4, True), (40, False)])
def test_serial_correlation_caveat_mentions_sorting_for_long_runs(block_count, expected):
    y = np.repeat(np.arange(block_count) % 2, 200 // block_count)
    caveat = run_on_fit({"kind": "diagnostics", "model": "fit"}, x=NOISE, y=y).text["caveat"]
    assert "similar residuals" in caveat
    assert ("sorting the file" in caveat) is expected


def test_bootstrap_caution_names_curve_before_serial_correlation():
    x = np.linspace(-2, 3, 200)
    step = run_on_fit({"kind": "bootstrap", "model": "fit", "reps": 200}, x=x, y=x**2 + NOISE)
    expected = "because the residuals follow a curve and neighbouring rows have similar residuals"
    assert any(expected in str(text) for text in step.text.values())


@pytest.mark.parametrize("is_sorted", [False, True])
def test_serial_correlation_from_secondary_sort_key_is_no_caveat(is_sorted):
    x = np.repeat(np.arange(10), 20)
    errors = np.sort(NOISE.reshape(10, 20)) if is_sorted else signal.lfilter([1], [1, -0.7], NOISE)
    step = run_on_fit({"kind": "diagnostics", "model": "fit"}, x=x, y=x + errors.ravel())
    assert ("serial_correlation" in step.values["problems"]) is not is_sorted
    assert ("sorted by y where a predictor is tied" in step.text["independence"]) is is_sorted


def test_extrapolation_resolves_narrow_predictor_range():
    step = run_on_fit(FIT, x=np.linspace(1.005, 1.04, 200), y=NOISE)
    assert "smallest value of x is 1.005)" in step.values["intercept"]["reading"]


def test_cluster_note_names_formula_based_standard_errors():
    spec = {"dataset": {"file": "data.csv", "id": "site"}, "steps": {"fit": FIT}}
    frame = pd.DataFrame({"x": NOISE, "y": OTHER_NOISE, "site": np.arange(200) // 4})
    assert "formula-based standard errors" in " ".join(run_spec(spec, frame)["fit"].notes)


@pytest.mark.slow
def test_adjusted_category_coefficient_states_direction():
    member = make_family_member("linear")
    spec = member.make_lecture_spec("bootstrap")
    spec["variables"] = spec["variables"] | {"adjusted": "g"}
    text = ComposedLecture(json.dumps(spec), member.frame).text
    assert "(“yes” minus “no”) is" in text.partition("On its own,")[2][:120]


def test_resample_table_counts_rows():
    step = {"kind": "bootstrap", "column": "y", "reps": 200, "stages": True}
    assert "Different rows" in repr(run_on_fit(step, x=NOISE, y=OTHER_NOISE).tables)


def test_mild_non_normality_is_not_called_far():
    y = np.r_[np.sign(NOISE[:190]) + OTHER_NOISE[:190] / 4, np.resize([-3.2, 3.2], 10)]
    step = run_on_fit({"kind": "diagnostics", "model": "fit"}, x=np.roll(NOISE, 7), y=y)
    assert "bend away from the line" in step.text["normality"]


@pytest.mark.parametrize("has_signal", [False, True])
def test_cross_validation_explains_auc_below_one_half(has_signal):
    y = (NOISE > 0).astype(int)
    # Without a signal, the mean of `x` is 0 for each outcome.
    x = OTHER_NOISE - pd.Series(OTHER_NOISE).groupby(y).transform("mean") + y * has_signal
    step = {"kind": "cross_validation", "models": "fit"}
    notes = run_on_fit(step, FIT | {"family": "binomial"}, x=x, y=y).notes
    assert any("AUC below 0.5" in note for note in notes) is not has_signal


@pytest.mark.parametrize("autocorrelation", [0, 0.9])
def test_cross_validation_notes_serial_correlation(autocorrelation):
    y = OTHER_NOISE + signal.lfilter([1], [1, -autocorrelation], NOISE)
    notes = run_on_fit({"kind": "cross_validation", "models": "fit"}, x=OTHER_NOISE, y=y).notes
    assert any("random split" in note for note in notes) is bool(autocorrelation)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["outlier", "curved"])
def test_slope_lecture_qualifies_checks_by_worst_problem(name):
    text = compose_text("slr-inference", make_family_member(name))
    assert ("can hide a pattern" in text) == (name == "outlier")
    assert ("describe a curve by a straight line" in text) == (name == "curved")
    assert "a bootstrap are safer" not in text


@pytest.mark.slow
@pytest.mark.parametrize("divisor", [0.01, 100])
def test_odds_exercise_replaces_ratio_near_one(divisor):
    member = make_family_member("linear")
    member.frame["x"] /= divisor
    text = compose_text("data-modeling", member)
    assert ("become 18, a probability of 94.7%" in text) == (divisor < 1)


def test_influence_caveat_counts_rows_that_shift_slope_in_opposite_directions():
    x, y = NOISE[:40].copy(), NOISE[:40] + OTHER_NOISE[:40]
    x[:2], y[:2] = 8, (20, -4)
    assert np.flatnonzero(
        sm.OLS(y, sm.add_constant(x)).fit().get_influence().cooks_distance[0] > 0.5
    ).tolist() == [0, 1]
    text = run_on_fit({"kind": "diagnostics", "model": "fit"}, x=x, y=y).text["influence"]
    assert "(rows 1 and 2) have a large influence" in text
    row_number, slope = re.search(r"without row (\d) alone.*? to ([\d.]+\d)", text).groups()
    is_kept = np.arange(40) != int(row_number) - 1
    assert float(slope) == pytest.approx(np.polyfit(x[is_kept], y[is_kept], 1)[0], abs=0.01)


def test_serial_correlation_from_balanced_groups_does_not_imply_small_standard_errors():
    x, group_means = np.resize([0, 1], 200), np.repeat([0, 5, 10, 15], 50)
    step = run_on_fit({"kind": "diagnostics", "model": "fit"}, x=x, y=group_means + NOISE)
    assert "listed by group, the model should allow for the groups" in step.text["independence"]


def test_extrapolation_note_names_remote_case():
    predict = {"kind": "predict", "model": "fit", "at": {"x": [0, 1.5], "z": 0}}
    fit = FIT | {"formula": "y ~ x + z"}
    step = run_on_fit(predict, fit, x=NOISE, z=NOISE + OTHER_NOISE / 10, y=OTHER_NOISE[::-1])
    assert any(note.startswith("With x at 1.5, the combination") for note in step.notes)


def test_lumpy_bootstrap_distribution_reports_skewness():
    y = np.repeat([0, 1], [198, 2])
    step = run_on_fit({"kind": "bootstrap", "column": "y", "reps": 400}, x=NOISE, y=y)
    assert "lumpy and skewed to the right" in step.text["shape"]


@pytest.mark.slow
def test_bootstrap_lecture_without_overlapping_features_has_no_larger_model():
    member = make_family_member("linear")
    spec = member.make_lecture_spec("bootstrap")
    spec["variables"] = spec["variables"] | {"overlapping": []}
    text = ComposedLecture(json.dumps(spec), member.frame).text
    assert "the features of our model are not seriously collinear" in text
    assert "larger model" not in text.casefold()


@pytest.mark.slow
def test_modelling_lecture_limits_claims_to_fitted_rows_and_degrees():
    member = make_family_member("linear")
    member.frame["x"] = np.resize([1, 2, 3], len(member.frame))
    text = compose_text("data-modeling", member)
    assert "there is no clear overfitting" in text
    assert "With more terms" not in text
    assert "For our farms, the fitted values run" in text
