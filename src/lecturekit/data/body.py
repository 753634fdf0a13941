"""What a file's rows of data look like, so that titles and footers can be told from them."""

from collections import Counter
from collections.abc import Sequence

from lecturekit.data.dates import is_date
from lecturekit.data.missing import MARKERS
from lecturekit.data.numbers import is_number
from lecturekit.data.table import normalize_text

# A line number, and the cells that start on it.
Row = tuple[int, list[str]]


def find_filled_indices(cells: Sequence[str]) -> list[int]:
    """Return the indices of the cells that are not blank."""
    return [i for i, cell in enumerate(cells) if cell.strip()]


def is_value(cell: str) -> bool:
    """Return whether `cell` is a number or a date."""
    cell = normalize_text(cell)
    return is_number(cell) or is_date(cell)


class Body:
    """The typical width of data rows, and which columns hold numbers or dates."""

    def __init__(self, rows: list[Row]) -> None:
        sizes = [len(find_filled_indices(cells)) for _, cells in rows]
        # How many cells a complete row fills.
        self.complete_row_size = sorted(sizes)[len(sizes) * 9 // 10] if sizes else 0
        full = [
            row[1]
            for row, size in zip(rows, sizes, strict=True)
            if 2 * size > self.complete_row_size
        ]
        value_margins: Counter[int] = Counter()
        for cells in full[len(full) > 1 :][-20:]:
            for i in find_filled_indices(cells):
                if cells[i] not in MARKERS:
                    value_margins[i] += 1 if is_value(cells[i]) else -1
        # The columns of numbers and dates.
        self.value_columns = {i for i, margin in value_margins.items() if margin > 0}

    def list_values(self, cells: list[str]) -> list[str]:
        """Return the non-blank `cells` in the columns of numbers or dates."""
        return [cells[i].strip() for i in find_filled_indices(cells) if i in self.value_columns]

    def is_data(self, cells: list[str]) -> bool:
        """Return whether `cells` has a value or a missing marker in such a column."""
        return any(cell in MARKERS or is_value(cell) for cell in self.list_values(cells))
