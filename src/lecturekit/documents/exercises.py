"""Draws exercises from their pools, shuffles choices, and gives each exercise its key."""

import hashlib
import itertools
import math
from dataclasses import replace

from lecturekit.documents.boxes import get_box_kind
from lecturekit.documents.source import Source
from lecturekit.errors import UnsupportedDataError
from lecturekit.pandoc.tree import Node, extract_text, transform_nodes, walk_nodes
from lecturekit.results.questions import ChoiceQuestion, Exercise, KeyEntry
from lecturekit.templates.filling import CHOICES_CLASS, Placeholder

_MAX_LINE_COUNT = 200


def permute_indices(count: int, *seed: object) -> list[int]:
    """Return a permutation of `range(count)` that depends on `seed` alone, in any release."""
    return sorted(range(count), key=lambda i: hashlib.sha256(f"{seed}:{i}".encode()).digest())


def get_placeholder(question: Node) -> Placeholder:
    """Return the placeholder that printed a `Question` node."""
    placeholder: Placeholder = question.annotations[0]
    return placeholder


def draw_pools(nodes: list[Node], source: Source, seed: int) -> list[Node]:
    """Replace each `.pool` with `draw` of its exercises, each with the blocks that follow it."""
    pool_indices = itertools.count()

    def visit(pool: Node) -> list[Node] | None:
        if pool.tag != "Div" or "pool" not in pool.classes:
            return None
        starts = [i for i, node in enumerate(pool.children) if get_box_kind(node) == "exercise"]
        if not starts:
            return None
        groups = [pool.children[a:b] for a, b in itertools.pairwise([*starts, None])]
        count = _read_number(pool, "draw", 1, source)
        if count not in range(1, len(groups) + 1):
            message = f"`draw` is {count:g}, but this pool has {len(groups)} exercises."
            source.add_error(message, "", source.locate_node(pool, "draw="))
        if len({_read_number(group[0], "points", 1, source) for group in groups}) > 1:
            message = "The exercises of a pool need equal `points`, or totals would differ."
            source.add_error(message, "", source.locate_node(pool, "pool"))
        for group in groups:
            if not group[0].id.startswith("exr-"):
                message = "An exercise in a pool needs an id, since its number varies."
                source.add_error(message, "Add #exr-NAME.", source.locate_node(group[0]))
        drawn = permute_indices(len(groups), seed, "pool", next(pool_indices))[: int(count)]
        return [*pool.children[: starts[0]], *(n for i in sorted(drawn) for n in groups[i])]

    return transform_nodes(nodes, visit)


def attach_keys(nodes: list[Node], source: Source, seed: int) -> list[Node]:
    """Set the `data` of each exercise to its `Exercise`, and of each question to its `KeyEntry`.

    A choice question's children become its choices, in the order shown. A question that this data
    makes ambiguous adds an `UnsupportedDataError` to `source.errors`.
    """
    numbers, ids = itertools.count(1), set[str]()

    def attach_exercise(node: Node) -> list[Node] | None:
        if get_box_kind(node) != "exercise":
            return None
        number, questions = next(numbers), _list_public_questions(node)
        name = node.id.removeprefix("exr-") if node.id.startswith("exr-") else str(number)
        if questions and name in ids:
            message = f'Two exercises would both be "{name}" in the key.'
            source.add_error(message, "Give each its own #exr-NAME.", source.locate_node(node))
        ids.add(name)
        points, replacements = _read_number(node, "points", 1, source), {}
        for index, question in enumerate(questions, 1):
            suffix = f".{index}" * (len(questions) > 1)
            question = _shuffle_choices(question, seed, name + suffix)
            _check_ambiguity(question, source)
            entry = KeyEntry(
                name + suffix, f"{number}{suffix}", points / len(questions), question.data
            )
            replacements[get_placeholder(question).index] = question.copy(data=entry)
        entries = [each.data for each in replacements.values()]
        line_count = None
        if "lines" in node.attributes:
            line_count = min(round(_read_number(node, "lines", 0, source)), _MAX_LINE_COUNT)
        entries = entries or [KeyEntry(name, str(number), points, None)]

        def replace_question(child: Node) -> list[Node] | None:
            if child.tag != "Question":
                return None
            return [replacements.get(get_placeholder(child).index, child)]

        exercise = Exercise(name, number, points, line_count, tuple(entries))
        return [node.copy(children=transform_nodes(node.children, replace_question), data=exercise)]

    nodes = transform_nodes(transform_nodes(nodes, _collect_choices), attach_exercise)
    for node in walk_nodes(nodes):
        if node.tag == "Question" and not isinstance(node.data, KeyEntry):
            source.add_error(
                "A question must be in the public text of an exercise.",
                "Put it between ::: {.exercise} and :::, and outside the answer.",
                get_placeholder(node).location,
            )
    return nodes


def _list_public_questions(node: Node) -> list[Node]:
    if node.tag == "Question":
        return [] if isinstance(node.data, KeyEntry) else [node]
    if node.tag == "Conditional" and node.data.is_private:
        return []
    return [question for child in node.children for question in _list_public_questions(child)]


def _read_number(node: Node, attribute: str, default: float, source: Source) -> float:
    text = node.attributes.get(attribute, str(default))
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    message = f'`{attribute}` must be a number that is not negative, but is "{text}".'
    source.add_error(message, "", source.locate_node(node, f"{attribute}={text}"))
    return default


def _collect_choices(node: Node) -> list[Node] | None:
    """The template printed the choices as spans after the question, so that Pandoc parsed them."""
    if CHOICES_CLASS not in node.classes or node.children[0].tag != "Question":
        return None
    question, *spans = node.children
    choices = tuple(
        replace(choice, text=extract_text([span]))
        for choice, span in zip(question.data.choices, spans, strict=True)
    )
    return [question.copy(children=spans, data=replace(question.data, choices=choices))]


def _shuffle_choices(node: Node, seed: int, question_id: str) -> Node:
    question = node.data
    if not isinstance(question, ChoiceQuestion) or not question.is_shuffled:
        return node
    order = permute_indices(len(question.choices), seed, "choices", question_id)
    shuffled = replace(question, choices=tuple(question.choices[index] for index in order))
    return node.copy(children=[node.children[index] for index in order], data=shuffled)


def _check_ambiguity(node: Node, source: Source) -> None:
    question, message = node.data, ""
    if isinstance(question, ChoiceQuestion):
        texts = [choice.text for choice in question.choices]
        if len(set(texts)) < len(texts):
            message = f'Two choices of this question both read "{max(texts, key=texts.count)}".'
        elif len(question.correct_indices) > 1 and not question.is_multiple:
            message = "This question has several right choices, but `multiple` is false."
    elif not all(
        map(math.isfinite, [question.answer, question.margin or 0, *dict(question.mistakes)])
    ):
        message = "This question's answer, its tolerance or a mistake is undefined or infinite."
    if message:
        source.errors.append(UnsupportedDataError(message, "", get_placeholder(node).location))
