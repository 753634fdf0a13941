"""The tables of `contingency`."""

from collections.abc import Callable, Container
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.inference.comparisons.hypotheses import (
    build_result_table,
    format_degrees,
    format_table_percent,
    make_p_value_column,
)
from lecturekit.kinds.contingency.compute import ContingencyTest
from lecturekit.kinds.contingency.counts import CountTable
from lecturekit.kinds.contingency.options import KIND
from lecturekit.kinds.contingency.sentences import describe_method
from lecturekit.prose.descriptions import quote_level
from lecturekit.results.numbers import Count, format_fixed
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec

type Formats = dict[str, str | ColumnFormat]

_CELL_FORMATS: Formats = {
    "observed": "Observed",
    "expected": ColumnFormat("Expected", decimals=1),
    "contribution": "Contribution",
}
_TEST_FORMATS: Formats = {"n": "n", "statistic": "χ²", "df": ColumnFormat("df", format_degrees)}


def _make_unique(name: str, existing: Container[str]) -> str:
    return _make_unique(f"{name}_", existing) if name in existing else name


def _add_totals(counts: np.ndarray) -> np.ndarray:
    counts = np.vstack([counts, counts.sum(axis=0)])
    return np.column_stack([counts, counts.sum(axis=1)])


def _build_cross_table(
    table: CountTable,
    caption: str,
    values: np.ndarray,
    formatter: Callable[[Any], object],
    total_label: str = "Total",
) -> TableSpec:
    """Label `values`, which have the shape of the two-way `table` with its totals."""
    assert table.row_margin is not None
    row_levels, levels = table.row_margin.levels, table.column_margin.levels
    rows = row_levels | {_make_unique("total", row_levels): total_label}
    columns, key = levels | {_make_unique("total", levels): "Total"}, _make_unique("level", levels)
    frame = pd.DataFrame(values, columns=list(columns))
    frame.insert(0, key, list(rows))
    formats = {key: ColumnFormat(capitalize_sentence(table.row_margin.label), rows)}
    formats |= {level: ColumnFormat(label, formatter) for level, label in columns.items()}
    return TableSpec(caption, frame, formats)


def _describe_layout(table: CountTable, separator: str) -> str:
    if table.row_margin is None or table.is_unlabelled:
        return ""
    return (
        f"{separator}by {table.row_margin.label} (rows) and {table.column_margin.label} (columns)"
    )


def _get_margin_formats(table: CountTable) -> Formats:
    margins = {"x": table.row_margin, "y": table.column_margin}
    return {key: capitalize_sentence(margin.label) for key, margin in margins.items() if margin}


@KIND.table("observed")
def _build_observed_table(test: ContingencyTest) -> TableSpec:
    """The counts."""
    table, subject = test.table, f"Observed counts of {test.table.about.rows}"
    if table.row_margin:
        caption = f"{subject}{_describe_layout(table, ' ')}."
        return _build_cross_table(table, caption, _add_totals(table.observed), Count)
    formats: Formats = {"observed": "Count", "share": ColumnFormat("Share", format_table_percent)}
    caption = f"{subject} by {table.column_margin.label}."
    return TableSpec(caption, table.cells, _get_margin_formats(table) | formats)


@KIND.table("expected")
def _build_expected_table(test: ContingencyTest) -> TableSpec:
    """The counts expected under the null hypothesis."""
    table = test.table
    if table.row_margin is None:
        caption = "The counts expected under the null hypothesis, and what each contributes to χ²."
        return TableSpec(caption, table.cells, _get_margin_formats(table) | _CELL_FORMATS)
    decimals = 1 if table.expected.min() >= 1 else 2
    return _build_cross_table(
        table,
        "The counts expected under independence: row total times column total, divided by "
        f"{Count(table.n)}.",
        _add_totals(table.expected),
        lambda count: format_fixed(count, decimals),
    )


@KIND.table("shares")
def _build_shares_table(test: ContingencyTest) -> TableSpec:
    """The counts as percentages of each row."""
    table = test.table
    if table.row_margin is None:
        return TableSpec(
            "The observed and the expected shares.",
            table.cells.assign(expected_share=table.cells["expected"] / table.n),
            {
                **_get_margin_formats(table),
                "share": ColumnFormat("Observed", format_table_percent),
                "expected_share": ColumnFormat("Expected", format_table_percent),
            },
        )
    counts = _add_totals(table.observed)
    caption = (
        f"Percentages within each row{_describe_layout(table, ', ')}. Under independence, the rows "
        "would differ only by chance."
    )
    return _build_cross_table(table, caption, counts / counts[:, -1:], format_table_percent, "All")


@KIND.table("cells")
def _build_cells_table(test: ContingencyTest) -> TableSpec:
    """Each cell's contribution and adjusted residual."""
    return TableSpec(
        "What each count contributes to the chi-square statistic.",
        test.table.cells,
        _get_margin_formats(test.table) | _CELL_FORMATS | {"residual": "Adjusted residual"},
        "An adjusted residual is the gap between observed and expected, in standard errors.",
    )


@KIND.table("test")
def _build_test_table(test: ContingencyTest, context: StepContext) -> TableSpec:
    """The test."""
    footnote = ""
    if test.reps:
        footnote = (
            f"The p-value comes from {Count(test.reps)} simulated tables, and counts the observed "
            "one too."
        )
    elif test.method == "fisher":
        footnote = "The p-value is exact, and does not come from χ²."
    elif test.table.is_2_by_2 and not test.is_corrected:
        footnote = "Without Yates’s continuity correction, which R and SciPy apply by default."
    effect_name = "Cramér’s V" if test.table.row_margin else "Cohen’s w"
    formats = _TEST_FORMATS | {"effect_size": ColumnFormat(effect_name, decimals=3)}
    return build_result_table(
        describe_method(test),
        test.summary,
        formats,
        context,
        side=test.alternative,
        footnote=footnote,
    )


@KIND.table("fisher")
def _build_fisher_table(test: ContingencyTest, context: StepContext) -> TableSpec | None:
    """For a 2 by 2 table, the odds ratio and Fisher's test."""
    table = test.table
    if test.fisher is None or table.row_margin is None:
        return None
    reference, other = map(quote_level, table.row_margin.labels)
    failure, success = map(quote_level, table.column_margin.labels)
    is_unbounded = 0 in (table.observed[0, 1], table.observed[1, 0])
    return build_result_table(
        "the odds ratio, with Fisher’s exact test",
        test.fisher,
        {"estimate": "Odds ratio"},
        context,
        side=test.alternative,
        limits=ColumnFormat(""),
        footnote=f"The odds of {success} against {failure} in the {other} row, over those in the "
        f"{reference} row. It is the conditional estimate, as in R, not the ratio of the sample’s "
        "odds." + " A dash marks a value with no upper bound." * is_unbounded,
    )


@KIND.table("ranking")
def _build_ranking_table(test: ContingencyTest, context: StepContext) -> TableSpec | None:
    """The test of each `x`, in order of evidence."""
    if test.ranking is None:
        return None
    headings = {x: capitalize_sentence(label) for x, label in test.ranking.labels.items()}
    return TableSpec(
        f"Each variable tested against {test.table.column_margin.label}, from the strongest "
        "evidence to the weakest.",
        test.ranking.summary,
        {
            "x": ColumnFormat("Variable", headings),
            **_TEST_FORMATS,
            "p_value": make_p_value_column(context),
            "p_adjusted": make_p_value_column(context, "Adjusted p"),
            "effect_size": ColumnFormat("Cramér’s V", decimals=3),
        },
        "Holm’s adjustment allows for the number of tests. Values of χ² can be compared directly "
        "only if their degrees of freedom and n are the same.",
    )
