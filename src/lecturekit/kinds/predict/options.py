"""The options of `predict`."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from lecturekit.kinds.framework.kind import Kind
from lecturekit.runtime.options import Options
from lecturekit.spec.model import InvalidValueError, OneOrMore

# The key in `at` of values that are given without a column.
FIRST_PREDICTOR = ""


def _convert_to_columns(raw: Any) -> Any:
    """Accept bare values, and a list with a mapping for each case."""
    if isinstance(raw, dict):
        return raw
    if not isinstance(raw, list) or not any(isinstance(case, dict) for case in raw):
        return {FIRST_PREDICTOR: raw}
    if not all(isinstance(case, dict) and case.keys() == raw[0].keys() for case in raw):
        raise InvalidValueError("Every case must give the same columns.")
    return {name: [case[name] for case in raw] for name in raw[0]}


class PredictOptions(Options):
    """The options of `predict`."""

    model: str
    """The id of a `regression` step."""
    at: Annotated[dict[str, OneOrMore[str]], BeforeValidator(_convert_to_columns)] = {}
    """Where to predict: `area: [1000, 2800]` for each column, or a list of cases. A column that
    is left out takes its median or commonest level. It defaults to the first predictor's
    quartiles, or its levels."""


KIND = Kind(
    "predict",
    PredictOptions,
    summary="A model's predictions with confidence and prediction intervals.",
    section=("first", "assumptions", "tables.predictions"),
)
