"""Reads dates. The order of day and month is never guessed."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lecturekit.data.table import Cells
from lecturekit.data.texts import ASCII_FORMS, Texts
from lecturekit.spec.dataset import DateOrder

type _Integers = NDArray[np.int32]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBER = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_CLOCK = (
    r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<seconds>\d\d)(?:\.(?P<fraction>\d{1,6})\d*)?)? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|MES?Z|[A-Z]{2,3}T)?(?:[-+]\d\d?(?::?\d\d)?)?)?"
)
_NAME = rf"(?P<month>{'|'.join(_MONTH_NUMBER)})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _CLOCK, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
        rf"{_WEEKDAY}{_DAY}[- /]{_NAME},?[- /]{_YEAR}",
        rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}",
    )
]
_SERIAL, _COMPACT = r"[1-6][0-9]{4}(?:\.[0-9]+)?", r"[12][0-9]{7}"
_COMPACT_FORM = re.compile(r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)")
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
# As POSIX has it: 68 is 2068, and 69 is 1969.
_CENTURY_TURN = 69


def _match_date(text: str) -> re.Match[str] | None:
    return next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)


def is_date(text: str) -> bool:
    """Return whether `text` has the form of a date."""
    return _match_date(text if text.isascii() else text.translate(ASCII_FORMS)) is not None


def could_be_dates(texts: Texts) -> bool:
    """Return whether `texts` are all a spreadsheet's day counts (45352), or all like 20240301."""
    return texts.all_match(_SERIAL) or texts.all_match(_COMPACT)


def read_dates(cells: Cells, order: DateOrder | None) -> NDArray[Any]:
    """Parse `cells`, inferring `order` if it is None. Times stay local, whatever their zone.

    Raises:
        UserError: A cell is not a date, or the order is ambiguous.
    """
    texts = cells.texts.folded
    if texts.all_match(_SERIAL):
        seconds = np.round(np.asarray(texts.array.cast("float64")) * 86400)
        return cells.expand_to_rows(
            _SERIAL_ZERO + seconds.astype("m8[s]"), np.datetime64("NaT", "us")
        )
    fields = _Fields(texts)
    year, month, day = _read_calendar_fields(cells, fields, order)
    hour, minute, second = map(fields.read_integers, ("hour", "minute", "seconds"))
    if (half := fields.map_texts("half", lambda text: ["", "am", "pm"].index(text.lower()))).any():
        hour = np.where(half > 0, hour % 12 + 12 * (half - 1), hour)
    # A lookup table, since NumPy is slow to convert months to days.
    month_index = 12 * (year - year.min()) + month.clip(1, 12) - 1
    months = np.arange(month_index.max() + 2) + 12 * (int(year.min()) - 1970)
    month_starts = months.astype("M8[M]").astype("M8[D]").astype(np.int64)
    is_valid = (
        (month >= 1) & (month <= 12) & (day >= 1) & (day <= np.diff(month_starts)[month_index])
    )
    is_valid &= (year > 0) & (hour < 24) & (minute < 60) & (second < 60)
    if not is_valid.all():
        raise cells.build_error(
            cells.texts[~is_valid],
            "which is not a date",
            "Correct the cell. Or, for this column in the data set's config, list it under "
            "`missing:`, set `date_order:`, or say `type: text`.",
        )
    seconds = (month_starts[month_index] + day - 1) * 86400 + (hour * 3600 + minute * 60 + second)
    scale = fields.map_texts("fraction", lambda text: 10 ** (6 - len(text)))
    microseconds = seconds * 1_000_000 + fields.read_integers("fraction") * scale
    return cells.expand_to_rows(microseconds.view("M8[us]"), np.datetime64("NaT", "us"))


class _Fields:
    """The named groups of the date forms, in all of `texts` at once."""

    def __init__(self, texts: Texts) -> None:
        patterns, indices = texts.patterns
        self.indices = indices.astype(np.intp)
        self.offsets, self.data = texts.get_buffers()
        match_form = _COMPACT_FORM.fullmatch if texts.all_match(_COMPACT) else _match_date
        self.matches = [match_form(pattern) for pattern in patterns]

    def list_spans(self, name: str) -> list[tuple[int, int]]:
        return [m.span(name) if m and name in m.re.groupindex else (0, 0) for m in self.matches]

    def expand_values(self, values: Any) -> _Integers:
        """One value for each text, from one for each pattern."""
        values = np.asarray(values, np.int32)
        if np.ptp(values) == 0:
            return np.broadcast_to(values[0], len(self.indices))
        return np.asarray(values.take(self.indices))

    def map_texts(self, name: str, function: Callable[[str], int]) -> _Integers:
        """`function` gets the group's text in the pattern, which is empty if it is absent."""
        pairs = zip(self.matches, self.list_spans(name), strict=True)
        return self.expand_values([function(m.string[a:b] if m else "") for m, (a, b) in pairs])

    def read_integers(self, name: str) -> _Integers:
        """The result is 0 where the group is absent or is a word."""
        lengths = self.map_texts(name, lambda text: len(text) * text.isdigit())
        values = np.zeros(len(lengths), np.int32)
        if max_length := lengths.max():
            ends = self.expand_values([end for _, end in self.list_spans(name)])
            positions = (self.offsets[:-1] + ends).astype(np.intp)
            for power in range(max_length):
                positions -= 1
                digits = self.data.take(positions, mode="clip") - np.uint8(ord("0"))
                values += digits * (lengths > power) * np.int32(10**power)
        return values


def _read_calendar_fields(
    cells: Cells, fields: _Fields, order: DateOrder | None
) -> tuple[_Integers, _Integers, _Integers]:
    """Return each text's year, month and day, which are 0 if it has no date's form."""
    year, month, day = map(fields.read_integers, ("year", "month", "day"))
    month += fields.map_texts("month", lambda text: _MONTH_NUMBER.get(text.lower(), 0))
    year_length = fields.map_texts("year", len)
    if (is_numeric := fields.map_texts("mark", len) > 0).any():
        first, second = fields.read_integers("first"), fields.read_integers("second")
        order = order or _infer_order(cells, fields, first, second)
        values = dict(zip(order, (first, second, year), strict=True))
        year, month, day = (
            np.where(is_numeric, values[key], other)
            for key, other in zip("ymd", (year, month, day), strict=True)
        )
        if order == "ymd":
            year_length = np.where(is_numeric, 2, year_length)
    if (is_short := year_length == 2).any():
        year = year + is_short * np.where(year < _CENTURY_TURN, 2000, 1900).astype(np.int32)
    return year, month, day


def _infer_order(cells: Cells, fields: _Fields, first: _Integers, second: _Integers) -> DateOrder:
    day_first_count, month_first_count = (first > 12).sum(), (second > 12).sum()
    if day_first_count or month_first_count:
        return "dmy" if day_first_count >= month_first_count else "mdy"
    is_ambiguous = (first != second) & (fields.map_texts("mark", lambda text: text != ".") > 0)
    if is_ambiguous.any():
        raise cells.build_error(
            cells.texts[is_ambiguous][:1],
            "where the day could come first or second",
            "In the data set's config, say `date_order: dmy` or `date_order: mdy`.",
        )
    return "dmy"
