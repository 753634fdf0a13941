"""The table of predictions."""

from lecturekit.kinds.predict.compute import Prediction
from lecturekit.kinds.predict.options import KIND
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import format_fixed, format_percent
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat, TableSpec


@KIND.table("predictions", listing="step")
def _build_prediction_table(result: Prediction, context: StepContext) -> TableSpec:
    """Each case. A logged response is given on both scales."""
    frame, reported = result.estimates, result.reported
    if result.model.scale.logged:
        reported = reported.add_suffix("_original")
        frame = frame.join(reported)
    frame = frame.assign(extrapolates=result.is_extrapolated)
    # A column of the data may itself be called "estimate".
    keys = {name: f"at_{name}" if name in frame else name for name in result.cases.columns}
    formats = {key: _make_case_format(result.model.rows[name]) for name, key in keys.items()}
    intervals = f"{format_percent(context.level)} confidence intervals"
    if result.has_prediction_limits:
        headings = ["Estimate", "Mean, lower", "Mean, upper", "Single, lower", "Single, upper"]
        intervals += " and prediction intervals for a single value"
    else:
        headings = ["Estimate", "Lower limit", "Upper limit"]
    omits_decimals = result.reported["estimate"].abs().min() > 1000
    for key, heading in zip(reported.columns, headings, strict=True):
        formats[key] = ColumnFormat(heading, _format_integer if omits_decimals else None)
    caption = f"Estimates of {result.subject}, with {intervals}."
    return TableSpec(caption, result.cases.rename(columns=keys).join(frame), formats)


def _format_integer(value: float) -> str:
    return format_fixed(value, 0)


def _make_case_format(variable: Variable) -> ColumnFormat:
    if variable.type != "number":
        return ColumnFormat(variable.heading, variable.levels)
    return ColumnFormat(variable.heading, None if variable.unit.grouped else "{:g}".format)
