"""A data set, and a selection of its rows, as listings see them. Neither holds any rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from lecturekit.expressions.columns import Expression
from lecturekit.expressions.printers.base import StoredColumn
from lecturekit.listings.identifiers import make_column_identifiers, make_variable_name
from lecturekit.results.listing import Language, Program
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.spreadsheet import POSSIBLE_FORMULA, escape_formula

# Cells that pandas or R reads as something other than text.
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d*)?i?|0x[\da-f]+|inf|infinity|nan)"
_BOOLEANS = {"t", "f", "true", "false"}
_MISSING_MARKERS = {"NA", "N/A", "n/a", "NULL", "null", "None", "NaN", "nan", "<NA>"}
_MISSING_MARKERS |= {"#N/A", "#N/A N/A", "#NA", "1.#IND", "1.#QNAN"}


@dataclass(frozen=True)
class DataSource:
    """Where a listing gets a data set from, and how its columns are stored."""

    name: str
    columns: dict[str, Variable]
    stored_columns: dict[str, StoredColumn]
    row_count: int = 0
    code: dict[Language, Program] | None = field(default=None, doc="None for a CSV file.")
    ambiguous_columns: tuple[str, ...] = field(default=(), doc="Text that looks like numbers.")
    has_missing_markers: bool = field(default=False, doc="Whether a value is text such as NA.")
    has_escaped_cells: bool = False

    @property
    def variable_name(self) -> str:
        """The variable that the set-up binds to the frame."""
        return make_variable_name(self.name)

    @classmethod
    def from_file(
        cls, about: DatasetMetadata, columns: dict[str, Variable], frame: pd.DataFrame
    ) -> Self:
        """Describe a data set that listings read from `data/NAME.csv`.

        Args:
            about: The data set's metadata.
            columns: Its columns by name.
            frame: Its rows, which are inspected and not kept.
        """
        ambiguous_columns, has_missing_markers, has_escaped_cells = [], False, False
        for name, variable in columns.items():
            if variable.type not in ("number", "date"):
                values = frame[name]
                if variable.type == "category":
                    values = pd.Series(list(variable.levels))
                elif variable.type == "ordinal":
                    values = values.drop_duplicates()
                values = values.dropna().astype("str")
                is_boolean = all(value.lower() in _BOOLEANS for value in values)
                if is_boolean or values.str.fullmatch(_NUMBER, case=False).any():
                    ambiguous_columns.append(name)
                has_missing_markers |= bool(values.isin(_MISSING_MARKERS).any())
                candidates = values[values.str.contains(POSSIBLE_FORMULA)]
                has_escaped_cells |= any(escape_formula(value) != value for value in candidates)
        return replace(
            cls.from_code(about.name, columns, {}, frame),
            code=None,
            ambiguous_columns=tuple(ambiguous_columns),
            has_missing_markers=has_missing_markers,
            has_escaped_cells=has_escaped_cells,
        )

    @classmethod
    def from_code(
        cls,
        name: str,
        columns: dict[str, Variable],
        code: Mapping[Language, Program],
        frame: pd.DataFrame | None = None,
    ) -> Self:
        """Describe a data set that the set-up generates.

        Args:
            name: The data set's name.
            columns: Its columns by name.
            code: For each language, a program that binds `make_variable_name(name)` and prints
                nothing. Pass an empty mapping to render that program itself.
            frame: Its rows, which are not kept. Without them, any column may have missing values.
        """
        stored_columns = {
            column: StoredColumn(identifier, has_missing=True)
            if frame is None
            else _inspect_column(identifier, frame[column])
            for column, identifier in make_column_identifiers(columns).items()
        }
        row_count = 0 if frame is None else len(frame)
        return cls(name, dict(columns), stored_columns, row_count, dict(code))


def _inspect_column(identifier: str, values: pd.Series) -> StoredColumn:
    column = StoredColumn(identifier, has_missing=values.hasnans)
    if values.dtype.kind not in "Mfi":
        return column
    present = values.dropna() if column.has_missing else values
    if values.dtype.kind == "M":
        return replace(column, has_time=bool((present != present.dt.normalize()).any()))
    numbers = present.to_numpy()
    if all((part == part.round()).all() for part in (numbers[:100], numbers)):
        bound = float(max(numbers.max(initial=0), -numbers.min(initial=0)))
        # A larger number is written with an exponent.
        return replace(column, integer_bound=max(bound, 1) if bound < 1e16 else None)
    return column


@dataclass(frozen=True)
class Selection:
    """The rows and columns of a data set that a step uses."""

    source: DataSource
    columns: tuple[str, ...]
    condition: Expression | None = None
    row_indices: tuple[int, ...] | None = field(
        default=None, doc="The rows kept, in place of a condition that would name individuals."
    )
    required_columns: tuple[str, ...] = field(
        default=(), doc="The columns whose missing values caused rows to be dropped."
    )
    group_levels: dict[str, dict[float, str]] = field(
        default_factory=dict, doc="The level for each value of a numeric column used as categories."
    )
    levels: dict[str, tuple[str, ...]] = field(
        default_factory=dict, doc="The remaining levels of each category that lost some."
    )
    pseudonymized: tuple[str, ...] = field(default=(), doc="Text columns replaced with codes.")
