"""Numbers figures, tables, equations, listings and sections, and writes the references to them."""

import re
from collections import Counter
from string import ascii_lowercase

from lecturekit.documents.labels import LABEL_KINDS, get_result_id, parse_label
from lecturekit.documents.references import write_references
from lecturekit.documents.result_blocks import update_result
from lecturekit.pandoc.tree import (
    PARAGRAPH_TAGS,
    Node,
    extract_text,
    make_div,
    make_paragraph,
    make_text,
    transform_nodes,
)
from lecturekit.render.lowering import detach_caption

_FLOAT_PREFIXES = ("fig", "tbl", "lst")
_PRIVATE_LABEL = re.compile(r"\w+ A\d+")


def write_numbers(nodes: list[Node], labels: dict[str, str], numbers_sections: bool) -> list[Node]:
    """Return `nodes` with each number in its caption, and each cross-reference as text.

    Args:
        nodes: A tree that has not been lowered.
        labels: `Content.labels`, of which the private series ("Figure A1") is kept.
        numbers_sections: Whether headings get numbers. Otherwise a reference quotes the heading.
    """
    labels = {name: label for name, label in labels.items() if _PRIVATE_LABEL.fullmatch(label)}
    counts, section_numbers = Counter[str](), list[int]()
    headings: dict[str, str] = {}

    def assign_labels(node: Node, parent_id: str) -> None:
        name = node.id or get_result_id(node)
        prefix = name.partition("-")[0].lower()
        if node.tag == "Header":
            labels[name] = f"“{extract_text([node])}”"
            if numbers_sections and "unnumbered" not in node.classes:
                numbers = [*section_numbers, *[0] * node.data][: node.data]
                section_numbers[:] = [*numbers[:-1], numbers[-1] + 1]
                headings[name] = ".".join(map(str, section_numbers))
                labels[name] = f"Section {headings[name]}"
        elif parse_label(name) and name not in labels:
            if parent_id.startswith(f"{prefix}-"):
                letter = ascii_lowercase[counts[parent_id] % len(ascii_lowercase)]
                counts[parent_id] += 1
                labels[name] = f"{labels[parent_id]} ({letter})"
            else:
                counts[prefix] += 1
                labels[name] = f"{LABEL_KINDS[prefix].capitalize()} {counts[prefix]}"
        for child in node.children:
            assign_labels(child, name if name in labels and node.tag == "Div" else parent_id)

    def write_label(node: Node) -> list[Node] | None:
        if result_id := get_result_id(node):
            return [update_result(node, label=labels[result_id])]
        if node.tag == "Header" and node.id in headings:
            return [node.copy(children=[make_text(f"{headings[node.id]} "), *node.children])]
        if node.tag == "Math" and node.id in labels:
            return [node.copy(id="", text=rf"{node.text} \qquad({labels[node.id].split()[1]})")]
        if node.id in labels and node.id.partition("-")[0].lower() in _FLOAT_PREFIXES:
            return _write_caption(node, labels[node.id])
        return None

    for node in nodes:
        assign_labels(node, "")
    texts = {
        name: re.sub(r" (?=\(?\w[\d.]*\)?( \(\w\))?$)", "\xa0", t) for name, t in labels.items()
    }
    return write_references(transform_nodes(nodes, write_label), texts.get)


def _write_caption(node: Node, label: str) -> list[Node] | None:
    """Return a float that the template writes itself, with `label` before its caption."""

    def build_caption(blocks: list[Node]) -> list[Node]:
        inlines = [inline for block in blocks for inline in block.children]
        if label.endswith(")"):
            return [make_paragraph(f"{label.rpartition(' ')[2]} ", *inlines)]
        return [make_paragraph(f"{label}: " if inlines else label, *inlines)]

    if node.tag in ("Figure", "Table"):
        caption, *parts = node.children
        caption = caption.copy(children=build_caption(caption.children))
        return detach_caption(node.copy(children=[caption, *parts]))
    if node.tag == "Image":
        caption = build_caption([Node("Plain", node.children)])[0]
        return [node, Node("LineBreak"), Node("Span", caption.children, classes=("lk-caption",))]
    if node.tag == "CodeBlock":
        text = node.attributes.get("lst-cap")
        body, captions = [node.copy(id="", attributes={})], [make_paragraph(text)] if text else []
    elif node.tag != "Div":
        return None
    elif len(node.children) > 1 and node.children[-1].tag in PARAGRAPH_TAGS:
        body, captions = node.children[:-1], node.children[-1:]
    else:
        body, captions = node.children, []
    if node.tag == "Div" and node.attributes:
        body = [node.copy(id="", children=body)]
    caption = make_div("lk-caption", build_caption(captions))
    blocks = [*body, caption] if label.startswith("Figure") else [caption, *body]
    return [Node("Div", [make_div("lk-float", blocks)], id=node.id)]
