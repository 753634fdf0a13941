"""Turns a column's header into a label and a unit for sentences."""

import re

lazy from lecturekit.data.headers import normalize_unit

_QUESTION = re.compile(
    r".*\?|(?:I|My|Please|Rate|How|What|Which|Do you|To what|On a scale) \S+ \w", re.DOTALL
)
_QUESTION_NUMBER = re.compile(r"^Q?\d+[a-z]?[.):] +")
# A form repeats the question in each heading, with the item after it.
_ITEM = re.compile(r'(?P<stem>.+?)(?: \[|:? ["“]|[?.:] - |: |\? )(?P<item>[^\W\d].+?)\.?[\]"”]?')
_LABELS_BY_QUESTION = {"how old are you": "age", "how tall are you": "height"}
_FUNCTION_WORDS = ("of", "to", "in", "on", "at", "by", "per", "no", "id", "is")


def derive_label(name: str) -> str:
    """Return "sale price" for `Sale_Price`, `salePrice` or `SALE.PRICE`; `BMI` and `pH` stay."""
    spaced = re.sub(r"_+|(?<=[^\W\d])\.(?=\w)|(?<=[a-z]{2})(?=[A-Z])", " ", name)
    words = spaced.split()
    is_upper_case = name.isupper() and max(map(len, words), default=0) > 4
    # In a sentence, a later capital belongs to a name.
    is_sentence = " " in name and any(w.islower() and w not in _FUNCTION_WORDS for w in words)
    lowered = [
        word.lower()
        if is_upper_case or (_is_capitalised(word) and not (index and is_sentence))
        else word
        for index, word in enumerate(words)
    ]
    return " ".join(lowered) or name


def _is_capitalised(word: str) -> bool:
    return len(word) > 1 and (word.istitle() or (word[1:].islower() and word[1].isalpha()))


def is_question(heading: str) -> bool:
    """Return whether `heading` is worded as a survey question."""
    return bool(_QUESTION.match(_QUESTION_NUMBER.sub("", heading)))


def draft_label(heading: str) -> str:
    """Return a noun phrase for `heading`, which in a questionnaire may be a whole sentence."""
    question = _QUESTION_NUMBER.sub("", heading)
    if match := _ITEM.fullmatch(question):
        if re.search(r"(?i)\bagree", match["stem"]):
            return f"agreement with {_quote_text(match['item'])}"
        if question.endswith("]") and is_question(question):
            return f"answer for {_quote_text(match['item'])}"
    if not is_question(question):
        return derive_label(heading)
    if match := re.fullmatch(r"What(?: is|['’]s| was) your ((?:[\w-]+ ){0,3}[\w-]+)\??", question):
        return match[1]
    return (
        _LABELS_BY_QUESTION.get(question.lower().rstrip("? "))
        or f"answer to {_quote_text(question)}"
    )


def _quote_text(text: str) -> str:
    return "“" + re.sub(r'["“]([^"”]*)["”]', r"‘\1’", text) + "”"


def find_question_unit(heading: str) -> str:
    """Return the unit in a `heading` such as "How many hours do you sleep?", if it has one."""
    match = re.search(r"(?i)\bhow many (\w+s)\b", heading)
    return normalize_unit(match[1]) if match else ""


def normalize_name(name: str) -> str:
    """Return the column `name` as lower-case words, for matching."""
    return derive_label(name).lower().rstrip(".")
