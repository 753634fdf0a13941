import io
import re

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from assessments import SPEC, TEMPLATE, make_generator, read_key, write_assessment

ROSTER_SPEC = SPEC.replace("count: 4", "roster: data/roster.csv\n  id: student")
EXPORT = ("export", "homework")


def fit_variant(variant):
    predictor = variant.lecture.results.slots["data"].roles["predictor"].name
    frame = pd.read_csv(io.BytesIO(variant.data_files["data.csv"]))
    return smf.ols(f"harvest ~ {predictor}", frame).fit(), predictor


def test_key_matches_statsmodels_on_own_data(course):
    write_assessment(course)
    generator, predictors, decisions = make_generator(course), set(), set()
    for variant in map(generator.draw_variant, map(str, range(1, 31))):
        fit, predictor = fit_variant(variant)
        slope, decision, explanation = variant.key
        [index] = decision.question.correct_indices
        assert fit.nobs == 25
        assert slope.question.answer == pytest.approx(fit.params[predictor])
        assert (decision.question.choices[index].text == "Reject it") == (
            fit.pvalues[predictor] < 0.05
        )
        assert round(fit.pvalues[predictor], 2) != 0.05
        assert (slope.points, explanation.id, explanation.question) == (2, "3", None)
        predictors.add((predictor, slope.question.unit))
        decisions.add((index, decision.question.choices[index].text))
    assert predictors == {("rain", "kg per mm"), ("shade", "kg per unit of shade")}
    assert len(decisions) == 4


def test_late_enrolment_changes_no_other_variant(course):
    write_assessment(course, ROSTER_SPEC)
    course.write("data/roster.csv", "student,name\n007,A\nzoë/b,B\n")
    course.assert_success(*EXPORT)
    key, files = read_key(course), course.read_files("build/assessments/homework/variants")
    course.write("data/roster.csv", "student,name\nnew,C\nzoë/b,B\n007,A\n")
    course.assert_success(*EXPORT, "--jobs", "2")
    names = ("data.csv", "handout.html", "handout.pdf")
    assert set(files) == {f"{variant}/{name}" for variant in ("007", "zoë_b") for name in names}
    assert files.items() < course.read_files("build/assessments/homework/variants").items()
    assert all(row in read_key(course) for row in key)
    assert len(set(files.values())) == len(files)


def test_draw_that_breaks_expect_is_repeated(course):
    write_assessment(course, SPEC + "expect: [fit.significant]\n")
    generator = make_generator(course)
    for variant in map(generator.draw_variant, "abcdefgh"):
        assert fit_variant(variant)[0].f_pvalue < 0.05


@pytest.mark.parametrize(
    "choices",
    ["{1: true, draw.n - 5 + (mean > 0) * 1: false}", '{"1": true, (mean > 0) * 1: false}'],
)
def test_draw_with_equal_choices_is_repeated(course, choices):
    spec = """\
report: homework
variants: {count: 6}
steps:
  draw: {kind: simulate, n: 5, columns: {x: {family: normal, mean: 0, sd: 1}}}
  test: {kind: t_test, dataset: draw, column: x, mu: 0}
"""
    template = f"<% set mean = test.estimate %>\n::: exercise\n<< ask_choice({choices}) >>\n:::\n"
    write_assessment(course, spec, template)
    variants = list(map(make_generator(course).draw_variant, "abcdef"))
    means = {pd.read_csv(io.BytesIO(each.data_files["data.csv"])).x.mean() for each in variants}
    assert len(means) == 6
    assert max(means) < 0


def test_sample_keeps_whole_ids(course):
    spec = SPEC.replace("  share: true", "  share: true\n  id: farm").replace("25", "12")
    write_assessment(course, spec)
    frame = pd.read_csv(course.root / "data/plots.csv")
    course.write("data/plots.csv", frame.assign(farm=frame.index // 3).to_csv(index=False))
    data = make_generator(course).draw_variant("1").data_files["data.csv"]
    assert pd.read_csv(io.BytesIO(data)).farm.value_counts().tolist() == [3] * 12


def test_pool_draws_exercises_with_their_answers(course):
    exercises = "".join(
        f"::: {{#exr-q{n}}}\nAsk {n}. << ask_number({n}) >>\n:::\n\n::: answer\nIt is {n}.\n:::\n\n"
        for n in range(5)
    )
    write_assessment(course, template=f"::: {{.pool draw=2}}\n{exercises}:::\n")
    keys = [each.key for each in map(make_generator(course).draw_variant, "abcdefgh")]
    assert all([entry.label for entry in key] == ["1", "2"] for key in keys)
    assert all(entry.id == f"q{entry.question.key}" for key in keys for entry in key)
    assert len({entry.id for key in keys for entry in key}) > 3


@pytest.mark.parametrize(("permission", "has_data"), [("", False), ("  share: true\n", True)])
def test_unshared_rows_need_permission(course, permission, has_data):
    spec = SPEC.replace("  share: true\n", "").replace("  sample:", f"{permission}  sample:")
    write_assessment(course, spec)
    assert ("not shared" not in course.assert_success(*EXPORT)) == has_data
    assert ("variants/1/data.csv" in course.read_files("build/assessments/homework")) == has_data


@pytest.mark.parametrize("lectures", ["", "lectures: [marks, homework, child]\n"])
def test_assessment_never_reaches_site(course, lectures):
    write_assessment(course)
    course.write("analyses/child.yml", "extends: homework\n")
    course.write("config/course.yml", "formats: [html]\n" + lectures)
    course.assert_success("build")
    assert "is an assessment" in course.assert_success("build", "child")
    course.assert_success(*EXPORT)
    assert {name.partition("/")[0] for name in course.read_files("build/site")} == {
        "index.html",
        "marks",
    }


@pytest.mark.parametrize(
    ("spec", "template", "expected"),
    [
        (ROSTER_SPEC, TEMPLATE, 'roster.csv:4.*"AB1" is a duplicate of "ab1" in row 2'),
        (ROSTER_SPEC.replace("id: student", "id: studnt"), TEMPLATE, "homework.yml:15.*student"),
        (SPEC.replace("25", "91"), TEMPLATE, "homework.yml:15.*only 90 rows"),
        (SPEC.replace("count: 4", "count: 5001"), TEMPLATE, "homework.yml:14.*5,?000"),
        (SPEC.replace("shade]", "shadow]"), TEMPLATE, "homework.yml:17.*shadow"),
        (SPEC + "expect: [fit.n > 25]\n", TEMPLATE, "homework.yml:22.*draws for variant"),
        (SPEC, re.sub(r"(not )?fit.significant", "false", TEMPLATE), "qmd:16.*no right choice"),
        (SPEC, TEMPLATE.replace("decimals=2, ", ""), "qmd:8.*needs `decimals`"),
        (SPEC, TEMPLATE.replace("points=2", "points=two"), "qmd:6.*`points` must be a number"),
        (SPEC, "<< ask_number(1) >>\n", "qmd:1.*public text of an exercise"),
        (SPEC, "::: exercise\n$<< ask_number(1) >>$\n:::\n", "qmd:2.*inside maths"),
        (SPEC, '::: exercise\n<< "a" ~ ask_number(1) >>\n:::\n', "qmd:2.*printed alone"),
        (SPEC, "Text.\n", "no exercise"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_input_names_line_and_writes_nothing(course, monkeypatch, spec, template, expected):
    monkeypatch.setattr("lecturekit.assessment.variants.MAX_DRAW_COUNT", 3)
    write_assessment(course, spec, template)
    course.write("data/roster.csv", "student\nab1\ncd2\nAB1\n")
    for command in (EXPORT, ("check", "homework")):
        assert re.search(expected, course.assert_failure(*command), re.S)
    assert not (course.root / "build/assessments").exists()
