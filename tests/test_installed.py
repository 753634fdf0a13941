"""The package as a user gets it: installed elsewhere, with none of the optional libraries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = pytest.mark.slow
UV = Path(sys.executable).with_name("uv")


def run_command(*command, cwd, **environment):
    done = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_wheel_and_git_url_give_same_bytes_wherever_they_run(tmp_path):
    # A repository of its own, so that the test needs neither a clean tree nor any history.
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "__pycache__"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run_command(*git, *arguments, cwd=source)
    run_command(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=source)
    places = {
        next(tmp_path.glob("*.whl")): {"TZ": "Asia/Tokyo", "LC_ALL": "C"},
        f"git+{source.as_uri()}": {"TZ": "America/Lima", "LC_ALL": "C.UTF-8"},
    }
    built = []
    for number, (package, environment) in enumerate(places.items()):
        home = tmp_path / f"user {number}"
        home.mkdir()
        run_command(UV, "venv", "--python", sys.executable, "env", cwd=home)
        pins = ["--constraint", ROOT / "constraints.txt"]
        run_command(UV, "pip", "install", "--python", "env", *pins, package, cwd=home)
        run_command(home / "env/bin/lecturekit", "new", "course", cwd=home)
        run_command(
            home / "env/bin/lecturekit",
            "build",
            "slr-inference",
            cwd=home / "course",
            **environment,
        )
        out = home / "course/build"
        files = [path for path in out.glob("[!.]*/**/*") if path.is_file()]
        built.append({path.relative_to(out).as_posix(): path.read_bytes() for path in files})

    assert built[0].keys() == built[1].keys()
    assert [name for name in built[0] if built[0][name] != built[1][name]] == []
    assert b"116,652" in built[0]["site/slr-inference/handout.html"]
    assert built[0]["site/slr-inference/handout.pdf"].startswith(b"%PDF")
    assert "site/slr-inference/slides.html" in built[0]
