"""The tree of names that a template may use: those that exist now, and those that are declared."""

from typing import Any

from lecturekit.results.analysis import Results
from lecturekit.results.step import StepResult
from lecturekit.templates.namespace import build_namespace
from lecturekit.templates.views import Column, Group, Remarks

type Schema = dict[str, Schema]
# Any key or index.
ANY = "*"
# Anything may follow.
OPEN: Schema = {}

_VALUE: Schema = {"stated": {}, "text": {}}
_EQUATION: Schema = {name: {} for name in ("ref", "id", "tex", "alt")}
_FIGURE: Schema = {name: {} for name in ("ref", "id", "caption", "code", "alt")}
_TABLE: Schema = {name: {} for name in ("ref", "id", "caption", "code", "withheld")}
_TABLE |= {"rows": OPEN, "0": OPEN}


def merge_schemas(*schemas: Schema) -> Schema:
    """Return the union of `schemas`."""
    if any(schema is OPEN for schema in schemas):
        return OPEN
    names = dict.fromkeys(name for schema in schemas for name in schema)
    return {name: merge_schemas(*(s[name] for s in schemas if name in s)) for name in names}


def get_member_schema(schema: Schema, name: str) -> Schema | None:
    """Return the schema of the member `name`, or None if there is none."""
    if name == ANY:
        return merge_schemas(*schema.values()) if schema else OPEN
    keys = ("0" if name.isdigit() else name, name, ANY)
    members = [schema[key] for key in keys if key in schema]
    return merge_schemas(*members) if members else None


def _infer_schema(value: Any) -> Schema:
    if isinstance(value, Remarks | str):
        return OPEN
    if isinstance(value, Group | dict):
        return {str(key): _infer_schema(value[key]) for key in value}
    if isinstance(value, list):
        return {ANY: merge_schemas(*map(_infer_schema, value))} if value else OPEN
    if isinstance(value, Column):
        return {name: OPEN for name in dir(value) if not name.startswith("_")}
    return _VALUE


def _build_step_schema(step: StepResult) -> Schema:
    parts: list[Schema] = [{"tables": {}, "figures": {}, "notes": OPEN, "code": {}, "title": {}}]
    for path in [*step.declared.values, *step.declared.text]:
        schema = _VALUE | {"0": OPEN}
        for name in reversed(path.split(".")):
            schema = {name: schema}
        parts.append(schema)
    parts += [{"console": _VALUE}] if step.console else []
    parts.append(dict.fromkeys(step.declared.equations | step.equations, _EQUATION))
    parts.append({"tables": dict.fromkeys(step.declared.tables | step.tables, _TABLE)})
    parts.append({"figures": dict.fromkeys(step.declared.figures | step.figures, _FIGURE)})
    return merge_schemas(*parts, _infer_schema(step.values | step.text))


def build_schema(results: Results) -> Schema:
    """Return the names that `results` has, and those that its steps declare."""
    names = build_namespace(results)
    schema = {
        name: _infer_schema(value) for name, value in names.items() if name not in results.steps
    }
    for name, step in results.steps.items():
        # A step that failed and declares nothing, as a `python` step does, may give anything.
        is_unknown = not any([*vars(step.declared).values(), step.values, step.text, step.section])
        schema[name] = OPEN if is_unknown else _build_step_schema(step)
    return schema
