"""The fitted and population equations, and the worked inference for the focal coefficient."""

import math

from lecturekit.expressions.design import Design, Piece
from lecturekit.inference.models import labels
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.models.scale import LINK_NAMES
from lecturekit.kinds.regression.compute import Regression
from lecturekit.kinds.regression.options import KIND
from lecturekit.results import tex
from lecturekit.results.numbers import (
    Count,
    count_decimals,
    format_column,
    format_fixed,
    format_percent,
)
from lecturekit.results.step import Equation
from lecturekit.runtime.context import StepContext

# The characters on a line of a slide or a page, and the lines on a slide.
_MAX_LINE_LENGTH, _MAX_LINE_COUNT = 56, 8
_MAX_DECIMALS = 10
_ERROR_TERM = r"\varepsilon"
_LINK_TEX = {
    "log": r"\log({})",
    "logit": r"\log\frac{{{0}}}{{1 - {0}}}",
    "probit": r"\Phi^{{-1}}({})",
    "cloglog": r"\log(-\log(1 - {}))",
    "inverse": r"\frac{{1}}{{{}}}",
    "sqrt": r"\sqrt{{{}}}",
}


@KIND.equation("equation")
def _build_fitted_equation(result: Regression) -> Equation:
    """The fitted equation."""
    return _build_model_equation(result.model, is_fitted=True)


@KIND.equation("population")
def _build_population_equation(result: Regression) -> Equation:
    """The model for the population."""
    return _build_model_equation(result.model, is_fitted=False)


@KIND.sentence("symbols")
def _describe_symbols(result: Regression) -> str:
    """What the equation's symbols stand for. It may be empty."""
    model, sentences = result.model, []
    if model.event or not model.is_linear:
        sentences.append(f"Here {'p' if model.event else 'μ'} is {model.scale.mean}.")
    if any(factor.kind in ("category", "condition") for factor in model.design.factors.values()):
        sentences.append("A statement in square brackets counts 1 if it is true and 0 if not.")
    return " ".join(sentences)


@KIND.equation("hypotheses_formula")
def _build_hypotheses(result: Regression) -> Equation:
    """The hypotheses in symbols."""
    subscript = _get_subscript(result.model, result.focal_index)
    return Equation(
        rf"H_0: \beta_{{{subscript}}} = 0 \qquad H_a: \beta_{{{subscript}}} \neq 0",
        f"The null hypothesis is that beta {subscript} is 0; the alternative is that it is not.",
    )


@KIND.equation("sigma_formula")
def _build_sigma_equation(result: Regression) -> Equation | None:
    """Linear models: the residual standard error, worked out."""
    if not result.model.is_linear:
        return None
    fit, p = result.model.fit, len(result.model.coefficients)
    sigma = math.sqrt(fit.dispersion)
    rss = fit.deviance if fit.deviance < 1e6 else float(round(fit.deviance))
    return Equation(
        rf"\hat{{\sigma}} = \sqrt{{\frac{{\sum (y_i - \hat{{y}}_i)^2}}{{n - {p}}}}} = "
        rf"\sqrt{{\frac{{{_format_tex(rss)}}}{{{tex.format_digits(Count(fit.n))} - {p}}}}} = "
        f"{_format_tex(sigma)}",
        f"Sigma hat is the square root of the sum of squared residuals over n minus {p}, "
        f"which is {_format_number(sigma)}.",
    )


@KIND.equation("std_error_formula")
def _build_std_error_equation(result: Regression) -> Equation | None:
    """With one predictor: the slope's standard error, worked out."""
    model = result.model
    is_simple = model.is_linear and model.predictor and model.errors == "classical"
    if not is_simple or result.focal_index != 1:
        return None
    sigma, sd = math.sqrt(model.fit.dispersion), float(model.X.iloc[:, 1].std())
    std_error, df = model.coefficients[1].std_error, tex.format_digits(Count(model.fit.n - 1))
    return Equation(
        r"\mathrm{SE}(\hat{\beta}_{1}) = \frac{\hat{\sigma}}{s_x \sqrt{n - 1}} = "
        rf"\frac{{{_format_tex(sigma)}}}{{{_format_tex(sd)} \times \sqrt{{{df}}}}} = "
        f"{_format_tex(std_error)}",
        "The slope's standard error is sigma hat over the predictor's standard deviation "
        f"times the square root of n minus 1, which is {_format_number(std_error)}.",
    )


@KIND.equation("statistic_formula")
def _build_statistic_equation(result: Regression) -> Equation | None:
    """The focal coefficient's t or z, worked out."""
    row, beta = result.model.table.iloc[result.focal_index], _format_focal_symbol(result)
    if not row["std_error"] > 0:
        return None
    symbol = "z" if result.model.covariance.df is None else "t"
    estimate, std_error, statistic = map(_format_tex, row[["estimate", "std_error", "statistic"]])
    return Equation(
        rf"{symbol} = \frac{{{beta} - 0}}{{\mathrm{{SE}}({beta})}} = "
        rf"\frac{{{estimate}}}{{{std_error}}} \approx {statistic}",
        f"{symbol} is the estimate over its standard error, which is "
        f"{_format_number(row['statistic'])}.",
    )


@KIND.equation("interval_formula")
def _build_interval_equation(result: Regression, context: StepContext) -> Equation | None:
    """Its interval, worked out."""
    row, beta = result.model.table.iloc[result.focal_index], _format_focal_symbol(result)
    if not row["std_error"] > 0:
        return None
    symbol = "z" if result.model.covariance.interval_df is None else "t"
    critical = result.model.covariance.compute_critical_value(context.level)
    estimate, std_error = _format_tex(row["estimate"]), _format_tex(row["std_error"])
    low, high = format_column([row["conf_low"], row["conf_high"]])
    # A precise estimate needs more digits, or its limits would print alike.
    decimals = count_decimals(row["std_error"], 2)
    if max(2, count_decimals(row["estimate"])) < decimals <= _MAX_DECIMALS:
        estimate = tex.format_digits(format_fixed(row["estimate"], decimals))
        low, high = (format_fixed(row[name], decimals) for name in ("conf_low", "conf_high"))
    return Equation(
        _align_lines(
            rf"{beta} \pm {symbol}^* \times \mathrm{{SE}}({beta}) &= "
            rf"{estimate} \pm {critical:.3f} \times {std_error}",
            rf"&= {tex.format_digits(low)} \text{{ to }} {tex.format_digits(high)}",
        ),
        f"The {format_percent(context.level)} interval is the estimate plus or minus "
        f"{critical:.3f} standard errors, which is {low} to {high}.",
    )


def _format_number(value: float) -> str:
    return format_column([value])[0]


def _format_tex(value: float) -> str:
    return tex.format_digits(_format_number(value))


def _align_lines(*lines: str) -> str:
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"


def _get_subscript(model: FittedModel, index: int) -> int:
    return index + (not model.has_intercept)


def _format_focal_symbol(result: Regression) -> str:
    return rf"\hat{{\beta}}_{{{_get_subscript(result.model, result.focal_index)}}}"


def _format_factor(design: Design, piece: Piece) -> str:
    factor = design.factors[piece.factor]
    if factor.kind == "category":
        return f"[{factor.variable.label} is {labels.get_level_label(factor, piece.index)}]"
    label = labels.make_factor_label(design, piece)
    if factor.kind == "condition":
        return f"[{label}]"
    return f"({label})" if " + " in label or " − " in label else label


def _build_left_side(model: FittedModel, *, is_fitted: bool) -> Equation:
    if model.is_linear and not model.event:
        label, text = model.response.label, tex.format_text(model.response.label)
        if is_fitted:
            return Equation(rf"\widehat{{{text}}}", f"predicted {label}")
        return Equation(text, label)
    if model.is_linear and not is_fitted:
        return Equation("y", "y")
    symbol, alt = ("p", "p") if model.event else (r"\mu", "mu")
    if is_fitted:
        symbol, alt = rf"\hat{{{symbol}}}", f"{alt} hat"
    if model.link == "identity":
        return Equation(symbol, alt)
    return Equation(_LINK_TEX[model.link].format(symbol), f"the {LINK_NAMES[model.link]} of {alt}")


def _list_summands(model: FittedModel, *, is_fitted: bool) -> list[tuple[bool, str, list[str]]]:
    """Return whether each summand is subtracted, its TeX, and the alt text of its factors."""
    summands = []
    for index, column in enumerate(model.design.columns):
        estimate, subscript = model.coefficients[index].estimate, _get_subscript(model, index)
        names = [_format_factor(model.design, piece) for piece in column.pieces]
        if is_fitted:
            symbol, alt = _format_tex(abs(estimate)), _format_number(abs(estimate))
        else:
            symbol, alt = rf"\beta_{{{subscript}}}", f"beta {subscript}"
        product = r" \times ".join([symbol, *map(tex.format_text, names)])
        summands.append((is_fitted and estimate < 0, product, [alt, *names]))
    for offset in model.design.offsets:
        summands.append((False, tex.format_text(offset.variable.label), [offset.variable.label]))
    if model.is_linear and not is_fitted:
        summands.append((False, _ERROR_TERM, ["an error"]))
    return summands


def _build_model_equation(model: FittedModel, *, is_fitted: bool) -> Equation:
    left = _build_left_side(model, is_fitted=is_fitted)
    lines: list[list[str]] = [[]]
    words = [left.alt, "equals"]
    line_length = indent = min(len(left.alt), 24)
    for is_negative, source, factors in _list_summands(model, is_fitted=is_fitted):
        sign, sign_word = ("-", "minus") if is_negative else ("+", "plus")
        length = len(sign_word) + len(" × ".join(factors)) - 2
        if lines[-1] and line_length + length > _MAX_LINE_LENGTH and source != _ERROR_TERM:
            lines.append([])
            line_length = indent
        if is_negative or lines[0]:
            words.append(sign_word)
            lines[-1].append(sign)
        lines[-1].append(source)
        words.append(" times ".join(factors))
        line_length += length
    if len(lines) > _MAX_LINE_COUNT:
        lines[_MAX_LINE_COUNT - 2 : -1] = [[r"+ \cdots"]]
    first, *others = map(" ".join, lines)
    others, alt = [rf"&\quad {line}" for line in others], " ".join(words)
    if model.is_linear and not model.event and not is_fitted:
        others.append(rf"{_ERROR_TERM} &\sim N(0, \sigma^2)")
        alt += ", where the errors are normal with mean 0 and variance sigma squared"
    if others:
        return Equation(_align_lines(f"{left.tex} &= {first}", *others), alt)
    return Equation(f"{left.tex} = {first}", alt)
