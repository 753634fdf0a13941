"""The error distributions and link functions of generalised linear models.

Batched resampling evaluates these in its inner loop. statsmodels' equivalents are slower (its
probit goes through `scipy.stats`), return means of exactly 0 or 1, and differ from R in the gamma
likelihood.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import special

type Function = Callable[[Any], Any]
_EPS = float(np.finfo(float).eps)
# With these links, the linear predictor scales with the units of the response.
UNIT_DEPENDENT_LINKS = ("identity", "inverse", "sqrt")


@dataclass(frozen=True)
class Link:
    """A link function between the mean and the linear predictor."""

    link: Function
    inverse: Function
    derivative: Function = field(doc="Of the mean with respect to the linear predictor.")
    statsmodels_name: str


def _clip_probability(probability: Any) -> Any:
    return np.clip(probability, _EPS, 1 - _EPS)


def _exponentiate(eta: Any) -> Any:
    return np.exp(np.clip(eta, -700, 700))


LINKS = {
    "identity": Link(lambda mu: mu, lambda eta: eta, np.ones_like, "Identity"),
    "log": Link(np.log, _exponentiate, _exponentiate, "Log"),
    "logit": Link(
        special.logit,
        lambda eta: _clip_probability(special.expit(eta)),
        lambda eta: np.maximum(special.expit(eta) * special.expit(-eta), _EPS),
        "Logit",
    ),
    "probit": Link(
        special.ndtri,
        lambda eta: _clip_probability(special.ndtr(eta)),
        lambda eta: np.maximum(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi), _EPS),
        "Probit",
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log1p(-mu)),
        lambda eta: _clip_probability(-np.expm1(-_exponentiate(eta))),
        lambda eta: np.maximum(_exponentiate(eta - _exponentiate(eta)), _EPS),
        "CLogLog",
    ),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2, "InversePower"),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, "Sqrt"),
}


@dataclass(frozen=True)
class Family:
    """An error distribution."""

    links: tuple[str, ...] = field(doc="Supported links. The first is the default, as in R.")
    variance: Function
    deviance: Callable[[Any, Any], Any] = field(doc="Unit deviances, from y and the means.")
    log_likelihood: Callable[[Any, Any, float], Any] = field(doc="From y, means and deviance.")
    estimates_dispersion: bool = field(doc="False if the dispersion is fixed at 1.")
    statsmodels_name: str


def _compute_gamma_log_likelihood(y: Any, mu: Any, deviance: float) -> Any:
    # R uses deviance / n as the dispersion here, and Pearson's estimate in standard errors.
    shape = len(y) / deviance
    ratio = shape * y / mu
    return np.sum(shape * np.log(ratio) - ratio - np.log(y) - special.gammaln(shape))


FAMILIES = {
    "gaussian": Family(
        ("identity", "log", "inverse"),
        np.ones_like,
        lambda y, mu: (y - mu) ** 2,
        lambda y, _, deviance: -len(y) / 2 * (np.log(2 * np.pi * deviance / len(y)) + 1),
        True,
        "Gaussian",
    ),
    "binomial": Family(
        ("logit", "probit", "cloglog"),
        lambda mu: mu * (1 - mu),
        lambda y, mu: -2 * np.log(np.where(y == 1, mu, 1 - mu)),
        lambda _, __, deviance: -deviance / 2,
        False,
        "Binomial",
    ),
    "poisson": Family(
        ("log", "identity", "sqrt"),
        lambda mu: mu,
        lambda y, mu: 2 * (special.xlogy(y, y / mu) - (y - mu)),
        lambda y, mu, _: np.sum(special.xlogy(y, mu) - mu - special.gammaln(y + 1)),
        False,
        "Poisson",
    ),
    "gamma": Family(
        ("inverse", "log", "identity"),
        np.square,
        lambda y, mu: 2 * ((y - mu) / mu - np.log(y / mu)),
        _compute_gamma_log_likelihood,
        True,
        "Gamma",
    ),
}
