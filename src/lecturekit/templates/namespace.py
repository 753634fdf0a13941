"""The names that a template, or an `expect` line, can use."""

import re
from collections.abc import Iterator
from typing import Any

from lecturekit.results.analysis import DEFAULT_SLOT, Results, Slot
from lecturekit.results.listing import Language
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.numbers import MINUS, Count, Number
from lecturekit.results.step import StepResult
from lecturekit.results.words import join_words
from lecturekit.spec.course import CourseConfig
from lecturekit.templates.escaping import collapse_whitespace, format_scalar
from lecturekit.templates.views import (
    CaptionedView,
    Column,
    ConsoleView,
    EquationView,
    FigureView,
    Group,
    ListingView,
    Notes,
    Remarks,
    Step,
    TableView,
    make_label,
)

_DATA_KEYS = ("name", "title", "row", "rows", "population", "design", "credit", "share", "id")
_COLUMN_KEYS = (
    "name",
    "label",
    "unit",
    "type",
    "heading",
    "is_categorical",
    "is_treatment",
    "levels",
    "reference",
)
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d{1,2})?")


def is_all_data_shared(results: Results) -> bool:
    """Return whether every data set of `results` has `share: true`."""
    return all(source.about.share for source in results.sources.values())


def build_namespace(results: Results, course: CourseConfig | None = None) -> dict[str, Any]:
    """Return the value of each top-level name, for `results` as a lecture of `course`."""
    course = course or CourseConfig()
    slots = {name: _build_slot_view(slot) for name, slot in results.slots.items()}
    shared = is_all_data_shared(results)
    return {
        **slots[DEFAULT_SLOT],
        "datasets": Group({name: Group(slot) for name, slot in slots.items()}),
        "course": Group({"title": course.title, "author": course.author, "date": course.long_date}),
        "title": results.title,
        "subtitle": results.subtitle,
        "seed": results.seed,
        **{
            name: _build_step_view(name, step, shared, tuple(course.listings))
            for name, step in results.steps.items()
        },
    }


def _build_slot_view(slot: Slot) -> dict[str, Any]:
    return {
        "roles": Group({name: _build_role_view(role) for name, role in slot.roles.items()}),
        "remarks": Remarks(slot.remarks),
        "data": _build_data_view(slot.source.about, slot.source.columns)
        if slot.source
        else Group({}),
    }


def _build_data_view(about: DatasetMetadata, columns: dict[str, Variable]) -> Group:
    return Group(
        {key: getattr(about, key) for key in _DATA_KEYS}
        | {"has_repeated_ids": about.has_repeated_ids}
        | {"n": Count(about.n), "counted": about.format_count(about.n)}
        | {"columns": Group({name: Column(column) for name, column in columns.items()})}
    )


class _IntegerConstant(int):
    """A constant prints as it was typed, so that a year has no comma."""

    def __str__(self) -> str:
        return str(int(self)).replace("-", MINUS)


def _build_role_view(role: Any) -> Any:
    if isinstance(role, list):
        return [_build_role_view(item) for item in role]
    if isinstance(role, Variable):
        return Column(role)
    if number := _NUMBER.fullmatch(str(role)):
        is_integer = not (number[2] or number[3])
        return (
            _IntegerConstant(role)
            if is_integer
            else Number(float(role), str(role).replace("-", MINUS))
        )
    return str(role)


def _build_value_view(value: Any) -> Any:
    if isinstance(value, dict):
        return Group({key: _build_value_view(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return [_build_value_view(item) for item in value]
    return value


def _build_step_view(
    name: str, step: StepResult, shared: bool, languages: tuple[Language, ...]
) -> Step:
    tables = {
        key: TableView(
            make_label("tbl", name, key),
            t.caption,
            ListingView(t.listing, languages),
            t,
            t.private and not shared,
        )
        for key, t in step.tables.items()
    }
    figures = {
        key: FigureView(
            make_label("fig", name, key),
            f.caption,
            ListingView(f.listing, languages),
            f.alt,
            f,
            f.neutral_alt or f.caption,
        )
        for key, f in step.figures.items()
    }
    members = {
        "title": step.title,
        **{key: _build_value_view(value) for key, value in step.values.items()},
        **step.text,
        **{key: EquationView(make_label("eq", name, key), e) for key, e in step.equations.items()},
        "tables": Group(tables),
        "figures": Group(figures),
        **({"console": ConsoleView(step.console)} if step.console else {}),
        "notes": Notes(name, step.notes),
        "code": ListingView(step.listing, languages),
    }
    return Step(name, step, members)


def list_placeholders(results: Results) -> list[tuple[str, str]]:
    """Return every placeholder, with the text that it prints."""
    names = build_namespace(results)
    named_slots = [name for name in results.slots if name != DEFAULT_SLOT]
    names["datasets"] = Group({name: names["datasets"][name] for name in named_slots})
    del names["course"]
    return [entry for name, value in names.items() for entry in _list_entries(name, value)]


def _list_entries(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, Step):
        yield path, f"the whole section: {value._result.title}"
    if isinstance(value, Group):
        for key in value:
            part = f".{key}" if str(key).isidentifier() else f"[{key!r}]"
            if not (key == "columns" and path.endswith("data")):
                yield from _list_entries(path + part, value[key])
    elif isinstance(value, Column):
        yield path, value.label
        for key in _COLUMN_KEYS:
            yield from _list_entries(f"{path}.{key}", getattr(value, key))
    elif isinstance(value, CaptionedView):
        yield path, f"{value.caption} (@{value.id})"
    elif isinstance(value, ListingView | ConsoleView):
        yield path, f"{len(value.text.splitlines())} lines"
    elif isinstance(value, Notes):
        yield path, str(value) or "(none)"
    elif isinstance(value, list) and any(isinstance(item, Group | list) for item in value):
        for index, item in enumerate(value):
            yield from _list_entries(f"{path}[{index}]", item)
    elif value is not None and (text := format_value(value)):
        yield path, collapse_whitespace(text)


def format_value(value: Any) -> str:
    """Return a value or a list of values as prose prints it."""
    if isinstance(value, list | tuple) and not isinstance(value, Notes):
        return join_words(map(format_value, value))
    return format_scalar(value)
