"""`lecturekit run`: results, with no documents."""

from lecturekit.errors import UserError, raise_all
from lecturekit.results.analysis import Results
from lecturekit.spec.library import NO_LECTURES_WARNING, Course
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.expectations import check_expectations
from lecturekit.workflow.output.directory import update_output
from lecturekit.workflow.output.layout import put_results
from lecturekit.workflow.plan import check_options, list_warnings, open_figure_pool, plan_lectures
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.request import Request


def run_analyses(
    request: Request,
    progress: Progress,
    *,
    write: bool = True,
    draw: bool = True,
    guarded: bool = True,
) -> list[Results]:
    """Compute the results of `request`.

    Args:
        request: The analyses and the output directory.
        progress: Receives messages and warnings.
        write: Whether to read from and write to the output directory.
        draw: Whether to draw the figures.
        guarded: Whether a false `expect` line is an error.

    Raises:
        UserError: With every error found.
    """
    course = Course.load(request.root)
    cache = Cache(request.out if write else None)
    errors: list[UserError] = []
    targets = list(request.targets) or course.list_published()
    if not targets and course.config.lectures is not None:
        progress.warn(NO_LECTURES_WARNING)
        return []
    lectures = plan_lectures(course, targets, cache, errors)
    with open_figure_pool(lectures if draw else [], request.jobs) as figure_pool:
        raise_all(errors + check_options(lectures))
        for lecture in lectures:
            lecture.computation.run(figure_pool if draw else None, progress)
            errors += lecture.computation.errors
            if guarded and not lecture.computation.errors:
                results = lecture.computation.get_results()
                errors += check_expectations(lecture.analysis.expect, results)
        raise_all(errors)
        finished = [lecture.computation.finish() for lecture in lectures]

    for warning in dict.fromkeys(text for results in finished for text in list_warnings(results)):
        progress.warn(warning)
    if write:
        with update_output(request.out) as output:
            for lecture, results in zip(lectures, finished, strict=True):
                put_results(output, lecture.analysis, results)
        cache.trim()
    return finished
