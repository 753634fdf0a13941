"""Runs specs written in tests, and holds each step to the contract of its kind."""

import fnmatch
import graphlib
import json
import re
import tempfile
import textwrap
from pathlib import Path

from lecturekit.data.load import load_dataset
from lecturekit.results.analysis import convert_to_json
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.library import Course
from lecturekit.workflow.prepare import make_step_data, prepare_step

ROOT = Path(__file__).parents[1]
_REFERENCE = Path(__file__).parent / "reference"
R = {
    entry["id"]: entry
    for entry in json.loads((_REFERENCE / "r_values.json").read_text())["entries"]
}
PUBLISHED = json.loads((_REFERENCE / "published.json").read_text())

_NOT_FOR_READERS = re.compile(
    r"\b(nan|inf|NaN|None(?! (of|is|are|has|have|was) ))\b|p = 0\.000\b|np\.float|\d\.\d{13}"
)


class AnalysisRun(dict):
    """Step id to StepResult. `findings` has the same steps before they became plain data."""

    def __init__(self):
        super().__init__()
        self.findings = {}
        self.datasets = {}


def run_spec(spec, frame=None, *, root=None):
    """Run YAML text or a dict, without drawing. A `frame` is saved as data.csv beside it."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "test.yml"
        text = (
            textwrap.dedent(spec) if isinstance(spec, str) else json.dumps(spec, ensure_ascii=False)
        )
        path.write_text(text, encoding="utf-8")
        if frame is not None:
            frame.to_csv(Path(directory) / "data.csv", index=False)
        return run_analysis(load_analysis(Course.load(root or Path(directory)), path))


def run_lecture(name):
    return run_analysis(load_analysis(Course.load(ROOT), name))


def run_analysis(analysis):
    ran, used = AnalysisRun(), {}
    data = {
        name: make_step_data(load_dataset(s.dataset))
        for name, s in analysis.slots.items()
        if s.dataset
    }
    ran.datasets = {each.dataset.about.name: each.dataset for each in data.values()}
    uses = {name: step.uses for name, step in analysis.steps.items()}
    for name in graphlib.TopologicalSorter(uses).static_order():
        step = analysis.steps[name]
        executed = prepare_step(analysis, step, data.get(step.slot), used).run()
        used[name] = executed.to_dependency()
        ran[name], ran.findings[name] = executed.result, executed.output
        assert_declared(executed.result)
        assert_readable(executed.result)
    return ran


def collect_text(result):
    """Everything that a reader could see of a step, as one string."""
    parts = [result.title, *result.text.values(), *result.notes]
    parts += [text for e in result.equations.values() for text in (e.tex, e.alt)]
    parts += [text for f in result.figures.values() for text in (f.caption, f.alt, f.neutral_alt)]
    for table in result.tables.values():
        parts += [table.caption, table.footnote, *table.headings, *map(" | ".join, table.cells)]
    return "\n".join(parts)


def assert_readable(result):
    found = _NOT_FOR_READERS.search(collect_text(result))
    assert not found, f"{found[0]!r} reached the reader:\n{collect_text(result)}"
    json.dumps(convert_to_json(result.values), allow_nan=False)
    assert all(f.alt and f.neutral_alt and f.caption for f in result.figures.values())


def _list_paths(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _list_paths(item, (*path, str(key)))
    else:
        yield path


def assert_declared(result):
    for group in ("values", "text", "equations", "tables", "figures"):
        declared = [name.split(".") for name in getattr(result.declared, group)]
        for path in _list_paths(getattr(result, group)):
            assert any(
                len(pattern) <= len(path)
                and all(map(fnmatch.fnmatchcase, path, pattern, strict=False))
                for pattern in declared
            ), f"{result.kind} gives {group} {'.'.join(path)} without declaring it"
