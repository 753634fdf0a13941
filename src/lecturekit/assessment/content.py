"""A variant's tree for Pandoc alone: does the part of Quarto's work that an assessment needs."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from lecturekit.assessment.numbering import write_numbers
from lecturekit.assessment.variants import Variant
from lecturekit.documents.content import Content
from lecturekit.documents.editions import Audience
from lecturekit.documents.front_matter import is_true, locate_setting
from lecturekit.documents.labels import remove_dangling_links
from lecturekit.documents.shortcodes import split_shortcode
from lecturekit.errors import UserError
from lecturekit.pandoc.tree import Node, make_raw_block, make_text, transform_nodes
from lecturekit.render.citations import write_citations
from lecturekit.render.end_matter import build_reference_list
from lecturekit.render.heading_levels import adapt_for_reading
from lecturekit.render.html_elements import convert_html_elements
from lecturekit.render.lowering import Lowering
from lecturekit.render.settings import select_settings
from lecturekit.render.typst import quote_string
from lecturekit.templates.escaping import guard_text

_PAGE_BREAK = "#pagebreak(weak: true);"
_QUARTO_SETTINGS = ("filters", "include-in-header", "include-before-body", "include-after-body")


def build_blocks(
    variant: Variant,
    audience: Audience,
    image_target: Callable[[str], str],
    keep_questions: bool = False,
) -> list[Node]:
    """Return the blocks of `build_content`."""
    return build_content(variant, audience, image_target, keep_questions).blocks


def build_content(
    variant: Variant,
    audience: Audience,
    image_target: Callable[[str], str],
    keep_questions: bool = False,
) -> Content:
    """Return what `audience` gets of `variant`, with numbers, references and citations as text.

    Args:
        variant: The variant.
        audience: The reader. A step's table is raw HTML or raw Typst, according to its target.
        image_target: Returns an image's address. Its argument is a key of `variant.charts`, or,
            for an image file of the template, a key of `variant.lecture.resources.assets`.
        keep_questions: Whether to keep the `Question` nodes, which hold their keys.

    Raises:
        UserError: The template has a diagram, shortcode or setting that only Quarto can render.
    """
    lecture, format = variant.lecture, audience.target
    assert format in ("html", "pdf")
    content = lecture.select_content(audience, keep_questions=keep_questions)
    settings, _ = select_settings(lecture.settings, format)
    lowering, source = Lowering(format, {}), lecture.resources.source

    for key in filter(settings.get, _QUARTO_SETTINGS):
        message = f'"{key}" in the front matter needs Quarto, which `export` does not run.'
        hint = "Remove it. Styles can go in reports/theme/."
        raise UserError(message, hint, locate_setting(source, key))

    def finish_node(node: Node) -> list[Node] | None:
        match node.tag:
            case "Literal" if format == "pdf":
                return [node.copy(text=guard_text(node.text))]
            case "Image":
                attributes, target = dict(node.attributes), node.text
                alt = attributes.pop("fig-alt", "Image")
                if target in lowering.figure_files:
                    target = image_target(PurePosixPath(target).stem)
                elif target in lecture.resources.assets:
                    target = image_target(target)
                image = node.copy(children=[make_text(alt)], text=target, attributes=attributes)
                if format == "html":
                    return [image]
                # Pandoc 3.8 writes no alt text for Typst.
                start = f"#[#set image(alt: {quote_string(alt)});"
                return [_make_typst_inline(start), image, _make_typst_inline("];")]
            case "Table" if format == "pdf":
                # Typst does not break a figure between pages.
                return [node.copy(classes=(*node.classes, "typst:no-figure"))]
            case "Div" if re.fullmatch(r"[1-9]", node.attributes.get("layout-ncol", "")):
                return [_arrange_columns(node, format)]
            case "QuartoInline" if split_shortcode(node.text)[0] == "pagebreak":
                return [_make_typst_inline(_PAGE_BREAK)]
            case "Para" if [child.text for child in node.children] == [_PAGE_BREAK]:
                return [make_raw_block("typst", _PAGE_BREAK)]
            case "QuartoInline" | "QuartoBlock":
                is_diagram = node.tag == "QuartoBlock"
                subject = f"A {node.data} diagram" if is_diagram else f"The shortcode {node.text}"
                raise UserError(
                    f"{subject} needs Quarto, which `export` does not run.",
                    "Replace it with text, a link or an image file.",
                    source.template.locate_text(f"{{{node.data}" if is_diagram else node.text),
                )
        return None

    blocks = adapt_for_reading(content.blocks)
    if format == "pdf":
        blocks = convert_html_elements(blocks, source.pandoc)
    has_citations = content.has_citations or bool(settings.get("nocite"))
    blocks += build_reference_list(blocks) if has_citations else []
    # One tree, because a title or an abstract may hold references and citations too.
    nodes = [*(Node("Field", each, data=key) for key, each in content.fields.items()), *blocks]
    nodes = write_numbers(nodes, content.labels, is_true(settings.get("number-sections")))
    if has_citations:
        nodes = write_citations(nodes, settings, lecture.resources)
    nodes = transform_nodes(transform_nodes(nodes, lowering.expand_node), finish_node)
    nodes = remove_dangling_links(nodes)
    return replace(
        content,
        blocks=[node for node in nodes if node.tag != "Field"],
        fields={node.data: node.children for node in nodes if node.tag == "Field"},
    )


def _make_typst_inline(code: str) -> Node:
    return Node("RawInline", text=code, data="typst")


def _arrange_columns(div: Node, format: str) -> Node:
    """Return a div that has `layout-ncol` with its children side by side."""
    count = div.attributes["layout-ncol"]
    if format == "html":
        style = f"display:grid;gap:0 1em;grid-template-columns:repeat({count},minmax(0,1fr))"
        return div.copy(attributes={"style": style})
    make_code = partial(make_raw_block, "typst")
    cells = [block for child in div.children for block in (make_code("["), child, make_code("],"))]
    start = make_code(f"#grid(columns: (1fr,) * {count}, gutter: 1em,")
    return div.copy(children=[start, *cells, make_code(")")], attributes={})
