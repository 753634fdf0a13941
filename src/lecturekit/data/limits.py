"""How much data is accepted. Each limit is well above what a lecture needs."""

from lecturekit.errors import UserError

MAX_BYTES = 500_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
# Spreadsheets are read whole, at some hundred bytes a cell.
MAX_SHEET_CELLS = 12_000_000
MAX_LEVELS = 1_000


def check_size(row_count: int, column_count: int, max_cells: int = MAX_CELLS) -> None:
    """Raise `UserError` if the data has too many columns or cells."""
    if column_count > MAX_COLUMNS:
        raise UserError(f"The data has {column_count:,} columns; the limit is {MAX_COLUMNS:,}.")
    if row_count * column_count > max_cells:
        raise UserError(
            f"The data has at least {row_count:,} rows of {column_count:,} columns; "
            f"the limit is {max_cells:,} cells.",
            "Save a copy with only the rows and columns that the lecture needs.",
        )
