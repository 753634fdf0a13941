"""The values of `compare` that templates can print."""

from dataclasses import dataclass, field

from lecturekit.inference.intervals import make_difference_scale
from lecturekit.kinds.compare.intervals import SIMILAR_WIDTH_RATIO, IntervalComparison
from lecturekit.kinds.compare.models import ModelComparison, NestedPair
from lecturekit.kinds.compare.options import KIND
from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.results.numbers import Number, format_amount, format_p_value, make_number
from lecturekit.results.quantities import Scale
from lecturekit.runtime.context import StepContext

_AGREE_DOC = "Whether AIC and BIC choose the same model, or the intervals agree about 0."


@dataclass(frozen=True)
class _LastTestValues:
    statistic: float = field(doc="Models: F or the likelihood ratio, for the last nested pair.")
    df: int = field(doc="Its degrees of freedom.")
    df_resid: int | None = field(doc="The denominator degrees of freedom of F.")
    p_value: float = field(doc="Its p-value.")


@dataclass(frozen=True)
class _TestValues(_LastTestValues):
    statistic: float = field(doc="The same statistic for each nested pair, in order.")
    significant: bool = field(doc="Whether that is below alpha.")


@dataclass(frozen=True)
class _FitValues:
    coefficients: int = field(doc="By step id: the number of coefficients.")
    rss: float | Absent = field(default=ABSENT, doc="Linear models: the residual sum of squares.")
    sigma: float | Absent = field(default=ABSENT, doc="Linear models: the residual standard error.")
    r_squared: float | Absent = field(default=ABSENT, doc="Linear models with an intercept: R².")
    adj_r_squared: float | Absent = field(default=ABSENT, doc="Adjusted R².")
    deviance: float | Absent = field(default=ABSENT, doc="Other models: the residual deviance.")
    log_likelihood: float | Absent = field(default=ABSENT, doc="The log-likelihood, if comparable.")
    aic: float | Absent = field(default=ABSENT, doc="AIC as in R, if comparable.")
    bic: float | Absent = field(default=ABSENT, doc="BIC as in R, if comparable.")


@dataclass(frozen=True)
class _ModelValues:
    n: int = field(doc="Models: the number of rows that they share.")
    comparable: bool = field(doc="Models: whether their likelihoods can be compared.")
    nested: bool = field(doc="Models: whether each neighbouring pair could be tested.")
    significant: bool = field(doc="Whether the last nested pair has a p-value below alpha.")
    tests: list[_TestValues]
    models: dict[str, _FitValues]
    best_aic: str | Absent = field(doc="The id of the model with the lowest AIC.")
    best_bic: str | Absent = field(doc="The id of the model with the lowest BIC.")
    coefficients_shift: bool = field(
        doc="Whether, from the first model to the last, a shared coefficient moves by more than "
        "its standard error."
    )
    sign_reverses: bool = field(doc="Whether such a coefficient changes sign.")
    clearly_reverses: bool = field(
        doc="Whether one changes sign and is significant in both models."
    )
    agree: bool | Absent = field(doc=_AGREE_DOC)


@dataclass(frozen=True)
class _LimitValues:
    low: float = field(doc="By method (`t`, `percentile`), or `STEP_METHOD` if one repeats.")
    high: float = field(doc="The upper limit.")
    width: float = field(doc="The width.")
    width_verdict: str = field(
        doc="Against the last interval: `wider`, `narrower`, or `similar` within a ratio of 1.2."
    )
    excludes_zero: bool = field(doc="Whether it leaves out the value that means no effect.")


@dataclass(frozen=True)
class _IntervalValues:
    intervals: dict[str, _LimitValues]
    agree: bool = field(doc=_AGREE_DOC)
    overlap: bool = field(doc="Whether some value is in every interval.")
    all_exclude_zero: bool = field(doc="Whether every interval excludes 0.")
    width_ratio: float | None = field(doc="The widest interval's width over the narrowest's.")
    similar_widths: bool = field(doc="Whether that ratio is at most 1.2.")
    widest: str = field(doc="The method of the widest interval, in words.")
    narrowest: str = field(doc="The method of the narrowest.")


def _convert_test(pair: NestedPair, alpha: float) -> _TestValues:
    test, p_value = pair.test, format_p_value(pair.test.p_value, alpha)
    return _TestValues(test.statistic, test.df, test.df_resid, p_value, test.p_value < alpha)


@KIND.values
def _build_last_test_values(
    result: ModelComparison, context: StepContext
) -> _LastTestValues | None:
    if not result.pairs:
        return None
    test = _convert_test(result.pairs[-1], context.alpha)
    return _LastTestValues(test.statistic, test.df, test.df_resid, test.p_value)


@KIND.values
def _build_model_values(result: ModelComparison, context: StepContext) -> _ModelValues:
    tests = [_convert_test(pair, context.alpha) for pair in result.pairs]
    best_aic, best_bic = result.find_best("aic"), result.find_best("bic")
    shifts = [shift for shift in result.shifts if shift.size > 1]
    return _ModelValues(
        n=result.candidates[0].model.rows.n,
        comparable=result.is_comparable,
        nested=len(tests) == len(result.candidates) - 1,
        significant=bool(tests) and tests[-1].significant,
        tests=tests,
        models={each.model.step: _FitValues(**each.measures) for each in result.candidates},
        best_aic=best_aic.model.step if best_aic else ABSENT,
        best_bic=best_bic.model.step if best_bic else ABSENT,
        coefficients_shift=bool(shifts),
        sign_reverses=any(shift.before.estimate * shift.after.estimate < 0 for shift in shifts),
        clearly_reverses=any(each.is_reversal(context.alpha) for each in result.shifts),
        agree=best_aic is best_bic if best_aic else ABSENT,
    )


def _format_amount(value: float, scale: Scale, within: float | None = None) -> Number:
    return scale.attach_full_text(format_amount(value, scale.unit, within=within), within=within)


@KIND.values
def _build_interval_values(result: IntervalComparison) -> _IntervalValues:
    scale, ratio = result.reference.scale, result.width_ratio
    return _IntervalValues(
        intervals={
            entry.key: _LimitValues(
                low=_format_amount(entry.interval.low, scale, entry.width),
                high=_format_amount(entry.interval.high, scale, entry.width),
                width=_format_amount(entry.width, make_difference_scale(scale)),
                width_verdict=result.compare_width(entry),
                excludes_zero=entry.excludes_null,
            )
            for entry in result.entries
        },
        agree=result.agree_about_null,
        overlap=result.overlap,
        all_exclude_zero=all(entry.excludes_null for entry in result.entries),
        width_ratio=ratio and make_number(ratio, 1 if ratio > SIMILAR_WIDTH_RATIO else 2),
        similar_widths=result.has_similar_widths,
        widest=result.widest.name,
        narrowest=result.narrowest.name,
    )
