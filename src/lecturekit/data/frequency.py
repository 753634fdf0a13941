"""Expands a tallied data set to one row for each case."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lecturekit.data.limits import MAX_CELLS
from lecturekit.data.table import Source, format_cell_text
from lecturekit.errors import UserError

MAX_CASES = 5_000_000


def expand_counts(frame: pd.DataFrame, name: str, source: Source) -> NDArray[np.intp]:
    """Return each row index of `frame` as many times as its column `name` says.

    Raises:
        UserError: A count is missing, negative or fractional, or the total is 0 or too large.
    """
    counts = frame[name].to_numpy()
    if len(invalid := np.flatnonzero(~((counts >= 0) & (counts % 1 == 0)))):
        index = int(invalid[0])
        count = float(counts[index])
        if np.isnan(count):
            problem, hint = "no count", "Write 0 if the row has no cases."
        else:
            problem = (
                f"the {'negative' if count < 0 else 'fractional'} count {format_cell_text(count)}"
            )
            hint = "`frequency` needs whole numbers of cases, not weights or percentages."
        raise source.build_error(
            index, f'Column "{name}" has {problem} in row {source.get_row_number(index)}.', hint
        )
    max_cases = min(MAX_CASES, MAX_CELLS // frame.shape[1])
    if not 0 < counts.sum() <= max_cases:
        raise UserError(
            f'The counts in "{name}" add up to {counts.sum():,.0f}, but `frequency` needs 1 to '
            f"{max_cases:,} cases.",
            "The `frequency` option of a `contingency` step takes larger counts."
            * bool(counts.any()),
        )
    return np.repeat(np.arange(len(frame)), counts.astype(np.intp))
