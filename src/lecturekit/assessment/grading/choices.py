"""Reads and marks a selection as a student types it: letters, or the choices' text."""

import re
from functools import lru_cache

from lecturekit.assessment.grading.numbers import normalize_response
from lecturekit.errors import UserError
from lecturekit.results.questions import CHOICE_LETTERS, ChoiceQuestion, Mark
from lecturekit.results.spreadsheet import ESCAPE_PATTERN

type Selection = frozenset[int]

_QUOTES = str.maketrans("‘“”", '\'""')
_SEPARATOR = r"(?:[\s,;&/|]|[.+](?![0-9])|\band\b)+"
_LETTER = re.compile(r"\b[a-z]\b")
_LETTER_FILLER = re.compile(r"[\s.,;:&+/|()\[\]{}'\"]|\b(?:and|options?|choices?|answers?)\b")


def mark_choice(question: ChoiceQuestion, text: str, letters: str = "") -> Mark:
    """Return the mark of the response `text`.

    Args:
        question: The question.
        text: The response, which is not blank.
        letters: The cell of a `letters` column, as in key.csv. It settles an ambiguous `text`.

    Raises:
        UserError: `text` names no choice, or has readings whose marks differ.
    """
    count, folded = len(question.choices), _fold_text(text)
    readings = {_match_texts(question, text), _match_letters(folded, count)}
    readings.add(_match_texts(question, re.sub(ESCAPE_PATTERN, r"\1", text)))
    # As in "ac". A word such as "bad" is not in alphabetical order.
    if not any(readings) and folded.isalpha() and list(folded) == sorted(set(folded)):
        readings.add(_match_letters(" ".join(folded), count))
    if (stated := _match_letters(letters, count)) and stated in readings:
        readings = {stated}
    marks = [question.mark_response(each) for each in sorted(filter(None, readings), key=sorted)]
    if not marks:
        last_letter = CHOICE_LETTERS[count - 1]
        raise UserError(f"This is neither letters from a to {last_letter} nor a choice's text.")
    if len({mark.credit for mark in marks}) > 1:
        raise UserError("This is one choice's letter and another's text, and their marks differ.")
    return marks[0]


@lru_cache(maxsize=4096)
def _fold_text(text: str, *, keep_case: bool = False) -> str:
    text = " ".join(normalize_response(text).translate(_QUOTES).split()).removesuffix(".")
    return text if keep_case else text.casefold()


def _match_letters(text: str, choice_count: int) -> Selection:
    """Return the indices of the letters, or none if `text` has anything else."""
    indices = frozenset(map(CHOICE_LETTERS.index, _LETTER.findall(text)))
    is_complete = not _LETTER_FILLER.sub("", _LETTER.sub(" ", text))
    return indices if is_complete and max(indices, default=0) < choice_count else frozenset()


def _match_texts(question: ChoiceQuestion, text: str) -> Selection:
    """Return the indices of the choices that `text` lists, each perhaps after its letter."""
    names = [_fold_text(choice.text) for choice in question.choices]
    # Case may be all that separates two choices, such as the genotypes AA and Aa.
    keep_case = len(set(names)) < len(names)
    names = [_fold_text(choice.text, keep_case=keep_case) for choice in question.choices]
    remainder, indices = _fold_text(text, keep_case=keep_case), set[int]()
    # Choices that are numbers must not make "1.2" or "1,2" into a list.
    end = rf"(?:$|(?![.,/][0-9]){_SEPARATOR})"
    while remainder:
        matches = [
            (match.end(), index)
            for index, (letter, name) in enumerate(zip(CHOICE_LETTERS, names, strict=False))
            if (
                match := re.match(
                    rf"(?i:[(\[]?{letter}[)\].:] ?)?{re.escape(name)}{end}", remainder
                )
            )
        ]
        if not matches or not max(matches)[0]:
            return frozenset()
        length, index = max(matches)
        remainder = remainder[length:]
        indices.add(index)
    return frozenset(indices)
