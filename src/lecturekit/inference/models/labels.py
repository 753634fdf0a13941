"""The names of a model's terms and coefficients in tables and sentences."""

from lecturekit.expressions.design import Design, DesignColumn, Piece
from lecturekit.expressions.design_factors import Factor
from lecturekit.inference.models.model import Term
from lecturekit.inference.models.scale import LINK_NAMES, ResponseScale
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Unit
from lecturekit.results.words import capitalize_sentence


def get_level_label(factor: Factor, index: int) -> str:
    """Return the label of the level at `index` of the category `factor`."""
    return list(factor.variable.levels.values())[index]


def describe_level(factor: Factor, index: int) -> str:
    """Return the clause that the category `factor` is at level `index`: `smoker is “yes”`."""
    return f"{factor.variable.label} is “{get_level_label(factor, index)}”"


def describe_contrast(factor: Factor, index: int) -> str:
    """Return the level at `index` against the baseline: `“yes” minus “no”`."""
    return f"“{get_level_label(factor, index)}” minus “{get_level_label(factor, 0)}”"


def describe_condition(factor: Factor) -> str:
    """Return the condition `factor` as a clause: `smoker is yes`."""
    return factor.get_expression(is_frozen=False).describe()


def describe_one_unit(unit: Unit) -> str:
    """Return a difference of one `unit`, such as `square foot` or `$1`; empty if it has no noun."""
    unit = unit.of_difference
    if unit.is_currency or unit.name == "°":
        return unit.attach("1")
    if not unit.name.lstrip("°º")[:1].isalpha() or unit.name.casefold().startswith("per "):
        return ""
    return unit.one or ("" if _may_be_plural(unit.name) else unit.name)


def _may_be_plural(name: str) -> bool:
    return any((len(w) > 3 and w.endswith("s")) or w in ("feet", "people") for w in name.split())


def is_calendar_year(variable: Variable) -> bool:
    """Return whether `variable` holds years such as 1972."""
    return not variable.unit.grouped and not variable.unit.name


def describe_denominator(variable: Variable) -> str:
    """Return the denominator of a slope on `variable`: `per year`, `per unit of murder rate`."""
    unit = "year" if is_calendar_year(variable) else describe_one_unit(variable.unit)
    # "Per mile per gallon" would read as two denominators.
    return f"per {unit}" if unit and " per " not in unit else f"per unit of {variable.label}"


def make_factor_label(design: Design, piece: Piece, *, with_baseline: bool = True) -> str:
    """Return the label of one factor of a design column, such as `smoker: yes vs no`."""
    factor = design.factors[piece.factor]
    label = factor.variable.label
    if factor.kind == "category":
        baseline = f" vs {get_level_label(factor, 0)}" * (
            with_baseline and piece.role == "contrast"
        )
        return f"{label}: {get_level_label(factor, piece.index)}{baseline}"
    if factor.kind == "poly":
        return f"{label} (orthogonal, degree {piece.index})"
    if factor.kind == "powers" and piece.index > 1:
        return label + {2: " squared", 3: " cubed"}.get(piece.index, f" to the power {piece.index}")
    return describe_condition(factor) if factor.kind == "condition" else label


def make_column_label(design: Design, column: DesignColumn) -> str:
    """Return the label of `column` for a table or an axis."""
    is_main_effect = len(column.pieces) == 1
    labels = [
        make_factor_label(design, piece, with_baseline=is_main_effect) for piece in column.pieces
    ]
    return capitalize_sentence(" × ".join(labels)) or "Intercept"


def build_terms(design: Design) -> tuple[Term, ...]:
    """Return the terms of `design` other than the intercept."""
    terms = []
    for names in design.formula.terms:
        factors = [design.factors[name] for name in names]
        phrase = " × ".join(
            f.variable.label + f" (degree {f.degree})" * (f.degree > 1) for f in factors
        )
        columns = tuple(i for i, column in enumerate(design.columns) if column.factors == names)
        label = capitalize_sentence(phrase)
        terms.append(Term(":".join(names), label, columns, frozenset(names), phrase))
    return tuple(terms)


def is_nonlinear_factor(design: Design, name: str) -> bool:
    """Return whether several columns depend on the source of factor `name`, as in x + I(x^2)."""
    factor = design.factors[name]
    is_shared = any(len(design.list_factors(column)) > 1 for column in factor.sources)
    return factor.degree > 1 or factor.kind == "poly" or is_shared


def is_plain_main_effect(design: Design, column: DesignColumn) -> bool:
    """Return whether `column` is a main effect whose factor is in no other term."""
    if len(column.pieces) != 1 or is_nonlinear_factor(design, column.factors[0]):
        return False
    return sum(column.factors[0] in term for term in design.formula.terms) == 1


def describe_coefficient(
    design: Design, column: DesignColumn, response: Variable, scale: ResponseScale
) -> tuple[str, str]:
    """Return the coefficient of `column` as a noun phrase, and the suffix of its value."""
    if not column.pieces:
        return "the intercept", ""
    piece = column.pieces[0]
    factor = design.factors[piece.factor]
    label = factor.variable.label
    if not is_plain_main_effect(design, column) or piece.role == "level":
        labels = " × ".join(
            make_factor_label(design, each, with_baseline=False) for each in column.pieces
        )
        return f"the coefficient of {f'“{labels}”' if ': ' in labels else labels}", ""
    if piece.role == "contrast":
        quantity = LINK_NAMES.get(scale.link, "probability") if scale.probability else scale.linear
        contrast = describe_contrast(factor, piece.index)
        return f"the difference in {quantity} by {label} ({contrast})", ""
    if factor.kind == "condition":
        return f"the coefficient of “{describe_condition(factor)}”", ""
    per = describe_denominator(factor.variable) if factor.variable.unit.name else ""
    if len(design.formula.terms) == 1 and scale.linear == scale.mean:
        return f"the slope of {response.label} on {label}", per
    return f"the coefficient of {label}", per
