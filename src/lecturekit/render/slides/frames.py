"""Fits blocks on one slide, with the largest figures that it has space for.

Sizes are estimates, in ems. theme/slides.html shrinks a slide a little if one proves too small.
"""

from dataclasses import dataclass

from lecturekit.documents.boxes import is_box
from lecturekit.documents.result_blocks import get_view, update_result
from lecturekit.pandoc.tree import LIST_TAGS, Node, make_div, walk_nodes
from lecturekit.render.settings import SLIDE_HEIGHT, SLIDE_WIDTH
from lecturekit.render.slides import heights
from lecturekit.render.slides.heights import BOX_INSET, estimate_height
from lecturekit.templates.views import FigureView

# In pixels, as in theme/slides.css.
_AIRY_FONT, _REGULAR_FONT, _DENSE_FONT, _TITLE_FONT = 33, 29, 25, 40
_WIDTH, _HEIGHT = SLIDE_WIDTH - 2 * 64, SLIDE_HEIGHT - 38 - 40 - 22
_MIN_TEXT_WIDTH, _GUTTER = 340, 36
# Pixels to the inch at which a figure's 11-point text is 17 and 22 pixels tall.
_MIN_SCALE, _MAX_SCALE = 112, 145
_TEXT_BLOCK_TAGS = ("Para", "Plain", "BlockQuote", "DefinitionList", *LIST_TAGS)


@dataclass(frozen=True)
class Frame:
    """The space below a slide's title."""

    font_pixels: int
    height_pixels: float

    @property
    def width(self) -> float:
        """The width in ems."""
        return _WIDTH / self.font_pixels

    @property
    def height(self) -> float:
        """The height in ems."""
        return self.height_pixels / self.font_pixels


def make_frames(title: str) -> tuple[Frame, Frame, Frame]:
    """Return the frames below `title` for regular, dense and airy text."""
    title_ems = heights.estimate_text_height(f"{title} continued", _WIDTH / _TITLE_FONT / 1.06)
    pixels = _HEIGHT - 1.15 * _TITLE_FONT * title_ems / heights.LINE_HEIGHT
    return (
        Frame(_REGULAR_FONT, pixels),
        Frame(_DENSE_FONT, pixels),
        Frame(_AIRY_FONT, 0.85 * pixels),
    )


def is_speaker_notes(node: Node) -> bool:
    """Return whether `node` is a block that takes no space on a slide."""
    return node.tag == "Div" and "notes" in node.classes


def is_sparse(blocks: list[Node], airy: Frame) -> bool:
    """Return whether a slide holds so few words that they should be larger."""
    return _can_wrap(blocks) and fits_frame(blocks, airy)


def fits_frame(blocks: list[Node], frame: Frame) -> bool:
    """Return whether `blocks` fit on one slide, with their figures at the smallest scale."""
    return _lay_out_at_scale(blocks, frame, _MIN_SCALE, _count_figures(blocks)) is not None


def lay_out_blocks(blocks: list[Node], frame: Frame) -> list[Node] | None:
    """Return `blocks` as one slide with the largest figures that fit, or None if none do."""
    figure_count = _count_figures(blocks)
    if (smallest := _lay_out_at_scale(blocks, frame, _MIN_SCALE, figure_count)) is None:
        return None
    scales = range(_MAX_SCALE, _MIN_SCALE, -3) if figure_count else []
    layouts = (_lay_out_at_scale(blocks, frame, scale, figure_count) for scale in scales)
    return next(filter(None, layouts), smallest)


def scale_figures(blocks: list[Node], frame: Frame, scale: float = _MIN_SCALE) -> list[Node]:
    """Set each figure to `scale` pixels to the inch, or as near as a slide of its own allows."""

    def scale_node(node: Node, width: float, max_height: float) -> Node:
        if isinstance(view := get_view(node), FigureView):
            figure, inner_width = view._figure, width - BOX_INSET
            free_height = max_height - estimate_height(update_result(node, width=0), inner_width)
            max_width = min(inner_width, (free_height - 0.01) * figure.width / figure.height)
            return update_result(
                node, width=min(max_width, scale * figure.width / frame.font_pixels)
            )
        if node.tag not in ("Div", "ListItem", "BlockQuote", *LIST_TAGS):
            return node
        title = [child for child in node.children if "lk-title" in child.classes]
        max_height -= estimate_height(node.copy(children=title), width)
        children = []
        for child in node.children:
            is_column = "column" in child.classes
            fraction = heights.get_column_fraction(child, len(node.children)) if is_column else 1
            children.append(scale_node(child, width * fraction, max_height))
        return node.copy(children=children)

    return [
        scale_node(block, frame.width, frame.height) if _count_figures([block]) else block
        for block in blocks
    ]


def _can_wrap(blocks: list[Node]) -> bool:
    return not any(
        node.tag in ("Result", "Table", "CodeBlock", "Header")
        or node.data == "DisplayMath"
        or heights.is_media(node)
        for node in walk_nodes(blocks)
    )


def _count_figures(blocks: list[Node]) -> int:
    containers = [b for b in blocks if b.tag != "Para" and not is_speaker_notes(b)]
    return sum(isinstance(get_view(node), FigureView) for node in walk_nodes(containers))


def _lay_out_at_scale(
    blocks: list[Node], frame: Frame, scale: int, figure_count: int
) -> list[Node] | None:
    scaled = scale_figures(blocks, frame, scale) if figure_count else blocks
    height = sum(estimate_height(block, frame.width) for block in scaled)
    if height <= frame.height + heights.BLOCK_GAP:
        return scaled
    return _lay_out_side_by_side(scaled, frame) if figure_count == 1 else None


def _lay_out_side_by_side(blocks: list[Node], frame: Frame) -> list[Node] | None:
    notes = [block for block in blocks if is_speaker_notes(block)]
    texts = [block for block in blocks if block.tag in _TEXT_BLOCK_TAGS or is_box(block, "caveat")]
    others = [block for block in blocks if block not in texts and block not in notes]
    if len(others) != 1 or others[0].tag != "Result" or not texts or not _can_wrap(texts):
        return None
    figure, figure_width = others[0], others[0].data.width
    text_width = frame.width - figure_width - _GUTTER / frame.font_pixels
    if text_width * frame.font_pixels < _MIN_TEXT_WIDTH:
        return None
    text_height = sum(estimate_height(block, text_width) for block in texts)
    if max(text_height, estimate_height(figure, figure_width)) > frame.height:
        return None
    picture = make_div("lk-picture", [figure], style=f"width:{figure_width:.1f}em")
    columns = [make_div("lk-words", texts), picture]
    return [make_div("lk-side", columns[::-1] if blocks[0] is figure else columns), *notes]
