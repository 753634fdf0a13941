"""Finds the numbers that may be missing-value codes, from their digits and distribution."""

import re
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecturekit.data.headers import split_camel_case
from lecturekit.data.table import format_cell_text

_LONG_CODE = re.compile(
    r"-?(?:9+[5-9](?:\.9+)?|9\.9+|9{2,}\.[78]|6{2,}|7{2,}|8{2,})|-9{2,}\d|-999\.25"
    r"|5{3,}|-1{3,}|-100|9{3,}0|-?3276[78]|65535|-?1e\+[23]\d"
)
_SHORT_CODES = frozenset([*range(-9, 0), 7, 8, 9])
_NINES = [99.9, 999.9, *(sign * (10**digits - 1) for digits in range(2, 10) for sign in (1, -1))]
_SAMPLE_SIZE = 20_000
_MIN_ROW_COUNT = 15


def _compile_words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words.replace(' ', '|')})s?(?![a-z])")


# What a header says about the values that are plausible under it.
_SIGNED = _compile_words(
    r"temp\w* tm(?:in|ax) °\w? celsius fahrenheit deg(?:ree)? low dew\w* change diff\w* delta gain "
    "loss growth balance profit return margin net delay lag offset residual error anomaly "
    "elevation lat(?:itude)? lon(?:gitude)? par z"
)
_NON_NEGATIVE = _compile_words(
    "age income wage salary earning hour height weight children kid sibling count visit"
)
_COUNT = _compile_words(
    "n num number count size children kid sibling visit room bedroom goal absence error accident "
    "attempt pet day"
)
_SCORE = _compile_words(
    "score mark grade exam test quiz midterm final homework hw assignment attendance point "
    "percent(?:age|ile)? pct % humidity"
)
_PRICE = _compile_words("price cost fee fare rent msrp")


def is_code_like(value: float) -> bool:
    """Return whether `value` has the digits of a conventional code, such as -9, 98 or 999.9."""
    return value in _SHORT_CODES or bool(_LONG_CODE.fullmatch(format_cell_text(float(value))))


def find_missing_codes(values: NDArray[np.float64], header: str) -> list[float]:
    """Return the `values` that have the digits of a code, and lie apart or are too frequent."""
    header = split_camel_case(header)
    return sorted({*_find_extreme_codes(values, header), *_find_frequent_codes(values, header)})


def _find_frequent_codes(values: NDArray[np.float64], header: str) -> list[float]:
    """Return the codes such as 9999 that are far more frequent than the values around them."""
    sample = values[:: len(values) // _SAMPLE_SIZE + 1]
    distinct, counts = np.unique(sample[~np.isnan(sample)], return_counts=True)
    if len(distinct) < 15 or _PRICE.search(header):
        return []
    codes = []
    for index in np.flatnonzero(np.isin(distinct, _NINES)).tolist():
        code = float(distinct[index])
        around = np.r_[counts[max(0, index - 5) : index], counts[index + 1 : index + 6]]
        is_frequent = counts[index] > 3 * around.max() + (1 if 0 < code < 100 else -1)
        if is_frequent and not (0 < code < 100 and _SCORE.search(header)):
            codes.append(code)
    return codes


def _find_extreme_codes(values: NDArray[np.float64], header: str) -> list[float]:
    """Return the codes at either end of `values` that lie apart from the rest."""
    extremes = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not any(is_code_like(float(value)) for value in extremes):
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    # Codes at the upper end must not widen the range that the lower end is compared with.
    upper_count = len(list(takewhile(lambda v: v > 9 and is_code_like(v), distinct[::-1])))
    end = len(distinct) - upper_count if len(distinct) - upper_count > 2 else None
    lower = _find_tail_codes(distinct[:end], counts[:end], header)
    upper = _find_tail_codes(distinct[len(lower) :][::-1], counts[len(lower) :][::-1], header)
    return lower + upper


def _find_tail_codes(distinct: NDArray[Any], counts: NDArray[Any], header: str) -> list[float]:
    """Return the longest prefix of `distinct`, which is ordered inwards, that consists of codes."""
    candidate_count = len(list(takewhile(is_code_like, distinct[:-1])))
    for size in range(candidate_count, 0, -1):
        codes, rest = distinct[:size], distinct[size:]
        if abs(codes[-1]) > 9:
            is_suspect = _is_long_code
        else:
            is_suspect = _is_negative_code if codes[-1] < 0 else _is_rating_code
        if is_suspect(codes, counts[:size], rest, counts[size:], header):
            return list(codes.tolist())
    return []


def _measure_gap(codes: NDArray[Any], rest: NDArray[Any]) -> tuple[float, float, bool]:
    """Return the gap to `rest`, its range, and whether the gap dwarfs the adjacent spacings."""
    gap, span = abs(rest[0] - codes[-1]), abs(rest[0] - rest[-1])
    return gap, span, len(rest) > 5 and gap > 3 * abs(rest[0] - rest[5]) / 5


def _is_long_code(
    codes: NDArray[Any],
    code_counts: NDArray[Any],
    rest: NDArray[Any],
    counts: NDArray[Any],
    header: str,
) -> bool:
    """Judge codes such as -99, 98 and 999.9."""
    code, row_count = codes[-1], code_counts.sum()
    gap, span, is_isolated = _measure_gap(codes, rest)
    is_nines = any(re.match(r"-?9[89.]", str(one)) for one in codes)
    if code < 0:
        is_only_negative = rest[0] >= 0 and (is_nines or not _SIGNED.search(header))
        return bool(code < rest[0] and (is_only_negative or gap > span / (2 if is_nines else 0.5)))
    if not span or (counts.sum() < 4 and gap < 5 * span):
        return False
    # Body temperatures and oxygen saturations reach 99 from just below.
    if 0 < code - rest[0] < 0.04 * code:
        return False
    if _PRICE.search(header):
        return bool(gap > 10 * span and code > rest[0])
    if code < rest[0]:
        is_far = (gap > span and rest[0] > 1.5 * code) or (is_isolated and rest[0] > 10 * code)
        return bool(is_nines and code > 90 and is_far)
    if code < 10:
        return bool(gap > span)
    if codes[0] <= 100 and rest[0] > 30 and _SCORE.search(header):
        return False
    if not is_nines:
        # One age of 77 in a class is a mature student.
        is_lone = row_count == 1 and code < 90 and rest[0] > 12
        return bool(gap > span * (10 if is_lone else 2))
    is_spike = is_isolated and row_count >= 3 and code_counts.max() > counts[:5].mean()
    is_repeated_or_long = counts.sum() >= 10 and (row_count > 1 or code > 99)
    min_gap = 0.5 if is_repeated_or_long else 0.75 if counts.sum() >= 2 * _MIN_ROW_COUNT else 1.5
    return bool(is_spike or gap > span * min_gap)


def _is_negative_code(
    codes: NDArray[Any],
    code_counts: NDArray[Any],
    rest: NDArray[Any],
    counts: NDArray[Any],
    header: str,
) -> bool:
    """Judge the codes -1 to -9, which are also ordinary values of a signed quantity."""
    gap, span, is_isolated = _measure_gap(codes, rest)
    if codes[-1] > rest[0] or not span or codes[0] == -rest[-1]:
        return False
    if _SIGNED.search(header):
        return bool(gap > 2 * span and (codes[0] <= -7 or counts.sum() >= _MIN_ROW_COUNT))
    if rest[0] < 0:
        return bool(gap >= span and rest[0] >= -3 and codes[-1] <= -7)
    if _NON_NEGATIVE.search(header) or gap > 4 * span:
        return True
    row_count = code_counts.sum()
    # Several negative values in a short column are the lower half of a signed quantity.
    if len(codes) > 1 and counts.sum() < min(3 * row_count, _MIN_ROW_COUNT):
        return False
    is_integer = (rest % 1 == 0).all()
    skips_zero = is_integer and rest[0] == 1 and rest[-1] == len(rest) <= 10 and counts.sum() >= 8
    if not (codes[0] in (-8, -9) or codes[-1] == -1):
        return bool(skips_zero or gap > 2 * span or (is_isolated and rest[0] >= 10))
    # A signed quantity has at least as many values just above zero as just below.
    is_lopsided = span * row_count > 400 and counts[(rest > 0) & (rest <= 10)].sum() < row_count
    is_spike = len(codes) == 1 and row_count >= 3 and (span >= 15 or not is_integer)
    return bool(
        gap > span
        or skips_zero
        or is_spike
        or (is_isolated and gap >= 8)
        or (is_lopsided and span > 100)
    )


def _is_rating_code(
    codes: NDArray[Any],
    code_counts: NDArray[Any],
    rest: NDArray[Any],
    counts: NDArray[Any],
    header: str,
) -> bool:
    """Judge the codes 7 to 9 above a short scale, which are also the tail of a count."""
    gap, span, _ = _measure_gap(codes, rest)
    is_scale = (rest % 1 == 0).all() and 1 <= span <= len(rest)
    is_scale = is_scale and (rest[-1] >= 0 or rest[-1] == -rest[0])
    if not is_scale or codes[-1] < rest[0] or gap < 2 or counts.sum() < 6:
        return False
    if codes[0] < 9 and (gap < 3 or (rest[-1] == 0 and span > 1)):
        return False
    # A count starts at 0 or peaks at its minimum, and tapers off; a scale's last point is used.
    may_be_count = rest[-1] == 0 or counts[-1] > counts[:-1].max()
    # A short column has gaps by chance, so only a 9 beside a usual scale is evidence.
    is_usual_pair = codes[0] == 9 and (span == 1 or (rest[0] in (5, 7) and rest[-1] > 0))
    if counts.sum() < _MIN_ROW_COUNT and not is_usual_pair and (may_be_count or gap < 5):
        return False
    # The values 1 to 9, of which one happens to be absent.
    if gap == 2 and codes[-1] < 9 and counts.sum() < 2 * _MIN_ROW_COUNT:
        return False
    if gap > 2 * span or (code_counts.sum() >= 3 and code_counts.max() > 2 * counts[0]):
        return True
    # The tail of a count seldom repeats a value beyond a wide gap.
    if codes[0] == 9 and code_counts[0] > 1 and gap >= 4:
        return True
    if _COUNT.search(header) or counts[0] < counts.sum() * (0.08 if may_be_count else 0.02):
        return False
    is_usual_scale = rest[0] == 5 or (rest[-1] == 1 and counts[0] >= 2)
    return bool(gap >= 4 or (is_usual_scale and not may_be_count))
