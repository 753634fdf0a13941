"""Checks what reports say of point patterns, row order, directions and missing values."""

import json

import numpy as np
import pandas as pd
import pytest
from data_family import make_family_member
from harness import run_spec
from lecturing import ComposedLecture
from scipy import stats

from lecturekit.data.headers import get_singular_unit
from lecturekit.prose.alt_text import describe_point_cloud
from lecturekit.stats.descriptive.shape import is_sorted, measure_association, measure_shape

NOISE, OTHER_NOISE = np.random.default_rng(4).normal(size=(2, 200))
GROUPS = np.resize(["north", "south"], 200)
PAIR = {"kind": "correlation", "x": "x", "y": "y"}


def run_step(step, **columns):
    spec = {"dataset": {"file": "data.csv", "share": True}, "steps": {"step": step}}
    return run_spec(spec, pd.DataFrame(columns).round(4))["step"]


def test_rounding_gaps_are_not_clusters():
    dates = np.repeat(2000 + np.arange(187) / 12, 46)
    assert not measure_association(np.floor(dates), dates).clustered


def test_two_valued_variable_forms_strips():
    indicator = GROUPS == "south"
    vertical = describe_point_cloud(measure_association(indicator, NOISE + indicator))
    horizontal = describe_point_cloud(measure_association(NOISE - indicator, indicator))
    assert "vertical strips with an upward trend" in vertical
    assert "horizontal strips with a downward trend" in horizontal


def test_scatter_plot_reports_outliers_that_leave_r_unchanged():
    x = np.r_[NOISE, 30, 60]
    y = x + np.r_[OTHER_NOISE / 4, 0, 0]
    assert stats.pearsonr(x, y).statistic - stats.pearsonr(x[:-2], y[:-2]).statistic < 0.1
    text = run_step(PAIR | {"kind": "plot"}, x=x, y=y).text["interpretation"]
    assert "A few points lie far from the others." in text


def test_caveat_gives_rank_correlation_that_outliers_hide():
    x = np.r_[np.arange(1, 24), 40, 45, 9000, 11000, 90000]
    y = np.r_[np.arange(1, 24), 900, 1000, 5, 7, 15]
    assert f"about {stats.spearmanr(x, y).statistic:.1f}" in run_step(PAIR, x=x, y=y).text["caveat"]


def test_group_sign_is_attributed_to_outlier():
    x, y = np.r_[-25, NOISE[1:]], np.r_[25, (NOISE + OTHER_NOISE)[1:]]
    text = run_step(PAIR | {"by": "g"}, x=x, y=y, g=GROUPS).text["within_groups"]
    assert f"r is {stats.pearsonr(x[2::2], y[2::2]).statistic:.2f} for “north”" in text
    assert "negative in another" not in text


def test_weak_correlation_within_noise_has_no_direction():
    x = stats.zscore(NOISE[:30])
    y = 0.2 * x + stats.zscore(OTHER_NOISE[:30] - np.mean(x * OTHER_NOISE[:30]) * x)
    assert stats.pearsonr(x, y).pvalue > 0.05
    assert "no clear linear association" in run_step(PAIR, x=x, y=y).text["description"]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.sort(NOISE)[::-1], True),
        (np.roll(np.sort(NOISE), 60), True),
        (np.cumsum(NOISE + 2), False),
        (np.repeat([0, 1, 0, 1], 50), False),
    ],
)
def test_is_sorted_accepts_runs_but_not_trends(values, expected):
    assert is_sorted(values) is expected


@pytest.mark.parametrize(("shift", "expected"), [(1, "higher"), (-1, "lower")])
def test_rank_test_conclusion_has_direction(shift, expected):
    step = {"kind": "rank_test", "column": "y", "by": "g"}
    text = run_step(step, y=NOISE + shift * (GROUPS == "south"), g=GROUPS).text
    assert f"tend to be {expected} in the “south” group" in text["conclusion"]
    assert "either higher or lower" in text["hypotheses"]


def test_log_response_finding_names_ratio():
    step = {"kind": "regression", "formula": "log(y) ~ x"}
    finding = run_step(step, x=NOISE, y=np.exp(NOISE + OTHER_NOISE)).text["finding"]
    assert "the ratio of geometric means" in finding


def test_multiple_of_unit_keeps_plural():
    assert get_singular_unit("million dollars") == "million dollars"


@pytest.mark.slow
def test_lecture_qualifies_verdict_and_notes_missing_values_once():
    member = make_family_member("linear")
    frame, is_treated = member.frame, np.arange(120) % 8 == 0
    frame["g"] = np.where(is_treated, "yes", "no")
    frame["y"] = NOISE[:120]
    frame.loc[is_treated, "y"] = 1.1 + 3 * stats.zscore(NOISE[:120][is_treated])
    frame.loc[1:3, "y"] = np.nan
    samples = frame.y[is_treated], frame.y[~is_treated].dropna()
    assert stats.ttest_ind(*samples).pvalue < 0.05 < stats.ttest_ind(*samples, equal_var=False)[1]
    text = ComposedLecture(
        json.dumps(member.make_lecture_spec("statistical-inference")), frame
    ).text
    assert "gives the opposite verdict" in text
    assert text.count("column by column: 3 for crop yield") == 1


def test_exponential_decay_in_small_sample_is_curve():
    x = np.repeat([1, 2, 4, 6, 8, 10, 12], 2)
    y = 100 * np.exp(-0.8 * x + NOISE[:14] / 10)
    assert measure_association(x, y).curve == "falling"


def test_linear_trend_in_small_sample_is_rarely_curve():
    samples = np.random.default_rng(0).normal(size=(200, 2, 12))
    assert sum(measure_association(x, x + error / 2).curved for x, error in samples) <= 6


@pytest.mark.parametrize("levels", [[1, 2, 3, 4], [1, 4], [1, 1, 1, 4], [1, 4, 4, 4]])
def test_unequal_spread_is_detected_for_discrete_x(levels):
    x = np.resize(levels, 200)
    assert measure_association(x, x * NOISE).spread_ratio > 2
    # Rows sorted by the size of the error must not create a difference within tied x.
    order = np.argsort(np.abs(NOISE))
    assert measure_association(x[order], NOISE[order]).spread_ratio is None


def test_outliers_are_not_also_mode():
    shape = measure_shape(np.r_[NOISE, 9 + OTHER_NOISE[:7] / 10])
    assert (shape.high_outlier_count, len(shape.modes)) == (7, 1)


def test_outlier_that_leaves_r_near_zero_is_not_influential():
    x, y = np.r_[np.tile([-1, -1, 1, 1], 20), 0.0], np.r_[np.tile([-1, 1], 40), 0.0]
    x[-1] = y[-1] = 3.5
    assert 0.1 < stats.pearsonr(x, y).statistic < 0.15
    spread = np.r_[np.repeat(np.linspace(0.9, 1.1, 20), 4), 1]
    assert not measure_association(x * spread, y * spread).influential_count
