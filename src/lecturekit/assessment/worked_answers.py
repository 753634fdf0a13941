"""One variant's section of key.pdf or key.html: the table of keys, and the worked answers."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from lecturekit.assessment.variants import Variant
from lecturekit.documents.labels import remove_dangling_links
from lecturekit.pandoc.codec import encode_nodes
from lecturekit.pandoc.tree import Node, transform_nodes, walk_nodes
from lecturekit.render.heading_levels import convert_heading_to_paragraph
from lecturekit.render.lowering import build_table_blocks
from lecturekit.results.numbers import MINUS, PROPORTION
from lecturekit.results.questions import (
    CHOICE_LETTERS,
    ChoiceQuestion,
    Exercise,
    KeyEntry,
    NumberQuestion,
)
from lecturekit.results.step import Table
from lecturekit.results.words import join_words

_IMAGE_SCALE = 0.6
_HEADINGS = ["Exercise", "Answer", "Tolerance", "Points", "Note"]


def build_key_blocks(
    variant: Variant,
    student_blocks: list[Node],
    instructor_blocks: list[Node],
    format: Literal["html", "pdf"],
) -> list[Node]:
    """Return the table of keys, the exercises, and the blocks that only the instructor gets.

    All variants share one document, so the result has no id, heading or page break.
    """

    def serialize_block(block: Node) -> str:
        return json.dumps(encode_nodes([block]))

    def localize_node(node: Node) -> list[Node] | None:
        if node.data == "typst" and node.text.startswith("#pagebreak"):
            return []
        if node.tag == "Image" and re.fullmatch(r"\d+%", width := node.attributes.get("width", "")):
            size = {"width": f"{_IMAGE_SCALE * int(width[:-1]):.0f}%"}
            return [node.copy(id="", attributes=node.attributes | size)]
        if node.tag == "Header":
            return [convert_heading_to_paragraph(node.copy(id=""))]
        return [node.copy(id="")] if node.id else None

    public_blocks = set(map(serialize_block, student_blocks))
    blocks = [
        block
        for block in instructor_blocks
        if any(isinstance(node.data, Exercise) for node in walk_nodes([block]))
        or serialize_block(block) not in public_blocks
    ]
    groups = [list(_list_rows(entry)) for entry in variant.key]
    # The keys come first, so that a marker cannot take a mistake for one.
    rows = [group[0] for group in groups] + [row for group in groups for row in group[1:]]
    column_count = len(_HEADINGS) - (not any(row[-1] for row in rows))
    rows = [row[:column_count] for row in rows]
    numeric = [False, False, False, True, False][:column_count]
    table = Table("", _HEADINGS[:column_count], numeric, rows, [])
    blocks = remove_dangling_links(transform_nodes(blocks, localize_node))
    return [*build_table_blocks(table, format), *blocks]


def _list_rows(entry: KeyEntry) -> Iterator[list[str]]:
    """Yield the row of the key, and one for each mistake that has credit or feedback."""

    def format_credit(credit: float) -> str:
        return f"{round(entry.points * credit, 2):g}".replace("-", MINUS)

    mistake_label = f"Mistake in {entry.label}"
    match question := entry.question:
        case NumberQuestion():
            unit = {PROPORTION: "", "": "", "%": "%"}.get(question.unit, f" {question.unit}")
            for index, (value, mark) in enumerate(question.list_targets()):
                answer = f"{value:f}".replace("-", MINUS) + unit * (not index)
                label = mistake_label if index else entry.label
                tolerance = f"± {question.tolerance:f}"
                yield [label, answer, tolerance, format_credit(mark.credit), mark.feedback]
        case ChoiceQuestion():
            letters = [f"({letter})" for letter in CHOICE_LETTERS]
            answer, note = join_words(letters[index] for index in question.correct_indices), ""
            if question.is_multiple:
                weights = question.list_weights()
                note = f"{format_credit(max(weights))} per right choice"
                if min(weights) < 0:
                    note += f", {format_credit(min(weights))} per wrong; minimum 0"
                note += "."
            yield [entry.label, answer, "", format_credit(1), note]
            for letter, choice in zip(letters, question.choices, strict=False):
                if not choice.is_correct and (choice.mark.credit or choice.mark.feedback):
                    points = "" if question.is_multiple else format_credit(choice.mark.credit)
                    yield [mistake_label, letter, "", points, choice.mark.feedback]
        case None:
            yield [entry.label, "Marked by hand", "", format_credit(1), ""]
