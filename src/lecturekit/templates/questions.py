"""The functions with which a template asks a question."""

from collections.abc import Iterable, Mapping
from typing import Any

from jinja2 import Undefined
from markupsafe import Markup

from lecturekit.errors import UserError
from lecturekit.results.numbers import PROPORTION, Number
from lecturekit.results.questions import (
    CHOICE_LETTERS,
    FULL_MARK,
    Choice,
    ChoiceQuestion,
    Mark,
    NumberQuestion,
)
from lecturekit.templates.escaping import format_scalar

_MAX_DECIMALS = 10


class DictLiteral(dict[Any, Any]):
    """A template's `{...}`. `pairs` keeps the entries that equal keys would have replaced."""

    def __init__(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        self.pairs = list(pairs)
        super().__init__(self.pairs)


def _list_pairs(mapping: Any, example: str) -> list[tuple[Any, Any]]:
    if not isinstance(_require_defined(mapping), Mapping):
        raise UserError("This needs a mapping in braces.", f"Write it as {example}.")
    pairs = mapping.pairs if isinstance(mapping, DictLiteral) else mapping.items()
    return [(_require_defined(key), _require_defined(value)) for key, value in pairs]


def _require_defined(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return value


def _require_number(value: Any, description: str) -> float:
    if isinstance(_require_defined(value), bool) or not isinstance(value, int | float):
        raise UserError(f"{description} must be a number.")
    return float(value)


def _format_plain_text(text: Any, parameter: str) -> str:
    if isinstance(_require_defined(text), Markup):
        raise UserError(f"`{parameter}` takes plain text, not Markdown.", "Join its parts with ~.")
    return format_scalar(text)


def _make_mistake(feedback: Any = "", credit: Any = 0) -> Mark:
    if not 0 <= _require_number(credit, "`credit`") < 1:
        raise UserError(
            f"`credit` is {credit}, but must be at least 0 and below 1.", "Half credit is 0.5."
        )
    return Mark(float(credit), _format_plain_text(feedback, "feedback"))


def _ask_number(
    value: Any,
    decimals: Any = None,
    unit: Any = None,
    percent: Any = False,
    mistakes: Any = None,
    tolerance: Any = None,
) -> NumberQuestion:
    answer = _require_number(value, "The answer of ask_number")
    is_count = decimals is None and isinstance(value, int)
    if not is_count and (isinstance(decimals, bool) or decimals not in range(_MAX_DECIMALS + 1)):
        raise UserError(
            f"ask_number needs `decimals`, a whole number from 0 to {_MAX_DECIMALS}.",
            "Write it as ask_number(x, decimals=2).",
        )
    own_unit = value.unit if isinstance(value, Number) else ""
    if percent and own_unit not in ("", PROPORTION):
        raise UserError(f"`percent` needs a proportion, but this value is in {own_unit}.")
    factor, default_unit = (100, "%") if percent else (1, own_unit)
    if tolerance is not None and _require_number(tolerance, "`tolerance`") < 0:
        raise UserError(f"`tolerance` is {tolerance}, but must not be negative.")
    pairs = [] if mistakes is None else _list_pairs(mistakes, '{-x: "Check the sign."}')
    return NumberQuestion(
        factor * answer,
        int(decimals or 0),
        default_unit if unit is None else _format_plain_text(unit, "unit"),
        tuple(
            (
                factor * _require_number(wrong_value, "A key of `mistakes`"),
                mark if isinstance(mark, Mark) else _make_mistake(mark),
            )
            for wrong_value, mark in pairs
        ),
        None if tolerance is None else factor * float(tolerance),
    )


def _ask_choice(choices: Any, multiple: Any = None, shuffle: Any = True) -> ChoiceQuestion:
    pairs = _list_pairs(choices, '{"Yes": x > 0, "No": x <= 0}')
    if not 2 <= len(pairs) <= len(CHOICE_LETTERS):
        raise UserError(f"ask_choice takes 2 to {len(CHOICE_LETTERS)} choices, not {len(pairs)}.")
    if not all(isinstance(value, bool | Mark) for _, value in pairs):
        raise UserError(
            "Each choice must map to true, false or a mistake.",
            'For feedback, write "No": mistake("Compare p with the level.").',
        )
    marks = {True: FULL_MARK, False: Mark()}
    # `text` stays as it was given until the template prints it.
    entries = tuple(Choice(text, marks.get(value, value)) for text, value in pairs)
    correct_count = sum(choice.is_correct for choice in entries)
    if not correct_count:
        raise UserError("This question has no right choice.", "Make the conditions exhaustive.")
    is_multiple = correct_count > 1 if multiple is None else bool(multiple)
    return ChoiceQuestion(entries, is_multiple, bool(shuffle))


QUESTION_FUNCTIONS = {
    "ask_number": _ask_number,
    "ask_choice": _ask_choice,
    "mistake": _make_mistake,
}
