"""Reads a template's YAML front matter."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from lecturekit.documents.markers import find_markers
from lecturekit.documents.source import Source
from lecturekit.errors import SourceLocation, UserError
from lecturekit.templates.escaping import escape_markdown
from lecturekit.templates.loader import FRONT_MATTER
from lecturekit.templates.marks import PLACEHOLDER
from lecturekit.templates.namespace import format_value

# These are printed, so they are parsed and selected with the body.
TEXT_FIELDS = ("title", "subtitle", "abstract")


def split_front_matter(source: Source) -> tuple[dict[str, Any], str]:
    """Return the settings, with their marks, and the body, with its line numbers unchanged.

    Raises:
        UserError: The front matter is not a YAML mapping.
    """
    text = source.filled.text
    if not (head := FRONT_MATTER.match(text)):
        return {}, text
    first_line = text.count("\n", 0, max(head.start(1), 0))
    try:
        settings = YAML(typ="safe", pure=True).load(head[1] or "") or {}
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        message = f"The front matter is not valid YAML: {getattr(error, 'problem', error)}."
        raise UserError(
            message, location=source.locate_line(first_line + (mark.line if mark else 0))
        ) from None
    if not isinstance(settings, dict):
        message = "The front matter must hold `key: value` lines."
        raise UserError(message, location=source.locate_line(0))
    body = "\n" * head[0].count("\n") + text[head.end() :]
    return {str(key): value for key, value in settings.items()}, body


def locate_setting(source: Source, key: str) -> SourceLocation:
    """Return the line of the front matter that sets `key`."""
    return source.template.locate_text(f"{key}:")


def fill_settings(settings: dict[str, Any], source: Source) -> dict[str, Any]:
    """Return `settings` with the value of each placeholder in its strings."""

    def fill(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {str(name): fill(str(name), item) for name, item in value.items()}
        if isinstance(value, list):
            return [fill(key, item) for item in value]
        if isinstance(value, int | float | None):
            return value
        text = str(value)
        if value is not settings.get(key) or key not in TEXT_FIELDS:
            for start, end in find_markers(text):
                message = f'"{text[start:end]}" cannot restrict the value of "{key}".'
                hint = f"In front matter, markers work only in {', '.join(TEXT_FIELDS)}."
                source.add_error(message, hint, locate_setting(source, key))
        placeholders = source.get_placeholders(text)
        if PLACEHOLDER.pattern.fullmatch(text) and isinstance(placeholders[0].value, bool):
            return placeholders[0].value
        values = (escape_markdown(format_value(each.value)) for each in placeholders)
        return PLACEHOLDER.pattern.sub(lambda _: next(values), text)

    return {key: fill(key, value) for key, value in settings.items()}


def get_setting(settings: dict[str, Any], path: str) -> Any:
    """Return the value at a dotted `path`, or None."""
    value: Any = settings
    for key in path.split("."):
        # As in Quarto, a list is indexed from 1.
        value = {str(i): item for i, item in enumerate(value, 1)} if type(value) is list else value
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_true(value: object) -> bool:
    """Return whether a YAML or knitr option is on. An expression, which is never run, is off."""
    return str(value).strip("\"' ").lower() in ("true", "t", "yes", "on", "1")


def is_false(value: object) -> bool:
    """Return whether an option is absent or plainly off."""
    return str(value).strip("\"' ").lower() in ("false", "f", "no", "off", "0", "none")
