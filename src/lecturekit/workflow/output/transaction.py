"""Replaces and deletes files of one directory tree: all of them, or none."""

import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import SupportsBytes

from lecturekit.errors import UserError
from lecturekit.files import format_path

_STAGING_PREFIX = ".lecturekit-staging-"

# A path, with its new content or None to delete it.
type Change = tuple[Path, SupportsBytes | None]


def apply_changes(root: Path, changes: list[Change]) -> None:
    """Apply `changes` in order. The caller must hold the lock of `root`.

    Args:
        root: The directory that contains every path of `changes`.
        changes: The files to write or delete. A directory that becomes empty is deleted.

    Raises:
        UserError: If a change fails. Those before it are rolled back.
    """
    # Ctrl-C reaches only the main thread, so it cannot leave old files beside new ones.
    with ThreadPoolExecutor(1) as executor:
        executor.submit(_run_transaction, root, changes).result()


def _run_transaction(root: Path, changes: list[Change]) -> None:
    # Not mkdtemp: on Windows its private permissions would follow the files into the site.
    staging = root / f"{_STAGING_PREFIX}{secrets.token_hex(8)}"
    path = root
    applied: list[tuple[Path, Path | None]] = []
    try:
        staging.mkdir()
        for index, change in enumerate(changes):
            path, content = change
            if content is not None:
                (staging / f"{index}.new").write_bytes(bytes(content))
        for index, (path, content) in enumerate(changes):
            backup = _create_backup(path, staging / f"{index}.old")
            _replace_file(root, path, None if content is None else staging / f"{index}.new")
            applied.append((path, backup))
    except OSError as error:
        _remove_empty_parents(root, path)
        outcome = "Nothing was changed"
        try:
            for changed_path, backup in reversed(applied):
                _replace_file(root, changed_path, backup)
        except OSError:
            outcome = "The earlier files could not all be restored, so do not publish the site"
        raise UserError(
            f"{format_path(path)} could not be updated: {error.strerror or error}.",
            f"{outcome}. Close any program that has the file open, check the permissions and "
            "the free disk space, then build again.",
        ) from None
    finally:
        # This includes the staging directories of killed processes.
        for directory in root.glob(f"{_STAGING_PREFIX}*"):
            shutil.rmtree(directory, ignore_errors=True)


def _create_backup(path: Path, backup: Path) -> Path | None:
    """Leave `path` where it is, so that it is never missing if the process is killed."""
    if not path.is_file():
        return None
    try:
        backup.hardlink_to(path)
    except OSError, NotImplementedError:
        shutil.copy2(path, backup)
    return backup


def _replace_file(root: Path, path: Path, source: Path | None) -> None:
    if source is None:
        path.unlink()
        _remove_empty_parents(root, path)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        source.replace(path)


def _remove_empty_parents(root: Path, path: Path) -> None:
    with suppress(OSError):
        for parent in path.relative_to(root).parents[:-1]:
            (root / parent).rmdir()
