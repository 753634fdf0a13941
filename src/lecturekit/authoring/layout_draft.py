"""Drafts the keys that change a table's shape: `drop`, `frequency` and `pivot_longer`."""

import re
from typing import Any

from lecturekit.authoring.labels import normalize_name
from lecturekit.authoring.metadata_columns import list_export_columns
from lecturekit.authoring.yaml_writer import format_comment, format_entry
from lecturekit.spec.dataset import DatasetConfig
lazy from lecturekit.data.dataset import Dataset

_COUNT_NAME = re.compile(r"n|freq|frequency|counts?|tally|number|(?:number|no|count) of \w+")
_NUMBERED_NAME = re.compile(r"(\D*?)(\d+)")
_OCCASION_PREFIX = re.compile(r"(?:.*[ _.])?(?:t|time|week|day|month|year|wave|visit|trial)[ _.]?|")


def draft_layout(dataset: Dataset, config: DatasetConfig) -> tuple[dict[str, Any], list[str]]:
    """Return the settings that `dataset` calls for and `config` lacks, and their lines.

    A setting that the file makes possible, but not certain, is only a commented line.
    """
    settings: dict[str, Any] = {}
    lines: list[str] = []
    exported = [name for name in list_export_columns(dataset) if name != dataset.about.id]
    if not config.drop and 0 < len(exported) < len(dataset.columns):
        settings["drop"] = exported
        lines += format_comment("The survey platform added these. Remove a name to use its column.")
        lines += format_entry("drop", exported)
    if config.frequency or config.pivot_longer:
        return settings, lines
    if name := _find_count_column(dataset):
        comment = f'each row stands for as many cases as "{name}" says'
        if all(column.is_categorical for column in dataset.columns.values() if column.name != name):
            settings["frequency"] = name
            lines += format_comment(f"The table is tallied: {comment}. If not, remove this line.")
            lines += format_entry("frequency", name)
        else:
            lines += format_comment(f"If {comment}, uncomment this line.")
            lines += [f"# {line}" for line in format_entry("frequency", name)]
    elif names := _list_occasion_columns(dataset):
        lines += format_comment(
            "If these columns repeat one measurement, uncomment this to stack them in long format."
        )
        pivot = [*format_entry("columns", names, 2), "  names_to: occasion", "  values_to: value"]
        lines += [f"# {line}" for line in ["pivot_longer:", *pivot, "  paired: true"]]
    return settings, lines


def _find_count_column(dataset: Dataset) -> str | None:
    """Return the column of counts, if the other columns hold each combination of levels once."""
    frame = dataset.frame
    names = [name for name in dataset.columns if _COUNT_NAME.fullmatch(normalize_name(name))]
    if len(names) != 1 or dataset.column_errors or dataset.about.id or len(dataset.columns) < 2:
        return None
    name, others = names[0], frame.drop(columns=names)
    numbers = frame.select_dtypes("number")
    # "Number" may also be a row number.
    is_count = name in numbers and frame[name].tolist() != list(range(1, len(frame) + 1))
    if not is_count or not ((numbers >= 0) & (numbers % 1 == 0)).all(axis=None):
        return None
    is_tally = len(frame) < frame[name].sum() <= 1_000_000 and not others.duplicated().any()
    return name if is_tally else None


def _list_occasion_columns(dataset: Dataset) -> list[str]:
    """Return three or more columns such as `week1` and `week2`, or `2019` and `2020`."""
    groups: dict[str, list[str]] = {}
    for name, column in dataset.public_columns.items():
        match = _NUMBERED_NAME.fullmatch(name.lower())
        if match and _OCCASION_PREFIX.fullmatch(match[1]) and column.type in ("number", "ordinal"):
            groups.setdefault(match[1], []).append(name)
    return next((names for names in groups.values() if len(names) >= 3), [])
