"""Converts the numbers that files store for dates and durations."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.data.column_settings import get_column_config, is_declared_non_numeric
from lecturekit.data.missing import MARKERS
from lecturekit.data.numbers import is_number
from lecturekit.data.table import RawColumn, Source, format_cell_text
from lecturekit.errors import UserError
from lecturekit.spec.dataset import DatasetConfig

_CLOCK_TIME = re.compile(r"(-?)(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_SPSS_DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_SPSS_DURATION = re.compile(r"[DM]?TIME")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqhb])|d)")
_MONTHS_PER_PERIOD = {"m": 1, "q": 3, "h": 6}
# The months that followed a leap second.
_LEAP_MONTHS = """
    1972-07 1973-01 1974-01 1975-01 1976-01 1977-01 1978-01 1979-01 1980-01 1981-07 1982-07 1983-07
    1985-07 1988-01 1990-01 1991-01 1992-07 1993-07 1994-07 1996-01 1997-07 1999-01 2006-01 2009-01
    2012-07 2015-07 2017-01
"""
_STATA_EPOCH = "1960-01-01"
# About 30,000 years; more would overflow.
_MAX_SECONDS = 1e12


def convert_timestamps(seconds: pd.Series[Any], epoch: str) -> pd.Series[Any]:
    """Return the times that are `seconds` after `epoch`, to the millisecond."""
    seconds = seconds.astype(float).replace([np.inf, -np.inf], np.nan)
    milliseconds = (1000 * seconds.clip(-_MAX_SECONDS, _MAX_SECONDS)).round().to_numpy()
    return pd.Series(np.datetime64(epoch, "ms") + milliseconds.astype("timedelta64[ms]"))


def format_clock_time(seconds: float) -> str:
    """Return `seconds` as HH:MM:SS, with as many hours as it takes."""
    minutes, milliseconds = divmod(round(1000 * abs(seconds)), 60_000)
    text = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:09.6f}"
    return "-" * (seconds < 0) + text.removesuffix(".000000")


def convert_durations(
    column: RawColumn, seconds: pd.Series[Any], config: DatasetConfig
) -> RawColumn:
    """Return `column` as `seconds`, or as clock times if `config` declares it not a number."""
    if not is_declared_non_numeric(config, column.name):
        return replace(column, content=seconds, unit="seconds")
    return replace(column, content=seconds.map(format_clock_time, na_action="ignore"))


def convert_clock_times(column: RawColumn, source: Source, config: DatasetConfig) -> RawColumn:
    """Return `column` in seconds if most of its texts are HH:MM:SS, and otherwise unchanged."""
    if is_declared_non_numeric(config, column.name):
        return column
    cells = column.to_cells(source)
    is_time = cells.texts.search(f"^{_CLOCK_TIME.pattern}$")
    if not is_time.any():
        return column
    others = set(cells.texts[~is_time]) - MARKERS - {""}
    if is_time.sum() <= len(others):
        return column
    if numbers := list(filter(is_number, others)):
        hint = "Give every cell of the column a time format, or list it under `missing:`."
        return replace(column, fault=cells.build_error(numbers, "but other cells are times", hint))
    texts = [
        _CLOCK_TIME.sub(_format_seconds, text) if matches else text
        for text, matches in zip(cells.texts, is_time, strict=True)
    ]
    content = pd.Series(cells.expand_to_rows(np.array(texts, dtype=object), ""), dtype="str")
    return replace(column, content=content, unit="seconds")


def _format_seconds(match: re.Match[str]) -> str:
    seconds = round(3600 * int(match[2]) + 60 * int(match[3]) + float(match[4]), 6)
    return format_cell_text(-seconds if match[1] else seconds)


def apply_display_format(column: RawColumn, display: str, config: DatasetConfig) -> RawColumn:
    """Return `column` as dates or durations, if its SPSS or Stata format `display` is one.

    A date that `config` declares a number keeps its stored value.
    """
    values = column.content
    if values.dtype.kind not in "iuf":
        return column
    if _SPSS_DURATION.match(display):
        return convert_durations(column, values, config)
    stata = _STATA_DATE.match(display)
    if not (stata or _SPSS_DATE.match(display)) or (
        get_column_config(config, column.name).type == "number"
    ):
        return column
    if stata and stata[1] == "b":
        fault = UserError(
            f'Column "{column.name}" has the format {display}, whose business calendar is not in '
            "the file.",
            "Convert it with dofb() in Stata, or say `type: number` to use the day counts.",
        )
        return replace(column, fault=fault)
    # A labelled date is a code, such as -1 for "still employed".
    is_code = values.isin(pd.to_numeric(list(column.value_labels), errors="coerce"))
    if count := int(is_code.sum()):
        column.warnings.append(
            f'Column "{column.name}": read labelled codes among dates as missing ({count:,}).'
        )
    values = values.astype(float).mask(is_code)
    if stata:
        dates = convert_timestamps(_count_stata_seconds(values, stata[1] or "d"), _STATA_EPOCH)
    else:
        dates = convert_timestamps(values, "1582-10-14")
    return replace(column, content=dates, value_labels={}, ordered=False)


def _count_stata_seconds(values: pd.Series[Any], period: str) -> pd.Series[Any]:
    """Return the seconds from 1960 to the start of each `period`, the letter after %t."""

    def count_seconds(dates: Any) -> Any:
        return (dates - np.datetime64(_STATA_EPOCH, "s")) / np.timedelta64(1, "s")

    if period == "c":
        return values / 1000
    if period == "C":
        leaps = count_seconds(np.array(_LEAP_MONTHS.split(), "datetime64[M]"))
        return values / 1000 - np.searchsorted(leaps + np.arange(len(leaps)), values / 1000)
    counts = np.floor(values.to_numpy())
    if period == "d":
        return pd.Series(86400 * counts)
    # Every Stata year has 52 weeks, the first starting on 1 January.
    months = counts // 52 * 12 if period == "w" else counts * _MONTHS_PER_PERIOD[period]
    seconds = count_seconds(np.datetime64(_STATA_EPOCH, "M") + months.astype("timedelta64[M]"))
    return pd.Series(seconds + counts % 52 * 7 * 86400 if period == "w" else seconds)
