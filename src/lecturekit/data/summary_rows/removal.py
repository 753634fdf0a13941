"""Removes summary rows from a table, and reports them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lecturekit.data.summary_rows.candidates import MAX_BLOCK_SIZE, MAX_SEARCHED_ROWS, TableView
from lecturekit.data.summary_rows.detection import Finding, find_summary_rows
from lecturekit.data.summary_rows.labels import parse_label
from lecturekit.data.table import RawColumn, Table, format_cell_text, format_list, normalize_text
from lecturekit.errors import UserError
from lecturekit.spec.dataset import DatasetConfig

_MAX_LISTED_ROWS = 6


def remove_summary_rows(
    table: Table, typed_values: Mapping[str, Any], config: DatasetConfig
) -> Table:
    """Return `table` without its summary rows, or `table` itself if it has none.

    Args:
        table: The table. From a file that stores types, only labelled exact totals are removed.
        typed_values: The values of those columns that could be typed.
        config: The data set's config.

    Raises:
        UserError: A row could be either a summary or an observation.
    """
    lines, row_count = table.source.lines, len(table.columns[0].content)
    is_stored = lines is None
    lines = np.arange(1, row_count + 1) if lines is None else lines
    if is_stored and (not config.file or row_count > MAX_SEARCHED_ROWS):
        return table
    if config.keep_rows == "all" or row_count < 3:
        return table
    view = TableView(len(lines), separated_rows=_find_separated_rows(lines, config))
    has_decimal_comma = (config.decimal or ("comma" * (table.source.separator == ";"))) == "comma"
    for column in table.columns:
        values = typed_values.get(column.name)
        series = (
            _read_categories(column, table) if values is None else pd.Series(values, copy=False)
        )
        view.add_column(column.name, series, has_decimal_comma=has_decimal_comma)
    is_kept = np.isin(lines, [*config.keep_rows, config.last_row or 0])
    for name, settings in config.columns.items():
        # A label that is listed under `levels` is declared to be data.
        labels = [level for level in settings.levels or [] if parse_label(level)]
        if labels and normalize_text(name) in view.texts:
            is_kept |= view.texts[normalize_text(name)].isin(labels).to_numpy()
    findings = find_summary_rows(view, set(np.flatnonzero(is_kept).tolist()))
    if is_stored:
        findings = [finding for finding in findings if _is_labelled_total(finding)]
    if ambiguous := [finding for finding in findings if not finding.is_certain]:
        raise _build_ambiguity_error(ambiguous, view, table, config)
    if not findings:
        return table
    listed = format_list(findings, lambda one: _format_row(one, view, table), _MAX_LISTED_ROWS)
    warning = (
        f"Skipped row {listed}, which is not an observation."
        if len(findings) == 1
        else f"Skipped rows {listed}, which are not observations."
    )
    rows = np.delete(np.arange(len(lines)), [finding.row for finding in findings])
    return Table(
        [column.select_rows(rows) for column in table.columns],
        table.source.select_rows(rows),
        [*table.warnings, f"{warning} `keep_rows:` overrides this."],
    )


def _is_labelled_total(finding: Finding) -> bool:
    match = finding.match
    is_sum = match is not None and match.statistic == "sum" and match.column_count > 0
    return finding.is_certain and is_sum and bool(finding.label_column)


def _find_separated_rows(lines: NDArray[np.int64], config: DatasetConfig) -> range:
    tail = lines[-MAX_BLOCK_SIZE - 1 :]
    gaps = np.flatnonzero((np.diff(tail) > 1) & ~np.isin(tail[:-1] + 1, config.skip_rows))
    count = len(tail) - 1 - int(gaps[0]) if len(gaps) == 1 else 0
    return range(len(lines) - count, len(lines)) if 3 * count < len(lines) else range(0)


def _read_categories(column: RawColumn, table: Table) -> pd.Series[Any]:
    cells = column.to_cells(table.source).mark_missing([""])
    codes, texts = pd.factorize(np.array(list(cells.texts), dtype=object))
    return pd.Series(pd.Categorical.from_codes(cells.expand_to_rows(codes, -1), pd.Index(texts)))


def _format_row(finding: Finding, view: TableView, table: Table) -> str:
    """Return the row's number in the file, with its label or the statistic that it matches."""
    line, column = (
        table.source.get_row_number(finding.row),
        finding.label_column or next(iter(view.texts), ""),
    )
    if column and (text := view.get_text(column, finding.row)):
        return f'{line} ("{text}")'
    return f"{line} (the {finding.match.statistic} of other rows)" if finding.match else str(line)


def _build_ambiguity_error(
    findings: list[Finding], view: TableView, table: Table, config: DatasetConfig
) -> UserError:
    row, match = findings[0].row, findings[0].match
    message = (
        f"Row {_format_row(replace(findings[0], match=None), view, table)} could be an "
        "observation, or a summary such as a total, an average or the maximum marks."
    )
    filled = [name for name, values in view.numbers.items() if not np.isnan(values[row])]
    if name := match.column if match else next(iter(filled), ""):
        message += f' Its "{name}" is {format_cell_text(float(view.numbers[name][row]))}'
        if match:
            expected = match.expected
            rounded = round(expected, 2) if abs(expected) >= 10 else float(f"{expected:.4g}")
            message += (
                f", and the {match.statistic} of {len(match.reference):,} other rows is "
                f"{format_cell_text(rounded)}"
            )
        message += "."
    lines = [table.source.get_row_number(finding.row) for finding in findings]
    if len(lines) > 1:
        message += f" The same holds for {len(lines) - 1:,} more."
    skipped, kept = (sorted({*given, *lines}) for given in (config.skip_rows, config.keep_rows))
    return table.source.build_error(
        row,
        message,
        f"In the data set's config, say `skip_rows: {skipped}` for a summary, or "
        f"`keep_rows: {kept if len(kept) <= _MAX_LISTED_ROWS else 'all'}` for an observation.",
    )
