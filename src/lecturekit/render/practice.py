"""Makes the questions of a web handout check themselves, once its answers are released."""

from lecturekit.documents.boxes import is_box, make_box
from lecturekit.pandoc.tree import (
    Node,
    make_paragraph,
    make_raw_block,
    transform_nodes,
    walk_nodes,
)
from lecturekit.render.theming import read_shipped_file
from lecturekit.results.numbers import MINUS
from lecturekit.results.questions import CHOICE_LETTERS, Exercise, NumberQuestion, Question
from lecturekit.results.words import join_words

_QUESTION_CLASSES = {"lk-number-question", "lk-choice-question"}


def add_practice(blocks: list[Node]) -> list[Node]:
    """If a question of `blocks` has its key, fold the keys and answers and append the script."""
    if not any(map(_has_key, walk_nodes(blocks))):
        return blocks
    script = make_raw_block("html", f"<script>\n{read_shipped_file('practice.js')}</script>")
    return [*transform_nodes(blocks, _fold_answer), script]


def _has_key(node: Node) -> bool:
    return "key" in node.attributes and not _QUESTION_CLASSES.isdisjoint(node.classes)


def _fold_answer(node: Node) -> list[Node] | None:
    if is_box(node, "answer"):
        folded = node.copy(id="", attributes=node.attributes | {"collapse": "true"})
        # A folded box loses its id, which a link may name.
        return [Node("Div", [folded], id=node.id) if node.id else folded]
    if not isinstance(node.data, Exercise):
        return None
    # It needs no script, and stands in for a worked answer that the template may lack.
    keys = [_format_key(entry.question) for entry in node.data.entries if entry.question]
    key_box = make_box("key", ["Key"], [make_paragraph("; ".join(keys))])
    folded_key = key_box.copy(attributes={"collapse": "true"})
    return [node.copy(children=[*node.children, folded_key])] if keys else None


def _format_key(question: Question) -> str:
    if isinstance(question, NumberQuestion):
        return f"{question.key:f}".replace("-", MINUS)
    return join_words(f"({CHOICE_LETTERS[index]})" for index in question.correct_indices)
