"""Draws one variant of an assessment: its rows, roles, results, text and key."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.assessment.question_checks import iterate_resampling_warnings, list_exercises
from lecturekit.assessment.reachability import select_outputs
from lecturekit.assessment.student_data import format_student_csv
from lecturekit.charts.spec import ChartSpec
from lecturekit.data.dataset import Dataset
from lecturekit.documents.content import ParsedLecture
from lecturekit.documents.exercises import get_placeholder, permute_indices
from lecturekit.documents.lecture import parse_lecture
from lecturekit.documents.questions import is_choice_question
from lecturekit.errors import UnsupportedDataError, UserError, UserErrorGroup, raise_all
from lecturekit.kinds.framework.execution import ExecutedStep
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import walk_nodes
from lecturekit.results.analysis import DEFAULT_SLOT, Results
from lecturekit.results.numbers import PValue, count_decimals, round_half_up
from lecturekit.results.questions import Exercise, KeyEntry
from lecturekit.runtime.rows import StepData
from lecturekit.spec.analysis import AnalysisSpec
from lecturekit.spec.course import CourseConfig
from lecturekit.spec.steps import Roles
from lecturekit.spec.variants import VariantsConfig
from lecturekit.templates.loader import load_template
from lecturekit.templates.views import make_label
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.compute import Computation
from lecturekit.workflow.expectations import check_expectations
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.sources import SourceLoader

MAX_DRAW_COUNT = 100
DATA_FILE = "data.csv"


@dataclass(frozen=True)
class Variant:
    """One student's version. It depends only on the analysis, its seed and `id`."""

    id: str
    course: CourseConfig
    lecture: ParsedLecture = field(doc="It has no listings or automatic notes, and no drawings.")
    charts: dict[str, ChartSpec] = field(doc="The figures to draw, by id.")
    data_files: dict[str, bytes] = field(doc="The CSV files that students may have, by name.")
    exercises: list[Exercise]
    drawings: dict[str, tuple[bytes, list[str]]] = field(
        default_factory=dict, doc="The PNG and the warnings of each figure drawn so far, by id."
    )

    @property
    def key(self) -> list[KeyEntry]:
        """The marked parts, in order."""
        return [entry for exercise in self.exercises for entry in exercise.entries]

    @property
    def warnings(self) -> list[str]:
        """What the lecturer should know about the template, and the figures drawn so far."""
        drawn = (text for _, texts in self.drawings.values() for text in texts)
        return [*self.lecture.warnings, *iterate_resampling_warnings(self.lecture), *drawn]


class _RejectedDrawError(Exception):
    """Another draw may succeed."""

    def __init__(self, errors: list[UserError]) -> None:
        self.errors = errors


class VariantGenerator:
    """Draws the variants of one analysis."""

    def __init__(self, analysis: AnalysisSpec, pandoc: Pandoc) -> None:
        """Read the data and the template, and check the options under each candidate role.

        Raises:
            UserError: With every error found.
        """
        if analysis.report is None:
            raise UserError(
                f'"{analysis.name}" has no template, so it asks no question.',
                "Add `report: NAME`, and write its exercises in reports/NAME.qmd.",
                analysis.variants.locate_key() if analysis.variants else None,
            )
        # A listing would show students the method.
        self.analysis = replace(
            analysis, config=analysis.config.model_copy(update={"listings": []})
        )
        self.pandoc = pandoc
        self.config = analysis.variants.config if analysis.variants else VariantsConfig(count=1)
        self.template = load_template(analysis.report, analysis.course.report_directories, pandoc)
        self._expectations = analysis.variants.expect if analysis.variants else analysis.expect
        conditions = [line.condition for line in self._expectations]
        self.selections = select_outputs(self.template, conditions, analysis.steps)
        self.sources = SourceLoader(Cache(None))
        self._candidates = analysis.variants.raw.get("choose", {}) if analysis.variants else {}
        for roles in [{}, *({r: c} for r, each in self._candidates.items() for c in each[1:])]:
            computation = Computation(self._assign_roles(roles), self.sources)
            computation.check()
            raise_all(computation.errors)
        self.warnings = [
            f"{name}: {text}"
            for name, source in computation.get_results().sources.items()
            for text in source.warnings
        ]
        if self.config.share and (spec := analysis.slots[DEFAULT_SLOT].dataset):
            # Students may have their rows, so a table may print them too.
            dataset = self.sources.load_step_data(spec).dataset
            shared = replace(dataset, about=replace(dataset.about, share=True))
            self.sources = self.sources.replace_dataset(spec, shared)
        self._unit_codes = self._number_units()

    def draw_variant(self, variant_id: str) -> Variant:
        """Return the first draw for `variant_id` that meets `expect` and is not ambiguous.

        Raises:
            UserError: The template fails, or `MAX_DRAW_COUNT` draws were rejected.
        """
        for attempt in range(MAX_DRAW_COUNT):
            digest = hashlib.sha256(f"{self.analysis.seed}:{attempt}:{variant_id}".encode())
            try:
                return self._build_variant(variant_id, int.from_bytes(digest.digest()[:8]))
            except _RejectedDrawError as rejection:
                error = rejection.errors[0]
            except UserError as failure:
                raise UserErrorGroup(
                    UserError(f'In variant "{variant_id}": {e.message}', e.hint, e.location)
                    for e in _list_errors(failure)
                ) from None
        raise UserError(
            f'All {MAX_DRAW_COUNT} draws for variant "{variant_id}" were rejected. The last: '
            f"{error.message}",
            error.hint or "Change the condition or the question, or the size of `sample`.",
            error.location,
        )

    def _assign_roles(self, roles: Roles) -> AnalysisSpec:
        slots = dict(self.analysis.slots)
        slots[DEFAULT_SLOT] = replace(slots[DEFAULT_SLOT], roles=slots[DEFAULT_SLOT].roles | roles)
        return replace(self.analysis, slots=slots)

    def _number_units(self) -> Any:
        """Return the sampling unit of each row, or None if `sample` is not set."""
        spec, size = self.analysis.slots[DEFAULT_SLOT].dataset, self.config.sample
        if size is None or self.analysis.variants is None:
            return None
        location = self.analysis.variants.locate_key("sample")
        if spec is None:
            hint = "A `simulate` step differs between variants without it."
            raise UserError("`sample` needs a `dataset` to draw from.", hint, location)
        dataset = self.sources.load_step_data(spec).dataset
        id_name, rows = dataset.about.id, dataset.frame
        codes = pd.factorize(rows[id_name])[0] if id_name else np.arange(len(rows))
        if size > (count := codes.max() + 1):
            units = f'values of the id "{id_name}"' if id_name else "rows"
            message = f"`sample` is {size:,}, but the data set has only {count:,} {units}."
            raise UserError(message, location=location)
        return codes

    def _draw_sources(self, seed: int) -> SourceLoader:
        spec, codes = self.analysis.slots[DEFAULT_SLOT].dataset, self._unit_codes
        if spec is None or codes is None:
            return self.sources
        dataset = self.sources.load_step_data(spec).dataset
        units = np.random.default_rng(seed).choice(codes.max() + 1, self.config.sample, False)
        frame = dataset.frame[np.isin(codes, units)].reset_index(drop=True)
        design = dataset.about.design
        about = replace(
            dataset.about, n=len(frame), design="observational" if design == "census" else design
        )
        return self.sources.replace_dataset(spec, Dataset(about, dataset.columns, frame))

    def _build_variant(self, variant_id: str, seed: int) -> Variant:
        roles = {
            role: candidates[permute_indices(len(candidates), seed, "role", str(role))[0]]
            for role, candidates in self._candidates.items()
        }
        analysis = replace(self._assign_roles(roles), seed=seed)
        sources = self._draw_sources(seed)
        computation = Computation(analysis, sources, self.selections)
        executed: dict[str, ExecutedStep] = {}
        computation.load_slots()
        computation.run(None, Progress(), executed)
        if computation.errors:
            raise _RejectedDrawError(computation.errors)
        results = computation.get_results()
        if errors := check_expectations(self._expectations, results):
            raise _RejectedDrawError(errors)
        lecture = self._parse_template(results)
        self._check_p_values(lecture)
        charts = {
            make_label("fig", step_id, name): chart
            for step_id, step in executed.items()
            for name, chart in step.output.figures.items()
        }
        exercises = list_exercises(lecture)
        data_files = self._list_data_files(results, executed, sources)
        return Variant(variant_id, self.analysis.config, lecture, charts, data_files, exercises)

    def _parse_template(self, results: Results) -> ParsedLecture:
        steps = {
            name: replace(
                step,
                figures={
                    key: replace(figure, alt=figure.neutral_alt or figure.caption)
                    for key, figure in step.figures.items()
                },
            )
            for name, step in results.steps.items()
        }
        try:
            lecture = parse_lecture(
                self.template, replace(results, steps=steps), self.analysis.config, self.pandoc
            )
        except UserError as error:
            if all(isinstance(each, UnsupportedDataError) for each in _list_errors(error)):
                raise _RejectedDrawError(_list_errors(error)) from None
            raise
        # A note may give an answer away. One that the template prints by name is already filled.
        steps = {name: replace(step, notes=[]) for name, step in steps.items()}
        return replace(lecture, results=replace(results, steps=steps))

    def _check_p_values(self, lecture: ParsedLecture) -> None:
        """A student who rounds such a p-value could defend either decision."""
        steps = lecture.results.steps
        is_random = self.config.sample or any(step.kind == "simulate" for step in steps.values())
        for node in filter(is_choice_question, walk_nodes(lecture.nodes)):
            placeholder = get_placeholder(node)
            values = [steps[name].values for name in placeholder.names if name in steps]
            for p in _iterate_p_values(values):
                # Fixed data cannot be drawn again, so it is held only to the printed precision.
                decimals = max(count_decimals(p.alpha, 1), 2 if is_random else 3)
                if round_half_up(p, decimals) == round_half_up(p.alpha, decimals):
                    message = f"A p-value of {p} rounds to the significance level, {p.alpha:g}."
                    raise _RejectedDrawError([UserError(message, "", placeholder.location)])

    def _list_data_files(
        self, results: Results, executed: dict[str, ExecutedStep], sources: SourceLoader
    ) -> dict[str, bytes]:
        """Return the data sets that steps analyse. A population that is only sampled is not one."""
        datasets: dict[str, Dataset] = {}
        steps = self.analysis.steps.values()
        for step in [each for each in steps if each.kind != "simulate"] or steps:
            producer = step.id if step.kind == "simulate" else step.data_from
            if producer and isinstance(data := executed[producer].output.product, StepData):
                datasets[producer] = data.dataset
            elif spec := self.analysis.slots[step.slot].dataset:
                datasets[spec.name] = sources.load_step_data(spec).dataset
        used_columns = {name for each in results.steps.values() for name in each.used_columns}
        files = {}
        for index, (name, dataset) in enumerate(datasets.items()):
            id_name = dataset.about.id
            if id_name and dataset.frame[id_name].dropna().duplicated().any():
                self._add_warning(
                    f'Rows share values of the id "{id_name}". Steps allow for that, so a key may '
                    "differ from an analysis of independent rows. Tell students the method."
                )
            if dataset.about.share or self.config.share:
                file_name = f"data-{name}.csv" if index else DATA_FILE
                files[file_name] = format_student_csv(dataset, used_columns)
            else:
                self._add_warning(
                    "Students get no data file, because the data set is not shared. To give each "
                    "their rows, add `share: true` under `variants:`."
                )
        return files

    def _add_warning(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


def _list_errors(error: UserError) -> list[UserError]:
    return error.errors if isinstance(error, UserErrorGroup) else [error]


def _iterate_p_values(value: Any) -> Iterator[PValue]:
    if isinstance(value, PValue):
        yield value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key != "(Intercept)":
                yield from _iterate_p_values(item)
