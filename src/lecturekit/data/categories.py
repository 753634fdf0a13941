"""Turns cells into a categorical column, with its levels, labels, scores and success level."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import pandas as pd

from lecturekit.data.limits import MAX_LEVELS
from lecturekit.data.outcomes import find_default_success, find_level
from lecturekit.data.scales import find_known_order, parse_level_number, sort_alphabetically
from lecturekit.data.table import Cells, format_quoted_list, normalize_text
from lecturekit.errors import UserError, suggest_name
from lecturekit.results.metadata import Variable
from lecturekit.spec.dataset import ColumnConfig

# In genotypes such as Aa and AaBb, case is the whole point.
_GENOTYPE = re.compile(r"(?:([a-z])\1)+")
_STRAIGHT = str.maketrans("‘’“”–—", "''\"\"--")


def _normalize_level(text: str) -> str:
    # NFKC would make 102 of 10².
    form: Literal["NFC", "NFKC"] = "NFC" if re.search("[0-9][¹²³⁰⁴-⁹]", text) else "NFKC"
    folded = unicodedata.normalize(form, text).translate(_STRAIGHT).casefold()
    folded = re.sub(r"(?<=[^\W\d])\.$", "", folded)
    return text if _GENOTYPE.fullmatch(folded) else re.sub(r"^(-?[0-9]+)\.0+$", r"\1", folded)


def read_categories(
    cells: Cells, given: list[str] | Mapping[str, str] | None, ordered: bool, warnings: list[str]
) -> tuple[pd.Categorical, dict[str, str]]:
    """Return the values, and each level's label. Levels `given` the same label are merged.

    Raises:
        UserError: There are too many levels, a cell is not among those `given`, or `ordered` is
            true and their order is unknown.
    """
    if (count := max(len(set(cells.texts)), len(given or []))) > MAX_LEVELS:
        raise UserError(
            f'Column "{cells.name}" has {count:,} categories; the limit is {MAX_LEVELS:,}.',
            "Give it `type: text` or `type: number`, or bin it under `derive:`.",
        )
    if given:
        pairs = given.items() if isinstance(given, Mapping) else zip(given, given, strict=True)
        labels = {normalize_text(level): normalize_text(label) for level, label in pairs}
        level_by_text = _match_levels(cells, labels)
    else:
        level_by_text = _merge_spellings(cells, warnings)
        labels = {
            level: level for level in _order_levels(cells, set(level_by_text.values()), ordered)
        }
    level_by_label = {label: level for level, label in reversed(labels.items())}
    text_levels = [level_by_label[labels[level_by_text[text]]] for text in cells.texts]
    # An answer that nobody chose is still part of a scale.
    kept = set(level_by_label.values() if ordered else text_levels)
    labels = {level: label for level, label in labels.items() if level in kept}
    codes = cells.expand_to_rows(
        pd.Index(list(labels), dtype=object).get_indexer(pd.Index(text_levels)), -1
    )
    dtype = pd.CategoricalDtype(pd.Index(list(labels), dtype="str"), ordered=ordered)
    return pd.Categorical.from_codes(codes, dtype=dtype), labels


def resolve_levels(
    variable: Variable,
    values: pd.Categorical,
    config: ColumnConfig,
    value_labels: Mapping[str, str],
) -> tuple[Variable, pd.Categorical]:
    """Return `variable` with its reference, scores and success level, and `values` to match.

    Args:
        variable: A category or an ordinal, with the levels from `read_categories`.
        values: The column's values.
        config: The column's config, with any levels that the file declares.
        value_labels: The file's label for each code.

    Raises:
        UserError: `config.reference`, `config.success` or `config.scores` does not fit the levels.
    """
    name, levels, is_ordinal = variable.name, variable.levels, variable.type == "ordinal"
    scores = _assign_scores(variable, config, value_labels)
    if config.reference is not None:
        first = find_level(name, levels, normalize_text(config.reference), "reference")
        if is_ordinal and first != variable.reference:
            raise UserError(
                f'Column "{name}" is ordinal, so its `reference` is its lowest level.',
                "Say `type: category`, or set `reference` in the step.",
            )
        levels = {first: levels[first]} | levels
        values = values.reorder_categories(pd.Index(list(levels), dtype="str"))
    is_inferred = is_ordinal and not (config.levels or config.scores)
    success = None if is_inferred else find_default_success(levels)
    if config.success is not None:
        success = find_level(name, levels, normalize_text(config.success), "success")
    settled = replace(
        variable, levels=levels, scores=scores, success=success, is_scale_inferred=is_inferred
    )
    return settled, values


def _assign_scores(
    variable: Variable, config: ColumnConfig, value_labels: Mapping[str, str]
) -> dict[str, float]:
    """Return `config.scores`, or the levels' own numbers or codes, or else an empty mapping."""
    levels = list(variable.levels)
    if config.scores:
        if len(config.scores) != len(levels):
            raise UserError(
                f'Column "{variable.name}" has {len(levels)} levels '
                f"({format_quoted_list(levels)}), but {len(config.scores)} `scores`.",
                "List the `levels`, and give one score for each.",
            )
        return dict(zip(levels, config.scores, strict=True))
    if isinstance(config.levels, dict) and len(set(config.levels.values())) < len(config.levels):
        # A merged level has several codes.
        return {}
    codes = {normalize_text(label): code for code, label in value_labels.items()}
    for texts in (levels, [codes.get(level, level) for level in levels]):
        numbers = [number for text in texts if (number := parse_level_number(text)) is not None]
        # An ordinal whose levels are listed against their codes is scored in the listed order.
        is_in_order = variable.type != "ordinal" or numbers == sorted(numbers)
        if len(set(numbers)) == len(levels) and is_in_order:
            scores = (int(number) if number.is_integer() else number for number in numbers)
            return dict(zip(levels, scores, strict=True))
    return {}


def _match_levels(cells: Cells, labels: dict[str, str]) -> dict[str, str]:
    folded = {_normalize_level(level): level for level in reversed(labels)}
    level_by_text = {
        t: t if t in labels else folded.get(_normalize_level(t), "") for t in cells.texts
    }
    if unlisted := [text for text, level in level_by_text.items() if not level]:
        raise cells.build_error(
            unlisted,
            "which is not one of its levels",
            f"{suggest_name(unlisted[0], labels)}\nCorrect the cell, or list it under the "
            "column's `levels:` or `missing:` in the data set's config.",
        )
    return level_by_text


def _merge_spellings(cells: Cells, warnings: list[str]) -> dict[str, str]:
    """Spellings that differ only in case or a full stop are one level, spelt like the others."""
    spellings: dict[str, Counter[str]] = {}
    for text, count in zip(cells.texts, cells.counts, strict=True):
        spellings.setdefault(_normalize_level(text), Counter())[text] += int(count)
    initials = Counter(text[:1].isupper() for text in set(cells.texts))
    level_by_text: dict[str, str] = {}
    for folded, counts in spellings.items():
        plainest_first = sorted(counts, key=lambda text: (text.isupper(), len(text), text))
        level = max(plainest_first, key=lambda t: (initials[t[:1].isupper()], counts[t]))
        if re.fullmatch("-?[0-9]+", folded):
            level = folded
        elif len(counts) > 1:
            warnings.append(
                f'Column "{cells.name}": read {format_quoted_list(list(counts))} '
                f'as "{level}", since only '
                "case or punctuation differs. To keep them apart, list each under `levels:`."
            )
        level_by_text |= dict.fromkeys(counts, level)
    return level_by_text


def _order_levels(cells: Cells, levels: set[str], ordered: bool) -> list[str]:
    if ordered and (scale := find_known_order(sort_alphabetically(levels), min_count=1)):
        return scale
    if not ordered or all(re.match(r"-?[0-9]", level) for level in levels):
        return sort_alphabetically(levels)
    numbers = {parse_level_number(level): level for level in levels}
    if None not in numbers and len(numbers) == len(levels):
        return [numbers[number] for number in sorted(numbers, key=lambda n: n or 0)]
    raise UserError(
        f'Column "{cells.name}" is ordinal, but the order of '
        f"{format_quoted_list(sorted(levels))} is unknown.",
        "List them from lowest to highest under `levels:`.",
    )
