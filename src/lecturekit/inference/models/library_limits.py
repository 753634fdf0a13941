"""Detects the fits that statsmodels or R gets wrong by default, so that listings add a guard."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lecturekit.expressions.design import Design
from lecturekit.stats.models.fit import Fit
from lecturekit.stats.models.glm_families import FAMILIES, LINKS
from lecturekit.stats.models.goodness_of_fit import compute_condition_number

# Above this condition number, statsmodels' pseudoinverse loses digits that tables print.
_MAX_CONDITION_NUMBER = 1e12
# R's lm drops a column at about 1e7, after scaling.
_MAX_SCALED_CONDITION_NUMBER = 1e6
_CANONICAL_LINKS = {("binomial", "logit"), ("poisson", "log"), ("gamma", "inverse")}
_CHECKED_ITERATIONS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class LibraryLimits:
    """The conditions that listing templates test. Each is computed on first use.

    The fields are the attributes of `FittedModel` with the same names.
    """

    fit: Fit
    design: Design
    X: pd.DataFrame
    y: pd.Series
    offset: pd.Series | None
    family: str
    link: str
    errors: str
    is_linear: bool
    has_intercept: bool

    @cached_property
    def is_ill_conditioned(self) -> bool:
        """Whether statsmodels' default solver is inaccurate."""
        return compute_condition_number(self.fit.r_inverse) > _MAX_CONDITION_NUMBER

    @cached_property
    def is_nearly_collinear(self) -> bool:
        """Whether R's default tolerance may treat a column as aliased."""
        r = np.linalg.inv(self.fit.r_inverse)
        return compute_condition_number(r, scaled=True) > _MAX_SCALED_CONDITION_NUMBER

    @property
    def has_implicit_intercept(self) -> bool:
        """Whether statsmodels would centre R² although the formula has no intercept."""
        fit = self.fit
        projection = fit.column_means @ fit.r_inverse
        return not self.has_intercept and bool(fit.n * projection @ projection > 1 - 1e-6)

    @property
    def has_unsafe_link(self) -> bool:
        """Whether the link allows invalid means, for which statsmodels gives a DomainWarning."""
        return self.family in ("poisson", "gamma") and self.link != "log"

    @property
    def needs_working_model(self) -> bool:
        """Whether statsmodels' robust covariance differs from that of R's sandwich package.

        For a GLM it gives HC0 in place of HC3, and it uses the observed information.
        """
        if self.is_linear or self.errors == "classical":
            return False
        return self.errors == "hc3" or (self.family, self.link) not in _CANONICAL_LINKS

    @cached_property
    def needs_start(self) -> bool:
        """Whether Fisher scoring reaches invalid means from either library's default start."""
        y = self.y.to_numpy()
        if self.family == "gaussian":
            return not self.is_linear and bool((y <= 0).any())
        if not self.has_unsafe_link:
            return False
        r_start = y + 0.1 if self.family == "poisson" else y
        return any(map(self._reaches_invalid_means, (r_start, (y + y.mean()) / 2)))

    def _reaches_invalid_means(self, start: np.ndarray) -> bool:
        link = LINKS[self.link]
        X, y, eta = self.X.to_numpy(), self.y.to_numpy(), link.link(start)
        offset = 0.0 if self.offset is None else self.offset.to_numpy()
        for _ in range(_CHECKED_ITERATIONS):
            mean, slope = link.inverse(eta), link.derivative(eta)
            weights = slope / np.sqrt(FAMILIES[self.family].variance(mean))
            response = (eta - offset + (y - mean) / slope) * weights
            eta = X @ np.linalg.lstsq(X * weights[:, None], response)[0] + offset
            if (eta <= 0).any():
                return True
        return False

    @property
    def r_start(self) -> list[float]:
        """Starting values for R: the estimates, rounded."""
        return [float(f"{estimate:.4g}") for estimate in self.fit.estimates]

    @property
    def python_start(self) -> list[float]:
        """`r_start` in patsy's order, which groups terms by their numeric factors."""
        design = self.design
        keys = [
            frozenset(
                name
                for name in column.factors
                if design.factors[name].kind not in ("category", "condition")
            )
            for column in design.columns
        ]
        groups = list(dict.fromkeys([frozenset(), *keys]))
        order = sorted(range(len(keys)), key=lambda index: groups.index(keys[index]))
        return [self.r_start[index] for index in order]
