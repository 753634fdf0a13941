"""Chooses a permutation under which the rows are exchangeable if the null hypothesis holds."""

from dataclasses import replace

import numpy as np

from lecturekit.errors import UnsupportedDataError
from lecturekit.inference.models.model import FittedModel
from lecturekit.inference.resampling.refits import build_glm, get_response_array
from lecturekit.inference.resampling.target import Pair, ResamplingTarget
from lecturekit.stats.resampling import permutation
from lecturekit.stats.resampling.draws import Indices
from lecturekit.stats.resampling.permutation import Permutation, Scheme

_BOOTSTRAP_HINT = "A `bootstrap` step resamples whole groups, and gives an interval."


def choose_permutation(target: ResamplingTarget, index: int) -> Permutation:
    """Return the permutation that tests the quantity `index` of `target`.

    Raises:
        UnsupportedDataError: No permutation respects the clusters, or the model without that
            coefficient cannot be fitted.
    """
    model, measure, pair = target.model, target.measure, target.pair
    if pair is None or (model and not model.is_linear):
        target.rows.require_independent("This permutation test", _BOOTSTRAP_HINT)
    if pair is None:
        if measure:
            return permutation.make_sign_permutation(measure.name, measure.values)
        assert model is not None
        if not model.is_linear:
            return _make_score_permutation(model, index)
        design, response = model.X.to_numpy(), get_response_array(model)
        return permutation.make_freedman_lane_permutation(design, response, index)
    if target.clusters is not None:
        return _make_cluster_permutation(target, pair, target.clusters)
    if measure:
        return permutation.make_difference_permutation(measure.name, pair.y, pair.x == 1)
    if model is None:
        return permutation.make_correlation_permutation(pair.x, pair.y)
    if model.is_linear:
        return permutation.make_slope_permutation(pair.x, pair.y)
    glm = build_glm(model)
    return Permutation(pair.y, lambda batch: glm.compute_from_responses(batch)[:, 1])


def _make_cluster_permutation(
    target: ResamplingTarget, pair: Pair, clusters: Indices
) -> Permutation:
    x, y = pair.x, pair.y
    means = np.bincount(clusters, x) / np.bincount(clusters)
    tolerance = 1e-9 * np.ptp(x)
    scheme: Scheme = "within" if np.abs(x - means[clusters]).max() > tolerance else "between"
    # Permuting within the clusters would preserve the association between them.
    if scheme == "within" and np.ptp(means) > tolerance:
        raise UnsupportedDataError(
            f"There is no fair way to shuffle {pair.predictor.label}: it varies both within "
            f"and between the values of {target.id_label}, whose rows are not independent.",
            _BOOTSTRAP_HINT,
        )
    if target.measure:
        unrestricted = permutation.make_label_permutation(target.measure.name, y, x == 1)
    else:
        unrestricted = permutation.make_predictor_permutation(x, y, correlate=target.model is None)
    return replace(unrestricted, scheme=scheme, clusters=clusters)


def _make_score_permutation(model: FittedModel, index: int) -> Permutation:
    design, reduced = model.X.to_numpy(), build_glm(model, omitted_index=index)
    if not np.isfinite(reduced.observed).all():
        raise UnsupportedDataError(
            f"The model cannot be fitted without “{model.coefficients[index].label}”, so there "
            "is nothing to compare it with."
        )
    weights, scores = reduced.compute_weights_and_scores(
        reduced.observed, np.delete(design, index, axis=1)
    )
    dispersion = 1.0
    if model.family not in ("binomial", "poisson"):
        dispersion = float(np.sum(scores**2 / weights)) / (len(design) - design.shape[1] + 1)
    return permutation.make_regressor_residual_permutation(
        design, index, weights / dispersion, scores / dispersion
    )
