"""Adds to an ordinal column the levels of its scale that nobody chose."""

import re
from collections import Counter
from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from lecturekit.data.headers import split_camel_case
from lecturekit.data.scales import (
    NEUTRAL_RANK,
    ScaleFamily,
    Version,
    find_family,
    parse_level_number,
)
from lecturekit.data.table import format_quoted_list
from lecturekit.results.metadata import Variable

# In a sample this large, a level with no answers between popular ones was not offered.
_LARGE_SAMPLE, _POPULAR_COUNT = 100, 10
_USUAL_RANGES = ((1, 5), (1, 7), (0, 10))
# The part of a column's name that distinguishes two measurements of one item.
_OCCASION = re.compile(
    r"(?<![a-z])(?:before|after|pre|post|baseline|follow.?up|start|end|(?:t|time|wave|week).?\d+)"
    r"(?:.?test)?(?![a-z])|[\W_]"
)

type Scale = dict[str, float]


@dataclass(frozen=True)
class _Item:
    """An ordinal column whose levels belong to a family."""

    variable: Variable
    family: ScaleFamily
    names: dict[int, str]
    counts: Counter[int]

    @property
    def stem(self) -> str:
        return _OCCASION.sub("", split_camel_case(self.variable.name))


def complete_scales(
    columns: MutableMapping[str, Variable], values: MutableMapping[str, Any]
) -> list[str]:
    """Complete in place each ordinal whose levels come from its cells alone.

    Where several scales fit, the column gets the levels that they share, and lists them all in
    `Variable.possible_scales`.

    Args:
        columns: The columns of one file. Other items on a scale are evidence of its length.
        values: The values by column name; a Categorical for an ordinal.

    Returns:
        A warning for each column that gained levels.
    """
    ordinals = [each for each in columns.values() if each.type == "ordinal"]
    counts = {each.name: pd.Series(values[each.name]).value_counts().to_dict() for each in ordinals}
    items = {each.name: item for each in ordinals if (item := _make_item(each, counts[each.name]))}
    versions = {name: _list_item_versions(item, items) for name, item in items.items()}
    warnings = []
    for variable in ordinals:
        if not variable.is_scale_inferred:
            continue
        name = variable.name
        if item := items.get(name):
            peers = [each for each in items.values() if each.family is item.family]
            peer_versions = [versions[each.variable.name] for each in peers]
            settled = {each[0] for each in peer_versions if len(each) == 1}
            candidates = _apply_peer_versions(item, versions[name], settled)
            scales = [_name_ranks(version, item, peers) for version in candidates]
        else:
            scales = _list_numeric_scales(variable, counts[name])
        if not scales:
            continue
        scores = {k: v for k, v in scales[0].items() if all(k in scale for scale in scales)}
        columns[name] = replace(
            variable,
            levels={level: level for level in scores},
            scores=scores,
            possible_scales=tuple(scales) if len(scales) > 1 else (),
        )
        values[name] = values[name].set_categories(pd.Index(list(scores), dtype="str"))
        if added := [level for level in scores if level not in variable.levels]:
            warnings.append(
                f'Column "{name}": completed the scale with {format_quoted_list(added)}, which '
                "nobody chose. `levels:` overrides this."
            )
    return warnings


def _make_item(variable: Variable, counts: dict[Any, int]) -> _Item | None:
    if (family := find_family(variable.levels.values())) is None:
        return None
    levels = {family.find_rank(label) or 0: level for level, label in variable.levels.items()}
    if len(levels) < len(variable.levels):
        return None
    names = {rank: variable.levels[level] for rank, level in levels.items()}
    return _Item(variable, family, names, Counter({k: counts[v] for k, v in levels.items()}))


def _list_item_versions(item: _Item, items: dict[str, _Item]) -> list[Version]:
    """Return the versions that fit `item` together with its other occasions."""
    if not item.variable.is_scale_inferred:
        return [tuple(sorted(item.names))]
    counts: Counter[int] = Counter()
    for other in items.values():
        if other.family is item.family and other.stem == item.stem:
            if not other.variable.is_scale_inferred and item.names.keys() <= other.names.keys():
                return [tuple(sorted(other.names))]
            counts.update(other.counts)
    versions = item.family.list_versions(counts) or item.family.list_versions(item.counts)
    # One item may polarize a sample of any size, so it takes several to rule out a neutral level.
    peers = [other for other in items.values() if other.family is item.family]
    is_forced_choice = len(peers) > 2 and not any(NEUTRAL_RANK in other.names for other in peers)
    if item.family.is_bipolar and len(counts) > 2 and not is_forced_choice:
        counts[NEUTRAL_RANK] += 1
    gap_counts = [_count_implausible_gaps(version, counts) for version in versions]
    return [each for each, n in zip(versions, gap_counts, strict=True) if n == min(gap_counts)]


def _count_implausible_gaps(version: Version, counts: Counter[int]) -> int:
    """Return the number of ranks of `version` that somebody would have chosen if offered."""
    if counts.total() < _LARGE_SAMPLE:
        return 0
    padded = [_POPULAR_COUNT, *(counts[rank] for rank in version), _POPULAR_COUNT]
    triples = zip(padded, padded[1:], padded[2:], strict=False)
    return sum(not count and min(below, above) >= _POPULAR_COUNT for below, count, above in triples)


def _apply_peer_versions(
    item: _Item, versions: list[Version], settled: set[Version]
) -> list[Version]:
    """Narrow or widen `versions` by those that are `settled` for the file's other items."""
    ranks = tuple(sorted(item.names))
    fitting = [
        each
        for each in sorted(settled)
        if set(ranks) <= set(each) and not _count_implausible_gaps(each, item.counts)
    ]
    if not versions or not fitting or (versions == [ranks] and len(ranks) >= 5):
        return versions
    if len(fitting) == 1 and fitting[0] in versions:
        # Four answers without a neutral one may be a forced choice, whatever other items offer.
        skips_rank = fitting[0].index(ranks[-1]) - fitting[0].index(ranks[0]) >= len(ranks)
        return versions if skips_rank and ranks in versions and len(ranks) > 3 else fitting
    return sorted(dict.fromkeys([*versions, *fitting]), key=len)


def _name_ranks(version: Version, item: _Item, peers: list[_Item]) -> Scale:
    """Return the score of each rank of `version` by its name, spelt as in the file."""
    names = {rank: name for each in [*peers, item] for rank, name in each.names.items()}
    synonyms, example = item.family.synonyms, max(item.names.values(), key=len)

    def make_name(rank: int) -> str:
        name, opposite = synonyms[rank][0], len(synonyms) - 1 - rank
        if item.family.is_bipolar and opposite in names:
            spelling = re.sub(r"[_ ]+", " ", names[opposite].casefold())
            name = synonyms[rank][synonyms[opposite].index(spelling)]
        name = name.replace(" ", "_") if "_" in example else name
        if example.islower():
            return name
        if example.isupper():
            return name.upper()
        return name.title() if example != example.capitalize() else name.capitalize()

    return {names.get(rank) or make_name(rank): score for score, rank in enumerate(version, 1)}


def _list_numeric_scales(variable: Variable, counts: dict[Any, int]) -> list[Scale]:
    """Return the ranges that may hold ratings such as 2 to 5; none unless they are integers."""
    numbers = [parse_level_number(level) for level in variable.levels]
    names = {
        int(number): level
        for number, level in zip(numbers, variable.levels, strict=True)
        if number is not None and number.is_integer() and abs(number) <= 10
    }
    if not names or len(names) < len(variable.levels):
        return []
    low, high = min(names), max(names)
    worded = {number for number, level in names.items() if not level.lstrip("-").isdigit()}
    has_popular_top = (
        sum(counts.values()) >= _LARGE_SAMPLE and counts[names[high]] >= _POPULAR_COUNT
    )
    limit = max(-low, high)
    wider = next((a, b) for a, b in (*_USUAL_RANGES, (-limit, limit)) if a <= low and high <= b)
    has_both_ends = wider == (low, high) or (
        low in (0, 1) and ({low, high} <= worded < names.keys() or (high < 10 and has_popular_top))
    )
    first, last = (low, high) if has_both_ends else wider
    scale: Scale = {names.get(number, str(number)): number for number in range(first, last + 1)}
    return [scale] if has_both_ends else [variable.scores, scale]
