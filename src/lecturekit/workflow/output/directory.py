"""Updates the output directory, and replaces or deletes only files that lecturekit wrote."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import SupportsBytes

from filelock import FileLock

from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.workflow.cache import Cache, is_link
from lecturekit.workflow.output.legacy_manifest import has_marker, parse_legacy_manifest
from lecturekit.workflow.output.manifest import (
    Directories,
    DirectoryRecord,
    find_link,
    has_digest,
    is_output_name,
    list_files,
    parse_manifest,
    serialize_manifest,
)
from lecturekit.workflow.output.transaction import Change, apply_changes
from lecturekit.workflow.request import MANIFEST, SITE

_LOCK = ".lock"
_LAST_FILES_KEY = "files of the last update"


@dataclass
class Output:
    """The intended state of the output directory `out`."""

    out: Path
    directories: Directories
    # Files on the site that may be ours, but that a lost or old manifest does not list.
    unrecorded: list[str]
    contents: dict[str, SupportsBytes] = field(default_factory=dict)

    def put(
        self, directory: str, record: DirectoryRecord, contents: Mapping[str, SupportsBytes]
    ) -> None:
        """Replace the files of one directory.

        Args:
            directory: Its path in the output directory.
            record: Its record, which lists only the files that stay as they are on disk.
            contents: The files to write, which are added to `record`.

        Raises:
            UserError: If a name is not valid for an output file.
        """
        for file, content in contents.items():
            name = f"{directory}/{file}"
            if not is_output_name(name):
                raise UserError(f'"{name}" is not a valid name for a file in {self.out}.')
            record.files[file] = hashlib.sha256(bytes(content)).hexdigest()
            self.contents[name] = content
        # After a rename that changes only case, both names may be one directory.
        for other in list(self.directories):
            if other.casefold() == directory.casefold():
                del self.directories[other]
        self.directories[directory] = record

    def list_digests(self) -> dict[Path, str]:
        """Return the SHA-256 of the manifest, of each file written now, and of the whole site."""
        manifest = hashlib.sha256(serialize_manifest(self.directories)).hexdigest()
        return {self.out / MANIFEST: manifest} | {
            self.out / name: file_digest
            for name, file_digest in list_files(self.directories).items()
            if name in self.contents or name.startswith(f"{SITE}/")
        }


def read_output(out: Path) -> Output:
    """Return the recorded state of the output directory `out`.

    Raises:
        UserError: If its manifest belongs to something else.
    """
    manifest = out / MANIFEST
    if is_link(manifest) or (manifest.exists() and not manifest.is_file()):
        raise _create_conflict_error({manifest: "is not a regular file"})
    content = manifest.read_bytes() if manifest.exists() else b""
    legacy = parse_legacy_manifest(out, content)
    if legacy is None and (directories := parse_manifest(out, content)) is not None:
        # The manifest may have been replaced by an older one, or by someone else's.
        last_files: dict[str, str] = Cache(out).get(_LAST_FILES_KEY) or {}
        unrecorded = [
            name
            for name in sorted(last_files.keys() - list_files(directories).keys())
            if name.startswith(f"{SITE}/") and has_digest(out, name, last_files[name])
        ]
        return Output(out, directories, unrecorded)
    recorded = list_files(legacy or {})
    names = (path.relative_to(out).as_posix() for path in sorted((out / SITE).rglob("*")))
    # Version 0.1.0 left documents behind when it lost its manifest.
    unrecorded = [
        name
        for name in names
        if is_output_name(name) and name not in recorded and (not legacy or has_marker(out, name))
    ]
    return Output(out, legacy or {}, unrecorded)


@contextmanager
def update_output(out: Path) -> Iterator[Output]:
    """Lock the output directory `out`, and apply the changes that the block makes to its state.

    Raises:
        UserError: If the update would change a file that is not ours, would leave a withdrawn
            file on the site, or fails. The directory is then unchanged.
    """
    with ExitStack() as stack:
        try:
            out.mkdir(parents=True, exist_ok=True)
            _check_lock_file(out / _LOCK)
            stack.enter_context(FileLock(out / _LOCK))
            output = read_output(out)
        except OSError as error:
            raise UserError(
                f"The output directory {format_path(out)} cannot be used: {error}.",
                "Check its permissions, or choose another directory with --out.",
            ) from None
        previous = dict(output.directories)
        yield output
        changes = _plan_changes(output, list_files(previous))
        manifest = serialize_manifest(output.directories)
        if changes:
            changes.insert(0, (out / MANIFEST, serialize_manifest(previous, output.directories)))
        if changes or not has_digest(out, MANIFEST, hashlib.sha256(manifest).hexdigest()):
            apply_changes(out, [*changes, (out / MANIFEST, manifest)])
            Cache(out).put(_LAST_FILES_KEY, list_files(output.directories))


def _check_lock_file(path: Path) -> None:
    """Locking can truncate or delete the file."""
    if is_link(path) or (path.exists() and (not path.is_file() or path.stat().st_size)):
        raise _create_conflict_error({path: "was not written by lecturekit"})


def _plan_changes(output: Output, recorded: dict[str, str]) -> list[Change]:
    """Deletions come first, since a new name may differ from an old one only in case."""
    out, expected = output.out, list_files(output.directories)
    conflicts: dict[Path, str] = {}
    changes: list[Change] = []
    deleted: dict[str, Path] = {}
    for name in sorted(recorded.keys() - expected.keys()):
        if has_digest(out, name, recorded[name]):
            changes.append((out / name, None))
            deleted[name.casefold()] = out / name
        elif name.startswith(f"{SITE}/") and (out / name).is_file():
            conflicts[out / name] = "must leave the site, but is not as lecturekit wrote it"
    for name, content in output.contents.items():
        path, old_path = out / name, deleted.get(name.casefold())
        if link := find_link(out, name):
            conflicts[link] = "is a link, and lecturekit does not write through links"
        elif file := next((p for p in path.parents if p.is_file()), None):
            conflicts[file] = "is a file, but lecturekit needs a directory of that name"
        elif not os.path.lexists(path) or (old_path and path.samefile(old_path)):
            changes.append((path, content))
        elif has_digest(out, name, expected[name]):
            continue
        elif name not in recorded:
            conflicts[path] = "would be replaced, but is not in lecturekit's manifest"
        elif has_digest(out, name, recorded[name]):
            changes.append((path, content))
        else:
            conflicts[path] = "would be replaced, but has changed since lecturekit wrote it"
    for name in output.unrecorded:
        if name not in output.contents:
            conflicts[out / name] = f"may be from an earlier build, but is not in {MANIFEST}"
    if conflicts:
        raise _create_conflict_error(conflicts)
    return changes


def _create_conflict_error(reasons: dict[Path, str]) -> UserError:
    lines = [f"  {format_path(path)} {reason}" for path, reason in reasons.items()]
    return UserError(
        "\n".join(["The output directory was not updated, because of these files:", *lines]),
        "Move or delete them, or choose another directory with --out.",
    )
