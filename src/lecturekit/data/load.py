"""Loads a data set as its config describes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lecturekit.data.column_selection import select_columns
from lecturekit.data.column_settings import get_column_config, resolve_column_config
from lecturekit.data.column_types import TypeInferrer
from lecturekit.data.dataset import Columns, Dataset
from lecturekit.data.derive import derive_column
from lecturekit.data.frequency import expand_counts
from lecturekit.data.missing_codes import check_missing_codes
from lecturekit.data.privacy.classification import classify_columns
from lecturekit.data.quiz_scores import strip_score_maxima
from lecturekit.data.reshape import pivot_longer
from lecturekit.data.scale_completion import complete_scales
from lecturekit.data.sources import read_table
from lecturekit.data.summary_rows.removal import remove_summary_rows
from lecturekit.data.table import Source, Table, normalize_text
from lecturekit.errors import UserError, attach_error_location, build_unknown_name_error, raise_all
from lecturekit.results.metadata import DatasetMetadata
from lecturekit.results.words import capitalize_sentence, infer_plural
from lecturekit.spec.dataset import DatasetSpec
from lecturekit.spec.yaml_file import get_location


@dataclass(frozen=True)
class _TypedTable:
    columns: Columns
    values: dict[str, Any]
    warnings: list[str]


def load_dataset(spec: DatasetSpec) -> Dataset:
    """Return the data set of `spec`, typed and with its sensitive columns marked.

    Raises:
        UserError: If the file cannot be read, or does not match the config.
    """
    table, checksum = read_table(spec)
    strip_score_maxima(table, spec.config)
    typed = _type_columns(table, spec)
    # A summary row changes how its columns are typed, so they are typed again without it.
    if (observations := remove_summary_rows(table, typed.values, spec.config)) is not table:
        table, typed = observations, _type_columns(observations, spec)
    is_id_generated = not spec.config.id
    if spec.config.pivot_longer:
        table, spec = _reshape_table(table, typed, spec)
        typed = _type_columns(table, spec)
    _check_names(table, spec)
    if not typed.values:
        raise_all(list(typed.columns.column_errors.values()))
    typed.warnings.extend(complete_scales(typed.columns, typed.values))
    frame, source = pd.DataFrame(typed.values, copy=False), table.source
    if spec.config.frequency:
        frame, source = _expand_frame(frame, typed.columns, spec, source, is_id_generated)
    frame = _add_derived_columns(frame, typed.columns, spec, source)
    dataset = Dataset(_build_metadata(spec, frame, checksum), typed.columns, frame)
    dataset.warnings.extend(f"{source.location.file}: {warning}" for warning in typed.warnings)
    dataset.warnings.extend(
        f'{fault.location}: {fault.message} No step can use "{name}" until that is settled.'
        for name, fault in dataset.column_errors.items()
    )
    _mark_treatments(typed.columns, spec)
    if dataset.about.id:
        _check_id(typed.columns[dataset.about.id].name, frame, source)
    classify_columns(dataset, spec.config)
    return _drop_columns(dataset, spec, [column.name for column in table.columns])


def _type_columns(table: Table, spec: DatasetSpec) -> _TypedTable:
    columns, inferrer = Columns(), TypeInferrer(table.source, list(table.warnings))
    inputs = [(raw, resolve_column_config(spec.config, raw.name)) for raw in table.columns]
    values = {}
    for (raw, column_config), typed in zip(inputs, inferrer.type_columns(inputs), strict=True):
        with _defer_column_error(raw.name, columns, spec, table):
            if isinstance(typed, UserError):
                raise typed
            check_missing_codes(raw, typed.values, table.source, column_config)
            columns[raw.name], values[raw.name] = typed.variable, typed.values
    return _TypedTable(columns, values, inferrer.warnings)


def _reshape_table(
    table: Table, typed: _TypedTable, spec: DatasetSpec
) -> tuple[Table, DatasetSpec]:
    config = spec.config
    about = DatasetMetadata(spec.name, "", str(config.row), share=config.share)
    wide = Dataset(about, typed.columns, pd.DataFrame(typed.values, copy=False))
    # The rows of a table of counts are categories, not individuals.
    if not config.frequency:
        classify_columns(wide, config)
    warnings = [warning for warning in wide.warnings if "looks like identifiers" in warning]
    with attach_error_location(get_location(spec.raw, "pivot_longer")):
        table, config = pivot_longer(table, config, wide.columns)
    table.warnings += warnings
    return table, replace(spec, config=config)


def _expand_frame(
    frame: pd.DataFrame, columns: Columns, spec: DatasetSpec, source: Source, is_id_generated: bool
) -> tuple[pd.DataFrame, Source]:
    """Return one row for each case. The counts are removed, so that no step applies them again."""
    name = columns[normalize_text(str(spec.config.frequency))].name
    with attach_error_location(get_location(spec.raw, "frequency")):
        rows = expand_counts(frame, name, source)
        if len(columns) == 1:
            raise_all(list(columns.column_errors.values()))
            raise UserError(f'The data has no column but "{name}", so the counts describe nothing.')
    del columns[name]
    frame = frame.drop(columns=name).iloc[rows].reset_index(drop=True)
    if is_id_generated and (id_name := spec.config.id):
        # Each case of a wide row is a subject of its own.
        copy_numbers = pd.Series(np.arange(len(rows)) - np.searchsorted(rows, rows) + 1)
        frame[id_name] = frame[id_name].astype("str") + "-" + copy_numbers.astype("str")
    return frame, source.select_rows(rows)


def _drop_columns(dataset: Dataset, spec: DatasetSpec, file_names: list[str]) -> Dataset:
    """This is the last step, since `derive` and the privacy rules read dropped columns too."""
    config = spec.config
    frequency = normalize_text(config.frequency) if config.frequency else None
    with attach_error_location(get_location(spec.raw, "drop")):
        names = select_columns(config.drop, [*file_names, *map(normalize_text, config.derive)])
        for key, name in [("id", config.id), *(("treatment", one) for one in config.treatment)]:
            if name and normalize_text(name) in names:
                raise UserError(f'`drop` removes "{name}", which `{key}` needs.')
        for name in names:
            dataset.columns.pop(name, None)
            dataset.column_errors.pop(name, None)
        if not dataset.columns:
            raise UserError("`drop` leaves no readable column.")
    quoted = [text for name in names for text in (f'Column "{name}"', f'can use "{name}"')]
    return replace(
        dataset,
        frame=dataset.frame[list(dataset.columns)] if names else dataset.frame,
        warnings=[
            warning
            for warning in dataset.warnings
            # A derived column that waits for a dropped one still reports it.
            if not any(text in warning for text in quoted)
            or any(f'can use "{name}"' in warning for name in dataset.column_errors)
        ],
        dropped=frozenset(names),
        frequency=frequency,
    )


def _build_metadata(spec: DatasetSpec, frame: pd.DataFrame, checksum: str) -> DatasetMetadata:
    config = spec.config
    id_name = normalize_text(config.id) if config.id else None
    return DatasetMetadata(
        name=spec.name,
        title=str(config.title or capitalize_sentence(spec.name.replace("_", " "))),
        row=str(config.row),
        rows=str(config.rows or infer_plural(config.row)),
        population=str(config.population),
        design=config.design,
        credit=str(config.credit),
        share=config.share,
        n=len(frame),
        checksum=checksum,
        id=id_name,
        has_repeated_ids=id_name in frame and not frame[id_name].is_unique,
    )


def _mark_treatments(columns: Columns, spec: DatasetSpec) -> None:
    for name in map(normalize_text, spec.config.treatment):
        if name in columns:
            columns[name] = replace(columns[name], is_treatment=True)
        elif name not in columns.column_errors:
            with attach_error_location(get_location(spec.raw, "treatment")):
                raise build_unknown_name_error("column called", name, columns)


def _add_derived_columns(
    frame: pd.DataFrame, columns: Columns, spec: DatasetSpec, source: Source
) -> pd.DataFrame:
    for key, recipe in spec.config.derive.items():
        name = normalize_text(key)
        overrides = get_column_config(spec.config, name).model_dump(exclude_unset=True)
        try:
            with attach_error_location(get_location(spec.raw, "derive", key)):
                typed = derive_column(
                    name, recipe.model_copy(update=overrides), columns, frame, source
                )
        except UserError as error:
            # The error of an unreadable input is deferred; the formula's own error is raised.
            if all(error.message != fault.message for fault in columns.column_errors.values()):
                raise
            columns.column_errors[name] = error
        else:
            columns[name] = typed.variable
            frame = pd.concat([frame, pd.Series(typed.values, name=name)], axis=1)
    return frame


@contextmanager
def _defer_column_error(
    name: str, columns: Columns, spec: DatasetSpec, table: Table
) -> Iterator[None]:
    """Store a column's error, to raise in the first step that uses the column."""
    try:
        yield
    except UserError as error:
        location = (
            error.location or get_location(spec.raw, "columns", name) or table.source.location
        )
        columns.column_errors[name] = UserError(error.message, error.hint, location)


def _check_names(table: Table, spec: DatasetSpec) -> None:
    config, in_file = spec.config, [column.name for column in table.columns]
    names = in_file + [normalize_text(name) for name in config.derive]
    errors = [
        build_unknown_name_error("column", name, names, get_location(spec.raw, "columns", name))
        for name in config.columns
        if normalize_text(name) not in names
    ]
    if config.id and normalize_text(config.id) not in names:
        errors.append(
            build_unknown_name_error("column", config.id, names, get_location(spec.raw, "id"))
        )
    if config.frequency and normalize_text(config.frequency) not in in_file:
        location = get_location(spec.raw, "frequency")
        errors.append(build_unknown_name_error("column", config.frequency, in_file, location))
    errors += [
        UserError(
            f'The data already has a column "{name}".',
            "Give the derived column another name.",
            get_location(spec.raw, "derive", name),
        )
        for name in config.derive
        if normalize_text(name) in in_file
    ]
    raise_all(errors)


def _check_id(name: str, frame: pd.DataFrame, source: Source) -> None:
    if len(rows := np.flatnonzero(frame[name].isna()).tolist()):
        raise source.build_error(
            rows[0],
            f'Row {source.get_row_number(rows[0])} has no value in the `id` column "{name}".',
            "Fill it in" + ("." if source.lines is None else ", or say `skip_rows:`."),
        )
