"""Which directory of the output each file belongs in."""

import os
from dataclasses import dataclass

from lecturekit.render.index import IndexEntry, build_index_page
from lecturekit.results.analysis import Results
from lecturekit.spec.analysis import AnalysisSpec
from lecturekit.spec.course import Edition, Format
from lecturekit.spec.library import Course
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.fingerprint import hash_values
from lecturekit.workflow.output.directory import Output
from lecturekit.workflow.output.manifest import DirectoryRecord, has_digest
from lecturekit.workflow.output.result_files import build_result_files
from lecturekit.workflow.request import ASSESSMENTS, SITE

DRAFTS = "drafts"
INDEX = "index.html"
DOCUMENT_NAMES: dict[Format, str] = {
    "html": "handout.html",
    "pdf": "handout.pdf",
    "slides": "slides.html",
}


@dataclass(frozen=True)
class Rendered:
    """One lecture's documents, by file name, before they are written."""

    results: Results
    contents: dict[str, bytes]
    # For each format's file, built now or not: the digest of the document as it now stands.
    digests: dict[str, str]
    warnings: list[str]
    # Whether the template's front matter has `draft: true`.
    is_draft: bool = False


def releases_answers(course: Course, name: str) -> bool:
    """Return whether `course` lists the lecture `name` with `answers: true`."""
    return any(each.answers for each in course.config.lectures or [] if each.name == name)


def is_listed(analysis: AnalysisSpec) -> bool:
    """Return whether the `lectures:` of its course admits `analysis` to the site."""
    course = analysis.course
    if analysis.variants:
        return False
    return course.config.lectures is None or (
        analysis.name in course.listed and course.find_analysis(analysis.name).path == analysis.path
    )


def put_results(output: Output, analysis: AnalysisSpec, results: Results) -> None:
    """Add the files of `results` to `output`, under the name of `analysis`."""
    record = DirectoryRecord(source=_get_source(analysis))
    output.put(f"results/{analysis.name}", record, build_result_files(results))


def put_documents(
    output: Output, analysis: AnalysisSpec, edition: Edition, rendered: Rendered
) -> str:
    """Add a lecture's documents to `output`.

    Args:
        output: The state to change.
        analysis: The lecture's spec.
        edition: The edition that was rendered.
        rendered: The documents.

    Returns:
        Their directory, under `site`, `drafts` or `instructor`.
    """
    area = "instructor"
    if edition == "student":
        area = SITE if is_listed(analysis) and not rendered.is_draft else DRAFTS
        if is_listed(analysis):
            output.directories.pop(f"{DRAFTS if area == SITE else SITE}/{analysis.name}", None)
    directory, cache = f"{area}/{analysis.name}", Cache(output.out)
    previous = output.directories.get(directory, DirectoryRecord()).files
    # A format that was not built now stays only if building it would change nothing.
    retained = {
        file: previous[file]
        for file, document_digest in rendered.digests.items()
        if file in previous
        and file not in rendered.contents
        and cache.get(hash_values("rendered", document_digest, previous[file]))
        and has_digest(output.out, f"{directory}/{file}", previous[file])
    }
    record = DirectoryRecord(
        files=retained,
        source=_get_source(analysis),
        title=rendered.results.title,
        subtitle=rendered.results.subtitle,
        omitted_formats=[
            name
            for name in analysis.course.config.formats
            if DOCUMENT_NAMES[name] not in retained | rendered.contents
        ],
    )
    output.put(directory, record, rendered.contents)
    for file in rendered.digests.keys() & rendered.contents.keys():
        cache.put(hash_values("rendered", rendered.digests[file], record.files[file]), True)
    return directory


def get_site_records(output: Output) -> dict[str, DirectoryRecord]:
    """Return the record of each lecture on the site of `output`, by the lecture's name."""
    return {
        directory.removeprefix(f"{SITE}/"): record
        for directory, record in output.directories.items()
        if directory.startswith(f"{SITE}/")
    }


def remove_withdrawn(output: Output, course: Course, *, whole_course: bool) -> None:
    """Remove the lectures that were deleted, renamed or unlisted since they were built.

    Args:
        output: The state to change.
        course: The course as it is now.
        whole_course: Whether the build names no lecture, so that only published ones stay.
    """
    is_strict = whole_course or course.config.lectures is not None
    published = course.list_published()
    for directory, record in list(output.directories.items()):
        area, _, name = directory.partition("/")
        # An exported key must outlive its spec, since students have its variants.
        if not name or area == ASSESSMENTS or (area == SITE and name in published):
            continue
        if (area == SITE and is_strict) or not (course.root / record.source).exists():
            del output.directories[directory]


def put_index(output: Output, course: Course, *, even_if_empty: bool) -> bool:
    """Add the front page of `course` to `output`, and return whether there is a site.

    With `even_if_empty`, a site is started although it has no lecture.
    """
    records = get_site_records(output)
    if not (records or even_if_empty or SITE in output.directories):
        return False
    entries = [
        IndexEntry(
            str(name), records[name].title, records[name].subtitle, list(records[name].files)
        )
        for name in dict.fromkeys([*course.list_published(), *sorted(records)])
        if name in records
    ]
    output.put(
        SITE, DirectoryRecord(), {INDEX: build_index_page(course.config, course.root, entries)}
    )
    return True


def _get_source(analysis: AnalysisSpec) -> str:
    root = analysis.course.root
    return os.path.relpath(analysis.path, root) if analysis.path.is_relative_to(root) else ""
