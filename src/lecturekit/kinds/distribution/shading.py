"""Resolves a `shade` rule into cut-offs, regions and their probability."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lecturekit.errors import UserError
from lecturekit.kinds.distribution.options import Shade
from lecturekit.stats.distributions import tail_areas
from lecturekit.stats.distributions.families import Distribution
from lecturekit.stats.distributions.tail_areas import Region

_INF = math.inf
_STRICT_RULES = ("above", "below", "outside")


@dataclass(frozen=True)
class Shading:
    """The shaded values of one distribution."""

    rule: str = field(doc="A rule of `Shade` that states its cut-offs, or `tails`.")
    lower: float = field(doc="The lower cut-off, which is infinite if there is none.")
    upper: float
    regions: list[Region]
    probability: float
    is_exact: bool = field(doc="Whether a probability of 0 or 1 is not due to rounding.")
    tail_area: float | None = field(doc="The area of each tail, if that sets the cut-offs.")
    resolution: float | None = field(doc="The difference that computed cut-offs must resolve.")

    def count_values(self, values: np.ndarray) -> int:
        """Return how many of `values` meet the rule."""
        if self.rule in ("between", "exactly"):
            return int(np.sum((values >= self.lower) & (values <= self.upper)))
        is_below = np.less if self.rule in _STRICT_RULES else np.less_equal
        return int(np.sum(is_below(values, self.lower) | is_below(self.upper, values)))


def compute_shading(shade: Shade, distribution: Distribution, model: Any) -> Shading:
    """Apply `shade` to `distribution`, whose frozen SciPy distribution is `model`.

    Raises:
        UserError: The rule is `beyond`, and the distribution has no centre.
    """
    [rule] = shade.model_fields_set
    value, tail_area, resolution = getattr(shade, rule), None, None
    if rule in ("upper_tail", "lower_tail", "both_tails", "middle"):
        tail_area = {"both_tails": value / 2, "middle": (1 - value) / 2}.get(rule, value)
        resolution = float(model.ppf(0.75) - model.ppf(0.25)) / 5
        rule, lower, upper = _find_cutoffs(rule, tail_area, distribution.discrete, model)
    else:
        rule, lower, upper = _read_cutoffs(rule, value, distribution, model)
    start, end = model.support()
    # A tail that holds no possible value is dropped.
    if rule == "tails" and (lower < start) != (upper > end):
        rule, lower, upper = (
            ("at_least", -_INF, upper) if lower < start else ("at_most", lower, _INF)
        )
    regions = _build_regions(rule, lower, upper, distribution.discrete)
    probability = tail_areas.compute_probability(model, regions)
    is_exact = tail_areas.is_certain_or_impossible(model, regions)
    return Shading(rule, lower, upper, regions, probability, is_exact, tail_area, resolution)


def _find_cutoffs(rule: str, area: float, discrete: bool, model: Any) -> tuple[str, float, float]:
    lower = -_INF if rule == "upper_tail" else tail_areas.find_lower_tail(model, area)[1]
    upper = _INF if rule == "lower_tail" else tail_areas.find_upper_tail(model, area)[0]
    if rule == "middle":
        return "between", lower + discrete, upper - discrete
    return {"upper_tail": "at_least", "lower_tail": "at_most"}.get(rule, "tails"), lower, upper


def _read_cutoffs(
    rule: str, value: Any, distribution: Distribution, model: Any
) -> tuple[str, float, float]:
    if rule in ("above", "at_least"):
        return rule, -_INF, value
    if rule in ("below", "at_most"):
        return rule, value, _INF
    if rule == "exactly":
        return rule, value, value
    if rule in ("between", "outside"):
        return rule, value[0], value[1]
    centre = float(model.median() if distribution.name in ("t", "cauchy") else model.mean())
    if not math.isfinite(centre):
        message = f"The {distribution.description} has no mean from which to measure."
        raise UserError(message, "Use `outside: [low, high]`.", option="shade")
    reflection = float(f"{2 * centre - value:.13g}")
    return "tails", min(value, reflection), max(value, reflection)


def _build_regions(rule: str, lower: float, upper: float, discrete: bool) -> list[Region]:
    """If `discrete`, the ends of a region are the first and last integers that it includes."""
    if rule in ("between", "exactly"):
        return [(math.ceil(lower), math.floor(upper)) if discrete else (lower, upper)]
    is_strict = rule in _STRICT_RULES
    regions: list[Region] = []
    if math.isfinite(lower):
        last = math.ceil(lower) - 1 if is_strict else math.floor(lower)
        regions.append((-_INF, last if discrete else lower))
    if math.isfinite(upper):
        first = math.floor(upper) + 1 if is_strict else math.ceil(upper)
        regions.append((first if discrete else upper, _INF))
    return [(-_INF, _INF)] if lower == upper else regions
