"""The functions that listing templates call. docs/listing-templates.md describes them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from lecturekit.expressions.columns import Expression, bind_expression
from lecturekit.expressions.design import Design
from lecturekit.expressions.design_factors import Factor
from lecturekit.expressions.operations import Operation
from lecturekit.expressions.parts import as_number
from lecturekit.expressions.printers.base import Printer
from lecturekit.expressions.printers.formulas import FormulaPrinter, Terms
from lecturekit.expressions.printers.literals import Code, format_literal
from lecturekit.listings.dialect import Dialect
from lecturekit.listings.imports import POLY_DEFINITION
from lecturekit.listings.python_dialect import PythonDialect
from lecturekit.listings.r_dialect import RDialect
from lecturekit.listings.sources import DataSource, Selection
from lecturekit.results.listing import Language
from lecturekit.results.metadata import Variable

# A template's name for each method.
HELPER_METHODS = {
    "frame": "select_frame",
    "axis_label": "get_axis_label",
    "level_labels": "get_level_labels",
    "seed": "get_seed",
    "facet_column": "get_facet_column",
    "define": "add_definition",
    **{
        name: f"format_{name}"
        for name in (
            *("literal", "column", "columns", "series", "scores", "expression"),
            *("formula", "response", "predictors", "offset", "term", "coefficient"),
        )
    },
}
DIALECTS: dict[Language, type[Dialect]] = {"python": PythonDialect, "r": RDialect}
_R_SEED_MODULUS = 2**31 - 1


class Helpers:
    """The state of one listing in one language: its frames, and what they need."""

    def __init__(self, language: Language, variables: Mapping[str, Any]) -> None:
        self.language = language
        self.variables = variables
        self.dialects: dict[str, Dialect] = {}
        self.selection_lines: list[str] = []
        self.definitions: list[str] = []
        self.constants: dict[str, str] = {}
        self._frames: list[tuple[Selection, str]] = []
        self._current: tuple[Selection, str] | None = None

    def select_frame(self, rows: Any = None, name: str = "rows") -> Code:
        """Make `rows` the current frame, and return its variable.

        Args:
            rows: A `Selection`, an object with a `selection`, or a whole `DataSource`. None
                keeps the current frame, which at first is `result.rows`.
            name: The variable to bind, if the rows differ from the whole data set.
        """
        if rows is None:
            return Code(self._get_current()[1])
        selection = getattr(rows, "selection", rows)
        if isinstance(selection, DataSource):
            selection = Selection(selection, tuple(selection.columns))
        self._current = next((each for each in self._frames if each[0] == selection), None)
        if self._current is None:
            source = selection.source
            dialect = DIALECTS[self.language](source, constants=self.constants)
            dialect = self.dialects.setdefault(source.name, dialect)
            if any(name == variable for _, variable in self._frames):
                name = f"{name}_{len(self._frames) + 1}"
            lines = dialect.format_selection(selection, name)
            self.selection_lines += lines
            self._current = (selection, name if lines else dialect.frame)
            self._frames.append(self._current)
        return Code(self._current[1])

    def add_definition(self, caller: Callable[[], str]) -> Code:
        """Move the block `caller` to the set-up. Its text must be the same in every listing."""
        self.definitions.append(str(caller()).strip())
        return Code("")

    def format_literal(self, value: Any) -> Code:
        """Return the code for the constant `value`."""
        return Code(format_literal(value, self.language))

    def format_column(self, column: str | Variable) -> Code:
        """Return the identifier of `column`, without quotes."""
        return Code(self._make_printer(None).get_column(_get_name(column)).identifier)

    def format_columns(self, columns: Iterable[str | Variable] | None = None) -> list[str]:
        """Return the identifiers of `columns`, or of the selection's, which print as a list."""
        columns = self._get_current()[0].columns if columns is None else columns
        return [str(self.format_column(column)) for column in columns]

    def format_series(self, column: str | Variable, frame: str | None = None) -> Code:
        """Return the values of `column` in the variable `frame`, or in the current frame."""
        operation = Operation("column", value=_get_name(column))
        return Code(self._make_printer(frame or self.select_frame()).format(operation).text)

    def format_scores(self, column: str | Variable, frame: str | None = None) -> Code:
        """Return `format_series` as numbers. Levels give `Variable.scores`."""
        printer = self._make_printer(frame or self.select_frame())
        return Code(printer.format(self._make_score_operation(column)).text)

    def format_expression(
        self, expression: Expression | Factor, frame: str | None = None, bare: bool = False
    ) -> Code:
        """Return `expression` on the variable `frame`, the current frame, or `bare` names."""
        if isinstance(expression, Factor):
            expression = expression.get_expression(is_frozen=False)
        printer = self._make_printer(None if bare else frame or self.select_frame())
        return Code(printer.format(expression.part.operation).text)

    def get_axis_label(self, column: str | Variable) -> str:
        """Return the heading of `column`, with its unit."""
        return self._get_variable(column).heading

    def get_level_labels(self, column: str | Variable) -> dict[str, str]:
        """Return the label of each level of `column`; nothing if all levels are their labels."""
        levels = self._get_variable(column).levels
        return levels if any(level != label for level, label in levels.items()) else {}

    def get_facet_column(self) -> str | None:
        """Return the name of the column by which the lecturer splits the figure, if any."""
        return self.variables.get("facet_name")

    def get_seed(self, seed: int | None = None) -> int:
        """Return `seed`, or the step's, in the range that the language accepts."""
        seed = self.variables["context"].seed if seed is None else seed
        return seed % _R_SEED_MODULUS if self.language == "r" else seed

    def format_formula(
        self,
        design: Design,
        success: str | float | None = None,
        terms: Terms | None = None,
        fixed: bool = False,
        subtract_offset: bool = False,
    ) -> Code:
        """Return the formula of `design`: a string literal in Python, and a formula in R.

        Args:
            design: A design learned from the current frame.
            success: The response's value that counts as 1. Of two levels it defaults to the last.
            terms: The terms to keep, each a tuple of factor names. The default is all.
            fixed: Whether summaries such as mean(x) print as their fitted values.
            subtract_offset: Whether Python's response has the offset subtracted, for `smf.ols`.
        """
        printer = self._make_formula_printer(design, fixed)
        response = self._make_response_operation(design, success)
        if subtract_offset and self.language == "python":
            for offset in design.offsets:
                response = Operation("-", (response, printer.get_operation(offset)))
        if response.name == "indicator":
            response = response.operands[0]
            if self.language == "python":
                # patsy would expand a boolean response into two columns.
                response = Operation("*", (Operation("constant", value=1.0), response))
        text = f"{printer.format_variable(response)} ~ {printer.format_predictors(terms)}"
        return self.format_literal(text if self.language == "python" else Code(text))

    def format_predictors(
        self, design: Design, terms: Terms | None = None, fixed: bool = False
    ) -> Code:
        """Return a formula without a response; see `format_formula`."""
        text = f"~ {self._make_formula_printer(design, fixed).format_predictors(terms)}"
        return self.format_literal(text if self.language == "python" else Code(text))

    def format_response(
        self, design: Design, success: str | float | None = None, frame: str | None = None
    ) -> Code:
        """Return the response as numbers, in the variable `frame` or the current frame."""
        printer = self._make_printer(frame or self.select_frame(), is_complete=True)
        return Code(printer.format(self._make_response_operation(design, success)).text)

    def format_offset(self, design: Design, frame: str | None = None, fixed: bool = False) -> Code:
        """Return the sum of the offsets of `design`, which is empty if it has none."""
        printer = self._make_printer(frame or self.select_frame(), is_complete=True)
        operations = (
            offset.get_expression(is_frozen=fixed).part.operation for offset in design.offsets
        )
        return Code(" + ".join(printer.format(operation).text for operation in operations))

    def format_term(self, design: Design, factors: Sequence[str], fixed: bool = False) -> str:
        """Return the library's label for the term that multiplies `factors`."""
        return self._make_formula_printer(design, fixed).format_term(factors)

    def format_coefficient(self, design: Design, name: str, fixed: bool = False) -> str:
        """Return the library's name for the coefficient that the engine calls `name`."""
        return self._make_formula_printer(design, fixed).format_coefficient(name)

    def _get_current(self) -> tuple[Selection, str]:
        if self._current is None:
            if (rows := getattr(self.variables.get("result"), "rows", None)) is None:
                raise LookupError("The result has no `rows`, so call frame(rows) first.")
            self.select_frame(rows)
        assert self._current is not None
        return self._current

    def _get_variable(self, column: str | Variable) -> Variable:
        return self._get_current()[0].source.columns[column] if isinstance(column, str) else column

    def _make_printer(self, frame: str | None, *, is_complete: bool = False) -> Printer:
        dialect = self.dialects[self._get_current()[0].source.name]
        return dialect.make_printer(frame, is_complete=is_complete)

    def _make_formula_printer(self, design: Design, is_fixed: bool) -> FormulaPrinter:
        if self.language == "python" and any(
            factor.kind in ("poly", "powers") for factor in design.factors.values()
        ):
            self.definitions.append(POLY_DEFINITION)
        return FormulaPrinter(design, self._make_printer(None, is_complete=True), is_fixed)

    def _make_score_operation(self, column: str | Variable) -> Operation:
        operation = Operation("column", value=_get_name(column))
        group_levels = self._get_current()[0].group_levels.get(_get_name(column), {})
        ranks = {level: rank for rank, level in enumerate(group_levels.values(), 1)}
        scores = self._get_variable(column).scores or ranks
        return Operation("as.numeric", (operation,), scores) if scores else operation

    def _make_response_operation(self, design: Design, success: str | float | None) -> Operation:
        formula = design.formula
        part = bind_expression(formula.response, formula.columns, formula.roles).part
        if part.kind != "text":
            operation = as_number(part).operation
            if success is None:
                return operation
            return Operation("indicator", (Operation("in", (operation,), (float(success),)),))
        name = part.operation.value
        levels = list(self._get_current()[0].levels.get(name, part.levels))
        if success is None and len(levels) > 2:
            return self._make_score_operation(name)
        if success is None and not levels:
            raise ValueError(f"The response {formula.response_name} needs `success`.")
        level = levels[-1] if success is None else success
        if level not in part.levels:
            level = next((key for key, label in part.levels.items() if label == level), level)
        return Operation("indicator", (Operation("in", (part.operation,), (level,)),))


def _get_name(column: str | Variable) -> str:
    return column if isinstance(column, str) else column.name
