"""Figures with a panel for each level of a column."""

import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.results.metadata import Variable
from lecturekit.results.words import capitalize_sentence

MAX_PANELS = 24


def choose_grid_shape(count: int) -> tuple[int, int]:
    """How many panels go across, and how many down."""
    across = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
    return across, -(-count // across)


def list_grouping_columns(points: pd.DataFrame) -> list[str]:
    """The columns by which a chart's summaries must be split."""
    return [name for name in ("group", "panel") if name in points]


def add_panel_titles(points: pd.DataFrame, variable: Variable, key: str = "group") -> pd.DataFrame:
    """The frame with its `key` column as panel titles. "Yes" or "3" alone would say nothing."""
    levels = list(points[key].cat.categories)
    if len(levels) > MAX_PANELS:
        raise UnsupportedDataError(
            f'"{variable.name}" has {len(levels)} levels; '
            f"a figure holds {MAX_PANELS} panels at most."
        )
    if not any(map(_is_uninformative, levels)):
        return points
    titles = [f"{capitalize_sentence(variable.label)}: {level}" for level in levels]
    return points.assign(**{key: points[key].cat.rename_categories(titles)})


def _is_uninformative(level: str) -> bool:
    letters = sum(map(str.isalpha, level))
    return letters <= 1 or level.casefold() in ("yes", "no", "true", "false", "low", "high")
