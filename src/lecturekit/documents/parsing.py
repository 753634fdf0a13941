"""Has Pandoc parse a filled template, with the titles and captions that its tree holds as text."""

import itertools
import json
import re
from typing import Any

from lecturekit.documents.boxes import TITLE_CLASS, get_box_kind
from lecturekit.documents.front_matter import TEXT_FIELDS, locate_setting
from lecturekit.documents.labels import AUTOMATIC_ID
from lecturekit.documents.markers import MARKER_CLASSES
from lecturekit.documents.result_blocks import extract_result_blocks, get_view
from lecturekit.documents.source import Source
from lecturekit.errors import SourceLocation, UserError
from lecturekit.pandoc.codec import decode_nodes, merge_attributes
from lecturekit.pandoc.runner import Conversion
from lecturekit.pandoc.tree import Node, make_div, transform_nodes, walk_nodes
from lecturekit.templates.filling import strip_line_marks
from lecturekit.templates.views import CaptionedView

# Starts a title or a caption, so that Pandoc does not read "1. Warm-up" as a list.
_INLINE_PREFIX = "x"


def parse_template(source: Source, body: str, settings: dict[str, Any]) -> list[Node]:
    """Return the tree of `body`, after a `Field` node for each printed setting.

    Its text still holds marks. Faults that Pandoc logs are added to `source.errors`.

    Raises:
        UserError: Pandoc cannot parse `body`.
    """
    source.markdown = source.protect_text(body, source.locate_line)
    conversion = _parse_markdown(source, source.markdown)
    _report_messages(source, conversion.messages)
    unused = [m["key"] for m in conversion.messages if m["type"] == "NoteDefinedButNotUsed"]
    if unused:
        # Pandoc drops an unused footnote, but every marker must be found in the tree.
        references = " ".join(f"[^{key}]" for key in unused)
        conversion = _parse_markdown(source, f"{source.markdown}\n\n::: hidden\n{references}\n:::")
    document = json.loads(conversion.output)
    for key in document["meta"]:
        source.add_error(
            f'Pandoc reads "{key}:" as metadata, so it would be in no document.',
            "Put settings in the front matter of the main template, and a blank line after ---.",
            source.locate_node(Node("Meta", serial=0), f"{key}:"),
        )
    source.parsed = decode_nodes(document["blocks"], itertools.count())
    fields = [Node("Field", data=key) for key in TEXT_FIELDS if settings.get(key) is not None]
    return _parse_fragments(source, fields + extract_result_blocks(source), settings)


def _parse_markdown(source: Source, markdown: str) -> Conversion:
    [conversion] = source.pandoc.convert([markdown], "markdown")
    if conversion.succeeded:
        return conversion
    line = re.search(r"line (\d+)", conversion.output)
    hint = "A --- with text straight below it starts YAML. Put a blank line after it."
    raise UserError(
        f"Pandoc cannot parse this: {conversion.output}",
        hint if "YAML" in conversion.output else "",
        source.locate_line(int(line[1]) - 1 if line else 0),
    )


def _report_messages(source: Source, messages: list[dict[str, Any]]) -> None:
    lines = source.markdown.split("\n")
    for message in messages:
        if message["type"] == "UnclosedDiv":
            index = message["openpos"]["line"] - 1
            if message["openpos"]["source"]:
                # In a list item or a quotation, Pandoc counts lines from the start of that.
                openings = [
                    i
                    for i, line in enumerate(lines)
                    if re.search(r"(?:^\s|\s)\s*(:::.*\w|<div)", line)
                ]
                index = next((i for i in openings if i >= index), index)
            source.add_error(
                "This block is never closed.", "End it with :::", source.locate_line(index)
            )
        elif message["type"] in ("DuplicateNoteReference", "DuplicateLinkReference"):
            # The last definition would win, even if it belongs to an answer.
            label = source.restore_text(message["contents"]).strip("[]")
            source.add_error(
                f'The footnote or link label "{label}" is defined twice.',
                "Labels are shared by a template and all that it includes. Rename one.",
                source.locate_line(message["line"] - 1),
            )


def _parse_fragments(source: Source, nodes: list[Node], settings: dict[str, Any]) -> list[Node]:
    """Parse all fields, box titles and Markdown captions in one more run of Pandoc."""
    fragments: list[tuple[Node, str]] = []

    def add_fragment(
        parent: Node, text: str, location: SourceLocation, *, is_inline: bool = True
    ) -> Node:
        text = f"{_INLINE_PREFIX} {' '.join(text.split())}" if is_inline else text
        fragments.append((parent, source.protect_text(text, lambda _: location)))
        return parent

    def visit(node: Node) -> list[Node] | None:
        node = _restore_attributes(source, node)
        view = get_view(node)
        if node.tag == "Field":
            location, text = locate_setting(source, node.data), str(settings[node.data])
            add_fragment(node, text, location, is_inline=node.data != "abstract")
        elif isinstance(view, CaptionedView) and view._markdown_caption:
            text, location = strip_line_marks(view._markdown_caption), node.annotations[0].location
            caption = add_fragment(Node("Para", annotations=node.annotations), text, location)
            node = node.copy(children=[caption])
        elif get_box_kind(node) and (
            keys := [k for k in ("title", "name") if k in node.attributes]
        ):
            # The title was protected with the body.
            fragments.append(
                (title := Node("Para"), f"{_INLINE_PREFIX} {node.attributes[keys[0]]}")
            )
            attributes = {k: text for k, text in node.attributes.items() if k != keys[0]}
            children = [make_div(TITLE_CLASS, [title]), *node.children]
            node = node.copy(children=children, attributes=attributes)
        return [node]

    nodes = transform_nodes(nodes, visit)
    conversions = source.pandoc.convert(
        (text for _, text in fragments), "markdown-yaml_metadata_block"
    )
    for (parent, _), conversion in zip(fragments, conversions, strict=True):
        blocks = decode_nodes(json.loads(conversion.output)["blocks"])
        blocks = transform_nodes(blocks, lambda node: [_restore_attributes(source, node)])
        if parent.data != "abstract":
            blocks = [inline for block in blocks for inline in _get_inlines(block)]
            blocks[0].text = blocks[0].text.removeprefix(_INLINE_PREFIX).lstrip()
        parent.children = blocks
    return nodes


def _get_inlines(block: Node) -> list[Node]:
    paragraphs = (node for node in walk_nodes([block]) if node.tag in ("Para", "Plain"))
    return block.children if block.tag == "Para" else [i for p in paragraphs for i in p.children]


def _restore_attributes(source: Source, node: Node) -> Node:
    """Restore the id, classes and keys, and annotate `node` with the tokens that were in them."""
    if not (node.id or node.classes or node.attributes):
        return node
    if node.tag == "Header" and not re.search(
        rf"(#|id=\"?){re.escape(node.id)}[\"\s]*[^)\n]*\}}", source.markdown
    ):
        # Pandoc made this id from the heading's words, which may be private.
        node = node.copy(id="", attributes=node.attributes | {AUTOMATIC_ID: node.id})
    tokens = source.get_tokens(" ".join([node.id, *node.classes, *node.attributes]))
    classes = [source.restore_text(name) for name in node.classes]
    return node.copy(
        id=source.restore_text(node.id),
        # `::: .answer` and `::: {answer}` are a bare word to Pandoc, punctuation included.
        classes=tuple(bare if (bare := n.strip("{.}")) in MARKER_CLASSES else n for n in classes),
        attributes=merge_attributes(
            (source.restore_text(k), v) for k, v in node.attributes.items()
        ),
        annotations=(*node.annotations, *tokens),
    )
