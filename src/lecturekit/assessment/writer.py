"""What each export format implements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, SupportsBytes

from lecturekit.assessment.variants import Variant
from lecturekit.errors import UserError
from lecturekit.render.quarto import Quarto
from lecturekit.spec.analysis import AnalysisSpec


class UnsupportedFormatError(UserError):
    """This format cannot express the assessment. It is skipped unless `--to` names it."""


@dataclass(frozen=True)
class ExportContext:
    """What is the same for all variants."""

    analysis: AnalysisSpec
    quarto: Quarto
    formats: tuple[str, ...] = field(doc="All the formats of this export.")
    warn: Callable[[str], None] = field(default=print, doc="For `assemble_files` to warn the user.")


class Writer[Part](Protocol):
    """One format. Its class is called with an `ExportContext`, once in each process."""

    def render_variants(self, variants: Sequence[Variant]) -> list[Part]:
        """In a worker, return one picklable part for each of a batch of variants."""

    def assemble_files(self, parts: dict[str, Part]) -> Mapping[str, SupportsBytes]:
        """In the main process, return the files by path, from each variant's part by id."""
