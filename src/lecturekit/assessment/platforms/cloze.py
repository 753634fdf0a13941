"""The syntax of Moodle's cloze fields, and their integer weights."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from lecturekit.results.questions import ChoiceQuestion, Exercise, NumberQuestion

_MAX_POINTS_DENOMINATOR = 1000
# Moodle decodes a field's entities once. A backslash is no escape for most of these.
_FIELD_ESCAPES = str.maketrans({"&": "&amp;"} | {each: f"&#{ord(each)};" for each in "{}~#\\"})
# After decoding, Moodle removes the backslash before these, so they must still be entities then.
_AFTER_BACKSLASH = re.compile(r"(?<=\\)[}#]")
_ACTIVE_CHARACTER = re.compile(
    # The start of a field or of its placeholder.
    r"\{(?=\d*:[A-Z]|#\d)"
    # The MathJax filter escapes each tag between braces.
    r"|\{(?=[^}]*<)"
    # The emoticon filter, which is on by default, turns (n) and (y) into thumbs.
    r"|\((?=(?:[hny ]|heart)\))|:(?=[-()]|o\))|(?<=[;8B^V|}P])-(?=[.()\[\]|])"
)


def escape_text(markup: str) -> str:
    """Return the HTML `markup` with an entity wherever Moodle would find syntax of its own."""
    return _ACTIVE_CHARACTER.sub(_format_entity, markup)


def compute_weights(exercises: Sequence[Exercise]) -> tuple[dict[str, int], int]:
    """Return each question's weight by id, and the least factor that makes all points integers."""
    points = {
        entry.id: Fraction(exercise.points).limit_denominator(_MAX_POINTS_DENOMINATOR)
        / len(exercise.entries)
        for exercise in exercises
        for entry in exercise.entries
        if entry.question
    }
    factor = math.lcm(*(value.denominator for value in points.values()))
    return {entry_id: int(value * factor) for entry_id, value in points.items()}, factor


def format_number_field(question: NumberQuestion, weight: int, feedback: Sequence[str]) -> str:
    """Return the field of `question`. `feedback` has the HTML for each of its targets."""
    alternatives = [
        _format_alternative(mark.credit, f"{value:f}:{question.tolerance:f}", markup)
        for (value, mark), markup in zip(question.list_targets(), feedback, strict=True)
    ]
    return f"{{{weight}:NUMERICAL:{'~'.join(alternatives)}}}"


def format_choice_field(
    question: ChoiceQuestion, weight: int, choices: Sequence[str], feedback: Sequence[str]
) -> str:
    """Return the field of `question`. `choices` and `feedback` have the HTML for each choice."""
    alternatives = map(_format_alternative, question.list_weights(), choices, feedback, strict=True)
    # Radio buttons can show maths, unlike a dropdown. Neither type shuffles.
    return f"{{{weight}:{'MR' if question.is_multiple else 'MCV'}:{'~'.join(alternatives)}}}"


def _format_alternative(credit: float, answer: str, feedback: str) -> str:
    # With a prefix on each alternative, an answer may start with = or %.
    prefix = "=" if credit == 1 else f"%{100 * credit:.7f}".rstrip("0").rstrip(".") + "%"
    return prefix + _escape_field(answer) + (f"#{_escape_field(feedback)}" if feedback else "")


def _escape_field(markup: str) -> str:
    return _AFTER_BACKSLASH.sub(_format_entity, escape_text(markup)).translate(_FIELD_ESCAPES)


def _format_entity(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
