"""Names for columns and frames that are identifiers in both Python and R."""

import builtins
import itertools
import keyword
import re
import unicodedata
from collections.abc import Collection

_KEYWORDS = {*keyword.kwlist, "function", "next", "repeat", "TRUE", "FALSE", "NULL", "Inf", "NaN"}
_KEYWORDS |= {"NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
# A column or a frame of one of these names would shadow what a formula or `aes()` calls.
SHADOWED_NAMES = {"np", "pd", "C", "I", "Sum", "poly", "standardize", "float", "object", "factor"}
_RESERVED = _KEYWORDS | SHADOWED_NAMES | {"Intercept", "self", "reorder"}
_RESERVED_FOR_FRAMES = _RESERVED | {*vars(builtins), "sm", "smf", "stats", "math", "patsy"}
_RESERVED_FOR_FRAMES |= {"special", "optimize", "linalg", "itertools", "ggplot", "aes", "labs"}
_RESERVED_FOR_FRAMES |= {"theme", "guides", "annotate", "rows", "rng", "warnings", "T", "F", "pi"}


def make_variable_name(name: str) -> str:
    """Return the variable that holds the data set `name` in a listing."""
    identifier = _make_identifier(name)
    return f"{identifier}_data" if identifier in _RESERVED_FOR_FRAMES else identifier


def make_column_identifiers(names: Collection[str]) -> dict[str, str]:
    """Return a distinct identifier for each of `names`. A valid name is its own identifier."""
    identifiers = {name: name for name in names}
    taken = set(names)
    for name in names:
        stem = _make_identifier(name)
        stem += "_" * (stem in _RESERVED)
        if stem != name:
            candidates = itertools.chain([stem], (f"{stem}_{i}" for i in itertools.count(2)))
            identifiers[name] = next(each for each in candidates if each not in taken)
            taken.add(identifiers[name])
    return identifiers


def _make_identifier(name: str) -> str:
    # Python normalizes identifiers to NFKC, so it would not find a column in another form.
    characters = (
        each if (each.isalpha() and each.isidentifier()) or each in "0123456789_" else " "
        for each in unicodedata.normalize("NFKC", name)
    )
    identifier = re.sub(" +", "_", "".join(characters).strip())
    return identifier if identifier[:1].isalpha() else f"x{identifier}"
