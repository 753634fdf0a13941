"""`lecturekit check`: every problem in the specs, data and templates, at once."""

from dataclasses import replace

from lecturekit.errors import UserError, collect_errors, raise_all
from lecturekit.kinds.registry import get_kind
from lecturekit.pandoc.runner import Pandoc
from lecturekit.render.quarto import find_quarto
from lecturekit.results.step import StepResult
from lecturekit.spec.library import Course
from lecturekit.templates.name_checks import check_names
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.expectations import check_expectations
from lecturekit.workflow.plan import Lecture, check_options, list_warnings, plan_lectures
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import Request


def check_course(request: Request, progress: Progress) -> list[str]:
    """Return the names of the analyses checked. Steps run, but nothing is drawn or written.

    Raises:
        UserError: With every error found.
    """
    course = Course.load(request.root)
    errors: list[UserError] = []
    targets = list(request.targets) or course.list_analyses()
    lectures = plan_lectures(course, targets, Cache(None), errors)
    check_options(lectures)
    pandoc = find_quarto(course.config.quarto, progress.log_message).pandoc
    for lecture in lectures:
        lecture.computation.run(None, progress)
        errors += lecture.computation.errors
        if len(lecture.computation.slots) == len(lecture.analysis.slots):
            with collect_errors(errors):
                _check_lecture(lecture, pandoc, errors, progress)
    raise_all(errors)
    return [lecture.analysis.name for lecture in lectures]


def _check_lecture(
    lecture: Lecture, pandoc: Pandoc, errors: list[UserError], progress: Progress
) -> None:
    results = lecture.computation.get_results()
    if not lecture.computation.errors:
        for warning in list_warnings(results):
            progress.warn(warning)
        errors += check_expectations(lecture.analysis.expect, results)
        for warning in lecture.parse_template(results, pandoc).warnings:
            progress.warn(f"{results.name}: {warning}")
        return
    if lecture.analysis.report is None:
        return
    # A step that failed still has declared outputs, to hold the template against.
    steps = {
        name: results.steps.get(name)
        or StepResult(step.kind, name, declared=get_kind(step.kind).outputs)
        for name, step in lecture.analysis.steps.items()
    }
    template = lecture.load_template(results, pandoc)
    errors += template.errors + check_names(template, replace(results, steps=steps))
