"""Records a course's results in snapshots/, in small files meant for git."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import format_path, read_text
from lecturekit.results.analysis import Results, convert_to_json
from lecturekit.results.step import StepResult, Table
from lecturekit.snapshots.comparison import Snapshot, list_causes, list_differences
from lecturekit.spec.analysis import AnalysisSpec, load_analysis
from lecturekit.spec.library import Course
from lecturekit.workflow.fingerprint import hash_values
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import Request
from lecturekit.workflow.run import run_analyses

FORMAT = 1
SNAPSHOT_DIRECTORY = "snapshots"
_MAX_BYTES = 50_000_000
_ROWS_RECORDED = 30
_DIGITS = 12


def get_snapshot_path(root: Path, name: str) -> Path:
    """Return the path of the snapshot of analysis `name` in the course at `root`."""
    return root / SNAPSHOT_DIRECTORY / f"{name}.json"


def create_snapshots(request: Request, progress: Progress, *, guarded: bool) -> dict[str, Snapshot]:
    """Run `request` without writing, and return its snapshots by analysis name."""
    course = Course.load(request.root)
    analyses = [
        load_analysis(course, target) for target in request.targets or course.list_published()
    ]
    named = {analysis.name: analysis for analysis in analyses}
    everything = run_analyses(request, progress, write=False, draw=False, guarded=guarded)
    return {results.name: _build_snapshot(named[results.name], results) for results in everything}


def format_snapshot(snapshot: Snapshot) -> str:
    """Return JSON with one value, or one column of a table, on each line."""

    def format_value(value: Any, indent: str) -> str:
        if not isinstance(value, dict) or not value:
            return json.dumps(value, ensure_ascii=False)
        inner = indent + " "
        items = (
            f"{inner}{format_value(key, inner)}: {format_value(item, inner)}"
            for key, item in value.items()
        )
        return "{\n" + ",\n".join(items) + f"\n{indent}}}"

    return format_value(snapshot, "") + "\n"


def read_snapshot(path: Path) -> Snapshot:
    """Return the snapshot at `path`.

    Raises:
        UserError: It is damaged or has an unknown format.
    """
    location = SourceLocation(format_path(path))
    try:
        snapshot: Snapshot = json.loads(read_text(path, limit=_MAX_BYTES))
        is_supported = snapshot["format"] == FORMAT and all(map(dict, snapshot["steps"].values()))
    except ValueError, KeyError, TypeError, AttributeError:
        hint = "Restore it from git, or delete it and run `lecturekit snapshot`."
        raise UserError("This is not a whole snapshot.", hint, location) from None
    if not is_supported:
        message = f"This snapshot has format {snapshot['format']}; we read format {FORMAT}."
        raise UserError(message, "Upgrade lecturekit.", location)
    return snapshot


def check_replaceable(path: Path) -> None:
    """Raise UserError if `path` is a file that is not a snapshot, even a damaged one."""
    if path.is_symlink() and not path.exists():
        raise UserError(f"{format_path(path)} is a broken link.", "Delete it.")
    content = path.read_bytes() if path.exists() else b""
    if content and not (b'"format":' in content and b'"analysis":' in content):
        raise UserError(
            f"{format_path(path)} is not a snapshot, and would be replaced.",
            "Nothing was written. Move or delete it.",
        )


def write_snapshots(request: Request, progress: Progress) -> list[Path]:
    """Write the snapshots of `request`, delete orphaned ones, and return the paths written."""
    snapshots = create_snapshots(request, progress, guarded=True)
    for name in snapshots:
        check_replaceable(get_snapshot_path(request.root, name))
    (request.root / SNAPSHOT_DIRECTORY).mkdir(exist_ok=True)
    for name, snapshot in snapshots.items():
        get_snapshot_path(request.root, name).write_bytes(format_snapshot(snapshot).encode())
    for path in _iterate_orphans(request):
        path.unlink()
        progress.log_message(f"removed {format_path(path)}, whose analysis is gone")
    return [get_snapshot_path(request.root, name) for name in snapshots]


def list_changes(request: Request, progress: Progress) -> list[str]:
    """Return the lines of a report on how the results differ from their snapshots."""
    lines = []
    # An `expect` line that the new data breaks is no reason to hide what moved.
    for name, now in create_snapshots(request, progress, guarded=False).items():
        path = get_snapshot_path(request.root, name)
        if not path.is_file():
            lines.append(f"{name}: there is no snapshot of it yet")
            continue
        before = read_snapshot(path)
        if moved := list_differences(before, now):
            lines += [f"{name}:", *(f"  {line}" for line in moved)]
        elif changed := list_causes(before, now):
            progress.log_message(f"{name}: no result moved, though {'; '.join(changed)}")
    return lines + [f"{path.stem}: the analysis is gone" for path in _iterate_orphans(request)]


def _iterate_orphans(request: Request) -> Iterator[Path]:
    if request.targets:
        return
    names = Course.load(request.root).list_analyses()
    for path in sorted((request.root / SNAPSHOT_DIRECTORY).glob("*.json")):
        try:
            is_snapshot = read_snapshot(path).get("analysis") == path.stem
        except UserError:
            is_snapshot = False
        if is_snapshot and path.stem not in names:
            yield path


def _build_snapshot(analysis: AnalysisSpec, results: Results) -> Snapshot:
    slots = [(s.roles, s.dataset and s.dataset.raw) for s in analysis.slots.values()]
    steps = [(step.id, step.kind, step.options) for step in analysis.steps.values()]
    defaults = analysis.course.config.defaults
    spec = hash_values(slots, steps, analysis.seed, defaults.level, defaults.alpha)
    return {
        "format": FORMAT,
        "analysis": results.name,
        "provenance": results.to_dict()["provenance"] | {"spec": f"sha256:{spec}"},
        "outputs": hash_values(
            sorted({(s.kind, *s.declared.values) for s in results.steps.values()})
        ),
        "steps": {name: _record_step(step) for name, step in results.steps.items()},
    }


def _record_step(step: StepResult) -> dict[str, Any]:
    recorded = {"kind": step.kind} | dict(_iterate_leaves(convert_to_json(step.values), ""))
    for name, table in step.tables.items():
        recorded |= _record_table(table, f"tables.{name}")
    return recorded


def _record_table(table: Table, path: str) -> dict[str, Any]:
    """Rows of the data stay out of git, and a long table is kept as its columns' totals."""
    rows = convert_to_json(table.rows)
    if table.private or not rows:
        return {f"{path}.rows": len(rows)}
    if len(rows) <= _ROWS_RECORDED:
        return {f"{path}.{key}": [_round_value(row[key]) for row in rows] for key in rows[0]}
    totals = {
        f"{path}.{key}.total": _round_value(math.fsum(row[key] or 0 for row in rows))
        for key in rows[0]
        if not any(isinstance(row[key], str) for row in rows)
    }
    return {f"{path}.rows": len(rows), **totals}


def _iterate_leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _iterate_leaves(item, f"{path}.{key}" if path else str(key))
    else:
        yield path, _round_value(value)


def _round_value(value: Any) -> Any:
    """The last digits differ between processors, and would only clutter git's diffs."""
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value
