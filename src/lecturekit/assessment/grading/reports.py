"""A gradebook as CSV files, and as a short report for the terminal."""

import csv
import io
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from lecturekit.assessment.grading.marking import NO_ROW, OPEN_QUESTION, Gradebook, MarkedResponse
from lecturekit.assessment.grading.responses import NO_COLUMN, Problem
from lecturekit.assessment.key import format_answer
from lecturekit.data.table import format_quoted_list
from lecturekit.results.questions import KeyEntry
from lecturekit.results.spreadsheet import escape_formula
from lecturekit.results.words import format_count

type CsvRow = list[str | float | None]

MANUAL_MARKS_FILE, PROBLEMS_FILE = "manual-marks.csv", "problems.csv"
_STATUSES = ("correct", "partial", "incorrect", "blank", "manual")
_TOTAL_COLUMNS = ("subtotal", "total", "out_of", "status")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
_MAX_PRINTED_PROBLEMS = 20
# These take one line for all students, and are printed first.
_COMMON_PROBLEMS = (OPEN_QUESTION, NO_ROW, NO_COLUMN)


def build_report_files(gradebook: Gradebook) -> dict[str, bytes]:
    """Return the content of each CSV file, by name."""
    tables = {
        "marks.csv": _iterate_mark_rows(gradebook),
        "feedback.csv": _iterate_feedback_rows(gradebook),
        "questions.csv": _iterate_question_rows(gradebook),
        PROBLEMS_FILE: _iterate_problem_rows(gradebook),
        MANUAL_MARKS_FILE: _iterate_manual_mark_rows(gradebook),
    }
    return {name: _format_csv(rows) for name, rows in tables.items()}


def list_report_lines(gradebook: Gradebook) -> list[str]:
    """Return the counts, the mean total and the first problems."""
    students = [each for each in gradebook.students.values() if each]
    counts = Counter[str](marked.status for each in students for marked in each)
    parts = [f"{counts[status]:,} {status}" for status in _STATUSES if counts[status]]
    unmarked_count = sum(map(_count_unmarked, students))
    parts += [f"{unmarked_count:,} not marked"] * bool(unmarked_count)
    student_count = format_count(len(gradebook.students), "student")
    lines = [f"Responses of {len(students):,} of {student_count}: {', '.join(parts) or 'none'}."]
    if complete := [each for each in students if not _count_unmarked(each)]:
        mean = fmean(map(_sum_points, complete))
        maximum = fmean(math.fsum(marked.entry.points for marked in each) for each in complete)
        totals = format_count(len(complete), "complete total")
        lines.append(f"Mean of {totals}: {round(mean, 2):g} out of {round(maximum, 2):g}.")
    groups: dict[tuple[object, ...], list[Problem]] = defaultdict(list)
    for problem in gradebook.problems:
        is_common = problem.message in _COMMON_PROBLEMS
        scope = (problem.question_id,) if is_common else (problem.location, problem.variant_id)
        groups[problem.message, *scope].append(problem)
    ordered = sorted(groups.values(), key=lambda g: g[0].message not in _COMMON_PROBLEMS)
    lines += map(_format_problems, ordered[:_MAX_PRINTED_PROBLEMS])
    if omitted_count := sum(map(len, ordered[_MAX_PRINTED_PROBLEMS:])):
        lines.append(f"{omitted_count:,} more are in {PROBLEMS_FILE}.")
    return lines


def _format_problems(problems: list[Problem]) -> str:
    subjects = []
    for noun, names in [
        ("id", [problem.variant_id for problem in problems]),
        ("question", [problem.question_id for problem in problems]),
        ("response", [problems[0].response] * (len(problems) == 1)),
    ]:
        if distinct := list(dict.fromkeys(filter(None, names))):
            subjects.append(f"{noun}{'s' * (len(distinct) > 1)} {format_quoted_list(distinct)}")
    parts = (str(problems[0].location), ", ".join(subjects), problems[0].message)
    return ": ".join(filter(None, parts))


def _sum_points(responses: list[MarkedResponse]) -> float:
    return math.fsum(marked.points or 0 for marked in responses)


def _count_unmarked(responses: list[MarkedResponse]) -> int:
    return sum(marked.points is None for marked in responses)


def _iterate_mark_rows(gradebook: Gradebook) -> Iterator[CsvRow]:
    ids = gradebook.key.list_question_ids()
    names = (f"exr-{name}" if name in ("variant", *_TOTAL_COLUMNS) else name for name in ids)
    yield ["variant", *names, *_TOTAL_COLUMNS]
    for variant_id, responses in gradebook.students.items():
        points = {marked.entry.id: marked.points for marked in responses}
        subtotal = total = _sum_points(responses) if responses else None
        status = "complete" if responses else "no row"
        if unmarked_count := _count_unmarked(responses):
            total, status = None, f"{unmarked_count} not marked"
        maximum = math.fsum(entry.points for entry in gradebook.key.variants[variant_id])
        yield [variant_id, *map(points.get, ids), subtotal, total, maximum, status]


def _iterate_feedback_rows(gradebook: Gradebook) -> Iterator[CsvRow]:
    yield [
        "variant",
        "question",
        "number",
        "response",
        "key",
        "status",
        "mark",
        "points",
        "feedback",
    ]
    for variant_id, responses in gradebook.students.items():
        for marked in responses:
            entry, outcome = marked.entry, (marked.status, marked.points)
            question = (entry.id, entry.label, marked.text, _format_key(entry))
            yield [variant_id, *question, *outcome, entry.points, marked.feedback]


def _iterate_question_rows(gradebook: Gradebook) -> Iterator[CsvRow]:
    counted = ("students", *_STATUSES, "not_marked")
    yield ["question", "points", *counted, "mean_mark", "commonest_mistake", "mistake_count"]
    by_question: dict[str, list[MarkedResponse]] = defaultdict(list)
    for responses in gradebook.students.values():
        for marked in responses:
            by_question[marked.entry.id].append(marked)
    for question_id in filter(by_question.__contains__, gradebook.key.list_question_ids()):
        responses = by_question[question_id]
        statuses = Counter[str](marked.status for marked in responses)
        counts = [len(responses), *(statuses[s] for s in _STATUSES), _count_unmarked(responses)]
        points = [marked.points for marked in responses if marked.points is not None]
        mistakes = Counter(m.feedback for m in responses if m.feedback and m.status != "manual")
        mistake, mistake_count = max(mistakes.items(), key=lambda m: m[1], default=("", None))
        mean = fmean(points) if points else None
        yield [question_id, responses[0].entry.points, *counts, mean, mistake, mistake_count]


def _iterate_problem_rows(gradebook: Gradebook) -> Iterator[CsvRow]:
    yield ["file", "line", "variant", "question", "response", "problem"]
    for each in gradebook.problems:
        subject = (each.variant_id, each.question_id, each.response)
        yield [each.location.file, each.location.line, *subject, each.message]


def _iterate_manual_mark_rows(gradebook: Gradebook) -> Iterator[CsvRow]:
    yield ["variant", "question", "response", "key", "problem", "points", "mark", "feedback"]
    for variant_id, responses in gradebook.students.items():
        for marked in responses:
            if marked.points is None or marked.status == "manual":
                entry, outcome = marked.entry, (marked.points, marked.feedback)
                subject = (entry.id, marked.text, _format_key(entry), marked.problem)
                yield [variant_id, *subject, entry.points, *outcome]


def _format_key(entry: KeyEntry) -> str:
    answer, _, letters = format_answer(entry)
    return f"({', '.join(letters.split())}) {answer}" if letters else answer


def _format_cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return value if _NEGATIVE_NUMBER.fullmatch(value) else escape_formula(value)
    return "" if value is None else f"{round(value, 4):.12g}"


def _format_csv(rows: Iterable[CsvRow]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_format_cell, row) for row in rows)
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig")
