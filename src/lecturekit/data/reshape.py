"""Reshapes a wide table to long, as tidyr's `pivot_longer` does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.data.body import is_value
from lecturekit.data.column_selection import match_selector, select_columns
from lecturekit.data.headers import split_label_and_unit
from lecturekit.data.limits import check_size
from lecturekit.data.summary_rows.labels import parse_label
from lecturekit.data.table import (
    RawColumn,
    Source,
    Table,
    format_quoted_list,
    make_stored_column,
    normalize_text,
)
from lecturekit.errors import UserError
from lecturekit.results.metadata import Variable
from lecturekit.spec.dataset import VALUE_PART, ColumnConfig, DatasetConfig, PivotConfig

_ID_NAMES = ("subject", "subject_id", "subject_number")
# For each new column of values, its wide columns by their levels of `names_to`.
type _Stacks = dict[str, dict[tuple[str, ...], RawColumn]]


def pivot_longer(
    table: Table, config: DatasetConfig, variables: Mapping[str, Variable]
) -> tuple[Table, DatasetConfig]:
    """Return `table` in long format, and the config that describes it.

    Args:
        table: The wide table.
        config: A config that has `pivot_longer`.
        variables: Those columns of `table` that could be typed, with the sensitive ones marked.

    Raises:
        UserError: `pivot_longer` does not fit the columns, or the long table is too large.
    """
    pivot = config.pivot_longer
    assert pivot is not None
    settings = {normalize_text(name): column for name, column in config.columns.items()}
    raw_columns = {column.name: column for column in table.columns}
    drop = [n for one in config.drop for n in match_selector(one, list(raw_columns)) or [one]]
    names = _select_wide_columns(list(raw_columns), pivot, [config.id, config.frequency, *drop])
    stacks = _split_names([raw_columns[name] for name in names], pivot)
    keys = list(dict.fromkeys(key for stack in stacks.values() for key in stack))
    carried = [column for column in table.columns if column.name not in names]
    key_names = [normalize_text(name) for name in pivot.names_to if name != VALUE_PART]
    taken = [*(column.name for column in carried), *key_names, *stacks]
    if duplicate := next((name for name in taken if taken.count(name) > 1), None):
        raise UserError(
            f'`pivot_longer` would give two columns the name "{duplicate}".',
            "Choose another for `names_to` or `values_to`.",
        )
    wide_count = len(table.columns[0].content)
    check_size(wide_count * len(keys), len(taken))
    rows, key_indices = np.divmod(np.arange(wide_count * len(keys)), len(keys))
    stacked = [
        _stack_columns(name, [stack.get(key) for key in keys], table.source, wide_count)
        for name, stack in stacks.items()
    ]
    positions = key_indices * wide_count + rows
    is_tally = normalize_text(config.frequency or "") in stacks
    is_paired = _resolve_pairing(pivot, has_other_columns=bool(carried), is_tally=is_tally)
    if not is_paired and not is_tally:
        # Independent groups differ in size, so the shorter columns end in empty cells.
        is_filled = np.any(
            [c.to_cells(table.source).mark_missing([""]).codes >= 0 for c in stacked], axis=0
        )
        rows, key_indices, positions = (
            indices[is_filled[positions]] for indices in (rows, key_indices, positions)
        )
    columns = [column.select_rows(rows) for column in carried]
    for column in carried:
        settings[column.name] = _inherit_config(column.name, [column], settings, variables)
    for index, name in enumerate(key_names):
        levels = [key[index] for key in keys]
        columns.append(make_stored_column(name, pd.Series(levels, dtype="str").iloc[key_indices]))
        labels = (
            _list_level_labels(levels, stacks, settings) if len(pivot.names_to) == 1 else levels
        )
        own = settings.get(name, ColumnConfig()) if name not in names else ColumnConfig()
        if not own.levels and own.type in (None, "category", "ordinal"):
            settings[name] = own.model_copy(
                update={"levels": dict(zip(levels, labels, strict=True))}
            )
    for column in stacked:
        sources = list(stacks[column.name].values())
        settings[column.name] = _inherit_config(column.name, sources, settings, variables)
        unit = settings[column.name].unit or _find_common_unit(column.name, sources, variables)
        columns.append(replace(column.select_rows(positions), unit=unit))
    id_name, warnings = config.id, list(table.warnings)
    if is_paired and not id_name:
        id_name = next((n for n in _ID_NAMES if n not in [*taken, *config.derive]), "_subject")
        columns.insert(0, make_stored_column(id_name, pd.Series(rows + 1)))
        warnings.append(
            f'Each row of the file is one subject, numbered in the column "{id_name}". If the '
            "columns of `pivot_longer` are independent groups, say `paired: false` there."
        )
    settings = {name: one for name, one in settings.items() if name in taken or name not in names}
    return (
        Table(columns, table.source.select_rows(rows), warnings),
        config.model_copy(update={"columns": settings, "id": id_name, "drop": drop}),
    )


def _select_wide_columns(
    available: list[str], pivot: PivotConfig, excluded: list[str | None]
) -> list[str]:
    # A pattern such as `quiz*` does not take the columns that have another use.
    reserved = {normalize_text(name or "") for name in excluded}
    names = [name for name in select_columns(pivot.columns, available) if name not in reserved]
    if len(names) < 2:
        raise UserError(
            f"`pivot_longer` needs two or more `columns`, but selects {len(names)}.",
            "Columns under `id`, `frequency` and `drop` are not selected.",
        )
    summaries = [name for name in names if _is_summary_name(name) and name not in pivot.columns]
    if len(summaries) == 1 and VALUE_PART not in pivot.names_to:
        raise UserError(
            f'`pivot_longer` selects "{summaries[0]}", which may summarise the other columns.',
            "List it under `drop` if it does, and otherwise by its full name in `columns`.",
        )
    return names


def _is_summary_name(name: str) -> bool:
    label = parse_label(name)
    return label is not None and label.statistic in ("sum", "mean") and label.strength != "partial"


def _resolve_pairing(pivot: PivotConfig, *, has_other_columns: bool, is_tally: bool) -> bool:
    if is_tally and pivot.paired:
        raise UserError(
            "`paired` cannot be true, since `frequency` says that the cells are counts."
        )
    if pivot.paired is None and not has_other_columns and not is_tally:
        raise UserError(
            "No column shows whether a row of the file is one subject.",
            "Under `pivot_longer`, say `paired: true` if it is, or `paired: false` if each column "
            "is an independent group.",
        )
    return pivot.paired is not False and not is_tally


def _split_names(columns: list[RawColumn], pivot: PivotConfig) -> _Stacks:
    stacks: _Stacks = {}
    part_count = len(pivot.names_to)
    for column in columns:
        name = column.name.removeprefix(pivot.names_prefix)
        # Extra separators belong to the name of the value, as in `heart_rate_before`.
        split = name.rsplit if pivot.names_to[0] == VALUE_PART else name.split
        parts = [part.strip() for part in split(pivot.names_sep or "_", part_count - 1)]
        if len(parts) < part_count or not all(parts):
            raise UserError(
                f'The name "{column.name}" does not give a text for each of `names_to`.',
                "Check `names_prefix`, and `names_sep`, which defaults to _.",
            )
        named = dict(zip(pivot.names_to, parts, strict=True))
        stack = stacks.setdefault(named.pop(VALUE_PART, normalize_text(pivot.values_to)), {})
        if (other := stack.setdefault(tuple(named.values()), column)) is not column:
            raise UserError(f'The columns "{other.name}" and "{column.name}" give the same level.')
    return stacks


def _stack_columns(
    name: str, columns: list[RawColumn | None], source: Source, row_count: int
) -> RawColumn:
    """Return `columns` end to end. None stands for a column of missing values."""
    present = [column for column in columns if column]
    value_labels: dict[str, str] = {}
    for column in present:
        if any(value_labels.setdefault(k, v) != v for k, v in column.value_labels.items()):
            raise UserError(
                f'The columns "{present[0].name}" and "{column.name}" have different value labels, '
                "so `pivot_longer` cannot stack them."
            )
    is_uniform = all(column.content.dtype == present[0].content.dtype for column in present)
    is_numeric = all(column.content.dtype.kind in "iuf" for column in present)

    def get_content(column: RawColumn) -> pd.Series[Any]:
        if is_uniform or is_numeric:
            return column.content
        cells = column.to_cells(source)
        return pd.Series(
            cells.expand_to_rows(np.array(list(cells.texts), dtype=object), None), dtype="str"
        )

    empty = get_content(present[0]).iloc[:0].reindex(range(row_count))
    content = pd.concat([get_content(c) if c else empty for c in columns], ignore_index=True)
    fault = next((column.fault for column in present if column.fault), None)
    return replace(
        present[0], name=name, label="", content=content, value_labels=value_labels, fault=fault
    )


def _list_level_labels(
    levels: list[str], stacks: _Stacks, settings: Mapping[str, ColumnConfig]
) -> list[str]:
    """Return the labels of the wide columns, unless two are equal, which would merge levels."""
    labels = [
        settings.get(column.name, ColumnConfig()).label
        or column.label
        or split_label_and_unit(level)[0]
        for stack in stacks.values()
        for (level,), column in stack.items()
    ]
    return labels if len(set(labels)) == len(levels) else levels


def _find_common_unit(
    name: str, columns: list[RawColumn], variables: Mapping[str, Variable]
) -> str:
    units = sorted({variables[c.name].unit.name for c in columns if c.name in variables} - {""})
    if len(units) > 1:
        raise UserError(
            f'The columns that make "{name}" have different units: {format_quoted_list(units)}.',
            f'Stack only columns of one quantity, or give "{name}" a `unit` under `columns`.',
        )
    return units[0] if units else ""


def _inherit_config(
    name: str,
    sources: list[RawColumn],
    settings: Mapping[str, ColumnConfig],
    variables: Mapping[str, Variable],
) -> ColumnConfig:
    """Return the config of the long column `name`, completed from those of its wide `sources`."""
    own = settings.get(name, ColumnConfig())
    inherited: dict[str, Any] = {}
    for key in sorted(set(ColumnConfig.model_fields) - own.model_fields_set - {"label", "unit"}):
        values = [getattr(settings.get(column.name, ColumnConfig()), key) for column in sources]
        if given := [value for value in values if value not in (None, "")]:
            inherited[key] = _merge_setting(name, key, given, is_complete=given == values)
    # Repeated in long format, names would look like groups.
    is_sensitive = any(variables[c.name].sensitive for c in sources if c.name in variables)
    if is_sensitive and not (own.type or own.levels):
        inherited |= {"type": "text", "levels": None}
    return own.model_copy(update=inherited)


def _merge_setting(name: str, key: str, values: list[Any], *, is_complete: bool) -> Any:
    is_equal = all(value == values[0] for value in values)
    if key == "missing" and not (is_equal and is_complete):
        # A number may be a code in one column and a measurement in another.
        if not any(map(is_value, markers := [text for value in values for text in value])):
            return markers
    elif key == "share":
        return is_complete or None
    elif is_equal:
        return values[0]
    elif key == "levels" and all(set(value) <= set(max(values, key=len)) for value in values):
        return max(values, key=len)
    raise UserError(
        f'The columns that make "{name}" differ in `{key}`.',
        f'Set `{key}` for "{name}" under `columns`.',
    )
