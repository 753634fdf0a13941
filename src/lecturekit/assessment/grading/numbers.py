"""Reads and marks a number as a student types it."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from lecturekit.assessment.grading.units import is_known_unit, matches_unit
from lecturekit.data.numbers import fits_decimal_mark
from lecturekit.errors import UserError
from lecturekit.results.numbers import PROPORTION
from lecturekit.results.questions import Mark, NumberQuestion
from lecturekit.spec.dataset import DecimalMark

_MAX_LENGTH = 200
_DECIMAL_MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
_ASCII_FORMS = str.maketrans("−–—‐‑‒―’⁄º", "-------'/°")
_CURRENCY = r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[£€¥₹₩]|USD|EUR|GBP|CHF"
# As in "b1 =", "the slope is about" and "t = 6.4/2 =".
_LABEL = re.compile(
    r"(?:(?![^=]*\b(?:not|or|than)\b)(?:[^\W\d][^\s=≈:,;<>!]* ){0,6}?"
    r"(?:[^\W\d][^\s=≈:,;<>!]*?)? ?(?:[=≈:]|\bis\b) ?(?:[-+*/×÷^()\d. ]+[=≈] ?)*)?"
    r"(?:~|about|approx(?:imately|\.)?)? ?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>{_CURRENCY})? ?(?P<late_sign>-?)"
    r"(?:(?:(?P<whole>[0-9]+) )?(?P<numerator>[0-9]+(?:\.[0-9]+)?) ?/ ?"
    r"(?P<denominator>[0-9]+(?:\.[0-9]+)?)"
    r"|(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)"
    r"(?:(?: ?e| ?[x×*·] ?10 ?(?:\^|\*\*) ?)[({]?(?P<exponent>[-+]?[0-9]{1,3})[)}]?)?)"
    r" ?(?P<unit>(?:[^\W\d]|[$£€¥₹₩%°/(]).*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TypedNumber:
    """A parsed response."""

    values: dict[DecimalMark, Decimal] = field(doc="Its value under each decimal mark that fits.")
    unit: str
    is_bracketed: bool = field(doc="Whether it may be an accountant's negative, as in (3.2).")


def normalize_response(text: str) -> str:
    """Return `text` with ASCII signs and digits, and with superscripts after a caret."""
    text = re.sub("[⁺⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    # NFKC alone would make 1½ into 11/2.
    text = re.sub("(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text)
    return unicodedata.normalize("NFKC", text).translate(_ASCII_FORMS)


def parse_number(text: str) -> TypedNumber | None:
    """Return the one number in `text`, or None if it is anything else."""
    if len(text) > _MAX_LENGTH:
        return None
    text = re.sub(r"(?<=[0-9])·(?=[0-9])(?!10\^)", ".", normalize_response(text))
    text = _LABEL.sub("", text.removeprefix("'"), count=1).removesuffix(".")
    is_bracketed = text.startswith("(") and text.endswith(")")
    match = _NUMBER.fullmatch(text[1:-1] if is_bracketed else text)
    if not match or (match["sign"] and match["late_sign"]):
        return None
    parts, values = match.groupdict(""), dict[DecimalMark, Decimal]()
    for mark, symbol in _DECIMAL_MARKS.items():
        if Decimal(parts["denominator"] or 0):
            fraction = Decimal(parts["numerator"]) / Decimal(parts["denominator"])
            values[mark] = int(parts["whole"] or 0) + fraction
        elif fits_decimal_mark(parts["digits"], mark):
            digits = re.sub(f"[^0-9{symbol}]", "", parts["digits"]).replace(symbol, ".")
            values[mark] = Decimal(digits).scaleb(int(parts["exponent"] or 0))
    sign = -1 if "-" in (parts["sign"], parts["late_sign"]) else 1
    unit = parts["currency"] + re.sub(r"^\((.*)\)$", r"\1", parts["unit"])
    signed_values = {mark: sign * value for mark, value in values.items()}
    return TypedNumber(signed_values, unit, is_bracketed and sign > 0) if values else None


def detect_decimal_mark(texts: Iterable[str]) -> DecimalMark | None:
    """Return the decimal mark of all those `texts` that show one, or None if they differ."""
    numbers = filter(None, map(parse_number, texts))
    marks = {mark for number in numbers if len(number.values) == 1 for mark in number.values}
    return marks.pop() if len(marks) == 1 else None


def mark_number(
    question: NumberQuestion, text: str, usual_marks: Collection[DecimalMark | None] = ()
) -> Mark:
    """Return the mark of the response `text`.

    Args:
        question: The question.
        text: The response, which is not blank.
        usual_marks: The decimal marks of this student and of the whole file. They settle `1,234`
            only in the student's favour, since people mix typed and pasted numbers.

    Raises:
        UserError: `text` is not a number, has another unit, or has readings whose marks differ.
    """
    if not (number := parse_number(text)):
        raise UserError("This is not one number.")
    readings = {mark: _list_readings(question, number, mark) for mark in number.values}
    credits = {
        mark: max(question.mark_response(value).credit for value in values)
        for mark, values in readings.items()
    }
    # The handout prints decimal points, so 1.234 is the very format that 3 decimals ask for.
    is_as_asked = question.decimals == 3 and "." in text and "," not in text
    likely_marks = [*usual_marks, "point" if is_as_asked else None]
    settling_marks = [
        mark for mark in credits if mark in likely_marks and credits[mark] == max(credits.values())
    ]
    values = [value for mark in settling_marks[:1] or readings for value in readings[mark]]
    marks = [question.mark_response(value) for value in values]
    if len({mark.credit for mark in marks}) > 1:
        alternatives = " or ".join(dict.fromkeys(f"{value.normalize():f}" for value in values))
        raise UserError(f"This could mean {alternatives}, and their marks differ.")
    if not marks[0].credit:
        _check_scale(question, number, values)
    return max(marks, key=lambda mark: bool(mark.feedback))


def _list_readings(
    question: NumberQuestion, number: TypedNumber, mark: DecimalMark
) -> list[Decimal]:
    """Return what `number` may mean under the decimal `mark`, in the unit of `question`."""
    value, unit = number.values[mark], number.unit
    values = [value]
    if unit and matches_unit(unit, "%") and question.unit in ("", PROPORTION):
        is_proportion = question.unit == PROPORTION or abs(question.key) <= 1
        values = [value / 100] if is_proportion else [value / 100, value]
    elif unit and not (matches_unit(unit, question.unit) if question.unit else is_known_unit(unit)):
        expected = {"": "a number", PROPORTION: "a proportion"}.get(question.unit)
        expected = expected or f'"{question.unit}"'
        raise UserError(f'This has "{unit}" beside the number, but the key has {expected}.')
    return values + [-value for value in values] * number.is_bracketed


def _check_scale(question: NumberQuestion, number: TypedNumber, values: list[Decimal]) -> None:
    """A response that earns nothing may be right on another scale."""
    if number.unit:
        if not question.unit and not matches_unit(number.unit, "%"):
            raise UserError(f'This is in "{number.unit}", but the key has no unit to compare.')
        return
    for value in values:
        if question.unit == PROPORTION and value > 1 and question.mark_response(value / 100).credit:
            raise UserError("This earns marks as a percentage, but a proportion was asked for.")
        if question.unit == "%" and 0 < value <= 1 and question.mark_response(value * 100).credit:
            raise UserError("This earns marks as a proportion, but a percentage was asked for.")
