"""Compares the correlations within groups with the overall one."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
lazy from scipy import special

from lecturekit.prose.descriptions import describe_strength
from lecturekit.results.metadata import Variable

GroupingEffect = Literal[
    "reverses", "opposes", "weakens", "strengthens", "agrees", "varies", "unclear"
]


@dataclass(frozen=True)
class Grouping:
    """The correlation within each level of `by`."""

    by: Variable
    cutoff: float | None = field(doc="The value of `x` that makes the two groups, if any.")
    estimates: pd.Series = field(doc="By label, of the groups that have a correlation.")
    sizes: pd.Series = field(doc="The row counts of the same groups.")
    overall: float
    variance_factor: float = field(doc="The variance of Fisher's z, times n - 3.")

    @property
    def weighted_mean(self) -> float:
        """The mean of `estimates`, weighted by their degrees of freedom."""
        return float(np.average(self.estimates, weights=self.sizes - 1))

    @property
    def reverses(self) -> bool:
        """Whether every sign is opposite to the overall one, and neither size is negligible."""
        strengths = map(describe_strength, (self.overall, self.weighted_mean))
        return "negligible" not in strengths and bool((self.estimates * self.overall < 0).all())

    @property
    def weakens(self) -> bool:
        """Whether, without a reversal, every size is under 70% of a non-negligible overall one."""
        is_weaker = bool((self.estimates.abs() < 0.7 * abs(self.overall)).all())
        return is_weaker and not self.reverses and describe_strength(self.overall) != "negligible"

    def classify_effect(self, alpha: float) -> GroupingEffect:
        """Return how the groups compare with the whole, counting only significant differences."""
        z, overall_z = (
            np.arctanh(np.clip(r, -0.999, 0.999)) for r in (self.estimates, self.overall)
        )
        weights = np.maximum(self.sizes - 3, 1e-9) / self.variance_factor
        mean_z, critical = np.average(z, weights=weights), special.ndtri(1 - alpha / 2)
        is_shifted = abs(mean_z - overall_z) * weights.sum() ** 0.5 > critical
        is_varying = special.chdtrc(len(z) - 1, weights @ (z - mean_z) ** 2) < alpha
        is_nonzero = z.abs() * weights**0.5 > special.ndtri(1 - alpha / 2 / len(z))
        is_one_sided = (z > 0).all() or (z < 0).all()
        checks: dict[GroupingEffect, object] = {
            "reverses": self.reverses and is_shifted,
            "opposes": z[is_nonzero].min() < 0 < z[is_nonzero].max(),
            "weakens": self.weakens and is_shifted,
            "strengthens": is_shifted
            and is_one_sided
            and (self.estimates.abs() > abs(self.overall) + 0.15).all(),
            "agrees": ((self.estimates - self.overall).abs() <= 0.1).all(),
            "varies": is_varying,
        }
        return next((effect for effect, applies in checks.items() if applies), "unclear")
