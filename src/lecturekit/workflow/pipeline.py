"""The stages of a build. One lecture is drawn and rendered while the next is computed."""

from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lecturekit.documents.content import ParsedLecture
from lecturekit.errors import UserError, collect_errors, raise_all
from lecturekit.pandoc.runner import Pandoc
from lecturekit.render.quarto import find_quarto
from lecturekit.spec.course import Edition
from lecturekit.spec.library import NO_LECTURES_WARNING, Course
from lecturekit.workflow.build_cache import BuildCache, BuildResult
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.expectations import check_expectations
from lecturekit.workflow.figure_pool import FigurePool
from lecturekit.workflow.output import freshness, layout
from lecturekit.workflow.output.directory import Output, read_output, update_output
from lecturekit.workflow.output.layout import Rendered
from lecturekit.workflow.plan import Lecture, check_options, open_figure_pool, plan_lectures
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.renderer import Renderer
from lecturekit.workflow.request import SITE, Request


class BuiltLecture(NamedTuple):
    """A rendered lecture, with the hashes of the files that it read."""

    lecture: Lecture
    edition: Edition
    rendered: Rendered
    input_digests: dict[Path, str]


def rebuild_documents(
    course: Course,
    request: Request,
    build_cache: BuildCache,
    progress: Progress,
    *,
    is_preview: bool = False,
) -> BuildResult:
    """Build `request`, and bring the rest of the site up to date with the course.

    Args:
        course: The course. Its `inputs` gain every file that the requested lectures read.
        request: The lectures, formats, edition and output directory.
        build_cache: Records the build, so that an unchanged one can be skipped.
        progress: Receives messages, and a warning for each lecture that leaves the site because
            it cannot be rebuilt.
        is_preview: Whether to remove other outdated lectures silently, and not rebuild them.

    Returns:
        The requested documents, the front page and the warnings.

    Raises:
        UserError: If a requested lecture fails, or the output directory cannot be updated.
    """
    is_student, whole_course = request.edition == "student", not request.targets
    requested = _build_lectures(course, request, build_cache, progress)
    refreshed: list[BuiltLecture] = []
    failures: dict[str, UserError] = {}
    if not is_preview:
        refreshed, failures = _refresh_site(course, request, requested, build_cache, progress)
    documents: list[Path] = []
    other_digests: dict[Path, str] = {}
    with update_output(request.out) as output:
        layout.remove_withdrawn(output, course, whole_course=whole_course)
        untouched = layout.get_site_records(output)
        for each in refreshed:
            _put_lecture(output, each)
        for each in requested:
            directory = _put_lecture(output, each)
            documents += [request.out / directory / file for file in each.rendered.contents]
        # Checked under the lock, since another process may have changed the site meanwhile.
        removed = []
        for name, record in layout.get_site_records(output).items():
            if record is untouched.get(name):
                if (inputs := freshness.find_current_inputs(output, course, name)) is None:
                    del output.directories[f"{SITE}/{name}"]
                    removed.append(name)
                other_digests |= inputs or {}
        has_site = layout.put_index(output, course, even_if_empty=is_student and whole_course)
    for each in refreshed:
        if not each.rendered.is_draft:
            progress.log_message(
                f"Rebuilt {each.lecture.analysis.name} for the site: it was outdated."
            )
        for warning in _list_warnings([each]):
            progress.warn(warning)
    for name in [] if is_preview else removed:
        progress.warn(
            f"{name} was removed from the site: it was outdated and could not be rebuilt. "
            f"Build it again to restore it.\n{failures.get(name, '')}".strip()
        )
    warnings = _list_warnings(requested)
    if course.config.lectures == [] and whole_course:
        warnings.append(NO_LECTURES_WARNING)
    warnings += [
        f"{analysis.name} is an assessment, so this draft is not on the site and uses all the "
        f"rows. `lecturekit export {analysis.name}` writes its variants."
        for each in requested
        if (analysis := each.lecture.analysis).variants
    ]
    # Called for both editions, since it adds the specs of assessments to `course.inputs`.
    if (unlisted := _list_unlisted(course, request, requested)) and is_student:
        names = ", ".join(unlisted)
        warnings.append(
            f"Not on the site until listed under `lectures:` in config/course.yml: {names}"
        )
    index = request.out / SITE / layout.INDEX if has_site and is_student else None
    built = BuildResult(documents, index, warnings, sorted(course.inputs))
    if all(key for each in requested for key in each.lecture.computation.keys.values()):
        build_cache.record_inputs(course.inputs)
        build_cache.save(other_digests | output.list_digests(), built)
    Cache(request.out).trim()
    return built


def _build_lectures(
    course: Course, request: Request, build_cache: BuildCache, progress: Progress
) -> list[BuiltLecture]:
    errors: list[UserError] = []
    # The front page reads these too, even if no lecture is built.
    course.inputs.add(course.root / "reports/theme/site.css")
    if course.config.logo:
        course.inputs.add(course.root / course.config.logo)
    common_inputs = set(course.inputs)
    targets = list(request.targets) or course.list_published()
    if not targets and course.config.lectures is not None:
        return []
    lectures = plan_lectures(course, targets, Cache(request.out), errors)
    build_cache.record_inputs(course.inputs)
    progress.set_status("reading the data")
    with open_figure_pool(lectures, request.jobs) as figure_pool:
        raise_all(errors + check_options(lectures))
        rendered = _render_lectures(course, lectures, figure_pool, request, build_cache, progress)
    own_inputs = [
        freshness.list_spec_inputs(lecture.analysis).union(lecture.template_inputs)
        for lecture in lectures
    ]
    # An input that cannot be attributed to a lecture counts for all of them.
    common_inputs |= course.inputs.difference(*own_inputs)
    build_cache.record_inputs(common_inputs.union(*own_inputs))
    return [
        BuiltLecture(
            lecture,
            request.edition,
            each,
            {p: build_cache.inputs[p] for p in inputs | common_inputs},
        )
        for lecture, each, inputs in zip(lectures, rendered, own_inputs, strict=True)
    ]


def _refresh_site(
    course: Course,
    request: Request,
    requested: list[BuiltLecture],
    build_cache: BuildCache,
    progress: Progress,
) -> tuple[list[BuiltLecture], dict[str, UserError]]:
    """Rebuild the site's other outdated lectures, whose files may hold what is now private."""
    output = read_output(request.out)
    layout.remove_withdrawn(output, course, whole_course=not request.targets)
    replaced = {
        each.lecture.analysis.name.casefold()
        for each in requested
        if each.edition == "student" and layout.is_listed(each.lecture.analysis)
    }
    refreshed, failures = [], {}
    for name in layout.get_site_records(output):
        if name.casefold() in replaced or freshness.find_current_inputs(output, course, name):
            continue
        try:
            other_course = replace(course, inputs=set())
            other_request = freshness.create_rebuild_request(output, other_course, name, request)
            refreshed += _build_lectures(other_course, other_request, build_cache, progress)
        except UserError as error:
            failures[name] = error
    return refreshed, failures


def _put_lecture(output: Output, built: BuiltLecture) -> str:
    analysis = built.lecture.analysis
    layout.put_results(output, analysis, built.rendered.results)
    directory = layout.put_documents(output, analysis, built.edition, built.rendered)
    if directory.startswith(f"{SITE}/"):
        freshness.save_provenance(output, analysis.course, analysis.name, built.input_digests)
    return directory


def _list_warnings(lectures: list[BuiltLecture]) -> list[str]:
    warnings = [warning for each in lectures for warning in each.rendered.warnings]
    return list(dict.fromkeys(warnings)) + [
        f"{name} is in {layout.DRAFTS}/{name}/ and not on the site: its template has `draft: true`."
        for each in lectures
        if each.rendered.is_draft and each.edition == "student"
        for name in [each.lecture.analysis.name]
    ]


def _list_unlisted(course: Course, request: Request, requested: list[BuiltLecture]) -> list[str]:
    if not request.targets:
        published = course.list_published()
        names = (name for name in course.list_analyses() if name not in published)
        return [name for name in names if not course.is_assessment(name)]
    analyses = [each.lecture.analysis for each in requested]
    return [each.name for each in analyses if not (layout.is_listed(each) or each.variants)]


def _render_lectures(
    course: Course,
    lectures: list[Lecture],
    figure_pool: FigurePool,
    request: Request,
    build_cache: BuildCache,
    progress: Progress,
) -> list[Rendered]:
    errors: list[UserError] = []
    pending: dict[str, Future[Rendered]] = {}
    quarto = find_quarto(course.config.quarto, progress.log_message)
    build_cache.record_inputs(quarto.inputs)
    with closing(Renderer(request, quarto, Cache(request.out))) as renderer:
        for lecture in lectures:
            lecture.computation.run(figure_pool, progress)
            with collect_errors(errors):
                parsed = _parse_lecture(lecture, quarto.pandoc)
                build_cache.record_inputs(lecture.template_inputs)
                pending[lecture.analysis.name] = renderer.submit(lecture, parsed)
        raise_all(errors)
        rendered = []
        for number, (name, future) in enumerate(pending.items(), 1):
            progress.set_status(f"{name}: drawing and rendering ({number}/{len(pending)})")
            rendered.append(future.result())
    return rendered


def _parse_lecture(lecture: Lecture, pandoc: Pandoc) -> ParsedLecture:
    raise_all(lecture.computation.errors)
    results = lecture.computation.get_results()
    raise_all(check_expectations(lecture.analysis.expect, results))
    return lecture.parse_template(results, pandoc)
