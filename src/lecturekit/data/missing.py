"""Which cells mean that a value is missing."""

import re
from collections.abc import Collection

from lecturekit.data.limits import MAX_LEVELS
from lecturekit.data.table import Cells, format_quoted_list
from lecturekit.results.words import format_count

_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
_WORDS = ["NA", "N/A", "N.A.", "NaN", "NaT", "<NA>", "NULL", "missing", "\\N"]
_SIGNS = [".", "..", "...", "-", "--", "–", "—", "?"]
# "None" is absent: among numbers, it may as well mean 0.
MARKERS = frozenset(
    spelling
    for marker in _SPREADSHEET_ERRORS + _WORDS + _SIGNS
    for spelling in (marker, marker.lower(), marker.upper(), marker.title())
)
_ALWAYS_MISSING = {"NaN", "nan", "<NA>", "\\N", *_SPREADSHEET_ERRORS}
NO_ANSWER = re.compile(
    r"refus(?:ed|al|es? to|e$)|(?:do ?n.?t|do not|does ?n.?t|does not) (?:know|recall|remember)"
    r"|no (?:answer|response|reply|opinion|data|information)|(?:prefer|rather) not|non-?response"
    r"|not (?:applicable|answered|asked|stated|ascertain|available|reported|recorded|known|given"
    r"|specified|measured|collected|interviewed|administered|in universe)|does ?n.?t apply"
    r"|inapplicable|declined to|can(?:no|.)?t (?:say|choose|remember|recall)|legitimate skip"
    r"|(?:^|\b(?:system|user|item|value|data|or)\b.|[/(] ?)missing(?! [a-z]+(?:th|s)$)|valid skip"
    r"|^[\d\W]*(?:n[/.]?a|dk|dk ?[/,]? ?(?:na|rf|ref)|iap|nap|niu|proxy(?: \w+)?|unknown|declined"
    r"|skip(?:ped)?(?: on web)?|blank|invalid|uncodeable)\W*$"
    r"|keine angabe|wei(?:ß|ss) nicht|verweigert|ne sai[st] pas|sans réponse"
    r"|no (?:sabe|contesta|responde)|não (?:sabe|respondeu)|non (?:sa|risponde)$|weet niet",
    re.IGNORECASE,
)


def list_markers(cells: Cells) -> list[str]:
    """Return the standard missing-value markers that occur in `cells`."""
    return cells.texts.find(MARKERS)


def list_missing_categories(
    cells: Cells, among_numbers: Collection[str], has_blanks: bool
) -> list[str]:
    """Return the markers in `cells` that are missing: those in `among_numbers`, and R's NA.

    NA remains a category among codes such as EU, beside other markers, or if `has_blanks`.
    """
    if not (found := list_markers(cells)):
        return []
    others = list(cells.texts[~cells.texts.isin(found)][:MAX_LEVELS])
    missing = [text for text in found if text in _ALWAYS_MISSING or text in among_numbers]
    if "-" in missing and "+" in others:
        missing.remove("-")
    if "NA" in found:
        codes = sum(bool(re.fullmatch("[A-Z]{2,5}", text)) for text in others)
        if 2 * codes > len(others) and not {"YES", "TRUE", "FALSE", "MALE"} & set(others):
            return [text for text in missing if text != "NA"]
        if "NA" not in missing and not has_blanks and len(found) == 1:
            missing.append("NA")
    return missing


def format_missing_warning(cells: Cells, markers: list[str]) -> str:
    """Return the warning that `markers` were read as missing."""
    count = format_count(cells.count_rows(markers), "cell")
    return f'Column "{cells.name}": read {format_quoted_list(markers)} as missing ({count}).'
