"""Classifies the distribution of many simulated estimates."""

from typing import Literal

from lecturekit.stats.descriptive.shape import measure_shape
from lecturekit.stats.resampling.bootstrap import is_constant, is_discrete_distribution
from lecturekit.stats.resampling.draws import Floats

type ShapeName = Literal[
    "constant", "lumpy", "unknown", "multimodal", "skewed", "heavy_tailed", "flat", "normal"
]
SHAPE_DOC = (
    "The first of these that applies: `constant`, `lumpy`, `unknown` (too few estimates), "
    "`multimodal`, `skewed`, `heavy_tailed`, `flat` and `normal`."
)
# With fewer estimates, the checks would pass almost any distribution as normal.
_MIN_ESTIMATE_COUNT = 100
_MAX_EXCESS_KURTOSIS = 0.9
_MAX_LUMPY_SKEWNESS = 0.5


def classify_estimates(estimates: Floats, *, lump_count: int, max_skewness: float) -> ShapeName:
    """Return the shape of the distribution of `estimates`.

    Args:
        estimates: One estimate from each sample or resample.
        lump_count: The distribution is lumpy if this many values make up half of it.
        max_skewness: The absolute skewness up to which it counts as symmetric.
    """
    if is_constant(estimates):
        return "constant"
    if is_discrete_distribution(estimates, lump_count):
        return "lumpy"
    if len(estimates) < _MIN_ESTIMATE_COUNT or (shape := measure_shape(estimates)) is None:
        return "unknown"
    if len(shape.modes) > 1:
        return "multimodal"
    if abs(shape.skewness) > max_skewness:
        return "skewed"
    if abs(shape.excess_kurtosis) > max(_MAX_EXCESS_KURTOSIS, 5 * (6 / len(estimates)) ** 0.5):
        return "heavy_tailed" if shape.excess_kurtosis > 0 else "flat"
    return "normal"


def describe_shape_name(name: ShapeName, skewness: float) -> str:
    """Return the shape `name` as a phrase that follows "is"."""
    skewed = f"skewed to the {'right' if skewness > 0 else 'left'}"
    return {
        "constant": "a single value",
        "lumpy": f"lumpy and {skewed}" if abs(skewness) > _MAX_LUMPY_SKEWNESS else "lumpy",
        "unknown": "too sparsely simulated to show its shape",
        "multimodal": "split into separate peaks",
        "skewed": skewed,
        "heavy_tailed": "longer in its tails than a normal distribution",
        "flat": "flatter than a normal distribution",
        "normal": "close to normal",
    }[name]
