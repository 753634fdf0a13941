"""`lecturekit new`: a course that starts with one shipped lecture and one swap of it."""

from pathlib import Path

from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.spec.directories import SHIPPED

_STARTER = Path(__file__).parents[1] / "starter"
_FROM_SHIPPED_COURSE = (
    "analyses/slr-inference.yml",
    "analyses/slr-faithful.yml",
    "config/datasets/duke_forest.yml",
    "config/datasets/faithful.yml",
    "config/schemas/*.json",
    "data/duke_forest.csv",
    "data/licences/GPL-3*",
    "reports/slr-inference.*",
    "snapshots/slr-inference.json",
    "snapshots/slr-faithful.json",
)


def create_course(directory: Path) -> list[Path]:
    """Write a starter course in `directory`, and return the paths written.

    Raises:
        UserError: One of the paths exists. Nothing is written.
    """
    sources = {
        # Stored without their dots, so that git and build tools do not act on them.
        directory / str(path.relative_to(_STARTER)).replace("dot-", "."): path
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    for pattern in _FROM_SHIPPED_COURSE:
        sources |= {directory / p.relative_to(SHIPPED): p for p in sorted(SHIPPED.glob(pattern))}
    if existing := [format_path(path) for path in sources if path.exists() or path.is_symlink()]:
        raise UserError(
            f"A new course would overwrite {', '.join(existing)}.",
            "Nothing was written. Choose another directory.",
        )
    for path, source in sources.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.read_bytes())
    return list(sources)
