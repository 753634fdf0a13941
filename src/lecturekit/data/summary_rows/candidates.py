"""Nominates the rows that may be summaries, by their labels, blank cells or sums."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.data.body import is_value
from lecturekit.data.scales import find_family
from lecturekit.data.summary_rows.arithmetic import Indices, Values, compute_resolution
from lecturekit.data.summary_rows.labels import LABEL_PATTERN, NO_LABEL, Label, parse_label

# The most rows that a block of summaries takes at either end of a table.
MAX_BLOCK_SIZE = 8
# In a longer table, searches that take a pass over all rows for each candidate are left out.
MAX_SEARCHED_ROWS = 20_000
MAX_FILTERED_ROWS = 200_000
_SAMPLE_SIZE = 500
# One total for every two observations, as in male, female and total.
_MAX_SHARE = 0.35


@dataclass(frozen=True)
class Candidates:
    """The rows that have one label, or a blank, in the column `column`."""

    rows: Indices
    label: Label
    column: str = ""


@dataclass
class TableView:
    """A table's columns as numbers and as text. A column of numbers with labels is in both."""

    row_count: int
    numbers: dict[str, Values] = field(default_factory=dict)
    texts: dict[str, pd.Series[Any]] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    # The last rows, if a blank row separates them from the others.
    separated_rows: range = range(0)

    def add_column(self, name: str, values: pd.Series[Any], *, has_decimal_comma: bool) -> None:
        """Add a typed column. Categories that are mostly numbers count as numbers too."""
        self.names.append(name)
        if values.dtype.kind == "f":
            self.numbers[name] = values.to_numpy()
            return
        self.texts[name] = values
        if isinstance(values.dtype, pd.CategoricalDtype):
            digits = values.cat.categories.astype("str").str.replace(r"[%$£€\s]", "", regex=True)
            if has_decimal_comma:
                digits = digits.str.replace(r"\.(?=[0-9]{3})", "", regex=True)
            digits = digits.str.replace(",", "." if has_decimal_comma else "")
            parsed = pd.to_numeric(pd.Series(digits), errors="coerce").to_numpy("float64")
            if 2 * (is_finite := np.isfinite(parsed)).sum() > len(parsed):
                parsed = np.append(np.where(is_finite, parsed, np.nan), np.nan)
                self.numbers[name] = parsed[values.cat.codes]

    def get_text(self, name: str, row: int) -> str:
        """Return the text of a cell, which is empty if the cell is."""
        return "" if pd.isna(value := self.texts[name].iloc[row]) else str(value)

    def is_identifier(self, name: str) -> bool:
        """Return whether the column `name` has another text or whole number in nearly every row."""
        values = self.texts.get(name)
        sample = pd.Series(
            (self.numbers[name] if values is None else values)[:_SAMPLE_SIZE]
        ).dropna()
        is_whole = values is not None or (sample % 1 == 0).all()
        return bool(is_whole and sample.nunique() > max(3, 0.9 * len(sample)))

    def is_counter(self, name: str) -> bool:
        """Return whether the column of numbers `name` rises by 1 from each row to the next."""
        return bool((np.diff(self.numbers[name]) == 1).all())

    def has_identifier(self, row: int, label_column: str) -> bool:
        """Return whether `row` has a name or an id to the left of `label_column`."""
        return any(
            pd.notna(self.texts[name].iloc[row] if name in self.texts else self.numbers[name][row])
            and self.is_identifier(name)
            for name in self.names[: self.names.index(label_column)]
        )

    def is_misplaced(self, row: int, label_column: str) -> bool:
        """Return whether the label of `row` is in a column of numbers or dates."""
        middle = self.row_count // 2
        others = {middle - 1, middle, middle + 1} & set(range(self.row_count)) - {row}
        return all(is_value(self.get_text(label_column, other)) for other in others)

    def list_label_columns(self) -> dict[str, pd.Series[Any]]:
        """Return the columns that may say whose row it is: a leading numeric id, and all text."""
        first = self.names[0]
        if first in self.texts or not self.is_identifier(first):
            return self.texts
        return {first: pd.Series(self.numbers[first], copy=False)} | self.texts

    def has_unusual_blank(self, row: int, observations: Indices) -> bool:
        """Return whether `row` is blank in a label column that no observation leaves blank."""
        return any(
            pd.isna(values.iloc[row]) and values.iloc[observations[:_SAMPLE_SIZE]].notna().all()
            for values in self.list_label_columns().values()
        )

    def has_extra_decimals(self, row: int, observations: Indices) -> bool:
        """Return whether a number in `row` has more decimals than any in `observations`."""
        return len(observations) >= 10 and any(
            compute_resolution(values[row]) < compute_resolution(values[observations])
            for values in self.numbers.values()
        )


def find_candidates(view: TableView) -> Iterator[Candidates]:
    """Yield the rows with a label or a blank, and then the subtotals that have neither."""
    is_found = np.zeros(view.row_count, dtype=bool)
    for group in _find_labelled_rows(view):
        is_found[group.rows] = True
        yield group
    if view.row_count <= MAX_SEARCHED_ROWS:
        for rows, column in [*_find_total_levels(view), *_find_subtotal_chains(view)]:
            if len(rows := rows[~is_found[rows]]):
                is_found[rows] = True
                yield Candidates(rows, NO_LABEL, column)


def _find_labelled_rows(view: TableView) -> Iterator[Candidates]:
    max_count = max(1, _MAX_SHARE * view.row_count)
    for index, (name, values) in enumerate(view.list_label_columns().items()):
        groups = defaultdict(list)
        distinct = _list_texts(values)
        # Between Low and High, Average is a rating.
        for text in [] if find_family(distinct) else distinct:
            if label := parse_label(text):
                # "North total" and "South total" stand or fall together.
                groups[label, "" if label.is_phrase else text].append(text)
        for (label, _), texts in groups.items():
            if len(rows := np.flatnonzero(values.isin(texts))) <= max_count:
                yield Candidates(rows, label, name)
        if index < 2 and 0 < len(rows := np.flatnonzero(values.isna())) <= max_count:
            yield Candidates(rows, Label("", "blank"), name if name in view.texts else "")
    if view.separated_rows and not view.texts:
        yield Candidates(np.array(view.separated_rows), Label("", "blank"))


def _list_texts(values: pd.Series[Any]) -> list[str]:
    if values.dtype.kind in "Mf":
        return []
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = pd.Series(values.cat.categories, dtype="str")
    parts = [values.iloc[:_SAMPLE_SIZE], values.iloc[-_SAMPLE_SIZE:]]
    if 2 * _SAMPLE_SIZE < len(values) <= MAX_FILTERED_ROWS:
        parts.append(values[values.str.contains(LABEL_PATTERN, na=False)].iloc[:MAX_SEARCHED_ROWS])
    return list(pd.concat(parts).dropna().unique())


def find_arithmetic_candidates(view: TableView) -> set[int]:
    """Return the rows that, whatever their label, are about a sum or a mean of other rows."""
    row_count = view.row_count
    tail = np.arange(max(3, row_count - MAX_BLOCK_SIZE), row_count)
    if not len(tail):
        return set()
    # Each row of the tail is compared with the rows above it, and the first row with the rest.
    rows = np.append(tail, 0)
    candidates: set[int] = set()
    is_mean = np.ones(len(rows), dtype=bool)
    for column in view.numbers.values():
        is_known = ~np.isnan(column)
        values = column if is_known.all() else np.where(is_known, column, 0)
        total, count = values.sum(), np.count_nonzero(is_known)
        sums = total - np.append(values[tail][::-1].cumsum()[::-1], values[0])
        counts = count - np.append(is_known[tail][::-1].cumsum()[::-1], is_known[0])
        tolerance = np.array([compute_resolution(value) for value in values[rows]])
        is_mean &= ~(np.abs(column[rows] - sums / np.maximum(counts, 1)) > tolerance / 2)
        is_sum = (np.abs(column[rows] - sums) <= tolerance + 1e-3 * np.abs(sums)) & (sums != 0)
        candidates.update(rows[is_sum].tolist())
        is_searched = row_count <= MAX_SEARCHED_ROWS and values.min() >= 0 < total
        if is_searched and abs(2 * values.max() - total) <= 1e-3 * total:
            candidates.add(int(values.argmax()))
    return candidates | set(rows[is_mean].tolist())


def _list_amounts(view: TableView) -> list[Values]:
    """Return the columns whose numbers are large enough to seldom add up by coincidence."""
    columns = map(np.nan_to_num, view.numbers.values())
    return [values for values in columns if values.min() >= 0 and np.median(values) >= 20]


def _find_total_levels(view: TableView) -> Iterator[tuple[Indices, str]]:
    """Yield the rows and column of each level, such as "Both sexes", that has half of a total."""
    amounts = _list_amounts(view)[:MAX_BLOCK_SIZE]
    for name, values in view.texts.items():
        codes = pd.factorize(values)[0] + 1
        counts = np.bincount(codes)
        is_eligible = (counts > 1) & (counts <= _MAX_SHARE * len(codes))
        for column in amounts:
            is_half = np.abs(2 * np.bincount(codes, column) - column.sum()) <= 1e-3 * column.sum()
            for code in np.flatnonzero(is_half & is_eligible):
                if _is_varied(column[codes == code]):
                    yield np.flatnonzero(codes == code), name


def _is_varied(totals: Values) -> bool:
    """Return whether most `totals` differ. Doses of 100, 200 and 300 add up in every replicate."""
    return 2 * len(np.unique(totals)) > len(totals)


def _find_subtotal_chains(view: TableView) -> Iterator[tuple[Indices, str]]:
    """Yield the rows that each add up the block of rows above them, or each the block below."""
    row_count = view.row_count
    votes: Counter[tuple[int, ...]] = Counter()
    for values in _list_amounts(view):
        for order in (np.arange(row_count), np.arange(row_count)[::-1]):
            chain = _find_block_sums(values[order])
            # A growing series, such as Fibonacci's, has no subtotals.
            if not _is_varied(values[order[chain]]) or (np.diff(values[order]) >= 0).all():
                continue
            # One column is enough if its blocks cover the table, but for a grand total.
            is_complete = len(chain) > 1 and chain[-1] >= row_count - 2
            votes[tuple(sorted(order[chain].tolist()))] += 1 + is_complete
    yield from ((np.array(rows), "") for rows, count in votes.items() if count > 1)


def _find_block_sums(values: Values) -> list[int]:
    """Return each row that is the sum of the two or more rows since the previous such row."""
    cumulative = np.append(0, values.cumsum())
    targets = cumulative[:-1] - values
    starts = np.searchsorted(cumulative, targets - 1e-6)
    is_sum = (np.abs(cumulative[starts] - targets) <= 1e-6) & (starts < np.arange(len(values)) - 1)
    chain: list[int] = []
    for row in np.flatnonzero(is_sum).tolist():
        # A grand total may precede the first block.
        if starts[row] in ([chain[-1] + 1] if chain else [0, 1]):
            chain.append(row)
    return chain
