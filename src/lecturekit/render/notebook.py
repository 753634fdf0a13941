"""The lecture as notebooks that run without lecturekit: Jupyter for Python, and Quarto for R."""

import base64
import json
import mimetypes
import re
import sys
from typing import Any

from lecturekit.documents.content import ParsedLecture
from lecturekit.documents.editions import Audience
from lecturekit.pandoc.runner import Pandoc
from lecturekit.render.html_postprocessing import make_data_url
from lecturekit.render.listings import build_setup, get_code
from lecturekit.render.notebook_cells import JUPYTER_DOLLAR, build_cells
from lecturekit.results.listing import Language
from lecturekit.results.words import join_words
from lecturekit.spec.course import CourseConfig
from lecturekit.templates.namespace import is_all_data_shared
from lecturekit.templates.views import ListingView

_PYTHON_IMPORT = re.compile(r"^(?:import|from) (\w+)", re.M)
_R_IMPORT = re.compile(r"\blibrary\(([\w.]+)\)|\b([\w.]+)::")
_R_BASE_PACKAGES = {"base", "stats", "utils", "splines"}
_DISTRIBUTIONS = {"sklearn": "scikit-learn"}


def build_notebooks(
    lecture: ParsedLecture, audience: Audience, course: CourseConfig, pandoc: Pandoc
) -> dict[str, bytes]:
    """Return a notebook for each language of `course`, and the data that they read, by path.

    There are no files unless all the data is shared. `audience` has the target "notebook".
    """
    results = lecture.results
    if not is_all_data_shared(results):
        return {}
    data = {f"data/{name}.csv": source.csv for name, source in results.sources.items()}
    if not course.listings:
        return data
    content = lecture.select_content(audience)
    title_block, cells = build_cells(lecture, content, course, pandoc)
    cells = [*filter(None, [build_setup(content.blocks)]), *cells]
    files = {}
    for language in course.listings:
        listings = [get_code(cell, language) for cell in cells if isinstance(cell, ListingView)]
        code = "\n".join(text for text, actual_language in listings if actual_language == language)
        first_cell = f"{title_block}\n\n{_write_instructions(code, language, list(data))}".strip()
        name, write = _WRITERS[language]
        files[name] = write([first_cell, *cells], lecture.resources.assets).encode()
    return files | data


def _write_instructions(code: str, language: Language, data_paths: list[str]) -> str:
    """Return what a student who has only the notebook must fetch and install."""
    if language == "python":
        modules = set(_PYTHON_IMPORT.findall(code)) - sys.stdlib_module_names
        packages = sorted(_DISTRIBUTIONS.get(name, name) for name in modules)
        command = f"%pip install {' '.join(packages)}"
    else:
        packages = sorted({a or b for a, b in _R_IMPORT.findall(code)} - _R_BASE_PACKAGES)
        command = f"install.packages(c({', '.join(map(json.dumps, packages))}))"
    steps = [f"Install the libraries, once: `{command}`."] if packages else []
    if names := [f"`{path.removeprefix('data/')}`" for path in data_paths if path in code]:
        steps.append(
            f"Download {join_words(names)} from “Run it yourself” at the end of the web handout, "
            "into a folder named `data` beside this notebook."
        )
    items = "".join(f"\n{number}. {step}" for number, step in enumerate(steps, 1))
    return f"**Before you run this notebook**\n{items}" if steps else ""


def _write_jupyter(cells: list[str | ListingView], assets: dict[str, bytes]) -> str:
    entries = [
        _make_markdown_cell(cell, assets)
        if isinstance(cell, str)
        else _make_code_cell(get_code(cell, "python")[0])
        for cell in cells
    ]
    notebook = {
        "cells": [entry | {"id": f"cell-{index}"} for index, entry in enumerate(entries)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _write_quarto(cells: list[str | ListingView], assets: dict[str, bytes]) -> str:
    parts = ["---\nformat: html\nembed-resources: true\n---"]
    for cell in cells:
        if isinstance(cell, str):
            text = cell.replace(JUPYTER_DOLLAR, r"\$")
            for path, content in assets.items():
                name = f"attachment:{path.removeprefix('assets/')}"
                for address in filter(text.__contains__, (name, path)):
                    text = text.replace(address, make_data_url(path, content))
            parts.append(text)
        else:
            code, language = get_code(cell, "r")
            fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
            # Only R is a cell to run.
            parts.append(f"{fence}{'{r}' if language == 'r' else language}\n{code}\n{fence}")
    return "\n\n".join(parts) + "\n"


def _make_code_cell(code: str) -> dict[str, Any]:
    cell: dict[str, Any] = {
        "cell_type": "code",
        "metadata": {},
        "execution_count": None,
        "outputs": [],
    }
    return cell | {"source": code.splitlines(keepends=True)}


def _make_markdown_cell(markdown: str, assets: dict[str, bytes]) -> dict[str, Any]:
    attachments = {}
    for path, content in assets.items():
        name = path.removeprefix("assets/")
        markdown = markdown.replace(path, f"attachment:{name}")
        if f"attachment:{name}" in markdown:
            media_type = mimetypes.guess_file_type(name)[0] or "application/octet-stream"
            attachments[name] = {media_type: base64.b64encode(content).decode()}
    cell = {"cell_type": "markdown", "metadata": {}, "source": markdown.splitlines(keepends=True)}
    return cell | ({"attachments": attachments} if attachments else {})


_WRITERS = {"python": ("notebook.ipynb", _write_jupyter), "r": ("notebook-r.qmd", _write_quarto)}
