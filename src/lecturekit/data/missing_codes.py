"""Stops a column whose numbers may include an undeclared missing-value code, such as -99."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lecturekit.data.code_detection import find_missing_codes, is_code_like
from lecturekit.data.scales import parse_level_number
from lecturekit.data.table import Cells, RawColumn, Source, format_cell_text
from lecturekit.errors import UserError
from lecturekit.spec.dataset import ColumnConfig

_ZERO_LABEL = re.compile(
    r"^(?:none|no\b(?! (?:job|partner|spouse|data|info))|never|zero|nothing|nil|not at all|free"
    r"|(?:less than|under|<) ?(?:1|one|an?)\b)",
    re.IGNORECASE,
)
_NUMERALS = "zero one two three four five six seven eight nine ten eleven twelve"
_MAX_ANCHOR_COUNT = 12


def check_missing_codes(
    raw: RawColumn, typed_values: Any, source: Source, config: ColumnConfig
) -> None:
    """Raise if a numeric or ordinal column has a value that may be a missing-value code.

    Args:
        raw: The column before typing, with its header and value labels.
        typed_values: The column after typing.
        source: The file, for row numbers.
        config: The column's config. `missing: []` or `levels` disables the check.

    Raises:
        UserError: A value may be a code. The hint has the settings for either reading.
    """
    is_ordinal = isinstance(typed_values, pd.Categorical) and typed_values.ordered
    if config.missing == [] or config.levels or not (is_ordinal or typed_values.dtype.kind == "f"):
        return
    labels = parse_labelled_codes(raw.value_labels)
    values = _get_ordinal_codes(raw, typed_values, bool(labels)) if is_ordinal else typed_values
    suspects = find_missing_codes(values, f"{raw.name} {raw.label}")
    codes = [code for code in suspects if not _is_literal(code, labels.get(code, ""))]
    if labels and not is_ordinal:
        codes += find_labelled_codes(values[~np.isin(values, codes)], labels)
    if codes := sorted(set(codes).difference(config.not_missing)):
        raise _build_code_error(raw.to_cells(source), values, codes, labels, config)


def _get_ordinal_codes(raw: RawColumn, ordinal: pd.Categorical, is_labelled: bool) -> Any:
    """Return each row's code in the file, or else the number that starts its level."""
    if is_labelled:
        codes = pd.to_numeric(raw.content, errors="coerce")
        return codes.astype(float).mask(ordinal.isna()).to_numpy()
    return np.array([*map(parse_level_number, ordinal.categories), None], float)[ordinal.codes]


def parse_labelled_codes(value_labels: Mapping[str, str]) -> dict[float, str]:
    """Return the non-blank labels of the numeric codes in `value_labels`."""
    return {
        float(code): label
        for code, label in value_labels.items()
        if label.strip(".") and label != code and re.fullmatch(r"-?\d+(?:\.\d+)?", code)
    }


def find_labelled_codes(values: NDArray[np.float64], labels: Mapping[float, str]) -> list[float]:
    """Return the labelled `values` that may not be on the scale of the unlabelled ones."""
    is_labelled = np.isin(values, list(labels))
    unlabelled = values[~is_labelled & ~np.isnan(values)]
    if not len(unlabelled):
        return []
    low, high = unlabelled.min(), unlabelled.max()
    anchors = _find_anchors(labels, low, high)
    return [
        code
        for code in np.unique(values[is_labelled]).tolist()
        if not (code in anchors or _is_literal(code, labels[code]))
        and (abs(code) > 10 or code <= 0 or not low < code < high)
    ]


def _is_literal(code: float, label: str) -> bool:
    """Return whether `label` states the amount `code`, as "89 or older" or "None" for 0 does."""
    amounts = re.findall(r"\d+(?:\.\d+)?", label.replace(",", ""))
    amounts += [i for i, word in enumerate(_NUMERALS.split()) if word in label.lower().split()]
    is_stated = any(abs(float(amount) - code) <= 1 for amount in amounts) and code >= 0
    return is_stated or (code == 0 and bool(_ZERO_LABEL.search(label)))


def _find_anchors(labels: Mapping[float, str], low: float, high: float) -> list[float]:
    """Return the longest symmetric run of labelled codes that spans `low` to `high`."""
    codes = sorted(
        code
        for code in labels
        if not is_code_like(code) or 0 < code <= 9 or (-9 <= code < 0 and -code in labels)
    )[:_MAX_ANCHOR_COUNT]
    runs = [codes[start:end] for start in range(len(codes)) for end in range(len(codes), start, -1)]
    symmetric = [
        run
        for run in runs
        if run[0] <= low and high <= run[-1] and all(run[0] + run[-1] - c in run for c in run)
    ]
    return max(symmetric, key=len, default=[])


def _build_code_error(
    cells: Cells,
    values: NDArray[np.float64],
    codes: list[float],
    labels: Mapping[float, str],
    config: ColumnConfig,
) -> UserError:
    # `missing` matches cells as they are written, such as "$999" or "9 - Other".
    entries = [index for code in codes for index in np.unique(cells.codes[values == code]).tolist()]
    texts = list(dict.fromkeys(cells.texts[index] for index in entries))
    label = labels.get(values[np.isin(values, codes)][0])
    problem = "which may be a code for a missing value"
    if label:
        problem = f'which is labelled "{label}" and may not be an amount'
    if_real = "missing: []"
    if config.missing or config.not_missing:
        if_real = _format_setting("not_missing", map(format_cell_text, config.not_missing + codes))
    if_missing = _format_setting("missing", [*(config.missing or []), *texts])
    hint = (
        f"For this column in the data set's config, say `{if_missing}` to leave such rows out, "
        f"or `{if_real}` if the values are real."
    )
    return cells.build_error(
        texts, problem, hint + " For groups, say `type: category`." * bool(label)
    )


def _format_setting(key: str, texts: Iterable[str]) -> str:
    items = (
        text if re.fullmatch(r"[\w.-]*\w", text) else json.dumps(text, ensure_ascii=False)
        for text in texts
    )
    return f"{key}: [{', '.join(items)}]"
