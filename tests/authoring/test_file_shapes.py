"""`add` on the files that lecturers have: the draft runs, and asks a sensible question."""

import numpy as np
import pandas as pd
import pytest
from courses import TemporaryCourse

from lecturekit.spec.yaml_file import parse_yaml

ROW_COUNT = 36
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
INDEX = np.arange(ROW_COUNT)


def draw_numbers(seed, low, high, decimal_count=0):
    return np.random.default_rng(seed).uniform(low, high, ROW_COUNT).round(decimal_count)


def draw_levels(seed, levels):
    return np.random.default_rng(seed).permutation(np.resize(levels, ROW_COUNT))


# Each shape is its columns, and the roles that the draft must choose.
SHAPES = {
    "qualtrics": (
        {
            "StartDate": [f"2026-03-{i % 28 + 1:02} 10:{i:02}:00" for i in INDEX],
            "Status": draw_levels(1, ["IP Address", "Survey Preview"]),
            "Progress": draw_numbers(2, 50, 100),
            "Duration (in seconds)": draw_numbers(3, 60, 900),
            "Finished": draw_levels(4, ["True", "False"]),
            "ResponseId": [f"R_{i * 7919:08x}" for i in INDEX],
            "LocationLatitude": draw_numbers(5, 50, 55, 4),
            "LocationLongitude": draw_numbers(6, -3, 1, 4),
            "How old are you?": draw_numbers(7, 18, 40),
            "Do you live on campus?": draw_levels(8, ["Yes", "No"]),
            "I enjoyed the course": draw_levels(9, [*AGREEMENT[2:], "Don't know", "NA"]),
        },
        {"response": "I enjoyed the course", "group": "Do you live on campus?"},
    ),
    "canvas": (
        {
            "Student": [f"Surname{chr(97 + i % 26)}{chr(97 + i // 26)}, Sam" for i in INDEX],
            "ID": 4000 + 13 * INDEX,
            "SIS User ID": 20260000 + 7 * INDEX,
            "Section": draw_levels(1, ["STAT101-A", "STAT101-B"]),
            "Midterm (1012)": draw_numbers(2, 30, 95),
            "Final Exam (1013)": draw_numbers(3, 30, 95),
            "Current Score": draw_numbers(4, 30, 95, 2),
            "Unposted Final Score": draw_numbers(5, 30, 95, 2),
            "Final Grade": draw_levels(6, list("ABCD")),
        },
        {"response": "Final Exam (1013)", "group": "Section", "predictor": "Midterm (1012)"},
    ),
    "timed_task": (
        {"device": draw_levels(1, ["mouse", "pen"]), "completion_time": draw_numbers(2, 5, 40, 1)},
        {"response": "completion_time", "group": "device"},
    ),
    "weighted": (
        {
            "caseid": 1000 + 3 * INDEX,
            "seq": np.random.default_rng(1).permutation(INDEX + 1),
            "zip": draw_numbers(2, 10000, 99999),
            "age": draw_numbers(3, 18, 80),
            "sex": draw_levels(4, [1, 2]),
            "Commute (minutes)": draw_numbers(5, 5, 90),
            "lat": draw_numbers(6, 30, 45, 3),
            "long": draw_numbers(7, -120, -70, 3),
            "weight": draw_numbers(8, 0.4, 1.6, 3),
            "wtssall": draw_numbers(9, 0.4, 4, 3),
        },
        {"response": "Commute (minutes)", "group": "sex", "predictor": "age"},
    ),
    "poll": (
        {
            "status": draw_levels(1, ["complete", "partial"]),
            "duration": draw_numbers(2, 100, 900),
            "Q1": draw_levels(3, [1, 2, 3, 4, 5]),
            "Q2": draw_levels(4, [1, 2, 3, 4, 5]),
            "weight": draw_numbers(5, 200, 3000, 1),
        },
        {"response": "Q2", "predictor": "Q1"},
    ),
    "pass_or_fail": (
        {
            "First name": draw_levels(1, ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]),
            "hours": draw_numbers(2, 0, 20),
            "result": draw_levels(3, ["Pass", "Fail"]),
        },
        {"response": "result", "predictor": "hours"},
    ),
    "body": (
        {"height": draw_numbers(1, 150, 195), "weight": draw_numbers(2, 50, 95)},
        {"response": "weight", "predictor": "height"},
    ),
    "geyser": (
        {"waiting": draw_numbers(1, 45, 95), "duration": draw_numbers(2, 1.5, 5, 1)},
        {"response": "duration", "predictor": "waiting"},
    ),
    "paired": (
        {
            "No.": INDEX + 1,
            "arm": draw_levels(1, ["control", "tutored"]),
            "score_before": draw_numbers(2, 30, 70),
            "score_after": draw_numbers(3, 40, 80),
            "hours": draw_numbers(4, 1, 20),
        },
        {"response": "score_after", "group": "arm", "predictor": "score_before"},
    ),
    "forced_choice": (
        {
            "Campus": draw_levels(1, ["north", "south"]),
            "The pace was right": draw_levels(2, [*AGREEMENT[:2], *AGREEMENT[3:]]),
        },
        {"response": "The pace was right", "group": "Campus"},
    ),
    "long": (
        {
            "participant": [f"P{i // 3:02}" for i in INDEX],
            "visit": np.resize(["baseline", "week 4", "week 8"], ROW_COUNT),
            "pain": draw_numbers(1, 0, 10, 1),
        },
        {"response": "pain", "group": "visit"},
    ),
}


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr("lecturekit.charts.drawing.draw_chart", lambda chart: (b"<svg/>", []))
    monkeypatch.setattr("lecturekit.workflow.request._count_cores", lambda: 1)
    return TemporaryCourse(tmp_path / "course")


def add_columns(course, columns):
    course.write("data/d.csv", pd.DataFrame(columns).to_csv(index=False))
    course.assert_success("add", "data/d.csv")
    paths = ("config/datasets/d.yml", "analyses/d.yml")
    return [parse_yaml(course.read(path), path) for path in paths]


@pytest.mark.parametrize("shape", SHAPES)
def test_draft_chooses_roles_and_runs(course, shape):
    columns, roles = SHAPES[shape]
    config, analysis = add_columns(course, columns)
    assert ("id" in config) == (shape == "long")
    assert analysis["variables"] == roles
    course.assert_success("run", "d")
    assert course.read_results("d")["steps"].keys() == analysis["steps"].keys()


def test_draft_writes_both_forms_of_nouns(course):
    config, _ = add_columns(course, {"child id": INDEX + 100, "Sleep (hours)": INDEX % 5 + 6.5})
    assert (config["row"], config["rows"]) == ("child", "children")
    assert config["columns"]["Sleep (hours)"]["unit_one"] == "hour"


def test_draft_leaves_ambiguous_scale_unsettled(course):
    config, _ = add_columns(course, SHAPES["forced_choice"][0])
    assert "levels" not in config["columns"]["The pace was right"]
    assert f"# levels: [{', '.join(AGREEMENT)}]" in course.read("config/datasets/d.yml")


def test_draft_drops_export_columns(course):
    config, _ = add_columns(course, SHAPES["qualtrics"][0])
    assert {"StartDate", "LocationLatitude", "Duration (in seconds)"} <= set(config["drop"])
    assert config["columns"].keys().isdisjoint(config["drop"])


def test_draft_expands_tallied_table(course):
    columns = {"treated": ["no", "no", "yes", "yes"], "cured": ["no", "yes"] * 2}
    config, _ = add_columns(course, columns | {"Freq": [15, 5, 8, 12]})
    assert config["frequency"] == "Freq"
    course.assert_success("run", "d")
    # R: chisq.test(matrix(c(15, 5, 8, 12), 2), correct = FALSE)
    values = course.read_results("d")["steps"]["association"]["values"]
    assert values["statistic"] == pytest.approx(5.012787724)


def test_draft_keeps_count_that_is_measured(course):
    config, analysis = add_columns(
        course, {"spray": draw_levels(1, list("AB")), "count": INDEX % 9}
    )
    assert "frequency" not in config
    assert analysis["variables"]["response"] == "count"


def test_suggested_pivot_works_when_uncommented(course):
    weeks = {f"week{number}": draw_numbers(number, 50, 90) for number in (1, 2, 3)}
    add_columns(course, {"diet": draw_levels(1, ["low", "high"]), **weeks})
    text = course.read("config/datasets/d.yml").replace("# pivot_longer", "pivot_longer")
    course.write("config/datasets/d.yml", text.replace("#   ", "  "))
    course.write("analyses/d.yml", "dataset: d\nsteps: {look: {kind: summary, columns: value}}")
    course.assert_success("run", "d")
    assert course.read_results("d")["steps"]["look"]["values"]["n"] == 3 * ROW_COUNT


def test_draft_flags_suspicious_code(course):
    ages = np.where(INDEX % 12, draw_numbers(1, 18, 60), -99)
    _, analysis = add_columns(course, {"age": ages, **SHAPES["body"][0]})
    assert 'TO FIX: Column "age"' in course.read("config/datasets/d.yml")
    assert "age" not in analysis["variables"].values()


def test_draft_pairs_before_and_after(course):
    _, analysis = add_columns(course, SHAPES["paired"][0])
    expected = {"kind": "t_test", "column": "score_after", "paired_with": "score_before"}
    assert analysis["steps"]["change"] == expected
