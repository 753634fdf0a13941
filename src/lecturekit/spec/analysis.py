"""What to compute: analyses/NAME.yml, with its slots, roles and steps."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from lecturekit.errors import SourceLocation, UserError, collect_errors, raise_all
from lecturekit.files import format_path
from lecturekit.results.analysis import DEFAULT_SLOT
from lecturekit.spec.course import CourseConfig, Languages
from lecturekit.spec.dataset import DatasetConfig, DatasetSpec
from lecturekit.spec.extends import RawDataset, read_extended, resolve_raw_dataset
from lecturekit.spec.library import REPORTS, Course
from lecturekit.spec.model import Model, OneOrMore, validate
from lecturekit.spec.steps import Roles, StepSpec, get_dataset_name, read_steps, require_identifier
from lecturekit.spec.variants import VariantsConfig
from lecturekit.spec.yaml_file import get_location


class SlotConfig(Model):
    """A data set, with the roles of its columns."""

    dataset: Any = None
    """A name in config/datasets/, a data file, or a data set's config written here."""
    variables: dict[str, str | list[str]] = {}
    """Roles: each is a column, a list of columns or a constant. Steps write them as $role."""
    remarks: dict[str, str] = {}
    """The lecturer's words about this data, placed by the template."""


class ExpectConfig(Model):
    """A condition that the results must meet."""

    that: str
    """A condition on the results, such as `fit.n >= 20`."""
    message: str = ""
    """Why the lesson relies on it."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, raw: Any) -> Any:
        return {"that": raw} if isinstance(raw, str) else raw


class AnalysisConfig(SlotConfig):
    """An analysis: its data, roles and steps."""

    extends: str | None = None
    """An analysis to start from. Mappings merge, lists replace and null deletes."""
    title: str | None = None
    """The lecture's title."""
    subtitle: str | None = None
    """The line under the title. It defaults to the data set's title."""
    report: str | None = None
    """A template in reports/. Without one, a report is written from the steps."""
    seed: int | None = Field(None, ge=0)
    """Fixes every simulation."""
    listings: Languages | None = None
    """The languages of this lecture's code. It defaults to the course's."""
    datasets: dict[str, SlotConfig] = {}
    """More data sets, each in a named slot with its own variables and remarks."""
    steps: dict[str, dict[str, Any]] = Field(min_length=1)
    """The computations, by id, in order."""
    expect: OneOrMore[ExpectConfig] = []
    """What the lesson relies on. The build stops if the data breaks it."""
    variants: VariantsConfig | None = None
    """Makes this an assessment, which `lecturekit export` writes for each student."""


@dataclass(frozen=True)
class SlotSpec:
    """A slot's resolved data set, roles and remarks."""

    dataset: DatasetSpec | None
    # As typed, so that each role knows its line.
    roles: Roles
    remarks: dict[str, str]


@dataclass(frozen=True)
class Expectation:
    """One `expect` line, with its location."""

    condition: str
    message: str
    location: SourceLocation | None


@dataclass(frozen=True)
class VariantsSpec:
    """An assessment's `variants`, and the `expect` lines that each draw must meet."""

    config: VariantsConfig
    # As typed, so that each value knows its line.
    raw: dict[str, Any]
    expect: list[Expectation]

    def locate_key(self, *path: str) -> SourceLocation | None:
        """Return the location of the key at `path` under `variants`."""
        return get_location(self.raw, *path)


@dataclass(frozen=True)
class AnalysisSpec:
    """A validated analysis, with `extends` resolved."""

    name: str
    path: Path
    title: str
    subtitle: str | None
    report: Path | None
    seed: int
    slots: dict[str, SlotSpec]
    steps: dict[str, StepSpec]
    expect: list[Expectation]
    course: Course
    # The course's config, with the settings that this analysis overrides.
    config: CourseConfig
    variants: VariantsSpec | None = None


def load_analysis(course: Course, target: str | Path) -> AnalysisSpec:
    """Load the analysis whose name or path is `target`.

    Raises:
        UserError: With every error found in the spec.
    """
    found = course.find_analysis(target)
    file = SourceLocation(format_path(found.path))
    name = found.path.stem
    if name.startswith(".") or name == "index.html":
        raise UserError(f'An analysis cannot be called "{name}".', "Rename the file.", file)
    raw = read_extended(course, found)
    config = validate(AnalysisConfig, raw, file)

    expect = [
        Expectation(line.that, line.message, get_location(raw, "expect", index))
        for index, line in enumerate(config.expect)
    ]
    variants = VariantsSpec(config.variants, raw["variants"], expect) if config.variants else None
    if variants:
        # Commands that draw no variant use all the rows, and each role's first candidate.
        candidates = variants.raw.get("choose", {})
        raw["variables"] = raw.get("variables", {}) | {k: v[0] for k, v in candidates.items()}

    errors: list[UserError] = []
    slots = _resolve_slots(course, raw, config, file, errors)
    report = None
    with collect_errors(errors):
        report = course.find(REPORTS, raw["report"]).path if config.report else None
    steps: dict[str, StepSpec] = {}
    with collect_errors(errors):
        steps = read_steps(raw["steps"], [DEFAULT_SLOT, *config.datasets, *slots])
    raise_all(errors)
    overrides = {} if config.listings is None else {"listings": config.listings}
    return AnalysisSpec(
        name=name,
        path=found.path,
        title=config.title or re.sub(r"[-_]+", " ", name).capitalize(),
        subtitle=config.subtitle,
        report=report,
        seed=course.config.defaults.seed if config.seed is None else config.seed,
        slots=slots,
        steps=steps,
        expect=[] if variants else expect,
        course=course,
        config=course.config.model_copy(update=overrides),
        variants=variants,
    )


def _resolve_slots(
    course: Course,
    raw: dict[str, Any],
    config: AnalysisConfig,
    file: SourceLocation,
    errors: list[UserError],
) -> dict[str, SlotSpec]:
    if DEFAULT_SLOT in config.datasets:
        raise UserError(
            f'"{DEFAULT_SLOT}" is the name of the default slot.',
            "Give this slot another name, or move its keys to the top of the file.",
            get_location(raw, "datasets", DEFAULT_SLOT),
        )
    given = {DEFAULT_SLOT: raw, **raw.get("datasets", {})}
    # A step may name a data set of the course directly; that makes a slot with no roles.
    for step in raw["steps"].values():
        named = get_dataset_name(step)
        if isinstance(named, str) and named not in given and named not in raw["steps"]:
            with collect_errors([]):
                given[named] = {"dataset": resolve_raw_dataset(course, named, course.root)}
    slots: dict[str, SlotSpec] = {}
    for name, slot in given.items():
        with collect_errors(errors):
            for role in slot.get("variables", {}):
                require_identifier(role, "role")
            dataset = slot.get("dataset")
            taken = [other.dataset for other in slots.values() if other.dataset]
            slots[name] = SlotSpec(
                _resolve_dataset(dataset, name, taken, file) if dataset else None,
                slot.get("variables", {}),
                {str(key): str(text) for key, text in slot.get("remarks", {}).items()},
            )
    return slots


def _resolve_dataset(
    given: RawDataset, slot: str, taken: list[DatasetSpec], file: SourceLocation
) -> DatasetSpec:
    config = validate(DatasetConfig, given.raw, get_location(given.raw) or file)
    for other in taken:
        if (other.raw, other.root) == (given.raw, given.root):
            return other
    name = re.sub(r"[^\w-]+", "_", given.name or slot)
    while name.casefold() in (other.name.casefold() for other in taken):
        name += "_" + re.sub(r"\W+", "_", slot)
    return DatasetSpec(name, config, given.raw, given.root)
