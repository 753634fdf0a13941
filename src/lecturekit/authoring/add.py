"""`lecturekit add`: from a data file to its config and an analysis. Nothing is overwritten."""

import filecmp
import re
import shutil
import unicodedata
from dataclasses import replace
from pathlib import Path

from lecturekit.authoring.analysis_draft import draft_analysis
from lecturekit.authoring.config_draft import complete_config, draft_header, is_unfinished
from lecturekit.authoring.swap_draft import draft_swap
from lecturekit.authoring.yaml_writer import format_comment, format_entry
from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import format_path, read_text
from lecturekit.spec.analysis import AnalysisSpec
from lecturekit.spec.dataset import DatasetConfig, DatasetSpec
from lecturekit.spec.library import ANALYSES, DATASETS, Course, FileCategory
from lecturekit.spec.model import validate
from lecturekit.spec.yaml_file import MAX_BYTES, parse_yaml, read_yaml
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.sources import SourceLoader
lazy from lecturekit.data.workbook import MultipleTablesError

_ANOTHER_NAME = "Nothing was changed. Choose another name with --name."
_UNLISTED = "To put it on the course site, add its name to `lectures:` in config/course.yml."


def add_dataset(
    file: Path,
    root: Path,
    *,
    name: str | None = None,
    lecture: AnalysisSpec | None = None,
    settings: dict[str, str] | None = None,
    slot: str | None = None,
    sheet: str | None = None,
) -> list[Path]:
    """Copy `file` into the course at `root`, and draft its config and an analysis.

    An existing config for `file` is used. The analysis is not added to `lectures:`, since a draft
    should be read before it is published.

    Args:
        file: The data file.
        root: The course's directory.
        name: The data set's name. It defaults to the stem of `file`.
        lecture: The lecture to swap the data into, or None for a first analysis.
        settings: The column or constant for each role.
        slot: The slot of `lecture` to fill.
        sheet: The sheet of a workbook.

    Returns:
        The paths written, with the analysis last.

    Raises:
        UserError: A path is taken, `file` is unreadable, or the analysis would not build.
    """
    if lecture is None and slot:
        raise UserError("--slot needs --lecture, to say whose data set to swap.")
    course, sources = Course.load(root), SourceLoader(Cache(None))
    name = _validate_name(name, file)
    dataset_import = _DatasetImport(file.absolute(), root.resolve(), name, sources)
    stem = f"{lecture.name}-{name}" if lecture else name
    analysis = dataset_import.get_library_path(ANALYSES, stem)
    if analysis.exists():
        raise UserError(f"{format_path(analysis)} already exists.", _ANOTHER_NAME)
    spec = dataset_import.find_existing_spec(sheet) or dataset_import.draft_spec(sheet)
    if lecture:
        text = draft_swap(lecture, slot, settings or {}, spec, sources)
    else:
        text = draft_analysis(course, spec, settings or {}, sources)
    if course.config.lectures is not None:
        text = "\n".join([*format_comment(_UNLISTED), text])
    dataset_import.planned[analysis] = text
    return dataset_import.write()


def _validate_name(name: str | None, file: Path) -> str:
    if name is None:
        stem = unicodedata.normalize("NFC", file.stem).lower()
        return re.sub(r"[^\w-]+", "_", stem)[:80].strip("_-") or "data"
    if not re.fullmatch(r"[^\W_][\w-]{0,79}", name):
        raise UserError(
            f'"{name}" cannot be a data set\'s name.',
            "Start with a letter or a digit, and go on with those, - and _.",
        )
    return name


class _DatasetImport:
    def __init__(self, file: Path, root: Path, name: str, sources: SourceLoader) -> None:
        self.sources = sources
        self.file = file
        self.root = root
        self.name = name
        self.config = self.get_library_path(DATASETS, name)
        # Each path to write, with its text or the file to copy there.
        self.planned: dict[Path, str | Path] = {}
        # The new text of a config that an earlier run had to leave unfinished.
        self.completed_config: str | None = None

    def get_library_path(self, file_category: FileCategory, stem: str) -> Path:
        paths = [
            self.root / file_category.directory / f"{stem}{suffix}"
            for suffix in file_category.suffixes
        ]
        return next((path for path in paths if path.exists()), paths[0])

    def is_source_file(self, path: Path | None) -> bool:
        return path is not None and path.is_file() and filecmp.cmp(path, self.file, shallow=False)

    def find_existing_spec(self, sheet: str | None) -> DatasetSpec | None:
        if not self.config.exists():
            return None
        raw = read_yaml(self.config)
        config = validate(DatasetConfig, raw, SourceLocation(format_path(self.config)))
        spec = DatasetSpec(self.name, config, raw, self.root)
        is_same = self.is_source_file(spec.path)
        if not is_same or sheet not in (None, config.sheet):
            raise UserError(
                f"{format_path(self.config)} already exists, and describes other data.",
                _ANOTHER_NAME
                + " Or, for a newer version of the data, replace its `file`." * (not is_same),
            )
        text = read_text(self.config, limit=MAX_BYTES)
        if "columns" in raw or not is_unfinished(text):
            return spec
        self.completed_config = complete_config(text, spec)
        return self.parse_spec(self.completed_config)

    def choose_data_path(self) -> str:
        """Return the data file's path relative to `root`, and plan a copy if it is outside."""
        inside = self.file.parent.resolve() / self.file.name
        if inside.is_relative_to(self.root) and not inside.is_relative_to(self.root / "build"):
            return inside.relative_to(self.root).as_posix()
        copy = self.root / "data" / f"{self.name}{self.file.suffix.lower()}"
        if not copy.exists():
            self.planned[copy] = self.file
        elif not self.is_source_file(copy):
            raise UserError(f"{format_path(copy)} already holds other data.", _ANOTHER_NAME)
        return copy.relative_to(self.root).as_posix()

    def draft_spec(self, sheet: str | None, note: str = "") -> DatasetSpec:
        source = (
            format_entry("file", self.choose_data_path())
            + format_comment(note)
            + (format_entry("sheet", sheet) if sheet else [])
        )
        text = draft_header(self.name, source)
        try:
            text = complete_config(text, self.parse_spec(text))
            spec = self.parse_spec(text)
            self.sources.load_step_data(spec)
        except MultipleTablesError as error:
            largest, *others = error.names
            return self.draft_spec(
                largest, f"This is the largest. There is also: {', '.join(others)}."
            )
        except UserError as error:
            raise self.build_read_error(error, text) from None
        self.planned[self.config] = text
        return spec

    def parse_spec(self, text: str) -> DatasetSpec:
        """Return the spec in `text`. It reads the original file, which is not yet copied."""
        raw = parse_yaml(text, format_path(self.config))
        spec = DatasetSpec(self.name, validate(DatasetConfig, raw), {}, self.root)
        return replace(spec, config=spec.config.model_copy(update={"file": str(self.file)}))

    def build_read_error(self, error: UserError, text: str) -> UserError:
        """Return `error`, after writing the config `text` if the hint names a key to add."""
        if not re.search(r"`\w+:", error.hint):
            return error
        advice = format_comment(f"TO FIX: {error.message} {error.hint}")
        self.planned[self.config] = "\n".join([*advice, "", text])
        self.write()
        return UserError(
            error.message,
            f"{error.hint}\nThe config is {format_path(self.config)}. "
            "Settle this there, then run the same command again.",
            error.location,
        )

    def write(self) -> list[Path]:
        written: list[Path] = []
        try:
            for path, content in self.planned.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as target:
                    written.append(path)
                    if isinstance(content, str):
                        target.write(content.encode())
                    else:
                        with content.open("rb") as original:
                            shutil.copyfileobj(original, target)
            if self.completed_config:
                written.append(self.config.with_suffix(".part"))
                written[-1].write_bytes(self.completed_config.encode())
                written[-1] = written[-1].replace(self.config)
        except OSError as error:
            for path in written:
                path.unlink(missing_ok=True)
            raise UserError(f"{error.filename} cannot be written: {error.strerror}.") from None
        return sorted(written, key=lambda path: path.parent.name == ANALYSES.directory)
