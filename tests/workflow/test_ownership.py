"""A build changes only files that lecturekit wrote, and changes all of them or none."""

import errno
import hashlib
import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

from lecturekit.workflow.output import transaction

MANIFEST = "build/.manifest.json"


def rename_lecture(course, name):
    (course.root / "analyses/marks.yml").rename(course.root / f"analyses/{name}.yml")


@pytest.mark.parametrize(
    "name",
    [
        "site/index.html",
        "site/marks/handout.pdf",
        "site/marks",
        "results/marks/results.json",
        ".manifest.json",
        ".lock",
    ],
)
def test_build_keeps_user_file_at_output_path(course, name):
    course.write(f"www/{name}", "mine")
    assert f"www/{name}" in course.assert_failure("build", "--out", "www")
    assert course.read(f"www/{name}") == "mine"
    assert set(course.read_files("www")) <= {name}


def test_conflict_names_file_in_place_of_directory(course):
    course.write("www/site/marks", "mine")
    assert "www/site/marks is a file" in course.assert_failure("build", "--out", "www")


@pytest.mark.parametrize("out", ["build/site", "www/site", "www/site/staff"])
def test_output_directory_inside_site_is_refused(course, out):
    course.assert_success("build", "--out", "www")
    expected = course.read_files("www/site")
    assert "in the site" in course.assert_failure("build", "--edition", "instructor", "--out", out)
    assert course.read_files("www/site") == expected
    assert not (course.root / "build").exists()


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_build_keeps_replaced_document(course, is_withdrawn):
    course.assert_success("build")
    course.write("build/site/marks/handout.pdf", "annotated")
    expected = course.read_files()
    if is_withdrawn:
        rename_lecture(course, "grades")
    assert "site/marks/handout.pdf" in course.assert_failure("build")
    assert course.read_files() == expected
    (course.root / "build/site/marks/handout.pdf").unlink()
    course.assert_success("build")


def test_replaced_file_outside_site_outlives_its_lecture(course):
    course.assert_success("build")
    course.write("build/results/marks/results.json", "edited")
    rename_lecture(course, "grades")
    course.assert_success("build")
    assert course.read_files("build/results/marks") == {"results.json": b"edited"}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("site", "data"),
        ("results/marks/data", "data"),
        ("site/index.html", "data/marks.csv"),
        ("site/index.html", "data/absent.html"),
        (".manifest.json", "data/absent.json"),
        (".lock", "data/marks.csv"),
    ],
)
def test_build_does_not_write_through_link(course, link, target):
    expected = course.read_files("data")
    (course.root / "build" / link).parent.mkdir(parents=True)
    (course.root / "build" / link).symlink_to(course.root / target)
    assert f"build/{link}" in course.assert_failure("build")
    assert course.read_files("data") == expected


@pytest.mark.parametrize("is_legacy", [False, True])
@pytest.mark.parametrize(
    ("directory", "file"),
    [
        ("site", "CNAME"),
        ("site/old", "notes.txt"),
        ("thesis", "handout.pdf"),
        ("site/..", "handout.pdf"),
        ("site/old", "../../../data/marks.csv"),
        ("results/linked", "data/marks.csv"),
    ],
)
def test_foreign_manifest_deletes_no_user_file(course, directory, file, is_legacy):
    (course.root / "build/results").mkdir(parents=True)
    (course.root / "build/results/linked").symlink_to(course.root)
    path = Path(os.path.normpath(course.root / "build" / directory / file))
    if not path.exists():
        course.write(path, "mine")
    expected = path.read_bytes()
    record = {"files": {file: hashlib.sha256(expected).hexdigest()}, "source": "gone.yml"}
    manifest = {"generator": "lecturekit", "format": 2, "directories": {directory: record}}
    course.write(MANIFEST, json.dumps({directory: record} if is_legacy else manifest))
    course.assert_success("build")
    assert path.read_bytes() == expected


@pytest.mark.parametrize("arguments", [["build", "other"], ["build", "--to", "html"]])
def test_foreign_manifest_injects_no_content(course, arguments):
    course.write("analyses/other.yml", "extends: marks")
    course.assert_success("build")
    course.write("build/site/marks/handout.pdf", "INJECTED")
    manifest = json.loads(course.read(MANIFEST))
    record = manifest["directories"]["site/marks"]
    record["files"]["handout.pdf"] = hashlib.sha256(b"INJECTED").hexdigest()
    record["title"] = "INJECTED"
    course.write(MANIFEST, json.dumps(manifest))
    course.assert_success(*arguments)
    assert not any(b"INJECTED" in content for content in course.read_files().values())


def test_foreign_manifest_runs_no_python_step(course):
    course.write(
        "step.py", "def run(rows):\n    open('executed', 'w').close()\n    return {'n': 1}"
    )
    course.write(
        "analyses/other.yml", "dataset: marks\nsteps: {own: {kind: python, function: 'step:run'}}"
    )
    course.assert_success("build")
    (course.root / "executed").unlink()
    shutil.rmtree(course.root / "build/.cache")
    assert "other was removed from the site" in course.assert_success("build", "marks")
    assert not (course.root / "executed").exists()


@pytest.mark.parametrize("command", ["build", "run"])
@pytest.mark.parametrize("content", [None, "", "{}", '{"generator":"lecturekit","for'])
def test_lost_manifest_lists_unrecorded_files(course, command, content):
    course.assert_success("build")
    (course.root / MANIFEST).unlink()
    if content is not None:
        course.write(MANIFEST, content)
    rename_lecture(course, "grades")
    message = course.assert_failure(command)
    assert all(f"site/marks/{name}" in message for name in course.read_files("build/site/marks"))
    shutil.rmtree(course.root / "build/site")
    course.assert_success(command)


def test_older_manifest_lists_files_that_it_omits(course):
    course.assert_success("build")
    older_manifest = course.read(MANIFEST)
    course.write("analyses/exam.yml", "extends: marks")
    course.assert_success("build")
    (course.root / "analyses/exam.yml").unlink()
    course.write(MANIFEST, older_manifest)
    assert "site/exam/handout.html" in course.assert_failure("build")


def convert_to_legacy(course):
    """Rewrite the manifest and the cache as version 0.1.0 wrote them."""
    directories = json.loads(course.read(MANIFEST))["directories"]
    for directory, record in directories.items():
        del record["omitted_formats"]
        record["answers"] = False
        for file, key in record["files"].items():
            if not file.startswith(("handout", "slides")):
                record["files"][file] = ""
                continue
            content = pickle.dumps((course.root / "build" / directory / file).read_bytes(), 5)
            checksum = hashlib.sha256(key.encode() + content).digest()
            (course.root / "build/.cache" / key).write_bytes(checksum + content)
    for path in (course.root / "build/.cache").glob("*.lecturekit"):
        path.unlink()
    course.write(MANIFEST, json.dumps(directories))


def test_legacy_output_is_updated_and_withdrawn(course):
    course.edit("config/datasets/marks.yml", "row:", "share: true\nrow:")
    course.write("analyses/other.yml", "extends: marks")
    course.assert_success("build")
    convert_to_legacy(course)
    course.edit("config/datasets/marks.yml", "share: true\n", "")
    course.edit("data/marks.csv", "1,40,a", "1,41,a")
    course.assert_success("build", "marks")
    course.assert_success("build", "--out", "clean")
    assert course.read_files() == course.read_files("clean")
    assert {path.suffix for path in (course.root / "build/.cache").iterdir()} == {".lecturekit"}


@pytest.mark.parametrize(
    "name",
    [
        "site/index.html",
        "site/marks/handout.html",
        "site/marks/data/marks.csv",
        "results/marks/results.json",
        "results/marks/tables/fit-coefficients.csv",
    ],
)
def test_legacy_output_keeps_replaced_file(course, name):
    course.edit("config/datasets/marks.yml", "row:", "share: true\nrow:")
    course.assert_success("build")
    convert_to_legacy(course)
    course.write(f"build/{name}", "my own file")
    assert name in course.assert_failure("build")
    assert course.read(f"build/{name}") == "my own file"


@pytest.mark.parametrize("method", ["write_bytes", "replace", "unlink"])
def test_failed_write_at_any_point_leaves_old_output(course, monkeypatch, method):
    course.assert_success("build", "--to", "html")
    expected, manifest = course.read_files(), course.read(MANIFEST)
    rename_lecture(course, "grades")
    course.assert_success("run", "--out", "unrelated")
    original, apply_changes = getattr(Path, method), transaction._run_transaction
    for failing_call in (1, 2, 5, 9):

        def run_transaction(root, changes, failing_call=failing_call):
            calls = []

            def fail_once(self, *arguments):
                calls.append(self)
                if len(calls) == failing_call:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return original(self, *arguments)

            with monkeypatch.context() as patch:
                patch.setattr(Path, method, fail_once)
                apply_changes(root, changes)

        monkeypatch.setattr(transaction, "_run_transaction", run_transaction)
        assert "could not be updated: No space left" in course.assert_failure(
            "build", "--to", "html"
        )
        assert (course.read_files(), course.read(MANIFEST)) == (expected, manifest)
        assert not (course.root / "build/site/grades").exists()


def test_locked_pdf_is_withdrawn_by_next_build(course, monkeypatch):
    course.assert_success("build")
    expected, unlink = course.read_files(), Path.unlink

    def unlink_unless_pdf(self, **options):
        if self.suffix == ".pdf":
            raise PermissionError(errno.EACCES, "The file is in use")
        unlink(self, **options)

    rename_lecture(course, "grades")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", unlink_unless_pdf)
        assert "site/marks/handout.pdf could not be updated" in course.assert_failure("build")
    assert course.read_files() == expected
    course.assert_success("build")
    assert not (course.root / "build/site/marks").exists()


def test_killed_update_leaves_no_file_unrecorded(course, monkeypatch):
    course.assert_success("build")
    course.write("analyses/other.yml", "extends: marks")
    course.edit("reports/marks.qmd", "It is", "The slope is")
    run_transaction = transaction._run_transaction
    with monkeypatch.context() as patch:
        patch.setattr(
            transaction,
            "_run_transaction",
            lambda root, changes: run_transaction(root, changes[:-3]),
        )
        course.assert_success("build")
    (course.root / "analyses/other.yml").unlink()
    course.edit("reports/marks.qmd", "The slope is", "We find")
    course.assert_success("build")
    course.assert_success("build", "--out", "clean")
    assert course.read_files() == course.read_files("clean")


@pytest.mark.parametrize("targets", [[], ["Marks"]])
def test_case_only_rename_on_case_insensitive_file_system(course, monkeypatch, targets):
    prefix = f"{course.root}/build/"

    def fold_case(path):
        name = str(path)
        return prefix + name.removeprefix(prefix).lower() if name.startswith(prefix) else name

    monkeypatch.setattr(Path, "__fspath__", fold_case)
    course.assert_success("build")
    expected = set(course.read_files())
    rename_lecture(course, "Marks")
    course.assert_success("build", *targets)
    assert set(course.read_files()) == expected
    assert "Marks/handout.html" in course.read("build/site/index.html")
