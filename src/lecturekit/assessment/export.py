"""`lecturekit export`: draws every variant in workers, and writes all files or none."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, SupportsBytes

from lecturekit.assessment.batches import run_batches
from lecturekit.assessment.key import EARLIER_KEYS, JSON_FILE, StoredKey, build_key_files, read_key
from lecturekit.errors import UserError, build_unknown_name_error
from lecturekit.files import format_path
from lecturekit.render.quarto import find_quarto
from lecturekit.results.questions import KeyEntry
from lecturekit.results.words import format_count
from lecturekit.spec.analysis import load_analysis
from lecturekit.spec.library import Course
from lecturekit.workflow.output.directory import Output, update_output
from lecturekit.workflow.output.manifest import DirectoryRecord
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import ASSESSMENTS, Request
lazy from lecturekit.assessment.figures import draw_common_figures
lazy from lecturekit.assessment.question_checks import list_key_warnings
lazy from lecturekit.assessment.roster import list_variant_ids, make_directory_name
lazy from lecturekit.assessment.variants import Variant, VariantGenerator
lazy from lecturekit.assessment.writer import ExportContext, UnsupportedFormatError, Writer

# Imported by name, so that a format costs nothing unless it is asked for.
WRITERS: dict[str, str] = {
    "html": "lecturekit.assessment.html:HtmlWriter",
    "pdf": "lecturekit.assessment.pdf:PdfWriter",
    "moodle": "lecturekit.assessment.platforms.moodle:MoodleWriter",
    "canvas": "lecturekit.assessment.platforms.canvas:CanvasWriter",
}
_CHECKED_VARIANT_COUNT = 5


@dataclass(frozen=True)
class _ExportedVariant:
    id: str
    key: list[KeyEntry]
    data_files: dict[str, bytes]
    parts: dict[str, Any]
    warnings: list[str]


class _Exporter:
    """The state of one export, which a forked worker inherits and a spawned one builds."""

    def __init__(
        self, request: Request, formats: tuple[str, ...], progress: Progress, can_skip: bool = False
    ) -> None:
        self.request, self.progress, self.can_skip = request, progress, can_skip
        course = Course.load(request.root)
        self.analysis = load_analysis(course, request.targets[0])
        self.ids = list_variant_ids(self.analysis)
        quarto = find_quarto(course.config.quarto, progress.log_message)
        self.generator = VariantGenerator(self.analysis, quarto.pandoc)
        context = ExportContext(self.analysis, quarto, formats, progress.warn)
        self.writers: dict[str, Writer[Any]] = {
            name: pkgutil.resolve_name(WRITERS[name])(context) for name in formats
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return _Exporter, (self.request, tuple(self.writers), Progress(), self.can_skip)

    def draw_variant(self, variant_id: str) -> Variant:
        variant = self.generator.draw_variant(variant_id)
        if not variant.exercises:
            raise UserError(
                "This template has no exercise for students, so there is nothing to export.",
                "Put each question between ::: {.exercise} and :::.",
                self.generator.template.get_location(1),
            )
        if self.writers:
            draw_common_figures(variant)
        return variant

    def export_batch(
        self, ids: Sequence[str], on_variant: Callable[[], None] = lambda: None
    ) -> list[_ExportedVariant]:
        variants = []
        for variant_id in ids:
            variants.append(self.draw_variant(variant_id))
            on_variant()
        parts = {name: self._render_format(name, variants) for name in self.writers}
        return [
            _ExportedVariant(
                variant.id,
                variant.key,
                variant.data_files,
                {name: each[index] for name, each in parts.items()},
                list(dict.fromkeys([*self.generator.warnings, *variant.warnings])),
            )
            for index, variant in enumerate(variants)
        ]

    def _render_format(self, format: str, variants: list[Variant]) -> list[Any]:
        try:
            return self.writers[format].render_variants(variants)
        except UnsupportedFormatError as error:
            if not self.can_skip:
                raise
            return [error] * len(variants)

    def assemble_format(self, format: str, parts: dict[str, Any]) -> Mapping[str, SupportsBytes]:
        try:
            for part in parts.values():
                if isinstance(part, UnsupportedFormatError):
                    raise part
            return self.writers[format].assemble_files(parts)
        except UnsupportedFormatError as error:
            if not self.can_skip:
                raise
            self.progress.warn(f"{self.analysis.name}: The format {format} is skipped. {error}")
            return {}


def _export_variants(request: Request, exporter: _Exporter) -> Iterator[_ExportedVariant]:
    def show_progress(count: int) -> None:
        text = f"{exporter.analysis.name}: variant {count:,} of {len(exporter.ids):,}"
        exporter.progress.set_status(text)

    if request.jobs > 1 and len(exporter.ids) > 1:
        # This finds a template's errors quickly, and loads what forked workers inherit.
        exporter.draw_variant(exporter.ids[0])
    # A lecturer's function may use OpenMP or another thread pool that deadlocks after a fork.
    can_fork = all(step.kind != "python" for step in exporter.analysis.steps.values())
    return run_batches(exporter, exporter.ids, request.jobs, show_progress, can_fork=can_fork)


def export_assessment(request: Request, formats: Sequence[str], progress: Progress) -> Path:
    """Write the key, each variant's data and `formats`, and return their directory.

    Args:
        request: Its only target is the assessment.
        formats: Keys of `WRITERS`. With none, it is all that can express the assessment.
        progress: Receives the count of finished variants, and warnings.

    Raises:
        UserError: An input is invalid, or a variant cannot be drawn. Nothing is then written.
    """
    for name in formats:
        if name not in WRITERS:
            raise build_unknown_name_error("format", name, WRITERS)
    selected = tuple(name for name in WRITERS if name in formats or not formats)
    exporter = _Exporter(request, selected, progress, can_skip=not formats)
    name, variants = exporter.analysis.name, list(_export_variants(request, exporter))
    key = StoredKey(variants={each.id: each.key for each in variants})
    files = dict[str, SupportsBytes](build_key_files(key))
    for variant in variants:
        directory = f"variants/{make_directory_name(variant.id)}"
        files |= {f"{directory}/{file}": csv for file, csv in variant.data_files.items()}
    for format in exporter.writers:
        progress.set_status(f"{name}: assembling {format}")
        files.update(exporter.assemble_format(format, {v.id: v.parts[format] for v in variants}))
    progress.set_status(f"{name}: writing {len(files):,} files")
    with update_output(request.out) as output:
        warnings = _replace_export(output, f"{ASSESSMENTS}/{name}", files, key)
    for warning in [*_list_warnings(variants), *warnings]:
        progress.warn(f"{name}: {warning}")
    return request.out / ASSESSMENTS / name


def _list_warnings(variants: list[_ExportedVariant]) -> list[str]:
    texts = dict.fromkeys(text for each in variants for text in each.warnings)
    return [*texts, *list_key_warnings([each.key for each in variants])]


def _replace_export(
    output: Output, directory: str, files: dict[str, SupportsBytes], key: StoredKey
) -> list[str]:
    """Put `files` in `directory` and return warnings. A key that `key` contradicts is kept."""
    path, warnings = output.out / directory, []
    recorded = output.directories.get(directory, DirectoryRecord()).files
    kept = {name: digest for name, digest in recorded.items() if name.startswith(EARLIER_KEYS)}
    old_path = path / JSON_FILE
    if old_path.is_file() and (changed_ids := read_key(old_path).list_changed_ids(key)):
        name = f"{EARLIER_KEYS}/{len(kept) + 1}.json"
        files = files | {name: old_path.read_bytes()}
        warnings.append(
            f"This export changes or removes the key of {format_count(len(changed_ids), 'variant')}"
            f', starting with "{changed_ids[0]}". If students have the previous export, grade with '
            f"--key {format_path(path / name)}."
        )
    output.put(directory, DirectoryRecord(files=kept), files)
    return warnings


def draw_key(request: Request, progress: Progress) -> StoredKey:
    """Return the key that `export_assessment` would write. It raises as that does."""
    variants = _export_variants(request, _Exporter(request, (), progress))
    return StoredKey(variants={variant.id: variant.key for variant in variants})


def check_assessment(request: Request, progress: Progress) -> None:
    """Draw the first few variants of the only target of `request`, and write nothing.

    Raises:
        UserError: An input is invalid, or a variant cannot be drawn.
    """
    exporter = _Exporter(request, (), progress)
    variants = exporter.export_batch(exporter.ids[:_CHECKED_VARIANT_COUNT])
    for warning in _list_warnings(variants):
        progress.warn(f"{exporter.analysis.name}: {warning}")
