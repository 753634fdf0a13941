"""What a chart looks like, for its alternative text. The prose beside it gives the numbers."""

from dataclasses import replace

import pandas as pd

from lecturekit.prose.descriptions import describe_strength, name_largest
from lecturekit.stats.descriptive.shape import Association, Shape

_CURVES = {
    "rising": "a rising curve",
    "falling": "a falling curve",
    "valley": "a curve that is lowest between its ends",
    "peak": "a curve that is highest between its ends",
    "wave": "a wavy curve",
    "irregular": "a curve",
}
_STRIPS = {"x": "vertical strips", "y": "horizontal strips", "xy": "a grid"}
_BANDS = {"perfect": "a straight line", "very strong": "a narrow band", "strong": "a band"}


def describe_point_cloud(association: Association | None) -> str:
    """Return a sentence on the outline of the points of a scatter plot."""
    if association is None:
        return "There are too few different positions to form a pattern."
    r = association.inlier_r if association.influential_count else association.r
    is_flat = r is None or abs(r) < 0.1 or not replace(association, r=r).is_significant
    if r is None:
        outline = "a single line of equal values"
    elif association.clustered:
        outline = "separate clusters"
    elif association.curve:
        outline = _CURVES[association.curve]
    elif strips := _STRIPS.get(association.discrete_axes):
        trend = "no clear" if is_flat else "an upward" if r > 0 else "a downward"
        outline = f"{strips} with {trend} trend"
    elif association.has_discordant_ranks and abs(association.rank_r) > max(0.5, abs(r)):
        outline = f"an uneven pattern that mostly {'rises' if association.rank_r > 0 else 'falls'}"
    elif is_flat:
        outline = "a cloud with no clear tilt"
    else:
        band = _BANDS.get(describe_strength(r), "a loose cloud")
        outline = f"{band} that {'rises' if r > 0 else 'falls'} from left to right"
    if association.spread_ratio:
        outline += f", more spread out on the {'right' if association.spread_ratio > 1 else 'left'}"
    if count := association.influential_count or association.outlier_count:
        outline += f", with {'one point' if count == 1 else 'a few points'} far from the others"
    return f"The points form {outline}."


def describe_outline(shape: Shape | None) -> str:
    """Return a noun phrase for the outline of a histogram or a density curve."""
    if shape is None:
        return "too few different values to form an outline"
    # A pile of values at a limit is also a mode, but it does not look like a hump.
    is_pile = shape.boundary_masses and len({*shape.modes} - {*shape.boundary_masses}) < 2
    side = "right" if shape.inlier_skewness > 0 else "left"
    return {
        "multimodal": f"{'two' if len(shape.modes) == 2 else 'several'} humps",
        "heaped": "an outline with a pile of equal values",
        "outliers": "one main group, and a gap before the most extreme values",
        "skewed": f"an outline that trails off to the {side}",
        "discrete": f"only {shape.distinct_count} different positions",
        "heavy_tailed": "a central peak with long, thin tails",
        "flat": "a broad outline with short tails",
        "bell": "one main group of values",
    }["heaped" if is_pile else "skewed" if shape.form == "heaped" and shape.skewed else shape.form]


def describe_ranking(values: pd.Series, subject: str, most: str, least: str) -> str:
    """Return a sentence: "The `subject` is `most` for “a”, and `least` for “b”."."""
    if values.nunique() < 2:
        return f"The {subject} is the same throughout."
    largest, smallest = name_largest(values), name_largest(-values)
    return f"The {subject} is {most} for {largest}, and {least} for {smallest}."
