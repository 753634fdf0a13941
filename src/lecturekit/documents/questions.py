"""Writes each `Question` node as a blank or a list of choices, with its key if the reader may."""

import json

from lecturekit.documents.editions import Audience
from lecturekit.pandoc.tree import (
    PARAGRAPH_TAGS,
    TEXT_TAGS,
    Node,
    make_div,
    make_paragraph,
    make_text,
    transform_nodes,
)
from lecturekit.results.numbers import MINUS
from lecturekit.results.questions import CHOICE_LETTERS, ChoiceQuestion, Exercise, NumberQuestion
from lecturekit.results.words import join_words

_BLANK = "_" * 12
_LETTERED_LIST = [1, {"t": "LowerAlpha"}, {"t": "TwoParens"}]


def is_choice_question(node: Node) -> bool:
    """Return whether `node` is a `Question` with choices."""
    return node.tag == "Question" and isinstance(node.data.question, ChoiceQuestion)


def lift_choice_questions(paragraph: Node) -> list[Node] | None:
    """Split `paragraph` around each choice question, which becomes a block."""
    if paragraph.tag not in PARAGRAPH_TAGS or not any(map(is_choice_question, paragraph.children)):
        return None
    blocks = [paragraph.copy(children=[])]
    for inline in paragraph.children:
        if is_choice_question(inline):
            blocks += [inline, paragraph.copy(children=[])]
        else:
            blocks[-1].children.append(inline)
    return [
        block
        for block in blocks
        if any(child.tag not in TEXT_TAGS or child.text.strip(" \n.") for child in block.children)
    ]


def write_questions(nodes: list[Node], audience: Audience) -> list[Node]:
    """Return `nodes` without `Question` nodes. Only a reader with answers gets any key."""
    has_key = "answers" in audience.rights
    # On the web a student's page marks a response, so it must not show the key first.
    is_practice = has_key and audience.edition == "student" and audience.target == "html"

    def visit(node: Node) -> list[Node] | None:
        if isinstance(node.data, Exercise) and audience.target == "pdf":
            return [_prepare_for_print(node, has_lines=not has_key)]
        if node.tag != "Question":
            return None
        question, shows_key = node.data.question, has_key and not is_practice
        if isinstance(question, NumberQuestion):
            written = _write_number_question(question, shows_key=shows_key)
        else:
            written = _write_choice_question(question, node.children, shows_key=shows_key)
        return [written.copy(attributes={"key": _encode_key(question)}) if is_practice else written]

    return transform_nodes(nodes, visit)


def _prepare_for_print(box: Node, *, has_lines: bool) -> Node:
    """The PDF keeps a box that has a question on one page, and rules `lines` below it."""
    exercise = box.data
    lines = {"lines": str(exercise.line_count)} if has_lines and exercise.line_count else {}
    classes = ("lk-has-question",) if exercise.entries[0].question else ()
    return box.copy(classes=box.classes + classes, attributes=box.attributes | lines)


def _write_number_question(question: NumberQuestion, *, shows_key: bool) -> Node:
    key = Node("Strong", [make_text(f"{question.key:f}".replace("-", MINUS))])
    blank = Node("Span", [make_text(_BLANK)], classes=("lk-blank",))
    children = [key if shows_key else blank, make_text(f" ({question.instruction})")]
    return Node("Span", children, classes=("lk-number-question",))


def _write_choice_question(question: ChoiceQuestion, spans: list[Node], *, shows_key: bool) -> Node:
    items = [Node("ListItem", [Node("Plain", span.children)]) for span in spans]
    blocks = [
        make_paragraph(Node("Emph", [make_text(question.instruction)])),
        Node("OrderedList", items, data=_LETTERED_LIST),
    ]
    attributes = {}
    if shows_key:
        attributes["correct"] = ",".join(map(str, question.correct_indices))
        letters = join_words(f"({CHOICE_LETTERS[index]})" for index in question.correct_indices)
        blocks.append(make_paragraph(Node("Strong", [make_text(f"Key: {letters}")])))
    return make_div(
        "lk-choice-question" + " lk-multiple" * question.is_multiple, blocks, **attributes
    )


def _encode_key(question: NumberQuestion | ChoiceQuestion) -> str:
    if isinstance(question, NumberQuestion):
        targets = [[f"{v:f}", mark.credit, mark.feedback] for v, mark in question.list_targets()]
        tolerance = f"{question.tolerance:f}"
        return json.dumps({"tolerance": tolerance, "targets": targets, "unit": question.unit})
    feedback = [choice.mark.feedback for choice in question.choices]
    weights = question.list_weights()
    return json.dumps({"multiple": question.is_multiple, "weights": weights, "feedback": feedback})
