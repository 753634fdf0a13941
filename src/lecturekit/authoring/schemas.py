"""JSON Schemas of the three kinds of YAML file, for completion and checking in editors."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from lecturekit.errors import UserError
from lecturekit.files import format_path
from lecturekit.kinds.registry import KIND_NAMES, get_kind
from lecturekit.spec.analysis import AnalysisConfig
from lecturekit.spec.course import CourseConfig
from lecturekit.spec.dataset import DatasetConfig

SCHEMA_DIRECTORY = "config/schemas"
_DRAFT = "http://json-schema.org/draft-07/schema#"
# Models that may be written as their first value alone.
_SHORTHAND = ("Lecture", "ExpectConfig", "SlotConfig", "DerivedColumn")
_ROLE = {"$ref": "#/$defs/Role"}

Schema = dict[str, Any]


def build_schemas() -> dict[str, str]:
    """Return the JSON schemas of the spec files, by file name."""
    schemas = {
        "analysis": _build_analysis_schema(),
        "course": _build_schema(CourseConfig, [], roles=False),
        "dataset": _build_schema(DatasetConfig, [], roles=False),
    }
    return {f"{name}.json": json.dumps(schema) + "\n" for name, schema in schemas.items()}


def write_schemas(root: Path) -> list[Path]:
    """Write the schemas into the course at `root`, and return their paths."""
    (root / SCHEMA_DIRECTORY).mkdir(parents=True, exist_ok=True)
    texts = {root / SCHEMA_DIRECTORY / name: text for name, text in build_schemas().items()}
    for path in texts:
        content = path.read_bytes() if path.is_file() else b""
        is_schema = _DRAFT.encode() in content and b'"$defs"' in content
        if path.is_symlink() or (content and not is_schema):
            raise UserError(
                f"{format_path(path)} was not written by lecturekit, and would be replaced.",
                "Nothing was written. Move or delete it.",
            )
    for path, text in texts.items():
        path.write_bytes(text.encode())
    return list(texts)


def _build_analysis_schema() -> Schema:
    kinds = {name: get_kind(name).options for name in KIND_NAMES}
    schema = _build_schema(AnalysisConfig, [DatasetConfig, *kinds.values()], roles=True)
    definitions = schema["$defs"]
    definitions["Role"] = {"type": ["string", "null"], "pattern": r"^\$\w+$"}
    for options in kinds.values():
        definitions[options.__name__]["properties"]["kind"] = {}
    step = {
        "type": ["object", "null"],
        "properties": {"kind": {"enum": list(kinds)}},
        "allOf": [
            {
                "if": {"properties": {"kind": {"const": name}}, "required": ["kind"]},
                "then": {"$ref": f"#/$defs/{options.__name__}"},
            }
            for name, options in kinds.items()
        ],
    }
    steps = schema["properties"]["steps"]
    steps["anyOf"] = [{"type": "object", "additionalProperties": step}]
    dataset = [{"type": ["string", "null"]}, {"$ref": "#/$defs/DatasetConfig"}]
    for slot in (schema, definitions["SlotConfig"]):
        slot["properties"]["dataset"]["anyOf"] = dataset
    return schema


def _build_schema(model: type[BaseModel], others: list[type[BaseModel]], *, roles: bool) -> Schema:
    _, combined = models_json_schema([(each, "validation") for each in (model, *others)])
    definitions = {name: _widen_schema(part, roles) for name, part in combined["$defs"].items()}
    for name in definitions.keys() & _SHORTHAND:
        definitions[name]["type"] = ["object", "string"]
    return {"$schema": _DRAFT, **definitions.pop(model.__name__), "$defs": definitions}


def _widen_schema(schema: Any, roles: bool) -> Any:
    """Widen a model's schema to what a file may say, since its text is converted on reading.

    A level may look like a number and a list may be one item. With `extends`, any key may be
    left out or null.
    """
    if not isinstance(schema, dict):
        return schema
    annotations = {key: schema[key] for key in ("description", "default") if schema.get(key)}
    constraints = {
        k: v for k, v in schema.items() if k not in ("title", "required", *annotations, "default")
    }
    for key in constraints.keys() & {"items", "additionalProperties"}:
        constraints[key] = _widen_schema(constraints[key], roles)
    if "anyOf" in constraints:
        constraints["anyOf"] = [_widen_schema(each, roles) for each in constraints["anyOf"]]
    if "properties" in constraints:
        constraints["properties"] = {
            k: _widen_schema(v, roles) for k, v in constraints["properties"].items()
        }
        return annotations | constraints
    if constraints.get("type") == "string" and "enum" not in constraints:
        constraints["type"] = ["string", "number", "boolean"]
    choices = constraints.get("anyOf", [constraints]) + (
        [constraints["items"]] if "items" in constraints else []
    )
    choices = [one for each in choices for one in each.get("anyOf", [each])]
    choices.append(_ROLE if roles else {"type": "null"})
    return annotations | {
        "anyOf": [each for i, each in enumerate(choices) if each not in choices[:i]]
    }
