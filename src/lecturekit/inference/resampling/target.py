"""The target of a bootstrap or a permutation test: a summary, a correlation or a model."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.comparisons.samples import require_same_scale
from lecturekit.inference.intervals import make_difference_scale
from lecturekit.inference.models.assessment import Problem, assess_model
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.resampling.measures import (
    Measure,
    build_measure,
    choose_statistic,
    describe_statistic,
    get_numeric_values,
    make_indicator,
)
from lecturekit.inference.resampling.options import (
    ResamplingOptions,
    check_size,
    check_target_options,
)
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import UNDEFINED, Number, format_amount
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import describe_contents
from lecturekit.runtime.rows import Rows
from lecturekit.stats.resampling.draws import Floats, Indices
from lecturekit.stats.resampling.statistics import SummaryName

DEPENDENCE_PROBLEMS = ("serial_correlation", "clusters")
_PROBLEMS = ("influence", "curvature", "intercept", *DEPENDENCE_PROBLEMS)


@dataclass(frozen=True)
class Estimand:
    """One number that is estimated, and its names."""

    key: str = field(doc="Its name among the intervals that `compare` reads.")
    label: str = field(doc="For an axis or a table's row.")
    phrase: str = field(doc="For its first mention in a sentence: `the mean sale price`.")
    noun: str = field(doc="For later mentions: `mean`.")
    scale: Scale = field(default=Scale(), doc="It converts nothing, as figures plot stored values.")
    has_null: bool = field(default=True, doc="Whether 0 means no association.")
    converted_scale: Scale | None = field(
        default=None, doc="A coefficient's, as its model says it."
    )

    @property
    def heading(self) -> str:
        """The label and the unit, as an axis title."""
        unit = self.scale.full_unit
        return capitalize_sentence(self.label) + (f" ({unit})" if unit else "")

    @property
    def prose_scale(self) -> Scale:
        """The scale of sentences and of `| full_unit`."""
        return self.converted_scale or self.scale

    def format_value(self, value: float, within: float | None = None) -> Number:
        """Return `value` as a placeholder, which prints on `prose_scale` through `| full_unit`."""
        amount = format_amount(value, self.scale.unit, within=within)
        return self.prose_scale.attach_full_text(amount, within=within)

    def format_difference(self, value: float) -> Number:
        """Return the distance `value` between two estimates, as `format_value` would."""
        amount = format_amount(value, self.scale.unit.of_difference)
        return make_difference_scale(self.prose_scale).attach_full_text(amount)

    def format_title_value(self, value: float, within: float | None = None) -> str:
        """Return `value` for a panel's title, which is too short for the unit of a rate."""
        if not np.isfinite(value):
            return UNDEFINED
        return str((Scale() if self.scale.per else self.scale).format_value(value, within=within))


@dataclass(frozen=True)
class Pair:
    """Two columns as numbers. If x is a group, it is 1 for the second level and otherwise 0."""

    x: Floats
    y: Floats
    predictor: Variable
    response: Variable


@dataclass(frozen=True)
class ResamplingTarget:
    """The rows to resample, and the quantities to compute from each resample.

    A model has `model`, a summary has `measure`, and a correlation has neither. A difference, a
    correlation and a model with one predictor have `pair`.
    """

    rows: Rows
    quantities: list[Estimand]
    focal_index: int = field(default=0, doc="The index of the quantity that sentences describe.")
    model: FittedModel | None = None
    measure: Measure | None = None
    pair: Pair | None = None
    paired_with: str | None = field(default=None, doc="The column subtracted from the measure's.")

    @property
    def quantity(self) -> Estimand:
        """The focal quantity."""
        return self.quantities[self.focal_index]

    @property
    def outcome(self) -> str:
        """The `Interval.outcome` of the quantities."""
        if self.model:
            return self.model.outcome
        return (self.measure and self.measure.success) or ""

    @property
    def heading(self) -> str:
        """An axis title for the focal quantity, which says if it is a slope or a coefficient."""
        quantity = self.quantity
        if quantity.noun == "slope":
            return replace(quantity, label="slope").heading
        return ("Coefficient: " if quantity.noun == "coefficient" else "") + quantity.heading

    @property
    def x_column(self) -> str | None:
        """The column that holds the groups or the values of `pair.x`, unless they are derived."""
        if self.pair is None:
            return None
        if self.model:
            factor, *others = self.model.design.factors.values()
            is_column = factor.is_plain and factor.kind == "number" and not others
            return next(iter(factor.sources)) if is_column else None
        is_scored = self.measure is None and self.pair.predictor.is_categorical
        return None if is_scored else self.pair.predictor.name

    @property
    def y_column(self) -> str | None:
        """The column that holds the response or the measured values, unless they are derived."""
        if self.paired_with or (self.model and self.model.success is not None):
            return None
        if self.model:
            name = self.model.response.name
        elif self.measure:
            name = self.measure.column
        else:
            assert self.pair is not None
            name = self.pair.response.name
        return name if name in self.rows.columns and self.rows[name].type == "number" else None

    @property
    def predictors(self) -> list[Variable]:
        """The explanatory columns of the focal quantity."""
        if self.model is None:
            return [self.pair.predictor] if self.pair else []
        design = self.model.design
        factors = design.columns[self.focal_index].factors
        names = (name for factor in factors for name in design.factors[factor].sources)
        return [self.rows[name] for name in dict.fromkeys(names)]

    def find_problem(self, alpha: float, among: tuple[str, ...] = _PROBLEMS) -> Problem | None:
        """Return the worst problem in `among` that the model has and resampling ignores."""
        names = set(among) - (set() if self.clusters is None else {"clusters"})
        problems = assess_model(self.model, alpha).problems if self.model else ()
        return next((each for each in problems if each.name in names and each.is_serious), None)

    def describe_dependence(self, alpha: float, subject: str) -> str:
        """Return a sentence that qualifies `subject` if the residuals are related, or nothing."""
        problem = self.find_problem(alpha, DEPENDENCE_PROBLEMS)
        if problem is None:
            return ""
        # In sorted rows, a curve that outranks the dependence may be its only cause.
        worst = self.find_problem(alpha, ("curvature", problem.name)) or problem
        reasons = " and ".join(dict.fromkeys([worst.clause, problem.clause]))
        return f"{subject} calls for caution, because {reasons}."

    @cached_property
    def clusters(self) -> Indices | None:
        """Each row's id as a number from 0, if ids repeat."""
        name = self.rows.cluster
        return None if name is None else self.rows.frame[name].factorize()[0]

    @property
    def unit_count(self) -> int:
        """The number of independent units, which are clusters or rows."""
        return self.rows.n if self.clusters is None else int(self.clusters.max()) + 1

    @property
    def id_label(self) -> str:
        """The label of the column that defines the clusters, if there is one."""
        return self.rows[self.rows.cluster].label if self.rows.cluster else ""


def check_target(options: ResamplingOptions, context: StepContext) -> None:
    """Raise `UserError` unless `options` name one statistic that their column can give."""
    check_target_options(options)
    if options.column and options.statistic != "correlation":
        choose_statistic(context, options.column, options.statistic, options.success)


def build_target(options: ResamplingOptions, context: StepContext) -> ResamplingTarget:
    """Select the rows, and return the target that `options` name.

    Raises:
        UserError: The options conflict, or the rows are too few or do not vary.
    """
    check_target_options(options)
    if options.model:
        model = context.get_product(options.model, FittedModel, "a regression")
        for note in model.rows.notes:
            context.add_note(note)
        target = _build_model_target(model, options.term)
    elif options.statistic == "correlation" or options.column is None:
        x, y = options.x or options.by, options.y or options.column
        target = _build_correlation_target(str(x), str(y), context)
    else:
        name = choose_statistic(context, options.column, options.statistic, options.success)
        if options.paired_with:
            target = _build_paired_target(options.column, options.paired_with, name, context)
        else:
            target = _build_column_target(options.column, name, options, context)
    if target.unit_count < 2:
        unit = target.rows.about.row if target.clusters is None else f"value of {target.id_label}"
        raise UnsupportedDataError(f"With only one {unit} there is nothing to resample.")
    check_size(options.reps, target.rows.n)
    return target


def _build_model_target(model: FittedModel, term: str | None) -> ResamplingTarget:
    quantities = [
        Estimand(
            each.name,
            each.label,
            each.phrase,
            "coefficient",
            each.stored_scale,
            converted_scale=each.quantity.scale,
        )
        for each in model.coefficients
    ]
    if model.has_intercept:
        quantities[0] = replace(quantities[0], noun="intercept")
    pair = None
    if model.predictor is not None and model.is_linear:
        quantities[1] = replace(quantities[1], noun="slope")
    if model.predictor is not None and model.offset is None:
        x, y = model.X.iloc[:, 1].to_numpy(), model.y.to_numpy()
        pair = Pair(x, y, model.predictor, model.response)
    return ResamplingTarget(model.rows, quantities, model.find_coefficient(term), model, pair=pair)


def _require_variation(values: Floats, label: str, rows: Rows) -> None:
    if rows.n > 1 and not np.ptp(values):
        raise UnsupportedDataError(
            f"There is no variation in {label} among these {rows.description}, so resampling "
            "would give the same result every time."
        )


def _build_correlation_target(x: str, y: str, context: StepContext) -> ResamplingTarget:
    rows = context.select_rows(x, y)
    for name in (x, y):
        if rows[name].type == "category":
            message = (
                f'A correlation needs numbers, but "{name}" holds {describe_contents(rows[name])}.'
            )
            raise UnsupportedDataError(message, "Compare the groups with `column` and `by`.")
    x_values, y_values = (get_numeric_values(rows, name, context) for name in (x, y))
    pair = Pair(x_values, y_values, rows[x], rows[y])
    _require_variation(pair.x, rows[x].label, rows)
    _require_variation(pair.y, rows[y].label, rows)
    if rows.n == 2:
        raise UnsupportedDataError(
            "Two points always lie on a line, so their correlation says nothing."
        )
    phrase = f"the correlation between {rows[x].label} and {rows[y].label}"
    quantity = Estimand(f"correlation:{x}:{y}", "correlation", phrase, "correlation")
    return ResamplingTarget(rows, [quantity], pair=pair)


def _build_paired_target(
    column: str, other: str, name: SummaryName, context: StepContext
) -> ResamplingTarget:
    if name == "proportion":
        raise UnsupportedDataError(
            "`paired_with` subtracts two columns of numbers, not of categories."
        )
    require_same_scale(context.dataset[column], context.dataset[other])
    rows = context.select_rows(column, other)
    values = get_numeric_values(rows, column, context) - get_numeric_values(rows, other, context)
    label = f"difference ({rows[column].label} minus {rows[other].label})"
    if not values.any():
        _require_variation(values, f"the {label}", rows)
    phrase = describe_statistic(name, f"the {label}" if name in ("sd", "variance") else label)
    heading = f"{rows[column].heading} minus {rows[other].label}"
    measure = Measure(name, column, values, phrase, heading, rows[column].unit.of_difference)
    key, noun = f"{name}:{column}:paired_with:{other}", describe_statistic(name, "difference")
    has_null = name in ("mean", "median")
    quantity = Estimand(key, noun, f"the {phrase}", noun, Scale(measure.unit), has_null=has_null)
    return ResamplingTarget(rows, [quantity], measure=measure, paired_with=other)


def _build_column_target(
    column: str, name: SummaryName, options: ResamplingOptions, context: StepContext
) -> ResamplingTarget:
    by = options.by
    rows = context.select_rows(column, groups=[by, column if name == "proportion" else None])
    measure = build_measure(rows, column, name, options.success, context)
    _require_variation(measure.values, rows[column].label, rows)
    key, phrase = f"{name}:{column}", measure.phrase
    if by is None:
        quantity = Estimand(
            key, phrase, f"the {phrase}", measure.noun, Scale(measure.unit), has_null=False
        )
        return ResamplingTarget(rows, [quantity], measure=measure)
    levels = rows[by].levels
    if len(levels) != 2:
        raise UnsupportedDataError(
            f"A difference compares two groups, but {rows[by].label} has "
            f"{'only one' if len(levels) == 1 else len(levels)} in these rows.",
            "Keep two levels with `where`, or resample the coefficients of a regression.",
            option="by",
        )
    (_, reference), (level, other) = levels.items()
    x = make_indicator(rows, by, level)
    if name in ("sd", "variance") and min(x.sum(), rows.n - x.sum()) < 2:
        raise UnsupportedDataError(
            f"A {measure.noun} needs two {rows.about.rows} or more in each group."
        )
    quantity = Estimand(
        f"{key}:by:{by}",
        f"difference in {measure.noun if name == 'proportion' else phrase}, {other} − {reference}",
        f"the difference in the {phrase} ({rows[by].label} “{other}” minus “{reference}”)",
        "difference",
        Scale(measure.unit.of_difference),
    )
    pair = Pair(x, measure.values, rows[by], rows[column])
    if measure.success is not None:
        success = rows[column].levels[measure.success]
        failures = [label for label in rows[column].levels.values() if label != success]
        levels = {"0": failures[0] if len(failures) == 1 else f"not {success}", "1": success}
        pair = replace(pair, response=replace(rows[column], levels=levels, scores={}))
    return ResamplingTarget(rows, [quantity], measure=measure, pair=pair)
