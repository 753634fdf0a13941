"""The format `canvas`: a quiz with one group for each question, and an item from each variant."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

from lecturekit.assessment.platforms import qti
from lecturekit.assessment.platforms.canvas_prompts import (
    build_prompt,
    get_scale_exponent,
    has_different_penalty,
    remove_collapsed_exercises,
)
from lecturekit.assessment.platforms.fragments import Fragment, FragmentBatch
from lecturekit.assessment.platforms.sheet import Sheet, build_sheet, is_exercise, parse_feedback
from lecturekit.assessment.variants import Variant
from lecturekit.assessment.writer import ExportContext, UnsupportedFormatError
from lecturekit.documents.exercises import get_placeholder
from lecturekit.errors import SourceLocation
from lecturekit.pandoc.tree import Node, make_paragraph, walk_nodes
from lecturekit.results.numbers import MINUS
from lecturekit.results.questions import ChoiceQuestion, Exercise, KeyEntry, NumberQuestion

_FILE_DIRECTORY = "files/"
_FILE_PREFIX = f"%24IMS-CC-FILEBASE%24/{_FILE_DIRECTORY}"
_MAX_PROMPT_LENGTH = 16_384
# Canvas measures a prompt after it has replaced each link with a longer placeholder.
_LINK_ALLOWANCE = 100


@dataclass(frozen=True)
class ExportedExercise:
    """One exercise of one variant."""

    exercise: Exercise
    items: list[Element] = field(doc="One for each of its entries.")
    location: SourceLocation

    @property
    def points(self) -> list[float]:
        """The points of each item."""
        return [entry.points for entry in self.exercise.entries]


@dataclass(frozen=True)
class CanvasPart:
    """One variant's items and files."""

    title: str
    exercises: list[ExportedExercise]
    files: dict[str, bytes]


@dataclass(frozen=True)
class _Draft:
    """An item whose fragments are not converted yet."""

    entry: KeyEntry
    location: SourceLocation
    prompt: Fragment
    feedback: dict[str, Fragment]
    choices: list[Fragment]
    choice_feedback: list[Fragment]


class CanvasWriter:
    """Writes canvas.zip."""

    def __init__(self, context: ExportContext) -> None:
        self.context = context
        self.name = context.analysis.name
        variants = context.analysis.variants
        self.has_variants = variants is not None and variants.config.count != 1
        self.requires_credit = variants is None or variants.config.partial_credit == "required"

    def render_variants(self, variants: Sequence[Variant]) -> list[CanvasPart]:
        """Return each variant's items.

        Raises:
            UnsupportedFormatError: Canvas would not show a question, or would mark it wrongly.
        """
        pandoc = self.context.quarto.pandoc
        batch = FragmentBatch(pandoc, _name_file, _FILE_PREFIX, writes_tex=False)
        sheets = [build_sheet(variant, "Canvas") for variant in variants]
        drafts = [{d.entry.id: d for d in self._draft_items(sheet, batch)} for sheet in sheets]
        batch.convert_fragments()
        return list(map(self._finish_part, sheets, drafts, strict=True))

    def assemble_files(self, parts: dict[str, CanvasPart]) -> dict[str, bytes]:
        """Return canvas.zip.

        Raises:
            UnsupportedFormatError: The variants' exercises do not fit the same groups.
        """
        groups = [
            qti.Group(
                self._make_ident("group", slot_index, index),
                f"Exercise {slot_index + 1}" + f".{index + 1}" * (len(slot[0].items) > 1),
                points,
                [exported.items[index] for exported in slot],
            )
            for slot_index, slot in enumerate(_assign_slots(parts))
            for index, points in enumerate(slot[0].points)
        ]
        if self.requires_credit:
            self._warn_of_penalties(parts)
        files = {
            _FILE_DIRECTORY + name: content
            for part in parts.values()
            for name, content in part.files.items()
        }
        title = next(iter(parts.values())).title
        return {"canvas.zip": qti.build_package(self._make_ident("quiz"), title, groups, files)}

    def _make_ident(self, *key: object) -> str:
        return f"i{hashlib.sha256(repr((self.name, *key)).encode()).hexdigest()[:32]}"

    def _draft_items(self, sheet: Sheet, batch: FragmentBatch) -> Iterator[_Draft]:
        variant, boxes = sheet.variant, list(filter(is_exercise, sheet.blocks))
        for exercise in variant.exercises:
            if not any(box.data == exercise for box in boxes):
                raise UnsupportedFormatError(
                    f"Exercise {exercise.number} is inside another exercise or a table, so it "
                    "cannot be a separate question in Canvas.",
                    "Move it to the top level of the template.",
                    sheet.locate_exercise(exercise),
                )
        for box, answer in zip(boxes, sheet.answers, strict=False):
            nodes = {node.data.id: node for node in walk_nodes([box]) if node.tag == "Question"}
            worked_answer = batch.add_blocks(variant, answer)
            for entry in box.data.entries:
                node, question = nodes.get(entry.id), entry.question
                location = (
                    get_placeholder(node).location if node else sheet.locate_exercise(box.data)
                )
                if self.requires_credit:
                    _check_credit(entry, location)
                prompt = build_prompt(sheet, box, entry, has_variants=self.has_variants)
                mistakes = batch.add_blocks(variant, _list_mistakes(entry))
                choices = question.choices if isinstance(question, ChoiceQuestion) else ()
                yield _Draft(
                    entry,
                    location,
                    batch.add_blocks(variant, prompt),
                    {qti.GENERAL_FEEDBACK: worked_answer, qti.INCORRECT_FEEDBACK: mistakes},
                    [batch.add_inlines(variant, s.children) for s in node.children] if node else [],
                    [batch.add_inlines(variant, parse_feedback(c.mark.feedback)) for c in choices],
                )

    def _finish_part(self, sheet: Sheet, drafts: dict[str, _Draft]) -> CanvasPart:
        variant = sheet.variant
        exercises = [
            ExportedExercise(
                exercise,
                [self._finish_item(variant.id, drafts[entry.id]) for entry in exercise.entries],
                drafts[exercise.entries[0].id].location,
            )
            for exercise in variant.exercises
        ]
        files = {
            name: content
            for draft in drafts.values()
            for fragment in (draft.prompt, *draft.feedback.values(), *draft.choices)
            for name, content in fragment.files.items()
        }
        return CanvasPart(variant.lecture.results.title or self.name, exercises, files)

    def _finish_item(self, variant_id: str, draft: _Draft) -> Element:
        entry, prompt = draft.entry, draft.prompt.html
        if _measure_prompt(prompt) > _MAX_PROMPT_LENGTH:
            prompt = remove_collapsed_exercises(prompt)
        if (length := _measure_prompt(prompt)) > _MAX_PROMPT_LENGTH:
            raise UnsupportedFormatError(
                f"With the text before it, question {entry.label} has {length:,} characters of "
                f"HTML, but Canvas's limit is {_MAX_PROMPT_LENGTH:,}.",
                "Shorten the text or its tables, or split the assessment. Students can download "
                "the data, so it need not be printed.",
                draft.location,
            )
        match question := entry.question:
            case NumberQuestion():
                exponent = get_scale_exponent(question)
                key, tolerance = question.key.scaleb(exponent), question.tolerance.scaleb(exponent)
                response = qti.make_number_response(key, tolerance)
            case ChoiceQuestion():
                response = qti.make_choice_response(
                    [fragment.html for fragment in draft.choices],
                    [fragment.html for fragment in draft.choice_feedback],
                    question.correct_indices,
                    is_multiple=question.is_multiple,
                )
            case None:
                response = qti.make_essay_response()
        return qti.make_item(
            self._make_ident("item", variant_id, entry.id),
            f"{self.name}: {entry.id}, variant {variant_id}",
            entry.points,
            prompt,
            response,
            {name: fragment.html for name, fragment in draft.feedback.items()},
        )

    def _warn_of_penalties(self, parts: dict[str, CanvasPart]) -> None:
        for location in dict.fromkeys(
            exported.location
            for part in parts.values()
            for exported in part.exercises
            for entry in exported.exercise.entries
            if isinstance(entry.question, ChoiceQuestion) and has_different_penalty(entry.question)
        ):
            self.context.warn(
                f"{self.name}: {location}: In Canvas each wrong selection cancels a right one, as "
                "the question there states. `grade` and Moodle deduct the same only if half of the "
                "choices are right."
            )


def _name_file(name: str, content: bytes) -> str:
    """Students see the name, so it is unique without the variant's id."""
    path = PurePosixPath(name)
    return f"{path.stem}-{hashlib.sha256(content).hexdigest()[:12]}{path.suffix}"


def _measure_prompt(prompt: str) -> int:
    return len(prompt) + _LINK_ALLOWANCE * prompt.count(_FILE_PREFIX)


def _check_credit(entry: KeyEntry, location: SourceLocation) -> None:
    match question := entry.question:
        case NumberQuestion():
            marks = [mark for _, mark in question.mistakes]
        case ChoiceQuestion(is_multiple=False):
            marks = [choice.mark for choice in question.choices]
        case _:
            marks = []
    if credits := [mark.credit for mark in marks if 0 < mark.credit < 1]:
        raise UnsupportedFormatError(
            f"A mistake has `credit={credits[0]:g}`, but Canvas gives a number or a single choice "
            "either all of its points or none.",
            "To accept that, add `partial_credit: optional` under `variants:`.",
            location,
        )


def _list_mistakes(entry: KeyEntry) -> list[Node]:
    """Canvas gives full credit to any listed number, so these are feedback for any wrong one."""
    if not isinstance(entry.question, NumberQuestion):
        return []
    return [
        make_paragraph(
            f"If you got {value:f}: ".replace("-", MINUS), *parse_feedback(mark.feedback)
        )
        for value, mark in entry.question.list_targets()
        if mark.feedback
    ]


def _assign_slots(parts: dict[str, CanvasPart]) -> list[list[ExportedExercise]]:
    """Return the alternatives for each position in the quiz.

    All versions of an exercise share one slot, so that no student gets two of them from a pool.
    """
    (first_id, first), *_ = parts.items()
    versions = defaultdict[str, list[ExportedExercise]](list)
    positions = defaultdict[str, set[int]](set)
    hint = "Give the exercises of a pool, and the branches of a condition, the same structure."
    for variant_id, part in parts.items():
        if len(part.exercises) != len(first.exercises):
            raise UnsupportedFormatError(
                f'A Canvas quiz has the same length for all, but variant "{first_id}" has '
                f'{len(first.exercises)} exercises and "{variant_id}" has {len(part.exercises)}.',
                hint,
                part.exercises[-1].location,
            )
        for position, exported in enumerate(part.exercises):
            versions[exported.exercise.id].append(exported)
            positions[exported.exercise.id].add(position)
    slots = [versions.pop(exported.exercise.id) for exported in first.exercises]
    for exercise_id, others in versions.items():
        candidates = [slots[position] for position in sorted(positions[exercise_id])]
        min(candidates, key=lambda s: (s[0].points != others[0].points, len(s))).extend(others)
    for reference, *others in slots:
        for exported in others:
            if exported.points != reference.points:
                raise UnsupportedFormatError(
                    f"A Canvas group has equal points, but {_describe_exercise(exported)} "
                    f"alternates with {_describe_exercise(reference)}.",
                    hint,
                    exported.location,
                )
    return slots


def _describe_exercise(exported: ExportedExercise) -> str:
    points = " + ".join(f"{value:g}" for value in exported.points)
    return f'exercise "{exported.exercise.id}" (points: {points})'
