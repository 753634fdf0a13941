"""Drafts a first analysis from the types of a data set's columns."""

from dataclasses import replace

from lecturekit.authoring.step_draft import ROLES, Draft, draft_candidate_steps
from lecturekit.authoring.swap_draft import check_role_column
from lecturekit.authoring.yaml_writer import format_comment, format_document, format_entry
from lecturekit.errors import SourceLocation, build_unknown_name_error, raise_all
from lecturekit.results.analysis import DEFAULT_SLOT
from lecturekit.spec.analysis import AnalysisSpec, SlotSpec
from lecturekit.spec.dataset import DatasetSpec
from lecturekit.spec.library import Course
from lecturekit.spec.steps import read_steps
from lecturekit.spec.yaml_file import parse_yaml
from lecturekit.workflow.compute import Computation
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.sources import SourceLoader
lazy from lecturekit.data.dataset import Dataset


def _format_analysis(draft: Draft, spec: DatasetSpec, title: str) -> str:
    lines = format_comment(
        "What to compute. With no `report:`, the handout is written from these steps. "
        "`lecturekit steps` lists the kinds and their options."
    )
    lines += format_entry("title", title) + format_entry("dataset", spec.name)
    used = {
        role: column
        for role, column in draft.roles.items()
        if any(f"${role}" in str(value) for s in draft.steps.values() for value in s.values())
    }
    if used:
        lines += [
            "",
            *format_comment("Check that these ask a sensible question. The steps follow them."),
        ]
        lines += ["variables:", *(x for r, c in used.items() for x in format_entry(r, c, 2))]
    lines += ["", "steps:"]
    for name, options in draft.steps.items():
        lines += [f"  {name}:", *format_comment(draft.comments.get(name, ""), 4)]
        lines += [line for key, value in options.items() for line in _format_option(key, value)]
    return format_document(lines)


def _format_option(key: str, value: str | list[str]) -> list[str]:
    return [f"    {key}: {value}"] if key in ("formula", "figure") else format_entry(key, value, 4)


def draft_analysis(
    course: Course, spec: DatasetSpec, settings: dict[str, str], sources: SourceLoader
) -> str:
    """Return the text of a first analysis of `spec`, with only the steps that ran in a trial.

    Raises:
        UserError: `settings` names an unknown role or column, or one that no step can use.
    """
    dataset = sources.load_step_data(spec).dataset
    chosen = {role: column.strip() for role, column in settings.items()}
    errors = [
        check_role_column(column, dataset, SourceLocation(f"--set {role}={column}"))
        if role in ROLES
        else build_unknown_name_error("role in a first analysis called", role, ROLES)
        for role, column in chosen.items()
    ]
    raise_all(list(filter(None, errors)))
    draft = draft_candidate_steps(dataset, chosen)
    raw = parse_yaml(_format_analysis(draft, spec, spec.name), spec.name)
    trial = AnalysisSpec(
        name=spec.name,
        path=course.root,
        title="",
        subtitle=None,
        report=None,
        seed=course.config.defaults.seed,
        slots={DEFAULT_SLOT: SlotSpec(spec, raw.get("variables", {}), {})},
        steps=read_steps(raw["steps"], [DEFAULT_SLOT]),
        expect=[],
        course=course,
        config=course.config,
    )
    computation = Computation(trial, sources)
    computation.check()
    computation.run(None, Progress())
    working = {name: step for name, step in draft.steps.items() if name in computation.step_results}
    if not working or any(f"${role}" not in str(working) for role in chosen):
        raise_all(computation.errors)
    return _format_analysis(
        replace(draft, steps=working), spec, f"A first look at {_format_title_subject(dataset)}"
    )


def _format_title_subject(dataset: Dataset) -> str:
    title = dataset.about.title
    return (
        title
        if any(map(str.isupper, title[1:]))
        else f"the {title.lower().removesuffix(' data')} data"
    )
