"""For a course's own tests: its results against snapshots/, through pytest-regressions."""

from pathlib import Path
from typing import Any

from lecturekit.snapshots.comparison import list_differences
from lecturekit.snapshots.recording import (
    check_replaceable,
    create_snapshots,
    format_snapshot,
    get_snapshot_path,
    read_snapshot,
)
from lecturekit.spec.directories import find_course_root
from lecturekit.spec.library import Course
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import make_request


def published_specs(inside: str | Path) -> list[Path]:
    """The specs of the published lectures of the course that holds the file `inside`."""
    course = Course.load(find_course_root(Path(inside).parent))
    return [course.find_analysis(name).path for name in course.list_published()]


def check_snapshot(spec: Path, file_regression: Any) -> None:
    """Fails as `lecturekit diff` would. `pytest --force-regen` accepts the new results."""

    def compare(obtained: Path, expected: Path) -> None:
        if lines := list_differences(read_snapshot(expected), read_snapshot(obtained)):
            raise AssertionError("\n".join(lines))

    request = make_request([spec])
    [(name, snapshot)] = create_snapshots(request, Progress(), guarded=True).items()
    check_replaceable(get_snapshot_path(request.root, name))
    file_regression.check(
        format_snapshot(snapshot),
        encoding="utf-8",
        newline="\n",
        extension=".json",
        fullpath=get_snapshot_path(request.root, name),
        check_fn=compare,
    )
