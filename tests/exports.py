"""Builds the text files and workbooks that the tests of headers and summary rows read."""

import csv
import io

import numpy as np
import openpyxl

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Esi", "Finn", "Gus", "Hana", "Ivo", "Jo", "Kai", "Lena"]
GROUPS = ["A"] * 4 + ["B"] * 4 + ["C"] * 4
QUIZ = [5, 8, 6, 9, 7, 4, 8, 6, 9, 3, 7, 7]
EXAM = [55.4, 87.9, 75.2, 73.0, 79.1, 51.5, 66.3, 80.5, 91.2, 47.1, 62.8, 70.6]
STUDENTS = [list(row) for row in zip(NAMES, GROUPS, QUIZ, EXAM, strict=True)]


def format_csv(rows, separator=","):
    """Return `rows` as text. With semicolons, floats have decimal commas."""
    mark = "," if separator == ";" else "."
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(
        [str(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        for row in rows
    )
    return output.getvalue()


def format_workbook(rows, merged_ranges=()):
    """Return `rows` as the bytes of an .xlsx file."""
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    for cell_range in merged_ranges:
        book.active.merge_cells(cell_range)
    book.save(output)
    return output.getvalue()


def read_export(read, rows, file_format="csv", config=""):
    """Load `rows` with the `read` fixture, saved as `csv`, `semicolon` or `xlsx`."""
    if file_format == "xlsx":
        return read(format_workbook(rows), config, "d.xlsx")
    return read(format_csv(rows, ";" if file_format == "semicolon" else ","), config)


def summarize_scores(function, decimal_count=2, rows=STUDENTS):
    """Return the rounded `function` of the quiz and the exam scores in `rows`."""
    columns = np.array([row[2:] for row in rows]).T
    return [round(float(function(column)), decimal_count) for column in columns]
