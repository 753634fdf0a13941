"""Converts a fitted model to the batched solvers that refit it to many resamples."""

import numpy as np

from lecturekit.inference.models.model import FittedModel
from lecturekit.stats.resampling.draws import Floats
from lecturekit.stats.resampling.glm import Glm


def get_response_array(model: FittedModel) -> Floats:
    """Return the response of the linear `model`, minus any offset."""
    return (model.y if model.offset is None else model.y - model.offset).to_numpy()


def build_glm(model: FittedModel, omitted_index: int | None = None) -> Glm:
    """Return the batched solver for `model`, without the design column `omitted_index`."""
    design = model.X.to_numpy()
    offset = None if model.offset is None else model.offset.to_numpy()
    start = design @ model.estimates
    if omitted_index is not None:
        design = np.delete(design, omitted_index, axis=1)
    return Glm(design, model.y.to_numpy(), model.family, model.link, start, offset)
