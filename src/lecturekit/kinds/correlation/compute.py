"""Correlates one pair of columns, overall and within groups, or every pair of several."""

import itertools
import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.comparisons.problems import check_row_order
from lecturekit.kinds.correlation.grouping import Grouping
from lecturekit.kinds.correlation.options import KIND, CorrelationOptions
from lecturekit.results.metadata import Variable
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative, FigureOptions
from lecturekit.runtime.rows import Rows
from lecturekit.stats.descriptive.shape import Association, measure_association
from lecturekit.stats.hypothesis_tests.correlation import CORRELATION_TESTS, has_correlation

_MAX_COLUMNS = 40
MAX_NAMED_PAIRS = 3
MAX_NAMED_GROUPS = 5


@dataclass(frozen=True)
class Method:
    """A correlation coefficient."""

    key: Literal["pearson", "spearman", "kendall"]
    name: str
    symbol: str
    form: str = field(doc='What it measures, as in "a positive linear association".')
    variance_factor: float = field(doc="The variance of Fisher's z, times n - 3 (Fieller).")

    def is_misleading(self, association: Association) -> bool:
        """Return whether the coefficient is a poor summary of `association`."""
        if self.key == "pearson":
            return association.is_r_misleading
        return association.clustered or association.curve in ("valley", "peak", "wave")


_METHODS = (
    Method("pearson", "Pearson’s correlation", "r", "linear", 1),
    Method("spearman", "Spearman’s rank correlation", "rho", "monotonic", 1.06),
    Method("kendall", "Kendall’s rank correlation", "τ", "monotonic", 0.437),
)


@dataclass(frozen=True)
class CorrelationTest:
    """The test in one sample."""

    n: int
    statistics: dict[str, float] = field(doc="Empty if the sample has no correlation.")
    has_tied_ranks: bool = False
    is_exact: bool = field(default=False, doc="Whether the p-value counts all permutations.")

    def get_statistic(self, name: str) -> float | None:
        """Return the statistic `name`, or None if it is undefined."""
        value = self.statistics.get(name, math.nan)
        return None if math.isnan(value) else value


@dataclass(frozen=True)
class PairCorrelation:
    """The result for `x` and `y`."""

    rows: Rows
    method: Method
    x: Variable
    y: Variable
    alternative: Alternative
    test: CorrelationTest
    covariance: float
    sd_x: float
    sd_y: float
    association: Association
    group_tests: dict[str, CorrelationTest] = field(doc="By the label of the level of `by`.")
    grouping: Grouping | None
    group_associations: dict[str, Association] = field(doc="Of the groups, if prose names them.")
    is_serially_correlated: bool
    figure_options: FigureOptions

    @property
    def estimate(self) -> float:
        """The correlation in all rows."""
        return self.test.statistics["estimate"]

    @property
    def p_value(self) -> float:
        """The p-value for no correlation."""
        return self.test.statistics["p_value"]

    @property
    def all_tests(self) -> list[CorrelationTest]:
        """The test in each group, and then in all rows."""
        return [*self.group_tests.values(), self.test]

    @property
    def has_line(self) -> bool:
        """Whether the least-squares line suits the method and the figure's axes."""
        is_log = self.figure_options.x_log or self.figure_options.y_log
        return self.method.key == "pearson" and not is_log


@dataclass(frozen=True)
class CorrelationMatrix:
    """The result for several columns."""

    rows: Rows
    method: Method
    variables: list[Variable]
    constant_variables: list[Variable] = field(doc="Default columns that are left out.")
    pairs: pd.DataFrame = field(doc="Columns x, y, n and estimate; strongest first.")
    associations: dict[tuple[str, str], Association] = field(doc="Of the pairs that prose names.")


@KIND.compute
def _compute_correlation(
    options: CorrelationOptions, context: StepContext
) -> PairCorrelation | CorrelationMatrix:
    if options.x and options.y:
        return _correlate_pair(options, context, options.x, options.y)
    return _correlate_columns(options, context)


def _correlate_pair(
    options: CorrelationOptions, context: StepContext, x: str, y: str
) -> PairCorrelation:
    by, cutoff = options.by, None
    if by is None or by in context.dataset:
        rows = context.select_rows(x, y, groups=[by])
    else:
        cutoff, name = float(by), f"{x} and {y}: side"
        rows, by = _split_rows(context.select_rows(x, y), x, by, name), name
    rows.require_independent(
        "The test of a correlation", "Fit a `regression`, whose standard errors respect the groups."
    )
    if rows.n < 3:
        raise UnsupportedDataError(
            f"A correlation needs at least 3 pairs of values, but these data have {rows.n}. "
            "Any two points lie on a line."
        )
    method = _choose_method(options, [rows[x], rows[y]])
    points = pd.DataFrame(
        {"x": _get_checked_scores(rows, x, method), "y": _get_checked_scores(rows, y, method)}
    )

    def run_test(sample: pd.DataFrame) -> CorrelationTest:
        if sample is not points and not has_correlation(sample):
            return CorrelationTest(len(sample), {})
        statistics = CORRELATION_TESTS[method.key](sample, context.level, options.alternative)
        has_ties = method.key != "pearson" and not (sample["x"].is_unique and sample["y"].is_unique)
        max_exact_size = {"pearson": 0, "spearman": 9, "kendall": 0 if has_ties else 49}[method.key]
        return CorrelationTest(len(sample), statistics, has_ties, len(sample) <= max_exact_size)

    test, group_tests, grouping, group_associations = run_test(points), {}, None, {}
    if by:
        groups = {str(k): g for k, g in points.groupby(rows.get_labelled(by))}
        group_tests = {label: run_test(group) for label, group in groups.items()}
        if len(groups) <= MAX_NAMED_GROUPS:
            measured = {k: measure_association(g["x"], g["y"]) for k, g in groups.items()}
            group_associations = {label: each for label, each in measured.items() if each}
        grouping = _pool_groups(rows[by], cutoff, group_tests, test.statistics["estimate"], method)
    association = measure_association(points["x"], points["y"])
    assert association
    return PairCorrelation(
        rows,
        method,
        rows[x],
        rows[y],
        options.alternative,
        test,
        covariance=points["x"].cov(points["y"]),
        sd_x=points["x"].std(),
        sd_y=points["y"].std(),
        association=association,
        group_tests=group_tests,
        grouping=grouping,
        group_associations=group_associations,
        # An id states the dependence, and random assignment justifies a test whatever the order.
        is_serially_correlated=not (rows.about.id or rows[x].is_treatment or rows[y].is_treatment)
        and _has_serial_correlation(points, association.r),
        figure_options=options.figure or options.figures.get("scatter") or FigureOptions(),
    )


def _has_serial_correlation(points: pd.DataFrame, r: float) -> bool:
    """Both sets of residuals must show it, since sorting by one column causes it in one set."""
    if abs(r) > 1 - 1e-12:
        return False
    x, y = ((points[name] - points[name].mean()) / points[name].std() for name in "xy")
    return any(check_row_order([y - r * x])) and any(check_row_order([x - r * y]))


def _split_rows(rows: Rows, x: str, by: str, name: str) -> Rows:
    """Return `rows` with a category `name` that tells whether `x` is below the number `by`."""
    values, cutoff = rows.frame[x], float(by)
    if rows[x].is_categorical or not values.min() < cutoff <= values.max():
        message = f"A cut at {by} does not split {rows[x].label} in two."
        raise UnsupportedDataError(message, option="by")
    amount = rows[x].format_amount(cutoff)
    levels = [f"below {amount}", f"{amount} or more"]
    variable = Variable(name, rows[x].label, "category", levels={level: level for level in levels})
    frame = rows.frame.assign(**{name: pd.Categorical(np.where(values < cutoff, *levels), levels)})
    return replace(rows, columns=rows.columns | {name: variable}, frame=frame)


def _pool_groups(
    by: Variable,
    cutoff: float | None,
    tests: dict[str, CorrelationTest],
    overall: float,
    method: Method,
) -> Grouping:
    estimates = pd.Series({k: test.get_statistic("estimate") for k, test in tests.items()}).dropna()
    if len(estimates) < 2:
        message = f"Fewer than two levels of {by.label} have enough values for a correlation."
        raise UnsupportedDataError(message, option="by")
    sizes = pd.Series({label: tests[label].n for label in estimates.index})
    return Grouping(by, cutoff, estimates, sizes, overall, method.variance_factor)


def _correlate_columns(options: CorrelationOptions, context: StepContext) -> CorrelationMatrix:
    names = options.columns or _list_default_columns(context)
    if len(names) > _MAX_COLUMNS:
        message = f"A heat map holds {_MAX_COLUMNS} columns at most, but there are {len(names)}."
        raise UserError(message, "Choose some with `columns`.", option="columns")
    rows = context.select_rows(*names, complete=False)
    constant = [] if options.columns else [rows[k] for k in names if rows.frame[k].nunique() < 2]
    variables = [rows[name] for name in names if rows[name] not in constant]
    if len(variables) < 2 or rows.n < 3:
        message = "A correlation needs two columns that vary, and at least 3 rows."
        raise UnsupportedDataError(message)
    method = _choose_method(options, variables)
    scores = pd.DataFrame({x.name: _get_checked_scores(rows, x.name, method) for x in variables})
    matrix, is_present = scores.corr(method.key, min_periods=3), scores.notna()
    pairs = pd.DataFrame(
        {"x": x, "y": y, "n": (is_present[x] & is_present[y]).sum(), "estimate": matrix[x][y]}
        for x, y in itertools.combinations(scores.columns, 2)
    ).sort_values("estimate", key=lambda r: -r.abs().round(10), kind="stable")
    if pairs["estimate"].isna().all():
        message = f"No two columns vary together over at least 3 {rows.about.rows}."
        raise UnsupportedDataError(message)
    associations = {
        (x, y): association
        for x, y, *_ in pairs.dropna().head(MAX_NAMED_PAIRS).itertuples(index=False)
        if (association := measure_association(*scores[[x, y]].dropna().to_numpy().T))
    }
    return CorrelationMatrix(rows, method, variables, constant, pairs, associations)


def _list_default_columns(context: StepContext) -> list[str]:
    variables = context.dataset.all_columns().values()
    if unordered := [v.label for v in variables if v.type == "category" and len(v.levels) > 2]:
        context.add_note(
            "Categories in no order have no correlation, since any numbering of them would be "
            f"arbitrary. That leaves out {join_words(unordered)}."
        )
    return [variable.name for variable in variables if variable.type in ("number", "ordinal")]


def _choose_method(options: CorrelationOptions, variables: list[Variable]) -> Method:
    has_ordinal = any(variable.type == "ordinal" for variable in variables)
    key = options.method or ("spearman" if has_ordinal else "pearson")
    return next(method for method in _METHODS if method.key == key)


def _get_checked_scores(rows: Rows, name: str, method: Method) -> pd.Series:
    scores = rows.get_scores(name, order_only=method.key != "pearson")
    if scores.nunique() < 2:
        raise UnsupportedDataError(
            f"Among the {rows.description} there is no variation in {rows[name].label}, "
            "so a correlation with it is undefined."
        )
    if not 1e-75 < scores.max() - scores.min() < 1e75:
        raise UnsupportedDataError(
            f"The values of {rows[name].label} are too large or too small to square and add up.",
            "Change their unit with `derive:`.",
        )
    return scores
