"""Finds the variant and the question that a typed name refers to."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from lecturekit.results.questions import CHOICE_LETTERS, KeyEntry
from lecturekit.results.spreadsheet import ESCAPE_PATTERN

# As in "2", "Q2", "Question 2b", "Ex. 2.1" and "Q2: What is the slope?".
_QUESTION_NUMBER = re.compile(
    r"(?:q|question|ex|exercise|response|answer)?[ ._#-]*0*([0-9]{1,4})"
    r"(?:[._]([0-9]{1,3})| ?\(?([a-z])\)?)?(?:[.:)](?: .*)?)?"
)


class VariantIndex:
    """The ids of an assessment's variants."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids: dict[str, list[str]] = defaultdict(list)
        for variant_id in ids:
            self._ids[self._fold_id(variant_id)].append(variant_id)

    def find_id(self, text: str) -> str | None:
        """Return the id that is `text`, or else the only one that differs in case or padding."""
        for name in (text, re.sub(ESCAPE_PATTERN, r"\1", text)):
            candidates = self._ids.get(self._fold_id(name), [])
            if name in candidates or len(candidates) == 1:
                return name if name in candidates else candidates[0]
        return None

    @staticmethod
    def _fold_id(text: str) -> str:
        # A spreadsheet drops the zeros of 007, and pandas may write 7.0.
        return re.sub(r"^0*([0-9]+)(?:\.0)?$", r"\1", text.casefold())


def find_entry(name: str, entries: list[KeyEntry], all_ids: Iterable[str]) -> KeyEntry | None:
    """Return the entry that `name` refers to by id or by number.

    Args:
        name: A column's heading, or a cell of the `question` column.
        entries: The key of one variant.
        all_ids: The question ids of all variants. Such a name is never read as a number.
    """
    ids = {question_id: question_id for question_id in all_ids}
    ids = {_fold_name(question_id): question_id for question_id in ids} | ids
    bare_name = re.sub("(?i)^[#@]?exr[-_]", "", name)
    for candidate in (name, bare_name, _fold_name(name), _fold_name(bare_name)):
        if candidate in ids:
            return next((entry for entry in entries if entry.id == ids[candidate]), None)
    if not (match := _QUESTION_NUMBER.fullmatch(name.casefold())):
        return None
    number, part, letter = match.groups()
    part = part or (letter and CHOICE_LETTERS.index(letter) + 1)
    label = f"{number}.{part}" if part else number
    return next((entry for entry in entries if entry.label == label), None)


@lru_cache(maxsize=4096)
def _fold_name(name: str) -> str:
    return re.sub("[ _]", "-", name.casefold())
