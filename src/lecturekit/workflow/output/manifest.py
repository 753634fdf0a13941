"""The record of the files that lecturekit wrote in an output directory.

A manifest may come from someone else, so it establishes ownership only of a file that has one of
our names, is reached through no link, and has the recorded hash.
"""

import re
from pathlib import Path, PurePath
from typing import Literal

from pydantic import BaseModel, ValidationError

from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.spec.course import Format
from lecturekit.workflow.cache import is_link
from lecturekit.workflow.fingerprint import hash_path
from lecturekit.workflow.request import MANIFEST, SITE

_HEADER = b'{"generator":"lecturekit",'
_DOCUMENT = r"handout\.html|handout\.pdf|slides\.html|notebook(\.ipynb|-r\.qmd)|data/[^/\0]+\.csv"
_RESULT = r"results\.json|(data|tables)/[^/\0]+\.csv|figures/[^/\0]+\.svg"
_EXPORT = "csv|json|html|pdf|xml|zip"
_OUTPUT_NAME = re.compile(
    rf"site/index\.html|(site|drafts|instructor)/[^./\0][^/\0]*/({_DOCUMENT})"
    rf"|results/[^./\0][^/\0]*/({_RESULT})"
    r"|grades/[^./\0][^/\0]*/[a-z-]+\.csv"
    rf"|assessments/[^./\0][^/\0]*/(variants/[^./\0][^/\0]*/)?[^./\0][^/\0]*\.({_EXPORT})"
    r"|assessments/[^./\0][^/\0]*/earlier-keys/[0-9]+\.json"
)


class DirectoryRecord(BaseModel):
    """Our files in one directory, such as site/slr-inference."""

    # The SHA-256 of each file as it was written; empty if it is known to have been replaced.
    files: dict[str, str] = {}
    # The analysis's file, relative to the course; empty for one that ships with lecturekit.
    source: str = ""
    title: str = ""
    subtitle: str = ""
    # The course's formats that were not built, as after `--to html`.
    omitted_formats: list[Format] = []


type Directories = dict[str, DirectoryRecord]


class Manifest(BaseModel):
    """The record of the files that lecturekit wrote in an output directory."""

    generator: Literal["lecturekit"]
    format: Literal[2]
    directories: dict[str, DirectoryRecord]
    # Set during an update, so that a killed process leaves no file unrecorded.
    pending: dict[str, DirectoryRecord] = {}


def is_output_name(name: str) -> bool:
    """Return whether lecturekit could write `name`, a POSIX path within the output directory."""
    # On Windows a backslash is a separator too.
    return bool(_OUTPUT_NAME.fullmatch(name)) and PurePath(name).as_posix() == name


def find_link(out: Path, name: str) -> Path | None:
    """Return the first link on the path from `out` to `name`, or None if there is none."""
    paths = [out / parent for parent in reversed(PurePath(name).parents[:-1])] + [out / name]
    return next(filter(is_link, paths), None)


def has_digest(out: Path, name: str, expected_digest: str) -> bool:
    """Return whether `name` in `out` is a regular file, behind no link, with this SHA-256."""
    if not expected_digest or find_link(out, name) or not (out / name).is_file():
        return False
    return hash_path(out / name) == expected_digest


def list_files(directories: Directories) -> dict[str, str]:
    """Return the hash of every file of `directories`, by its path in the output directory."""
    return {
        f"{directory}/{file}": file_digest
        for directory, record in directories.items()
        for file, file_digest in record.files.items()
    }


def serialize_manifest(directories: Directories, pending: Directories | None = None) -> bytes:
    """Return the manifest of `directories`, in an update to `pending` if that is given."""
    manifest = Manifest(
        generator="lecturekit",
        format=2,
        directories=dict(sorted(directories.items())),
        pending=pending or {},
    )
    return manifest.model_dump_json().encode()


def parse_manifest(out: Path, content: bytes) -> Directories | None:
    """Parse a manifest, without the entries that lecturekit could not have written.

    Args:
        out: The output directory, against which an interrupted update is resolved.
        content: The bytes of the manifest.

    Returns:
        The records by directory, or None if the manifest is ours but damaged.

    Raises:
        UserError: If the file is not a manifest of lecturekit.
    """
    try:
        manifest = Manifest.model_validate_json(content)
    except ValidationError:
        if _HEADER.startswith(content[: len(_HEADER)]):
            return None
        raise UserError(
            f"{format_path(out / MANIFEST)} is not a manifest of lecturekit, or is damaged.",
            "Nothing was changed. Move or delete it, or choose another directory with --out.",
        ) from None
    directories = remove_foreign_names(manifest.directories)
    for directory, record in remove_foreign_names(manifest.pending).items():
        for file, file_digest in record.files.items():
            if has_digest(out, f"{directory}/{file}", file_digest):
                default = record.model_copy(update={"files": {}})
                directories.setdefault(directory, default).files[file] = file_digest
    return directories


def remove_foreign_names(directories: Directories) -> Directories:
    """Return `directories` with only the files that lecturekit could have written."""
    filtered = {}
    for directory, record in directories.items():
        files = {
            file: file_digest
            for file, file_digest in record.files.items()
            if is_output_name(f"{directory}/{file}")
            and (directory.count("/") == 1 or (directory, file) == (SITE, "index.html"))
        }
        if files:
            filtered[directory] = record.model_copy(update={"files": files})
    return filtered
