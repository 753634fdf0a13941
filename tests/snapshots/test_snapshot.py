import json
import subprocess
import sys

import pytest
from courses import MARKS

from lecturekit.snapshots.comparison import list_differences

SNAPSHOT = "snapshots/marks.json"


def test_no_change_and_floating_point_noise_pass(course):
    course.assert_success("snapshot")
    stored = json.loads(course.read(SNAPSHOT), parse_float=lambda text: float(text) * (1 + 1e-10))
    stored["provenance"]["versions"]["numpy"] = "1.0"
    course.write(SNAPSHOT, json.dumps(stored))
    output = course.assert_success("diff")
    assert "No result has changed" in output
    assert "numpy changed from 1.0" in output


def create_snapshot(values, scipy="1.17", data="a"):
    provenance = {"data": {"marks": data}, "spec": "s", "versions": {"scipy": scipy}}
    return {"provenance": provenance, "steps": {"fit": values}}


@pytest.mark.parametrize(
    ("path", "old", "new", "is_reported"),
    [
        ("shapiro.p_value", 0.0294699201, 0.0294699155, False),
        ("tables.checks.p_value", [0.4], [0.400001], False),
        ("f_p_value", 1e-80, 1.0002e-80, False),
        ("slope.estimate", 159.48300, 159.48305, False),
        ("shapiro.p_value", 0.02947, 0.02948, True),
        ("f_p_value", 1e-80, 1.01e-80, True),
        ("intercept.estimate", 116652.0, 116653.0, True),
        ("n", 20_000_000, 20_000_001, True),
        ("significant", True, False, True),
    ],
)
def test_differences_after_library_upgrade(path, old, new, is_reported):
    before, now = create_snapshot({path: old}), create_snapshot({path: new}, scipy="1.18")
    assert bool(list_differences(before, now)) == is_reported


def test_differences_are_strict_if_only_data_changed():
    before = create_snapshot({"mean": 100.0})
    assert list_differences(before, create_snapshot({"mean": 100.00003}, data="b"))
    assert not list_differences(before, create_snapshot({"mean": 100.00003}))


@pytest.mark.parametrize(
    ("command", "path"), [("snapshot", SNAPSHOT), ("schema", "config/schemas/course.json")]
)
def test_command_keeps_foreign_json_file(course, command, path):
    course.write(path, '{"mine": 1}')
    assert path in course.assert_failure(command)
    assert course.read(path) == '{"mine": 1}'
    (course.root / path).unlink()
    course.assert_success(command)
    course.assert_success(command)


def test_changed_conclusions_come_first_with_their_cause(course):
    course.edit("analyses/marks.yml", "steps:\n", "expect: fit.r_squared > 0.5\nsteps:\n")
    course.assert_success("snapshot")
    course.write("data/marks.csv", MARKS + "1,190,a\n")
    output = course.assert_failure("diff")
    [slope] = [line for line in output.splitlines() if "fit.slope:" in line]
    assert slope.endswith("; no longer significant")
    assert (
        output.index(slope)
        < output.index("look.n: 30 to 31")
        < output.index("data changed (marks)")
    )
    assert "spec changed" not in output


def test_new_and_removed_steps_and_analyses_are_changes(course):
    course.write("analyses/other.yml", "extends: marks")
    assert "no snapshot" in course.assert_failure("diff")
    course.assert_success("snapshot")
    (course.root / "analyses/other.yml").unlink()
    course.edit("analyses/marks.yml", "  look:", "  peek:")
    output = course.assert_failure("diff")
    for part in (
        "peek: a new step",
        "look: removed",
        "other: the analysis is gone",
        "spec changed",
    ):
        assert part in output
    course.assert_success("snapshot")
    course.assert_success("diff")


def test_rows_of_data_stay_out_of_git(course):
    course.edit("data/marks.csv", "1,40,a", "1,40.123,a")
    course.assert_success("snapshot")
    assert "40.123" not in course.read(SNAPSHOT)


def test_damaged_snapshot_is_named(course):
    course.write(SNAPSHOT, "<<<<<<< HEAD")
    assert SNAPSHOT in course.assert_failure("diff")


def test_new_course_passes_its_own_test_and_is_never_overwritten(course):
    course.assert_success("new", "fresh")
    made = {path.name for path in (course.root / "fresh").iterdir()}
    assert {"Makefile", ".gitignore", "tests", "analyses", "reports", "config"} <= made
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests"]
    done = subprocess.run(command, cwd=course.root / "fresh", capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout
    course.write("fresh/Makefile", "mine")
    assert "would overwrite" in course.assert_failure("new", "fresh")
    assert course.read("fresh/Makefile") == "mine"


@pytest.mark.parametrize(("outputs", "is_reported"), [({}, False), ({"outputs": "b"}, True)])
def test_outputs_of_later_release_are_no_change(outputs, is_reported):
    before = create_snapshot({"n": 5, "slope.reading": "Old words."}) | outputs
    values = {"n": 5, "slope.reading": "New words.", "clustered": False}
    assert bool(list_differences(before, create_snapshot(values) | {"outputs": "b"})) == is_reported
    assert list_differences(before, create_snapshot(values | {"n": 6}) | {"outputs": "b"})
