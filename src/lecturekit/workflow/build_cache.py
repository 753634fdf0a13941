"""Recognises a build that has been done already, without reading a single spec."""

import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lecturekit.workflow.cache import Cache
from lecturekit.workflow.fingerprint import (
    get_change_time,
    hash_environment,
    hash_path,
    hash_values,
)
from lecturekit.workflow.request import Request

# File times come from a coarser clock than ours.
_CLOCK_TOLERANCE_NS = 20_000_000
# Equal to no file's digest.
_UNKNOWN_DIGEST = "unknown"


class BuildResult(NamedTuple):
    """The paths and warnings of a finished build."""

    documents: list[Path]
    front_page: Path | None
    warnings: list[str]
    # Every file and directory that the build looked at.
    inputs: list[Path]


class BuildCache:
    """The hashes of the files that one build of `request` reads and writes."""

    def __init__(self, request: Request) -> None:
        self.cache = Cache(request.out)
        quarto = [os.environ.get("LECTUREKIT_QUARTO"), shutil.which("quarto")]
        self.key = hash_values("stamp", hash_environment(), request._replace(jobs=0), quarto)
        self.start_time_ns = time.time_ns() - _CLOCK_TOLERANCE_NS
        self.inputs: dict[Path, str] = {}

    def find_previous_build(self) -> BuildResult | None:
        """Return the last build of this request, if no file that it read or wrote has changed."""
        stored: tuple[dict[Path, str], BuildResult] | None = self.cache.get(self.key)
        if stored and all(hash_path(path) == known for path, known in stored[0].items()):
            return stored[1]
        return None

    def record_inputs(self, paths: Iterable[Path]) -> None:
        """Hash `paths`, soon after they are read.

        A file that was saved since the build started may differ from what was read, so it will
        count as changed.
        """
        for path in set(paths) - self.inputs.keys():
            self.inputs[path] = hash_path(path)
            if get_change_time(path) >= self.start_time_ns:
                self.inputs[path] = _UNKNOWN_DIGEST

    def save(self, other_digests: dict[Path, str], built: BuildResult) -> None:
        """Store `built`, valid while the inputs and the files of `other_digests` are unchanged."""
        self.cache.put(self.key, (other_digests | self.inputs, built))
