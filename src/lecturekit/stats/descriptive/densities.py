"""Density curves: kernel estimates, and families fitted to the data."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
lazy from scipy import stats

from lecturekit.stats.descriptive.shape import MAX_DISCRETE_VALUES, estimate_density


@dataclass(frozen=True)
class DensityFit:
    """A fitted distribution, and its distance from the data."""

    family: str
    n: int
    mean: float
    sd: float
    distance: float = field(doc="The largest difference between the fitted and empirical CDFs.")

    @property
    def is_close(self) -> bool:
        """Whether `distance` is small in absolute terms."""
        return self.distance < 0.05

    @property
    def is_plausible(self) -> bool:
        """Whether `distance` is below the approximate 5% point of Lilliefors' distribution."""
        return bool(self.distance < 0.9 / self.n**0.5)


def _fit_distribution(values: pd.Series, family: str) -> Any:
    """The normal has the sample's mean and sd; the others are fitted by maximum likelihood."""
    if family == "normal":
        return stats.norm(values.mean(), values.std())
    model = {"lognormal": stats.lognorm, "gamma": stats.gamma, "exponential": stats.expon}[family]
    return model(*model.fit(values, floc=0))


def measure_density_fit(values: pd.Series, family: str) -> DensityFit:
    """Fit `family` (normal, lognormal, gamma or exponential) to finite `values`."""
    distribution = _fit_distribution(values, family)
    # Halfway between recorded values, so that rounding in the data is not counted as misfit.
    distinct, counts = np.unique(values, return_counts=True)
    fitted = distribution.cdf((distinct[:-1] + distinct[1:]) / 2)
    distance = float(np.abs(np.cumsum(counts)[:-1] / len(values) - fitted).max())
    return DensityFit(family, len(values), distribution.mean(), distribution.std(), distance)


def is_continuous(values: pd.Series) -> bool:
    """Return whether `values` has a smooth density, as repeated counts and codes do not."""
    distinct_count = values.nunique()
    return bool(distinct_count > min(MAX_DISCRETE_VALUES, max(2, values.count() / 2)))


def compute_density_curves(points: pd.DataFrame, groups: list[str], curve: str) -> pd.DataFrame:
    """Return the columns x and density, for each group whose x `is_continuous`.

    Args:
        points: A frame with the column x.
        groups: The columns of `points` to group by.
        curve: "kernel", or a family of `measure_density_fit`.
    """

    def compute_curve(values: pd.Series) -> pd.DataFrame:
        if curve == "kernel":
            return estimate_density(values)
        x = np.linspace(values.min(), values.max(), 301)
        return pd.DataFrame({"x": x, "density": _fit_distribution(values, curve).pdf(x)})

    if not groups:
        return compute_curve(points["x"])
    points = points.groupby(groups).filter(lambda group: is_continuous(group["x"]))
    if points.empty:
        return points.assign(density=0.0)
    return points.groupby(groups)["x"].apply(compute_curve).reset_index(groups)
