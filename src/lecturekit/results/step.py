"""What one step gives: values, sentences, equations, tables, figures, notes and listings.

Every string here is plain text, never Markdown; only `Equation.tex` is markup.
"""

from dataclasses import dataclass, field
from typing import Any

from lecturekit.results.listing import Listing

Cell = str | float | int | bool | None


class _HasListing:
    listing: Listing

    @property
    def code(self) -> str:
        """The listing as a whole Python program."""
        return self.listing.python.text

    @property
    def code_r(self) -> str:
        """The listing as a whole R program."""
        return self.listing.r.text


@dataclass(frozen=True)
class Outputs:
    """The names that a kind can give, each with a line of documentation.

    A nested value is a dotted path in which `*` is any key or index: `terms.*.estimate`.
    """

    values: dict[str, str] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)
    equations: dict[str, str] = field(default_factory=dict)
    tables: dict[str, str] = field(default_factory=dict)
    figures: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Equation:
    """Display maths. Several lines use `aligned`; labels are escaped by `tex.format_text`."""

    tex: str
    # How the equation is read aloud.
    alt: str


@dataclass(frozen=True)
class Table(_HasListing):
    """A table, as printed and at full precision."""

    caption: str
    headings: list[str]
    # Which columns hold numbers, and so are aligned on the decimal point.
    numeric: list[bool]
    cells: list[list[str]]
    # The tidy table at full precision, for results.json and the CSV file.
    rows: list[dict[str, Cell]]
    listing: Listing = field(default=Listing())
    footnote: str = ""
    # Shows rows of the data, so it is published only if the data set is shared.
    private: bool = False


@dataclass(frozen=True)
class Figure(_HasListing):
    """A figure, with its caption and alternative text."""

    caption: str
    alt: str
    # Empty when the run was asked not to draw.
    svg: bytes
    # In inches.
    width: float
    height: float
    listing: Listing = field(default=Listing())
    # Replaces `alt` where an exercise asks about the figure: its axes and marks, no conclusion.
    neutral_alt: str = ""


@dataclass(frozen=True)
class StepResult(_HasListing):
    """The outputs of one step, as plain data."""

    kind: str
    # The heading of the step's default section.
    title: str
    # Nested dicts and lists of Number, Count, PValue, bool, str and None.
    values: dict[str, Any] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)
    equations: dict[str, Equation] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # One listing that reproduces the step's numbers.
    listing: Listing = field(default=Listing())
    # What the fitting library prints, if the kind has one.
    console: str = ""
    # The default section, in order, such as ("tables", "coefficients"). Notes follow it.
    section: list[tuple[str, str]] = field(default_factory=list)
    declared: Outputs = field(default_factory=Outputs)
    # What the lecturer should hear while building, but students need not read.
    warnings: list[str] = field(default_factory=list)
    # The columns that the step names, which the published copy of the data must hold.
    used_columns: frozenset[str] = frozenset()
