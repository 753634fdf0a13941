"""Infers what a row is, and which columns identify individuals or code groups."""

import re

from lecturekit.authoring.labels import is_question, normalize_name
lazy from lecturekit.data.dataset import Dataset

_INDIVIDUALS = (
    "student|pupil|child|participant|subject|subj|patient|person|respondent|user|customer|employee"
    "|household|player|athlete|volunteer|individual|animal|mouse|rat|chick|plant|tree"
)
_ID = re.compile(r"\b(?:id|[psu]id|identifier|e[ -]?mail(?: address)?|username)$|^id\b")
_ENTITY_NAME = re.compile(
    r"(country|state|county|city|town|region|district|school|hospital|company|firm|team|car|film"
    r"|movie|book|song|product|store|house|site|breed)(?: name)?"
)
_INDIVIDUAL_NAME = re.compile(
    rf"(?P<noun>{_INDIVIDUALS}) ?(?:id|no|nr|num|number|code|name|#)?|(?:full |first |last )?name"
)
_CODED = re.compile(r"(?:group|class|section|region|site|condition|treatment|sex|gender)(?: code)?")
_OCCASION = re.compile(r"\b(?:year|month|week|day|time|date|wave|visit|trial|item|question|age)\b")


def is_identifier(name: str) -> bool:
    """Return whether the column name suggests an identifier."""
    words = normalize_name(name)
    return bool(_ID.search(words) or _INDIVIDUAL_NAME.fullmatch(words))


def infer_row_noun(dataset: Dataset, *, is_repeated: bool) -> str:
    """Return the noun for a row, from a column such as "Student ID" whose values are unique."""
    is_survey = sum(map(is_question, dataset.columns)) > 1
    if is_repeated:
        return "response" if is_survey else "measurement"
    for name in dataset.columns:
        match = _INDIVIDUAL_NAME.fullmatch(normalize_name(name))
        if match and match["noun"] and match["noun"] != "subj" and dataset.frame[name].is_unique:
            return match["noun"]
    for name, column in dataset.columns.items():
        match = _ENTITY_NAME.fullmatch(normalize_name(name))
        if match and column.type != "number" and dataset.frame[name].is_unique:
            return match[1]
    return "respondent" if is_survey else "observation"


def find_repeating_id(dataset: Dataset) -> str | None:
    """Return the column that identifies individuals, if they have several rows each."""
    names = [name for name in dataset.columns if _is_repeating_id(dataset, name)]
    return max(names, key=lambda n: (is_identifier(n), dataset.frame[n].nunique()), default=None)


def _is_repeating_id(dataset: Dataset, name: str) -> bool:
    values, column, words = dataset.frame[name].dropna(), dataset[name], normalize_name(name)
    counts = values.value_counts()
    if column.type == "date" or not 3 <= len(counts) <= 0.9 * len(values):
        return False
    if column.type == "number" and (values % 1 != 0).any():
        return False
    # Different people often share one part of a name.
    if re.fullmatch(r"(?:first|last|given|family|sur|fore) ?name", words):
        return False
    if _ID.search(words):
        # A handful of values with many rows each, as in `class_id`, are groups.
        return bool(re.search(_INDIVIDUALS, words)) or len(counts) >= min(15, counts.median())
    if _INDIVIDUAL_NAME.fullmatch(words):
        # "Subject" may be maths or history, and two people may share a name.
        is_alphabetic = column.type != "number" and not any(
            re.search(r"\d", v) for v in counts.index
        )
        if words == "subject" and is_alphabetic and len(counts) < counts.median():
            return False
        return len(counts) >= 4 and counts.median() >= 2
    # Whatever its name, each of many values has exactly one row for each level of another column.
    if len(counts) < 8 or counts.min() != counts.max():
        return False
    is_numbered = column.type != "number" or (values.min(), values.max()) == (1, len(counts))
    return (
        is_numbered
        and not _OCCASION.search(words)
        and any(
            other.nunique() == counts.max() and not dataset.frame.duplicated([name, key]).any()
            for key, other in dataset.frame.items()
            if key != name
            and (counts.max() < len(counts) or _OCCASION.search(normalize_name(str(key))))
        )
    )


def list_small_integers(dataset: Dataset, name: str) -> list[str]:
    """Return the values of column `name`, if they are few enough to be codes or ratings."""
    if dataset[name].type != "number" or dataset[name].unit.name:
        return []
    values = dataset.frame[name].dropna()
    if not 2 <= values.nunique() <= min(7, len(values) // 2) or not values.isin(range(11)).all():
        return []
    return [f"{value:.0f}" for value in sorted(values.unique())]


def is_group_name(name: str) -> bool:
    """Return whether the column `name` suggests that its numbers are codes for groups."""
    return bool(_CODED.fullmatch(normalize_name(name)))
