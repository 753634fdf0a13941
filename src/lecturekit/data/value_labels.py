"""Applies a file's own factor levels and value labels, where the config is silent."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from lecturekit.data.code_detection import is_code_like
from lecturekit.data.missing import NO_ANSWER, format_missing_warning
from lecturekit.data.missing_codes import find_labelled_codes, parse_labelled_codes
from lecturekit.data.scales import NEUTRAL_RANK, find_family, find_known_order, sort_alphabetically
from lecturekit.data.table import Cells, RawColumn, format_quoted_list
from lecturekit.data.texts import Texts
from lecturekit.spec.dataset import ColumnConfig

# The midpoint of a scale when it is inside the scale, and otherwise a non-response.
_UNDECIDED = re.compile(r"(?i)no opinion|^(?:not sure|unsure|undecided|uncertain)$")


def name_levels(labels: Mapping[str, str]) -> dict[str, str]:
    """Return a distinct level name for each code in `labels`.

    A blank or placeholder label gives the code itself, and a repeated one "label (code)".
    """
    counts = Counter(labels.values())
    names = {}
    for code, label in labels.items():
        if counts[label] == 1 and label.strip("."):
            names[code] = label
        else:
            names[code] = f"{label} ({code})" if re.search(r"\w", label) else code
    return names


def apply_value_labels(
    raw: RawColumn, cells: Cells, config: ColumnConfig, warnings: list[str]
) -> tuple[Cells, ColumnConfig]:
    """Return `cells` without non-responses, and with the file's labels as the levels of `config`.

    The cells keep their codes if `config` lists the codes, or if they are measurements.
    """
    if not (labels := raw.value_labels):
        return cells, config
    listed, missing = set(config.levels or []), config.missing or []
    dropped = {code for code, label in labels.items() if code in missing or label in missing}
    names = name_levels(labels)
    dropped |= {code for code, name in names.items() if name in missing}
    non_responses = [
        code
        for code in _list_non_responses(labels)
        if code not in dropped and not listed & {code, names[code]}
    ]
    answers = {c: name for c, name in names.items() if c not in dropped and c not in non_responses}
    unlabelled = [text for text in cells.texts if text not in labels]
    is_worded = [name != code for code, name in answers.items()]
    # A rating such as 0 = "No trust", 1, ..., 10 = "Complete trust".
    has_anchors = len(is_worded) > 4 and is_worded[0] and is_worded[-1] and sum(is_worded) <= 3
    as_numbers = config.type == "number" or bool(
        unlabelled
        and not (config.type or listed or _is_grouping(answers, list(cells.texts), unlabelled))
    )
    kind = config.type or ("ordinal" if (raw.ordered or has_anchors) and not as_numbers else None)
    is_scale = kind == "ordinal" or (kind is None and find_known_order(answers.values()))
    # "Refused" can be a category, but it is neither an amount nor a point of a scale.
    if config.missing != [] and (as_numbers or is_scale or listed):
        dropped.update(non_responses)
        if codes := [text for text in cells.texts if text in non_responses]:
            note = f" The file's label is {format_quoted_list([labels[code] for code in codes])}."
            warnings.append(format_missing_warning(cells, codes) + note)
    cells = cells.mark_missing(dropped)
    if as_numbers or (listed - set(names.values())) & labels.keys():
        return cells, config
    if kind == "ordinal":
        dropped |= _find_unused_codes(names, set(cells.texts))
    order = sort_alphabetically([*labels, *unlabelled]) if unlabelled else labels
    kept = [code for code in dict.fromkeys(order) if code and code not in dropped]
    # A label can also be the text of a code that has none.
    names = name_levels({code: names.get(code, code) for code in kept})
    if kind in (None, "category", "ordinal") and not listed:
        config = config.model_copy(update={"levels": list(names.values())})
    texts = Texts(names[text] for text in cells.texts)
    return replace(cells, texts=texts), config.model_copy(update={"type": kind})


def remove_non_responses(cells: Cells, warnings: list[str]) -> Cells:
    """Return the points of a rating scale in `cells`, without texts such as "9 - Refused"."""
    texts = sorted({t for t in cells.texts if NO_ANSWER.search(t) and not _UNDECIDED.search(t)})
    if texts:
        warnings.append(f"{format_missing_warning(cells, texts)} `missing: []` overrides this.")
    return cells.mark_missing(texts)


def _list_non_responses(labels: Mapping[str, str]) -> list[str]:
    answers = [
        code
        for code, label in labels.items()
        if not (NO_ANSWER.search(label) or _UNDECIDED.search(label))
    ]
    off_scale = _list_off_scale_codes({code: labels[code] for code in answers})
    answers = [code for code in answers if code not in off_scale]
    order = list(labels)
    inside = set(order[order.index(answers[0]) : order.index(answers[-1])] if answers else [])
    return [
        code
        for code, label in labels.items()
        if code in off_scale
        or (code not in inside if _UNDECIDED.search(label) else NO_ANSWER.search(label))
    ]


def _list_off_scale_codes(labels: Mapping[str, str]) -> list[str]:
    """Return the codes such as 6 = "Did not attend" on one side of a symmetric bipolar scale."""
    codes = list(labels)
    for count in (1, 2):
        for scale, others in ((codes[:-count], codes[-count:]), (codes[count:], codes[:count])):
            family = find_family([labels[code] for code in scale]) if len(scale) > 3 else None
            if family and family.is_bipolar:
                ranks = [family.find_rank(labels[code]) or 0 for code in scale]
                is_symmetric = ranks == [2 * NEUTRAL_RANK - rank for rank in reversed(ranks)]
                if is_symmetric and all(family.find_rank(labels[c]) is None for c in others):
                    return others
    return []


def _is_grouping(answers: Mapping[str, str], texts: list[str], unlabelled: list[str]) -> bool:
    """Return whether the codes `texts` name groups, of which a few lack a label."""
    if len(answers.keys() & texts) <= len(unlabelled):
        return False
    codes = pd.to_numeric([t for t in texts if t in answers] + unlabelled, errors="coerce")
    values = np.asarray(codes, dtype=float)
    if any(abs(value) > 8 and is_code_like(value) for value in values[-len(unlabelled) :]):
        return False
    found = find_labelled_codes(values, parse_labelled_codes(answers))
    return any(0 < code <= 6 for code in found)


def _find_unused_codes(names: Mapping[str, str], texts: Collection[str]) -> set[str]:
    """Return the codes such as 97 that no row has, which would lengthen a scale."""
    codes = {code for code in names if re.fullmatch(r"-?\d{2,}", code) and code not in texts}
    return {code for code in codes if is_code_like(int(code))}
