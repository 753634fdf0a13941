"""Decides what each column holds, and describes it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lecturekit.data.categories import read_categories, resolve_levels
from lecturekit.data.dates import could_be_dates, is_date, read_dates
from lecturekit.data.headers import (
    get_singular_unit,
    is_date_name,
    is_year_name,
    split_label_and_unit,
)
from lecturekit.data.limits import MAX_LEVELS
from lecturekit.data.missing import (
    format_missing_warning,
    list_markers,
    list_missing_categories,
)
from lecturekit.data.numbers import (
    AmbiguousDecimalError,
    has_trailing_negatives,
    is_number,
    read_numbers,
)
from lecturekit.data.parallel import map_in_threads
from lecturekit.data.scales import find_known_order, is_numbered_scale
from lecturekit.data.summary_rows.labels import TOTAL_LABEL
from lecturekit.data.table import (
    Cells,
    RawColumn,
    Source,
    format_cell_text,
    format_quoted_list,
    normalize_text,
)
from lecturekit.data.texts import Texts
from lecturekit.data.value_labels import apply_value_labels, name_levels, remove_non_responses
from lecturekit.errors import UserError
from lecturekit.results.metadata import ColumnType, Variable
from lecturekit.results.numbers import Unit
from lecturekit.spec.dataset import ColumnConfig, DecimalMark

_SAMPLE_SIZE = 2000
_FEW_LEVELS = 20
_YEARS = np.arange(1000, 2300)
# Leading zeros, or more digits than a float holds.
_CODE = re.compile(r"0[0-9]+|[0-9]{17,}")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class TypedColumn:
    """A column's metadata and typed values."""

    variable: Variable
    values: Any


@dataclass
class TypeInferrer:
    """Types the columns of one file. Its plain numbers show how to read the other columns."""

    source: Source
    warnings: list[str] = field(default_factory=list)
    decimal_marks: set[DecimalMark] = field(default_factory=set)
    markers: set[str] = field(default_factory=set)

    def type_column(self, raw: RawColumn, config: ColumnConfig) -> TypedColumn:
        """Return `raw` typed, without evidence from the file's other columns."""
        return self._start_column(raw, config)()

    def type_columns(
        self, columns: Sequence[tuple[RawColumn, ColumnConfig]]
    ) -> list[TypedColumn | UserError]:
        """Return each of a file's `columns` typed, or else its error."""
        # The threads share the evidence, but not the warnings, whose order must not vary.
        inferrers = [replace(self, warnings=[]) for _ in columns]
        pairs = zip(inferrers, columns, strict=True)
        starts = [partial(inferrer._start_column, *column) for inferrer, column in pairs]
        row_count = max((len(raw.content) for raw, _ in columns), default=0)
        finishes = map_in_threads(_call_or_get_error, starts, row_count)
        results = map_in_threads(_call_or_get_error, finishes, row_count)
        self.warnings += [warning for inferrer in inferrers for warning in inferrer.warnings]
        return results

    def _start_column(self, raw: RawColumn, config: ColumnConfig) -> Callable[[], TypedColumn]:
        """Collect the column's evidence. Call the result once every column has been started."""
        if raw.fault:
            raise raw.fault
        if (values := _get_native_numbers(raw, config)) is not None:
            return partial(self._build_number_column, raw, config, values, "")
        cells = raw.to_cells(self.source)
        cells = cells.mark_missing([""] * ("" in cells.texts))
        has_blanks = bool((cells.codes < 0).any())
        cells = cells.mark_missing(_list_marker_spellings(config.missing or [], cells))
        cells, config = apply_value_labels(raw, cells, config, self.warnings)
        markers = list_markers(cells)
        unmarked = cells.mark_missing(markers)
        column_type = config.type or (
            "category" if config.levels else self._infer_type(unmarked, markers)
        )
        if column_type not in ("number", "date"):
            return partial(self._read_strings, raw, config, cells, column_type, has_blanks)
        if markers:
            self.markers.update(markers)
            self.warnings.append(format_missing_warning(cells, markers))
        if column_type == "date":
            dates = read_dates(unmarked, config.date_order)
            return partial(TypedColumn, _build_variable(raw, config, column_type), dates)
        try:
            typed = self._read_numbers(raw, config, unmarked, config.decimal)
        except AmbiguousDecimalError as error:
            ambiguity = error
            return lambda: self._read_numbers(
                raw, config, unmarked, self._resolve_decimal_mark(ambiguity)
            )
        return lambda: typed

    def _resolve_decimal_mark(self, ambiguity: AmbiguousDecimalError) -> DecimalMark:
        """The other columns' mark, or the usual one. If they differ, raise `ambiguity`."""
        marks = self.decimal_marks
        # Semicolons only hint at decimal commas, so evidence from a column overrides them.
        if ambiguity.usual and not (marks and self.source.separator == ";"):
            marks = {ambiguity.usual} if ambiguity.usual in marks else marks | {ambiguity.usual}
        if len(marks) != 1:
            raise ambiguity
        return next(iter(marks))

    def _infer_type(self, cells: Cells, markers: list[str]) -> ColumnType | None:
        """None means category or text, according to the number of distinct values."""
        if not cells.texts:
            return "number" if len(markers) <= 1 else None
        if is_date_name(cells.name) and could_be_dates(cells.texts):
            self.warnings.append(
                f'Column "{cells.name}": read numbers such as {cells.texts[0]} as dates. '
                "Say `type: number` if they are not."
            )
            return "date"
        if cells.texts.count_distinct(_FEW_LEVELS) < _FEW_LEVELS and is_numbered_scale(
            set(cells.texts)
        ):
            return "ordinal"
        step = -(-len(cells.texts) // _SAMPLE_SIZE)
        sample = cells.texts[np.arange(0, len(cells.texts), step)] if step > 1 else cells.texts
        suffix = "-" * has_trailing_negatives(sample)
        if _is_majority_valid(cells, sample, step, lambda t: is_number(t.removesuffix(suffix))):
            patterns, _ = cells.texts.folded.patterns
            if re.search("[.,]", "".join(patterns)) or not any(map(_CODE.fullmatch, patterns)):
                return "number"
            code = cells.texts[cells.texts.folded.test_patterns(_CODE.fullmatch)][0]
            self.warnings.append(
                f'Column "{cells.name}" holds codes such as {code}, so it was not read '
                "as numbers. Give it a `type:` to confirm or change that."
            )
            return None
        return "date" if _is_majority_valid(cells, sample, step, is_date) else None

    def _read_numbers(
        self, raw: RawColumn, config: ColumnConfig, cells: Cells, decimal: DecimalMark | None
    ) -> TypedColumn:
        if raw.content.dtype.kind in "iuf":
            decimal = "point"
        numbers = read_numbers(cells, decimal)
        if numbers.decimal:
            self.decimal_marks.add(numbers.decimal)
        if config.missing and not numbers.unit:
            numbers.values[np.isin(numbers.values, _list_missing_codes(config.missing))] = np.nan
        return self._build_number_column(raw, config, numbers.values, numbers.unit)

    def _build_number_column(
        self, raw: RawColumn, config: ColumnConfig, values: Any, written_unit: str
    ) -> TypedColumn:
        label, unit = split_label_and_unit(raw.label or raw.name)
        unit = unit or raw.unit
        # A cell that showed 12% may have been saved as 0.12.
        if unit == "%" and not written_unit and not (abs(values) > 1).any() and config.unit is None:
            unit = ""
            self.warnings.append(
                f'Column "{raw.name}" is headed as a percentage, but no value is above 1, so it '
                "has no unit. Say `unit: '%'` if 0.5 means half of one per cent."
            )
        unit = str((written_unit or unit) if config.unit is None else config.unit)
        is_year = config.year
        if is_year is None:
            is_year = is_year_name(raw.name, config.label or label) and not unit
            is_year = is_year and bool(np.isin(values[~np.isnan(values)], _YEARS).all())
        variable = replace(
            _build_variable(raw, config, "number"),
            label=str(config.label or label),
            unit=Unit(unit, str(config.unit_one) or get_singular_unit(unit), grouped=not is_year),
        )
        return TypedColumn(variable, values)

    def _read_strings(
        self,
        raw: RawColumn,
        config: ColumnConfig,
        cells: Cells,
        column_type: ColumnType | None,
        has_blanks: bool,
    ) -> TypedColumn:
        if config.missing is None:
            cells = self._remove_markers(cells, config, has_blanks)
        if column_type == "ordinal" and not config.levels and config.missing != []:
            cells = remove_non_responses(cells, self.warnings)
        if column_type is None:
            row_count = np.count_nonzero(cells.codes >= 0)
            max_count = min(MAX_LEVELS, max(_FEW_LEVELS, int(row_count) // 2))
            column_type = (
                "text" if cells.texts.count_distinct(max_count + 1) > max_count else "category"
            )
        if column_type == "text":
            values = cells.texts.array.take(pa.array(cells.codes, mask=cells.codes < 0))
            return TypedColumn(
                _build_variable(raw, config, column_type), pd.array(values, dtype="str")
            )
        categories, levels = read_categories(
            cells, config.levels, column_type == "ordinal", self.warnings
        )
        if not config.levels and (totals := list(filter(TOTAL_LABEL.fullmatch, levels))):
            self.warnings.append(
                f'Column "{raw.name}" has rows marked {format_quoted_list(totals)}. '
                "If they add up other rows, leave them out with `skip_rows:` or a step's `where`."
            )
        scale = None if config.type or config.levels else find_known_order(levels)
        if scale and scale != list(levels):
            self.warnings.append(
                f'Column "{raw.name}" looks like a scale ({" < ".join(scale)}), but is in '
                "alphabetical order. Say `type: ordinal` to use the scale's order."
            )
        variable = replace(_build_variable(raw, config, column_type), levels=levels)
        return TypedColumn(
            *resolve_levels(variable, categories, config, name_levels(raw.value_labels))
        )

    def _remove_markers(self, cells: Cells, config: ColumnConfig, has_blanks: bool) -> Cells:
        if config.levels:
            missing = [text for text in list_markers(cells) if text not in config.levels]
        else:
            missing = list_missing_categories(cells, self.markers, has_blanks)
            candidates = [*list_markers(cells), *["None"] * ("None" in cells.texts)]
            if kept := [text for text in candidates if text not in missing]:
                self.warnings.append(
                    f'Column "{cells.name}": kept {format_quoted_list(kept)} as a category '
                    f"({cells.count_rows(kept):,} of the cells). List what is not under `missing:`."
                )
        if missing:
            hint = " To keep it as a category, say `missing: []`." * (not config.levels)
            self.warnings.append(format_missing_warning(cells, missing) + hint)
        return cells.mark_missing(missing)


def _call_or_get_error[T](function: Callable[[], T] | UserError) -> T | UserError:
    try:
        return function if isinstance(function, UserError) else function()
    except UserError as error:
        return error


def _build_variable(raw: RawColumn, config: ColumnConfig, column_type: ColumnType) -> Variable:
    return Variable(raw.name, str(config.label or raw.label or raw.name), column_type)


def _get_native_numbers(raw: RawColumn, config: ColumnConfig) -> Any:
    """The values, if the file stores them as numbers and `config` does not need their text."""
    content = raw.content
    if config.type not in (None, "number") or config.levels or config.missing or raw.value_labels:
        return None
    if content.dtype.kind not in "iuf":
        return None
    values = content.to_numpy("float64", na_value=np.nan)
    is_inexact = content.dtype.kind != "f" and (abs(values) > 2**53).any()
    return None if is_inexact or np.isinf(values).any() else values


def _list_missing_codes(markers: list[str]) -> list[float]:
    return [float(marker) for marker in markers if _PLAIN_NUMBER.fullmatch(marker)]


def _list_marker_spellings(markers: list[str], cells: Cells) -> list[str]:
    """`missing: [-99]` also covers -99.0, but not yet -99,000, whose mark may be for thousands."""
    markers = [normalize_text(marker) for marker in markers]
    if codes := [re.escape(format_cell_text(code)) for code in _list_missing_codes(markers)]:
        is_code = cells.texts.search(f"^(?:{'|'.join(codes)})(?:[.,](?:00?|0{{4,}}))?$")
        markers += cells.texts[is_code].array.unique().to_pylist()
    return markers


def _is_majority_valid(
    cells: Cells, sample: Texts, step: int, predicate: Callable[[str], bool]
) -> bool:
    """Whether the invalid cells are typing errors. `sample` is every `step`th text of `cells`."""
    if (is_valid := sample.test_patterns(predicate)).all() or not is_valid.any():
        return bool(is_valid[0])
    counts, invalid_count = cells.counts[::step], len(set(sample[~is_valid]))
    if invalid_count <= 2 and is_valid.sum() >= 5:
        return True
    min_share = 0.5 if invalid_count <= _FEW_LEVELS else 0.9
    return bool(counts[is_valid].sum() >= min_share * counts.sum())
