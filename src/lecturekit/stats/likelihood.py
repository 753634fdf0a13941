"""The likelihood of a success probability, given independent trials."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special
lazy from scipy import stats


def compute_likelihoods(p: ArrayLike, successes: int, trials: int) -> pd.DataFrame:
    """Evaluate the binomial likelihood.

    Args:
        p: Success probabilities.
        successes: Number of successes.
        trials: Number of trials.

    Returns:
        One row per `p`: the `log_likelihood` and `likelihood` of one particular sequence, and the
        `count_probability` of `successes` in any order.
    """
    p = np.asarray(p, dtype=float)
    # The log scale avoids underflow, and xlogy(0, 0) is 0.
    log_likelihood = special.xlogy(successes, p) + special.xlog1py(trials - successes, -p)
    table = pd.DataFrame({"p": p, "log_likelihood": log_likelihood})
    table["likelihood"] = np.exp(log_likelihood)
    table["count_probability"] = stats.binom.pmf(successes, trials, p)
    return table


def compute_log_binomial_coefficient(successes: int, trials: int) -> float:
    """Return the logarithm of `trials` choose `successes`."""
    return float(-np.log1p(trials) - special.betaln(successes + 1, trials - successes + 1))
