"""Gives every question of every variant its mark, or the reason why it has none."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from lecturekit.assessment.grading.choices import mark_choice
from lecturekit.assessment.grading.manual_marks import ManualMark, ManualMarks
from lecturekit.assessment.grading.numbers import detect_decimal_mark, mark_number
from lecturekit.assessment.grading.responses import Problem, Response, ResponseReader
from lecturekit.assessment.grading.sheet import Sheet
from lecturekit.assessment.key import StoredKey
from lecturekit.errors import SourceLocation, UserError
from lecturekit.results.questions import KeyEntry, NumberQuestion
from lecturekit.spec.dataset import DecimalMark

type Status = Literal["correct", "partial", "incorrect", "blank", "manual", "open", "unreadable"]

OPEN_QUESTION = "This is an open question, which a person must mark."
NO_ROW = "This student has no row."


@dataclass(frozen=True)
class MarkedResponse:
    """The outcome of one question for one student."""

    entry: KeyEntry
    text: str
    status: Status
    points: float | None = field(doc="None until a person marks it.")
    feedback: str = ""
    problem: str = field(default="", doc="Why `points` is None.")


@dataclass(frozen=True)
class Gradebook:
    """The marks of a class."""

    key: StoredKey
    students: dict[str, list[MarkedResponse]] = field(doc="By variant id; empty if it has no row.")
    problems: list[Problem] = field(doc="In the order of their lines.")


def mark_sheet(sheet: Sheet, key: StoredKey, manual_marks: ManualMarks) -> Gradebook:
    """Return the marks of the responses in `sheet`. One of `manual_marks` replaces any other.

    Raises:
        UserError: No column of `sheet` holds responses.
    """
    reader = ResponseReader(sheet, key)
    responses, problems = reader.read_responses(), reader.problems
    numeric_texts = {
        variant_id: [
            each[entry.id].text
            for entry in key.variants[variant_id]
            if isinstance(entry.question, NumberQuestion) and not each[entry.id].error
        ]
        for variant_id, each in responses.items()
    }
    file_mark = detect_decimal_mark(text for texts in numeric_texts.values() for text in texts)
    students: dict[str, list[MarkedResponse]] = {variant_id: [] for variant_id in key.variants}
    no_row = Response(SourceLocation(sheet.location.file), error=NO_ROW)
    for variant_id, entries in key.variants.items():
        manual = [manual_marks.get((variant_id, entry.id)) for entry in entries]
        if variant_id not in responses and not any(manual):
            problems.append(Problem(no_row.location, NO_ROW, variant_id))
            continue
        usual_marks = (detect_decimal_mark(numeric_texts.get(variant_id, [])), file_mark)
        for entry, manual_mark in zip(entries, manual, strict=True):
            response = responses.get(variant_id, {}).get(entry.id, no_row)
            marked = _mark_response(entry, response, manual_mark, usual_marks)
            students[variant_id].append(marked)
            if marked.problem:
                problems.append(
                    Problem(response.location, marked.problem, variant_id, entry.id, response.text)
                )
    problems.sort(key=lambda problem: (problem.location.line is None, problem.location.line))
    return Gradebook(key, students, problems)


def _mark_response(
    entry: KeyEntry,
    response: Response,
    manual_mark: ManualMark | None,
    usual_marks: Collection[DecimalMark | None],
) -> MarkedResponse:
    question, text = entry.question, response.text
    if manual_mark:
        return MarkedResponse(entry, text, "manual", manual_mark.points, manual_mark.feedback)
    # Even a blank one, since it may have been answered on paper.
    if question is None:
        if not entry.points:
            return MarkedResponse(entry, text, "open", 0.0)
        return MarkedResponse(entry, text, "open", None, problem=OPEN_QUESTION)
    if response.error:
        return MarkedResponse(entry, text, "unreadable", None, problem=response.error)
    if not text:
        return MarkedResponse(entry, text, "blank", 0.0)
    try:
        if isinstance(question, NumberQuestion):
            mark = mark_number(question, text, usual_marks)
        else:
            mark = mark_choice(question, text, response.letters)
    except UserError as error:
        return MarkedResponse(entry, text, "unreadable", None, problem=error.message)
    status: Status = "correct" if mark.credit == 1 else "partial" if mark.credit else "incorrect"
    return MarkedResponse(entry, text, status, mark.credit * entry.points, mark.feedback)
