"""Decides whether a lecture on the site still matches the course.

The evidence is kept in the signed cache, because the manifest may come from someone else.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lecturekit.errors import UserError
from lecturekit.spec.analysis import AnalysisSpec, load_analysis
from lecturekit.spec.directories import COURSE_FILE, is_path
from lecturekit.spec.library import ANALYSES, Course
from lecturekit.workflow.cache import Cache
from lecturekit.workflow.fingerprint import hash_environment, hash_path, hash_values
from lecturekit.workflow.output.directory import Output
from lecturekit.workflow.output.layout import get_site_records, releases_answers
from lecturekit.workflow.output.manifest import DirectoryRecord, has_digest
from lecturekit.workflow.request import SITE, Request


class Provenance(NamedTuple):
    """What a lecture on the site was built from."""

    settings_digest: str
    input_digests: dict[Path, str]


def list_spec_inputs(analysis: AnalysisSpec) -> set[Path]:
    """Return the specs, data files and Python files that `analysis` depends on."""
    course = replace(analysis.course, inputs=set())
    target: str | Path = analysis.path
    with suppress(UserError):
        if course.find_analysis(analysis.name).path == analysis.path:
            target = analysis.name
    # Loading it again separates its inputs from those of the other lectures.
    load_analysis(course, target)
    datasets = [slot.dataset for slot in analysis.slots.values() if slot.dataset]
    paths = course.inputs | {dataset.path for dataset in datasets if dataset.path}
    for step in analysis.steps.values():
        if step.kind == "python":
            module = str(step.options.get("function")).rpartition(":")[0]
            file = module if module.endswith(".py") else module.replace(".", "/") + ".py"
            # The function can import from its own directory and from the course's.
            for directory in (course.root, (course.root / file).parent):
                paths.update(directory.glob("*.py"), directory.glob("[!.]*/*.py"))
    return paths


def save_provenance(output: Output, course: Course, name: str, inputs: dict[Path, str]) -> None:
    """Record that the lecture `name`, as `output` has it on the site, was built from `inputs`."""
    # Adding or listing another lecture changes these two, but not this lecture.
    ignored = {course.root / COURSE_FILE, course.root / ANALYSES.directory}
    input_digests = {path: value for path, value in inputs.items() if path not in ignored}
    key = _get_key(name, get_site_records(output)[name])
    Cache(output.out).put(key, Provenance(_hash_settings(course, name), input_digests))


def find_current_inputs(output: Output, course: Course, name: str) -> dict[Path, str] | None:
    """Return the hashes of the inputs of the lecture `name`, or None if it is outdated.

    It is outdated if a setting, an input or one of its files in `output` has changed since it
    was built, or if this user's cache has no record of that build.
    """
    record = get_site_records(output)[name]
    provenance: Provenance | None = Cache(output.out).get(_get_key(name, record))
    if (
        provenance
        and provenance.settings_digest == _hash_settings(course, name)
        and all(hash_path(path) == value for path, value in provenance.input_digests.items())
        and all(
            has_digest(output.out, f"{SITE}/{name}/{file}", value)
            for file, value in record.files.items()
        )
    ):
        return provenance.input_digests
    return None


def create_rebuild_request(output: Output, course: Course, name: str, request: Request) -> Request:
    """Return the request that rebuilds an outdated lecture, in the formats that it has.

    Args:
        output: The state that has the lecture on its site.
        course: The course as it is now.
        name: The lecture's name.
        request: The request that is being built.

    Raises:
        UserError: If the spec is invalid, or if only the manifest asks for it to be run.
    """
    record = get_site_records(output)[name]
    target = name
    if name not in course.list_published() and record.source:
        path = (course.root / record.source).resolve()
        if not (is_path(path) and path.stem == name and path.is_relative_to(course.root)):
            raise UserError(f'Its source, "{record.source}", is not a spec of this course.')
        target = str(path)
    if not Cache(output.out).get(_get_key(name, record)):
        analysis = load_analysis(course, target)
        if analysis.path.is_relative_to(output.out) and not course.root.is_relative_to(output.out):
            raise UserError(f'Its source, "{record.source}", is in the output directory.')
        if any(step.kind == "python" for step in analysis.steps.values()):
            raise UserError("It has a `python` step, and the cache has no record of its build.")
    formats = tuple(each for each in course.config.formats if each not in record.omitted_formats)
    return request._replace(targets=(target,), formats=formats, edition="student")


def _get_key(name: str, record: DirectoryRecord) -> str:
    return hash_values(
        "provenance", name, record.source, record.title, record.subtitle, record.files
    )


def _hash_settings(course: Course, name: str) -> str:
    config = course.config.model_dump(mode="json", exclude={"lectures"})
    is_published = name in course.list_published()
    return hash_values(
        hash_environment(), course.root, config, releases_answers(course, name), is_published
    )
