import json
import re
import subprocess
import sys

import nbformat
import pytest
from document_fixtures import (
    BIB,
    COURSE,
    LECTURE,
    get_quarto,
    make_results,
    parse_text,
    write_file,
)

from lecturekit.documents.editions import Audience
from lecturekit.render.notebook import build_notebooks

INSTITUTION = "@book{office, author = {{Office of Tables}}, title = {Tables}, year = 2020}"


def build_files(root, text, results=None):
    write_file(root, "references.bib", BIB + INSTITUTION)
    lecture = parse_text(root, text, results)
    return build_notebooks(lecture, Audience("notebook"), COURSE, get_quarto().pandoc)


def read_cells(files, cell_type):
    nbformat.validate(notebook := json.loads(files["notebook.ipynb"]))
    return "\n".join("".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == cell_type)


def test_unshared_data_gives_no_notebook(tmp_path):
    assert build_files(tmp_path, LECTURE, make_results(share=False)) == {}


def test_notebook_runs_on_its_own_data(tmp_path):
    files = build_files(tmp_path, LECTURE)
    code, markdown = read_cells(files, "code"), read_cells(files, "markdown")
    assert code.count("read_csv") == 1
    assert "See Table 1, Figure 1, Equation 1 and Equation 2 in the section “The fit”." in markdown
    assert "(Efron and Tibshirani 1993)" in markdown
    assert not re.search(r":::|\{#|@|answer-secret|notes-secret", markdown)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/houses.csv").write_bytes(files["data/houses.csv"])
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"2.0"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("From @office.", "From Office of Tables (2020)."),
        ("As in [@efron, p. 3].", "(Efron and Tibshirani 1993, 3)"),
        ("<< fit.interpretation >>", "from <span>\\$</span>5 to <span>\\$</span>10."),
        ("a. One\nb. Two", "- \\(a\\) One\n- \\(b\\) Two"),
        ("Text.^[Aside.]", "Text.<sup>1</sup>\n\n> <sup>1</sup>\n>\n> Aside."),
        ("| a |\n|---|\n| 1 |\n\n: Mine {#tbl-a}", "**Table 1.** Mine\n\n| a   |"),
        ("$$x$$ {#eq-a}", "$$x \\tag{1}$$"),
        ("Press {{< kbd Ctrl-C >}}.", "Press `Ctrl-C`."),
    ],
)
def test_markdown_cell_is_plain_jupyter_markdown(tmp_path, typed, expected):
    assert expected in read_cells(build_files(tmp_path, typed), "markdown")


def test_every_image_is_attached(tmp_path):
    for name in "ab":
        write_file(tmp_path, f"{name}.svg", f"<svg id='{name}'/>")
    files = build_files(tmp_path, "![First](a.svg)\n\n![Second](b.svg){width=50%}")
    cell = json.loads(files["notebook.ipynb"])["cells"][1]
    names = re.findall(r"!\[\w+\]\(attachment:(.*)\)", "".join(cell["source"]))
    assert len(names) == 2
    assert set(cell["attachments"]) == set(names)
