"""Makes each question of a variant self-contained, because Canvas draws each one independently."""

import re

from lecturekit.assessment.platforms.sheet import (
    NUMBER_FORMAT,
    Sheet,
    build_data_links,
    is_exercise,
)
from lecturekit.documents.boxes import format_points, split_title
from lecturekit.pandoc.tree import (
    Node,
    extract_text,
    make_div,
    make_paragraph,
    make_raw_block,
    make_text,
    transform_nodes,
    walk_nodes,
)
from lecturekit.results.questions import ChoiceQuestion, KeyEntry, NumberQuestion

# Canvas rounds a response to this many decimals as it is typed.
_MAX_DECIMALS = 4
_BLANK = "_" * 8
_OWN_DATA = (
    "Each question of this quiz is drawn separately, so its data may differ from those of the "
    "others. Use only what is given here, and work out again any earlier result that you need."
)
_COLLAPSED_START = "<details><summary>Earlier exercises, for reference</summary>"
_COLLAPSED_END = "<!--lk-end--></details>"
# Cross-references are already text, like those that a lecturer types.
_LABEL = re.compile(r"\b(figure|table|listing|exercise|question|definition|example)s?\s(\d+)", re.I)
_BACKWARD_REFERENCE = re.compile(
    r"\b(previous|preceding|earlier|above|last|same|your(?! data| sample))\b", re.I
)
_FORWARD_REFERENCE = re.compile(r"\b(below|following|overleaf)\b", re.I)


def get_scale_exponent(question: NumberQuestion) -> int:
    """Return the power of ten by which a response is multiplied to survive Canvas's rounding."""
    return max(question.decimals - _MAX_DECIMALS, 0)


def has_different_penalty(question: ChoiceQuestion) -> bool:
    """Return whether a wrong selection costs otherwise in Canvas, where it cancels a right one."""
    weights = question.list_weights()
    return question.is_multiple and min(weights) < 0 and min(weights) != -max(weights)


def build_prompt(sheet: Sheet, box: Node, entry: KeyEntry, *, has_variants: bool) -> list[Node]:
    """Return the text of one question, with all that it needs from the rest of `sheet`.

    That is the data, the blocks before the exercise, the later blocks that it refers to, and those
    after the last exercise. Other exercises are quoted without their questions, and collapsed
    unless this one refers to them.

    Args:
        sheet: The variant's content.
        box: The exercise, which is one of `sheet.blocks`.
        entry: The part of the exercise that is asked.
        has_variants: Whether a student's other questions may come from other variants.
    """
    blocks, own_index = sheet.blocks, sheet.blocks.index(box)
    exercise_indices = [index for index, block in enumerate(blocks) if is_exercise(block)]
    referenced = _find_referenced_indices(blocks, own_index)
    prompt = [make_paragraph(Node("Emph", [make_text(_OWN_DATA)]))] if has_variants else []
    prompt += build_data_links(sheet.variant, "Download the data for this question:")
    collapsed: list[Node] = []
    for index, block in enumerate(blocks):
        if index == own_index:
            prompt += [*_collapse_blocks(collapsed), _write_exercise(box, entry)]
        elif index in referenced or index > exercise_indices[-1]:
            prompt.append(_quote_exercise(block) if is_exercise(block) else block)
        elif index < own_index:
            collapsed.append(_quote_exercise(block))
    return [*_remove_empty_sections(prompt), *_write_instructions(box, entry)]


def remove_collapsed_exercises(prompt: str) -> str:
    """Return the HTML `prompt` without the earlier exercises that it does not refer to."""
    start, _, rest = prompt.partition(_COLLAPSED_START)
    return start + rest.partition(_COLLAPSED_END)[2]


def _find_referenced_indices(blocks: list[Node], own_index: int) -> set[int]:
    """Return the indices of the blocks that the exercise at `own_index` needs to show."""
    exercise_indices = [index for index, block in enumerate(blocks) if is_exercise(block)]
    owners = {label: index for index, block in enumerate(blocks) for label in _list_labels(block)}
    found: set[int] = set()
    pending = [own_index, *(index for index in range(own_index) if index not in exercise_indices)]
    # Any exercise may mean the figure or table that is inside an earlier one.
    pending += [i for i in exercise_indices if i < own_index and _has_exhibit(blocks[i])]
    while pending:
        if (index := pending.pop()) in found:
            continue
        found.add(index)
        text = extract_text([blocks[index]])
        pending += [owners[label] for label in _find_labels(text) if label in owners]
        if index in exercise_indices and _BACKWARD_REFERENCE.search(text):
            pending += [other for other in exercise_indices if other < index][-1:]
        if index in exercise_indices and _FORWARD_REFERENCE.search(text):
            for following in range(index + 1, len(blocks)):
                if following in exercise_indices or blocks[following].tag == "Header":
                    break
                pending.append(following)
    return found


def _find_labels(text: str) -> list[tuple[str, str]]:
    matches = _LABEL.findall(text)
    return [(kind.lower().replace("question", "exercise"), number) for kind, number in matches]


def _list_labels(block: Node) -> list[tuple[str, str]]:
    """Return the labels that start the captions and titles in `block`."""
    nodes = (n for n in walk_nodes([block]) if {"lk-caption", "lk-title"} & set(n.classes))
    texts = filter(_LABEL.match, (extract_text([node]) for node in nodes))
    return [_find_labels(text)[0] for text in texts]


def _has_exhibit(block: Node) -> bool:
    return any(node.tag in ("Image", "Table", "RawBlock") for node in walk_nodes([block]))


def _split_exercise(box: Node) -> tuple[list[Node], list[Node]]:
    """Return the title and the body. Canvas shows the points of the part that is asked."""
    [title], body = split_title(box)
    points = f" ({format_points(box.data.points)})"
    return [inline for inline in title.children if inline.text != points], body


def _remove_empty_sections(blocks: list[Node]) -> list[Node]:
    """A section that held only other exercises or answers leaves a bare heading."""
    kept: list[Node] = []
    for block in reversed(blocks):
        is_empty = block.tag == "Header" and (
            not kept or (kept[-1].tag == "Header" and kept[-1].data <= block.data)
        )
        kept += [] if is_empty else [block]
    return kept[::-1]


def _collapse_blocks(blocks: list[Node]) -> list[Node]:
    start, end = (make_raw_block("html", text) for text in (_COLLAPSED_START, _COLLAPSED_END))
    return [start, *blocks, end] if blocks else []


def _quote_exercise(box: Node) -> Node:
    def remove_question(node: Node) -> list[Node] | None:
        if node.tag != "Question":
            return None
        return [make_text(_BLANK)] if isinstance(node.data.question, NumberQuestion) else []

    title, body = _split_exercise(box)
    title.append(make_text(" (for reference; not to be answered here)"))
    return Node("BlockQuote", [make_paragraph(*title), *transform_nodes(body, remove_question)])


def _write_exercise(box: Node, entry: KeyEntry) -> Node:
    entry_ids = [each.id for each in box.data.entries]

    def write_question(node: Node) -> list[Node] | None:
        if node.tag != "Question":
            return None
        is_number = isinstance(node.data.question, NumberQuestion)
        if len(entry_ids) == 1:
            return [make_text(_BLANK)] if is_number else []
        blank = make_text(f"[part {entry_ids.index(node.data.id) + 1}]")
        blank = Node("Strong", [blank]) if node.data.id == entry.id else blank
        return [blank if is_number else make_paragraph(blank)]

    title, body = _split_exercise(box)
    heading = make_paragraph(Node("Strong", title))
    return make_div("lk-box", [heading, *transform_nodes(body, write_question)])


def _write_instructions(box: Node, entry: KeyEntry) -> list[Node]:
    sentences: list[Node | str] = []
    if len(box.data.entries) > 1:
        number = box.data.entries.index(entry) + 1
        sentences.append(Node("Strong", [make_text(f"Answer only part {number} here. ")]))
    match question := entry.question:
        case NumberQuestion():
            sentences.append(f"Give your answer {question.instruction}. ")
            if exponent := get_scale_exponent(question):
                scaling = f"Then multiply it by {10**exponent:,} and enter the product"
                sentences.append(Node("Strong", [make_text(scaling)]))
                sentences.append(f", because Canvas keeps only {_MAX_DECIMALS} decimal places. ")
            sentences.append(NUMBER_FORMAT)
        case ChoiceQuestion():
            sentences.append(question.instruction)
            if question.is_multiple:
                sentences.append(" Each wrong selection cancels a right one.")
    return [make_paragraph(*sentences)] if sentences else []
