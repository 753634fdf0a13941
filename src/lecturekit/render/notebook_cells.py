"""Converts a lecture to the plain Markdown and the listings that a notebook alternates."""

import json
import re

from lecturekit.documents.boxes import split_title
from lecturekit.documents.content import Content, ParsedLecture
from lecturekit.documents.references import write_references
from lecturekit.documents.result_blocks import get_caption, get_listing
from lecturekit.documents.shortcodes import split_shortcode
from lecturekit.pandoc.codec import encode_document
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import (
    PARAGRAPH_TAGS,
    TEXT_TAGS,
    Node,
    extract_text,
    make_paragraph,
    make_raw_block,
    make_text,
    transform_nodes,
    walk_nodes,
)
from lecturekit.render import end_matter
from lecturekit.render.citations import write_citations
from lecturekit.render.heading_levels import adapt_for_reading
from lecturekit.render.settings import list_author_names
from lecturekit.render.tables.grids import write_markdown
from lecturekit.results.listing import Listing
from lecturekit.spec.course import CourseConfig
from lecturekit.templates.escaping import GUARD, escape_markdown
from lecturekit.templates.marks import PROBE
from lecturekit.templates.views import (
    CaptionedView,
    EquationView,
    FigureView,
    ListingView,
    TableView,
)

# Jupyter finds maths after it has removed backslashes, but never across an element.
JUPYTER_DOLLAR = r"<span>\$</span>"
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def build_cells(
    lecture: ParsedLecture, content: Content, course: CourseConfig, pandoc: Pandoc
) -> tuple[str, list[str | ListingView]]:
    """Return the Markdown of a notebook's title block, and its other cells in order."""
    results = lecture.results
    blocks = _resolve_references(adapt_for_reading(content.blocks), content)
    if content.has_citations:
        blocks += end_matter.build_reference_list(blocks)
    blocks += end_matter.build_provenance(results, names_quarto=False)
    title = content.fields.get("title", [make_text(results.title)])
    subtitle = content.fields.get("subtitle", [make_text(results.subtitle)])
    authors = list_author_names(lecture.settings.get("author", course.author))
    byline = " · ".join(filter(None, [course.title, *authors, course.long_date]))
    heading = [Node("Header", title, data=0), make_paragraph(*subtitle), make_paragraph(byline)]
    blocks, listings = _mark_cells(_flatten_divs([*content.fields.get("abstract", []), *blocks]))
    blocks = [*heading, make_paragraph(PROBE.format(len(listings))), *blocks]
    listings.append([])
    blocks = transform_nodes(blocks, lambda node: _convert_own_node(node, content.labels))
    if content.has_citations:
        blocks = write_citations(blocks, lecture.settings, lecture.resources)
    document = json.dumps(encode_document(_convert_for_jupyter(blocks)))
    markdown = pandoc.run(["-f", "json", "-t", "gfm-tex_math_gfm", "--wrap=none"], document)
    title_block, *parts = PROBE.pattern.split(markdown)
    cells: list[str | ListingView] = []
    for index, text in zip(parts[::2], parts[1::2], strict=True):
        cells += [*listings[int(index)], *[text.strip("\n")] * bool(text.strip())]
    return title_block.strip(), cells


def _resolve_references(blocks: list[Node], content: Content) -> list[Node]:
    headings = [node for node in walk_nodes(blocks) if node.tag == "Header"]
    labels = content.labels | {
        node.id: f"the section “{extract_text([node])}”" for node in headings
    }
    return write_references(blocks, labels.get)


def _flatten_divs(blocks: list[Node]) -> list[Node]:
    """Jupyter has no boxes, so each becomes its title and its content."""

    def visit(node: Node) -> list[Node] | None:
        if node.tag != "Div" or end_matter.is_reference_list(node):
            return None
        title, children = split_title(node)
        if "lk-title" in node.classes:
            return None
        return [Node("Para", [Node("Strong", title)])] * bool(title) + children

    return transform_nodes(blocks, visit)


def _mark_cells(blocks: list[Node]) -> tuple[list[Node], list[list[ListingView]]]:
    """A mark ends each Markdown cell, and its index is that of the listings that follow."""
    result: list[Node] = []
    listings: list[list[ListingView]] = []
    seen_listings: set[Listing] = set()

    def end_cell(views: list[ListingView]) -> None:
        result.append(make_paragraph(PROBE.format(len(listings))))
        listings.append(views)

    for block in blocks:
        if block.tag == "Header":
            end_cell([])
        result.append(block)
        views = {view._listing: view for view in map(get_listing, walk_nodes([block])) if view}
        if new_views := [view for listing, view in views.items() if listing not in seen_listings]:
            seen_listings.update(views)
            end_cell(new_views)
    return result, listings


def _convert_own_node(node: Node, labels: dict[str, str]) -> list[Node] | None:
    if node.tag == "QuartoBlock":
        code = node.text.partition("\n")[2].rpartition("\n")[0]
        words = [make_text(node.attributes["fig-cap"])]
        return [
            Node("CodeBlock", text=code, classes=(node.data,)),
            *_build_caption(labels.get(node.id), words),
        ]
    if node.tag == "CodeBlock" and node.attributes:
        titles = filter(None, map(node.attributes.get, ("lst-cap", "filename")))
        return [*_build_caption(labels.get(node.id), [make_text(", ".join(titles))]), node]
    if node.tag == "QuartoInline":
        name, argument, *_ = [*split_shortcode(node.text), ""]
        return [Node("Link", [make_text(argument)], argument)] * (name == "video")
    if node.tag == "Math" and node.id in labels:
        return [node.copy(text=rf"{node.text.strip()} \tag{{{labels[node.id].split()[1]}}}", id="")]
    if node.tag in ("Table", "Figure"):
        caption, *parts = node.children
        inlines = [inline for block in caption.children for inline in block.children]
        paragraphs = _build_caption(labels.get(node.id), inlines)
        if node.tag == "Figure":
            return [Node("Para", block.children) for block in parts[0].children] + paragraphs
        return [*paragraphs, Node("Table", [caption.copy(children=[]), *parts], data=node.data)]
    if node.tag != "Result":
        return None
    view, blocks = node.data.view, []
    if isinstance(view, EquationView):
        maths = Node("Math", text=view.tex, data="DisplayMath", id=view.id)
        blocks.append(Node("Para", _convert_own_node(maths, labels) or []))
    if isinstance(view, CaptionedView):
        blocks += _build_caption(labels[view.id], get_caption(node))
    if isinstance(view, TableView) and not view.withheld:
        # The handout's own numbers, against which to check what the code prints.
        blocks.append(make_raw_block("markdown", write_markdown(view._table, _escape_cell) + "\n"))
        blocks += [make_paragraph(view._table.footnote)] * bool(view._table.footnote)
    if isinstance(view, FigureView) and not view.code:
        blocks.append(Node("Para", [Node("Emph", [make_text(view.alt)])]))
    return blocks


def _build_caption(label: str | None, inlines: list[Node]) -> list[Node]:
    prefix = [Node("Strong", [make_text(f"{label}.")]), make_text(" ")] if label else []
    return [Node("Para", prefix + inlines)] if label or inlines else []


def _escape_cell(text: str) -> str:
    return escape_markdown(text).replace(GUARD, "").replace(r"\$", JUPYTER_DOLLAR)


def _convert_for_jupyter(blocks: list[Node]) -> list[Node]:
    """Remove the attributes, footnotes and list styles that Jupyter's Markdown lacks."""
    footnotes: list[Node] = []
    footnote_count = 0

    def visit(node: Node) -> list[Node] | None:
        nonlocal footnote_count
        match node.tag:
            case "Div" | "Span":
                return node.children
            case "OrderedList" if node.data[1]["t"].endswith(("Alpha", "Roman")):
                return [_convert_lettered_list(node)]
            case "Header":
                return [Node("Header", node.children, data=min(node.data + 1, 6))]
            case "Image":
                alt = [make_text(node.attributes["fig-alt"])]
                return [Node("Image", alt, re.sub("^assets/", "attachment:", node.text))]
            case "Link":
                return [node.copy(id="", classes=(), attributes={})]
            case "Note":
                footnote_count += 1
                number = Node("Superscript", [make_text(str(footnote_count))])
                footnotes.append(Node("BlockQuote", [Node("Plain", [number]), *node.children]))
                return [number]
            case tag if tag in TEXT_TAGS and "$" in node.text:
                dollar = Node("RawInline", text=JUPYTER_DOLLAR, data="html")
                return [n for part in node.text.split("$") for n in (dollar, make_text(part))][1:]
        return None

    result: list[Node] = []
    for block in blocks:
        result += [*transform_nodes([block], visit), *footnotes]
        footnotes.clear()
    return result


def _convert_lettered_list(node: Node) -> Node:
    """The text may refer to part (b), which Jupyter would number 2."""
    start, style = node.data[0], node.data[1]["t"]
    items = []
    for number, item in enumerate(node.children, start):
        label = chr(ord("a") + (number - 1) % 26)
        if style.endswith("Roman"):
            label = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
        prefix = make_text(f"({label.upper() if style.startswith('Upper') else label}) ")
        first, *rest = item.children or [Node("Plain")]
        is_paragraph = first.tag in PARAGRAPH_TAGS
        blocks = (
            [first.copy(children=[prefix, *first.children])]
            if is_paragraph
            else [Node("Plain", [prefix]), first]
        )
        items.append(item.copy(children=blocks + rest))
    return Node("BulletList", items)
