"""The table columns and the summary sentence of pairwise comparisons."""

from collections.abc import Mapping

import pandas as pd

from lecturekit.prose.descriptions import quote_level
from lecturekit.results.numbers import Count, format_percent
from lecturekit.results.words import format_count, join_words
from lecturekit.runtime.context import StepContext
from lecturekit.runtime.tables import ColumnFormat

_MAX_NAMED_PAIRS = 6


def build_pair_columns(labels: Mapping[str, str]) -> dict[str, str | ColumnFormat]:
    """Return the formats of the columns `other` and `reference`, given each level's label."""
    return {"other": ColumnFormat("Group", labels), "reference": ColumnFormat("Minus", labels)}


def describe_pairs(
    pairs: pd.DataFrame,
    labels: Mapping[str, str],
    context: StepContext,
    *,
    method: str,
    relation: str,
    overall_p_value: float,
) -> str:
    """Return which pairs have an adjusted p-value below alpha.

    Args:
        pairs: A row for each pair, with `other`, `reference`, `estimate` and `p_value`.
        labels: The label of each level.
        context: The step's context.
        method: The name of the method that compared the pairs.
        relation: The words between a higher and a lower group, such as `is above`.
        overall_p_value: The p-value of the test of all groups, with which the pairs may disagree.
    """
    significant = pairs[pairs["p_value"] < context.alpha]
    opening = f"By {method}, which allows for the {Count(len(pairs))} comparisons,"
    level = f"at the {format_percent(context.alpha)} level"
    disagreement = ""
    if significant.empty == (overall_p_value < context.alpha):
        verb = "finds a" if significant.empty else "finds no"
        disagreement = f" The overall test {verb} significant difference, so the two disagree."
    if significant.empty:
        return f"{opening} no single pair of groups differs convincingly {level}.{disagreement}"
    count = format_count(len(significant), "pair differs", "pairs differ")
    if len(significant) > _MAX_NAMED_PAIRS:
        return f"{opening} {count} {level}.{disagreement}"
    clauses = []
    for pair in significant.to_dict("records"):
        low, high = (quote_level(labels[pair[side]]) for side in ("reference", "other"))
        low, high = (low, high) if pair["estimate"] > 0 else (high, low)
        clauses.append(f"{high} {relation} {low}")
    return f"{opening} {count} {level}: {join_words(clauses)}.{disagreement}"
