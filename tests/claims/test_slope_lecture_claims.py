"""Checks the claims of the lecture slr-inference on data that it was not written for."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from data_family import MEMBER_NAMES, make_family_member
from lecturing import ComposedLecture
from statsmodels.stats.stattools import durbin_watson

from lecturekit.errors import UserError

pytestmark = pytest.mark.slow
SUMMARY_CAVEATS = {
    "curved": "follow a curve",
    "wave": "follow a curve",
    "outlier": "One farm has a large influence",
    "skewed": "skewed to the right",
    "ties": "constant spread",
    "reversal": "constant spread",
    "time_order": "Neighbouring rows have similar residuals",
}


def compose_lecture(member, **roles):
    spec = member.make_lecture_spec("slr-inference")
    spec["variables"] = spec["variables"] | roles
    return ComposedLecture(json.dumps(spec), member.frame)


def compose_from_columns(**columns):
    spec = "extends: slr-inference\ndataset: data.csv\nvariables: {response: y, predictor: x}"
    return ComposedLecture(spec, pd.DataFrame(columns))


def assert_comparisons_hold(lecture, frame):
    """Check each comparison of methods against statsmodels and the resampled numbers."""
    text, reference = lecture.text, smf.ols("y ~ x", frame).fit()
    bootstrap, p_value = (
        lecture.results["interval"].values,
        lecture.results["shuffle"].values["p_value"],
    )
    low, high = bootstrap["conf_low"], bootstrap["conf_high"]
    width_ratio = (high - low) / np.ptp(reference.conf_int().loc["x"])
    assert ("is wider than the t" in text) == (width_ratio > 1.1)
    assert ("is narrower than the t" in text) == (width_ratio < 1 / 1.1)
    ratio = bootstrap["std_error"] / reference.bse["x"]
    is_close = 1 / 1.15 <= ratio <= 1.15
    assert ("standard errors agree" in text) == ("is close to that" in text) == is_close
    sandwich_ratio = reference.HC1_se["x"] / reference.bse["x"]
    assert ("lie further from the line" in text) == (ratio > 1.15 and sandwich_ratio > 1.1)
    assert ("lie closer to the line than" in text) == (
        ratio < 1 / 1.15 and sandwich_ratio < 1 / 1.1
    )
    verdicts = {bool(reference.pvalues["x"] < 0.05), p_value < 0.05, low * high > 0}
    assert ("all three give evidence" in text) == (verdicts == {True})
    assert ("none gives convincing" in text) == (verdicts == {False})
    assert ("The methods disagree on" in text) == (len(verdicts) == 2)
    assert ("the question stays open" in text) == (p_value >= 0.05 and low * high > 0)
    assert ("holds other slopes too" in text) == (p_value >= 0.05 and low * high <= 0)
    assert ("It does not contain 0" in text) == (reference.pvalues["x"] < 0.05)
    direction = "higher" if reference.params["x"] > 0 else "lower"
    assert f"{direction}. That is a statement about means" in text


@pytest.mark.parametrize("name", [name for name in MEMBER_NAMES if name != "clusters"])
def test_lecture_claims_hold(name):
    member = make_family_member(name)
    lecture = compose_lecture(member)
    text = lecture.text
    assert_comparisons_hold(lecture, member.frame)
    summary = text.partition("## Summary")[2]
    assert SUMMARY_CAVEATS[name] in summary if name in SUMMARY_CAVEATS else ", so " not in summary
    assert (
        ("had we drawn other" in text) == ("An imagined process" not in text) == (name != "census")
    )
    assert ("the residuals put that in doubt" in text) == (name == "time_order")
    assert ("## Dependence and influence" in text) == (name in ("time_order", "outlier"))
    assert ("a resample may leave it out" in text) == (name == "outlier")
    assert ("linearity is in doubt" in text) == (name == "curved")
    assert ("A missed curve can hide" in text) == (name in ("curved", "wave"))
    assert ("checks will find a curve" in text) == (name in ("curved", "wave"))
    assert ("safer ones to report" in text) == (name == "reversal")
    assert ("after we leave out" in text) == (name == "missing")
    assert "per per" not in text and "can be justified here" not in text


def test_clustered_rows_are_rejected():
    with pytest.raises(UserError, match="not independent"):
        compose_lecture(make_family_member("clusters"))


def test_treatment_allows_causal_words():
    member = make_family_member("randomized")
    member.frame["y"] += 10 * (member.frame["g"] == "yes")
    text = compose_lecture(member, predictor="g").text
    assert "another random assignment of irrigation" in text and "can be justified here" in text


def test_treatment_without_effect_gets_no_causal_words():
    member = make_family_member("randomized")
    member.frame["y"] -= member.frame.groupby("g")["y"].transform("mean").round(1)
    text = compose_lecture(member, predictor="g").text
    assert "do not clearly show an effect" in text and "can be justified here" not in text


def test_summary_reports_marginal_serial_correlation():
    rng = np.random.default_rng(0)
    x = np.arange(40.0)
    candidates = (x + rng.normal(size=40) for _ in range(1000))
    y = next(
        y for y in candidates if 1.3 < durbin_watson(y - np.polyval(np.polyfit(x, y, 1), x)) < 1.4
    )
    summary = compose_from_columns(x=x, y=y).text.partition("## Summary")[2]
    assert "which the residuals put in doubt" in summary


def test_disagreement_of_shuffles_and_bootstrap_is_stated():
    # The spread is largest at the centre, so shuffles overstate the slope's variability.
    x = np.random.default_rng(0).permutation(np.linspace(-1, 1, 60))
    y = 0.4 * x + np.random.default_rng(1).normal(size=60) * 5 * np.exp(-40 * x**2)
    lecture = compose_from_columns(x=x, y=y)
    assert "the question stays open" in lecture.text
    assert_comparisons_hold(lecture, pd.DataFrame({"x": x, "y": y}))


def test_two_valued_number_has_whole_gap():
    x = np.tile([2, 5], 20)
    text = compose_from_columns(x=x, y=x + np.random.default_rng(3).normal(size=40)).text
    assert "which are 3 apart. How far" in text and "Extrapolation." not in text


def test_date_predictor_gives_slope_per_day():
    y = 0.5 * np.arange(60) + np.random.default_rng(0).normal(size=60)
    text = compose_from_columns(x=pd.date_range("2020-01-01", periods=60), y=y).text
    assert f"the slope is {np.polyfit(np.arange(60), y, 1)[0]:.3f} per day" in text


def test_summary_doubts_unreliable_interval_beside_model_caveat():
    # With 12 rows the bootstrap is unreliable, and the last row is influential.
    x, y = np.r_[1:12, 40], np.r_[np.arange(11) + np.tile([1, -1, 0.5], 4)[:11], 0]
    text = compose_from_columns(x=x, y=y).text
    summary = text[text.index("In our sample the slope") :]
    assert "That interval is in doubt" in summary and "large influence" in summary
    assert "lie at least" in text and "lie more than" not in text
