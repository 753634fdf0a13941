"""Reads each data set at most once in a build, and not at all if the cache will do."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial

from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.results.analysis import Source
from lecturekit.spec.dataset import DatasetSpec
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.fingerprint import hash_environment, hash_path, hash_values
lazy from lecturekit.data.copy import format_cleaned_csv
lazy from lecturekit.data.dataset import Dataset
lazy from lecturekit.data.load import load_dataset
lazy from lecturekit.runtime.rows import StepData
lazy from lecturekit.workflow.prepare import make_step_data


class SourceLoader:
    """Loads and memoizes the data sets of one build."""

    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._contents: dict[object, str] = {}
        self._data: dict[str, StepData] = {}
        self._sources: dict[str, Source] = {}

    def hash_dataset(self, spec: DatasetSpec) -> str:
        """Return the hash of the data set's config and file."""
        if spec.path not in self._contents:
            # Without a cache, the key need only tell this build's files apart.
            describe = hash_path if self.cache.directory else str
            self._contents[spec.path] = describe(spec.path) if spec.path else ""
        return hash_values(
            "data", hash_environment(), spec.name, spec.raw, self._contents[spec.path]
        )

    def load_step_data(self, spec: DatasetSpec) -> StepData:
        """Return the data set of `spec`, for a step.

        Raises:
            UserError: It cannot be loaded, or its file changed during the build.
        """
        key = self.hash_dataset(spec)
        if key not in self._data:
            dataset = load_dataset(spec)
            # Results from the new bytes must not be stored under the hash of the old.
            expected = f"sha256:{self._contents[spec.path]}"
            if spec.path and self.cache.directory and dataset.about.checksum != expected:
                raise UserError(f"{format_path(spec.path)} changed during the build.", "Try again.")
            self._data[key] = make_step_data(dataset)
        return self._data[key]

    def replace_dataset(self, spec: DatasetSpec, dataset: Dataset) -> SourceLoader:
        """Return a loader with no cache that gives `dataset` for `spec`."""
        loader = SourceLoader(Cache(None))
        loader._contents = self._contents
        loader._data = self._data | {self.hash_dataset(spec): make_step_data(dataset)}
        return loader

    def load_source(self, spec: DatasetSpec, used_columns: Sequence[str] = ()) -> Source:
        """Return the data set of `spec`, whose CSV holds the sensitive `used_columns` too.

        Raises:
            UserError: If the data set cannot be loaded.
        """
        key = hash_values(self.hash_dataset(spec), list(used_columns))
        if key not in self._sources:
            self._sources[key] = self.cache.get(key) or self._build_source(spec, used_columns, key)
        return self._sources[key]

    def _build_source(self, spec: DatasetSpec, used_columns: Sequence[str], key: str) -> Source:
        dataset = self.load_step_data(spec).dataset
        columns = copy(dataset.columns)
        # An id column that is declared a category has levels, which a template could print.
        columns |= {
            name: replace(c, levels={}, scores={}, success=None, possible_scales=())
            for name, c in columns.items()
            if c.masked
        }
        warnings = dataset.warnings + [
            f'Column "{name}" holds identifiers or free text, and is published with the data '
            "because a step names it. To confirm that, give the column `share: true`."
            for name in used_columns
            if dataset.about.share
        ]
        source = Source(
            dataset.about, columns, warnings, partial(format_cleaned_csv, dataset, used_columns)
        )
        self.cache.put(key, source)
        return source
