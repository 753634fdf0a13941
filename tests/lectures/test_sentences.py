"""Snapshots of every sentence of the shipped lectures and of each kind's example.

Accept a deliberate change with `pytest --force-regen`, and read the diff before committing it.
Listings and library versions are excluded.
"""

import re
import shutil
from pathlib import Path

import pytest
from lecturing import ComposedLecture

from lecturekit.kinds.registry import KIND_NAMES, get_kind
from lecturekit.testing import published_specs
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import make_request
from lecturekit.workflow.run import run_analyses

ROOT = Path(__file__).parents[2]
SNAPSHOT_DIRECTORY = Path(__file__).parent / "test_sentences"
LECTURE_NAMES = [spec.stem for spec in published_specs(__file__)]
# Patterns of the handout's Markdown. The steps' snapshot has the tables' cells and the alt text.
EXCLUDED_MARKDOWN = [
    r"\A---\n.*?^---$",
    r"^(:{3,}) \{?[^\n]*\blk-listing\b.*?^\1$",
    r"^(`{3,}) lk-console$.*?^\1$",
    r'^<div class="lk-scroll\b.*?</table></div>$',
    r"^!\[\]\(figures/[^\n]*",
    r"\*\*Software\b[^\n]*",
    r"^:{3,}(?: lk-title)?$",
]


def list_string_values(value, path="values"):
    """Yield the dotted path and the text of each string nested in `value`."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in sorted(value.items()) if isinstance(value, dict) else enumerate(value):
            yield from list_string_values(item, f"{path}.{key}")


def list_sentences(step):
    """Yield a label and the text of each sentence of the StepResult `step`, in a fixed order."""
    yield "title", step.title
    yield "section", ", ".join(".".join(entry) for entry in step.section)
    yield from list_string_values(step.text, "text")
    yield from list_string_values(step.values)
    for name, equation in sorted(step.equations.items()):
        yield f"equations.{name}.tex", equation.tex
        yield f"equations.{name}.alt", equation.alt
    for name, table in sorted(step.tables.items()):
        yield f"tables.{name}.caption", table.caption
        yield f"tables.{name}.cells", "\n".join(map(" | ".join, [table.headings, *table.cells]))
        if table.footnote:
            yield f"tables.{name}.footnote", table.footnote
    for name, figure in sorted(step.figures.items()):
        yield f"figures.{name}.caption", figure.caption
        yield f"figures.{name}.alt", figure.alt
        yield f"figures.{name}.neutral_alt", figure.neutral_alt
    yield from (("note", note) for note in step.notes)
    yield from (("warning", warning) for warning in step.warnings)


def format_steps(results):
    """Return the sentences of all steps in `results`, with one labelled entry for each."""
    lines = []
    for step_id, step in results.steps.items():
        lines.append(f"\n# {step_id} ({step.kind})")
        lines += [
            f"{label}: {text}".replace("\n", "\n    ") for label, text in list_sentences(step)
        ]
    return "\n".join(lines)


def extract_prose(markdown):
    """Return the non-blank lines of `markdown` that `EXCLUDED_MARKDOWN` does not match."""
    for pattern in EXCLUDED_MARKDOWN:
        markdown = re.sub(pattern, "", markdown, flags=re.DOTALL | re.MULTILINE)
    return "\n".join(filter(str.strip, markdown.splitlines()))


def check_snapshot(file_regression, text, relative_path):
    """Compare `text`, without trailing spaces, with a file in `SNAPSHOT_DIRECTORY`."""
    file_regression.check(
        "".join(f"{line.rstrip()}\n" for line in text.strip().splitlines()),
        encoding="utf-8",
        newline="\n",
        fullpath=SNAPSHOT_DIRECTORY / relative_path,
    )


@pytest.fixture(scope="module", params=LECTURE_NAMES)
def lecture(request):
    """The name of a shipped lecture and its `Written`, which both of its snapshots read."""
    return request.param, ComposedLecture(f"extends: {request.param}")


def test_lecture_steps_match_snapshot(lecture, file_regression):
    name, written = lecture
    check_snapshot(file_regression, format_steps(written.results), f"steps/{name}.txt")


def test_lecture_prose_matches_snapshot(lecture, file_regression):
    name, written = lecture
    check_snapshot(file_regression, extract_prose(written.write_markdown()), f"prose/{name}.txt")


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_example_matches_snapshot(kind, tmp_path, file_regression):
    path = tmp_path / "example.yml"
    path.write_text(get_kind(kind).example, encoding="utf-8")
    # The example of `python` names a function in this directory.
    shutil.copytree(ROOT / "analyses", tmp_path / "analyses")
    [results] = run_analyses(make_request([path]), Progress(), write=False, draw=False)
    check_snapshot(file_regression, format_steps(results), f"examples/{kind}.txt")


def test_snapshot_directory_has_no_obsolete_files():
    expected = {f"examples/{kind}.txt" for kind in KIND_NAMES}
    expected |= {f"{group}/{name}.txt" for group in ("steps", "prose") for name in LECTURE_NAMES}
    paths = SNAPSHOT_DIRECTORY.rglob("*.txt")
    assert {path.relative_to(SNAPSHOT_DIRECTORY).as_posix() for path in paths} == expected
