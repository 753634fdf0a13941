"""Every shipped lecture, in both editions, in a real browser."""

import subprocess
import sys
from pathlib import Path

import pytest
from browser_checks import check_page, check_slides, launch_chromium

from lecturekit.testing import published_specs

ROOT = Path(__file__).parents[2]
LECTURES = [spec.stem for spec in published_specs(__file__)]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as launched:
        yield launched


@pytest.mark.parametrize("name", LECTURES)
def test_shipped_lecture(browser, tmp_path, name):
    program = Path(sys.executable).with_name("lecturekit")
    for edition, directory in (("student", "site"), ("instructor", "instructor")):
        command = [program, "build", name, "--edition", edition, "--out", tmp_path]
        subprocess.run(command, cwd=ROOT, check=True)
        check_page(browser, tmp_path / directory / name / "handout.html")
        check_slides(browser, tmp_path / directory / name / "slides.html")
    check_page(browser, tmp_path / "site" / "index.html")
