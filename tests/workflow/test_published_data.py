"""The copy of a shared data set that students get."""

import io
from contextlib import chdir

import pandas as pd
import pytest
from courses import TemporaryCourse

import lecturekit
from lecturekit.spec.yaml_file import parse_yaml

SURVEY = "name,email,comment,visit,score\n" + "".join(
    f"Zqmark{'hgfedcba'[i // 2]},zqmark{i // 2}@example.invalid,"
    f"{'none' if i % 5 else f'zqmark remark {i}'},{('=before', '-after')[i % 2]},{i * i % 13}\n"
    for i in range(16)
)
STEPS = """\
dataset: survey
steps:
  look: {kind: overview}
  counts: {kind: summary}
  sample: {kind: simulate, n: 4}
  shuffle: {kind: permutation, column: score, by: visit, reps: 99}
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr("lecturekit.charts.drawing.draw_chart", lambda *_: (b"<svg/>", []))
    monkeypatch.setattr("lecturekit.workflow.request._count_cores", lambda: 1)
    course = TemporaryCourse(tmp_path)
    course.write("data/survey.csv", SURVEY)
    course.write("config/datasets/survey.yml", "file: data/survey.csv\nshare: true\nid: name\n")
    course.write("analyses/survey.yml", STEPS)
    return course


def read_copy(course):
    course.assert_success("run", "survey", "--jobs", "1")
    return pd.read_csv(io.StringIO(course.read("build/results/survey/data/survey.csv")))


def test_copy_omits_unused_identifiers_and_reproduces_results(course):
    copy = read_copy(course)
    assert list(copy) == ["name", "visit", "score"]
    assert set(copy["visit"]) == {"'=before", "'-after"}
    assert b"qmark" not in b"".join(course.read_files("build/results").values())
    steps = course.read_results("survey")["steps"]
    namespace = {}
    # The listing sets these options, which must not outlast the test.
    display_options = pd.option_context("display.max_rows", 60, "display.max_columns", 20)
    with chdir(course.root / "build/results/survey"), display_options:
        exec(steps["look"]["code"], namespace)
    data = namespace["survey"]
    assert data.head().to_dict("records") == steps["look"]["tables"]["head"]
    counts = {row["level"]: row["count"] for row in steps["counts"]["tables"]["counts"]}
    assert data["visit"].value_counts().to_dict() == counts


@pytest.mark.parametrize(
    "step",
    [
        "{kind: summary, columns: comment}",
        "{kind: summary, where: comment != 'none'}",
        "{kind: plot, x: score, figure: {facet: comment}}",
    ],
)
def test_copy_holds_column_while_step_names_it(course, step):
    course.write("analyses/survey.yml", f"dataset: survey\nsteps:\n  only: {step}\n")
    assert "because a step names it" in course.assert_success("run", "survey", "--jobs", "1")
    # From the cache this time.
    assert list(read_copy(course)) == ["name", "comment", "visit", "score"]
    course.write("analyses/survey.yml", "dataset: survey\nsteps:\n  only: {kind: overview}\n")
    assert "comment" not in read_copy(course)


def test_copy_holds_column_that_config_shares(course):
    course.edit("config/datasets/survey.yml", "id:", "columns: {name: {share: true}}\nid:")
    assert read_copy(course)["name"][0] == "Zqmarkh"


def test_add_drafts_no_identifier_as_level(course):
    course.write("data/other.csv", SURVEY.replace("name,email,comment", "a,b,c"))
    course.assert_success("add", "data/other.csv")
    text = course.read("config/datasets/other.yml")
    types = [column["type"] for column in parse_yaml(text, "")["columns"].values()]
    assert types == ["text", "text", "text", "category", "number"]
    assert "qmark" not in text + course.read("analyses/other.yml")


def test_unshared_columns_have_no_levels_for_placeholders(course):
    levels = [f"Zqmark{letter}" for letter in "abcdefgh"]
    config = f"file: data/survey.csv\nid: name\ncolumns: {{name: {{levels: {levels}}}}}\n"
    course.write("config/datasets/survey.yml", config)
    course.write("analyses/survey.yml", "variables: {who: name, text: comment}\n" + STEPS)
    with pytest.warns(UserWarning, match="withheld"):
        slot = lecturekit.run(course.root / "analyses/survey.yml").slots["data"]
    assert slot.source.columns["visit"].levels
    assert "qmark" not in repr([slot.roles, slot.source.columns])
