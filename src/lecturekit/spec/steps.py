"""The steps of an analysis: their ids, the data each reads, and which uses which."""

import graphlib
import re
from dataclasses import dataclass
from typing import Any

from lecturekit.errors import (
    SourceLocation,
    UserError,
    build_unknown_name_error,
    collect_errors,
    raise_all,
)
from lecturekit.results.analysis import DEFAULT_SLOT
from lecturekit.spec.yaml_file import Text, get_location

Roles = dict[str, str | list[str]]

MAX_STEPS = 500
# Options that must name other steps, and options that may.
_STEP_OPTIONS = ("model", "models", "intervals")
_DATA_OPTIONS = ("dataset", "population")
# Options with a grammar of their own, in which $role is a token.
_PARSED_OPTIONS = ("formula", "where")
# Names that already mean something in a template.
_RESERVED = (
    *("roles", "remarks", "data", "datasets", "course", "title", "subtitle", "seed", "self"),
    *("true", "false", "none", "and", "or", "not", "in", "is", "if", "else"),
)
ROLE = re.compile(r"\$([^\W\d]\w*)")


@dataclass(frozen=True)
class StepSpec:
    """A step, whose options are not validated yet."""

    id: str
    kind: str
    # As typed, without `kind`.
    options: dict[str, Any]
    location: SourceLocation
    # The slot whose roles it sees, and whose data it reads unless `data_from` is set.
    slot: str
    # The step that made its data set.
    data_from: str | None
    uses: tuple[str, ...]

    @property
    def about(self) -> str:
        """The step's id and kind, for errors."""
        return f'step "{self.id}" ({self.kind})'


def require_identifier(name: str, what: str) -> None:
    """Raise `UserError` unless `name` is an identifier that a template can use."""
    if not name.isidentifier() or name.startswith("_"):
        suggestion = re.sub(r"\W+", "_", name).lstrip("_0123456789") or what.replace(" ", "_")
        raise UserError(
            f'"{name}" cannot be a {what}: templates need a letter, then letters, digits or _.',
            f'Try "{suggestion}".',
            get_location(name),
        )


def get_dataset_name(step: dict[str, Any]) -> Any:
    """The data set that a step names. A `population` that is not a distribution is one."""
    population = step.get("population")
    return step.get("dataset") or (population if isinstance(population, str) else None)


def read_steps(raw: dict[str, dict[str, Any]], slots: list[str]) -> dict[str, StepSpec]:
    """The steps in the order written. A step may use one that is written after it."""
    if len(raw) > MAX_STEPS:
        raise UserError(
            f"There are {len(raw)} steps; the limit is {MAX_STEPS}.", "", get_location(raw)
        )
    errors: list[UserError] = []
    uses: dict[str, tuple[str, ...]] = {}
    for name in raw:
        with collect_errors(errors):
            _check_header(name, raw, slots)
            uses[name] = _list_dependencies(name, raw, slots)
    raise_all(errors)

    steps: dict[str, StepSpec] = {}
    for name in sort_by_dependency(uses):
        options = {key: value for key, value in raw[name].items() if key != "kind"}
        named = get_dataset_name(options)
        # With no data set of its own, a step works on that of the step it builds on.
        source = steps[uses[name][0]] if uses[name] else None
        slot, data_from = (source.slot, source.data_from) if source else (DEFAULT_SLOT, None)
        if named in slots:
            slot, data_from = str(named), None
        elif named is not None:
            slot, data_from = steps[named].slot, str(named)
        location = get_location(name) or SourceLocation("")
        kind = raw[name]["kind"]
        used = tuple(dict.fromkeys(filter(None, [*uses[name], data_from])))
        steps[name] = StepSpec(str(name), kind, options, location, slot, data_from, used)
    return {str(name): steps[name] for name in raw}


def _check_header(name: str, raw: dict[str, dict[str, Any]], slots: list[str]) -> None:
    require_identifier(name, "step id")
    if name in _RESERVED:
        message = f'"{name}" already means something in a template, so it cannot be a step id.'
        raise UserError(message, f'Try "{name}_step".', get_location(name))
    duplicate = next(other for other in raw if other.casefold() == name.casefold())
    if duplicate != name:
        message = (
            f'The steps "{duplicate}" and "{name}" would write the same files on some systems.'
        )
        raise UserError(message, "Rename one of them.", get_location(name))
    if not isinstance(raw[name].get("kind"), str):
        keys = ", ".join(raw[name]) or "no keys"
        message = f'The step "{name}" needs a `kind`, but has {keys}.'
        raise UserError(message, "`lecturekit steps` lists the kinds.", get_location(name))
    named = get_dataset_name(raw[name])
    if named is None or (isinstance(named, str) and named in slots):
        return
    if not isinstance(named, str):
        message = "A step's `dataset` is the name of a slot or of a step that makes data."
        raise UserError(message, "Describe the data under `datasets:`.", get_location(name))
    if named not in raw:
        producers = [other for other, step in raw.items() if step.get("kind") == "simulate"]
        raise build_unknown_name_error(
            "data set", named, dict.fromkeys([*slots, *producers]), get_location(named)
        )


def _list_dependencies(
    name: str, raw: dict[str, dict[str, Any]], slots: list[str]
) -> tuple[str, ...]:
    step = raw[name]
    used = []
    for key in _STEP_OPTIONS:
        given = step.get(key, [])
        for other in [given] if isinstance(given, str) else given:
            if isinstance(other, str) and other not in raw:
                raise build_unknown_name_error(
                    "step", other, (s for s in raw if s != name), get_location(other)
                )
            used.append(other)
    used += [
        step[key]
        for key in _DATA_OPTIONS
        if isinstance(step.get(key), str) and step[key] in raw and step[key] not in slots
    ]
    return tuple(dict.fromkeys(str(other) for other in used if isinstance(other, str)))


def sort_by_dependency(uses: dict[str, tuple[str, ...]]) -> list[str]:
    """Return the steps in dependency order.

    Raises:
        UserError: The dependencies form a cycle.
    """
    typed = {name: name for name in uses}
    try:
        return [typed[name] for name in graphlib.TopologicalSorter(uses).static_order()]
    except graphlib.CycleError as error:
        circle = error.args[1][::-1]
        message = f"These steps use each other: {' → '.join(circle)}."
        raise UserError(message, location=get_location(typed[circle[0]])) from None


def substitute_roles(step: StepSpec, roles: Roles) -> dict[str, Any]:
    """The step's options with each whole `$role` replaced by its value.

    A replaced value carries the line of the role, so that an error points there.
    """

    def resolve(raw: Any) -> Any:
        if isinstance(raw, dict):
            return {resolve_key(key): resolve(value) for key, value in raw.items()}
        if isinstance(raw, list):
            items = [(item, resolve(item)) for item in raw]
            return [
                part
                for item, value in items
                for part in (
                    value if isinstance(item, str) and isinstance(value, list) else [value]
                )
            ]
        if not isinstance(raw, str) or not (match := ROLE.fullmatch(raw)):
            return raw
        if match[1] not in roles:
            error = build_unknown_name_error(
                "role",
                match[1],
                roles,
                (get_location(raw) or step.location).with_context(step.about),
            )
            error.hint = f"{error.hint} Roles are set under `variables:`.".strip()
            raise error
        value = roles[match[1]]
        if isinstance(value, list):
            return [locate_role_value(item, match[1]) for item in value]
        return locate_role_value(value, match[1])

    def resolve_key(key: str) -> str:
        resolved = resolve(key)
        if not isinstance(resolved, str):
            raise UserError(
                f"{key} is a list, but one name is needed here.", location=get_location(key)
            )
        return resolved

    def locate_role_value(value: str, role: str) -> Text:
        return Text(
            value, (get_location(value) or step.location).with_context(f'filled by role "{role}"')
        )

    return {
        key: value if key in _PARSED_OPTIONS else resolve(value)
        for key, value in step.options.items()
    }
