"""Drafts the few lines that move a lecture to other data."""

import os
from dataclasses import replace

from lecturekit.authoring.yaml_writer import (
    format_comment,
    format_document,
    format_entry,
    format_scalar,
)
from lecturekit.errors import (
    SourceLocation,
    UserError,
    build_unknown_name_error,
    collect_errors,
    raise_all,
    suggest_name,
)
from lecturekit.render.quarto import find_quarto
from lecturekit.results.analysis import DEFAULT_SLOT
from lecturekit.results.words import join_words
from lecturekit.spec.analysis import AnalysisSpec, SlotSpec
from lecturekit.spec.dataset import DatasetSpec
from lecturekit.spec.library import ANALYSES
from lecturekit.spec.steps import Roles
from lecturekit.spec.yaml_file import Text
from lecturekit.workflow.compute import Computation
from lecturekit.workflow.expectations import check_expectations
from lecturekit.workflow.plan import Lecture
from lecturekit.workflow.progress import Progress
from lecturekit.workflow.sources import SourceLoader
lazy from lecturekit.data.dataset import Dataset


def draft_swap(
    lecture: AnalysisSpec,
    slot: str | None,
    settings: dict[str, str],
    spec: DatasetSpec,
    sources: SourceLoader,
) -> str:
    """Return the text of an analysis that puts `spec` in `slot`, with the roles in `settings`.

    Raises:
        UserError: A role is invalid, or the lecture does not build with this data.
    """
    slot = _choose_slot(lecture, slot, settings)
    old = lecture.slots[slot]
    old_columns = list(sources.load_step_data(old.dataset).dataset.columns) if old.dataset else []
    roles = _assign_roles(
        lecture, old.roles, old_columns, settings, sources.load_step_data(spec).dataset
    )
    _check_swap(lecture, slot, SlotSpec(spec, roles, {}), sources)

    indent = 0 if slot == DEFAULT_SLOT else 4
    margin = " " * indent
    lines = [
        *format_comment(f"The lecture {lecture.name}, on other data."),
        *format_entry("extends", _format_parent_reference(lecture)),
    ]
    lines += ["datasets:", f"  {format_scalar(slot)}:"] if indent else []
    lines += format_entry("dataset", spec.name, indent) + [f"{margin}variables:"] * bool(roles)
    for role, value in roles.items():
        lines += format_entry(role, value, indent + 2)
    if old.remarks:
        lines += format_comment(
            "The lecture prints these remarks, if you write them for this data:", indent
        )
        lines += [f"{margin}# remarks:", *(f"{margin}#   {key}: ..." for key in old.remarks)]
    return format_document(lines)


def _check_swap(
    lecture: AnalysisSpec, slot: str, slot_spec: SlotSpec, sources: SourceLoader
) -> None:
    """Raise every error that a build of `lecture` would, with `slot_spec` in `slot`."""
    trial = replace(lecture, slots=lecture.slots | {slot: slot_spec})
    computation = Computation(trial, sources)
    computation.check()
    computation.run(None, Progress())
    raise_all(computation.errors)
    results = computation.get_results()
    raise_all(check_expectations(trial.expect, results))
    if trial.report:
        # A template's branches depend on the results, so other data can reach an invalid one.
        pandoc = find_quarto(trial.config.quarto, Progress().log_message).pandoc
        Lecture(trial, computation).parse_template(results, pandoc)


def _format_parent_reference(lecture: AnalysisSpec) -> str:
    course = lecture.course
    with collect_errors([]):
        if course.find(ANALYSES, lecture.name).path.resolve() == lecture.path.resolve():
            return lecture.name
    return os.path.relpath(lecture.path, course.root).replace(os.sep, "/")


def _choose_slot(lecture: AnalysisSpec, requested: str | None, settings: dict[str, str]) -> str:
    slots = {name: slot for name, slot in lecture.slots.items() if slot.dataset}
    if not slots:
        raise UserError(f'The lecture "{lecture.name}" has no data set to swap.')
    if requested is not None:
        if requested not in slots:
            raise build_unknown_name_error(f'slot in "{lecture.name}" called', requested, slots)
        return requested
    fitting = [name for name, slot in slots.items() if set(slot.roles) == set(settings)]
    if len(slots) == 1 or (len(fitting) == 1 and settings):
        return (fitting or list(slots))[0]
    raise UserError(
        f'The lecture "{lecture.name}" has several data sets. Choose one:',
        "\n".join(
            f"--slot {name}" + "".join(f" --set {role}=..." for role in slot.roles)
            for name, slot in slots.items()
        ),
    )


def _assign_roles(
    lecture: AnalysisSpec,
    old: Roles,
    old_columns: list[str],
    settings: dict[str, str],
    dataset: Dataset,
) -> Roles:
    errors = [
        build_unknown_name_error(f'role in "{lecture.name}" called', r, old)
        for r in settings
        if r not in old
    ]
    if not errors and (absent := [role for role in old if role not in settings]):
        examples = (old[r] if isinstance(old[r], str) else ",".join(old[r]) for r in absent)
        errors.append(
            UserError(
                f"Say what fills {join_words(f'the role {role}' for role in absent)}: "
                + " ".join(f"--set {role}=..." for role in absent),
                f"The lecture itself uses {join_words(examples)}.\n"
                + "\n  ".join(["Your columns are:", *list(dataset.columns)[:40]]),
            )
        )
    roles: Roles = {}
    for role in (role for role in old if role in settings):
        typed, before = settings[role].strip(), old[role]
        is_list = isinstance(before, list) and typed not in dataset
        values = [part.strip() for part in typed.split(",")] if is_list else [typed]
        location = SourceLocation(f"--set {role}={typed}")
        if set([before] if isinstance(before, str) else before) & set(old_columns):
            errors += filter(
                None, (check_role_column(value, dataset, location) for value in values)
            )
        marked: list[str] = [Text(value, location) for value in values]
        roles[role] = marked if isinstance(before, list) else marked[0]
    raise_all(errors)
    return roles


def check_role_column(name: str, dataset: Dataset, location: SourceLocation) -> UserError | None:
    """Return the error that prevents column `name` from filling a role, if any."""
    if name in dataset:
        return dataset.column_errors.get(name)
    hint = suggest_name(name, [*dataset.columns, *dataset.column_errors])
    return UserError(f'There is no column "{name}".', hint, location)
