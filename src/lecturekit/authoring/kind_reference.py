"""The reference of the step kinds, for the terminal and for docs/, from their own models."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from lecturekit.kinds.registry import KIND_NAMES, get_kind
from lecturekit.runtime.options import FigureOptions, Options
from lecturekit.spec.model import iterate_models

Rows = list[tuple[str, str]]

_PREFIXES = {"tables": "tables.", "figures": "figures."}
_WIDTH = 100


def format_kind_list() -> str:
    """Return the kinds and their summaries, for the terminal."""
    rows = [(name, get_kind(name).summary) for name in KIND_NAMES]
    return _format_columns(rows) + "\n\n`lecturekit steps KIND` shows a kind's options and outputs."


def format_kind_help(name: str) -> str:
    """Return the options, outputs and example of kind `name`, for the terminal."""
    kind = get_kind(name)
    return "\n\n".join(
        [
            f"{name}: {kind.summary}",
            "Options\n" + _format_columns(_list_own_options(name)),
            "Options of every kind\n" + _format_columns(_list_common_options()),
            "Outputs\n" + _format_columns(_list_outputs(name)),
            "Example\n" + textwrap.indent(textwrap.dedent(kind.example).strip(), "  "),
        ]
    )


def format_markdown() -> str:
    """Return the text of docs/steps.md."""
    parts = [
        "# Step kinds",
        "<!-- Generated from the options models by `make docs`. -->",
        "`lecturekit steps KIND` prints the same. A template reads an output as "
        "`<< STEP.OUTPUT >>`; `*` stands for any key or index. Every step also has `notes` and "
        "`code`. The statistical conventions are in [methods/](methods/).",
        _format_table(
            "kind", [(f"[{n}](#{n})", get_kind(n).summary) for n in KIND_NAMES], code=False
        ),
        "## Options of every kind",
        _format_table("option", _list_common_options()),
        "## Figure options",
        "These go under `figure:`, or under a figure's name in `figures:`.",
        _format_table("option", list(_iterate_options(FigureOptions))),
    ]
    for name in KIND_NAMES:
        kind = get_kind(name)
        parts += [
            f"## {name}",
            kind.summary,
            f"```yaml\n{textwrap.dedent(kind.example).strip()}\n```",
            _format_table("option", _list_own_options(name)),
            _format_table("output", _list_outputs(name)),
        ]
    return "\n\n".join(parts) + "\n"


def _list_common_options() -> Rows:
    return list(_iterate_options(Options))


def _list_own_options(name: str) -> Rows:
    common = _list_common_options()
    return [row for row in _iterate_options(get_kind(name).options) if row not in common]


def _iterate_options(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, field in model.model_fields.items():
        parts = [" ".join((field.description or "").split())]
        choices = list(dict.fromkeys(_iterate_choices(field.annotation)))
        if not all(choice in parts[0] for choice in choices):
            parts.append(f"One of: {', '.join(choices)}.")
        if field.is_required():
            parts.append("Required.")
        elif field.default not in (None, [], {}, (), "") and not field.default_factory:
            default = json.dumps(to_jsonable_python(field.default)).replace('"', "")
            parts.append(f"Default: {default}.")
        path = prefix + (field.alias or name)
        yield path, " ".join(parts)
        for inner in iterate_models(field.annotation):
            if inner is not FigureOptions and inner is not model:
                keyed = get_origin(field.annotation) is dict
                yield from _iterate_options(inner, f"{path}.*." if keyed else f"{path}.")


def _iterate_choices(annotation: Any) -> Iterator[str]:
    for argument in get_args(annotation):
        yield from (
            [str(argument)] if get_origin(annotation) is Literal else _iterate_choices(argument)
        )


def _list_outputs(name: str) -> Rows:
    return [
        (_PREFIXES.get(group, "") + output, meaning)
        for group, outputs in asdict(get_kind(name).outputs).items()
        for output, meaning in outputs.items()
    ]


def _format_columns(rows: Rows) -> str:
    indent = min(max((len(name) for name, _ in rows), default=0) + 4, 36)
    return "\n".join(
        textwrap.fill(
            text, _WIDTH, initial_indent=f"  {name} ".ljust(indent), subsequent_indent=" " * indent
        )
        for name, text in rows
    )


def _format_table(heading: str, rows: Rows, *, code: bool = True) -> str:
    lines = [f"| {heading} | meaning |", "| --- | --- |"]
    for name, text in rows:
        escaped = text.replace("|", "\\|")
        lines.append(f"| `{name}` | {escaped} |" if code else f"| {name} | {escaped} |")
    return "\n".join(lines)
