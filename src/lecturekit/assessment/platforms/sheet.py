"""A variant as the platforms need it: the students' blocks, and each exercise's worked answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lecturekit.assessment.content import build_content
from lecturekit.assessment.variants import Variant
from lecturekit.assessment.writer import UnsupportedFormatError
from lecturekit.documents.editions import Audience
from lecturekit.documents.exercises import get_placeholder
from lecturekit.documents.questions import write_questions
from lecturekit.errors import SourceLocation
from lecturekit.pandoc.tree import (
    LIST_TAGS,
    Node,
    make_paragraph,
    make_text,
    transform_nodes,
    walk_nodes,
)
from lecturekit.results.questions import Exercise, NumberQuestion

NUMBER_FORMAT = (
    "Type a number as digits with a decimal point, with a hyphen (-) for a minus sign, and with "
    "no unit, percent sign or thousands separator."
)
# Both platforms store a key as a double, and Moodle widens its tolerance by 1e-14 of the key.
_MAX_DIGIT_COUNT = 14
# Pandoc's rule for dollar signs, which excludes "$5 to $10"; or TeX's parentheses.
_INLINE_MATHS = re.compile(r"\$(?!\s)([^$]+)(?<!\s)\$(?!\d)|\\\((.+?)\\\)")
_CONTAINER_TAGS = ("Div", "BlockQuote", *LIST_TAGS)


@dataclass(frozen=True)
class Sheet:
    """The content of one variant. An image's target is a figure id or an asset name."""

    variant: Variant
    blocks: list[Node] = field(doc="What students get, with `Question` nodes.")
    answers: list[list[Node]] = field(doc="For each top-level exercise, its released answers.")

    def locate_exercise(self, exercise: Exercise) -> SourceLocation:
        """Return the line of `exercise`, or only its file if it has no id."""
        return self.variant.lecture.resources.source.template.locate_text(f"#exr-{exercise.id}")


def build_sheet(variant: Variant, platform: str) -> Sheet:
    """Return the content of `variant`, without the containers around its exercises.

    Args:
        variant: The variant.
        platform: The platform's name, for error messages.

    Raises:
        UnsupportedFormatError: The web edition's questions are not those of the key, or a key has
            too many digits.
    """
    blocks = _build_blocks(variant, Audience("html"))
    public = set(map(_fingerprint_block, blocks))
    answers: list[list[Node]] = [[]]
    exercise_count = 0
    # Students see the feedback, so it has released answers but no instructor's notes.
    for block in _build_blocks(variant, Audience("html", answers_released=True)):
        exercise_count += is_exercise(block)
        answers += [[]] if exercise_count > len(answers) else []
        if _fingerprint_block(block) not in public:
            answers[-1] += write_questions([block], Audience("pdf", answers_released=True))
    sheet = Sheet(variant, blocks, answers)
    _check_questions(sheet, platform)
    return sheet


def is_exercise(node: Node) -> bool:
    """Return whether `node` is the box of an exercise."""
    return isinstance(node.data, Exercise)


def build_data_links(variant: Variant, lead: str) -> list[Node]:
    """Return a paragraph of `lead` and a link to each data file, or nothing if there is none."""
    links = [Node("Link", [make_text(name)], text=name) for name in variant.data_files]
    separated = [part for link in links for part in (", ", link)][1:]
    return [make_paragraph(f"{lead} ", *separated)] if links else []


def parse_feedback(text: str) -> list[Node]:
    """Return the inlines of a mistake's feedback, which is plain text apart from its maths."""
    inlines, position = [], 0
    for match in _INLINE_MATHS.finditer(text):
        maths = Node("Math", text=match[1] or match[2], data="InlineMath")
        inlines += [make_text(text[position : match.start()]), maths]
        position = match.end()
    return [node for node in [*inlines, make_text(text[position:])] if node.text]


def _build_blocks(variant: Variant, audience: Audience) -> list[Node]:
    content = build_content(variant, audience, str, keep_questions=True)
    return list(_flatten_blocks([*content.fields.get("abstract", []), *content.blocks]))


def _flatten_blocks(blocks: list[Node]) -> Iterator[Node]:
    for block in blocks:
        is_container = block.tag in _CONTAINER_TAGS and not is_exercise(block)
        if block.tag == "ListItem" or (is_container and any(map(is_exercise, walk_nodes([block])))):
            yield from _flatten_blocks(block.children)
        else:
            yield from transform_nodes([block], _embolden_title)


def _embolden_title(node: Node) -> list[Node] | None:
    """A platform has none of the theme's style sheets."""
    if "lk-title" not in node.classes:
        return None
    return [node.copy(children=[make_paragraph(Node("Strong", node.children[0].children))])]


def _fingerprint_block(block: Node) -> tuple[tuple[str, str], ...]:
    return tuple((node.tag, node.text) for node in walk_nodes([block]))


def _check_questions(sheet: Sheet, platform: str) -> None:
    for node in walk_nodes(sheet.blocks):
        if node.tag == "Question" and isinstance(question := node.data.question, NumberQuestion):
            count = max(len(value.as_tuple().digits) for value, _ in question.list_targets())
            if count > _MAX_DIGIT_COUNT:
                raise UnsupportedFormatError(
                    f"This answer has {count} digits, but {platform} compares only "
                    f"{_MAX_DIGIT_COUNT}.",
                    "Lower `decimals`, or ask for the value in a larger unit.",
                    get_placeholder(node).location,
                )
