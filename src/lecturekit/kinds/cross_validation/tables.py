"""The table of scores."""

import pandas as pd

from lecturekit.inference.intervals import describe_unit
from lecturekit.kinds.cross_validation.compute import CrossValidation
from lecturekit.kinds.cross_validation.options import KIND
from lecturekit.results.numbers import format_fixed
from lecturekit.results.quantities import Scale
from lecturekit.results.words import capitalize_sentence
from lecturekit.runtime.tables import ColumnFormat, TableSpec


def build_score_frame(result: CrossValidation) -> pd.DataFrame:
    """Return a row for each model, with its step's id and its scores."""
    return pd.DataFrame([{"model": each.model.step} | each.scores for each in result.candidates])


@KIND.table("scores")
def _build_score_table(result: CrossValidation) -> TableSpec:
    """Training and test error of each model."""
    model, frame = result.model, build_score_frame(result)
    decimals = 3 if model.event else 0 if frame["training_rmse"].min() > 1000 else 2
    headings = {each.model.step: capitalize_sentence(each.name) for each in result.candidates}
    formats: dict[str, str | ColumnFormat] = {
        "model": ColumnFormat("Model", headings),
        "coefficients": "Coefficients",
        "training_rmse": ColumnFormat("Training RMSE", decimals=decimals),
        "rmse": ColumnFormat("Test RMSE", decimals=decimals),
    }
    if model.event:
        formats["accuracy"] = ColumnFormat(
            "Test accuracy", lambda share: f"{format_fixed(100 * share, 1)}%"
        )
        formats["auc"] = ColumnFormat("Test AUC", decimals=3)
    else:
        formats["mae"] = ColumnFormat("Test mean absolute error", decimals=decimals)
    target = model.scale.mean if model.event else model.response.label
    return TableSpec(
        f"Errors in predicting {target}. Training rows were used in fitting; test rows were not.",
        frame,
        formats,
        describe_unit(Scale(model.response.unit.of_difference), "Errors"),
    )
