"""Checks the counts, caveats and alt text that stand beside a descriptive or classical result."""

import json

import numpy as np
import pandas as pd
import pytest
from data_family import make_family_member
from harness import run_spec
from lecturing import ComposedLecture
from scipy import signal, stats

from lecturekit.errors import UserError
from lecturekit.inference.comparisons.hypotheses import describe_mean

NOISE, OTHER_NOISE = np.random.default_rng(4).normal(size=(2, 200))
SERIES = signal.lfilter([1], [1, -0.9], NOISE)
GROUPS = np.resize(["north", "south"], 200)
PAIR = {"kind": "correlation", "x": "x", "y": "y"}


def run_step(step, **columns):
    spec = {"dataset": {"file": "data.csv", "share": True}, "steps": {"step": step}}
    return run_spec(spec, pd.DataFrame(columns).round(4))["step"]


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (np.arange(200), SERIES, True),
        (SERIES, np.arange(200), True),
        (np.sort(NOISE), np.sort(NOISE) + OTHER_NOISE, False),
        (np.sort(NOISE) + OTHER_NOISE, np.sort(NOISE), False),
        (SERIES, OTHER_NOISE, False),
    ],
)
def test_correlation_warns_of_serial_dependence_but_not_of_sorting(x, y, expected):
    notes = run_step(PAIR, x=x, y=y).notes
    assert any("Neighbouring rows" in note for note in notes) is expected


def test_correlation_caveat_states_reversal():
    shift = 8 * (GROUPS == "south")
    x, y = NOISE + shift, NOISE + OTHER_NOISE - shift
    assert "opposite sign" in run_step(PAIR | {"by": "g"}, x=x, y=y, g=GROUPS).text["caveat"]


def test_correlation_names_curved_group():
    y = np.where(GROUPS == "south", NOISE**2, NOISE) + OTHER_NOISE / 5
    text = run_step(PAIR | {"by": "g"}, x=NOISE, y=y, g=GROUPS).text["within_groups"]
    assert text.endswith("the points follow a curve for “south”.")


def test_summary_counts_add_up_to_row_count():
    y, g = pd.Series(NOISE).mask(np.arange(200) < 30), pd.Series(GROUPS).mask(np.arange(200) < 10)
    step = run_step({"kind": "summary", "columns": "y", "by": "g"}, x=NOISE, y=y, g=g)
    assert "for 170 observations" in step.tables["numbers"].caption
    assert "10 observations" in step.notes[0] and "20 for y" in step.notes[1]


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (NOISE[:17], "too few different values to form an outline"),
        (np.where(np.arange(200) < 60, 0, 7 - np.abs(NOISE)), "a pile of equal values"),
        (NOISE + 8 * (GROUPS == "south"), "two humps"),
    ],
)
def test_histogram_alt_text_matches_generating_shape(x, expected):
    assert expected in run_step({"kind": "plot", "x": "x"}, x=x).figures["plot"].alt


def test_skewed_group_does_not_hide_small_group():
    y, g = np.r_[np.exp(2 * NOISE[:30]), NOISE[:6], 90], ["north"] * 30 + ["south"] * 7
    notes = " ".join(run_step({"kind": "t_test", "column": "y", "by": "g"}, y=y, g=g).notes)
    assert "“north” group are skewed" in notes and "only 7 values in the “south”" in notes


@pytest.mark.parametrize("is_pooled", [True, False])
def test_anova_formula_is_marked_classical_unless_pooled(is_pooled):
    step = {"kind": "anova", "column": "y", "by": "g", "equal_variance": is_pooled}
    tex = run_step(step, y=NOISE, g=GROUPS).equations["formula"].tex
    assert ("classical" not in tex) is is_pooled


def test_odds_ratio_note_gives_limits():
    counts = [[307, 193], [244, 200]]
    interval = stats.contingency.odds_ratio(counts).confidence_interval()
    [note] = run_spec({"steps": {"s": {"kind": "contingency", "counts": counts}}})["s"].notes
    assert f"{interval.low:.3f} to {interval.high:.2f}" in note


def test_mean_of_count_has_no_second_preposition():
    assert describe_mean("number of visits") == "the mean number of visits"


@pytest.mark.slow
def test_lecture_counts_split_rows_and_gives_mean_in_response_unit():
    member = make_family_member("odd_units")
    frame = member.frame.assign(g=member.frame["g"].mask(member.frame.index < 5))
    spec = json.dumps(member.make_lecture_spec("statistical-inference"))
    text = ComposedLecture(spec, frame).text
    assert "For the 115 children in @fig-paired-plot with a value for irrigation" in text
    assert f"{frame['y'][frame['g'] == 'yes'].mean():.2f}%, is the *mean*" in text


@pytest.mark.slow
def test_lecture_qualifies_correlation_test():
    member = make_family_member("outlier")
    text = ComposedLecture(
        json.dumps(member.make_lecture_spec("applied-statistics")), member.frame
    ).text
    assert "Both call for caution. One outlying point" in text


@pytest.mark.slow
@pytest.mark.parametrize("lecture", ["statistical-inference", "applied-statistics"])
def test_lecture_refuses_clusters_through_expect_line(lecture):
    member = make_family_member("clusters")
    with pytest.raises(UserError, match="one row for each `id`") as error:
        ComposedLecture(json.dumps(member.make_lecture_spec(lecture)), member.frame)
    assert 'step "' not in str(error.value)
