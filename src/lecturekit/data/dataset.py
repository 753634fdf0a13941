"""A data set in memory."""

from copy import copy
from dataclasses import dataclass, field

import pandas as pd

from lecturekit.errors import UserError, build_unknown_name_error, raise_all
from lecturekit.results.metadata import DatasetMetadata, Variable


class Columns(dict[str, Variable]):
    """The readable columns. Looking up an unreadable one raises its error from `faults`."""

    def __init__(self) -> None:
        super().__init__()
        self.column_errors: dict[str, UserError] = {}

    def __missing__(self, name: str) -> Variable:
        raise copy(self.column_errors[name])


@dataclass(frozen=True)
class Dataset:
    """A typed frame with its metadata.

    Numbers are float64, dates datetime64 and text str. Categories and ordinals are Categoricals of
    their levels (text, not labels), in order. The index counts the rows from 0.

    A column that could not be read is in neither `columns` nor `frame`, so that it stops only
    the steps that ask for it.
    """

    about: DatasetMetadata
    columns: dict[str, Variable]
    frame: pd.DataFrame
    # What was skipped or assumed in reading it, for the lecturer.
    warnings: list[str] = field(default_factory=list)
    # The columns that the config's `drop` removed.
    dropped: frozenset[str] = frozenset()
    # The column of counts by which the rows were expanded. It is removed too.
    frequency: str | None = None

    def __getitem__(self, name: str) -> Variable:
        if name == self.frequency:
            raise UserError(
                f'Column "{name}" is the `frequency` of "{self.about.name}", which already has '
                "one row for each case.",
                "Leave the column out of the step, or remove `frequency` from the config.",
            )
        if name in self.dropped:
            raise UserError(
                f'Column "{name}" is under `drop` in the config of "{self.about.name}".'
            )
        if name not in self:
            raise build_unknown_name_error(
                f'column in "{self.about.name}" called', name, [*self.columns, *self.column_errors]
            )
        return self.columns[name]

    def __contains__(self, name: str) -> bool:
        """Whether the data has this column, readable or not."""
        return name in self.columns or name in self.column_errors

    @property
    def column_errors(self) -> dict[str, UserError]:
        """The error of each column that could not be read."""
        return self.columns.column_errors if isinstance(self.columns, Columns) else {}

    def all_columns(self) -> dict[str, Variable]:
        """`public_columns`, for a step whose result would change if an unreadable one were absent.

        Raises:
            UserError: If a column could not be read.
        """
        raise_all(list(self.column_errors.values()))
        return self.public_columns

    @property
    def public_columns(self) -> dict[str, Variable]:
        """The columns that a step uses by default: all but identifiers and free text."""
        return {name: column for name, column in self.columns.items() if not column.sensitive}

    @property
    def described_columns(self) -> dict[str, Variable]:
        """The columns of a table of rows, which is withheld whole if the data is not shared."""
        return self.public_columns if self.about.share else self.columns
