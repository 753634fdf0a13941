"""The values of `predict` that templates can print."""

from dataclasses import dataclass, field

from lecturekit.kinds.framework.values import ABSENT, Absent
from lecturekit.kinds.predict.compute import Prediction
from lecturekit.kinds.predict.options import KIND
from lecturekit.results.numbers import format_percent


@dataclass(frozen=True, kw_only=True)
class CaseValues:
    """The prediction for one case."""

    estimate: float = field(
        doc="The predicted mean or probability; for a logged response, in the original units."
    )
    std_error: float = field(doc="Its standard error; for a logged response, on the log scale.")
    conf_low: float = field(doc="The lower confidence limit of the mean.")
    conf_high: float = field(doc="The upper one.")
    pred_low: float | Absent = field(
        default=ABSENT, doc="Linear models: the lower prediction limit of a single value."
    )
    pred_high: float | Absent = field(default=ABSENT, doc="The upper one.")
    extrapolates: bool = field(doc="Whether this case lies outside the data.")


@dataclass(frozen=True)
class PredictionValues:
    """All the cases, and the first one under shorter names."""

    n: int = field(doc="The number of cases.")
    extrapolates: bool = field(doc="Whether any case lies outside the data.")
    cases: list[CaseValues]
    estimate: float = field(doc="The same for the first case.")
    std_error: float = field(doc="The same for the first case.")
    conf_low: float = field(doc="The same for the first case.")
    conf_high: float = field(doc="The same for the first case.")
    pred_low: float | Absent = field(doc="The same for the first case.")
    pred_high: float | Absent = field(doc="The same for the first case.")


def build_case_values(result: Prediction, index: int) -> CaseValues:
    """Return the formatted numbers of the case at `index`."""
    model, row = result.model, result.reported.iloc[index]
    variable, width = model.scale.logged or model.response, row["conf_high"] - row["conf_low"]
    numbers = {
        str(name): format_percent(value)
        if model.event
        else variable.format_amount(value, within=width)
        for name, value in row.items()
    }
    std_error = result.estimates["std_error"].iloc[index]
    return CaseValues(**numbers, std_error=std_error, extrapolates=result.is_extrapolated[index])


@KIND.values
def _build_values(result: Prediction) -> PredictionValues:
    cases = [build_case_values(result, index) for index in range(len(result.cases))]
    first = vars(cases[0]) | {"extrapolates": any(result.is_extrapolated)}
    return PredictionValues(n=len(cases), cases=cases, **first)
