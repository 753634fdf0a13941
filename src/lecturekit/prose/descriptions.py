"""Descriptions of one variable or a pair. They describe the sample, and infer nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd

from lecturekit.results.metadata import Variable
from lecturekit.results.numbers import (
    Count,
    Number,
    Unit,
    format_fixed,
    format_interval,
    format_percent,
    round_half_up,
)
from lecturekit.results.words import join_words, make_missing_value_note
from lecturekit.stats.descriptive.shape import Association, Shape

_MAX_NAMED_LEVELS = 5
_MAX_NAMED_MODES = 3
_CURVE_PHRASES = {
    "rising": "mostly rises, but not at a steady rate",
    "falling": "mostly falls, but not at a steady rate",
    "valley": "falls and then rises",
    "peak": "rises and then falls",
    "wave": "changes direction more than once",
    "irregular": "bends away from a straight line",
}
_STRENGTHS = ((0.1, "negligible"), (0.4, "weak"), (0.7, "moderate"), (0.9, "strong"))


def quote_level(level: object) -> str:
    """Return `level` in quotation marks."""
    return f"“{level}”"


def omit_unit(variable: Variable) -> Variable:
    """Return `variable` for the further amounts of a passage, which repeat only a symbol."""
    unit = variable.unit
    is_symbol = unit.is_repeated or unit.name == "°"
    return variable if is_symbol else replace(variable, unit=Unit(grouped=unit.grouped))


def describe_level_amounts(
    amounts: pd.Series, variable: Variable, statistic: str, *, within: float | None = None
) -> str:
    """Return a clause that lists the `statistic` of each level in `amounts`, or gives its range."""
    is_listed = len(amounts) <= _MAX_NAMED_LEVELS
    within = amounts.max() - amounts.min() if within is None else within
    if len(amounts) > 1 and amounts.nunique() == 1:
        return f"the {statistic} is {variable.format_amount(amounts.iloc[0])} in every group"
    shown = amounts if is_listed else amounts.iloc[[int(amounts.argmin()), int(amounts.argmax())]]
    phrases = [
        f"{(omit_unit(variable) if index else variable).format_amount(amount, within=within)} "
        f"for {quote_level(level)}"
        for index, (level, amount) in enumerate(shown.items())
    ]
    if is_listed:
        return f"the {statistic} is {join_words(phrases)}"
    return f"the {statistic}s run from {phrases[0]} to {phrases[1]}"


def describe_omitted_values(counts: Mapping[str, int]) -> str:
    """Return a note on the missing value `counts`, by the label of each column."""
    phrases = []
    for count in dict.fromkeys(counts.values()):
        labels = [label for label, n in counts.items() if n == count]
        phrases.append(f"{Count(count)}{' each' if labels[1:] else ''} for {join_words(labels)}")
    text = f"Missing values are left out, column by column: {'; '.join(phrases)}."
    return make_missing_value_note(text, counts, is_optional=True)


def name_largest(values: pd.Series) -> str:
    """Return the level with the largest of `values`, or all that tie for it."""
    levels = values.index[values == values.max()]
    return join_words(map(quote_level, levels)) if len(levels) <= 3 else f"{len(levels)} levels"


def format_correlation(r: float) -> Number:
    """Return `r` to two decimals, or more where it would falsely print as 1 or 0."""
    if abs(r) < 5e-4 or abs(r) > 1 - 1e-12:
        return Number(r, format_fixed(r, 3 if 1e-12 < abs(r) < 0.5 else 0))
    decimals = next(d for d in range(2, 14) if 0 < abs(round_half_up(r, d)) < 1)
    return Number(r, format_fixed(r, decimals))


def describe_strength(r: float) -> str:
    """Return the conventional word for the size of `r`, rounded as it is printed."""
    size = round_half_up(abs(r), 2)
    if abs(r) > 1 - 1e-12:
        return "perfect"
    return next((word for limit, word in _STRENGTHS if size < limit), "very strong")


def describe_direction(r: float) -> str:
    """Return the word for the sign of `r`."""
    return "positive" if r > 0 else "negative"


def describe_correlations(correlations: Mapping[Any, float], max_named: int) -> str:
    """Return a predicate that lists `correlations` by level, or their range beyond `max_named`."""
    values = {level: format_correlation(r) for level, r in correlations.items()}
    if len(values) > max_named:
        return f"runs from {min(values.values())} to {max(values.values())}"
    return "is " + join_words(f"{r} for {quote_level(level)}" for level, r in values.items())


def describe_tendency(r: float, x: Variable, y: Variable) -> str:
    """Return a clause: "higher values of area tend to go with lower values of price"."""
    verb = "tends" if x.type == "category" else "tend"
    return f"{_describe_extreme(x, high=True)} {verb} to go with {_describe_extreme(y, high=r > 0)}"


def _describe_extreme(variable: Variable, *, high: bool) -> str:
    if variable.type == "category":
        level = (max if high else min)(variable.levels, key=variable.scores.__getitem__)
        return f"{variable.label} {quote_level(variable.levels[level])}"
    return f"{'higher' if high else 'lower'} values of {variable.label}"


def describe_pattern(association: Association | None, x: Variable, y: Variable) -> str:
    """Return sentences on the direction, strength and form, the first in lower case."""
    if association is None:
        return "there are too few different values to show a pattern."
    trend, limitation = describe_trend(association, x, y), describe_r_limitation(association)
    outliers = ""
    if (count := association.outlier_count) and not association.influential_count:
        outliers = f"{'One point lies' if count == 1 else 'A few points lie'} far from the others."
    return " ".join(filter(None, [trend, limitation, outliers, describe_fan(association, x, y)]))


def describe_trend(association: Association, x: Variable, y: Variable) -> str:
    """Return a sentence, in lower case, on the trend. It rates r only if r is a fair summary."""
    r = f"r = {format_correlation(association.r)}"
    if association.clustered:
        form = ", and their trend is not straight" if association.curved else ""
        return f"the points for {x.label} and {y.label} fall into separate clusters{form} ({r})."
    if association.curve:
        return (
            f"the points follow a curve: towards higher values of {x.label}, the mean of "
            f"{y.label} {_CURVE_PHRASES[association.curve]} ({r})."
        )
    if association.influential_count:
        inlier_r = association.inlier_r or 0
        if association.is_significant and inlier_r * association.r > 0 and abs(inlier_r) >= 0.4:
            return f"{describe_tendency(association.r, x, y)} ({r})."
        return f"the correlation between {x.label} and {y.label} is {r}."
    strength = describe_strength(association.r)
    if strength == "negligible" or not association.is_significant:
        return f"there is no clear straight-line trend between {x.label} and {y.label} ({r})."
    return (
        f"{describe_tendency(association.r, x, y)}: the linear association is "
        f"{describe_direction(association.r)} and {strength} ({r})."
    )


def describe_r_limitation(association: Association) -> str:
    """Return sentences on the features that make Pearson's r a poor summary; empty if none."""
    sentences = []
    if association.within_cluster_r is not None:
        within = format_correlation(association.within_cluster_r)
        sentences.append(f"Within the clusters that the points form, the correlation is {within}.")
    elif association.curved:
        sentences.append("The correlation measures only the straight-line part of the curve.")
    if count := association.influential_count:
        subject, pronoun = (
            ("One outlying point weighs", "it")
            if count == 1
            else (f"The {count} most outlying points weigh", "them")
        )
        result = (
            "one of the variables is constant"
            if association.inlier_r is None
            else f"r is {format_correlation(association.inlier_r)}"
        )
        sentences.append(f"{subject} heavily on r: without {pronoun}, {result}.")
    if association.has_discordant_ranks and (count or not sentences):
        sentences.append(
            f"The correlation of the ranks is quite different (about "
            f"{format_fixed(association.rank_r, 1)}), so r is a poor summary."
        )
    return " ".join(sentences)


def describe_fan(association: Association, x: Variable, y: Variable) -> str:
    """Return a sentence on a spread of `y` that changes with `x`; empty if none was detected."""
    if association.spread_ratio is None:
        return ""
    end = "high" if association.spread_ratio > 1 else "low"
    return f"The scatter in {y.label} is wider at {end} values of {x.label}."


def _round_to_scale(value: float, scale: float) -> float:
    """Round `value` to the decimal at which `scale` has two significant digits."""
    return round(value, 1 - int(f"{scale:e}".split("e")[1]))


def describe_shape(
    shape: Shape | None, variable: Variable | None = None, *, is_log: bool = False
) -> str:
    """Return what can follow "The distribution is"; nothing if `shape` is None.

    Args:
        shape: The measured shape.
        variable: Gives the unit of the peaks and heaps. If None, their locations are omitted.
        is_log: Whether `shape` was measured on logarithms, with its locations in the original unit.
    """
    if shape is None:
        return ""
    side, end = ("right", "high") if shape.inlier_skewness > 0 else ("left", "low")
    features = []
    is_multimodal = len({*shape.modes} - {*shape.boundary_masses}) > 1
    if is_multimodal:
        outline = "bimodal" if len(shape.modes) == 2 else "multimodal"
        features.append(_describe_modes(shape.modes, variable, is_log=is_log))
        if shape.skewed:
            outline = f"skewed to the {side} and {outline}"
    elif shape.skewed:
        outline = f"skewed to the {side}"
        features += [] if shape.outlier_count else [f"a tail of {end} values"]
    elif shape.boundary_masses:
        location = "both ends" if shape.boundary_masses[1:] else "one end"
        ends = f" ({_join_amounts(shape.boundary_masses, variable)})" if variable else ""
        outline = f"piled up at {location} of the range{ends}"
    elif shape.distinct_count <= 4:
        return f"limited to {shape.distinct_count} different values"
    elif shape.heaps:
        outline = "uneven"
    elif shape.heavy_tailed:
        outline = "roughly symmetric"
        features.append("longer tails than a bell")
    elif abs(shape.inlier_skewness) > 0.4:
        outline = f"somewhat skewed to the {side}"
    elif shape.outlier_count:
        return f"roughly symmetric apart from {describe_outliers(shape)}"
    else:
        outline = "roughly symmetric"
        if shape.excess_kurtosis < -1:
            outline += ", and flatter than a bell"
    heaps = set(shape.heaps)
    if is_multimodal:
        heaps = {*heaps, *shape.boundary_masses} - {*shape.modes}
    elif shape.skewed:
        heaps.update(shape.boundary_masses)
    if variable and 0 < len(heaps) <= _MAX_NAMED_MODES:
        features.append(f"many values of exactly {_join_amounts(sorted(heaps), variable)}")
    elif heaps:
        features.append("heaps of tied values")
    if shape.outlier_count:
        features.append(describe_outliers(shape))
    if shape.is_discrete and not variable:
        features.append(f"only {shape.distinct_count} different values")
    return f"{outline}, with {', and '.join(features)}" if features else outline


def describe_outliers(shape: Shape) -> str:
    """Return a noun phrase for the outliers of `shape`: "2 values far above the rest"."""
    count = shape.outlier_count
    side = "from" if 0 < shape.high_outlier_count < count else "above"
    side = side if shape.high_outlier_count else "below"
    return f"{'one value' if count == 1 else f'{count} values'} far {side} the rest"


def _describe_modes(modes: Sequence[float], variable: Variable | None, *, is_log: bool) -> str:
    if not variable or len(modes) > _MAX_NAMED_MODES:
        return f"{'two' if len(modes) == 2 else 'several'} separate peaks"
    distance = min(high - low for low, high in pairwise(modes))
    peaks = [_round_to_scale(mode, min(distance, mode) if is_log else distance) for mode in modes]
    return f"peaks near {_join_amounts(peaks, variable)}"


def _join_amounts(values: Sequence[float], variable: Variable) -> str:
    """Return `values` as a list in words, with a unit that follows the digits given once."""
    amounts = map(omit_unit(variable).format_amount, values[:-1])
    return join_words([*amounts, variable.format_amount(values[-1])])


def describe_spread(values: pd.Series, variable: Variable) -> str:
    """Return a sentence, in lower case, on the centre and spread of finite `values`."""
    low, q1, median, q3, high = values.quantile([0, 0.25, 0.5, 0.75, 1])
    if low == high:
        return (
            f"{'the only' if len(values) == 1 else 'every'} value is {variable.format_amount(low)}."
        )
    clause = f"the values run from {format_interval(low, high, variable.unit)}"
    bare = omit_unit(variable)
    clause += f", with a median of {bare.format_amount(median, within=values.std())}"
    if q1 == q3 or len(values) < 8:
        return clause + "."
    return f"{clause}; the middle half lies from {format_interval(q1, q3, bare.unit)}."


def describe_proportions(counts: pd.Series) -> str:
    """Return a sentence, in lower case, on `counts` by the label of each level."""
    total = counts.sum()
    if len(counts) == 1:
        return f"every value is {quote_level(counts.index[0])}."
    if counts.nunique() == 1:
        subject = "both" if len(counts) == 2 else f"all {Count(len(counts))}"
        return f"{subject} levels are equally common."
    if len(counts) <= _MAX_NAMED_LEVELS:
        shares = (
            f"{format_percent(n / total)} for {quote_level(level)}" for level, n in counts.items()
        )
        return f"the shares are {join_words(shares)}."
    modes = counts.index[counts == counts.max()]
    if len(modes) > 1:
        return (
            f"of the {Count(len(counts))} levels, {Count(len(modes))} tie as the most common, "
            f"with {format_percent(counts.max() / total)} each."
        )
    share = format_percent(counts.max() / total)
    return (
        f"the most common of the {Count(len(counts))} levels is {quote_level(modes[0])} ({share})."
    )
