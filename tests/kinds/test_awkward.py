"""Whatever the table and the options, a step gives a readable result or a clear error.

`test_awkward/KIND.txt` states the expected outcome of each case: success, or the error's text.
Accept a deliberate change with `pytest --force-regen`, and read the diff before committing it.

AWKWARD_CASES=500 tries that many cases of each kind. Those past `SNAPSHOT_CASE_COUNT` have no
expected outcome, and only must not crash. `awkward.case(kind, seed)` remakes one.
"""

import json
import os
import textwrap
import warnings

import pytest
from awkward import generate_case
from harness import run_spec

from lecturekit.charts.drawing import draw_chart
from lecturekit.errors import UserError, UserErrorGroup
from lecturekit.kinds.registry import KIND_NAMES
from lecturekit.results.numbers import UNDEFINED

SNAPSHOT_CASE_COUNT = 16
CASE_COUNT = max(SNAPSHOT_CASE_COUNT, int(os.environ.get("AWKWARD_CASES", "0")))
DRAWN_ONE_IN = 40


def run_case(spec, frame, *, drawing):
    """Return the result of the step `tried`, or the UserError that the user would see."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            results = run_spec(spec, frame)
        for table in results["tried"].tables.values():
            cells = [cell for row in table.cells for cell in row]
            assert UNDEFINED not in cells, f"a cell is not a number in: {table.caption}"
            json.dumps(table.rows, allow_nan=False)
        for chart in results.findings["tried"].figures.values() if drawing else ():
            assert draw_chart(chart)[0].startswith(b"<?xml")
    except UserError as error:
        assert error.message.strip()
        return error
    return results["tried"]


def format_outcome(outcome):
    """Return a result's title, or an error's text without the temporary file's path."""
    if isinstance(outcome, UserErrorGroup):
        return "\n".join(map(format_outcome, outcome.errors))
    if isinstance(outcome, UserError):
        context = outcome.location.context if outcome.location else ""
        text = f"{outcome.message}\n{outcome.hint}".strip()
        return f"ERROR {context}".rstrip() + "\n" + textwrap.indent(text, "  ")
    if refusal := outcome.text.get("refusal"):
        return f"DEMONSTRATED REFUSAL\n  {refusal}"
    return f"SUCCESS {outcome.title}"


def format_case(seed, spec, frame, outcome_text):
    """Return one entry of the snapshot: the case's steps, then `outcome_text`."""
    lines = [
        f"{step_id}: {json.dumps(step, ensure_ascii=False)}"
        for step_id, step in spec["steps"].items()
    ]
    body = textwrap.indent("\n".join([*lines, outcome_text]), "  ")
    return f"seed {seed}, row count {len(frame)}\n{body}\n"


@pytest.mark.parametrize("kind", KIND_NAMES)
def test_outcomes_match_snapshot(kind, file_regression):
    # Drawing is slow, so each kind draws a different seed.
    drawn_seed = KIND_NAMES.index(kind) * 2 % DRAWN_ONE_IN
    entries = []
    for seed in range(CASE_COUNT):
        spec, frame = generate_case(kind, seed)
        try:
            outcome = run_case(spec, frame, drawing=seed % DRAWN_ONE_IN == drawn_seed)
        except Exception as error:
            error.add_note(f"case({kind!r}, {seed}):\n{json.dumps(spec)}\n{frame}")
            raise
        entries.append(format_case(seed, spec, frame, format_outcome(outcome)))
    snapshot = "\n".join(entries[:SNAPSHOT_CASE_COUNT])
    # Every `python` case names an invalid function.
    assert kind == "python" or "SUCCESS" in snapshot, "no case reached the step"
    file_regression.check(snapshot, basename=kind, encoding="utf-8", newline="\n")
