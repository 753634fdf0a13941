"""A course on disk: finds its analyses, data sets and templates, then the shipped ones."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lecturekit.errors import SourceLocation, UserError, build_unknown_name_error
from lecturekit.files import format_path
from lecturekit.spec.course import CourseConfig
from lecturekit.spec.directories import COURSE_FILE, SHIPPED, YAML_SUFFIXES, is_path
from lecturekit.spec.model import validate
from lecturekit.spec.yaml_file import Text, get_location, read_yaml

NO_LECTURES_WARNING = "`lectures:` in config/course.yml has no entries, so nothing is published."


@dataclass(frozen=True)
class FileCategory:
    """A category of a course's files: its noun, directory and suffixes."""

    noun: str
    directory: str
    suffixes: tuple[str, ...]


ANALYSES = FileCategory("analysis", "analyses", YAML_SUFFIXES)
DATASETS = FileCategory("data set", "config/datasets", YAML_SUFFIXES)
REPORTS = FileCategory("report", "reports", (".qmd",))


@dataclass(frozen=True)
class FoundFile:
    """A file that a lookup found."""

    path: Path
    # Where relative paths in that file start.
    root: Path


@dataclass
class Course:
    """A course's config, and the paths that have been read from it."""

    root: Path
    config: CourseConfig
    # The lectures' names as typed, for their lines.
    listed: list[Text]
    # Every file looked for, found or not: what a build depends on.
    inputs: set[Path] = field(default_factory=set)

    @classmethod
    def load(cls, root: Path) -> Course:
        """Load the course at `root`. Its config file is optional."""
        path = root / COURSE_FILE
        raw = read_yaml(path) if path.is_file() else {}
        config = validate(CourseConfig, raw, SourceLocation(format_path(path)))
        listed = [
            Text(lecture.name, get_location(raw, "lectures", index))
            for index, lecture in enumerate(config.lectures or [])
        ]
        return cls(root, config, listed, {path})

    @property
    def roots(self) -> list[Path]:
        """The roots to search, in order: the course's, then the shipped course's."""
        return list(dict.fromkeys([self.root, SHIPPED]))

    @property
    def report_directories(self) -> list[Path]:
        """The template directories, in search order."""
        return [root / REPORTS.directory for root in self.roots]

    def list_names(self, file_category: FileCategory, root: Path | None = None) -> list[str]:
        """Return the sorted stems of the files of `file_category` under `root`."""
        directory = (root or self.root) / file_category.directory
        self.inputs.add(directory)
        paths = directory.glob("[!._]*")
        return sorted({path.stem for path in paths if path.suffix in file_category.suffixes})

    def list_published(self) -> list[str]:
        """Return the analyses of the student site, in course order."""
        names = self.list_names(ANALYSES) if self.config.lectures is None else self.listed
        # One lecture does not depend on the specs of the others.
        untracked = replace(self, inputs=set())
        return [name for name in names if not untracked.is_assessment(name)]

    def is_assessment(self, target: str | Path) -> bool:
        """Return whether the analysis `target` has `variants`, its own or inherited."""
        seen: list[Path] = []
        # An analysis that cannot be read reports that when it is loaded.
        with suppress(UserError):
            found = self.find_analysis(target)
            while found.path not in seen:
                seen.append(found.path)
                raw = read_yaml(found.path)
                if "variants" in raw or not isinstance(raw.get("extends"), str):
                    return raw.get("variants") is not None
                found = self.find(ANALYSES, raw["extends"], skip=found.path)
        return False

    def list_analyses(self) -> list[str]:
        """Return the published analyses, then the unpublished ones."""
        return list(dict.fromkeys([*self.list_published(), *self.list_names(ANALYSES)]))

    def find(
        self, file_category: FileCategory, name: str, *, skip: Path | None = None
    ) -> FoundFile:
        """Find the file whose stem, or path from the course's root, is `name`."""
        if Path(name).suffix in file_category.suffixes:
            candidates = [
                FoundFile(self.root / f / name, self.root) for f in ("", file_category.directory)
            ]
        else:
            candidates = [
                FoundFile(root / directory / f"{name}{suffix}", root)
                for root in self.roots
                for directory in self._list_directories(file_category, root)
                for suffix in file_category.suffixes
            ]
        for candidate in candidates:
            self.inputs.add(candidate.path)
            if candidate.path.is_file() and candidate.path != skip:
                return candidate
        known = [name for root in self.roots for name in self.list_names(file_category, root)]
        raise build_unknown_name_error(
            file_category.noun, name, dict.fromkeys(known), get_location(name)
        )

    def _list_directories(self, file_category: FileCategory, root: Path) -> list[str]:
        """A spec with no course around it has its template and its parent beside it."""
        loose = file_category is not DATASETS and not (root / COURSE_FILE).is_file()
        return [file_category.directory, ""] if loose else [file_category.directory]

    def find_analysis(self, target: str | Path) -> FoundFile:
        """Find the analysis whose name or path is `target`."""
        if is_path(target) and not isinstance(target, Text):
            path = Path(target).resolve()
            self.inputs.add(path)
            return FoundFile(path, self.root)
        return self.find(ANALYSES, target if isinstance(target, str) else str(target))
