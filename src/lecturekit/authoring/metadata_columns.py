"""Recognises the columns that record how data was collected, and that a draft must not analyse."""

import re

from lecturekit.authoring.heuristics import is_identifier
from lecturekit.authoring.labels import normalize_name
lazy from lecturekit.data.dataset import Dataset

# What survey platforms and learning management systems add to an export.
_EXPORT_NAME = re.compile(
    r"(?:start|end|recorded|submit|submission|completion|last modified) ?(?:date|time)|timestamp"
    r"|date (?:created|modified|started|submitted|last action)|(?:created|updated|submitted) at"
    r"|duration \(?in seconds\)?|ip ?addr(?:ess)?|(?:response|collector|integration) ?id"
    r"|recipient (?:(?:first|last) name|email)|external (?:data )?reference|custom data(?: \d)?"
    r"|location (?:latitude|longitude|accuracy)|distribution channel|(?:user|start) ?language"
    r"|response type|last ?page|q ?(?:recaptcha|relevant|total ?duration|ballot).*|user agent"
    r"|.*(?:first click|last click|page submit|click count)|last downloaded from this course"
)
# Of those, these can be the measurement in an experiment.
_MEASUREMENT_NAME = re.compile(r"completion ?time|duration \(?in seconds\)?")
# These are ordinary variables, unless the file has columns of the kind above.
_CONTEXTUAL_NAME = re.compile(
    r"(?:(?:response|completion|survey) )?(?:status|progress|finished|completed?)"
    r"|(?:total |survey |interview )?(?:duration|time taken|time spent)(?: ?\(?(?:sec|min|s\b).*)?"
    r"|seed|consent|browser|device|started(?: on)?"
)
_COORDINATE_NAME = re.compile(
    r"\b(?:latitude|longitude|lat|lon|lng|^long$|easting|northing|[xy] ?coord\w*|gps)\b"
    r"|\b(?:start|end|geo|location|pickup|dropoff) long$"
)
_CODE_NAME = re.compile(
    r"\b(?:zip|zip ?code|post ?code|postal code|fips|phone|isbn|uuid|key|psu|stratum|strata)$"
    r"|^(?:caseid|seqn|serial|index|idx|rownames?|unnamed.*|no|nr|#)$"
    r"|^(?:row|obs|observation|case|record|serial|s|sl|sr|roll)\.? ?(?:no|nr|num|number|#)?$"
    r"|\b(?:id|roll|candidate|matric\w*|registration|reg|seat|ticket|account|order|invoice)"
    r" (?:no|nr|num|number|#)$|\b(?:timestamp|epoch|unix time)\b|(?<!to )\bdate$"
)
_WEIGHT_NAME = re.compile(r"(?:.* )?(?:weights?|wt|wgt|wght)(?: ?\d+)?")
_SURVEY_WEIGHT_NAME = re.compile(
    r"(?:survey|sample|sampling|design|person|household|pop\w*|post.?strat\w*|rak\w+|p) ?"
    r"(?:weights?|wt|wgt)|(?:final|fnl)(?:wt|wgt)|wtss\w*|wt(?:int|mec)\w+|[a-z]*wght|anweight"
    r"|perwt|hhwt|w fstuwt"
)
# A sequence under such a name is a designed predictor or a time, not a row number.
_SEQUENCE_NAME = re.compile(
    r"\b(?:[xyt]|(?:year|month|week|day|hour|minute)s?|time|age|dose|trial|round|period|size)\b"
)


def list_export_columns(dataset: Dataset) -> list[str]:
    """Return the columns that a survey platform added, including unreadable ones."""
    words = {name: normalize_name(name) for name in [*dataset.columns, *dataset.column_errors]}
    added = [name for name in words if _EXPORT_NAME.fullmatch(words[name])]
    # A start date and an end date alone may be the subject of the data.
    is_conclusive = any(
        not re.fullmatch(r"(?:start|end) ?(?:date|time)|timestamp|response type", words[name])
        and not _is_measurement(dataset, name)
        for name in added
    )
    if not (is_conclusive or (added and {"progress", "finished"} & set(words.values()))):
        return []
    return [name for name in words if name in added or _CONTEXTUAL_NAME.fullmatch(words[name])]


def list_metadata_columns(dataset: Dataset) -> set[str]:
    """Return the identifiers, row numbers, coordinates, weights and export columns."""
    names = set(list_export_columns(dataset))
    words = {name: normalize_name(name) for name in dataset.columns}
    if any(_is_survey_marker(text) for text in words.values()):
        names |= {name for name in words if _CONTEXTUAL_NAME.fullmatch(words[name])}
        # A survey that asks for body weight asks for height too, or gives a unit.
        if not any("height" in text for text in words.values()):
            weights = (name for name in words if _WEIGHT_NAME.fullmatch(words[name]))
            names |= {name for name in weights if not dataset[name].unit.name}
    return names | {name for name in words if _is_metadata(dataset, name, words[name])}


def _is_measurement(dataset: Dataset, name: str) -> bool:
    is_number = name in dataset.columns and dataset[name].type == "number"
    return is_number and bool(_MEASUREMENT_NAME.fullmatch(normalize_name(name)))


def _is_survey_marker(words: str) -> bool:
    return bool(re.fullmatch(r"q ?\d+\w?|respondent.*|progress|timestamp", words))


def _is_metadata(dataset: Dataset, name: str, words: str) -> bool:
    column, values = dataset[name], dataset.frame[name].dropna()
    # A "student" column with two values is a yes or a no.
    if is_identifier(name) and (column.type == "number" or 2 * values.nunique() > len(values)):
        return True
    if column.type != "number" or values.empty:
        return False
    if any(each.search(words) for each in (_COORDINATE_NAME, _CODE_NAME)):
        return True
    if _SURVEY_WEIGHT_NAME.fullmatch(words) or _EXPORT_NAME.fullmatch(words):
        return not _is_measurement(dataset, name)
    if column.unit.name:
        return False
    if _WEIGHT_NAME.fullmatch(words):
        # Survey weights are scaled to a mean of 1.
        return bool(abs(values.mean() - 1) < 0.15 and values.min() >= 0)
    if len(values) < 5 or _SEQUENCE_NAME.search(words) or (values % 1 != 0).any():
        return False
    # A filter leaves gaps among row numbers, and a sort changes their order.
    is_ascending = values.is_monotonic_increasing and name == next(iter(dataset.columns))
    is_dense = values.max() - values.min() < len(values) * (2 if is_ascending else 1)
    return bool(is_dense and values.is_unique)
