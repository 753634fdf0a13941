"""The listings of the shipped lectures are complete and short, and their notebooks run."""

import json
import re

import numpy as np
import pytest
from document_fixtures import get_quarto
from harness import run_lecture
from lecturing import ComposedLecture
from listing_runner import MAX_BODY_LINES, run_program

from lecturekit.documents.editions import Audience
from lecturekit.render.notebook import build_notebooks
from lecturekit.results.listing import Program

LECTURE_NAMES = [
    "statistical-inference",
    "slr-inference",
    "data-modeling",
    "applied-statistics",
    "bootstrap",
]


def list_listings(name):
    for step_id, step in run_lecture(name).items():
        if step.values.get("failed"):
            continue
        for key, output in {"step": step, **step.tables}.items():
            yield f"{name}: {step_id}.{key}", output.listing
        for key, figure in step.figures.items():
            yield f"{name}: {step_id}.figures.{key}", figure.listing


def test_listings_are_short_in_both_languages():
    listings = dict(entry for name in LECTURE_NAMES for entry in list_listings(name))
    for language in ("python", "r"):
        counts = {path: len(each[language].body.splitlines()) for path, each in listings.items()}
        assert not {path: n for path, n in counts.items() if not 0 < n <= MAX_BODY_LINES}, language
        median, upper_decile = np.quantile(list(counts.values()), [0.5, 0.9])
        assert median <= 6, language
        assert upper_decile <= 12, language


@pytest.mark.slow
@pytest.mark.parametrize("language", ["pandas2", "r"])
@pytest.mark.parametrize("name", LECTURE_NAMES)
def test_notebook_runs_from_top_to_bottom(name, language, tmp_path):
    written = ComposedLecture(f"extends: {name}\nlistings: [python, r]")
    audience = Audience("notebook", "instructor")
    files = build_notebooks(written.lecture, audience, written.config, get_quarto().pandoc)
    (tmp_path / "data").mkdir()
    for path, content in files.items():
        (tmp_path / path).write_bytes(content)
    if language == "r":
        cells = re.findall(r"^```\{r\}\n(.*?)^```$", files["notebook-r.qmd"].decode(), re.M | re.S)
    else:
        entries = json.loads(files["notebook.ipynb"])["cells"]
        cells = ["".join(each["source"]) for each in entries if each["cell_type"] == "code"]
    setup, *bodies = cells
    assert len(bodies) >= 10
    assert run_program(Program((setup,), "\n".join(bodies)), language, tmp_path).text
