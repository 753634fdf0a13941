"""Tables, figures, equations, listings, notes and whole steps, as nodes of the tree."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from lecturekit.documents.source import Source
from lecturekit.pandoc.tree import PARAGRAPH_TAGS, Node, make_paragraph, transform_nodes
from lecturekit.templates.marks import PLACEHOLDER
from lecturekit.templates.views import BLOCK_VIEWS, CaptionedView, ConsoleView, ListingView


@dataclass(frozen=True)
class ResultBlock:
    """The `data` of a `Result` node, whose only child is its caption, if it has one."""

    view: Any
    # Why it has no number of its own.
    repetition: Literal["", "repeated", "continued"] = ""
    # Such as "Table 2", where Quarto is not to number it.
    label: str = ""
    # A figure's width on a slide, in ems.
    width: float | None = None


def make_result(view: Any, annotations: tuple[Any, ...] = ()) -> Node:
    """Return the node that prints `view`, with its default caption."""
    if isinstance(view, ConsoleView):
        return Node("CodeBlock", text=view.text, classes=("lk-console",), annotations=annotations)
    caption = [make_paragraph(view.caption)] if isinstance(view, CaptionedView) else []
    return Node("Result", caption, data=ResultBlock(view), annotations=annotations)


def update_result(node: Node, **changes: Any) -> Node:
    """Return a copy of a `Result` node with the fields in `changes` replaced."""
    return node.copy(data=replace(node.data, **changes))


def get_view(node: Node) -> Any:
    """Return what a `Result` node prints, or None for any other node."""
    return node.data.view if node.tag == "Result" else None


def get_caption(node: Node) -> list[Node]:
    """Return the inlines of a `Result` node's caption."""
    return [inline for paragraph in node.children for inline in paragraph.children]


def get_listing(node: Node) -> ListingView:
    """Return the code that is printed with `node`, which may be empty."""
    view = get_view(node)
    if isinstance(view, CaptionedView) and not node.data.repetition:
        return view.code
    return view if isinstance(view, ListingView) else ListingView()


def extract_result_blocks(source: Source) -> list[Node]:
    """Return `source.parsed`, with a `Result` for each block placeholder on a line of its own."""

    def split_paragraph(paragraph: Node) -> list[Node] | None:
        if paragraph.tag not in PARAGRAPH_TAGS:
            return None
        blocks = [paragraph.copy(children=[])]
        for index, inline in enumerate(paragraph.children):
            lines = re.split("(\n)", inline.text) if inline.tag == "Text" else []
            if not lines or PLACEHOLDER.start not in inline.text:
                blocks[-1].children.append(inline)
                continue
            # The first and last line continue in the neighbouring inlines.
            first, last = int(index > 0), len(lines) - (index + 1 < len(paragraph.children))
            start = 0
            for number, line in list(enumerate(lines))[first:last]:
                used = source.get_placeholders(line)
                values = [each for each in used if each.value != ""]
                is_alone = len(values) == 1 and not PLACEHOLDER.pattern.sub("", line).strip()
                if is_alone and isinstance(values[0].value, BLOCK_VIEWS):
                    blocks[-1].children.append(
                        inline.copy(text="".join(lines[start:number]).rstrip("\n"))
                    )
                    annotations = (values[0], *(each for each in used if each is not values[0]))
                    blocks += [
                        make_result(values[0].value, annotations),
                        paragraph.copy(children=[]),
                    ]
                    start = number + 2
            blocks[-1].children.append(inline.copy(text="".join(lines[start:])))
        if len(blocks) == 1:
            return None
        return [
            block
            for block in blocks
            if block.tag not in PARAGRAPH_TAGS
            or any(c.tag != "Text" or c.text for c in block.children)
        ]

    return transform_nodes(source.parsed, split_paragraph)
