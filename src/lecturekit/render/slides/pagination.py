"""Distributes blocks over slides, adding continuation slides so that none overflows."""

from lecturekit.documents.boxes import TITLE_CLASS, is_box, split_title
from lecturekit.documents.result_blocks import get_view
from lecturekit.pandoc.tree import (
    LIST_TAGS,
    Node,
    extract_text,
    make_div,
    make_paragraph,
    make_text,
    transform_nodes,
)
from lecturekit.render.end_matter import is_reference_list
from lecturekit.render.heading_levels import convert_heading_to_paragraph
from lecturekit.render.listings import get_code, make_code_block
from lecturekit.render.slides import frames, heights, splitting
from lecturekit.render.slides.frames import Frame, is_speaker_notes
from lecturekit.render.slides.heights import estimate_height
from lecturekit.render.text_metrics import get_visible_text
from lecturekit.templates.views import ListingView, TableView


def paginate_slides(blocks: list[Node], title: list[Node]) -> list[Node]:
    """Return `blocks` with a level-2 heading at the start of each slide.

    Args:
        blocks: The content for slides.
        title: The inlines that head any content before the first heading.
    """
    result: list[Node] = []
    heading, body = Node("Header", title, data=2), list[Node]()
    is_own_heading = False
    for block in [*_adapt_blocks(blocks), Node("HorizontalRule")]:
        is_rule = block.tag == "HorizontalRule"
        if not (is_rule or (block.tag == "Header" and block.data <= 2)):
            body.append(block)
            continue
        if is_own_heading or not all(map(is_speaker_notes, body)):
            result += _build_slides(heading, body) or [heading]
        else:
            result += body
        body, is_own_heading = [], not is_rule and block.data == 2
        heading = Node("Header", _repeat_title(heading if is_rule else block), data=2)
        if not is_rule and block.data == 1:
            result.append(block)
        elif is_own_heading:
            heading = block
    return result


def _repeat_title(heading: Node) -> list[Node]:
    return transform_nodes(heading.children, lambda node: [] if node.tag == "Note" else None)


def _adapt_blocks(blocks: list[Node], *, is_nested: bool = False) -> list[Node]:
    result: list[Node] = []
    for block in blocks:
        if is_reference_list(block):
            result.append(make_paragraph("The handout lists the references."))
        elif block.tag == "Div" and TITLE_CLASS not in block.classes:
            result.append(block.copy(children=_adapt_blocks(block.children, is_nested=True)))
        elif isinstance(listing := get_view(block), ListingView):
            result += [make_code_block(*get_code(listing))] if listing and listing.unfolded else []
        elif block.tag == "Header" and is_nested:
            # Pandoc would make a slide of a block that starts with a heading.
            result.append(convert_heading_to_paragraph(block))
        elif block.tag in LIST_TAGS and _is_loose_list(block):
            result += splitting.split_list(block)
        else:
            result += splitting.convert_to_points(block)
    return result


def _is_loose_list(node: Node) -> bool:
    return any(block.tag in ("Para", "Result") for item in node.children for block in item.children)


def _build_slides(heading: Node, body: list[Node]) -> list[Node]:
    regular, dense, airy = frames.make_frames(get_visible_text(heading))
    parts = [
        part for block in body for part in _split_block(block, dense.width, dense.height, dense)
    ]
    result: list[Node] = []
    for page in _choose_pages(parts, regular, dense):
        layout = frames.lay_out_blocks(page, regular)
        classes = ("lk-dense",) * (layout is None) + ("lk-airy",) * frames.is_sparse(page, airy)
        title = heading.copy(classes=heading.classes + classes)
        if result:
            suffix = Node("Span", [make_text("continued")], classes=("lk-continued",))
            title = title.copy(children=[*_repeat_title(heading), make_text(" "), suffix], id="")
        layout = layout or frames.lay_out_blocks(page, dense) or frames.scale_figures(page, dense)
        result += [title, *splitting.join_lists(layout)]
    return result


def _choose_pages(blocks: list[Node], regular: Frame, dense: Frame) -> list[list[Node]]:
    """Return the cheapest breaks: few slides, evenly filled, in large type."""
    best: list[tuple[float, list[list[Node]]]] = [(0, [])]
    for end in range(1, len(blocks) + 1):
        options = []
        for start in range(end - 1, -1, -1):
            page = blocks[start:end]
            visible_count = sum(not is_speaker_notes(block) for block in page)
            if visible_count > 1 and not frames.fits_frame(page, dense):
                break
            scaled = frames.scale_figures(page, regular)
            fill = sum(estimate_height(block, regular.width) for block in scaled) / regular.height
            cost = 1 + 0.45 * (not frames.fits_frame(page, regular)) + max(0, 1 - fill) ** 2
            cost += _compute_break_cost(blocks[start - 1], page[0]) if start else 0
            options.append((best[start][0] + cost, [*best[start][1], page]))
        best.append(min(options, key=lambda option: option[0]))
    return best[-1][1]


def _compute_break_cost(before: Node, after: Node) -> float:
    if is_speaker_notes(after):
        return 10
    if is_box(after, "answer") and not is_box(before, "answer"):
        # The class should see a question before its answer.
        return -2
    if is_box(after, "exercise"):
        return -1.2
    if before.tag == after.tag == "BulletList":
        return 0.35
    introduces_next = before.tag == "Para" and extract_text([before]).endswith((":", ","))
    return 1.5 * (introduces_next or before.tag == "Header")


def _split_block(block: Node, width: float, max_height: float, frame: Frame) -> list[Node]:
    if isinstance(view := get_view(block), TableView) and not view.withheld:
        return splitting.split_step_table(block, width, max_height)
    if block.tag != "Div":
        return splitting.split_text_block(block, width, max_height)
    if is_speaker_notes(block):
        return [block]
    title, children = split_title(block)
    empty = block.copy(children=block.children[: bool(title)])
    inner_size = width - heights.BOX_INSET, max_height - estimate_height(empty, width)
    parts = [part for child in children for part in _split_block(child, *inner_size, frame)]
    if frames.fits_frame([whole := block.copy(children=empty.children + parts)], frame):
        return [whole]
    if {"columns", "column"} & set(block.classes):
        return [
            n for part in parts for n in (part.children if "column" in part.classes else [part])
        ]
    continued_title = [make_div(TITLE_CLASS, [make_paragraph(*title, ", continued")])] * bool(title)
    boxes = [empty]
    for index, part in enumerate(parts):
        extended = boxes[-1].copy(children=[*boxes[-1].children, part])
        if index and not frames.fits_frame([extended], frame):
            boxes.append(block.copy(children=[*continued_title, part], id=""))
        else:
            boxes[-1] = extended
    return boxes
