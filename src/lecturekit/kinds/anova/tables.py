"""The tables of `anova`."""

import pandas as pd

from lecturekit.inference.comparisons.hypotheses import (
    build_result_table,
    format_degrees,
    make_p_value_column,
)
from lecturekit.inference.comparisons.pairwise import build_pair_columns
from lecturekit.inference.comparisons.sample_outputs import build_groups_table
from lecturekit.kinds.anova.compute import OneWayAnova
from lecturekit.kinds.anova.options import KIND
from lecturekit.kinds.anova.sentences import (
    TYPE_DESCRIPTIONS,
    get_analysis_name,
    get_pairwise_method,
)
from lecturekit.kinds.anova.term_tests import TermTests
from lecturekit.results.numbers import format_percent
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec

_DF_FORMAT = ColumnFormat("df", format_degrees)
_COVARIANCE_FOOTNOTES = {
    "hc3": " The tests use the model’s HC3 standard errors.",
    "cluster": " The tests allow for the repeated measures, as the model’s standard errors do.",
}


def _make_square_formats(table: pd.DataFrame) -> dict[str, str | ColumnFormat]:
    decimals = 0 if table["mean_sq"].min() >= 1000 else 2
    return {
        "sum_sq": ColumnFormat("Sum of squares", decimals=decimals),
        "mean_sq": ColumnFormat("Mean square", decimals=decimals),
    }


@KIND.table("groups")
def _build_groups_table(result: OneWayAnova) -> TableSpec:
    """The size, mean and spread of each group."""
    return build_groups_table(result.samples)


@KIND.table("anova")
def _build_one_way_table(result: OneWayAnova, context: StepContext) -> TableSpec:
    """The table. For a model it is the only one."""
    return TableSpec(
        f"Analysis of variance of {result.samples.measure} by {result.samples.grouping}.",
        result.table,
        {
            "term": ColumnFormat("Source", texts=["Between groups", "Within groups"]),
            "df": _DF_FORMAT,
            **_make_square_formats(result.table),
            "statistic": "F",
            "p_value": make_p_value_column(context),
        },
        "This F test assumes that the groups have the same variance.",
    )


@KIND.table("anova", listing="terms_table")
def _build_terms_table(result: TermTests, context: StepContext) -> TableSpec:
    model, table = result.model, result.table
    labels = [term.label for term in model.terms]
    footnote = TYPE_DESCRIPTIONS[result.sums_type] + _COVARIANCE_FOOTNOTES.get(model.errors, "")
    formats: dict[str, str | ColumnFormat] = {}
    if "sum_sq" in table:
        labels.append("Residuals")
        formats = _make_square_formats(table)
    elif "deviance" in table:
        footnote += " The tests compare the likelihoods of nested models."
        formats = {"deviance": "Drop in deviance"} if result.symbol == "F" else {}
    name = capitalize_sentence(get_analysis_name(result))
    return TableSpec(
        f"{name} for {model.response.label}, type {result.sums_type}.",
        table,
        {
            "term": ColumnFormat("Term", texts=labels),
            "df": _DF_FORMAT,
            **formats,
            "statistic": result.symbol,
            "p_value": make_p_value_column(context),
        },
        footnote,
    )


@KIND.table("tukey")
def _build_tukey_table(result: OneWayAnova, context: StepContext) -> TableSpec:
    """Tukey's comparison of each pair."""
    return _build_pairs_table(result, context, is_pooled=True)


@KIND.table("welch")
def _build_welch_table(result: OneWayAnova, context: StepContext) -> TableSpec | None:
    """Welch's test, if every group has a spread."""
    if result.welch is None:
        return None
    df_resid = ColumnFormat("Denominator df", format_degrees)
    return build_result_table(
        "Welch’s F test, which lets each group have its own variance",
        result.welch,
        {"statistic": "F", "df": _DF_FORMAT, "df_resid": df_resid},
        context,
    )


@KIND.table("comparisons")
def _build_comparisons_table(result: OneWayAnova, context: StepContext) -> TableSpec:
    """Tukey's comparisons, or Games and Howell's if Welch's test is used."""
    return _build_pairs_table(result, context, is_pooled=result.is_pooled)


def _build_pairs_table(result: OneWayAnova, context: StepContext, *, is_pooled: bool) -> TableSpec:
    unit, level = result.samples.unit.name, format_percent(context.level)
    return TableSpec(
        f"Each pair of means, compared by {get_pairwise_method(is_pooled)}.",
        result.tukey if is_pooled else result.comparisons,
        {
            **build_pair_columns(result.samples.labels),
            "estimate": "Difference" + (f" ({unit})" if unit else ""),
            "conf_low": f"{level} lower",
            "conf_high": f"{level} upper",
            "p_value": make_p_value_column(context, "Adjusted p"),
        },
        f"The confidence level of {level} is for all the intervals together.",
    )
