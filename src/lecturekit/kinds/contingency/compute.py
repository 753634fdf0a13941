"""Selects the method for a table's p-value, runs the test, and ranks several tests."""

from dataclasses import dataclass, field, replace

import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.kinds.contingency.counts import CountTable, read_data_table, read_typed_table
from lecturekit.kinds.contingency.options import KIND, ContingencyOptions
from lecturekit.listings import Selection
from lecturekit.results.numbers import Count, make_number
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.options import Alternative
from lecturekit.stats.hypothesis_tests import contingency

_MIN_REPS, _MAX_REPS = 9_999, 999_999
# SciPy's exact p-value and its random tables are too slow beyond this many cases.
_MAX_EXACT_TOTAL = 20_000_000


@dataclass(frozen=True)
class Ranking:
    """The test of each `x` against `y`, from the strongest evidence to the weakest."""

    tests: dict[str, ContingencyTest]
    labels: dict[str, str]
    summary: pd.DataFrame = field(doc="The tests' summaries, with `x` and `p_adjusted`.")
    significant_columns: list[str] = field(doc="After Holm's adjustment.")
    selection: Selection = field(doc="The rows that meet `where`, complete or not.")


@dataclass(frozen=True, kw_only=True, eq=False)
class ContingencyTest:
    """The test of one table. In a ranking, the result is the first in rank."""

    table: CountTable
    method: str = field(doc='"chi_square", "fisher" or "simulation".')
    alternative: Alternative
    is_corrected: bool
    summary: pd.DataFrame = field(doc="One row: Pearson's statistic, and the p-value of `method`.")
    chi_square_p_value: float
    fisher: pd.DataFrame | None = field(doc="One row: the odds ratio of a 2 by 2 table.")
    simulated: pd.Series | None = field(doc="The statistic of each simulated table.")
    ranking: Ranking | None = None

    def __getitem__(self, column: str) -> float:
        return float(self.summary[column][0])

    @property
    def reps(self) -> int:
        """The number of simulated tables, which may be 0."""
        return 0 if self.simulated is None else len(self.simulated)

    @property
    def selected_ranking(self) -> Ranking | None:
        """The ranking, if this test was selected from several for its small p-value."""
        return self.ranking if self.ranking and len(self.ranking.tests) > 1 else None


@KIND.compute
def _compute_contingency(options: ContingencyOptions, context: StepContext) -> ContingencyTest:
    if options.counts is not None:
        return _run_test(read_typed_table(options.counts, options, context), options, context)
    if len(options.x) > 1 or options.rank:
        ranking = _rank_columns(options, context)
        return replace(next(iter(ranking.tests.values())), ranking=ranking)
    return _run_test(read_data_table(options.x[0], options, context), options, context)


def _run_test(
    table: CountTable, options: ContingencyOptions, context: StepContext
) -> ContingencyTest:
    observed, expected, alternative = table.observed, table.expected, options.alternative
    if alternative != "two-sided" and not table.is_2_by_2:
        message = "Only a 2 by 2 table has a direction to test."
        raise UnsupportedDataError(message, option="alternative")
    is_corrected = options.correction and table.is_2_by_2
    if options.correction and not is_corrected:
        context.add_note(
            "Yates’s correction is only for 2 by 2 tables; other tables are not corrected."
        )
    default_method = "chi_square"
    if alternative != "two-sided" or (contingency.is_too_sparse(expected) and not is_corrected):
        default_method = "fisher" if table.is_2_by_2 else "simulation"
    method = options.method or default_method
    if method != "chi_square" and table.n > _MAX_EXACT_TOTAL:
        message = f"Only the chi-square curve can judge {Count(table.n)} cases."
        raise UnsupportedDataError(message, "Use `method: chi_square`.")
    summary = contingency.run_chi_square_test(observed, expected, is_corrected)
    p_value = chi_square_p_value = float(summary["p_value"][0])
    fisher = simulated = None
    if table.is_2_by_2 and table.n <= _MAX_EXACT_TOTAL:
        fisher = contingency.run_fisher_test(observed, alternative, context.level)
    if method == "fisher" and fisher is not None:
        p_value = fisher["p_value"][0]
    elif method != "chi_square":
        # Enough draws that the smallest possible p-value is well below alpha.
        reps = min(max(_MIN_REPS, round(20 / context.alpha) - 1), _MAX_REPS)
        draws = contingency.simulate_tables(observed, expected, reps, context.seed)
        simulated = draws[statistic := "fisher" if method == "fisher" else "pearson"]
        p_value = contingency.compute_simulated_p_value(draws, observed, expected, statistic)
    test = ContingencyTest(
        table=table,
        method=method,
        alternative=alternative,
        is_corrected=is_corrected,
        summary=summary.assign(p_value=p_value),
        chi_square_p_value=chi_square_p_value,
        fisher=fisher,
        simulated=simulated,
    )
    # Added here, so that in a ranking it follows the notes on the same column's rows.
    if table.small_expected_count:
        label = table.row_margin.label if table.row_margin and len(options.x) > 1 else None
        context.add_note((f"For {label}, " if label else "") + _describe_small_counts(test))
    return test


def _describe_small_counts(test: ContingencyTest) -> str:
    expected, count = test.table.expected, test.table.small_expected_count
    clause = (
        f"{Count(count)} of the {Count(expected.size)} expected counts "
        f"{'is' if count == 1 else 'are'} below 5 (the smallest is {make_number(expected.min())})"
    )
    if not contingency.is_too_sparse(expected):
        return f"{clause}, which is few enough for the chi-square curve to serve."
    remedy = "The p-value is that of Fisher’s exact test."
    if test.method == "chi_square":
        remedy = "An exact or simulated p-value is safer."
    elif test.reps:
        remedy = f"The p-value comes from {Count(test.reps)} simulated tables."
    return f"{clause}, so the chi-square curve is not reliable. {remedy}"


def _rank_columns(options: ContingencyOptions, context: StepContext) -> Ranking:
    """Test each `x` on its own complete rows, and skip with a note any that cannot be tested."""
    tests, errors = {}, []
    for x in options.x:
        try:
            tests[x] = _run_test(read_data_table(x, options, context), options, context)
        except UnsupportedDataError as error:
            errors.append(error)
            context.add_note(f"The ranking leaves out {context.dataset[x].label}. {error.message}")
    if not tests:
        raise errors[0]
    tests = dict(sorted(tests.items(), key=lambda item: _compute_rank_key(item[1])))
    summary = pd.concat([test.summary for test in tests.values()], ignore_index=True)
    summary = summary.assign(x=list(tests), p_adjusted=contingency.adjust_holm(summary["p_value"]))
    rows = next(iter(tests.values())).table.rows
    assert rows is not None
    return Ranking(
        tests,
        labels={x: context.dataset[x].label for x in tests},
        summary=summary,
        significant_columns=summary["x"][summary["p_adjusted"] < context.alpha].tolist(),
        selection=replace(rows.selection, required_columns=(), group_levels={}, levels={}),
    )


def _compute_rank_key(test: ContingencyTest) -> tuple[float, float]:
    p_value, df = test["p_value"], test["df"]
    # A simulated p-value cannot fall below 1 / (reps + 1).
    if test.reps and p_value * (test.reps + 1) < 1.5:
        p_value = min(p_value, test.chi_square_p_value)
    # Wilson and Hilferty's z still orders p-values that underflow.
    z = ((test["statistic"] / df) ** (1 / 3) - 1 + 2 / (9 * df)) * (4.5 * df) ** 0.5
    return p_value, -z
