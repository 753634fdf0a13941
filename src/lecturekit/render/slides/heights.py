"""Estimates the height of blocks on a slide, in ems. The constants mirror theme/slides.css."""

import re

from lecturekit.documents.boxes import split_title
from lecturekit.documents.result_blocks import get_caption, get_listing
from lecturekit.pandoc.tree import LIST_TAGS, PARAGRAPH_TAGS, RAW_TAGS, Node, walk_nodes
from lecturekit.render.listings import get_code
from lecturekit.render.tables import layout
from lecturekit.render.text_metrics import count_lines, estimate_maths_height, get_visible_text
from lecturekit.results.step import Table
from lecturekit.templates.views import EquationView, FigureView, TableView

# The class of a part of a list that continues the one before it.
CONTINUED_LIST = "lk-continued-list"
LINE_HEIGHT = 1.32
BLOCK_GAP = 0.55
TABLE_FONT_SIZE = 0.86
BOX_INSET = 1.6
LIST_INSET = 1.3
_SMALL_FONT_SIZE = 0.7
_CODE_FONT_SIZE = 0.68
_CODE_ADVANCE = 0.61
_CELL_PADDING = 0.32
_ITEM_GAP = 0.3
# The limit on an image of the lecturer's, with its caption.
_IMAGE_HEIGHT = 14.5
_MEDIA_ELEMENT = re.compile(r"<(?:img|video|iframe)\b|\{\{<\s*video")


def estimate_text_height(text: str, width: float, font_size: float = 1) -> float:
    """Return the height of plain `text` that wraps at `width`."""
    return count_lines(text, width / font_size) * LINE_HEIGHT * font_size


def get_column_fraction(column: Node, column_count: int) -> float:
    """Return the part of the slide's width that a `.column` div takes."""
    percentage = re.fullmatch(r"([\d.]+)%", column.attributes.get("width", ""))
    return max(float(percentage[1]) / 100, 0.1) if percentage else 1 / column_count


def is_media(node: Node) -> bool:
    """Return whether `node` is an image, a video or a frame."""
    is_markup = node.tag in (*RAW_TAGS, "QuartoInline")
    return node.tag in ("Image", "QuartoBlock") or bool(
        is_markup and _MEDIA_ELEMENT.search(node.text)
    )


def estimate_height(node: Node, width: float) -> float:
    """Return the height of a block with the gap below it.

    A figure counts only for its caption until its width is chosen.
    """
    match node.tag:
        case "Para" | "Plain" | "Term" | "Line":
            return _estimate_inlines(node.children, width) + BLOCK_GAP * (node.tag == "Para")
        case "Header":
            return estimate_text_height(get_visible_text(node), width, 1.1) + BLOCK_GAP
        case "CodeBlock":
            return _estimate_code(node.text, width)
        case "Table":
            return _estimate_typed_table(node, width)
        case "Div":
            return _estimate_div(node, width)
        case "Result":
            return _estimate_result(node, width)
        case "Figure":
            return _IMAGE_HEIGHT + BLOCK_GAP
        case "ListItem":
            content = _sum_heights(node.children, width - LIST_INSET)
            paragraph_count = sum(child.tag == "Para" for child in node.children)
            return content + _ITEM_GAP - (BLOCK_GAP - _ITEM_GAP) * paragraph_count
        case "BlockQuote" | "Definition":
            return _sum_heights(node.children, width - LIST_INSET)
    gap = BLOCK_GAP * (node.tag in (*LIST_TAGS, "DefinitionList", "LineBlock"))
    # The parts of one list share a gap, since they are joined again on their slide.
    gap *= CONTINUED_LIST not in node.classes
    return _sum_heights(node.children, width) + gap + _IMAGE_HEIGHT * is_media(node)


def _sum_heights(nodes: list[Node], width: float) -> float:
    return sum(estimate_height(node, width) for node in nodes)


def _estimate_inlines(inlines: list[Node], width: float) -> float:
    height, text = 0.0, ""
    for inline in inlines:
        if inline.data == "DisplayMath" or inline.tag == "LineBreak":
            height += estimate_text_height(text, width) if text.strip() else 0
            height += estimate_maths_height(inline.text) if inline.text else 0
            text = ""
            continue
        text += get_visible_text(inline)
        for node in walk_nodes([inline]) if inline.tag != "Text" else ():
            height += _IMAGE_HEIGHT * is_media(node)
            if node.tag == "Math":
                height += 0.3 * len(re.findall(r"\\(d?frac|sqrt)", node.text))
            elif node.tag == "Note":
                paragraphs = (n for n in walk_nodes(node.children) if n.tag in PARAGRAPH_TAGS)
                note = " ".join(map(get_visible_text, paragraphs))
                height += estimate_text_height(note, width, _SMALL_FONT_SIZE) + BLOCK_GAP
    return height + (estimate_text_height(text, width) if text.strip() else 0)


def _estimate_code(code: str, width: float) -> float:
    columns = max(int((width - 1.2) / (_CODE_FONT_SIZE * _CODE_ADVANCE)), 1)
    line_count = sum(1 + len(line) // columns for line in code.split("\n"))
    return 0.8 + 1.4 * _CODE_FONT_SIZE * line_count + BLOCK_GAP


def _estimate_table(table: Table, width: float) -> float:
    line_counts = layout.count_row_lines(table, width / TABLE_FONT_SIZE)
    font_size = TABLE_FONT_SIZE * (layout.TIGHT_FONT_SIZE if layout.is_tight(table) else 1)
    footnote = estimate_text_height(table.footnote, width, _SMALL_FONT_SIZE) + 0.3
    rows = font_size * sum(count * 1.2 + _CELL_PADDING for count in line_counts)
    return rows + footnote * bool(table.footnote) + 0.5


def _estimate_typed_table(node: Node, width: float) -> float:
    rows = [row for part in node.children[1:] for row in part.children]
    column_count = len(node.data)
    cells = [
        ([get_visible_text(cell) for cell in row.children] + [""] * column_count)[:column_count]
        for row in rows
    ] or [[""]]
    formulas = [" ".join(n.text for n in walk_nodes([row]) if n.tag == "Math") for row in rows]
    fractions = sum(0.4 * (r"\frac" in tex) + (r"\dfrac" in tex) for tex in formulas)
    table = Table("", cells[0], [False] * len(cells[0]), cells[1:], [])
    caption = _sum_heights(node.children[0].children, width)
    return _estimate_table(table, width) + fractions + caption + BLOCK_GAP


def _estimate_result(node: Node, width: float) -> float:
    block, view, listing = node.data, node.data.view, get_listing(node)
    if isinstance(view, EquationView):
        return estimate_maths_height(view.tex) + BLOCK_GAP
    if isinstance(view, TableView):
        body = 1.5 if view.withheld else _estimate_table(view._table, width)
    elif isinstance(view, FigureView):
        body = (block.width or 0) * view._figure.height / view._figure.width
    else:
        return _estimate_code(get_code(listing)[0], width) if listing and listing.unfolded else 0
    words = (
        "" if block.repetition == "continued" else "".join(map(get_visible_text, get_caption(node)))
    )
    caption = f"Figure 10, {block.repetition}: {words}"
    return body + estimate_text_height(caption, width, _SMALL_FONT_SIZE) + 0.3 + BLOCK_GAP


def _estimate_div(node: Node, width: float) -> float:
    if "notes" in node.classes:
        return 0
    title, children = split_title(node)
    columns = [child for child in children if child.tag == "Div"]
    if "columns" in node.classes and columns:
        fractions = (get_column_fraction(column, len(columns)) for column in columns)
        return max(
            estimate_height(c, width * f - 1) for c, f in zip(columns, fractions, strict=True)
        )
    layout_columns = node.attributes.get("layout-ncol", "")
    if layout_columns.isdigit() and (count := int(layout_columns)) > 1:
        heights = [estimate_height(child, width / count) for child in children]
        return sum(max(heights[start : start + count]) for start in range(0, len(heights), count))
    inner_width = max(width - BOX_INSET * bool(title), 4)
    title_height = _estimate_inlines(title, inner_width) + 0.9 if title else 0
    font_size = 0.86 if "lk-caveat" in node.classes else 1
    return font_size * (title_height + _sum_heights(children, inner_width / font_size))
