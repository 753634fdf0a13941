"""The values of `regression` that templates can print."""

from dataclasses import dataclass, field

from lecturekit.inference.models.assessment import AssessmentValues, build_assessment_values
from lecturekit.inference.models.model import Coefficient, FittedModel
from lecturekit.inference.models.predictions import describe_value
from lecturekit.inference.models.scale import format_ratio
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.regression.compute import Regression
from lecturekit.kinds.regression.options import KIND
from lecturekit.kinds.regression.readings import find_extrapolated_factors
from lecturekit.results.numbers import (
    Number,
    count_decimals,
    format_amount,
    format_interval,
    format_p_value,
    format_percent,
    make_number,
)
from lecturekit.runtime.context import StepContext

type _Statistic = float | Absent | None


@dataclass(frozen=True)
class ModelValues:
    """The size of the model, and the settings of its inference."""

    n: int = field(doc="The number of rows that were fitted.")
    dropped: int = field(doc="The number of rows left out for a missing value.")
    df_model: int = field(doc="The number of coefficients, not counting the intercept.")
    df_resid: int = field(doc="The residual degrees of freedom.")
    df: int | None = field(doc="The degrees of freedom of the t tests. Null for z tests.")
    critical: float = field(doc="The multiple of the standard error that gives the intervals.")
    level: float = field(doc="The confidence level.")
    alpha: float = field(doc="The significance level.")
    exact: bool = field(doc="Whether every residual is 0.")
    linear_probability: bool = field(
        doc="Whether this is least squares on a response with two outcomes."
    )
    fitted_min: float = field(doc="The smallest fitted value.")
    fitted_max: float = field(doc="The largest fitted value.")
    median_residual: float = field(doc="The median distance of the response from its fitted value.")
    decimals: int = field(doc="The decimal places at which to work with the focal coefficient.")
    impossible_fits: int | Absent = field(
        doc="For a probability, the number of fitted values outside 0 to 1."
    )


@KIND.values
def _build_model_values(result: Regression, context: StepContext) -> ModelValues:
    model, fit = result.model, result.model.fit
    return ModelValues(
        n=fit.n,
        dropped=model.rows.dropped_count,
        df_model=model.df_model,
        df_resid=fit.df_resid,
        df=model.covariance.df,
        critical=make_number(model.covariance.compute_critical_value(context.level), 3),
        level=format_percent(context.level),
        alpha=make_number(context.alpha),
        exact=fit.is_exact,
        linear_probability=model.scale.is_linear_probability,
        fitted_min=model.response.format_amount(fit.fitted.min()),
        fitted_max=model.response.format_amount(fit.fitted.max()),
        median_residual=model.response.format_difference(result.median_residual),
        decimals=max(2, count_decimals(model.coefficients[result.focal_index].std_error)),
        impossible_fits=result.impossible_fit_count if model.event else ABSENT,
    )


@dataclass(frozen=True)
class CoefficientValues:
    """The inference for one coefficient."""

    label: str = field(doc="Its name in a table.")
    phrase: str = field(doc="Its name in a sentence.")
    estimate: float = field(doc="The estimate.")
    per: str = field(doc="What may follow the estimate, such as `per square foot`.")
    std_error: float = field(doc="Its standard error.")
    statistic: float | None = field(doc="The t or z statistic. Null for an exact fit.")
    p_value: float | None = field(doc="The two-sided p-value. Null for an exact fit.")
    conf_low: float = field(doc="The lower confidence limit.")
    conf_high: float = field(doc="The upper confidence limit.")
    interval: str = field(doc="Both limits with the full unit, as `| full_unit` prints them.")
    significant: bool = field(doc="Whether the p-value is below alpha.")
    positive: bool = field(doc="Whether the estimate is above 0.")
    reading: str = field(doc="What it means, in a sentence.")
    ratio: float | None = field(
        doc="The odds, rate or other ratio, where effects multiply; otherwise null."
    )
    ratio_low: float | None = field(doc="The ratio's lower limit.")
    ratio_high: float | None = field(doc="The ratio's upper limit.")


@dataclass(frozen=True)
class InterceptValues(CoefficientValues):
    """The inference for the intercept."""

    extrapolated: bool = field(doc="Whether 0 lies outside the data of some predictor.")


@dataclass(frozen=True)
class TermValues:
    """The coefficients, by name and by role."""

    significant: bool = field(doc="Whether the focal coefficient's p-value is below alpha.")
    terms: dict[str, CoefficientValues] = field(
        doc="Each coefficient, by R's name or by the name of its one column."
    )
    focal: CoefficientValues = field(doc="The coefficient that `term` names.")
    slope: CoefficientValues | Absent = field(doc="The slope, with one predictor.")
    intercept: InterceptValues | Absent = field(doc="The intercept, if there is one.")


@KIND.values
def _build_term_values(result: Regression, context: StepContext) -> TermValues:
    model, values = result.model, []
    rows = model.table.to_dict("records")
    for coefficient, row, reading in zip(model.coefficients, rows, result.readings, strict=True):
        low, high, is_tested = row["conf_low"], row["conf_high"], coefficient.std_error > 0
        ratio, ratio_low, ratio_high = (
            _format_ratio(model, coefficient, each) for each in (coefficient.estimate, low, high)
        )
        scale = coefficient.quantity.scale
        estimate, conf_low, conf_high = (
            scale.attach_full_text(
                coefficient.format_amount(each, within=high - low), within=high - low
            )
            for each in (coefficient.estimate, low, high)
        )
        std_error = format_amount(coefficient.std_error, coefficient.unit.of_difference)
        full_std_error = coefficient.quantity.format_std_error().text
        values.append(
            CoefficientValues(
                label=coefficient.label,
                phrase=coefficient.phrase,
                estimate=estimate,
                per=coefficient.per,
                std_error=Number(std_error, std_error.text, full_std_error),
                statistic=make_number(row["statistic"], 2) if is_tested else None,
                p_value=format_p_value(row["p_value"], context.alpha) if is_tested else None,
                conf_low=conf_low,
                conf_high=conf_high,
                interval=coefficient.quantity.format_interval(),
                significant=row["p_value"] < context.alpha,
                positive=coefficient.estimate > 0,
                reading=reading.format_text(),
                ratio=ratio,
                ratio_low=ratio_low,
                ratio_high=ratio_high,
            )
        )
    intercept: InterceptValues | Absent = ABSENT
    if model.has_intercept:
        factors = find_extrapolated_factors(model, list(model.design.factors.values()))
        intercept = InterceptValues(**vars(values[0]), extrapolated=bool(factors))
    return TermValues(
        significant=values[result.focal_index].significant,
        terms={name: values[index] for name, index in model.aliases.items()},
        focal=values[result.focal_index],
        slope=values[1] if model.predictor else ABSENT,
        intercept=intercept,
    )


def _format_ratio(model: FittedModel, coefficient: Coefficient, value: float) -> Number | None:
    if not (ratio := model.scale.compute_ratio(value)):
        return None
    scale = coefficient.effect.scale
    return Number(
        ratio, format_ratio(ratio).text, scale.format_value(value).text if scale.base else ""
    )


@KIND.values
def _build_assessment_values(result: Regression) -> AssessmentValues:
    return build_assessment_values(result.assessment)


@dataclass(frozen=True)
class PredictorValues:
    """A summary of the only predictor."""

    two_level: bool = field(doc="Whether the one predictor is a category with two levels.")
    predictor_mean: _Statistic = field(default=ABSENT, doc="With one predictor, its mean.")
    predictor_sd: _Statistic = field(
        default=ABSENT, doc="With one predictor, its standard deviation."
    )
    predictor_min: _Statistic = field(default=ABSENT, doc="With one predictor, its smallest value.")
    predictor_max: _Statistic = field(default=ABSENT, doc="With one predictor, its largest value.")
    predictor_range: str | Absent = field(
        default=ABSENT, doc="With one predictor, both of those, to follow `from`."
    )
    predictor_levels: list[str] | Absent = field(
        default=ABSENT, doc="With one predictor, the labels of its levels in the fitted rows."
    )
    two_valued: bool = field(
        default=False, doc="Whether the one predictor, number or category, takes only two values."
    )


@KIND.values
def _build_predictor_values(result: Regression) -> PredictorValues:
    if (predictor := result.model.predictor) is None:
        return PredictorValues(two_level=False)
    x, rows = result.model.X.iloc[:, 1], result.model.rows
    extent = format_interval(x.min(), x.max(), predictor.unit)
    if [factor.kind for factor in result.model.design.factors.values()] == ["date"]:
        name = result.model.design.sources[0]
        ends = rows.frame[name].min(), rows.frame[name].max()
        extent = " to ".join(describe_value(rows[name], end) for end in ends)
    return PredictorValues(
        two_level=predictor.is_categorical,
        predictor_mean=predictor.format_amount(x.mean()),
        predictor_sd=predictor.format_difference(x.std()),
        predictor_min=predictor.format_amount(x.min()),
        predictor_max=predictor.format_amount(x.max()),
        predictor_range=extent,
        predictor_levels=list(predictor.levels.values()),
        two_valued=bool(((x == x.min()) | (x == x.max())).all()),
    )


@dataclass(frozen=True)
class FitValues:
    """The goodness of fit. The field names are the keys of `Regression.statistics`."""

    r_squared: _Statistic = field(
        default=ABSENT, doc="Linear models: R², uncentred if there is no intercept, as in R."
    )
    r_squared_percent: _Statistic = field(
        default=ABSENT, doc="Linear models: R², printed as a percentage."
    )
    adj_r_squared: _Statistic = field(default=ABSENT, doc="Linear models: adjusted R².")
    r_squared_centred: _Statistic = field(
        default=ABSENT, doc="Linear models: R² about the mean, even with no intercept."
    )
    sigma: _Statistic = field(default=ABSENT, doc="Linear models: the residual standard error.")
    rss: _Statistic = field(default=ABSENT, doc="Linear models: the residual sum of squares.")
    tss: _Statistic = field(default=ABSENT, doc="Linear models: the total sum of squares.")
    f_statistic: _Statistic = field(
        default=ABSENT, doc="The F statistic of all the slopes; a Wald test with robust errors."
    )
    f_p_value: _Statistic = field(default=ABSENT, doc="Its p-value.")
    deviance: _Statistic = field(default=ABSENT, doc="Other models: the residual deviance.")
    null_deviance: _Statistic = field(
        default=ABSENT, doc="Other models: the deviance with no predictors."
    )
    deviance_explained: _Statistic = field(
        default=ABSENT, doc="Other models: the share of the null deviance removed."
    )
    dispersion: _Statistic = field(default=ABSENT, doc="Other models: 1, or Pearson's estimate.")
    lr_statistic: _Statistic = field(
        default=ABSENT, doc="Other models: the likelihood ratio statistic of all the slopes."
    )
    lr_p_value: _Statistic = field(default=ABSENT, doc="Its p-value.")
    log_likelihood: _Statistic = field(default=ABSENT, doc="The log-likelihood.")
    aic: _Statistic = field(
        default=ABSENT, doc="AIC as in R, which counts the error variance as a parameter."
    )
    bic: _Statistic = field(default=ABSENT, doc="BIC as in R.")
    aic_no_sigma: _Statistic = field(
        default=ABSENT, doc="AIC as in statsmodels, which does not count it."
    )
    bic_no_sigma: _Statistic = field(default=ABSENT, doc="BIC as in statsmodels.")
    condition_number: _Statistic = field(
        default=ABSENT, doc="Of the design matrix, in the predictors' own units."
    )
    omnibus: _Statistic = field(
        default=ABSENT, doc="Linear models: D'Agostino and Pearson's statistic, from 20 rows."
    )
    omnibus_p_value: _Statistic = field(default=ABSENT, doc="Its p-value.")
    jarque_bera: _Statistic = field(default=ABSENT, doc="Linear models: the Jarque–Bera statistic.")
    jarque_bera_p_value: _Statistic = field(default=ABSENT, doc="Its p-value.")
    skew: _Statistic = field(default=ABSENT, doc="Linear models: the skewness of the residuals.")
    kurtosis: _Statistic = field(default=ABSENT, doc="Linear models: their kurtosis, 3 if normal.")
    durbin_watson: _Statistic = field(
        default=ABSENT, doc="Linear models: the Durbin–Watson statistic, in the order of the rows."
    )


@KIND.values
def _build_fit_values(result: Regression, context: StepContext) -> FitValues:
    values = dict(result.statistics)
    for name, value in result.statistics.items():
        if value is None:
            continue
        if name.endswith("p_value"):
            values[name] = format_p_value(value, context.alpha)
        elif name == "sigma":
            values[name] = result.model.response.format_difference(value)
        elif name == "r_squared":
            values["r_squared_percent"] = format_percent(value)
        elif name == "deviance_explained":
            values[name] = format_percent(value)
    return FitValues(**values)
