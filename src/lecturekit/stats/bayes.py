"""Bayes' rule for a list of hypotheses, and for the two conjugate priors of a first course."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special


def apply_bayes_rule(
    hypotheses: list[str], prior: list[float], log_likelihood: Any
) -> pd.DataFrame:
    """Compute posterior probabilities.

    Args:
        hypotheses: Names of the hypotheses.
        prior: Their prior probabilities.
        log_likelihood: Their log-likelihoods.

    Returns:
        One row per `hypothesis`: `prior`, `likelihood`, their `product`, and `posterior`.
    """
    table = pd.DataFrame({"hypothesis": hypotheses, "prior": prior})
    table["likelihood"] = np.exp(log_likelihood)
    table["product"] = table["prior"] * table["likelihood"]
    # Equal to product / product.sum(), on the log scale to avoid underflow.
    with np.errstate(divide="ignore"):
        table["posterior"] = special.softmax(np.log(prior) + log_likelihood)
    return table


def compute_expected_losses(
    losses: dict[str, list[float]], posterior: pd.DataFrame
) -> pd.DataFrame:
    """Average each action's losses over the posterior.

    Args:
        losses: For each action, its loss under each hypothesis.
        posterior: The result of `apply_bayes_rule`.

    Returns:
        One row per `action`: `loss_1`, `loss_2` and so on, and `expected_loss`.
    """
    columns = [f"loss_{index + 1}" for index in range(len(posterior))]
    table = pd.DataFrame(list(losses.values()), columns=columns)
    table["expected_loss"] = table.to_numpy() @ posterior["posterior"].to_numpy()
    table.insert(0, "action", list(losses))
    return table


def update_beta_prior(a: float, b: float, successes: int, trials: int) -> dict[str, float]:
    """Return the parameters of a Beta(`a`, `b`) prior after `successes` in `trials`."""
    return {"a": a + successes, "b": b + trials - successes}


def update_normal_prior(
    prior_mean: float, prior_sd: float, mean: float, sd: float, n: int
) -> dict[str, float]:
    """Update a normal prior for a mean, with a known standard deviation.

    Args:
        prior_mean: Mean of the prior.
        prior_sd: Standard deviation of the prior.
        mean: Sample mean.
        sd: Standard deviation of one observation.
        n: Sample size.

    Returns:
        The posterior's `loc` and `scale`.
    """
    prior_precision, data_precision = 1 / prior_sd**2, n / sd**2
    precision = prior_precision + data_precision
    posterior_mean = (prior_precision * prior_mean + data_precision * mean) / precision
    return {"loc": posterior_mean, "scale": precision**-0.5}


def summarise_distributions(distributions: dict[str, Any], level: float) -> pd.DataFrame:
    """Tabulate the centre, spread and equal-tailed interval of distributions.

    Args:
        distributions: Frozen SciPy distributions by name.
        level: Confidence level.

    Returns:
        One row per `stage`: `mean`, `sd`, `median`, `conf_low` and `conf_high`.
    """
    return pd.DataFrame(
        {
            "stage": name,
            "mean": distribution.mean(),
            "sd": distribution.std(),
            "median": distribution.median(),
            "conf_low": distribution.ppf((1 - level) / 2),
            "conf_high": distribution.isf((1 - level) / 2),
        }
        for name, distribution in distributions.items()
    )


def compute_beta_mode(a: float, b: float) -> float | None:
    """Return the mode of Beta(`a`, `b`), or None if the density is flat or U-shaped."""
    if a > 1 and b > 1:
        return (a - 1) / (a + b - 2)
    if a == b == 1 or (a < 1 and b < 1):
        return None
    return float(a > b)
