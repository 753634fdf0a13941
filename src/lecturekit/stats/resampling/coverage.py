"""A confidence interval from one sample, by methods whose coverage a simulation can check."""

import numpy as np
from scipy import special


def compute_t_limits(sample: np.ndarray, level: float) -> tuple[float, float]:
    """Return the t interval at `level` for the mean of `sample`."""
    t = special.stdtrit(len(sample) - 1, (1 + level) / 2)
    margin = t * sample.std(ddof=1) / len(sample) ** 0.5
    return sample.mean() - margin, sample.mean() + margin


def compute_z_limits(sample: np.ndarray, level: float) -> tuple[float, float]:
    """Return the z interval at `level` for the mean of `sample`, treating its SD as known."""
    margin = special.ndtri((1 + level) / 2) * sample.std(ddof=1) / len(sample) ** 0.5
    return sample.mean() - margin, sample.mean() + margin


def compute_wald_limits(sample: np.ndarray, level: float) -> tuple[float, float]:
    """Return Wald's interval at `level` for the proportion of ones in `sample`."""
    p = sample.mean()
    margin = special.ndtri((1 + level) / 2) * (p * (1 - p) / len(sample)) ** 0.5
    return p - margin, p + margin


def compute_wilson_limits(sample: np.ndarray, level: float) -> tuple[float, float]:
    """Return Wilson's interval at `level` for the proportion of ones in `sample`."""
    p, n, z = sample.mean(), len(sample), special.ndtri((1 + level) / 2)
    return compute_wilson_limit(p, n, -z), compute_wilson_limit(p, n, z)


def compute_wilson_limit(proportion: float, n: int, z: float) -> float:
    """Compute one limit of Wilson's interval. statsmodels' is too slow for a simulation's loop.

    Args:
        proportion: Sample proportion. A continuity correction may put it outside 0 to 1.
        n: Number of trials.
        z: Normal quantile; negative for the lower limit.

    Returns:
        The proportion that lies `z` of its own standard errors above `proportion`.
    """
    proportion = min(max(proportion, 0.0), 1.0)
    if (z < 0 and proportion == 0) or (z > 0 and proportion == 1):
        return float(proportion)
    margin = z * (proportion * (1 - proportion) / n + z**2 / (4 * n**2)) ** 0.5
    return float((proportion + z**2 / (2 * n) + margin) / (1 + z**2 / n))
