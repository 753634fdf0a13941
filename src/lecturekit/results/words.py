"""Small pieces of English that generated sentences share."""

import re
from collections.abc import Iterable

# Importing it takes about a second, so it loads only for a noun whose other form is not given.
lazy import inflect

from lecturekit.results.numbers import Count


class ScopeStatement(str):
    """What a study's design lets a reader conclude, which a report need say only once."""

    __slots__ = ()


class ModelWarning(str):
    """A note on a model's assumptions, which a `diagnostics` step states more fully."""

    __slots__ = ()


class MissingValueNote(str):
    """A note on the missing values of `labels`. It is optional if it gives no new row count."""

    labels: frozenset[str] = frozenset()
    is_optional = False


def make_missing_value_note(
    text: str, labels: Iterable[str], *, is_optional: bool = False
) -> MissingValueNote:
    """Return `text` as a note on the columns with `labels`."""
    note = MissingValueNote(text)
    note.labels, note.is_optional = frozenset(labels), is_optional
    return note


class Paragraph(str):
    """Text that keeps the `parts` from which it was joined."""

    parts: tuple[str, ...] = ()


def get_parts(text: str) -> tuple[str, ...]:
    """Return the parts of a `Paragraph`, or else `text` alone."""
    return text.parts if isinstance(text, Paragraph) else (text,)


def join_sentences(*sentences: str | None) -> Paragraph:
    """Return a paragraph of those `sentences` that are not empty."""
    parts = tuple(part for sentence in sentences if sentence for part in get_parts(sentence))
    paragraph = Paragraph(" ".join(parts))
    paragraph.parts = parts
    return paragraph


def join_words(items: Iterable[object], joiner: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *first, last = [str(item) for item in items] or [""]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def capitalize_sentence(text: str) -> str:
    """Raise the first letter, unless the word has its own capitals (pH) or is a symbol (µg)."""
    word = text.split(" ", 1)[0]
    if word != word.lower() or not word[:1] < "Ā" or word[:1] in "µß":
        return text
    return text[:1].upper() + text[1:]


def pluralize_noun(noun: str) -> str:
    """Return the regular English plural of `noun`. A user's noun needs `infer_plural`."""
    if noun.endswith(("s", "x", "z", "ch", "sh")):
        return noun + "es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + "s"


def infer_plural(noun: str) -> str:
    """Return the plural of any English noun phrase: `children`, `heads of household`, `MPs`."""
    if noun == "observation" or re.search(r"(?:^| )[^ ]*[A-Z\d][^ ]*$|[^a-z]$|^$", noun):
        # inflect reads a capital as a proper name, and gives "Countrys" and "MPS".
        return pluralize_noun(noun)
    return inflect.engine().plural_noun(noun)


def infer_singular(noun: str) -> str:
    """Return the singular of the plural `noun`, or `noun` if it is a symbol or singular."""
    if not re.fullmatch(r"[a-z-]{3,}(?<![sui])s", noun):
        return noun
    return inflect.engine().singular_noun(noun) or noun


def format_count(count: int, one: str, many: str = "") -> str:
    """`1 house`, `2,930 houses`."""
    return f"{Count(count)} {one if count == 1 else many or pluralize_noun(one)}"
