"""Reads a kind's values, and their documentation, from dataclasses."""

import dataclasses
import enum
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import Any


class Absent(enum.Enum):
    """The type of `ABSENT`."""

    ABSENT = enum.auto()


# A value that does not exist on this data, so that a template's `is defined` is false. None is
# different: it is defined, and null in results.json.
ABSENT: typing.Final = Absent.ABSENT


def convert_values(value: Any) -> Any:
    """Return dataclasses as nested dicts, without the fields that are `ABSENT`."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {key: convert_values(item) for key, item in value.items() if item is not ABSENT}
    if isinstance(value, list | tuple):
        return [convert_values(item) for item in value]
    return value


def iterate_declarations(annotation: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted path and the `doc` of each value in the type `annotation`.

    In a path, `*` is any key or index. A field that holds dataclasses needs no `doc` of its own.
    """
    for path, value_type in _iterate_leaves(annotation, prefix):
        if isinstance(value_type, type) and dataclasses.is_dataclass(value_type):
            hints = typing.get_type_hints(value_type)
            for field in dataclasses.fields(value_type):
                name = f"{path}.{field.name}".removeprefix(".")
                leaves = dict(_iterate_leaves(hints[field.name], name))
                if field.doc:
                    yield max(leaves, key=len, default=name), field.doc
                yield from iterate_declarations(hints[field.name], name)


def list_non_numeric_fields(value_type: Any) -> list[str]:
    """Return the field names of the dataclass `value_type`, or none if any can hold a number."""
    hints = typing.get_type_hints(value_type) if dataclasses.is_dataclass(value_type) else {}
    leaves = {leaf for hint in hints.values() for _, leaf in _iterate_leaves(hint, "")}
    return list(hints) if leaves <= {bool, str, type(None), Absent} else []


def _iterate_leaves(annotation: Any, path: str) -> Iterator[tuple[str, Any]]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, typing.TypeAliasType):
        yield from _iterate_leaves(annotation.__value__, path)
    elif origin is typing.Union:
        for argument in arguments:
            yield from _iterate_leaves(argument, path)
    elif origin in (dict, Mapping, list, Sequence):
        yield from _iterate_leaves(arguments[-1], f"{path}.*")
    else:
        yield path, annotation
