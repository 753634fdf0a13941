"""Tells countries and states from their aggregates, by the other names in their column."""

from collections.abc import Iterator

import numpy as np

from lecturekit.data.summary_rows.arithmetic import Indices
from lecturekit.data.summary_rows.candidates import MAX_FILTERED_ROWS, TableView

# A sample is enough to recognize a column of countries.
_COUNTRIES = (
    "Australia, Brazil, Canada, China, Egypt, France, Germany, India, Indonesia, Italy, Japan, "
    "Kenya, Mexico, Nigeria, Spain, United Kingdom, United States"
)
_GLOBAL_AGGREGATES = (
    "World, OECD, OECD members, OECD - Total, Euro area, European Union, European Union (27)"
)
# Without a global aggregate, a continent may be an observation's origin.
_REGIONAL_AGGREGATES = (
    "Africa, Asia, Europe, North America, South America, Oceania, Arab World, South Asia, "
    "Sub-Saharan Africa, East Asia & Pacific, Europe & Central Asia, Latin America & Caribbean, "
    "Middle East & North Africa, High income, Upper middle income, Middle income, "
    "Lower middle income, Low income, High-income countries, Upper-middle-income countries, "
    "Lower-middle-income countries, Low-income countries"
)
_STATES = (
    "Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida, "
    "Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, "
    "Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, "
    "Nevada, New Hampshire, New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, "
    "Oklahoma, Oregon, Pennsylvania, Rhode Island, South Carolina, South Dakota, Tennessee, "
    "Texas, Utah, Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming"
)


def find_aggregate_rows(view: TableView) -> Iterator[tuple[Indices, str]]:
    """Yield the rows such as "World" that are listed among countries, with their column."""
    if view.row_count > MAX_FILTERED_ROWS or not view.numbers:
        return
    for name, values in view.texts.items():
        if values.dtype.kind == "M":
            continue
        is_global = values.isin(_GLOBAL_AGGREGATES.split(", "))
        if is_global.any() and values[values.isin(_COUNTRIES.split(", "))].nunique() > 2:
            yield np.flatnonzero(is_global | values.isin(_REGIONAL_AGGREGATES.split(", "))), name


def is_state_row(view: TableView, row: int) -> bool:
    """Return whether `row` names a US state, in a column that has one row for each state."""
    states = _STATES.split(", ")
    return any(
        view.get_text(name, row) in states and values.is_unique and values.isin(states).mean() > 0.5
        for name, values in view.texts.items()
    )
