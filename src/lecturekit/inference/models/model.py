"""A fitted regression model, which later steps receive as the product of `regression`."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from lecturekit.errors import build_unknown_name_error
from lecturekit.expressions.design import INTERCEPT, Design
from lecturekit.expressions.formula import Formula
from lecturekit.inference.intervals import Intervals
from lecturekit.inference.models.library_limits import LibraryLimits
from lecturekit.inference.models.scale import ResponseScale
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Number, Unit, format_amount
from lecturekit.results.quantities import Quantity, Scale
from lecturekit.runtime.rows import Rows
from lecturekit.stats.models.fit import Array, Fit
from lecturekit.stats.models.standard_errors import Covariance

# A `type` alias would add a `$ref` to the published schema.
FamilyName = Literal["gaussian", "binomial", "poisson", "gamma"]
type CovarianceType = Literal["classical", "hc3", "cluster"]


@dataclass(frozen=True)
class ModelSpec:
    """The options needed to fit the same model to other rows."""

    step: str
    formula: Formula
    family: FamilyName
    link: str
    success: str | None
    robust: bool
    term: str | None


@dataclass(frozen=True)
class Term:
    """A term of the formula, other than the intercept."""

    name: str = field(doc="R's name, such as `bmi:smoker`.")
    label: str
    columns: tuple[int, ...] = field(doc="The indices of its columns in the design matrix.")
    factors: frozenset[str] = field(doc="A term contains another if this is a superset.")
    phrase: str = field(doc="The label as it appears inside a sentence.")


@dataclass(frozen=True)
class Coefficient:
    """The estimate for one column of the design matrix, and its names."""

    name: str = field(doc="R's name, such as `(Intercept)` or `smokeryes`.")
    label: str = field(doc="For a table or an axis: `Smoker: yes vs no`.")
    phrase: str = field(doc="For a sentence: `the slope of sale price on floor area`.")
    unit: Unit
    per: str = field(doc="The suffix of a printed value, such as `per square foot`, if any.")
    estimate: float
    std_error: float
    quantity: Quantity = field(
        doc="Additive, with the full unit: per unit of each predictor, or per 10% of a logged one."
    )
    effect: Quantity = field(
        doc="As its reading states it: for a step that suits the data, and as a ratio if effects "
        "multiply."
    )

    @property
    def stored_scale(self) -> Scale:
        """The full unit of the unconverted estimate, as tables and figures show it."""
        scale = self.quantity.scale
        if scale.factor == 1:
            return scale
        return Scale(self.unit, self.per or (scale.per and f"per unit of “{self.label}”"))

    def format_amount(self, value: float, *, within: float | None = None) -> Number:
        """Return `value` in the coefficient's unit, with enough digits to resolve `within`."""
        return format_amount(value, self.unit, within=within)


@dataclass(frozen=True, kw_only=True)
class FittedModel(Intervals):
    """A fit with its data. `X`, `y` and `offset` share the index of `rows.frame`."""

    spec: ModelSpec
    rows: Rows
    design: Design
    X: pd.DataFrame = field(doc="Full rank, with R's column names and any intercept first.")
    y: pd.Series = field(doc="The response after any transformation; 0 or 1 for an event.")
    offset: pd.Series | None
    response: Variable = field(doc="Describes `y`, so its label may be `log of sale price`.")
    event: str = field(doc="The meaning of y = 1 as a clause, if `y` is an indicator.")
    success: str | float | None = field(doc="The value coded as 1, unless `y` needs no recoding.")
    scale: ResponseScale
    terms: tuple[Term, ...]
    coefficients: tuple[Coefficient, ...] = field(doc="In the order of the columns of `X`.")
    predictor: Variable | None = field(doc="Set if `X` is an intercept and one other column.")
    fit: Fit
    errors: CovarianceType = field(doc="With `cluster`, the groups are `rows.cluster`.")
    covariance: Covariance
    table: pd.DataFrame = field(doc="The result of `build_coefficient_table`.")
    groupings: dict[str, Any] = field(
        default_factory=dict,
        doc="By label, the first rows' codes in each unmodelled column that may be a cluster.",
    )

    @cached_property
    def assessments(self) -> dict[float, Any]:
        """The cache of `assess_model`, by significance level."""
        return {}

    @cached_property
    def cluster(self) -> str | None:
        """`rows.cluster`, cached."""
        return self.rows.cluster

    @property
    def step(self) -> str:
        """The id of the step that fitted the model."""
        return self.spec.step

    @property
    def formula(self) -> str:
        """The formula as R would print it, with roles substituted."""
        return self.spec.formula.text

    @property
    def family(self) -> FamilyName:
        """A key of `FAMILIES`."""
        return self.spec.family

    @property
    def link(self) -> str:
        """A key of `LINKS`."""
        return self.spec.link

    @property
    def outcome(self) -> str:
        """What the coefficients change, as `Interval.outcome` needs it."""
        return f"{self.scale.linear}:{self.event}"

    @property
    def is_linear(self) -> bool:
        """Whether the model was fitted by least squares."""
        return self.family == "gaussian" and self.link == "identity"

    @property
    def has_intercept(self) -> bool:
        """Whether the first coefficient is an intercept."""
        return self.coefficients[0].name == INTERCEPT

    @property
    def df_model(self) -> int:
        """The number of coefficients other than the intercept."""
        return len(self.coefficients) - self.has_intercept

    @property
    def names(self) -> list[str]:
        """R's names of the coefficients."""
        return [coefficient.name for coefficient in self.coefficients]

    @property
    def estimates(self) -> Array:
        """The estimates of the coefficients."""
        return self.fit.estimates

    @property
    def focal(self) -> str:
        """The name of the coefficient that `term` selects, or of the first after the intercept."""
        return self.names[self.find_coefficient(None)]

    @property
    def aliases(self) -> dict[str, int]:
        """The index of each coefficient by its R name.

        A term's only coefficient also has the names of the term and of its source column.
        """
        indices = {name: index for index, name in enumerate(self.names)}
        term_indices = {term.name: term.columns[0] for term in self.terms if len(term.columns) == 1}
        for name, index in term_indices.items():
            indices.setdefault(name, index)
        for column, name in self.design.map_columns_to_terms().items():
            if name in term_indices:
                indices.setdefault(column, term_indices[name])
        return indices

    @cached_property
    def discrete_columns(self) -> list[str]:
        """The source columns for which the model is defined only at the observed values."""
        return [
            name
            for name in self.design.sources
            if self.rows[name].type not in ("number", "date")
            or any(f.kind == "category" and f.is_plain for f in self.design.list_factors(name))
        ]

    @cached_property
    def library_limits(self) -> LibraryLimits:
        """The guards that a listing needs to reproduce this fit."""
        return LibraryLimits(
            fit=self.fit,
            design=self.design,
            X=self.X,
            y=self.y,
            offset=self.offset,
            family=self.family,
            link=self.link,
            errors=self.errors,
            is_linear=self.is_linear,
            has_intercept=self.has_intercept,
        )

    def find_coefficient(self, given: str | None, option: str = "term") -> int:
        """Return the index of the coefficient `given`, or of the focal one if that is None.

        Raises:
            UserError: `given`, the value of `option`, names no coefficient or several.
        """
        name = self.spec.term if given is None else given
        if name is None:
            return min(int(self.has_intercept), len(self.coefficients) - 1)
        aliases = ({"intercept": 0} if self.has_intercept else {}) | self.aliases
        if name in aliases:
            return aliases[name]
        error = build_unknown_name_error(f'coefficient in "{self.step}" called', name, self.names)
        if term := next((term for term in self.terms if term.name == name), None):
            error.message = f'The term "{name}" has several coefficients.'
            error.hint = f"Choose from: {', '.join(self.names[i] for i in term.columns)}."
        error.option = option
        raise error

    def build_sum_coded_matrix(self) -> pd.DataFrame:
        """Return `X` with sum contrasts. Each term keeps its column indices."""
        return self.design.with_sum_contrasts().build_matrix(self.rows.frame)
