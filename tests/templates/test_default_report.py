import json
import re

import pytest
from data_family import make_family_member
from lecturing import ComposedLecture

SCATTER = {"kind": "plot", "x": "x", "y": "y"}
LINE = {"kind": "regression", "formula": "y ~ x", "draw": []}
COMPARISON = {"kind": "t_test", "column": "y", "by": "g"}


def compose_report(member_name, *steps):
    """Return the opening section and the whole text of a default report."""
    member = make_family_member(member_name)
    spec = {"dataset": member.config, "steps": {f"s{i}": step for i, step in enumerate(steps)}}
    lecture = ComposedLecture(json.dumps(spec), member.frame)
    opening = lecture.text.partition("# In brief")[2].partition("# The data")[0]
    return opening, lecture.text


def test_report_opens_with_finding_caveat_and_single_scope():
    opening, text = compose_report("outlier", SCATTER, LINE, COMPARISON)
    assert "slope" in opening and "influence" in opening
    assert "observational" in opening and text.count("observational") == 1


@pytest.mark.parametrize(
    ("member_name", "steps", "expected"),
    [
        ("randomized", (LINE, COMPARISON), "for irrigation"),
        ("linear", (COMPARISON, LINE | {"formula": "y ~ x + z"}), "regression"),
        ("linear", ({"kind": "summary"}, {"kind": "plot"}, SCATTER), "tend to go with"),
    ],
)
def test_main_step_prefers_treatment_adjustment_and_focus(member_name, steps, expected):
    assert expected in compose_report(member_name, *steps)[0]


def test_descriptive_report_states_finding_and_design_once():
    opening, text = compose_report("wave", SCATTER)
    for phrase in ("follow a curve", "only the straight-line part"):
        assert phrase in opening and text.count(phrase) == 1
    assert text.count("The data are observational.") == 1


def test_overview_alone_has_no_opening():
    assert not compose_report("linear", {"kind": "overview"})[0]


def test_equal_sentences_of_two_models_are_both_kept():
    models = (LINE | {"formula": f"y ~ x + {name}"} for name in "zw")
    assert compose_report("linear", *models)[1].count("holds the other predictors fixed") == 2


def test_models_with_equal_titles_keep_their_headings_and_warnings():
    text = compose_report("time_order", LINE, LINE | {"formula": "y ~ z"})[1]
    sections = text.split("# Linear regression for crop yield")[1:]
    assert len(sections) == 2
    assert all("Neighbouring rows have similar residuals" in section for section in sections)


def test_diagnostics_replace_warnings_of_their_own_model_only():
    checks = {"kind": "diagnostics", "model": "s0", "draw": []}
    text = compose_report("time_order", LINE, checks, LINE | {"formula": "y ~ z"})[1]
    first, diagnostics, second = re.split("# Linear regression for|# Checking the", text)[1:]
    warning = "Neighbouring rows have similar residuals"
    assert warning not in first and warning in diagnostics and warning in second
