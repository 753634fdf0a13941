"""Prints a model's formula, and the names of its coefficients, for patsy and for R."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from lecturekit.expressions.design import Design, Piece
from lecturekit.expressions.design_factors import Factor
from lecturekit.expressions.operations import Operation
from lecturekit.expressions.parts import ATOM, Phrase
from lecturekit.expressions.printers.base import Printer
from lecturekit.expressions.printers.literals import is_default_order
from lecturekit.expressions.printers.r import RPrinter

type Terms = Sequence[tuple[str, ...]]

_MAX_CROSSED_FACTORS = 4


@dataclass(frozen=True)
class FormulaPrinter:
    """Prints the parts of one design.

    The frame must hold each category as a Categorical or factor without unused levels.
    """

    design: Design
    printer: Printer = field(doc="Prints columns as bare names.")
    is_fixed: bool = field(
        default=False, doc="Whether summaries such as mean(x) print as their fitted values."
    )

    @property
    def _is_r(self) -> bool:
        return self.printer.language == "r"

    def format_predictors(self, terms: Terms | None = None) -> str:
        """Return the right side of the formula, with `terms` or else all of the design's.

        Offsets are included only for R, since patsy has none.
        """
        terms = self.design.formula.terms if terms is None else terms
        parts = [
            symbol.join(self._format_member(name, names) for name in names)
            for symbol, names in _group_crossed_terms(terms)
        ]
        if self._is_r:
            offsets = (self.printer.format(self.get_operation(o)) for o in self.design.offsets)
            parts += [f"offset({offset.text})" for offset in offsets]
        return " + ".join((parts or ["1"]) if self.design.formula.intercept else ["0", *parts])

    def format_term(self, names: Sequence[str]) -> str:
        """Return the label that the library gives to the product of the factors `names`."""
        ordered = sorted(names, key=self._get_position)
        return ":".join(self._format_member(name, names) for name in ordered)

    def format_coefficient(self, name: str) -> str:
        """Return the library's name for the design's column `name`."""
        pieces = {column.name: column.pieces for column in self.design.columns}[name]
        if not pieces:
            return "(Intercept)" if self._is_r else "Intercept"
        ordered = sorted(pieces, key=lambda piece: self._get_position(piece.factor))
        term = [piece.factor for piece in pieces]
        return ":".join(
            self._format_member(piece.factor, term) + self._format_suffix(piece, term)
            for piece in ordered
        )

    def format_factor(self, name: str) -> str:
        """Return the code for the design's factor `name`."""
        factor = self.design.factors[name]
        operation = self.get_operation(factor)
        code = self.printer.format(operation).text
        match factor.kind:
            case "category":
                return self._format_category(factor, operation, code)
            case "poly":
                return f"poly({code}, {factor.degree})"
            case "powers":
                return f"poly({code}, {factor.degree}, raw{' = TRUE' if self._is_r else '=True'})"
            case "condition" if not self._is_boolean(factor):
                operation = Operation("indicator", (operation,))
            case "date" if isinstance(self.printer, RPrinter):
                days = f"as.numeric({code})"
                return f"I({days}/86400)" if self.printer.has_time(operation) else days
            case "date":
                epoch = Operation("date", value="1970-01-01")
                operation = Operation("difftime", (operation, epoch))
        return self.format_variable(operation)

    def format_variable(self, operation: Operation) -> str:
        """Return the code for `operation`, inside `I()` if a formula would misread it."""
        if operation.name == "scale":
            # Both of these remember the mean and standard deviation for predictions.
            operand = self.printer.format(operation.operands[0]).text
            return f"scale({operand})" if self._is_r else f"standardize({operand}, ddof=1)"
        code: Phrase = self.printer.format(operation)
        is_call = code.binding == ATOM and code.text[0] not in "(!"
        return code.text if is_call else f"I({code.text})"

    def get_operation(self, factor: Factor) -> Operation:
        """Return what `factor` computes from the columns."""
        return factor.get_expression(is_frozen=self.is_fixed).part.operation

    def _needs_contrast_matrix(self, name: str, term: Sequence[str]) -> bool:
        """Whether R omits the first level of `name` in `term`, and patsy would not.

        In `x:z + x:g`, R takes `x:z` to hold `x`. For patsy, only a term with the same numbers can.
        """
        factors, rest = self.design.factors, set(term) - {name}
        if self._is_r or not rest or factors[name].kind != "category":
            return False
        holders = (set(other) for other in self.design.formula.terms if name not in other)
        is_spanned = any(
            rest <= other and all(factors[each].kind == "category" for each in other - rest)
            for other in holders
        )
        return not is_spanned and any(
            set(column.factors) == set(term) and Piece(name, "contrast", 1) in column.pieces
            for column in self.design.columns
        )

    def _format_member(self, name: str, term: Sequence[str]) -> str:
        if not self._needs_contrast_matrix(name, term):
            return self.format_factor(name)
        factor = self.design.factors[name]
        code = self.printer.format(self.get_operation(factor)).text
        return f"C({code}, np.eye({len(factor.codes)})[:, 1:])"

    def _format_category(self, factor: Factor, operation: Operation, code: str) -> str:
        is_numeric = not isinstance(factor.codes[0], str)
        is_categorical = (
            operation.name == "column" and factor.sources[operation.value].is_categorical
        )
        if self._is_r:
            if not (is_categorical or is_numeric or is_default_order([*map(str, factor.codes)])):
                code += f", levels = {self.printer.format_literal(factor.codes)}"
            code = code if is_categorical else f"factor({code})"
            return f"C({code}, sum)" if self.design.summed else code
        if is_numeric and operation.name != "column":
            # Levels are named by their type, as 2 or 2.0.
            code = self.printer.format_float(operation).text
        if self.design.summed:
            return f"C({code}, Sum)"
        return code if is_categorical else f"C({code})"

    def _is_boolean(self, factor: Factor) -> bool:
        """Both libraries treat a boolean as a category, which as a main effect is our 0 and 1."""
        formula = self.design.formula
        terms = [term for term in formula.terms if factor.name in term]
        return formula.intercept and terms == [(factor.name,)]

    def _get_position(self, name: str) -> int:
        """R orders an interaction's factors by first appearance, and patsy as they are typed."""
        if not self._is_r:
            return list(self.design.factors).index(name)
        return [each for term in self.design.formula.terms for each in term].index(name)

    def _format_suffix(self, piece: Piece, term: Sequence[str]) -> str:
        if self._needs_contrast_matrix(piece.factor, term):
            return f"[custom{piece.index - 1}]"
        factor = self.design.factors[piece.factor]
        if piece.role == "degree":
            suffix = str(piece.index) if self._is_r else f"[{piece.index - 1}]"
            return suffix * (factor.degree > 1)
        if piece.role == "value":
            is_boolean = factor.kind == "condition" and self._is_boolean(factor)
            return ("TRUE" if self._is_r else "[T.True]") * is_boolean
        level = list(factor.variable.levels)[piece.index]
        if self._is_r:
            return level
        code, operation = factor.codes[piece.index], self.get_operation(factor)
        is_integer = operation.name == "column" and self.printer.get_integer_bound(operation)
        if not isinstance(code, str) and not is_integer:
            level = repr(float(code))
        return f"[T.{level}]" if piece.role == "contrast" else f"[{level}]"


def _group_crossed_terms(terms: Terms) -> list[tuple[str, tuple[str, ...]]]:
    """Group `terms` into `a * b` wherever that expands to the same terms in the same order."""
    plain = [(":", term) for term in terms]
    groups, remaining = [], list(terms)
    while remaining:
        main_effects = [term[0] for term in remaining if len(term) == 1]
        for count in range(min(len(main_effects), _MAX_CROSSED_FACTORS), 1, -1):
            expansion = _expand_crossing(main_effects[:count])
            if set(expansion) <= set(remaining):
                groups.append((" * ", tuple(main_effects[:count]), expansion))
                break
        else:
            groups.append((":", remaining[0], remaining[:1]))
        remaining = [term for term in remaining if term not in groups[-1][2]]
    expanded = sorted(itertools.chain.from_iterable(group[2] for group in groups), key=len)
    return [group[:2] for group in groups] if expanded == list(terms) else plain


def _expand_crossing(names: Sequence[str]) -> list[tuple[str, ...]]:
    terms: list[tuple[str, ...]] = []
    for name in names:
        terms += [(name,), *((*term, name) for term in terms)]
    return terms
