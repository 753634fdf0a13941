"""A step's default section as HTML, for display in a notebook."""

import base64
from html import escape

from lecturekit.results.step import Figure, StepResult, Table


def format_step_html(step: StepResult) -> str:
    """Return the default section of `step` as HTML, for display in a notebook."""
    parts = [f"<h3>{escape(step.title)}</h3>"]
    for group, name in step.section:
        if group == "text":
            parts.append(_format_paragraph(step.text[name]))
        elif group == "equations":
            parts.append(f"<p>$${escape(step.equations[name].tex)}$$</p>")
        elif group == "tables":
            parts.append(_format_table(step.tables[name]))
        else:
            parts.append(_format_figure(step.figures[name]))
    return "".join(parts + [_format_paragraph(f"Note: {note}") for note in step.notes])


# Without these classes Jupyter would set the text between two dollar signs as maths.
_NO_MATHS = 'class="tex2jax_ignore mathjax_ignore"'


def _format_paragraph(text: str) -> str:
    return f"<p {_NO_MATHS}>{escape(text)}</p>"


def _format_table(table: Table) -> str:
    def format_row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    rows = format_row("th", table.headings) + "".join(
        format_row("td", cells) for cells in table.cells
    )
    return f"<table {_NO_MATHS}><caption>{escape(table.caption)}</caption>{rows}</table>"


def _format_figure(figure: Figure) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(figure.svg).decode()
    return f'<img src="{source}" alt="{escape(figure.alt)}">{_format_paragraph(figure.caption)}'
