"""Converts the manifest of version 0.1.0, which has no hashes, by inspecting each listed file."""

import codecs
import hashlib
import json
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from lecturekit.workflow.cache import CACHE_DIRECTORY, read_legacy_entry
from lecturekit.workflow.output.manifest import (
    Directories,
    DirectoryRecord,
    find_link,
    remove_foreign_names,
)

_MARKERS = {
    "index.html": b'<body class="lk-index">',
    "handout.html": b".lk-",
    "slides.html": b".lk-",
    "handout.pdf": b"Typst 0.",
    "notebook.ipynb": b", lecturekit 0.",
}
_MAX_PICKLE_OVERHEAD_BYTES = 32


def parse_legacy_manifest(out: Path, content: bytes) -> Directories | None:
    """Parse a manifest of version 0.1.0.

    Args:
        out: The output directory.
        content: The bytes of the manifest.

    Returns:
        The records by directory, with an empty hash for each file that is not recognised as
        ours; or None if `content` has another format.
    """
    try:
        records = TypeAdapter(dict[str, DirectoryRecord]).validate_json(content)
    except ValidationError:
        return None
    if not all("files" in record.model_fields_set for record in records.values()):
        return None
    directories = remove_foreign_names(records)
    for directory, record in directories.items():
        result_names = _list_result_files(out, directory)
        for file, cache_key in record.files.items():
            data = _read_output_file(out, f"{directory}/{file}")
            if directory.startswith("results/"):
                has_prefix = not file.startswith("tables/") or data.startswith(codecs.BOM_UTF8)
                is_ours = file in result_names and has_prefix
            else:
                is_ours = _is_published_file(out, directory, file, data, cache_key)
            record.files[file] = hashlib.sha256(data).hexdigest() if is_ours else ""
    return directories


def has_marker(out: Path, name: str) -> bool:
    """Return whether the file `name` in `out` looks like a document of version 0.1.0."""
    marker = _MARKERS.get(name.rpartition("/")[2])
    return marker is not None and marker in _read_output_file(out, name)


def _is_published_file(out: Path, directory: str, file: str, data: bytes, cache_key: str) -> bool:
    """Cache entries are searched as bytes, never unpickled."""
    if not data:
        return False
    if file.startswith("data/"):
        lecture = directory.partition("/")[2]
        return data == _read_output_file(out, f"results/{lecture}/{file}") or any(
            data in read_legacy_entry(path) for path in (out / CACHE_DIRECTORY).glob("*")
        )
    if cache_key.isalnum() and (entry := read_legacy_entry(out / CACHE_DIRECTORY / cache_key)):
        return data in entry and len(entry) - len(data) <= _MAX_PICKLE_OVERHEAD_BYTES
    return has_marker(out, f"{directory}/{file}")


def _list_result_files(out: Path, directory: str) -> set[str]:
    """The files that the results.json of `directory` accounts for."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        results = json.loads(_read_output_file(out, f"{directory}/results.json"))
        names = {"results.json", *(f"data/{name}.csv" for name in results["provenance"]["data"])}
        for step, outputs in results["steps"].items():
            names |= {f"tables/{step}-{name}.csv" for name in outputs["tables"]}
            names |= {f"figures/{step}-{name}.svg" for name in outputs["figures"]}
        return names
    return set()


def _read_output_file(out: Path, name: str) -> bytes:
    path = out / name
    return path.read_bytes() if path.is_file() and not find_link(out, name) else b""
