"""Converts between Pandoc's JSON and `Node`."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lecturekit.pandoc.tree import TEXT_TAGS, Node

type Json = Any

API_VERSION = [1, 23, 1]
_WHITESPACE = {"Space": " ", "SoftBreak": "\n"}
_TEXT_PARTS = re.compile("( ?)([^ ]*)( ?)(.*?)( ?)$", re.S)
# The fields of each element, in Pandoc's order. A capitalised name is one untagged child of that
# tag, and with a star a list of them. An element that is not listed holds only its children.
_FIELDS: dict[str, tuple[str, ...]] = {
    "Code": ("attr", "text"),
    "CodeBlock": ("attr", "text"),
    "RawInline": ("data", "text"),
    "RawBlock": ("data", "text"),
    "Math": ("enum", "text"),
    "Quoted": ("enum", "children"),
    "Span": ("attr", "children"),
    "Div": ("attr", "children"),
    "Link": ("attr", "children", "target"),
    "Image": ("attr", "children", "target"),
    "Header": ("data", "attr", "children"),
    "LineBlock": ("Line*",),
    "BulletList": ("ListItem*",),
    "OrderedList": ("data", "ListItem*"),
    "DefinitionList": ("DefinitionItem*",),
    "DefinitionItem": ("Term", "Definition*"),
    "Figure": ("attr", "Caption", "FigureBody"),
    "Caption": ("data", "children"),
    "Table": ("attr", "Caption", "data", "TableHead", "TableBody*", "TableFoot"),
    "TableHead": ("attr", "Row*"),
    "TableBody": ("attr", "data", "HeadRow*", "Row*"),
    "TableFoot": ("attr", "Row*"),
    "Row": ("attr", "Cell*"),
    "HeadRow": ("attr", "Cell*"),
    "Cell": ("attr", "data", "data", "data", "children"),
    "LineBreak": (),
    "HorizontalRule": (),
}


def decode_nodes(elements: Json, serials: Iterator[int] | None = None) -> list[Node]:
    """Return the nodes of a JSON list of blocks or inlines.

    Args:
        elements: The list.
        serials: The source of `Node.serial`. Without it, nodes have no source position.
    """
    serials = serials or itertools.repeat(-1)
    nodes: list[Node] = []
    for element in elements:
        tag = element["t"]
        if tag == "Str" or tag in _WHITESPACE:
            if not nodes or nodes[-1].tag != "Text":
                nodes.append(Node("Text", serial=next(serials)))
            nodes[-1].text += _WHITESPACE.get(tag) or element["c"]
        elif tag == "Cite":
            # The second field repeats the source text, private spans included.
            citations = [_decode_citation(citation, serials) for citation in element["c"][0]]
            nodes.append(Node(tag, citations, serial=next(serials)))
        else:
            nodes.append(_decode_node(tag, element.get("c"), serials))
    return nodes


def merge_attributes(pairs: Iterable[Sequence[str]]) -> dict[str, str]:
    """Return key-value `pairs` as a dict. Quarto reads a repeated key as a list of values."""
    attributes: dict[str, str] = {}
    for key, text in pairs:
        attributes[key] = f"{attributes[key]},{text}" if key in attributes else text
    return attributes


def _decode_citation(citation: Json, serials: Iterator[int]) -> Node:
    affixes = [
        Node(tag, decode_nodes(citation[f"citation{tag}"], serials)) for tag in ("Prefix", "Suffix")
    ]
    mode = citation["citationMode"]["t"]
    return Node("Citation", affixes, citation["citationId"], mode, serial=next(serials))


def _decode_node(tag: str, content: Json, serials: Iterator[int]) -> Node:
    node, data = Node(tag, serial=next(serials)), []
    fields = _FIELDS.get(tag, ("children",))
    for name, value in zip(fields, [content] if len(fields) == 1 else content or (), strict=True):
        match name:
            case "attr":
                node.id, node.classes = value[0], tuple(value[1])
                node.attributes = merge_attributes(value[2])
            case "text":
                node.text = value
            case "data":
                data.append(value)
            case "enum":
                data.append(value["t"])
            case "target":
                node.text = value[0]
                data.append(value[1])
            case "children":
                node.children = decode_nodes(value, serials)
            case _ if name.endswith("*"):
                node.children += [_decode_node(name[:-1], item, serials) for item in value]
            case _:
                node.children.append(_decode_node(name, value, serials))
    node.data = data[0] if len(data) == 1 else tuple(data) or None
    return node


def encode_nodes(nodes: list[Node]) -> Json:
    """Return the JSON list for `nodes`, which must all have tags that Pandoc knows."""
    elements: list[Json] = []
    for node in nodes:
        if node.tag in TEXT_TAGS:
            # Quarto visits each element in every filter, so a run of words stays one string. The
            # first word is apart, since writers escape it if it would start a list.
            text = re.sub("[ \n]+", " ", node.text)
            for part in filter(None, _TEXT_PARTS.findall(text)[0]):
                if part != " ":
                    elements.append({"t": "Str", "c": part})
                elif elements[-1:] != [{"t": "Space"}]:
                    elements.append({"t": "Space"})
        elif node.tag == "Cite":
            keys = "; ".join(f"@{citation.text}" for citation in node.children)
            citations = [_encode_citation(citation) for citation in node.children]
            elements.append({"t": "Cite", "c": [citations, [{"t": "Str", "c": keys}]]})
        else:
            elements.append({"t": node.tag, "c": _encode_node(node)})
    return elements


def _encode_citation(citation: Node) -> Json:
    return {
        "citationId": citation.text,
        **{f"citation{affix.tag}": encode_nodes(affix.children) for affix in citation.children},
        "citationMode": {"t": citation.data},
        "citationNoteNum": 0,
        "citationHash": 0,
    }


def _encode_node(node: Node) -> Json:
    fields = _FIELDS.get(node.tag, ("children",))
    data = iter(node.data if isinstance(node.data, tuple) else [node.data])
    values: list[Json] = []
    for name in fields:
        match name:
            case "attr":
                values.append([node.id, node.classes, list(node.attributes.items())])
            case "text":
                values.append(node.text)
            case "data":
                values.append(next(data))
            case "enum":
                values.append({"t": node.data})
            case "target":
                values.append([node.text, node.data or ""])
            case "children":
                values.append(encode_nodes(node.children))
            case _:
                parts = [_encode_node(c) for c in node.children if c.tag == name.rstrip("*")]
                values.append(parts if name.endswith("*") else parts[0])
    return values[0] if len(fields) == 1 else values


def encode_document(blocks: list[Node], metadata: dict[str, Json] | None = None) -> Json:
    """Return a whole JSON document. `metadata` is already in Pandoc's JSON form."""
    return {
        "pandoc-api-version": API_VERSION,
        "meta": metadata or {},
        "blocks": encode_nodes(blocks),
    }
