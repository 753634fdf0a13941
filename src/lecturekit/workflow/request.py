"""What a caller asks to have built."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lecturekit.errors import UserError, build_unknown_name_error
from lecturekit.files import format_path
from lecturekit.spec.directories import is_path, resolve_course_root

# Not a lazy import, which NamedTuple would resolve, loading pydantic in an unchanged build.
if TYPE_CHECKING:
    from lecturekit.spec.course import Edition, Format

MANIFEST = ".manifest.json"
SITE = "site"
ASSESSMENTS = "assessments"
GRADES = "grades"
FORMATS: tuple[Format, ...] = ("html", "pdf", "slides")
EDITIONS: tuple[Edition, ...] = ("student", "instructor")


class Request(NamedTuple):
    """The validated arguments of a build."""

    root: Path
    # Names, or absolute paths of specs. With none, it is the whole course.
    targets: tuple[str, ...]
    out: Path
    # With none, those of the course.
    formats: tuple[Format, ...]
    edition: Edition
    jobs: int


def make_request(
    targets: Sequence[str | Path] = (),
    *,
    out: str | Path | None = None,
    formats: str | Sequence[str] = (),
    edition: str = "student",
    jobs: int | None = None,
) -> Request:
    """Validate the arguments of a command or of the Python API, and apply their defaults.

    Raises:
        UserError: The targets are in different courses, a format or the edition is unknown, or
            `out` is inside a site.
    """
    roots = list(dict.fromkeys(resolve_course_root(target) for target in targets)) or [
        resolve_course_root(None)
    ]
    if len(roots) > 1:
        raise UserError(
            f"These analyses belong to different courses: {roots[0]} and {roots[1]}.",
            "Build each course with a command of its own.",
        )
    names = formats.replace(",", " ").split() if isinstance(formats, str) else formats
    default_out = roots[0] / "build"
    out = Path(out).resolve() if out else default_out
    _check_outside_site(out, default_out)
    return Request(
        root=roots[0],
        targets=tuple(str(Path(t).resolve() if is_path(t) else t) for t in targets),
        out=out,
        formats=tuple(dict.fromkeys(_require_choice(FORMATS, "format", name) for name in names)),
        edition=_require_choice(EDITIONS, "edition", edition),
        jobs=jobs or _count_cores(),
    )


def _check_outside_site(out: Path, default_out: Path) -> None:
    """An output directory also holds results, the cache and answers, and a site is published."""
    for path in (out, *out.parents):
        if path == (default_out / SITE).resolve() or (
            path.name == SITE and (path.parent / MANIFEST).is_file()
        ):
            raise UserError(
                f"The output directory {format_path(out)} would put results, unshared data and "
                f"answers in the site {format_path(path)}.",
                f"--out names the directory that contains {SITE}/, as in "
                f"--out {format_path(path.parent)}.",
            )


def _require_choice[T: str](valid: tuple[T, ...], what: str, given: str) -> T:
    for name in valid:
        if name == given:
            return name
    raise build_unknown_name_error(what, given, valid)


def _count_cores() -> int:
    available = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    # Past this, Quarto's memory costs more than another worker gains.
    return min(len(available) or os.cpu_count() or 1, 8)
