import os
import subprocess
import sys

import pytest

SPEC = "analyses/marks.yml"


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ((SPEC, "reps:", "rep:"), [f"{SPEC}:16", 'Did you mean "reps"?']),
        ((SPEC, "kind: regression", "kind: regresion"), [f"{SPEC}:11", 'mean "regression"?']),
        ((SPEC, "~ $predictor", "~ huors"), [f"{SPEC}:12", 'Did you mean "hours"?']),
        ((SPEC, "~ $predictor", "~ $predicter"), [f"{SPEC}:12", 'Did you mean "predictor"?']),
        ((SPEC, "predictor: hours", "predictor: huors"), [f"{SPEC}:6", 'Did you mean "hours"?']),
        ((SPEC, "reps: 100", "reps: 999999999"), [f"{SPEC}:16", "1000000"]),
        ((SPEC, "reps: 100", "level: 95"), [f"{SPEC}:16", "For 95%, write 0.95."]),
        ((SPEC, "model: fit", "model: look"), [f"{SPEC}:15", "needs a regression"]),
        (("reports/marks.qmd", "interval.interp", "intervl.interp"), ["marks.qmd:3", '"interval"']),
        (("config/course.yml", "title", "lectures: [mark]\ntitle"), ["course.yml:1", '"marks"?']),
        (("config/datasets/marks.yml", "marks.csv", "mark.csv"), ["marks.yml:1", "mark.csv"]),
    ],
    ids=lambda value: value[-1],
)
def test_error_gives_its_line_and_nearest_name(course, edit, said):
    course.edit(*edit)
    message = course.assert_failure("build")
    assert all(part in message for part in said), message
    assert not course.read_files()


def test_role_of_wrong_type_is_reported_before_anything_runs(course, steps_run):
    step = "  test: {kind: t_test, column: $size}\n  interval:"
    course.edit(SPEC, "  interval:", step)
    course.edit(SPEC, "variables:", "variables:\n  size: group")
    message = course.assert_failure("build")
    assert f"{SPEC}:5" in message
    assert 'role "size"' in message
    assert steps_run == []


def test_check_lists_every_problem_at_once(course):
    assert "No problems" in course.assert_success("check")
    course.edit(SPEC, "reps:", "rep:")
    course.edit(SPEC, "kind: overview", "kind: overview\n    columns: [makr]")
    course.edit("reports/marks.qmd", "It is", "<% if false %><< fit.r_sqared >><% endif %>")
    message = course.assert_failure("check")
    assert all(name in message for name in ('"reps"', '"mark"', '"r_squared"', "3 problems"))
    assert not (course.root / "build").exists()


def test_broken_expectation_shows_its_line_value_and_message(course):
    expect = "expect:\n  - fit.n >= 20\n  - {that: fit.n >= 50, message: The lesson needs more.}\n"
    course.edit(SPEC, "steps:\n", expect + "steps:\n")
    for command in ("build", "run", "check"):
        message = course.assert_failure(command)
        assert all(s in message for s in (f"{SPEC}:9", "fit.n is 30", "The lesson needs more."))
        assert "20" not in message
    assert not course.read_files()


def test_filter_is_never_ignored(course):
    course.edit(SPEC, "reps: 100", "where: hours > 3")
    assert "where" in course.assert_failure("run")


def test_show_lists_placeholders_with_their_values(course):
    lines = [line.split(None, 1) for line in course.assert_success("show", "marks").splitlines()]
    assert ["fit.n", "30"] in lines


def test_output_encoding_without_minus_sign(course):
    course.write("data/marks.csv", "hours,mark\n" + "".join(f"{i},{-i * i}\n" for i in range(30)))
    line = [sys.executable, "-m", "lecturekit", "show", "marks"]
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(line, cwd=course.root, env=narrow, capture_output=True)
    assert done.returncode == 0 and rb"\u221229" in done.stdout
