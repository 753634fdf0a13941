"""Compares the unit that a student typed with the unit of a question."""

import re
import unicodedata

# Each group names one unit. Names are compared without case, spaces, full stops or a plural s.
_SYNONYMS = """
    $|us$|usd|dollar|us dollar, £|gbp|pound sterling, €|eur|euro, ¥|jpy|yen, ₹|inr|rs|rupee,
    %|percent|pct, percentage point|pp|% point|%pt, point|pt, °|deg|degree,
    °c|c|deg c|degree c|degree celsius|celsius, °f|f|deg f|degree f|degree fahrenheit|fahrenheit,
    second|sec|s, millisecond|ms, minute|min, hour|hr|h, day|d, week|wk, month|mo, year|yr|y,
    millimetre|mm, centimetre|cm, metre|m, kilometre|km, inch|inches|in, foot|feet|ft, mile|mi,
    milligram|mg, gram|gramme|g, kilogram|kilo|kg, tonne|t, pound|lb, ounce|oz,
    millilitre|ml, litre|l, hectare|ha, acre|ac, square metre|sq m|m2, square mile|sq mi|mi2,
    square foot|square feet|sq ft|sq foot|sq feet|ft2, square kilometre|sq km|km2
"""
_DIVISION = re.compile(r"/|\b(?:per|for (?:each|every))\b(?! ?cent\b)(?: (?:extra|additional)\b)?")


def _fold_name(name: str) -> str:
    return re.sub(r"[\s.^]", "", name).replace("meter", "metre").replace("liter", "litre")


_CANONICAL_NAMES = {
    _fold_name(name): group.strip()
    for group in _SYNONYMS.split(",")
    for name in group.strip().split("|")
}
# Ambiguous names, with the other unit that each may mean.
_OTHER_MEANINGS = {
    _CANONICAL_NAMES[name]: _CANONICAL_NAMES[other]
    for name, other in {"lb": "£", "%": "pp", "pt": "pp"}.items()
}


def _split_unit(unit: str) -> list[str]:
    """Return the canonical names of the numerator and of each denominator."""
    parts = _DIVISION.split(unicodedata.normalize("NFKC", unit).casefold())
    return [
        _CANONICAL_NAMES.get(name) or _CANONICAL_NAMES.get(singular, singular)
        for name in map(_fold_name, parts)
        for singular in [name.removesuffix("s")]
    ]


def is_known_unit(unit: str) -> bool:
    """Return whether `unit` is a common unit, or a ratio of them."""
    return set(_split_unit(unit)) <= set(_CANONICAL_NAMES.values())


def matches_unit(typed_unit: str, expected_unit: str) -> bool:
    """Return whether `typed_unit` is `expected_unit`, perhaps without numerator or denominator."""
    typed, expected = _split_unit(typed_unit), _split_unit(expected_unit)
    return len(typed) <= len(expected) and all(
        name in ("", other) or _OTHER_MEANINGS.get(name) == other
        for name, other in zip(typed, expected, strict=False)
    )
