"""The files of build/results/NAME/."""

import csv
import io

from lecturekit.results.analysis import Results, convert_to_json
from lecturekit.results.spreadsheet import escape_formula
from lecturekit.results.step import Cell, Table


def build_result_files(results: Results) -> dict[str, bytes]:
    """Return the JSON, CSV and SVG files of `results`, by relative path."""
    files = {"results.json": results.to_json().encode()}
    for name, source in results.sources.items():
        files[f"data/{name}.csv"] = source.csv
    for step, result in results.steps.items():
        for name, table in result.tables.items():
            files[f"tables/{step}-{name}.csv"] = format_table_csv(table)
        for name, figure in result.figures.items():
            files[f"figures/{step}-{name}.svg"] = figure.svg
    return files


def format_table_csv(table: Table) -> bytes:
    """Return `table` as CSV. The byte order mark makes Excel read it as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    if table.rows:
        writer.writerow(map(_escape_cell, table.rows[0]))
    writer.writerows(map(_escape_cell, convert_to_json(row).values()) for row in table.rows)
    return text.getvalue().encode("utf-8-sig")


def _escape_cell(cell: Cell) -> Cell:
    return escape_formula(cell) if isinstance(cell, str) else cell
