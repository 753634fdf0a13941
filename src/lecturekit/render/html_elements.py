"""Converts common HTML elements to Pandoc's for the PDF, which would keep only their words."""

import json
import re

from lecturekit.documents.raw_markup import list_start_tags
from lecturekit.pandoc.codec import decode_nodes
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import RAW_TAGS, Node, make_text, transform_nodes
from lecturekit.templates.marks import PROBE

_INLINE_TAGS = {"sup": "Superscript", "sub": "Subscript", "u": "Underline", "a": "Link"}
_INLINE_TAGS |= dict.fromkeys(("b", "strong"), "Strong") | dict.fromkeys(("i", "em"), "Emph")
_INLINE_TAGS |= dict.fromkeys(("s", "del", "strike"), "Strikeout")
_PLAYER_TAGS = ("iframe", "video", "audio", "source")
_BLOCK_TAGS = ("table", "ul", "ol", "dl")
_END_TAG = re.compile(r"</(\w+)>\s*$")
_TAG_NAME = re.compile(r"\s*<(/?\w+)")


def convert_html_elements(nodes: list[Node], pandoc: Pandoc) -> list[Node]:
    """Return `nodes` with HTML tables, lists, images, links and text styles converted."""

    def visit(parent: Node) -> list[Node] | None:
        if not any(map(_get_tag_name, parent.children)):
            return None
        return [parent.copy(children=_convert_siblings(parent.children, pandoc))]

    return transform_nodes([Node("Div", nodes)], visit)[0].children


def _get_tag_name(node: Node) -> str:
    """Return the name of the tag that raw HTML starts with, such as "b" or "/b"."""
    match = node.tag in RAW_TAGS and node.data == "html" and _TAG_NAME.match(node.text)
    return match[1].lower() if match else ""


def _convert_siblings(siblings: list[Node], pandoc: Pandoc) -> list[Node]:
    """Pandoc gives each tag a node of its own, so an element is a run of siblings."""
    result: list[Node] = []
    for node in siblings:
        name = _get_tag_name(node)
        # Typst would join the contents of two <p> elements on one line.
        result.append(node.copy(tag="Para") if node.tag == "Plain" else node)
        if name == "br" and node.tag == "RawInline":
            result[-1] = Node("LineBreak")
        elif name == "img":
            result[-1] = _convert_image(node)
        elif name in _PLAYER_TAGS and "://" in (address := _read_attributes(node).get("src", "")):
            result[-1] = _wrap_inline(node, Node("Link", [make_text(address)], address))
        elif name and (end_tag := _END_TAG.search(node.text)):
            name = end_tag[1].lower()
            starts = (i for i in reversed(range(len(result))) if _get_tag_name(result[i]) == name)
            if name in _BLOCK_TAGS and (start := next(starts, None)) is not None:
                result[start:] = _convert_block(result[start:], pandoc)
            elif name in _INLINE_TAGS and (start := next(starts, None)) is not None:
                result[start:] = _convert_inline(result[start:], name)
    return result


def _convert_inline(parts: list[Node], name: str) -> list[Node]:
    address = _read_attributes(parts[0]).get("href", "")
    if len(parts) == 1 or parts[0].tag != "RawInline" or (name == "a" and "://" not in address):
        return parts
    return [Node(_INLINE_TAGS[name], parts[1:-1], address)]


def _read_attributes(node: Node) -> dict[str, str]:
    return next((attributes for _, attributes in list_start_tags(node.text)), {})


def _convert_image(node: Node) -> Node:
    attributes = _read_attributes(node)
    if not attributes.get("src", "").startswith("assets/"):
        return node
    size = {key: attributes[key] for key in ("width", "height") if key in attributes}
    alt = {"fig-alt": attributes.get("alt") or "Image"}
    image = Node("Image", text=attributes["src"], attributes=size | alt)
    return _wrap_inline(node, image)


def _wrap_inline(raw: Node, inline: Node) -> Node:
    return Node("Para", [inline]) if raw.tag == "RawBlock" else inline


def _convert_block(parts: list[Node], pandoc: Pandoc) -> list[Node]:
    """Have Pandoc read the tags, with a mark for each block of Markdown between them."""
    markup = "".join(
        part.text if _get_tag_name(part) else f"<p>{PROBE.format(index)}</p>"
        for index, part in enumerate(parts)
    )
    # Without raw_html, Pandoc would download the address of an iframe.
    [conversion] = pandoc.convert([markup], "html+raw_html")
    if not conversion.succeeded:
        return parts

    def restore(node: Node) -> list[Node] | None:
        if node.tag == "Image":
            return [node.copy(attributes=node.attributes | {"fig-alt": "Image"})]
        mark = node.tag == "Para" and node.children and PROBE.pattern.match(node.children[0].text)
        return [parts[int(mark[1])]] if mark else None

    return transform_nodes(decode_nodes(json.loads(conversion.output)["blocks"]), restore)
