"""Puts several models on the same rows, so that they can be compared, and names them."""

from dataclasses import replace
from functools import reduce

import pandas as pd

from lecturekit.errors import UnsupportedDataError, UserError
from lecturekit.inference.models.fitting import fit_model_spec
from lecturekit.inference.models.model import FittedModel
from lecturekit.listings import Selection
from lecturekit.results.numbers import Count
from lecturekit.results.words import join_words
from lecturekit.runtime.context import StepContext


def refit_on_common_rows(steps: list[str], context: StepContext) -> list[FittedModel]:
    """Return the models of `steps` on the rows that all of them use, with one `Selection`.

    Args:
        steps: The ids of `regression` steps.
        context: Gives the models, and receives a note if rows are omitted.

    Raises:
        UserError: A step is repeated or is no regression, or the data sets differ.
        UnsupportedDataError: The common rows do not support every model.
    """
    if len(set(steps)) < len(steps):
        raise UserError("A model is named twice.", option="models")
    models = [context.get_product(step, FittedModel, "a regression", "models") for step in steps]
    about = models[0].rows.about
    for model in models:
        if model.rows.about != about:
            message = f'"{steps[0]}" and "{model.step}" were fitted to different data sets.'
            raise UserError(message, "Models are compared on the same rows.", option="models")
    index = reduce(pd.Index.intersection, (model.rows.frame.index for model in models))
    if index.empty:
        raise UnsupportedDataError(f"The models have no {about.rows} in common.", option="models")
    selection = _intersect_selections(models, index)
    max_row_count = max(model.rows.n for model in models)
    if max_row_count == len(index):
        return [replace(model, rows=replace(model.rows, selection=selection)) for model in models]
    context.add_note(
        f"The models are fitted again to the {about.format_count(len(index))} that all of them can "
        f"use, which leaves out {Count(max_row_count - len(index))} of the {Count(max_row_count)} "
        "in the largest. Fits to different rows cannot be compared."
    )
    refitted = []
    for model in models:
        rows = replace(model.rows, frame=model.rows.frame.loc[index], selection=selection)
        refitted.append(fit_model_spec(model.spec, rows, context.level, lambda _: None))
    return refitted


def _intersect_selections(models: list[FittedModel], index: pd.Index) -> Selection:
    """Return the selection of the rows in `index`, with the columns of all `models`."""
    selections = [model.rows.selection for model in models]
    source = selections[0].source
    conditions = [each.condition for each in selections if each.condition]
    needs_indices = any(each.row_indices for each in selections) or any(
        each.part.operation != conditions[0].part.operation for each in conditions
    )
    levels = {}
    for model in models:
        for name, column in model.rows.frame.select_dtypes("category").loc[index].items():
            remaining = tuple(column.cat.remove_unused_categories().cat.categories)
            if len(remaining) < len(source.columns[str(name)].levels):
                levels[str(name)] = remaining

    def merge_names(attribute: str) -> tuple[str, ...]:
        names = (name for each in selections for name in getattr(each, attribute))
        return tuple(dict.fromkeys(names))

    return Selection(
        source,
        merge_names("columns"),
        condition=None if needs_indices else next(iter(conditions), None),
        row_indices=tuple(index.tolist()) if needs_indices else None,
        required_columns=() if needs_indices else merge_names("required_columns"),
        levels=levels,
        pseudonymized=merge_names("pseudonymized"),
    )


def make_model_names(count: int, labels: list[str]) -> list[str]:
    """Return `labels`, or if it is empty `model 1` to `model {count}`.

    Raises:
        UserError: `labels` does not hold `count` distinct names.
    """
    if labels and not len(labels) == len(set(labels)) == count:
        raise UserError(f"This needs {count} different labels, one for each.", option="labels")
    return labels or [f"model {number}" for number in range(1, count + 1)]


def describe_predictors(model: FittedModel) -> str:
    """Return the terms of `model` as a phrase."""
    return join_words(term.phrase for term in model.terms) or "no predictors"
