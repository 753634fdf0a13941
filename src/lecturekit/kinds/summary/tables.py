"""The tables of `summary`."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from lecturekit.kinds.summary.compute import ColumnSummary, Summary
from lecturekit.kinds.summary.options import KIND
from lecturekit.results.numbers import format_column, format_fixed, format_percent, format_rounded
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.rows import Rows
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_HEADINGS = {"n": "n", "sd": "SD", "iqr": "IQR"}
_FOOTNOTE = (
    "SD is the standard deviation, with divisor n − 1. "
    "Q1 and Q3 are quartiles, interpolated as in R."
)


@KIND.table("numbers")
def _build_numbers_table(summary: Summary) -> TableSpec | None:
    """A row for each number."""
    if not summary.numbers:
        return None
    frame = pd.DataFrame(
        keys | column.statistics for keys, column in _iterate_columns(summary, summary.numbers)
    )
    formats = _make_key_formats(
        summary, frame, has_names=len(summary.numbers) > 1 or not summary.by
    )
    for name in summary.printed_statistics:
        formats[name] = _make_statistic_format(name, frame, summary.rows)
    caption = f"Summary of {_describe_subject(summary, summary.numbers, 'the numbers')}."
    return TableSpec(caption, frame, formats, _FOOTNOTE if summary.has_default_statistics else "")


@KIND.table("counts")
def _build_counts_table(summary: Summary) -> TableSpec | None:
    """A row for each level."""
    if not (names := list(summary.levels)):
        return None
    frame = pd.DataFrame(
        {**keys, "level": label, "count": count, "share": count / column.n if column.n else np.nan}
        for keys, column in _iterate_columns(summary, names)
        for level, label in summary.levels[keys["column"]].items()
        for count in [column.counts.get(level, 0)]
    )
    formats = _make_key_formats(summary, frame, has_names=len(names) > 1) | {
        "level": ColumnFormat("Level" if names[1:] else summary.rows[names[0]].heading),
        "count": ColumnFormat("Count"),
        "share": ColumnFormat("Share", _format_share),
    }
    caption = f"Counts of {_describe_subject(summary, names, 'each category')}."
    return TableSpec(caption, frame, formats)


def _iterate_columns(
    summary: Summary, names: Iterable[str]
) -> Iterator[tuple[dict[str, str], ColumnSummary]]:
    """Yield the key cells and the summary of each of `names` in each group."""
    for name in names:
        if summary.by:
            for level, group in summary.groups.items():
                yield {"column": name, "group": summary.by.levels[level]}, group.columns[name]
        else:
            yield {"column": name}, summary.overall.columns[name]


def _describe_subject(summary: Summary, names: list[str], collective_noun: str) -> str:
    variables = [summary.rows[name] for name in names]
    subject = join_words(each.label for each in variables) if len(names) <= 4 else collective_noun
    if len(names) == 1 and variables[0].unit.name:
        subject += f" ({variables[0].unit.name})"
    grouping = f", by {summary.by.label}" if summary.by else ""
    return f"{subject}{grouping}, for {summary.description}"


def _make_key_formats(
    summary: Summary, frame: pd.DataFrame, *, has_names: bool
) -> dict[str, ColumnFormat]:
    """Return the columns of the variable, named in its first row only, and of the group."""
    formats = {}
    if has_names:
        names = frame["column"].mask(frame["column"].duplicated())
        texts = ["" if pd.isna(name) else summary.rows[name].heading for name in names]
        formats["column"] = ColumnFormat("Variable", texts=texts)
    if summary.by:
        formats["group"] = ColumnFormat(capitalize_sentence(summary.by.label))
    return formats


def _make_statistic_format(name: str, frame: pd.DataFrame, rows: Rows) -> ColumnFormat:
    """Variables of very different sizes do not share decimals. Years have no separator."""
    heading = _HEADINGS.get(name, name.capitalize())
    if name in ("n", "missing"):
        return ColumnFormat(heading)
    values = frame[name].dropna()
    cells = format_column(values)
    if frame["column"].nunique() > 1 and any(len(cell.partition(".")[2]) > 2 for cell in cells):
        cells = [
            format_fixed(value, 2) if 1 <= abs(value) < 1e15 else format_rounded(value)
            for value in values
        ]
    texts = dict(zip(values, cells, strict=True))
    is_year = frame["column"].map(lambda column: not rows[column].unit.grouped)
    texts |= {value: texts[value].replace(",", "") for value in values[is_year]}
    return ColumnFormat(heading, texts.__getitem__)


def _format_share(share: float) -> object:
    return f"{100 * share:.1f}%" if 0.001 < share < 0.999 else format_percent(share)
