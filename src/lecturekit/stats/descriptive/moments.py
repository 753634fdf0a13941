"""Moments of a sample."""

import numpy as np
from numpy.typing import NDArray

_ROUNDING_ERROR = 1e-13


def is_constant(values: NDArray[np.float64], tolerance: float = _ROUNDING_ERROR) -> bool:
    """Return whether all `values` are equal, within a relative `tolerance`."""
    return bool(np.ptp(values) <= tolerance * np.abs(values).max())


def standardise_values(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return non-constant `values` with mean 0 and variance 1, without overflow at any scale."""
    centred = values - values.mean()
    centred /= np.abs(centred).max()
    return np.asarray(centred / centred.std())


def compute_skewness(values: NDArray[np.float64], tolerance: float = _ROUNDING_ERROR) -> float:
    """Return the third standardised moment of `values`, or 0 if constant within `tolerance`."""
    if is_constant(values, tolerance):
        return 0.0
    z = standardise_values(values)
    return float(np.mean(z * z * z))
