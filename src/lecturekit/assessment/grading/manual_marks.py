"""Reads the marks that the lecturer enters for open questions and unreadable responses."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lecturekit.assessment.grading.lookup import VariantIndex, find_entry
from lecturekit.assessment.grading.numbers import parse_number
from lecturekit.assessment.grading.sheet import read_sheet
from lecturekit.assessment.key import StoredKey
from lecturekit.errors import (
    SourceLocation,
    UserError,
    attach_error_location,
    build_unknown_name_error,
    collect_errors,
    raise_all,
)

# A third of a point is written as 0.3333.
_ROUNDING_TOLERANCE = 0.005


@dataclass(frozen=True)
class ManualMark:
    """The points that the lecturer gave to one response."""

    points: float
    feedback: str
    location: SourceLocation


# By variant id and question id.
type ManualMarks = dict[tuple[str, str], ManualMark]


def read_manual_marks(paths: Iterable[Path], key: StoredKey) -> ManualMarks:
    """Return the marks in the files `paths`. A row whose `mark` is blank is skipped.

    Raises:
        UserError: With every unknown id, repeated row and invalid mark.
    """
    marks: ManualMarks = {}
    errors: list[UserError] = []
    variants, question_ids = VariantIndex(key.variants), key.list_question_ids()
    for path in paths:
        sheet = read_sheet(path, ["variant", "id"])
        indices = [sheet.find_column(name) for name in ("question", "mark", "feedback")]
        if None in indices[:2]:
            message = "A file of marks needs the columns `variant`, `question` and `mark`."
            raise UserError(message, location=sheet.location)
        for row in sheet.rows:
            typed_id, name, text, feedback = map(row.get_cell, [sheet.id_index, *indices])
            if not text:
                continue
            with collect_errors(errors), attach_error_location(row.location):
                if row.is_overlong:
                    raise UserError("The row has more cells than the header.")
                if not (variant_id := variants.find_id(typed_id)):
                    raise build_unknown_name_error("variant", typed_id, key.variants)
                entries = key.variants[variant_id]
                if not (entry := find_entry(name, entries, question_ids)):
                    raise build_unknown_name_error("question", name, (e.id for e in entries))
                if earlier := marks.get((variant_id, entry.id)):
                    raise UserError(f"This response already has a mark, at {earlier.location}.")
                points = _parse_points(text, entry.points)
                marks[variant_id, entry.id] = ManualMark(points, feedback, row.location)
    raise_all(errors)
    return marks


def _parse_points(text: str, maximum: float) -> float:
    number = parse_number(text)
    # "1/2" may be half a point, or 1 out of 2.
    if number and not number.unit and "/" not in text:
        points = float(min(number.values.values(), key=abs))
        if 0 <= points <= maximum + _ROUNDING_TOLERANCE:
            return min(points, maximum)
    raise UserError(f'`mark` is "{text}", but must be a number from 0 to {maximum:.4g}.')
