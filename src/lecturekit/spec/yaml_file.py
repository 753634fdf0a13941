"""Reads YAML as dicts, lists and text that remembers its line.

No scalar is converted here: `010`, `1.10` and `no` reach the models as they were typed.
"""

import re
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import format_path, read_text
from lecturekit.spec.yaml_comments import find_truncated_text

MAX_BYTES = 1_000_000
MAX_DEPTH = 30
MAX_NODES = 200_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
# A spec that is copied from a web page has no-break spaces where YAML needs plain ones.
_LAYOUT_SPACE = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)?(?:[\w.-]+:[ \xa0]+)?", re.M)
_FILE_NAME = re.compile(r"/|\.[A-Za-z]\w{0,6}$")
_QUOTING_HINT = (
    "Put text in single quotes if it holds a colon or a #, or starts with a symbol: "
    "title: 'Lecture 3: Regression'. Indent with spaces."
)


class Text(str):
    """A key or scalar of a YAML file."""

    location: SourceLocation | None

    def __new__(cls, value: str, location: SourceLocation | None = None) -> Text:
        """Create a string that remembers where it was read."""
        self = super().__new__(cls, value)
        self.location = location
        return self


def get_location(raw: Any, *path: str | int) -> SourceLocation | None:
    """Return the location of the value at `path` in `raw`, or of its nearest enclosing key."""
    location = _find_first_location(raw)
    for part in path:
        if isinstance(raw, dict) and part in raw:
            location = _find_first_location(next(key for key in raw if key == part)) or location
            raw = raw[part]
        elif isinstance(raw, list) and isinstance(part, int) and part < len(raw):
            raw = raw[part]
            location = _find_first_location(raw) or location
    return raw.location or location if isinstance(raw, Text) else location


def _find_first_location(raw: Any) -> SourceLocation | None:
    if isinstance(raw, dict | list):
        return _find_first_location(next(iter(raw), None))
    return raw.location if isinstance(raw, Text) else None


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in the file at `path`.

    Raises:
        UserError: It is unreadable, or is not a YAML mapping.
    """
    return parse_yaml(read_text(path, limit=MAX_BYTES), format_path(path))


def parse_yaml(text: str, file: str) -> dict[str, Any]:
    """Return the mapping in `text`, whose scalars are located in `file`."""
    text = _LAYOUT_SPACE.sub(lambda start: start[0].replace("\xa0", " "), text)
    try:
        root = YAML(typ="base", pure=True).compose(text)
    except MarkedYAMLError as error:
        location = SourceLocation(file, error.problem_mark.line + 1 if error.problem_mark else None)
        is_fenced = text.lstrip().startswith("```")
        hint = "Remove the lines that start with ```." if is_fenced else _QUOTING_HINT
        raise UserError(f"This is not valid YAML: {error.problem}.", hint, location) from None
    except YAMLError as error:
        raise UserError(f"This is not valid YAML: {error}", location=SourceLocation(file)) from None
    except RecursionError:
        raise _build_depth_error(SourceLocation(file)) from None
    if root is None:
        return {}
    if not isinstance(root, MappingNode):
        raise UserError("The file must hold `key: value` lines.", location=SourceLocation(file, 1))
    return _Reader(text, file).read_mapping(root, ())


def _build_depth_error(location: SourceLocation) -> UserError:
    return UserError(f"The file is nested more than {MAX_DEPTH} levels deep.", location=location)


class _Reader:
    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.node_count = 0

    def get_node_location(self, node: Node) -> SourceLocation:
        return SourceLocation(self.file, node.start_mark.line + 1)

    def read_value(self, node: Node, path: tuple[str, ...]) -> Any:
        # Aliases are counted each time they are used, since a few can stand for billions.
        self.node_count += 1
        if self.node_count > MAX_NODES:
            raise UserError(
                f"The file holds over {MAX_NODES:,} values.", location=self.get_node_location(node)
            )
        if len(path) > MAX_DEPTH:
            raise _build_depth_error(self.get_node_location(node))
        if isinstance(node, MappingNode):
            return self.read_mapping(node, path)
        if isinstance(node, ScalarNode):
            self.reject_truncated_text(node, path)
            return self.read_scalar(node)
        return [self.read_value(item, (*path, "-")) for item in node.value]

    def read_scalar(self, node: ScalarNode) -> Text:
        typed = self.text[node.start_mark.index : node.end_mark.index]
        if _CONTROL.search(node.value) or (node.style == '"' and re.search(r"\\t[a-z]", typed)):
            raise UserError(
                f"In double quotes a backslash makes a control character: {typed}",
                "Use single quotes to keep the backslash.",
                self.get_node_location(node),
            )
        # Column names are in NFC, whereas a file's name must keep its form.
        value = node.value if _FILE_NAME.search(node.value) else normalize("NFC", node.value)
        return Text(value, self.get_node_location(node))

    def read_mapping(self, node: MappingNode, path: tuple[str, ...]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        result: dict[str, Any] = {}
        for key_node, item in node.value:
            if not isinstance(key_node, ScalarNode):
                raise UserError(
                    "A key must be a name.", _QUOTING_HINT, self.get_node_location(key_node)
                )
            key = self.read_scalar(key_node)
            if key in result:
                first = get_location(result, key)
                raise UserError(f'"{key}" is given twice.', f"It is also at {first}.", key.location)
            self.reject_truncated_text(item, (*path, key), key_node)
            if key == "<<" and isinstance(item, MappingNode):
                merged = self.read_value(item, (*path, key))
            elif _is_plain_scalar(item) and item.value in ("", "~", "null"):
                result[key] = None
            else:
                result[key] = self.read_value(item, (*path, key))
        return merged | result

    def reject_truncated_text(
        self, node: Node, path: tuple[str, ...], key_node: Node | None = None
    ) -> None:
        """Raise if a comment after the scalar `node`, or after its `key_node`, looks like text."""
        if not _is_plain_scalar(node):
            return
        anchor, value = (key_node, "") if key_node else (node, node.value)
        index = anchor.end_mark.index
        if comment := find_truncated_text(self.text, index, value, path):
            quoted = f"{value} {comment}".strip().replace("'", "''")
            prefix = "-" if path[-1] == "-" else f"{path[-1]}:"
            raise UserError(
                f'YAML reads "{comment}" as a comment, which would truncate this value.',
                f"Put the whole value in quotes: {prefix} '{quoted}'\n"
                "If it is a comment, write two spaces before the # and one after it.",
                SourceLocation(self.file, anchor.end_mark.line + 1),
            )


def _is_plain_scalar(node: Node) -> bool:
    return isinstance(node, ScalarNode) and node.style is None
