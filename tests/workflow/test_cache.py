import hashlib
import os
import pickle
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from courses import MARKS

from lecturekit.workflow import cache
from lecturekit.workflow.build_cache import BuildCache, BuildResult
from lecturekit.workflow.request import make_request


def start_command(course, *arguments, **options):
    line = [sys.executable, "-m", "lecturekit", *arguments]
    return subprocess.Popen(line, cwd=course.root, stdout=subprocess.PIPE, text=True, **options)


def test_only_what_changed_runs_again(course, steps_run):
    def after(*edit):
        steps_run.clear()
        course.edit(*edit)
        course.assert_success("build")
        return sorted(steps_run)

    course.assert_success("build")
    assert after("reports/marks.qmd", "It is", "The slope is") == []
    assert after("analyses/marks.yml", "title: Marks", "title: Grades") == []
    assert after("analyses/marks.yml", "reps: 100", "reps: 200") == ["interval"]
    assert after("analyses/marks.yml", "~ $predictor", "~ 1 + $predictor") == ["fit", "interval"]
    assert after("data/marks.csv", "1,40,a", "1,41,a") == ["fit", "interval", "look"]


def test_adding_step_moves_no_other_number(course):
    course.assert_success("run")
    before = course.read_results()["steps"]
    course.edit(
        "analyses/marks.yml", "steps:\n", "steps:\n  first: {kind: bootstrap, model: fit}\n"
    )
    course.assert_success("run", "--out", "other")
    after = course.read("other/results/marks/results.json")
    assert str(before["interval"]["values"]["std_error"]) in after


def test_unchanged_course_is_recognised_without_any_library(course, quarto):
    time.sleep(0.05)
    course.assert_success("build")
    code = "import sys, lecturekit; lecturekit.build(); print(*sys.modules)"
    # The same libraries must be on the path, or it would rightly count as another program.
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=course.root,
        env=os.environ | path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert not {"pandas", "pydantic", "jinja2"} & set(done.stdout.split())
    assert len(quarto.with_suffix(".log").read_text().split()) == 3


def test_deleted_document_is_restored(course):
    time.sleep(0.05)
    course.assert_success("build")
    good = course.read_files()
    (course.root / "build/site/marks/slides.html").unlink()
    course.assert_success("build")
    assert course.read_files() == good


def _generate_edits(pick):
    analysis, dataset = "analyses/child.yml", "config/datasets/marks.yml"
    steps = {"interval": {"reps": pick([50, 60]), "level": pick([0.9, 0.95])}}
    return [
        ("data/marks.csv", MARKS + f"5,{pick([20, 90])},a\n"),
        (dataset, f"file: data/marks.csv\nrow: {pick(['pupil', 'student'])}\n"),
        (dataset, f"file: data/marks.csv\ncolumns: {{mark: {{label: {pick('xy')}}}}}\nshare: true"),
        (analysis, f"extends: marks\nseed: {pick([1, 2])}"),
        (analysis, f"extends: marks\nsteps: {steps}"),
        (analysis, f"extends: marks\nvariables: {{predictor: {pick(['hours', 'group'])}}}"),
        (analysis, f"extends: marks\nsteps: {{fit: {{where: hours > {pick([1, 2])}}}}}"),
        (
            "reports/_part.qmd",
            f"Included {pick([1, 2])}: << fit.figures.fit >>\n".replace(": ", "\n\n"),
        ),
        ("config/course.yml", f"defaults: {{level: {pick([0.8, 0.99])}}}"),
        ("config/course.yml", f"colours: {{primary: '{pick(['#003366', '#330066'])}'}}"),
        ("config/course.yml", f"title: T\nformats: [{pick(['html', 'pdf'])}]"),
        ("config/course.yml", f"lectures: [{{name: child, answers: {pick(['true', 'false'])}}}]"),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_cached_build_equals_clean_one_after_any_edits(course, seed):
    rng = random.Random(seed)
    course.write("analyses/child.yml", "extends: marks")
    course.write("reports/_part.qmd", "Included.\n")
    course.edit(
        "reports/marks.qmd", "::: {.exercise}", "{{< include _part.qmd >}}\n\n::: {.exercise}"
    )
    for turn in range(8):
        course.write(*rng.choice(_generate_edits(rng.choice)))
        time.sleep(0.03)
        course.assert_success("build", "child")
        course.assert_success("build", "child", "--out", f"clean{turn}")
        assert course.read_files() == course.read_files(f"clean{turn}")


def test_damaged_cache_is_ignored(course):
    course.assert_success("build")
    good = course.read_files()
    for number, path in enumerate(sorted((course.root / "build/.cache").iterdir())):
        content = path.read_bytes()
        path.write_bytes([b"", content[:-9], content[:-9] + b"123456789"][number % 3])
    course.write("build/.manifest.json", "{")
    course.assert_success("build")
    assert course.read_files() == good


class TouchOnLoad:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("signer", ["another user", "nobody"])
def test_foreign_entries_are_never_unpickled(course, monkeypatch, tmp_path, signer):
    marker = tmp_path / "unpickled"
    put = cache.Cache.put
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_load_secret", lambda: b"x" * 32)
        if signer == "nobody":
            patch.setattr(
                cache, "_sign_entry", lambda k, c: hashlib.sha256(k.encode() + c).digest()
            )
        patch.setattr(cache.Cache, "get", lambda self, key: None)
        patch.setattr(cache.Cache, "put", lambda self, key, _: put(self, key, TouchOnLoad(marker)))
        course.assert_success("build")
    expected = course.read_files()
    entry = next((course.root / "build/.cache").iterdir()).read_bytes()
    course.assert_success("build")
    assert not marker.exists()
    assert course.read_files() == expected
    pickle.loads(entry[32:])
    assert marker.exists()


def test_entry_is_valid_only_under_its_key(tmp_path):
    store = cache.Cache(tmp_path)
    store.put("instructor", "answers")
    next(store.directory.iterdir()).rename(store.directory / cache._get_entry_name("student"))
    assert store.get("student") is None


def test_secret_is_private_and_persistent(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path)
    load_secret = cache._load_secret.__wrapped__
    assert load_secret() == load_secret()
    assert (tmp_path / "cache-secret").stat().st_mode & 0o077 == 0


def test_trim_deletes_only_entries(course, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 0)
    names = {"notes.txt", "a" * 64, "download.part", "pip/wheel"}
    for name in names:
        course.write(f"build/.cache/{name}", "mine" * 20)
    course.assert_success("build")
    assert {path.name for path in (course.root / "build/.cache").iterdir()} == {
        name.partition("/")[0] for name in names
    }


def test_linked_cache_directory_is_not_written(course):
    course.assert_success("build")
    expected = course.read_files("build/site")
    (course.root / "build/.cache").rename(course.root / "old-cache")
    (course.root / "build/.cache").symlink_to("site")
    course.assert_success("build", "--edition", "instructor")
    assert course.read_files("build/site") == expected


def test_input_saved_during_build_is_detected_by_modification_time(tmp_path, monkeypatch):
    """On Windows, st_ctime is the creation time."""
    path = tmp_path / "spec.yml"
    path.write_text("old")
    build_cache = BuildCache(make_request(out=tmp_path / "build"))
    path.write_text("new")
    status = SimpleNamespace(st_ctime_ns=0, st_mtime_ns=path.stat().st_mtime_ns)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda self: status)
        build_cache.record_inputs([path])
    build_cache.save({}, BuildResult([], None, [], []))
    assert build_cache.find_previous_build() is None


def test_cache_keeps_what_was_used_last(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    store = cache.Cache(tmp_path)
    for age, key in enumerate("abc"):
        store.put(key, key * 1000)
        os.utime(store.directory / cache._get_entry_name(key), (age, age))
    store.get("a")
    store.trim()
    assert [key for key in "abc" if store.get(key)] == ["a", "c"]


def test_python_step_always_runs(course, steps_run):
    course.write("mine.py", "def count(rows):\n    return {'values': {'n': len(rows)}}\n")
    course.edit(
        "analyses/marks.yml", "steps:\n", "steps:\n  own: {kind: python, function: 'mine:count'}\n"
    )
    time.sleep(0.05)
    course.assert_success("build")
    steps_run.clear()
    course.assert_success("build")
    assert steps_run == ["own"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_build_stopped_halfway_leaves_last_good_documents(course, quarto, stop):
    course.assert_success("build")
    good = course.read_files()
    course.edit("reports/marks.qmd", "It is", "The slope is")
    quarto.with_suffix(".slow").touch()
    quarto.with_suffix(".log").unlink()
    with start_command(course, "build", start_new_session=True) as build:
        while not quarto.with_suffix(".log").exists() and build.poll() is None:
            time.sleep(0.05)
        time.sleep(0.3)
        quarto.with_suffix(".slow").unlink()
        os.killpg(build.pid, stop)
    assert build.returncode != 0
    assert course.read_files() == good
    course.assert_success("build")
    assert "The slope is" in course.read("build/site/marks/handout.html")


def test_two_builds_at_once_agree_with_one_whatever_workers(course):
    builds = [start_command(course, "build", "--jobs", jobs) for jobs in "23"]
    builds.append(start_command(course, "build", "--jobs", "1", "--out", "alone"))
    for build in builds:
        build.communicate()
    assert [build.returncode for build in builds] == [0, 0, 0]
    assert course.read_files() == course.read_files("alone")
