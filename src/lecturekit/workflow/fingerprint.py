"""Hashes of what goes into a build. It uses only the standard library, to start quickly."""

import functools
import hashlib
import json
import os
import sys
import time
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_CREDITED = ("lecturekit", "numpy", "pandas", "scipy", "statsmodels", "matplotlib", "plotnine")


def hash_values(*parts: object) -> str:
    """Return a hash of `parts`. Key order counts, as the order of levels and steps does."""
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()


def hash_path(path: Path) -> str:
    """Return the hash of a file's bytes or a directory's names, or "" if it is unreadable."""
    try:
        if path.is_dir():
            return hash_values(sorted(entry.name for entry in path.iterdir()))
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def get_change_time(path: Path) -> int:
    """Return when `path` last changed, in nanoseconds since the epoch, or 0 if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return 0
    # On Windows st_ctime is the creation time. A future st_mtime was set by a copy, not a save.
    modified = status.st_mtime_ns if status.st_mtime_ns <= time.time_ns() + 1_000_000_000 else 0
    return max(status.st_ctime_ns, modified)


@functools.cache
def _list_installed_libraries() -> list[tuple[str, str]]:
    """Return every library's name and version, from the names of the .dist-info directories."""
    libraries = []
    for directory in filter(os.path.isdir, dict.fromkeys(sys.path)):
        for entry in sorted(Path(directory).glob("*.dist-info")):
            name, _, version = entry.stem.partition("-")
            libraries.append((name.lower(), version))
    return libraries


def get_versions() -> dict[str, str]:
    """Return the versions that a handout reports."""
    first = dict(reversed(_list_installed_libraries()))
    python = ".".join(map(str, sys.version_info[:3]))
    return {"python": python} | {name: first[name] for name in _CREDITED if name in first}


@functools.cache
def hash_environment() -> str:
    """Return the hash of lecturekit's code and theme, Python, and every installed library."""
    hasher = hashlib.sha256(hash_values(sys.version, _list_installed_libraries()).encode())
    for directory, subdirectories, files in os.walk(_PACKAGE):
        # The shipped course is hashed where it is used, like any other input.
        subdirectories[:] = sorted(set(subdirectories) - {"__pycache__", "course"})
        for name in sorted(files):
            hasher.update(name.encode() + Path(directory, name).read_bytes())
    return hasher.hexdigest()
