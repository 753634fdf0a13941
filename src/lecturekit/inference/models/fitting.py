"""Fits a `ModelSpec` to rows, and rejects data that cannot support it."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from lecturekit.errors import UnsupportedDataError
from lecturekit.expressions.design import Design, learn_design
from lecturekit.inference.intervals import Interval
from lecturekit.inference.models import fit_failures, labels
from lecturekit.inference.models.coefficients import build_coefficient
from lecturekit.inference.models.model import CovarianceType, FittedModel, ModelSpec
from lecturekit.inference.models.response import Response, read_response, require_in_family
from lecturekit.inference.models.scale import build_response_scale
from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import Count
from lecturekit.results.words import format_count
from lecturekit.runtime.rows import Rows
from lecturekit.stats.models import standard_errors
from lecturekit.stats.models.fit import AliasedColumnError, Fit, SeparationError, fit_model


def fit_model_spec(
    spec: ModelSpec, rows: Rows, level: float, add_note: Callable[[str], None]
) -> FittedModel:
    """Fit a model.

    Args:
        spec: The formula, family and other options.
        rows: Complete rows that include the formula's columns.
        level: The confidence level of the coefficients' intervals.
        add_note: Receives each note for the reader.

    Raises:
        UserError: The response or `spec.term` is invalid.
        UnsupportedDataError: The estimates or their standard errors do not exist.
    """
    response = read_response(spec, rows, add_note)
    require_in_family(response, spec)
    design = learn_design(spec.formula, rows.frame)
    X, offset = design.build_matrix(rows.frame), design.compute_offset(rows.frame)
    _require_computable(spec, rows, X, response, offset)
    try:
        fit = fit_model(X, response.y, spec.family, spec.link, offset)
    except AliasedColumnError as error:
        raise fit_failures.build_aliasing_error(design, rows.frame, error) from None
    except SeparationError:
        raise fit_failures.build_separation_error(design, X, response, spec.family) from None
    errors, covariance = _estimate_covariance(spec, rows, design, fit, X, add_note)
    table = standard_errors.build_coefficient_table(list(X.columns), fit, covariance, level)
    scale = build_response_scale(
        response.variable, response.event, response.log, spec.family, spec.link,
        has_offset=offset is not None,
    )  # fmt: skip
    coefficients = [
        build_coefficient(design, column, row, rows.frame, response.variable, scale)
        for column, row in zip(design.columns, table.to_dict("records"), strict=True)
    ]
    model = FittedModel(
        spec=spec,
        rows=rows,
        design=design,
        X=X,
        y=response.y,
        offset=offset,
        response=response.variable,
        event=response.event,
        success=response.success,
        scale=scale,
        terms=labels.build_terms(design),
        coefficients=tuple(coefficients),
        predictor=_find_sole_predictor(design),
        fit=fit,
        errors=errors,
        covariance=covariance,
        table=table,
    )
    focal_index = model.find_coefficient(None)
    order = sorted(range(len(coefficients)), key=lambda index: index != focal_index)
    return replace(model, intervals=tuple(_build_interval(model, index, level) for index in order))


def _find_sole_predictor(design: Design) -> Variable | None:
    if len(design.columns) != 2 or not design.formula.intercept or design.offsets:
        return None
    piece, *others = design.columns[1].pieces
    factor = design.factors[piece.factor]
    if others or factor.kind == "poly":
        return None
    if factor.kind == "condition":
        return replace(factor.variable, type="category", levels={"0": "no", "1": "yes"})
    return factor.variable


def _require_computable(
    spec: ModelSpec, rows: Rows, X: pd.DataFrame, response: Response, offset: pd.Series | None
) -> None:
    if rows.n <= X.shape[1]:
        raise UnsupportedDataError(
            f"This model has {format_count(X.shape[1], 'coefficient')} but only "
            f"{rows.about.format_count(rows.n)}, so it can match every one of them and nothing is "
            "left to estimate the error from.",
            "Use fewer terms or more rows.",
        )
    y = response.y
    adjusted = y - offset if offset is not None and spec.link == "identity" else y
    if adjusted.std() <= max(2e-14 * y.abs().max(), 1e-140):
        qualifier = ", once the offset is taken away," * (adjusted is not y)
        raise UnsupportedDataError(
            f"The values of {response.variable.label}{qualifier} differ too little to compute "
            "with.",
            "Subtract a round number from them, or rescale them.",
        )
    for name in X:
        if not 1e-150 < (largest := X[name].abs().max()) < 1e150 and largest != 0:
            raise UnsupportedDataError(
                f"The values of {name} are too extreme to compute with.", "Rescale it."
            )


def _estimate_covariance(
    spec: ModelSpec,
    rows: Rows,
    design: Design,
    fit: Fit,
    X: pd.DataFrame,
    add_note: Callable[[str], None],
) -> tuple[CovarianceType, standard_errors.Covariance]:
    cluster = rows.cluster
    categories = [factor for factor in design.factors.values() if factor.kind == "category"]
    if cluster and any(list(factor.sources) == [cluster] for factor in categories):
        add_note(
            f"The model gives each value of {rows[cluster].label} a level of its own, and treats "
            "what then remains of the repeated measurements as independent."
        )
    elif cluster:
        groups, label = rows.frame[cluster], rows[cluster].label
        for factor in design.factors.values():
            values = factor.evaluate(rows.frame)
            is_grouping = factor.kind == "category" or values.nunique() == 2
            if is_grouping and groups.groupby(values).nunique().min() < 2:
                raise UnsupportedDataError(
                    f"One level of {factor.variable.label} occurs with only one value of {label}, "
                    "so its effect cannot be told apart from that one's own peculiarities."
                )
        if (count := groups.nunique()) < 3:
            rows.require_independent("A regression", "It needs at least three groups.")
        add_note(
            f"The {Count(rows.n)} rows come from {Count(count)} values of {label}, so the "
            "model's formula-based standard errors are cluster-robust, with "
            f"{Count(count - 1)} degrees of freedom."
        )
        return "cluster", standard_errors.compute_cluster_covariance(fit, X, groups)
    if spec.robust:
        return "hc3", standard_errors.compute_hc3_covariance(fit, X)
    return "classical", standard_errors.compute_classical_covariance(fit)


def _build_interval(model: FittedModel, index: int, level: float) -> Interval:
    coefficient, row = model.coefficients[index], model.table.iloc[index]
    key, method = {
        "classical": ("t", "t") if model.is_linear else ("wald", "Wald"),
        "hc3": ("hc3", "robust"),
        "cluster": ("cluster", "cluster-robust"),
    }[model.errors]
    return Interval(
        quantity=coefficient.name,
        sample_key=model.rows.sample_key,
        outcome=model.outcome,
        phrase=coefficient.phrase,
        key=key,
        method=method,
        estimate=coefficient.estimate,
        low=float(row["conf_low"]),
        high=float(row["conf_high"]),
        level=level,
        scale=coefficient.stored_scale,
    )
