"""Converts our own nodes to the Pandoc elements that Quarto and the theme's filter expect."""

import html
import re
from dataclasses import dataclass, field

from lecturekit.documents.boxes import make_box
from lecturekit.documents.labels import parse_label
from lecturekit.documents.references import make_reference
from lecturekit.documents.result_blocks import get_caption, get_listing
from lecturekit.documents.shortcodes import split_shortcode
from lecturekit.pandoc.tree import (
    Node,
    extract_text,
    make_div,
    make_paragraph,
    make_raw_block,
    make_text,
    transform_nodes,
)
from lecturekit.render.listings import build_web_listing, get_code, make_code_block
from lecturekit.render.tables import grids
from lecturekit.render.tables.layout import split_columns
from lecturekit.results.step import Table
from lecturekit.spec.course import Format
from lecturekit.templates.escaping import guard_shortcodes, guard_text
from lecturekit.templates.views import EquationView, FigureView, TableView

WITHHELD = "The rows are withheld, because this data set is not shared."
# The text block of the PDF, in inches, and in ems of a table's font.
_PAGE_INCHES, _PAGE_EMS = 6.2, 47
_VIDEO_FILE = re.compile(r"\.(mp4|m4v|webm|og[gv]|mov)($|[?#])", re.I)
_MARGIN_CLASSES = {"aside", "column-margin"}
_EMPTY_SVG = b'<svg xmlns="http://www.w3.org/2000/svg"/>'


def is_pause(node: Node) -> bool:
    """Return whether `node` is the `. . .` that pauses a slide."""
    return node.tag == "Para" and len(node.children) == 1 and extract_text([node]) == ". . ."


def detach_caption(node: Node) -> list[Node] | None:
    """Return a `Figure` or `Table` with its caption as a div, which Typst does not number."""
    caption, *parts = node.children
    if not caption.children:
        return None
    blocks = [make_div("lk-caption", caption.children)]
    if node.tag == "Figure":
        blocks[:0] = parts[0].children
    else:
        blocks.append(node.copy(children=[caption.copy(children=[]), *parts], id=""))
    return [Node("Div", [make_div("lk-float", blocks)], id=node.id)]


def build_table_blocks(table: Table, format: Format) -> list[Node]:
    """Return the cells of `table` in the language of `format`, and its footnote."""
    if format == "pdf":
        parts = split_columns(table, _PAGE_EMS)
        blocks = [make_raw_block("typst", grids.write_typst(part, _PAGE_EMS)) for part in parts]
    else:
        blocks = [make_raw_block("html", grids.write_html(table))]
    footnote = make_div("lk-footnote", [make_paragraph(table.footnote)])
    return blocks + [footnote] * bool(table.footnote)


@dataclass
class Lowering:
    """Converts the nodes of one document, and collects what must go with them."""

    format: Format
    drawings: dict[str, bytes] = field(doc="The SVG of every figure, by id.")
    figure_files: dict[str, bytes] = field(default_factory=dict, doc="The SVG files used.")
    quarto_sources: list[str] = field(default_factory=list, doc="Divs for the body of the .qmd.")

    def lower_nodes(self, nodes: list[Node]) -> list[Node]:
        """Return `nodes` with only Pandoc's own tags."""
        return transform_nodes(transform_nodes(nodes, self.expand_node), self._escape_node)

    def expand_node(self, node: Node) -> list[Node] | None:
        """Return the elements that print `node`, before any escaping for Quarto, or None."""
        if node.tag == "Result":
            return [*self._build_result(node), *self._build_listing(node)]
        if node.tag == "Span" and _MARGIN_CLASSES & set(node.classes):
            # No page has a margin column.
            small_print = [make_text(" ("), *node.children, make_text(")")]
            return [Node("Span", small_print, id=node.id, classes=("lk-small",))]
        if any(name.startswith("column-") for name in node.classes):
            node = node.copy(classes=tuple(n for n in node.classes if not n.startswith("column-")))
            return self.expand_node(node) or [node]
        if node.tag == "CodeBlock" and self.format == "pdf" and "filename" in node.attributes:
            return [make_paragraph(Node("Code", text=node.attributes["filename"])), node]
        if node.tag == "QuartoInline" and self.format != "pdf":
            name, address, *_ = [*split_shortcode(node.text), ""]
            if name == "video" and _VIDEO_FILE.search(address):
                # Quarto's player needs styles that our pages do not load.
                markup = f'<video controls width="640" src="{html.escape(address)}"></video>'
                return [Node("RawInline", text=markup, data="html")]
        if node.tag in ("Figure", "Table") and self.format == "pdf" and not parse_label(node.id):
            return detach_caption(node)
        if node.tag != "Div":
            return None
        if "notes" in node.classes and self.format != "slides":
            return [make_box("speaker", ["Speaker notes"], node.children).copy(id=node.id)]
        attributes = dict(node.attributes)
        is_folded = attributes.pop("collapse", "") == "true" and self.format == "html"
        return [node.copy(classes=node.classes + ("lk-folded",) * is_folded, attributes=attributes)]

    def _escape_node(self, node: Node) -> list[Node] | None:
        if node.attributes:
            attributes = {key: guard_shortcodes(text) for key, text in node.attributes.items()}
            node = node.copy(attributes=attributes)
        match node.tag:
            case "Literal":
                return [node.copy(text=guard_text(node.text))]
            case "Code" | "CodeBlock":
                return [node.copy(text=guard_shortcodes(node.text))]
            case "Math" if node.id:
                return [node, Node("Text", text=f" {{#{node.id}}}")]
            case "Table" if node.id or node.attributes:
                # Quarto reads a table's attributes from the end of its caption.
                pairs = [f'{key}="{text}"' for key, text in node.attributes.items()]
                words = [*[f"#{node.id}"] * bool(node.id), *(f".{n}" for n in node.classes), *pairs]
                caption, *parts = node.children
                inlines = [inline for block in caption.children for inline in block.children]
                inlines.append(Node("Text", text=f" {{{' '.join(words)}}}"))
                caption = caption.copy(children=[Node("Plain", inlines)])
                return [node.copy(children=[caption, *parts], id="", classes=(), attributes={})]
            case "QuartoInline" | "QuartoBlock":
                identifier = f"lk-source-{len(self.quarto_sources)}"
                self.quarto_sources.append(f"::: {{#{identifier}}}\n\n{node.text}\n\n:::")
                return [Node("Span" if node.tag == "QuartoInline" else "Div", id=identifier)]
            case "Para" if is_pause(node):
                return [Node("Para", [Node("Text", text=text) for text in (". ", ". ", ".")])]
        return [node]

    def _build_result(self, node: Node) -> list[Node]:
        block, view = node.data, node.data.view
        if isinstance(view, EquationView):
            number = rf" \qquad({block.label.split()[1]})" if block.label else ""
            identifier = "" if block.repetition or block.label else view.id
            tex = f"\n{view.tex.strip()}{number}\n"
            maths = Node("Math", text=tex, data="DisplayMath", id=identifier)
            return [make_div("lk-equation", [make_paragraph(maths)], spoken=view.alt)]
        if isinstance(view, FigureView):
            body = [make_paragraph(self._build_image(view, block.width))]
        elif isinstance(view, TableView):
            body = [make_div("lk-footnote", [make_paragraph(WITHHELD)])]
            body = body if view.withheld else build_table_blocks(view._table, self.format)
        else:
            return []
        if not (block.repetition or block.label):
            return [Node("Div", [*body, make_paragraph(*get_caption(node))], id=view.id)]
        words = [make_text(block.label) if block.label else make_reference(view.id)]
        words += [make_text(f", {block.repetition}")] * bool(block.repetition)
        words += [] if block.repetition == "continued" else [make_text(": "), *get_caption(node)]
        caption = make_div("lk-caption", [make_paragraph(*words)])
        is_figure = isinstance(view, FigureView)
        return [make_div("lk-float", [*body, caption] if is_figure else [caption, *body])]

    def _build_image(self, view: FigureView, width_ems: float | None) -> Node:
        figure, path = view._figure, f"figures/{view.id}.svg"
        self.figure_files[path] = self.drawings.get(view.id) or _EMPTY_SVG
        aspect_ratio = figure.width / figure.height
        if self.format == "pdf":
            inches = min(0.78 * figure.width, _PAGE_INCHES, 7.5 * aspect_ratio)
            size = {"width": f"{100 * inches / _PAGE_INCHES:.0f}%"}
        else:
            ems = width_ems or 5.6 * figure.width
            size = {"style": f"width:{ems:.1f}em;aspect-ratio:{aspect_ratio:.3f}"}
        return Node("Image", text=path, attributes={"fig-alt": " ".join(view.alt.split()), **size})

    def _build_listing(self, node: Node) -> list[Node]:
        listing = get_listing(node)
        if listing and self.format == "html":
            return [build_web_listing(node)]
        return [make_code_block(*get_code(listing))] if listing and listing.unfolded else []
