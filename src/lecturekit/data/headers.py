"""Parses a column's name: `Height (cm)` is a label and a unit."""

import re

from lecturekit.results.words import infer_singular

_SINGULAR = {
    f"{one}s": one
    for one in (
        *("year", "month", "week", "day", "hour", "minute", "second", "millisecond"),
        *("point", "mark", "dollar", "euro", "pound", "ounce", "gram", "kilogram", "tonne"),
        *("metre", "meter", "centimetre", "millimetre", "kilometre", "mile", "acre", "hectare"),
        *("litre", "liter", "carat", "calorie", "degree", "cup", "step", "square metre"),
    )
} | {"inches": "inch", "feet": "foot", "square feet": "square foot"}
_IRREGULAR = {"people": "person", "children": "child", "women": "woman", "men": "man"}
_MULTIPLE = re.compile(r"(hundred|thousand|million|billion|trillion)(?:s of)? (.+)")
_HEAD = re.compile(r"(.*?)((?:(?:^| )(?:per|of|at|in|an?|for|from|since|above|below) |/).*|)", re.S)
_ABBREVIATIONS = {"hrs": "hours", "hr": "hours", "h": "hours", "yrs": "years", "yr": "years"}
_ABBREVIATIONS |= {"min": "minutes", "mins": "minutes", "sec": "seconds", "secs": "seconds"}
_ABBREVIATIONS |= {"in": "inches", "sqft": "square feet", "sq ft": "square feet", "pts": "points"}
_ABBREVIATIONS |= {"pct": "%", "percent": "%", "usd": "$", "gbp": "£", "eur": "€"}
_SYMBOL = (
    r"(?:[kcdmµμnM]?(?:m|g|s|[lL]|mol|W|Wh|J|Hz|Pa|V)|ha|t|ft|mi|lbs?|oz|k?cal|mmHg|bpm|mph|mpg"
    r"|kph|rpm|hp|ppm|ppb|dB|[KMGT]B|[°º] ?[CF]?|%|‰|(?:US|CA|AU|NZ)?\$|[£€¥₹₩]|CHF)[²³23]?"
)
_BRACKETED = re.compile(r"(.+?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
# Only suffixes that are seldom anything else: `age_min` may be a minimum.
_SUFFIXED = re.compile(r"(.+?)(?:[_ ]in)?[_ ](cm|mm|km|kg|mg|ml|ms|lbs|usd|gbp|eur|pct|sqft|%)")


def get_singular_unit(unit: str) -> str:
    """Return the singular of `unit`, or an empty string if it does not inflect."""
    if match := _MULTIPLE.fullmatch(unit):
        return f"{match[1]} {match[2]}"
    head, qualifier = _HEAD.fullmatch(unit).groups()  # type: ignore[union-attr]
    words = head.split(" ")
    # The last plural is the noun: "square miles", but "degrees Celsius".
    for index, word in reversed(list(enumerate(words))):
        singular = _SINGULAR.get(word) or _IRREGULAR.get(word) or infer_singular(word)
        if singular != word:
            return " ".join([*words[:index], singular, *words[index + 1 :]]) + qualifier
    return ""


def split_label_and_unit(heading: str) -> tuple[str, str]:
    """Return the label and the unit in `heading`. `Rating (1-5)` has no unit."""
    if match := _BRACKETED.fullmatch(heading) or _SUFFIXED.fullmatch(heading):
        return (match[1], unit) if (unit := normalize_unit(match[2])) else (heading, "")
    return heading, ""


def normalize_unit(text: str) -> str:
    """Return the unit `text` as a handout writes it, or an empty string if it is no unit."""
    unit = _ABBREVIATIONS.get(text.lower(), text)
    if unit.lower() in _SINGULAR:
        return unit.lower()
    return unit if re.fullmatch(_SYMBOL, unit) or _is_rate(unit) else ""


def _is_rate(unit: str) -> bool:
    numerator, *denominators = re.split("/| per ", unit)
    known = [*_SINGULAR, *_SINGULAR.values(), *_ABBREVIATIONS, "night"]
    return bool(denominators) and all(
        p in known or re.fullmatch(_SYMBOL, p) for p in [numerator, *denominators]
    )


def split_camel_case(name: str) -> str:
    """Return `name` in lower case, with a space between the words of `bodyTemp`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()


def is_year_name(*names: str) -> bool:
    """Return whether any of `names` suggests a calendar year."""
    pattern = r"year(?!s|ly)|(?<![a-z])(?:yr|yob|jahr|année|año|cohort|season)(?![a-z])"
    return any(re.search(pattern, name, re.IGNORECASE) for name in names)


def is_date_name(name: str) -> bool:
    """Return whether `name` suggests a date, as `start_date` does and `Sales to date` does not."""
    return bool(re.search(r"(?i)(?<![a-z])(?<!to.)(date|dob|timestamp)(?![a-z])", name))
