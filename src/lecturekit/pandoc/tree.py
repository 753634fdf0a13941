"""Pandoc's syntax tree with one node class, so that a traversal cannot miss a kind of element."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

TEXT_TAGS = ("Text", "Literal")
PARAGRAPH_TAGS = ("Para", "Plain")
LIST_TAGS = ("BulletList", "OrderedList")
RAW_TAGS = ("RawInline", "RawBlock")


@dataclass(slots=True, eq=False)
class Node:
    """An element of the tree. Documents share nodes, so change one only through `copy`.

    Besides Pandoc's own tags there are `Text` (a run of words, spaces and soft line breaks),
    `Literal` (text that was never Markdown), and one for each part that Pandoc leaves unnamed,
    such as `ListItem`, `Row` and `Caption`.
    """

    tag: str
    children: list[Node] = field(default_factory=list)
    text: str = field(default="", doc="Text, code, TeX, a link's target or a citation's key.")
    data: Any = field(default=None, doc="The element's other fields, such as a heading's level.")
    id: str = ""
    classes: tuple[str, ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)
    serial: int = field(default=-1, doc="Identifies the parsed element that this node came from.")
    annotations: tuple[Any, ...] = field(default=(), doc="Data that Pandoc does not receive.")

    def copy(self, **changes: Any) -> Node:
        """Return a shallow copy with the fields in `changes` replaced."""
        # Several times faster than dataclasses.replace, which every traversal would call.
        node = Node(
            self.tag,
            self.children,
            self.text,
            self.data,
            self.id,
            self.classes,
            self.attributes,
            self.serial,
            self.annotations,
        )
        for name, value in changes.items():
            setattr(node, name, value)
        return node


def walk_nodes(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yield `nodes` and all their descendants, in document order."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        yield node
        stack += node.children[::-1]


def transform_nodes(nodes: list[Node], visit: Callable[[Node], list[Node] | None]) -> list[Node]:
    """Rebuild a tree from the leaves up.

    Args:
        nodes: The roots, which are not modified.
        visit: Returns a node's replacements, or None to keep it.
    """
    result: list[Node] = []
    for node in nodes:
        if node.children and (children := transform_nodes(node.children, visit)) != node.children:
            node = node.copy(children=children)
        replacements = visit(node)
        if replacements is None:
            result.append(node)
        else:
            result += replacements
    return result


def extract_text(nodes: Iterable[Node]) -> str:
    """Return the words of `nodes` on one line, without formatting or footnotes."""

    def extract(node: Node) -> str:
        if node.tag in (*TEXT_TAGS, "Code", "Math"):
            return node.text
        if node.tag in ("Note", "Cite"):
            return ""
        inner = "".join(map(extract, node.children))
        if node.tag == "Quoted":
            return f"“{inner}”" if node.data == "DoubleQuote" else f"‘{inner}’"
        return inner + " " * (node.tag in (*PARAGRAPH_TAGS, "LineBreak"))

    return re.sub(r"[ \n]+", " ", "".join(map(extract, nodes))).strip()


def make_text(text: str) -> Node:
    """Return an inline node that prints `text` exactly."""
    return Node("Literal", text=text)


def make_paragraph(*parts: Node | str) -> Node:
    """Return a paragraph of inline nodes and literal strings."""
    return Node("Para", [make_text(part) if isinstance(part, str) else part for part in parts])


def make_div(classes: str, children: list[Node], **attributes: str) -> Node:
    """Return a div with the space-separated `classes`."""
    return Node("Div", children, classes=tuple(classes.split()), attributes=attributes)


def make_raw_block(format: str, text: str) -> Node:
    """Return a block that is written as it is, in the output language `format` only."""
    return Node("RawBlock", text=text, data=format)
