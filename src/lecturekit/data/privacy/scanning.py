"""Finds a data set's masked values in text that the lecturer's own code produced."""

import re
from collections.abc import Iterable, Iterator

from lecturekit.data.dataset import Dataset
from lecturekit.data.privacy.detection import EMAIL_ADDRESS
from lecturekit.data.privacy.vocabulary import COMMON_WORDS, split_words
from lecturekit.data.table import format_cell_text

# This many consecutive words of a comment count as a quotation of it.
_PHRASE_LENGTH = 4
_MIN_DIGITS = 5
_TOKEN = re.compile(r"\d+\.\d*[1-9]\d*|[^\W_]+")

type _Phrase = tuple[str, ...]


def find_masked_value(dataset: Dataset, texts: dict[str, list[str]]) -> tuple[str, str, str] | None:
    """Search `texts`, which are grouped by key, for a value of a masked column of `dataset`.

    Return the key, the column's name and the matching text, or None. Part of a name or comment
    matches too. Common words and short numbers do not, since any output may hold them.
    """
    masked_names = [name for name, variable in dataset.columns.items() if variable.masked]
    if not masked_names:
        return None
    # Each maps to the key of the text that holds it.
    phrases: dict[_Phrase, str] = {}
    words: dict[str, str] = {}
    for key, group in texts.items():
        for text in set(group):
            tokens = _TOKEN.findall(text)
            words |= dict.fromkeys(tokens, key)
            # The empty string marks a phrase that is a whole text.
            phrases[("", *_normalize_tokens(tokens))] = key
            for length in range(1, _PHRASE_LENGTH + 1):
                phrases |= dict.fromkeys(_list_phrases(_normalize_tokens(tokens), length), key)
    public_words = COMMON_WORDS.union(*map(split_words, _list_public_texts(dataset)))
    for name in masked_names:
        for value in map(format_cell_text, dataset.frame[name].dropna().unique().tolist()):
            for phrase in _list_value_phrases(value):
                if phrase in phrases and any(_is_distinctive(w, public_words) for w in phrase):
                    return phrases[phrase], name, " ".join(phrase).strip()
            for word in _list_name_parts(value):
                if word in words and _is_distinctive(word, public_words):
                    return words[word], name, word
    return None


def _normalize_tokens(tokens: Iterable[str]) -> _Phrase:
    return tuple(token.casefold().lstrip("0") or token for token in tokens)


def _list_phrases(tokens: _Phrase, length: int) -> Iterator[_Phrase]:
    return (tokens[start : start + length] for start in range(len(tokens) - length + 1))


def _list_public_texts(dataset: Dataset) -> Iterator[str]:
    yield from (dataset.about.title, dataset.about.row, dataset.about.rows)
    for variable in dataset.columns.values():
        yield from (variable.name, variable.label)
        if not variable.masked:
            yield from (*variable.levels, *variable.levels.values())


def _list_value_phrases(value: str) -> Iterator[_Phrase]:
    tokens = _normalize_tokens(_TOKEN.findall(value))
    yield ("", *tokens)
    # An ordinary word inside a sentence is more likely the lecturer's own.
    if len(tokens) > 1 or not value.isalpha() or not (value.islower() or value.istitle()):
        yield from _list_phrases(tokens, min(len(tokens), _PHRASE_LENGTH))
    if address := EMAIL_ADDRESS.match(value):
        yield _normalize_tokens(_TOKEN.findall(address[1]))[:_PHRASE_LENGTH]


def _list_name_parts(value: str) -> Iterator[str]:
    """The capitalised words of a name, as they may be spelt in a sentence."""
    tokens = _TOKEN.findall(value)
    if 0 < len(tokens) <= _PHRASE_LENGTH and tokens[0][0].isupper() and tokens[-1][0].isupper():
        for token in tokens:
            if token[0].isupper() and len(token) > 2:
                yield from (token, token.upper())
                # Short names and one-word comments are often ordinary words too.
                if len(tokens) > 1 and len(token) > 6:
                    yield token.lower()


def _is_distinctive(word: str, public_words: frozenset[str]) -> bool:
    if word.isdigit():
        return len(word) >= _MIN_DIGITS and not word.endswith("000")
    if word.isalpha():
        return len(word) > 1 and not public_words.issuperset(split_words(word.casefold()))
    return len(word) > 2
