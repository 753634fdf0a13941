"""Classifies the first rows of a file as notes, headings or data."""

import math
import re
from collections import Counter
from itertools import pairwise

from lecturekit.data.body import Body, Row, find_filled_indices, is_value
from lecturekit.data.dates import is_date
from lecturekit.data.headers import normalize_unit
from lecturekit.data.missing import MARKERS, NO_ANSWER
from lecturekit.data.scales import find_family
from lecturekit.spec.dataset import DatasetConfig

# SurveyMonkey writes these under a question that has a single column.
ANSWER_PLACEHOLDERS = ("Response", "Open-Ended Response")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
# Text that replaces a number in a row of data.
_NON_NUMERIC_RESULT = re.compile(
    r"[<>~≤≥].*|[0-9.,]+\S{0,3}|(?:no|not|did not|missed|needs) .*|abs(?:ent)?|ex(?:empt|cused)?"
    r"|sick|ill|late|withdr\w+|dn[sfa]|none|unknown|pending|incomplete|in progress|tb[acd]",
    re.IGNORECASE,
)
_METADATA_KEY = re.compile(
    r".*[:：]|module|course(?: code| name)?|class|term|semester|(?:academic )?year|date|room|tutor"
    r"|teacher|lecturer|instructor|author|source|title|project|study|experiment|operator|version"
    r"|site|location"
    r"|department|school|(?:last )?updated|(?:creat|export|generat)ed(?: \w+)?|kurs|datum|cours"
    r"|curso|fecha",
    re.IGNORECASE,
)
_POSTING_POLICIES = {"Manual Posting", "Muted"}
_CODE = re.compile(r"[A-Za-z]{1,4}_?[0-9]+[\w.#]*")


class RowClassifier:
    """Compares a row with the rows of data among the first `rows`, none of which is blank."""

    def __init__(self, rows: list[Row], config: DatasetConfig) -> None:
        self.rows = rows
        self.body = Body(rows)
        self.value_columns = self.body.value_columns
        settings = [config, *config.columns.values()]
        self._missing = MARKERS.union(*(setting.missing or [] for setting in settings))
        # Without numbers, only its index shows that a row is data.
        self._data_indices = {
            index
            for index, (_, cells) in enumerate(rows)
            if (self.body.is_data(cells) if self.value_columns else index > 2)
        }
        self._counts = Counter(
            (column, cell)
            for index in self._data_indices
            for column, cell in enumerate(rows[index][1])
            if cell
        )
        repeat_counts: Counter[int] = Counter()
        for (column, _), count in self._counts.items():
            repeat_counts[column] += count - 2
        # The columns whose cells are predictable: numbers, dates and categories.
        self.regular = self.value_columns | {c for c, count in repeat_counts.items() if count > 0}

    def list_filled(self, index: int) -> list[int]:
        """Return the columns in which row `index` is not blank."""
        return find_filled_indices(self.rows[index][1])

    def list_data_columns(self, index: int) -> list[int]:
        """Return the columns in which row `index` has a value, a rating, or text of a data row."""
        cells, own_count = self.rows[index][1], int(index in self._data_indices)
        return [
            column
            for column in self.list_filled(index)
            if self._counts[column, cells[column]] > own_count
            or (column in self.value_columns and self._is_result(cells[column].strip()))
            or (" " in cells[column] and find_family([cells[column].strip()]))
        ]

    def _is_result(self, cell: str) -> bool:
        return bool(
            cell in self._missing
            or is_value(cell)
            or _NON_NUMERIC_RESULT.fullmatch(cell)
            or (NO_ANSWER.match(cell) and cell.count(" ") < 4)
        )

    def is_wide(self, index: int) -> bool:
        """Return whether row `index` fills more than half of the columns."""
        return 2 * len(self.list_filled(index)) > self.body.complete_row_size

    def is_data(self, index: int) -> bool:
        """Return whether row `index` is wide, and matches the data in most regular columns."""
        filled = self.regular.intersection(self.list_filled(index))
        is_typical = 2 * len(filled.intersection(self.list_data_columns(index))) > len(filled)
        return is_typical and self.is_wide(index) and not self.is_metadata(index)

    def is_heading(self, index: int) -> bool:
        """Return whether row `index` has words or years over regular columns, and no data."""
        if self.has_year_names(index):
            return True
        columns = self.value_columns or self.regular
        return not (columns.isdisjoint(self.list_filled(index)) or self.list_data_columns(index))

    def has_year_names(self, index: int) -> bool:
        """Return whether row `index` has a series of years over columns of other numbers."""
        values = [v for v in self.body.list_values(self.rows[index][1]) if is_value(v)]
        if len(values) < 2 or not all(map(_YEAR.fullmatch, values)):
            return False
        others = self.rows[1:index] + self.rows[index + 1 :]
        steps = {b - a for a, b in pairwise(sorted(set(map(int, values))))}
        return len(steps) == 1 and max(steps) <= 10 and 10 * _count_years(others) < len(others)

    def has_value_names(self, index: int) -> bool:
        """Return whether the values in row `index` are names: dates, years or a count from 1."""
        values, below = self.body.list_values(self.rows[index][1]), self.rows[index + 1 :]
        if all(map(is_date, values)):
            return not any(is_date(cell) for _, cells in below[:3] for cell in cells)
        if len(values) > 3 and values == [str(i + 1) for i in range(len(values))]:
            return True
        return all(map(_YEAR.fullmatch, values)) and 2 * _count_years(below) < len(below)

    def is_metadata(self, index: int) -> bool:
        """Return whether row `index` holds keys and values, such as `Module, PSY 101`."""
        cells = [self.rows[index][1][column].strip() for column in self.list_filled(index)]
        if cells[0].endswith(":") or 2 * sum(": " in cell for cell in cells) > len(cells):
            # A form's header may end each name with a colon.
            return not any(cell.endswith((":", "?")) for cell in cells[1::2])
        keys, values = cells[::2], cells[1::2]
        return (
            len(keys) == len(values)
            and all(map(_METADATA_KEY.fullmatch, keys))
            and not any(map(_METADATA_KEY.fullmatch, values))
            and (len(keys) > 1 or any(map(str.isdigit, values[0])))
        )

    def has_metadata_key(self, index: int) -> bool:
        """Return whether row `index` starts with a key such as `Module`."""
        return bool(_METADATA_KEY.fullmatch(self.rows[index][1][0].strip()))

    def has_only_values(self, index: int) -> bool:
        """Return whether row `index` has numbers or dates where a header would have names."""
        values = self.body.list_values(self.rows[index][1])
        return bool(values) and all(map(is_value, values)) and not self.has_value_names(index)

    def is_note(self, index: int) -> bool:
        """Return whether row `index` has only a sentence, in a column of shorter texts."""
        if (
            self.list_filled(index) != [0]
            or not self.value_columns
            or self.body.complete_row_size < 3
        ):
            return False
        own, *others = (cells[0].strip().count(" ") for _, cells in self.rows[index:])
        return own >= 2 + max(others)

    def estimate_novelty(self) -> float:
        """Return the probability that a row of data has a unique text in every regular column."""
        singleton_counts = Counter(c for (c, _), count in self._counts.items() if count == 1)
        row_count = len(self._data_indices) + 1
        return math.prod((singleton_counts[column] + 1) / row_count for column in self.regular)

    def is_adjacent(self, index: int) -> bool:
        """Return whether no blank row separates row `index` from the row above it."""
        line, cells = self.rows[index - 1]
        return self.rows[index][0] <= line + 1 + "".join(cells).count("\n")

    def is_export_annotation(self, index: int) -> bool:
        """Return whether row `index` has import ids, posting policies or column numbers."""
        cells = [cell.strip() for cell in self.rows[index][1] if cell.strip()]
        if len(cells) > 2 and self.value_columns and 0 not in self.value_columns:
            numbers = [cell.strip("()") for cell in cells]
            next_cell = "".join(row[0] for _, row in self.rows[index + 1 : index + 2])
            if numbers == [str(i + 1) for i in range(len(cells))] and self.rows[index][1][0]:
                return bool(next_cell) and not is_value(next_cell)
        return cells[0][2:].startswith("ImportId") or _POSTING_POLICIES.issuperset(cells)

    def is_unit_row(self, index: int) -> bool:
        """Return whether row `index` has only units and dashes, with each unit over numbers."""
        texts = [cell.strip().strip("()[]") for cell in self.rows[index][1]]
        measured = self.value_columns if len(self.rows) > index + 2 else set()
        # An "m" over a column of "m" and "f" is data.
        return bool(measured) and all(
            text in ("", "-", "–") or (column in measured and normalize_unit(text))
            for column, text in enumerate(texts)
        )

    def is_subheading(self, index: int) -> bool:
        """Return whether row `index` subdivides the merged cells of the row above it."""
        upper, lower = self._pad_pair(index)
        if not self.is_adjacent(index) or self.is_metadata(index - 1):
            return False
        if not lower[0] and any(cell in ANSWER_PLACEHOLDERS for cell in lower):
            return not self.body.is_data(lower)
        filled = self.list_filled(index - 1)
        has_span = any(
            lower[column] and upper[column] in ("", upper[column - 1])
            for column in range(filled[0] + 1, len(lower))
        )
        if filled == [0] or not has_span:
            return False
        if self.list_data_columns(index - 1) and not self.has_value_names(index - 1):
            return False
        names = [cell for cell in lower if cell]
        has_duplicates = len(set(names)) < len(names)
        if self.list_data_columns(index) and not self.has_year_names(index):
            # Numbered trials, as in `, 1, 2, 1, 2`.
            return has_duplicates and lower[0] in ("", upper[0]) and lower[1:3] == ["1", "2"]
        return has_duplicates or any(lower[column] in ("", upper[column]) for column in filled)

    def is_description(self, index: int, name_index: int) -> bool:
        """Return whether row `index` has wording or units for the names in row `name_index`."""
        names, texts = self._pad_pair(max(index, name_index))[:: 1 if name_index < index else -1]
        if any(text and not name for name, text in zip(names[1:], texts[1:], strict=True)):
            return False
        pairs = [(names[c], texts[c]) for c in self.value_columns or self.regular if c < len(texts)]
        pairs = [(name, text) for name, text in pairs if text]
        sentences = {text for _, text in pairs if text.count(" ") >= 2}
        if any(text.endswith("?") and not name.endswith("?") for name, text in pairs):
            return True
        if any(
            _CODE.fullmatch(name)
            and (" " in text if self.value_columns else text in sentences and len(pairs) > 1)
            for name, text in pairs
        ):
            return True
        if index < name_index:
            return False
        if len(sentences) > 1 and not any(" " in name for name, _ in pairs):
            return True
        if len({text for name, text in pairs if _CODE.fullmatch(name)}) > 1 and self.value_columns:
            return True
        if any(n and _fold_name(n) == _fold_name(t) for n, t in zip(names, texts, strict=True)):
            return True
        return bool(self.value_columns) and (
            not texts[0]
            or any(
                parse_unit(text) or name.casefold() in re.findall(r"\w+", text.casefold())
                for name, text in pairs
            )
        )

    def _pad_pair(self, index: int) -> list[list[str]]:
        pair = [[cell.strip() for cell in cells] for _, cells in self.rows[index - 1 : index + 1]]
        return [cells + [""] * (max(map(len, pair)) - len(cells)) for cells in pair]


def parse_unit(text: str) -> str:
    """Return the unit that `text` is, with or without brackets, or an empty string."""
    return normalize_unit(text.strip().strip("()[]"))


def _fold_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def _count_years(rows: list[Row]) -> int:
    return sum(bool(_YEAR.fullmatch(cell.strip())) for _, cells in rows for cell in cells)
