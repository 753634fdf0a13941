"""Finds questions that students cannot answer from what they get, or need not work out."""

from collections import Counter
from collections.abc import Iterator

from lecturekit.documents.content import ParsedLecture
from lecturekit.documents.editions import Audience
from lecturekit.documents.exercises import get_placeholder
from lecturekit.errors import UserError
from lecturekit.pandoc.tree import walk_nodes
from lecturekit.results.questions import Exercise, KeyEntry, NumberQuestion

_RESAMPLING_KINDS = ("bootstrap", "cross_validation", "permutation", "sampling")


def list_exercises(lecture: ParsedLecture) -> list[Exercise]:
    """Return the exercises that students get, in order.

    Raises:
        UserError: An exercise or a question is in only one of HTML and PDF, which share a key.
    """
    web, paper = (
        {
            id(node.data): node
            for node in walk_nodes(lecture.select_nodes(Audience(target)))
            if isinstance(node.data, Exercise | KeyEntry)
        }
        for target in ("html", "pdf")
    )
    for identity, node in (web | paper).items():
        if identity not in web or identity not in paper:
            is_question = node.tag == "Question"
            location = lecture.resources.source.template.locate_text(f"#exr-{node.data.id}")
            raise UserError(
                f"This {'question' if is_question else 'exercise'} is in only some formats, but "
                "all formats share one key.",
                "Move it out of the block that depends on the format.",
                get_placeholder(node).location if is_question else location,
            )
    return [node.data for node in paper.values() if isinstance(node.data, Exercise)]


def iterate_resampling_warnings(lecture: ParsedLecture) -> Iterator[str]:
    """Yield a warning for each number that rests on random draws and has no `tolerance`."""
    steps = lecture.results.steps
    for node in walk_nodes(lecture.nodes):
        question = node.data.question if node.tag == "Question" else None
        if isinstance(question, NumberQuestion) and question.margin is None:
            for name in get_placeholder(node).names:
                if name in steps and steps[name].kind in _RESAMPLING_KINDS:
                    yield (
                        f'Question "{node.data.id}" uses the step "{name}", whose random draws a '
                        "student cannot repeat. Give ask_number a `tolerance` that covers them."
                    )


def list_key_warnings(keys: list[list[KeyEntry]]) -> list[str]:
    """Return a warning for each number whose `decimals` make 0 right in most of `keys`."""
    counts, zero_counts = Counter[str](), Counter[str]()
    for entry in (entry for key in keys for entry in key):
        if isinstance(question := entry.question, NumberQuestion):
            counts[entry.id] += 1
            zero_counts[entry.id] += (
                bool(question.answer) and abs(question.key) <= question.tolerance
            )
    return [
        f'In {zero_counts[name]:,} of {count:,} variants, a response of 0 to question "{name}" '
        "earns full marks. Raise its `decimals`, or ask for it in a smaller unit."
        for name, count in counts.items()
        if 2 * zero_counts[name] > count
    ]
