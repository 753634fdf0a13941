"""Generalised linear models for many resamples at once, by Newton steps from the full fit."""

from typing import override

import numpy as np

from lecturekit.stats.models.glm_families import FAMILIES, LINKS, UNIT_DEPENDENT_LINKS
from lecturekit.stats.resampling.draws import Floats, Mask
from lecturekit.stats.resampling.linear import Basis, solve_batch
from lecturekit.stats.resampling.statistics import Statistic

_MAX_STEPS, _MAX_HALVINGS = 200, 30
# A Newton step that moves no linear predictor further than this cannot lower the likelihood.
_SAFE_STEP = 1.0


class _Logistic:
    """The working weights and scores, and the loss, as functions of the linear predictor."""

    # Newton's method squares the error, so a last step of 1e-5 leaves about 1e-10.
    tolerance, safe_step = 1e-5, _SAFE_STEP

    def compute_mean(self, eta: Floats) -> Floats:
        mean: Floats = np.exp(-eta)
        mean += 1
        np.reciprocal(mean, out=mean)
        return mean

    def compute_weights_and_scores(self, eta: Floats, y: Floats) -> tuple[Floats, Floats]:
        mean = self.compute_mean(eta)
        weights = 1 - mean
        weights *= mean
        return weights, y - mean

    def compute_loss(self, eta: Floats, y: Floats) -> Floats:
        return np.asarray(np.log1p(np.exp(-np.abs(eta))) + np.maximum(eta, 0) - y * eta)


class _AnyFamily:
    # Fisher scoring with another link only shrinks the error by a constant factor.
    tolerance, safe_step = 1e-10, 0.0

    def __init__(self, family: str, link: str) -> None:
        self._family, self._link = FAMILIES[family], LINKS[link]
        self._needs_positive_eta = family != "gaussian" and link in UNIT_DEPENDENT_LINKS
        if (family, link) == ("poisson", "log"):
            self.tolerance, self.safe_step = _Logistic.tolerance, _SAFE_STEP

    def compute_mean(self, eta: Floats) -> Floats:
        mean: Floats = self._link.inverse(eta)
        return np.where(eta > 0, mean, np.nan) if self._needs_positive_eta else mean

    def compute_weights_and_scores(self, eta: Floats, y: Floats) -> tuple[Floats, Floats]:
        mean, slope = self.compute_mean(eta), self._link.derivative(eta)
        ratio = slope / self._family.variance(mean)
        return slope * ratio, (y - mean) * ratio

    def compute_loss(self, eta: Floats, y: Floats) -> Floats:
        deviance: Floats = self._family.deviance(y, self.compute_mean(eta))
        return deviance


class Glm(Statistic):
    """GLM coefficients.

    A resample with no finite estimate, as under separation, is NaN throughout. One that lacks a
    level is NaN only for the coefficients that need it.
    """

    def __init__(
        self,
        design: Floats,
        response: Floats,
        family: str,
        link: str,
        start: Floats,
        offset: Floats | None = None,
    ) -> None:
        """Bind the model to its data.

        Args:
            design: Design matrix, of full rank.
            response: Response.
            family: A key of `FAMILIES`.
            link: A key of `LINKS`.
            start: A linear predictor near the fit, without the offset.
            offset: Known term of the linear predictor.
        """
        self.basis, self.response, self.offset = Basis(design), response, offset
        self.n, self.min_batch_size = self.basis.n, self.basis.min_batch_size
        self.family = (
            _Logistic() if (family, link) == ("binomial", "logit") else _AnyFamily(family, link)
        )
        self._start = (self.basis.rows @ start)[None]
        eta = self._compute_eta(self._start)
        # Times a step's length, this bounds how far it moves any row's linear predictor.
        self._step_scale = float(np.sqrt(np.square(self.basis.rows).sum(axis=0).max()))
        if link in UNIT_DEPENDENT_LINKS:
            self._step_scale /= float(np.abs(eta).max())
        self._mean_weight = float(self.family.compute_weights_and_scores(eta, response)[0].mean())

    @override
    def compute_from_counts(self, counts: Floats) -> Floats:
        estimates, converged = self._fit(counts, self.response[None])
        estimates[~converged] = np.nan
        return estimates

    def compute_from_responses(self, responses: Floats) -> Floats:
        """Return coefficients for each row of `responses`; infinite under separation."""
        estimates, converged = self._fit(np.ones(responses.shape), responses)
        estimates[~converged] = np.copysign(np.inf, estimates[~converged])
        return estimates

    def compute_weights_and_scores(
        self, coefficients: Floats, design: Floats
    ) -> tuple[Floats, Floats]:
        """Return the working weight and the score of each row of `design` at `coefficients`."""
        eta = design @ coefficients + (0 if self.offset is None else self.offset)
        return self.family.compute_weights_and_scores(eta, self.response)

    @np.errstate(all="ignore")
    def _fit(self, counts: Floats, responses: Floats) -> tuple[Floats, Mask]:
        """Return the last coefficients of each resample, and whether they converged."""
        size, p = len(counts), self.basis.p
        coordinates, converged = np.empty((size, p)), np.zeros(size, bool)
        inestimable, null_projections = np.zeros((size, p), bool), None
        active, current, counts = np.arange(size), self._start, counts / self._mean_weight
        for iteration in range(_MAX_STEPS):
            eta = self._compute_eta(current)
            weights, scores = self.family.compute_weights_and_scores(eta, responses)
            grams = self.basis.compute_gram(self._apply_counts(weights, counts))
            targets = self.basis.rows @ self._apply_counts(scores, counts).T
            steps, singular = solve_batch(
                grams if null_projections is None else grams + null_projections, targets
            )
            if iteration == 0 and singular.any():
                null_projections = np.zeros_like(grams)
                null_projections[..., singular], inestimable[singular] = self.basis.find_null_space(
                    grams[..., singular]
                )
                steps, singular = solve_batch(grams + null_projections, targets)
            step_sizes = self._step_scale * np.linalg.norm(steps, axis=1)
            current = np.broadcast_to(current, steps.shape)
            # Weights that vanish later mean that fitted values diverge to 0 or 1.
            failed = singular | ~np.isfinite(step_sizes)
            steps[failed] = 0
            if (unsafe := ~failed & (step_sizes > self.family.safe_step)).any():
                steps[unsafe] = self._halve_steps(
                    current[unsafe],
                    steps[unsafe],
                    counts[unsafe],
                    _select_responses(responses, unsafe),
                )
            coordinates[active] = current = current + steps
            converged[active] = finished = ~failed & (step_sizes < self.family.tolerance)
            if (pending := ~(finished | failed)).all():
                continue
            if not pending.any():
                break
            active, current, counts = active[pending], current[pending], counts[pending]
            responses = _select_responses(responses, pending)
            null_projections = None if null_projections is None else null_projections[..., pending]
        return np.where(inestimable, np.nan, self.basis.to_coefficients(coordinates)), converged

    def _compute_eta(self, coordinates: Floats) -> Floats:
        eta = coordinates @ self.basis.rows
        return eta if self.offset is None else eta + self.offset  # type: ignore[no-any-return]

    def _apply_counts(self, values: Floats, counts: Floats) -> Floats:
        if isinstance(self.family, _Logistic):
            return values * counts
        # A row that is not in the resample may have no valid mean.
        return np.where(counts > 0, values * counts, 0)

    def _halve_steps(
        self, current: Floats, steps: Floats, counts: Floats, responses: Floats
    ) -> Floats:
        """Halve each step until it does not increase the loss."""

        def compute_loss(coordinates: Floats, mask: Mask) -> Floats:
            losses = self.family.compute_loss(
                self._compute_eta(coordinates[mask]), _select_responses(responses, mask)
            )
            total: Floats = self._apply_counts(losses, counts[mask]).sum(axis=1)
            return total

        has_higher_loss = np.ones(len(current), bool)
        initial_loss = compute_loss(current, has_higher_loss)
        initial_loss += 1e-10 * np.abs(initial_loss)
        for _ in range(_MAX_HALVINGS):
            has_higher_loss[has_higher_loss] = ~(
                compute_loss(current + steps, has_higher_loss) <= initial_loss[has_higher_loss]
            )
            if not has_higher_loss.any():
                break
            steps[has_higher_loss] /= 2
        return steps


def _select_responses(responses: Floats, mask: Mask) -> Floats:
    """Select rows, unless one row is shared by all resamples."""
    return responses if len(responses) == 1 else responses[mask]
