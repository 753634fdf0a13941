"""The tables of `correlation`."""

import pandas as pd

from lecturekit.kinds.correlation.compute import CorrelationMatrix, Method, PairCorrelation
from lecturekit.kinds.correlation.options import KIND
from lecturekit.kinds.correlation.sentences import make_matrix_labels
from lecturekit.prose.descriptions import format_correlation
from lecturekit.results.numbers import format_fixed, format_p_value, format_percent
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_FOOTNOTES = {
    "pearson": "The test assumes independent pairs from a normal population; the interval uses "
    "Fisher’s transformation.",
    "spearman": "The p-value is exact for up to 9 pairs and otherwise from a t approximation, as "
    "in R with exact = FALSE. The interval is Bonett and Wright’s approximation.",
    "kendall": "This is tau-b. The p-value is exact for under 50 pairs with no ties, and otherwise "
    "from a normal approximation. The interval is Fieller’s approximation.",
}
_GROUP_COLUMNS = ("n", "estimate", "conf_low", "conf_high", "p_value")


@KIND.table("test")
def _build_test_table(pair: PairCorrelation, context: StepContext) -> TableSpec:
    """The pair's correlation, interval and test."""
    frame = pd.DataFrame([pair.test.statistics]).assign(covariance=pair.covariance)
    formats = {
        name: column_format
        for name, column_format in _make_formats(pair.method, context).items()
        if name in frame.dropna(axis=1) and (pair.method.key == "pearson" or name in _GROUP_COLUMNS)
    }
    caption = f"{pair.method.name} between {pair.x.label} and {pair.y.label}."
    return TableSpec(caption, frame, formats, footnote=_FOOTNOTES[pair.method.key])


@KIND.table("groups")
def _build_groups_table(pair: PairCorrelation, context: StepContext) -> TableSpec | None:
    """With `by`, the same for each group and for all together."""
    if not pair.grouping:
        return None
    tests, by = [*pair.group_tests.items(), ("All together", pair.test)], pair.grouping.by
    frame = pd.DataFrame({"group": label, "n": test.n, **test.statistics} for label, test in tests)
    formats = _make_formats(pair.method, context)
    return TableSpec(
        f"{pair.method.name} between {pair.x.label} and {pair.y.label}, by {by.label} and overall.",
        frame,
        {
            "group": capitalize_sentence(by.label),
            **{name: formats[name] for name in _GROUP_COLUMNS if name in frame},
        },
    )


@KIND.table("pairs")
def _build_pairs_table(matrix: CorrelationMatrix) -> TableSpec:
    """In a matrix, every pair, strongest first."""
    labels = make_matrix_labels(matrix)
    formats = {
        "x": ColumnFormat("Variable", labels),
        "y": ColumnFormat("With", labels),
        "n": ColumnFormat("n"),
        "estimate": ColumnFormat(matrix.method.symbol, lambda r: format_fixed(r, 3)),
    }
    caption = f"{matrix.method.name} for each pair of variables, strongest first."
    return TableSpec(caption, matrix.pairs, formats)


def _make_formats(method: Method, context: StepContext) -> dict[str, ColumnFormat]:
    def format_estimate(r: float) -> str:
        return max(format_fixed(r, 3), str(format_correlation(r)), key=len)

    return {
        "n": ColumnFormat("n"),
        "covariance": ColumnFormat("Covariance"),
        "estimate": ColumnFormat(method.symbol, format_estimate),
        "conf_low": ColumnFormat(f"{format_percent(context.level)} lower", format_estimate),
        "conf_high": ColumnFormat(f"{format_percent(context.level)} upper", format_estimate),
        "statistic": ColumnFormat("t"),
        "df": ColumnFormat("df"),
        "p_value": ColumnFormat("p-value", lambda p: format_p_value(p, context.alpha)),
    }
