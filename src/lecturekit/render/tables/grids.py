"""Writes a table's cells in the language of each format.

Quarto passes every cell of a Markdown table through each of its filters, which costs a fifth of a
render. Cells are plain text, so they are written in the final language at once.
"""

import html
import json
import re
from collections.abc import Callable

from lecturekit.render.tables import layout
from lecturekit.results.step import Table
from lecturekit.templates.escaping import collapse_whitespace


def _list_rows(table: Table) -> list[list[tuple[str, bool, float]]]:
    """Return each cell's text, whether it is a number, and the ems that align its decimal point."""
    columns = []
    for index, numeric in enumerate(table.numeric):
        cells = [collapse_whitespace(row[index]) for row in table.cells]
        paddings = layout.compute_padding(cells) if numeric else [0.0] * len(cells)
        columns.append(
            [(cell, numeric, padding) for cell, padding in zip(cells, paddings, strict=True)]
        )
    heading = [
        (collapse_whitespace(h), n, 0.0) for h, n in zip(table.headings, table.numeric, strict=True)
    ]
    return [heading, *map(list, zip(*columns, strict=True))]


def write_markdown(table: Table, escape: Callable[[str], str]) -> str:
    """Return a pipe table, with each cell passed through `escape`."""
    rows = [[escape(text) for text, _, _ in row] for row in _list_rows(table)]
    rows.insert(1, ["--:" if numeric else ":--" for numeric in table.numeric])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def write_html(table: Table) -> str:
    """Return a table element in a container that scrolls."""

    def write_cell(tag: str, text: str, numeric: bool, padding: float) -> str:
        is_single_word = " " not in text and (tag == "th" or "-" in text)
        classes = ["lk-right"] * numeric + ["lk-whole"] * is_single_word
        classes = ["lk-unbroken"] if re.search(r"\S{25}", text) and not numeric else classes
        attributes = f' class="{" ".join(classes)}"' if classes else ""
        attributes += f' style="--pad:{padding:.2f}em"' if padding > 0.01 else ""
        # Quarto acts on shortcodes in raw blocks too.
        return f"<{tag}{attributes}>{html.escape(text).replace('{', '&#123;')}</{tag}>"

    heading, *body = (
        f"<tr>{''.join(write_cell('td' if index else 'th', *entry) for entry in row)}</tr>"
        for index, row in enumerate(_list_rows(table))
    )
    classes = "lk-scroll lk-tight" if layout.is_tight(table) else "lk-scroll"
    start = f'<div class="{classes}" tabindex="0"><table><thead>{heading}</thead><tbody>'
    return "\n".join([start, *body, "</tbody></table></div>"])


def write_typst(table: Table, available_width: float) -> str:
    """Return a call of the theme's `lk-table`, for a page of `available_width` ems."""

    def write_cell(text: str, _: bool, padding: float) -> str:
        quoted = json.dumps(text, ensure_ascii=False).replace("{", r"\u{7b}")
        return quoted + (f" + box(width: {padding:.2f}em)" if padding > 0.01 else "")

    rows = [f"  ({', '.join(write_cell(*entry) for entry in row)},)," for row in _list_rows(table)]
    align = " ".join("right," if numeric else "left," for numeric in table.numeric)
    # Left to itself, Typst squeezes all wide columns alike, until numbers overprint.
    fractions = " ".join(
        f"{fraction:.1f}fr," for fraction in layout.compute_column_fractions(table, available_width)
    )
    columns = f"({fractions})" if fractions else len(table.headings)
    tight = str(layout.is_tight(table)).lower()
    start = f"#lk-table(tight: {tight}, columns: {columns}, align: ({align}),"
    return "\n".join([start, *rows, ")"])
