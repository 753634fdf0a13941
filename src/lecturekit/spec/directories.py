"""Where a course and the shipped lectures are on disk."""

from pathlib import Path

COURSE_FILE = Path("config/course.yml")
YAML_SUFFIXES = (".yml", ".yaml")

_PACKAGE = Path(__file__).parents[1]
# A wheel carries a copy of the repository's course; a checkout is that course.
SHIPPED = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parents[1]


def find_course_root(start: Path) -> Path:
    """Return the nearest directory that holds config/course.yml, or else `start`."""
    start = start.resolve()
    return next((f for f in (start, *start.parents) if (f / COURSE_FILE).is_file()), start)


def resolve_course_root(target: str | Path | None) -> Path:
    """Return the root of the course of an analysis that is given by name or by path."""
    if target is not None and is_path(target):
        return find_course_root(Path(target).parent)
    return find_course_root(Path.cwd())


def is_path(target: str | Path) -> bool:
    """Return whether `target` is the path of a YAML file, and not a name."""
    return Path(target).suffix in YAML_SUFFIXES
