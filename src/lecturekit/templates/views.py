"""Results as templates see them. Public attributes here are part of the template language."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from lecturekit.results.listing import Language, Listing
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Number, Unit
from lecturekit.results.step import Equation, Figure, StepResult, Table


class Group:
    """Names reached by attribute or key. It has no methods, so no key is hidden by one."""

    def __init__(self, members: Mapping[Any, Any]) -> None:
        self._members = members

    def __getitem__(self, key: Any) -> Any:
        return self._members[key.name if isinstance(key, Column) else key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._members:
            raise AttributeError(name)
        return self._members[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, key: Any) -> bool:
        return key in self._members


class Remarks(Group):
    """A remark that is absent is empty."""

    def __getitem__(self, key: Any) -> Any:
        return self._members.get(key, "")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]


class Step(Group):
    """A step's outputs. It prints as the step's default section."""

    def __init__(self, name: str, result: StepResult, members: Mapping[str, Any]) -> None:
        super().__init__(members)
        self._name = name
        self._result = result


class Column:
    """A role that names a column. It prints as the label, and equals the column's name."""

    def __init__(self, variable: Variable) -> None:
        self._variable = variable
        self.name = variable.name
        self.label = variable.label
        self.type = variable.type
        self.heading = variable.heading
        self.is_categorical = variable.is_categorical
        self.is_treatment = variable.is_treatment
        self.unit = UnitName(variable.unit)
        self.levels = list(variable.levels.values())
        self.reference = next(iter(self.levels), None)

    def __str__(self) -> str:
        return self.label

    def __eq__(self, other: object) -> bool:
        return self.name == (other.name if isinstance(other, Column) else other)

    def __hash__(self) -> int:
        return hash(self.name)

    def amount(self, value: float) -> Number:
        """Return `value` in the column's unit."""
        return self._variable.format_amount(value)

    def difference(self, value: float) -> Number:
        """Return `value` in the unit of a difference."""
        return self._variable.format_difference(value)


class UnitName(str):
    """Prints as `square feet`; `one` is `square foot`."""

    name: str
    one: str

    def __new__(cls, unit: Unit) -> UnitName:
        """Create the name of `unit`."""
        self = super().__new__(cls, unit.name)
        self.name, self.one = unit.name, unit.one or unit.name
        return self


@dataclass(frozen=True)
class Reference:
    """Prints as a cross-reference."""

    id: str


@dataclass(frozen=True)
class ListingView:
    """The code of a step, a table or a figure. It is false if there is none to show."""

    _listing: Listing = field(default=Listing())
    _languages: tuple[Language, ...] = ("python",)
    unfolded: bool = False
    _is_setup: bool = False

    @property
    def text(self) -> str:
        """The whole program, in the course's first language."""
        programs = (self._listing[language] for language in (*self._languages, "python"))
        return next((program.text for program in programs if program.body), "")

    def __bool__(self) -> bool:
        return bool(self._languages and self._listing.python.body)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ConsoleView:
    """What the fitting library prints. On a line of its own it is a block of code."""

    text: str

    def __str__(self) -> str:
        return self.text


class Notes(list[str]):
    """A step's notes on dropped rows and doubtful assumptions."""

    def __init__(self, step: str, notes: list[str]) -> None:
        super().__init__(notes)
        self._step = step

    def __str__(self) -> str:
        return " ".join(self)


def make_label(prefix: str, step: str, name: str) -> str:
    """Return the id that cross-references use, such as `tbl-fit-coefficients`."""
    return re.sub(r"[^\w-]+", "-", f"{prefix}-{step}-{name}")


@dataclass(frozen=True)
class NumberedView:
    """An output that has a number and can be cross-referenced."""

    id: str

    @property
    def ref(self) -> Reference:
        """A cross-reference to this output."""
        return Reference(self.id)


@dataclass(frozen=True)
class EquationView(NumberedView):
    """An equation, as a template sees it."""

    _equation: Equation

    @property
    def tex(self) -> str:
        """The TeX source."""
        return self._equation.tex

    @property
    def alt(self) -> str:
        """How the equation is read aloud."""
        return self._equation.alt

    def __str__(self) -> str:
        return self.tex


@dataclass(frozen=True)
class CaptionedView(NumberedView):
    """A table or a figure, as a template sees it."""

    caption: str
    code: ListingView
    # A caption that the template wrote as Markdown, which replaces the plain one.
    _markdown_caption: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class FigureView(CaptionedView):
    """A figure, as a template sees it."""

    alt: str
    _figure: Figure
    # Used in place of `alt` when an exercise asks about the figure.
    _neutral_alt: str


@dataclass(frozen=True)
class TableView(CaptionedView):
    """A table, as a template sees it."""

    _table: Table
    withheld: bool

    @property
    def rows(self) -> list[Group]:
        """The rows at full precision, or none if the table is withheld."""
        return [] if self.withheld else [Group(row) for row in self._table.rows]

    def __getitem__(self, index: int) -> Group:
        return self.rows[index]


# On a line of its own, each of these prints as blocks.
BLOCK_VIEWS = (CaptionedView, ConsoleView, EquationView, ListingView, Notes, Step)
