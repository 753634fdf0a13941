"""Reads the scores of a Google Forms quiz, which are exported as `7 / 10`."""

import re
from dataclasses import replace

from lecturekit.data.column_settings import is_declared_non_numeric
from lecturekit.data.table import RawColumn, Table
from lecturekit.spec.dataset import DatasetConfig

_SCORE = re.compile(r"(?:[0-9.,]+|--)( / [0-9.,]+)")


def strip_score_maxima(table: Table, config: DatasetConfig) -> None:
    """Remove the maximum from each column of `table` whose cells share it, in place.

    A column that `config` declares to be anything but a number keeps its text.
    """
    for index, column in enumerate(table.columns):
        if (suffix := _find_common_maximum(column)) and not is_declared_non_numeric(
            config, column.name
        ):
            table.columns[index] = replace(column, content=column.content.str.removesuffix(suffix))
            table.warnings.append(f'Column "{column.name}": read as scores out of {suffix[3:]}.')


def _find_common_maximum(column: RawColumn) -> str:
    first = next(filter(None, column.content.iloc[:20].dropna()), None)
    if not isinstance(first, str) or not (match := _SCORE.fullmatch(first)):
        return ""
    cells = column.content.dropna()
    return match[1] if (cells.str.endswith(match[1]) | (cells == "")).all() else ""
