"""The peer: slr-inference as one Quarto document with executable cells."""

import json
import re
import shutil
from pathlib import Path

import lecturekit
from lecturekit.documents.editions import Audience
from lecturekit.documents.lecture import parse_lecture
from lecturekit.render.document import TREE_FILE, compose_document
from lecturekit.render.quarto import find_quarto
from lecturekit.spec.directories import SHIPPED
from lecturekit.spec.library import Course
from lecturekit.templates.loader import load_template

LECTURE = "slr-inference"
FRONT_MATTER = """\
---
title: Inference for a slope
jupyter: python3
bibliography: slr-inference.bib
embed-resources: true
html-math-method: mathml
fig-format: svg
fig-width: 6.4
fig-height: 3.6
fig-dpi: 96
execute: {{warning: false, cache: {cache}}}
format:
  html: {{code-fold: true, toc: true, output-file: handout.html}}
  typst: {{output-file: handout.pdf}}
  revealjs: {{code-fold: true, output-file: slides.html}}
---
"""


def write_peer(directory: Path, *, cache: bool) -> Path:
    """The same prose, tables and figures as our student handout."""
    directory.mkdir(parents=True)
    shutil.copy(SHIPPED / "data/duke_forest.csv", directory)
    shutil.copy(SHIPPED / f"reports/{LECTURE}.bib", directory)
    source = (SHIPPED / f"reports/{LECTURE}.qmd").read_text(encoding="utf-8")
    marked_path = directory / "_prose.qmd"
    marked_path.write_text(
        re.sub(r"<< (\w+)\.(figures|tables)\.(\w+) >>", r"CELL \1 \2 \3", source), encoding="utf-8"
    )
    course, results = Course.load(SHIPPED), lecturekit.run(SHIPPED / f"analyses/{LECTURE}.yml")
    pandoc = find_quarto(None, print).pandoc
    lecture = parse_lecture(
        load_template(marked_path, [directory], pandoc), results, course.config, pandoc
    )
    document = compose_document(lecture, Audience("html"), course.config, course.root)
    markdown = pandoc.run(
        ["-f", "json", "-t", "markdown", "--wrap=none"], document.files[TREE_FILE].decode()
    )
    # Pandoc's writer escapes the # of an equation's label.
    prose = markdown.replace("{\\#", "{#").split("\n# How this was made")[0]

    cells_source = Path(__file__).with_name("peer_cells.qmd").read_text(encoding="utf-8")
    cells = dict(re.findall(r"```\{python\}\n#\| label: (\S+)\n(.*?)```", cells_source, re.S))

    def format_cell(match: re.Match[str]) -> str:
        step, group, name = match.groups()
        prefix = "fig" if group == "figures" else "tbl"
        label = f"{prefix}-{step}-{name}"
        caption = json.dumps(getattr(results[step], group)[name].caption.replace("$", r"\$"))
        return (
            f"```{{python}}\n#| label: {label}\n#| {prefix}-cap: {caption}\n{cells.pop(label)}```"
        )

    body = re.sub(r"CELL (\w+) (\w+) (\w+)", format_cell, prose)
    assert not cells, f"the lecture no longer shows {list(cells)}"
    path = directory / "peer.qmd"
    path.write_text(FRONT_MATTER.format(cache=str(cache).lower()) + body, encoding="utf-8")
    return path
