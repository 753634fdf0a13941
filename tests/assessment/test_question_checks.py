import io
from decimal import Decimal

import pandas as pd
import pytest
from assessments import SPEC, make_generator, read_key, write_assessment

SPEC = SPEC.replace("count: 4", "count: 2")
BOOTSTRAP_SPEC = SPEC + "  boot: {kind: bootstrap, column: harvest, statistic: mean, reps: 200}\n"


def make_exercise(question):
    return f"::: {{#exr-q}}\n<< {question} >>\n:::\n"


def test_resampled_number_needs_tolerance(course):
    write_assessment(course, BOOTSTRAP_SPEC, make_exercise("ask_number(boot.conf_low, decimals=2)"))
    assert "a student cannot repeat" in course.assert_success("check", "homework")
    course.edit("reports/homework.qmd", "decimals=2", "decimals=2, tolerance=0.5")
    assert "warning" not in course.assert_success("export", "homework", "--to", "moodle")
    assert {row["tolerance"] for row in read_key(course)} == {"0.50"}
    assert ":0.50}" in course.read("build/assessments/homework/moodle.xml")


def test_tolerance_has_scale_of_value(course):
    question = "ask_number(0.4, decimals=1, percent=true, tolerance=0.02)"
    write_assessment(course, SPEC, make_exercise(question))
    question = make_generator(course).draw_variant("1").key[0].question
    credits = [question.mark_response(Decimal(text)).credit for text in ("37.9", "38", "42", "43")]
    assert credits == [0, 1, 1, 0]


@pytest.mark.parametrize(("value", "has_warning"), [(0.004, True), (0.04, False), (0.0, False)])
def test_key_that_rounds_to_zero_warns(course, value, has_warning):
    write_assessment(course, SPEC, make_exercise(f"ask_number({value}, decimals=2)"))
    assert ("a response of 0" in course.assert_success("check", "homework")) == has_warning


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ('::: {{#exr-q}}\n::: {{.content-visible when-format="{}"}}\n{}\n:::\n:::\n', 3),
        ('::: {{.content-visible when-format="{}"}}\n::: {{#exr-q}}\n{}\n:::\n:::\n', 2),
    ],
)
@pytest.mark.parametrize("format", ["html", "pdf"])
def test_question_in_one_format_is_error(course, template, line, format):
    write_assessment(course, SPEC, template.format(format, "<< ask_number(3) >>"))
    output = course.assert_failure("check", "homework")
    assert "only some formats" in output
    assert f"homework.qmd:{line}" in output


def test_repeated_ids_warn(course):
    write_assessment(course, SPEC.replace("  share: true", "  share: true\n  id: farm"))
    frame = pd.read_csv(course.root / "data/plots.csv")
    course.write("data/plots.csv", frame.assign(farm=frame.index // 3).to_csv(index=False))
    assert course.assert_success("check", "homework").count('values of the id "farm"') == 1


def test_data_file_has_labels_and_scores(course):
    columns = """\
    soil: {levels: {2: Clay, 1: Sand}}
    health: {type: ordinal, levels: [poor, fair, good]}
"""
    write_assessment(course, SPEC.replace("report:", f"{columns}report:"))
    frame = pd.read_csv(course.root / "data/plots.csv")
    frame = frame.assign(soil=[1, 2] * 45, health=["good", "poor", "fair"] * 30)
    course.write("data/plots.csv", frame.to_csv(index=False))
    data = make_generator(course).draw_variant("1").data_files["data.csv"]
    rows = pd.read_csv(io.BytesIO(data))
    assert list(rows)[3:] == ["soil", "soil_label", "health", "health_score"]
    assert rows.soil_label.equals(rows.soil.map({1: "Sand", 2: "Clay"}))
    assert rows.health_score.equals(rows.health.map({"poor": 1, "fair": 2, "good": 3}))
