"""Reads the specs that a request names, and checks them before anything runs."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from lecturekit.documents.content import ParsedLecture
from lecturekit.documents.lecture import parse_lecture
from lecturekit.errors import UserError, collect_errors
from lecturekit.kinds.registry import KINDS_WITHOUT_FIGURES
from lecturekit.pandoc.runner import Pandoc
from lecturekit.results.analysis import Results
from lecturekit.spec.analysis import AnalysisSpec, load_analysis
from lecturekit.spec.library import Course
from lecturekit.templates.default_report import build_default_template, edit_results
from lecturekit.templates.loader import Template, load_template
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.compute import Computation
from lecturekit.workflow.figure_pool import FigurePool
from lecturekit.workflow.sources import SourceLoader


@dataclass
class Lecture:
    """An analysis and its computation."""

    analysis: AnalysisSpec
    computation: Computation
    template_inputs: set[Path] = field(default_factory=set, doc="Set by `parse_template`.")

    def load_template(self, results: Results, pandoc: Pandoc) -> Template:
        """Return the analysis's `report`, or else the default report for `results`."""
        directories = self.analysis.course.report_directories
        if self.analysis.report is None:
            return build_default_template(results, directories)
        return load_template(self.analysis.report, directories, pandoc)

    def parse_template(self, results: Results, pandoc: Pandoc) -> ParsedLecture:
        """Return the template filled with `results`, and record the files that it names.

        Raises:
            UserError: The template has errors.
        """
        course, template = self.analysis.course, self.load_template(results, pandoc)
        if self.analysis.report is None:
            checks = [step for step in self.analysis.steps.values() if step.kind == "diagnostics"]
            results = edit_results(results, {name for step in checks for name in step.uses})
        try:
            return parse_lecture(template, results, self.analysis.config, pandoc)
        finally:
            self.template_inputs = template.inputs
            course.inputs.update(template.inputs)


def plan_lectures(
    course: Course, targets: list[str], cache: Cache, errors: list[UserError]
) -> list[Lecture]:
    """Return the lectures of `targets` that load, and append the others' errors to `errors`.

    Raises:
        UserError: `targets` is empty.
    """
    if not targets:
        raise UserError(
            f"There is no analysis to build in {course.root}.",
            "Go to a course's directory, name a spec, or start a course with `lecturekit new DIR`.",
        )
    analyses: dict[str, AnalysisSpec] = {}
    for target in targets:
        with collect_errors(errors):
            analysis = load_analysis(course, target)
            namesake = analyses.setdefault(analysis.name.casefold(), analysis)
            if namesake.path != analysis.path:
                raise UserError(
                    f"{namesake.path} and {analysis.path} would write the same directory."
                )
    sources, lectures = SourceLoader(cache), []
    for analysis in analyses.values():
        course.inputs.update(_list_data_files(analysis))
        lectures.append(Lecture(analysis, Computation(analysis, sources)))
    return lectures


def open_figure_pool(lectures: list[Lecture], jobs: int) -> closing[FigurePool]:
    """Return a pool whose workers are started only if a step with figures has to run."""
    figure_pool = FigurePool(jobs)
    steps = [each.analysis.steps[name] for each in lectures for name in each.computation.stale]
    if any(step.kind not in KINDS_WITHOUT_FIGURES for step in steps):
        figure_pool.start()
    return closing(figure_pool)


def check_options(lectures: list[Lecture]) -> list[UserError]:
    """Check the data and options of `lectures`, and return the errors."""
    for lecture in lectures:
        lecture.computation.check()
    return [error for lecture in lectures for error in lecture.computation.errors]


def list_warnings(results: Results) -> list[str]:
    """Return the warnings of the data sets and the steps, each prefixed with its source."""
    sources = results.sources.items()
    return [f"{name}: {text}" for name, source in sources for text in source.warnings] + [
        f'{results.name}, step "{name}": {text}'
        for name, step in results.steps.items()
        for text in step.warnings
    ]


def _list_data_files(analysis: AnalysisSpec) -> list[Path]:
    datasets = [slot.dataset for slot in analysis.slots.values() if slot.dataset]
    return [dataset.path for dataset in datasets if dataset.path]
