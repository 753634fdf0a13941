"""Infers what a column holds from its header, which is a list of words from `split_words`."""

from itertools import takewhile

from lecturekit.data.privacy import vocabulary

_IDENTIFIER_WORDS = vocabulary.IDENTIFIER_HEADERS | vocabulary.PERSONAL_HEADERS
_GROUP_SUFFIXES = vocabulary.IDENTIFIER_HEADERS | vocabulary.NUMBER_SUFFIXES


def is_group_header(header: list[str]) -> bool:
    """Return whether `header` names a group, as "Country of birth" and "Name of school" do."""
    if is_name_header(header) or not vocabulary.COMMENT_HEADERS.isdisjoint(header):
        return False
    if header and header[0] in vocabulary.IDENTIFIER_HEADERS:
        header = [word for word in header if word not in vocabulary.PREPOSITIONS]
    nouns = [word for word in _get_subject(header) if word not in _GROUP_SUFFIXES]
    if not vocabulary.CHOICE_WORDS.isdisjoint(header):
        nouns = header[-1:]
    return 0 < len(nouns) <= 3 and _is_listed(nouns[-1], vocabulary.GROUP_HEADERS)


def is_name_header(header: list[str]) -> bool:
    """Return whether `header` asks for a name or a contact, other than that of a group."""
    for index, word in enumerate(header):
        if word in vocabulary.IDENTIFIER_HEADERS:
            # "species name", "name of the species"
            owner = header[max(index - 1, 0) : index]
            if header[index + 1 : index + 2] in (["of"], ["de"], ["del"], ["du"], ["des"]):
                owner = _get_subject(header[index + 2 :])[-1:]
            if not any(_is_listed(noun, vocabulary.GROUP_HEADERS) for noun in owner):
                return True
    return not vocabulary.PERSONAL_HEADERS.isdisjoint(header[-1:] + _get_subject(header)[-1:])


def is_person_header(header: list[str]) -> bool:
    """Return whether `header` names people, as "Lab partners" and "Graded by" do."""
    if not header or not vocabulary.CHOICE_WORDS.isdisjoint(header):
        return False
    nouns = [word for word in _get_subject(header) if word not in vocabulary.NUMBER_SUFFIXES]
    return header[-1] == "by" or any(_is_listed(n, vocabulary.PERSON_HEADERS) for n in nouns[-1:])


def is_identifying_number_header(header: list[str]) -> bool:
    """Return whether whole numbers under `header` identify people, and do not count them."""
    nouns = [word for word in header if word not in vocabulary.NUMBER_SUFFIXES]
    # "Letters in your name" is a count.
    if not nouns or not vocabulary.PREPOSITIONS.isdisjoint(header) or is_group_header(header):
        return False
    if nouns[-1] in _IDENTIFIER_WORDS:
        return True
    # Above numbers, these abbreviate elevation and air temperature, unless "no." follows.
    if nouns[-1] in vocabulary.PERSON_HEADERS and header not in (["elev"], ["ta"]):
        return len(nouns) == 1 or nouns[0] in vocabulary.IDENTIFIER_HEADERS
    return nouns != header and nouns[0] in vocabulary.PERSONAL_HEADERS | vocabulary.REGISTER_HEADERS


def _get_subject(header: list[str]) -> list[str]:
    """The words before the first preposition: "feedback" in "feedback on module"."""
    return list(takewhile(lambda word: word not in vocabulary.PREPOSITIONS, header))


def _is_listed(word: str, nouns: frozenset[str]) -> bool:
    return not nouns.isdisjoint({word, word.removesuffix("s"), word.removesuffix("ies") + "y"})
