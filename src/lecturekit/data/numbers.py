"""Reads numbers as people write them. One format must fit the whole column."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lecturekit.data.table import Cells
from lecturekit.data.texts import ASCII_FORMS, Mask, Texts
from lecturekit.errors import UserError
from lecturekit.spec.dataset import DecimalMark

_CURRENCY = r"(?:US|CA|AU|NZ|HK|[ACRS])?\$|[£€¥₹₩]|USD|EUR|GBP|CHF"
_SUFFIX = rf"{_CURRENCY}|%|cm|mm|km|kg|lbs?|ml|min|°[CF]?"
_WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<open>\()?(?P<inner>{_CURRENCY})? ?"
    r"(?P<late_sign>-?)(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9.])?(?:[eE][-+]?[0-9]+)?)"
    # In Swiss prices, "12.-" is 12.
    rf"(?P<trailing_sign>(?<!\.)-)? ?(?P<after>{_SUFFIX})?(?(open)\))"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_WITH_POINT = re.compile(
    r"(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]{0,2}(?:[ '][0-9]{3})+"
    r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
)
_AMBIGUOUS_MARK = re.compile(r"[0-9]+|[1-9][0-9]{0,2}[.,][0-9]{3}")
_MAX_GRADE = 12
_NON_NUMERIC_HINT = (
    "Correct the cell. Or, for this column in the data set's config, list it under `missing:`, "
    "or say `type: category` if these are not measurements."
)


class AmbiguousDecimalError(UserError):
    """Both decimal marks fit. The file's other columns may settle it."""

    # What files of this kind use, if nothing in the column contradicts it.
    usual: DecimalMark | None = None


@dataclass(frozen=True)
class Numbers:
    """A column's parsed numbers, with the unit and decimal mark that its text showed."""

    values: NDArray[np.float64]
    unit: str = ""
    # The decimal mark, if the column shows which it is.
    decimal: DecimalMark | None = None


class _Parts(NamedTuple):
    """`digits` is empty if the text is not a number."""

    digits: str = ""
    unit: str = ""
    is_negative: bool = False
    has_trailing_minus: bool = False

    @property
    def is_ambiguous(self) -> bool:
        """`2-` may be a grade and `65-` an age band, but `12.50-` is an accountant's negative."""
        return self.has_trailing_minus and self.digits.isdigit() and not self.unit

    def fits(self, decimal: DecimalMark) -> bool:
        return fits_decimal_mark(self.digits, decimal)


def fits_decimal_mark(digits: str, decimal: DecimalMark) -> bool:
    """Return whether the unsigned `digits` are a number, if the decimal mark is `decimal`."""
    digits = digits if decimal == "point" else digits.translate(_SWAP_MARKS)
    return bool(_WITH_POINT.fullmatch(digits))


@lru_cache(maxsize=4096)
def _split_number(text: str) -> _Parts:
    if not (match := _WRITTEN.fullmatch(text if text.isascii() else text.translate(ASCII_FORMS))):
        return _Parts()
    sign, before, bracket, inner, late_sign, digits, trailing_sign, after = match.groups("")
    if trailing_sign and (sign or bracket or late_sign):
        return _Parts()
    is_negative = bool(sign == "-" or bracket or late_sign or trailing_sign)
    return _Parts(digits, before or inner or after, is_negative, bool(trailing_sign))


def is_number(text: str) -> bool:
    """Return whether `text` is a number under either decimal mark."""
    parts = _split_number(text)
    return (parts.fits("point") or parts.fits("comma")) and not parts.is_ambiguous


def has_trailing_negatives(texts: Texts) -> bool:
    """Return whether `texts` show that a trailing minus, as in `15-`, makes a number negative."""
    parts = [_split_number(pattern) for pattern in texts.patterns[0]]
    signed = [one for one in parts if one.has_trailing_minus]
    if not signed or any(one.is_negative and not one.has_trailing_minus for one in parts):
        return False
    if not all(one.is_ambiguous for one in signed):
        return True
    # Rule out grades (2-), a last band (65-), periods (1990-) and bands alone (20-, 30-).
    sample = texts[texts.test_patterns(lambda text: _split_number(text).is_ambiguous)][:1000]
    values = {float(_split_number(text).digits) for text in sample}
    is_years = all(1800 <= value <= 2100 for value in values)
    has_unsigned = any(one.digits and not one.is_negative for one in parts)
    return len(values) > 1 and max(values) > _MAX_GRADE and has_unsigned and not is_years


def read_numbers(cells: Cells, decimal: DecimalMark | None) -> Numbers:
    """Parse `cells`, inferring the mark if `decimal` is None.

    Raises:
        UserError: A cell is not a number, or the mark is ambiguous.
    """
    texts = cells.texts.folded
    patterns, indices = texts.patterns
    parts = [_split_number(pattern) for pattern in patterns]
    counts = np.bincount(indices).tolist()

    def expand_flags(flags: list[bool]) -> Mask:
        return np.asarray(np.array(flags, bool).take(indices))

    allows_ambiguous = any(one.is_ambiguous for one in parts) and has_trailing_negatives(texts)
    is_invalid = [not one.digits or (one.is_ambiguous and not allows_ambiguous) for one in parts]
    if any(is_invalid):
        raise _build_non_numeric_error(cells, expand_flags(is_invalid))
    unit = _find_unit(cells, parts, counts)
    affixes = set().union(*patterns) - set("01.,")
    digits = pc.utf8_trim(texts.array, "".join(affixes)) if affixes else texts.array
    proven: DecimalMark | None = None
    marked = next((one.digits for one in parts if re.search("[.,]", one.digits)), None)
    if decimal is None and marked:
        if all(_AMBIGUOUS_MARK.fullmatch(one.digits) for one in parts):
            is_marked = expand_flags([not one.digits.isdigit() for one in parts])
            decimal = _resolve_ambiguous_mark(cells, Texts(digits), is_marked, unit)
            proven = decimal if ("," in marked) == (decimal == "point") else None
        else:
            # The cells that do not fit the commoner mark are then reported.
            point_margin = sum(
                count * (one.fits("point") - one.fits("comma"))
                for one, count in zip(parts, counts, strict=True)
            )
            decimal = proven = "comma" if point_margin < 0 else "point"
    decimal = decimal or "point"
    if any(is_invalid := [not one.fits(decimal) for one in parts]):
        raise cells.build_error(
            cells.texts[expand_flags(is_invalid)],
            f"which is not a number with a decimal {decimal}",
            "Correct the cell, or set `decimal:` in the config.",
        )
    values = _convert_digits(digits, set().union(*(one.digits for one in parts)), decimal)
    if any(signs := [one.is_negative for one in parts]):
        values = values * np.where(signs, -1.0, 1.0).take(indices)
    if not (is_finite := np.isfinite(values)).all():
        raise _build_non_numeric_error(cells, ~is_finite)
    return Numbers(cells.expand_to_rows(values, np.nan), unit, proven)


def _build_non_numeric_error(cells: Cells, is_invalid: Mask) -> UserError:
    hint = _NON_NUMERIC_HINT
    if _split_number(cells.texts[int(is_invalid.argmax())]).is_ambiguous:
        hint += " If it is negative, put the minus sign first."
    if cells.source.lines is not None and cells.codes[0] >= 0 and is_invalid[cells.codes[0]]:
        hint += f" If the row is not data, say `skip_rows: [{cells.source.get_row_number(0)}]`."
    return cells.build_error(cells.texts[is_invalid], "which is not a number", hint)


def _find_unit(cells: Cells, parts: list[_Parts], counts: list[int]) -> str:
    """`parts` and `counts` have an item for each pattern of `cells`."""
    units: Counter[str] = Counter()
    for one, count in zip(parts, counts, strict=True):
        units[one.unit] += count
    unit = max(filter(None, units), key=units.__getitem__, default="")
    if len(units) > 1:
        texts = cells.texts.folded
        differs = texts.test_patterns(lambda text: _split_number(text).unit not in ("", unit))
        if unit == "%":
            # Beside 12%, a bare 0.5 could be half a per cent or fifty.
            differs |= ~texts.search("%|^[0.,]+$")
        if differs.any():
            problem = f"but other cells are in {unit}"
            raise cells.build_error(cells.texts[differs], problem, "Use one unit for the column.")
    return unit


def _convert_digits(
    digits: pa.Array, characters: set[str], decimal: DecimalMark
) -> NDArray[np.float64]:
    """`characters` holds every mark and thousands separator that occurs in `digits`."""
    for separator in sorted(characters & {" ", "'", "," if decimal == "point" else "."}):
        digits = pc.replace_substring(digits, separator, "")
    if decimal == "comma":
        digits = pc.replace_substring(digits, ",", ".")
    return np.asarray(digits.cast(pa.float64()))


def _resolve_ambiguous_mark(cells: Cells, digits: Texts, is_marked: Mask, unit: str) -> DecimalMark:
    """For a column whose every mark has three digits after it, as in 3.330 or 1,250."""
    marked = digits[is_marked]
    mark = marked[0][-4]
    as_fraction: DecimalMark = "point" if mark == "." else "comma"
    as_thousands: DecimalMark = "comma" if mark == "." else "point"
    usual_mark = "," if cells.source.separator == ";" else "."
    has_one_mark = not (marked.get_buffers()[1] == ord(mark.translate(_SWAP_MARKS))).any()
    has_trailing_zero = bool(pc.ends_with(marked.array, "0").true_count)
    is_grouped = has_one_mark and (
        bool(re.fullmatch(_CURRENCY, unit))
        or _has_thousands_separators(digits[~is_marked], marked, has_trailing_zero)
    )
    if is_grouped and (mark != usual_mark or (mark == "," and "$" in unit)):
        return as_thousands
    text = cells.texts[int(is_marked.argmax())]
    example = "-" * _split_number(text).is_negative + marked[0]
    error = cells.build_error(
        [text],
        f"which could mean {example.replace(',', '.')} or {example.replace(mark, '')}",
        f"In the data set's config, say `decimal: {as_fraction}` for the first, "
        f"or `decimal: {as_thousands}` for the second.",
    )
    ambiguity = AmbiguousDecimalError(error.message, error.hint, error.location)
    # A spreadsheet's own numbers come with a point, and without trailing zeros.
    is_stored = cells.source.separator is None and not has_trailing_zero
    if has_one_mark and mark == usual_mark and (is_stored or not is_grouped):
        ambiguity.usual = as_fraction
    raise ambiguity


def _has_thousands_separators(integers: Texts, marked: Texts, has_trailing_zero: bool) -> bool:
    """No way of writing fractions gives both 950 and 12.500, or ends every one in 000."""
    values = np.asarray(integers.array.cast(pa.float64()))
    if not values.any():
        return len(marked) >= 3 and 2 * pc.ends_with(marked.array, "000").true_count > len(marked)
    if values.max() >= 1000 or has_trailing_zero:
        return bool(values.max() < 1000)
    max_whole = pc.max(pc.utf8_slice_codeunits(marked.array, 0, -4).cast(pa.int32())).as_py()
    return bool(np.median(values) > 5 * max_whole >= 5)
