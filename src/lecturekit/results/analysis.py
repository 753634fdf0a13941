"""All that one analysis gives, and its form as results.json."""

import html
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from lecturekit.results.display import format_step_html
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.step import StepResult

FORMAT = 1
DEFAULT_SLOT = "data"

# A column, a constant as it was typed, or a list of either.
Role = Variable | str | list[Variable | str]


@dataclass(frozen=True)
class Source:
    """A data set as read, without its frame."""

    about: DatasetMetadata
    columns: dict[str, Variable]
    # What reading it set aside or assumed, for the lecturer.
    warnings: list[str] = field(default_factory=list)
    # Formatting takes longer than reading, and a run that writes no files does not need it.
    format_csv: Callable[[], bytes] = field(default=bytes, repr=False, compare=False)

    @cached_property
    def csv(self) -> bytes:
        """The cleaned copy that listings read as data/NAME.csv, less unused sensitive columns."""
        return self.format_csv()

    def __getstate__(self) -> dict[str, Any]:
        # Without the frame, unpickling imports no pandas.
        return vars(self) | {"format_csv": partial(bytes, self.csv)}


@dataclass(frozen=True)
class Slot:
    """The data set of one slot of a lecture. `source` is None if the slot has no data."""

    source: Source | None
    roles: dict[str, Role] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """The results of one analysis. Indexing by a step's id gives that step's."""

    name: str
    title: str
    seed: int
    # Always holds DEFAULT_SLOT.
    slots: dict[str, Slot]
    steps: dict[str, StepResult]
    versions: dict[str, str]
    subtitle: str = ""

    def __getitem__(self, step: str) -> StepResult:
        return self.steps[step]

    @property
    def sources(self) -> dict[str, Source]:
        """The data sets in the slots, by name."""
        return {s.source.about.name: s.source for s in self.slots.values() if s.source}

    def to_dict(self) -> dict[str, Any]:
        """Return the content of results.json."""
        checksums = {name: source.about.checksum for name, source in self.sources.items()}
        return {
            "format": FORMAT,
            "analysis": self.name,
            "provenance": {"data": checksums, "seed": self.seed, "versions": self.versions},
            "steps": {name: _step_to_dict(step) for name, step in self.steps.items()},
        }

    def to_json(self) -> str:
        """Return the text of results.json."""
        return json.dumps(self.to_dict(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    def _repr_html_(self) -> str:
        sections = "".join(format_step_html(step) for step in self.steps.values())
        return f"<h2>{html.escape(self.title)}</h2>{sections}"


def convert_to_json(value: Any) -> Any:
    """Return `value` in strict JSON's types. What is not finite becomes None."""
    if isinstance(value, dict):
        return {str(key): convert_to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [convert_to_json(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value)
    return value


def _step_to_dict(step: StepResult) -> dict[str, Any]:
    return {
        "kind": step.kind,
        "values": convert_to_json(step.values),
        "tables": {name: convert_to_json(table.rows) for name, table in step.tables.items()},
        "text": step.text | {name: equation.tex for name, equation in step.equations.items()},
        "figures": {
            name: {"caption": figure.caption, "alt": figure.alt}
            for name, figure in step.figures.items()
        },
        "notes": step.notes,
        "code": step.code,
        "code_r": step.code_r,
    }
