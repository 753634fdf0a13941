"""The tables of `compare`."""

from functools import partial

import numpy as np
import pandas as pd

from lecturekit.inference.intervals import describe_unit
from lecturekit.kinds.compare.intervals import IntervalComparison
from lecturekit.kinds.compare.models import ModelComparison
from lecturekit.kinds.compare.options import KIND
from lecturekit.kinds.compare.sentences import describe_subject, make_interval_heading
from lecturekit.results.numbers import format_column, format_fixed, format_p_value
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import EMPTY_CELL, ColumnFormat, TableSpec


def _make_headings(result: ModelComparison) -> dict[str, str]:
    return {each.model.step: capitalize_sentence(each.name) for each in result.candidates}


@KIND.table("coefficients")
def _build_coefficient_table(result: ModelComparison) -> TableSpec:
    """Models: estimates and standard errors side by side."""
    models = {each.name: each.model for each in result.candidates}
    labels = {each.name: each.label for model in models.values() for each in model.coefficients}
    frame = pd.DataFrame({"term": list(labels)})
    formats = {"term": ColumnFormat("Term", labels)}
    for name, model in models.items():
        table = model.table.set_index("term").reindex(list(labels))
        for key in ("estimate", "std_error"):
            frame[f"{model.step}_{key}"] = table[key].to_numpy()
        texts = [
            EMPTY_CELL
            if np.isnan(estimate)
            else "{} ({})".format(*format_column([estimate, error]))
            for estimate, error in zip(table["estimate"], table["std_error"], strict=True)
        ]
        formats[f"{model.step}_estimate"] = ColumnFormat(capitalize_sentence(name), texts=texts)
    scales = join_words(f"those of {k} add to {v.scale.linear}" for k, v in models.items())
    is_mixed = len({model.scale.linear for model in models.values()}) > 1
    return TableSpec(
        "Coefficients, with standard errors in brackets, from the same "
        f"{result.candidates[0].model.rows.description}.",
        frame,
        formats,
        f"The coefficients are on different scales: {scales}." * is_mixed,
    )


@KIND.table("fit")
def _build_fit_table(result: ModelComparison) -> TableSpec:
    """Models: R² or deviance, AIC and BIC."""
    frame = pd.DataFrame([{"model": each.model.step} | each.measures for each in result.candidates])
    formats: dict[str, str | ColumnFormat] = {
        "model": ColumnFormat("Model", _make_headings(result)),
        "coefficients": "Coefficients",
        "r_squared": ColumnFormat("R²", partial(format_fixed, decimals=3)),
        "adj_r_squared": ColumnFormat("Adjusted R²", partial(format_fixed, decimals=3)),
        "sigma": "Residual SE",
        "deviance": "Deviance",
        "aic": ColumnFormat("AIC", partial(format_fixed, decimals=1)),
        "bic": ColumnFormat("BIC", partial(format_fixed, decimals=1)),
    }
    return TableSpec(
        "How well each model fits.",
        frame,
        {name: column_format for name, column_format in formats.items() if name in frame},
        "Lower AIC and BIC are better. They count parameters as R does." * ("aic" in frame),
    )


@KIND.table("tests")
def _build_test_table(result: ModelComparison, context: StepContext) -> TableSpec | None:
    """Models: F or likelihood ratio tests, where they are nested."""
    if not (pairs := result.pairs):
        return None
    records = [
        {
            "smaller": pair.reduced.model.step,
            "larger": pair.full.model.step,
            "df": pair.test.df,
            "statistic": pair.test.statistic,
            "p_value": pair.test.p_value,
        }
        for pair in pairs
    ]
    methods = join_words(dict.fromkeys(pair.test.method for pair in pairs), "or")
    is_pooled = any(pair.largest is not pair.full and pair.test.method == "F" for pair in pairs)
    return TableSpec(
        "Tests of whether the larger model's extra coefficients are all 0.",
        pd.DataFrame(records),
        {
            "smaller": ColumnFormat("Smaller", _make_headings(result)),
            "larger": ColumnFormat("Larger", _make_headings(result)),
            "df": "Extra coefficients",
            "statistic": capitalize_sentence(methods),
            "p_value": ColumnFormat("p-value", partial(format_p_value, alpha=context.alpha)),
        },
        "As in R, each F takes the error variance from the largest model." * is_pooled,
    )


def build_interval_frame(result: IntervalComparison) -> pd.DataFrame:
    """Return a row for each interval."""
    records = [
        (each.name, each.interval.estimate, each.interval.low, each.interval.high, each.width)
        for each in result.entries
    ]
    return pd.DataFrame(records, columns=["method", "estimate", "conf_low", "conf_high", "width"])


@KIND.table("intervals")
def _build_interval_table(result: IntervalComparison) -> TableSpec:
    """Each interval's limits and width."""
    headings = {entry.name: make_interval_heading(entry) for entry in result.entries}
    return TableSpec(
        f"{capitalize_sentence(describe_subject(result))}.",
        build_interval_frame(result),
        {
            "method": ColumnFormat("Method", headings),
            "estimate": "Estimate",
            "conf_low": "Lower limit",
            "conf_high": "Upper limit",
            "width": "Width",
        },
        describe_unit(result.reference.scale),
    )
