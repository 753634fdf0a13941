"""Infers whether a column holds identifiers or free text. A doubtful column counts as one."""

import math
import re

import numpy as np
import pandas as pd

from lecturekit.data.missing import NO_ANSWER
from lecturekit.data.privacy import header_rules, vocabulary
from lecturekit.data.privacy.vocabulary import split_words
from lecturekit.data.scales import find_known_order
from lecturekit.results.metadata import Variable

EMAIL_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]+)@[\w-]+\.\w")
# A student number, a phone number, an IP address or a handle.
_PERSONAL_CODE = re.compile(
    r"[A-Za-z]{0,4}[-/]?\d{5,}[A-Za-z]?|[+(0][\d ()./-]{8,}\d|\d{1,3}(\.\d{1,3}){3}|@\w+"
)
_BIRTH_DATE_HEADER = re.compile(r"\b(dob|date of birth|birth ?date|geburtsdatum)\b")
_ASIDE = re.compile(r"(?<=\w)\s*[(\[].*")
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_SAMPLE_SIZE = 2000
_MAX_TEXT_ROWS = 50_000
# Below this many distinct values, counts alone cannot tell individuals from groups.
_MIN_INDIVIDUALS = 6
_MAX_UNNAMED_GROUPS = 30


def is_sensitive(variable: Variable, frame: pd.DataFrame, row_noun: str) -> bool:
    """Return whether a column looks like identifiers or free text.

    Args:
        variable: The column.
        frame: The data set, whose other columns show whether its rows are people.
        row_noun: What the config says that one row is.
    """
    headers = _split_headers(variable)
    values = frame[variable.name]
    if variable.type == "number":
        return not variable.unit.name and _is_identifying_number(headers, values.to_numpy())
    if variable.type == "ordinal" or not values.count():
        return False
    if variable.type == "date":
        return any(_BIRTH_DATE_HEADER.search(" ".join(header)) for header in headers)
    is_group = any(map(header_rules.is_group_header, headers))
    is_text = variable.type == "text" and not is_group
    # Such text is sensitive unless it is from a known list, which its first rows show.
    counts = (values.dropna().head(_MAX_TEXT_ROWS) if is_text else values).value_counts()
    counts = counts[counts > 0]
    levels = [str(level) for level in counts.index[:_SAMPLE_SIZE]]
    if any(map(EMAIL_ADDRESS.search, levels)):
        return True
    if _has_country_names(levels):
        return False
    if all(map(_is_fixed_answer, levels)) or find_known_order(
        level for level in levels if not NO_ANSWER.search(level)
    ):
        return False
    if is_text or any(map(header_rules.is_name_header, headers)) or _has_given_names(levels):
        return True
    # "Patient" may head inpatient and outpatient.
    has_many_values = len(counts) >= 4 or counts.iloc[0] <= 2 * len(counts) - 2
    if has_many_values and any(map(header_rules.is_person_header, headers)):
        return True
    if is_group:
        if counts.iloc[0] > 1:
            return _has_written_answer(counts, min_word_count=6)
        # A table of survey items has a sentence in each row too.
        is_item = not vocabulary.ITEM_HEADERS.isdisjoint(headers[0])
        return not is_item and bool(np.median([*map(_count_words, levels)]) >= 6)
    return (
        _is_free_text(headers, counts)
        or _has_repeated_comments(counts, len(frame))
        or _has_identifier_format(levels, is_unique=counts.iloc[0] == 1)
        or _has_individual_counts(headers, counts, frame, variable.name)
        or (is_ambiguous(variable, frame) and _has_person_rows(frame, variable.name, row_noun))
    )


def is_ambiguous(variable: Variable, frame: pd.DataFrame) -> bool:
    """Return whether `variable` has a few unknown words, each in one row of `frame`.

    Under a header that names no group, such words may be people as well as groups.
    """
    if variable.type != "category":
        return False
    return (
        1 < frame[variable.name].count() < _MIN_INDIVIDUALS
        and (values := frame[variable.name].dropna()).is_unique
        and any(len(value) > 2 and not _is_fixed_answer(value) for value in values)
        and not any(map(header_rules.is_group_header, _split_headers(variable)))
        and not _is_frequency_table(frame)
    )


def _split_headers(variable: Variable) -> list[list[str]]:
    """The name and the label, with and without an aside such as "(optional)"."""
    texts = (variable.name, variable.label)
    return [split_words(form) for text in texts for form in (text, _ASIDE.sub("", text))]


def _has_person_rows(frame: pd.DataFrame, name: str, row_noun: str) -> bool:
    others = [split_words(str(other)) for other in frame if other != name]
    return header_rules.is_person_header(split_words(row_noun)) or any(
        header_rules.is_name_header(header)
        or header_rules.is_identifying_number_header(header)
        or (
            not vocabulary.GRADEBOOK_HEADERS.isdisjoint(header)
            and vocabulary.SUMMARY_HEADERS.isdisjoint(header)
        )
        for header in others
    )


def _is_frequency_table(frame: pd.DataFrame) -> bool:
    return any(" ".join(split_words(str(name))) in vocabulary.FREQUENCY_HEADERS for name in frame)


def _is_fixed_answer(level: str) -> bool:
    words = split_words(level)
    is_known = all(len(word) == 1 or word in vocabulary.CATEGORY_WORDS for word in words)
    return bool(words) and is_known and level.isascii() and not re.search(r"\d", level)


def _is_identifying_number(headers: list[list[str]], values: np.ndarray) -> bool:
    if any((part > np.floor(part)).any() for part in (values[:_SAMPLE_SIZE], values)):
        return False
    if np.isnan(values.min(initial=0)):
        values = values[~np.isnan(values)]
    if not len(values) or (minimum := values.min()) < 0:
        return False
    maximum = values.max()
    words = {word for header in headers for word in header}
    # Ratings and 0/1 flags have headers such as "tutor" and "email".
    is_rating = maximum <= 10 and not 2 < len(values) == len(set(values[:_SAMPLE_SIZE]))
    if not is_rating and any(map(header_rules.is_identifying_number_header, headers)):
        return True
    digit_count = len(f"{minimum:.0f}")
    if (
        not 5 <= digit_count <= 12
        or digit_count != len(f"{maximum:.0f}")
        or words & (vocabulary.QUANTITY_HEADERS | vocabulary.FREQUENCY_HEADERS)
        or len(distinct := np.unique(values)) < 3
        or np.mean(distinct % 10 == 0) > 0.5
    ):
        return False
    is_narrow = maximum < 1.1 * minimum
    return bool(is_narrow or digit_count >= (6 if words <= vocabulary.PLACEHOLDER_HEADERS else 7))


def _has_country_names(levels: list[str]) -> bool:
    country_count = sum("".join(split_words(level)) in vocabulary.COUNTRIES for level in levels)
    return country_count >= min(20, max(3, len(levels) / 2))


def _has_given_names(levels: list[str]) -> bool:
    name_count = sum(
        len(words) <= 4
        and not vocabulary.GIVEN_NAMES.isdisjoint(words)
        and words[0] not in vocabulary.PLACE_PREFIXES
        for words in map(split_words, levels)
    )
    return name_count >= max(2, len(levels) / 3)


def _count_words(text: str) -> int:
    return len(text.split()) + len(_IDEOGRAPH.findall(text)) // 2


def _select_rare_values(counts: pd.Series[int]) -> list[str]:
    """The values that one individual gave: long-format data repeats each on every occasion."""
    occasion_count = math.gcd(*counts.tolist()) if counts.nunique() > 1 else 1
    rare = counts.index[counts <= (occasion_count if occasion_count <= 4 else 1)][:_SAMPLE_SIZE]
    return [str(value) for value in rare if not NO_ANSWER.fullmatch(value)]


def _has_written_answer(counts: pd.Series[int], min_word_count: int) -> bool:
    return any(
        _count_words(value) >= min_word_count and not _is_standard_refusal(value)
        for value in _select_rare_values(counts)
    )


def _is_standard_refusal(value: str) -> bool:
    return bool(NO_ANSWER.search(value)) and _count_words(value) <= 5


def _is_free_text(headers: list[list[str]], counts: pd.Series[int]) -> bool:
    words = {word for header in headers for word in header}
    if words & vocabulary.COMMENT_HEADERS:
        return True
    answer_counts = counts[
        [not set(split_words(v)) <= vocabulary.NON_ANSWERS for v in counts.index]
    ]
    rare = [value for value in _select_rare_values(counts) if value in answer_counts.index]
    if rare and words & vocabulary.ANSWER_HEADERS:
        return True
    if counts.index[0] not in answer_counts.index and counts.iloc[0] > 1:
        # Most said "none". The rest are comments, unless they are a few short, repeated answers.
        is_varied = 2 * len(rare) > len(answer_counts) and not all(map(_is_fixed_answer, rare))
        if is_varied or sum(_count_words(value) >= 4 for value in answer_counts.index) >= 2:
            return True
    phrase_count = sum(_count_words(value) >= 3 for value in rare)
    return phrase_count >= 3 or _has_written_answer(counts, min_word_count=5)


def _has_repeated_comments(counts: pd.Series[int], row_count: int) -> bool:
    """Whether sentences repeat as comments do in long format: in few rows, or among blanks."""
    sentence_counts = counts[
        [_count_words(value) >= 5 and not _is_standard_refusal(value) for value in counts.index]
    ]
    answer_count = sum(
        count
        for value, count in counts.items()
        if not set(split_words(str(value))) <= vocabulary.NON_ANSWERS
    )
    if len(sentence_counts) and 2 * answer_count <= row_count:
        return True
    return bool((sentence_counts <= 4).sum() >= 3)


def _has_identifier_format(levels: list[str], *, is_unique: bool) -> bool:
    def is_full_name(level: str) -> bool:
        parts = level.split()
        return (
            2 <= len(parts) <= 4
            and all(part[0].isupper() and len(part) > 1 for part in (parts[0], parts[-1]))
            and vocabulary.CATEGORY_WORDS.isdisjoint(split_words(level))
        )

    code_count = sum(bool(_PERSONAL_CODE.fullmatch(level)) for level in levels)
    name_count = sum(map(is_full_name, levels))
    min_name_count = max(3 if is_unique else 4, 0.75 * len(levels))
    return code_count >= max(2, len(levels) / 2) or name_count >= min_name_count


def _has_individual_counts(
    headers: list[list[str]], counts: pd.Series[int], frame: pd.DataFrame, name: str
) -> bool:
    """Whether the values are many and each has few rows, or one row for each occasion."""
    distinct_count, max_count = len(counts), int(counts.iloc[0])
    if distinct_count < _MIN_INDIVIDUALS:
        is_unnamed = all(set(header) <= vocabulary.PLACEHOLDER_HEADERS for header in headers)
        is_worded = all(len(level) > 2 for level in counts.index)
        return is_unnamed and is_worded and max_count == 1 and distinct_count > 2
    if distinct_count > _MAX_UNNAMED_GROUPS:
        return True
    if _is_frequency_table(frame):
        return False
    if 3 * distinct_count >= 2 * counts.sum() or distinct_count >= max(12, 2 * counts.median()):
        return True
    if (counts == max_count).mean() < 0.5:
        return False
    return max_count < distinct_count or any(
        frame[other].nunique() == max_count and not frame.duplicated([name, other]).any()
        for other in frame
        if other != name
    )
