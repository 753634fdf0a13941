"""The statements that load and select data, as far as they are the same in both languages."""

import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from lecturekit.expressions.printers.base import Printer, StoredColumn
from lecturekit.expressions.printers.literals import format_literal
from lecturekit.listings.identifiers import SHADOWED_NAMES
from lecturekit.listings.sources import DataSource, Selection
from lecturekit.results.listing import Language

# Precedes a frame's name until rendering ends. No literal holds it, since it is not printable.
FRAME_MARKER = "\0"
_MAX_INLINE_INDICES = 20


@dataclass
class Dialect(ABC):
    """Writes the statements for one data set in one listing, and records the columns it uses."""

    language: ClassVar[Language]
    assignment: ClassVar[str]
    printer_type: ClassVar[type[Printer]]

    source: DataSource
    used_columns: set[str] = field(default_factory=set)
    index_statements: list[str] = field(default_factory=list)
    constants: dict[str, str] = field(
        default_factory=dict, doc="Literals by variable name, shared by a listing's dialects."
    )

    @property
    def frame(self) -> str:
        """The variable that holds the whole data set."""
        return FRAME_MARKER + self.source.variable_name

    def use_column(self, name: str) -> StoredColumn:
        """Return how the column `name` is stored, and have the set-up prepare it."""
        self.used_columns.add(name)
        return self.source.stored_columns[name]

    def make_printer(self, frame: str | None, *, is_complete: bool = False) -> Printer:
        """Return a printer for columns of `frame`, or for bare names if that is None."""
        return self.printer_type(self.use_column, frame, is_complete, self.bind_constant)

    def bind_constant(self, name: str, literal: str) -> str:
        """Return the variable for `literal`: `name`, extended if that is already in use."""
        # In a formula, a column takes precedence over a variable.
        identifiers = {column.identifier for column in self.source.stored_columns.values()}
        while name in identifiers or self.constants.setdefault(name, literal) != literal:
            name += "_"
        return name

    def format_literal(self, value: Any) -> str:
        """Return the code for the constant `value`."""
        return format_literal(value, self.language)

    def format_indices(self, indices: list[int]) -> str:
        """Return the code for `indices`. A long list is bound in the set-up."""
        code = self.format_literal(indices)
        if len(indices) <= _MAX_INLINE_INDICES:
            return code
        # The checksum keeps the lists of a document's steps apart.
        name = f"indices_{zlib.crc32(code.encode()):08x}"
        self.index_statements.append(f"{name} {self.assignment} {code}")
        return name

    def split_indices(self, kept: tuple[int, ...]) -> tuple[list[int], bool]:
        """Return the shorter of `kept` and its complement, and whether it is the complement."""
        if len(kept) < self.source.row_count < 2 * len(kept):
            return sorted(set(range(self.source.row_count)) - set(kept)), True
        return list(kept), False

    def build_setup(self) -> list[str]:
        """Return the statements that bind the frame and prepare the columns in use."""
        code = self.source.code
        if code is None:
            statements = [self.format_reading()]
        elif self.language in code:
            statements = [*code[self.language].setup, code[self.language].body]
        else:
            return []
        for name in self.source.columns:
            if name in self.used_columns:
                statements += self.format_preparation(name)
            elif name in SHADOWED_NAMES:
                # Only the rename, because the published file may lack this column.
                statements += self.format_preparation(name)[:1]
        return statements + self.index_statements

    @abstractmethod
    def format_reading(self) -> str:
        """Return the code that reads the CSV file, with its text and its original column names."""

    @abstractmethod
    def format_preparation(self, name: str) -> list[str]:
        """Return the statements that rename and convert the column `name`.

        They are idempotent, because a sample inherits those that ran on its population.
        """

    @abstractmethod
    def format_selection(self, selection: Selection, variable: str) -> list[str]:
        """Return the lines that bind `variable` to `selection`; none if it changes nothing."""
