"""The coefficient table and the classical summary."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.expressions.printers.formulas import FormulaPrinter
from lecturekit.expressions.printers.python import PythonPrinter
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.models.scale import MAX_EXPONENT
from lecturekit.kinds.regression.compute import Regression
from lecturekit.kinds.regression.options import KIND
from lecturekit.results.numbers import (
    Count,
    count_decimals,
    format_column,
    format_fixed,
    format_p_value,
    format_percent,
    format_rounded,
)
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec
from lecturekit.stats.models.console import format_summary
from lecturekit.stats.models.glm_families import FAMILIES

# The label and the formatter of each statistic, by name.
type _RowFormats = dict[str, tuple[str, Callable[[Any], object]]]

_COVARIANCE_FOOTNOTES = {
    "classical": [],
    "hc3": ["Standard errors are robust to unequal variance (HC3)."],
    "cluster": ["Standard errors are cluster-robust (CR1)."],
}
_format_three_decimals = partial(format_fixed, decimals=3)


@KIND.table("coefficients")
def _build_coefficient_table(result: Regression, context: StepContext) -> TableSpec:
    """Estimates, standard errors, tests and intervals."""
    model = result.model
    scale, covariance, frame = model.scale, model.covariance, model.table
    footnotes = list(_COVARIANCE_FOOTNOTES[model.errors])
    if not model.is_linear:
        footnotes.append(f"Coefficients add to {scale.linear}.")
        if covariance.interval_df is None:
            footnotes.append("Limits are Wald limits from the normal distribution, not profiled.")
    target = scale.mean if " that " in scale.probability else model.response.label
    # Small estimates get the precision of their errors, so that t can be checked by hand.
    digits = 3 if frame["estimate"].abs().max() < 100 else 2
    decimals = count_decimals(frame["std_error"].min(), digits)
    decimals = decimals if 2 < decimals <= 5 else 2
    statistic = "z" if covariance.df is None else "t"
    return TableSpec(
        f"Coefficients of the {scale.name} for {target}, from {model.rows.description}.",
        frame,
        {
            "term": _make_term_format(model),
            "estimate": ColumnFormat("Estimate", decimals=decimals),
            "std_error": ColumnFormat("Std. error", decimals=decimals),
            "statistic": ColumnFormat(statistic, partial(format_fixed, decimals=2)),
            "p_value": ColumnFormat("p-value", partial(format_p_value, alpha=context.alpha)),
            **_make_limit_formats(context.level, decimals),
        },
        " ".join(footnotes),
    )


@KIND.table("ratios")
def _build_ratio_table(result: Regression, context: StepContext) -> TableSpec | None:
    """Odds, rate or other ratios, where effects multiply."""
    model, scale = result.model, result.model.scale
    is_change = [any(p.role != "level" for p in column.pieces) for column in model.design.columns]
    if scale.base is None or not any(is_change):
        return None
    frame = model.table.set_index("term")[["estimate", "conf_low", "conf_high"]]
    frame = frame.iloc[is_change.index(True) :]
    if (frame.abs() * abs(np.log(scale.base)) > MAX_EXPONENT).any(axis=None):
        return None
    return TableSpec(
        f"The coefficients as {scale.ratio_name}s. Each multiplies {scale.subject} when its "
        "term is higher by 1.",
        (scale.base**frame).reset_index(),
        {
            "term": _make_term_format(model),
            "estimate": ColumnFormat(capitalize_sentence(scale.ratio_name), decimals=3),
            **_make_limit_formats(context.level, 3),
        },
    )


@KIND.table("summary")
def _build_summary_table(result: Regression, context: StepContext) -> TableSpec:
    """The classical summary of the fit: R², F, log-likelihood, AIC and BIC."""
    model, fit = result.model, result.model.fit
    has_dispersion = FAMILIES[model.family].estimates_dispersion
    values = {"n": fit.n, "df_model": model.df_model, "df_resid": fit.df_resid} | result.statistics
    if not model.has_intercept:
        values["null_deviance"] = None
    if not has_dispersion:
        values["dispersion"] = None
    uncentred = " (uncentred)" * (not model.has_intercept)
    formats: _RowFormats = {
        "n": (f"Number of {model.rows.about.rows}", Count),
        "df_model": ("Model degrees of freedom", Count),
        "df_resid": ("Residual degrees of freedom", Count),
        "sigma": ("Residual standard error", _format_statistic),
        "r_squared": (f"R²{uncentred}", _format_three_decimals),
        "adj_r_squared": (f"Adjusted R²{uncentred}", _format_three_decimals),
        "deviance": ("Residual deviance", _format_statistic),
        "null_deviance": ("Null deviance", _format_statistic),
        "dispersion": ("Dispersion (Pearson)", format_rounded),
        "f_statistic": ("F" if model.errors == "classical" else "F (robust)", _format_statistic),
        "f_p_value": ("p-value of F", partial(format_p_value, alpha=context.alpha)),
        "log_likelihood": ("Log-likelihood", _format_statistic),
        "aic": ("AIC", _format_statistic),
        "bic": ("BIC", _format_statistic),
    }
    footnote = ""
    if has_dispersion and not fit.is_exact:
        parameter = "error variance" if model.is_linear else "dispersion"
        footnote = f"AIC and BIC count the {parameter} as a parameter, as R does."
        if model.is_linear:
            aic, bic = (_format_statistic(values[f"{n}_no_sigma"] or 0) for n in ("aic", "bic"))
            footnote += f" Without it, as in statsmodels, they are {aic} and {bic}."
    caption = f"How well the {model.scale.name} fits."
    return _build_statistics_table(caption, values, formats, footnote)


@KIND.table("residual_summary")
def _build_residual_table(result: Regression, context: StepContext) -> TableSpec | None:
    """Linear models: the rest of it, from skewness to condition number."""
    if not result.model.is_linear:
        return None
    format_p = partial(format_p_value, alpha=context.alpha)
    return _build_statistics_table(
        "The shape of the residuals, and the conditioning of the predictors.",
        result.statistics,
        {
            "skew": ("Skewness", _format_three_decimals),
            "kurtosis": ("Kurtosis", _format_three_decimals),
            "omnibus": ("Omnibus statistic", _format_three_decimals),
            "omnibus_p_value": ("p-value of omnibus", format_p),
            "jarque_bera": ("Jarque–Bera statistic", _format_three_decimals),
            "jarque_bera_p_value": ("p-value of Jarque–Bera", format_p),
            "durbin_watson": ("Durbin–Watson", _format_three_decimals),
            "condition_number": ("Condition number", _format_statistic),
        },
        "Normal errors have skewness 0 and kurtosis 3. Durbin–Watson is near 2 if neighbouring "
        "rows have unrelated errors. The condition number depends on the predictors' units.",
    )


@KIND.console
def _format_console(result: Regression) -> str:
    model = result.model
    # The names are patsy's, so that the text matches the output of the Python listing.
    printer = PythonPrinter(model.rows.selection.source.stored_columns.__getitem__, None, True)
    names = map(FormulaPrinter(model.design, printer).format_coefficient, model.names)
    response = model.spec.formula.response_name
    return format_summary(model.fit, response, list(names), model.covariance)


def _make_term_format(model: FittedModel) -> ColumnFormat:
    return ColumnFormat("Term", {each.name: each.label for each in model.coefficients})


def _make_limit_formats(level: float, decimals: int) -> dict[str, ColumnFormat]:
    return {
        "conf_low": ColumnFormat(f"Lower {format_percent(level)}", decimals=decimals),
        "conf_high": ColumnFormat(f"Upper {format_percent(level)}", decimals=decimals),
    }


def _format_statistic(value: float) -> str:
    return format_column([value])[0] if abs(value) < 1e6 else format_rounded(value)


def _build_statistics_table(
    caption: str, values: Mapping[str, float | None], formats: _RowFormats, footnote: str
) -> TableSpec:
    """Return a table with a row for each statistic in `formats` that has a value."""
    names = [name for name in formats if values.get(name) is not None]
    frame = pd.DataFrame({"name": names, "value": [values[name] for name in names]})
    headings = {
        "name": ColumnFormat("Statistic", {name: formats[name][0] for name in names}),
        "value": ColumnFormat("Value", texts=[str(formats[n][1](values[n])) for n in names]),
    }
    return TableSpec(caption, frame, headings, footnote)
