"""Which listings each document shows, in which language, and where their set-up is."""

import json
import re
from dataclasses import replace

import pytest
from browser_checks import check_page, launch_chromium, open_page
from document_fixtures import (
    COURSE,
    compose_text,
    get_quarto,
    make_fit,
    make_results,
    parse_text,
    write_markdown,
)

from lecturekit.documents.editions import Audience
from lecturekit.render.notebook import build_notebooks
from lecturekit.results.listing import Listing, Program

TEXT = "## Fit\n\n<< fit >>\n\n## Code\n\n<< fit.code | unfolded >>"


def make_course(*languages):
    return COURSE.model_copy(update={"listings": list(languages)})


def write_document(root, format, *languages, text=TEXT, results=None):
    course = make_course(*languages)
    return write_markdown(compose_text(root, text, format, course=course, results=results))


def build_files(root, *languages, results=None):
    course = make_course(*languages)
    lecture = parse_text(root, TEXT, results, course)
    return build_notebooks(lecture, Audience("notebook"), course, get_quarto().pandoc)


@pytest.mark.parametrize(
    ("format", "languages", "python_count", "r_count"),
    [
        ("html", ["python"], 1, 0),
        ("html", ["python", "r"], 1, 1),
        ("pdf", ["python", "r"], 1, 0),
        ("pdf", ["r", "python"], 0, 1),
        ("slides", ["python", "r"], 1, 0),
        ("slides", ["r"], 0, 1),
    ],
)
def test_setup_is_shown_once_in_each_language(tmp_path, format, languages, python_count, r_count):
    markdown = write_document(tmp_path, format, *languages)
    assert markdown.count("pd.read_csv") == markdown.count("print(len(data))") == python_count
    assert markdown.count("<- read.csv") == markdown.count("other random numbers") == r_count


def test_pdf_without_appendix_has_setup_before_its_first_listing(tmp_path):
    markdown = write_document(
        tmp_path, "pdf", "python", text=f"---\ncode-appendix: false\n---\n{TEXT}"
    )
    assert markdown.index("# Code") < markdown.index("read_csv") < markdown.index("print(len")


@pytest.mark.parametrize("format", ["html", "pdf", "slides"])
def test_no_languages_omit_all_code(tmp_path, format):
    markdown = write_document(tmp_path, format)
    assert not re.search("``` (lk-)?python", markdown)
    assert "Appendix" not in markdown


def test_step_without_r_shows_its_whole_python(tmp_path):
    step = replace(make_fit(), listing=Listing(Program(("import math",), "math.pi")))
    results = make_results(steps={"fit": step})
    expected = "# This step has no R.\nimport math\n\nmath.pi"
    assert expected in write_document(tmp_path, "slides", "r", results=results)
    assert (
        f"```python\n{expected}"
        in build_files(tmp_path, "r", results=results)["notebook-r.qmd"].decode()
    )


def test_console_output_is_block_of_code(tmp_path):
    results = make_results(steps={"fit": replace(make_fit(), console="coef   *std*\nx      1.0")})
    markdown = write_document(tmp_path, "pdf", text="<< fit.console >>", results=results)
    assert "``` lk-console\ncoef   *std*\nx      1.0\n```" in markdown


def test_long_summary_continues_on_slide_between_its_tables(tmp_path):
    tables = ["=====\n" + "\n".join([name] * count) for name, count in [("a", 7), ("b", 18)]]
    results = make_results(steps={"fit": replace(make_fit(), console="\n".join(tables))})
    markdown = write_document(tmp_path, "slides", text="<< fit.console >>", results=results)
    assert re.findall(r"``` lk-console\n(.*?)\n```", markdown, re.S) == tables


@pytest.mark.parametrize(
    ("languages", "notebooks"),
    [
        ([], []),
        (["r"], ["notebook-r.qmd"]),
        (["python", "r"], ["notebook.ipynb", "notebook-r.qmd"]),
    ],
)
def test_each_language_has_notebook(tmp_path, languages, notebooks):
    assert list(build_files(tmp_path, *languages)) == [*notebooks, "data/houses.csv"]


def test_first_cell_says_what_to_install_and_fetch(tmp_path):
    files = build_files(tmp_path, "python", "r")
    first_cell = "".join(json.loads(files["notebook.ipynb"])["cells"][0]["source"])
    assert "`%pip install pandas`" in first_cell
    assert "Download `houses.csv`" in first_cell
    introduction, setup, *_ = files["notebook-r.qmd"].decode().split("```{r}\n")
    assert '`install.packages(c("infer"))`' in introduction
    assert "read.csv" in setup


def test_web_handout_switches_every_listing_at_once(tmp_path):
    path = tmp_path / "handout.html"
    document = compose_text(tmp_path, TEXT, course=make_course("python", "r"))
    path.write_bytes(get_quarto().render(document))
    with launch_chromium() as browser:
        check_page(browser, path)
        with open_page(browser, path) as page:
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            assert page.locator("pre.lk-python:visible").count() == 4
            assert page.locator("pre.lk-r:visible").count() == 0
            page.get_by_label("R", exact=True).check()
            assert page.locator("pre.lk-r:visible").count() == 4
            assert page.locator("pre.lk-python:visible").count() == 0
            page.evaluate("navigator.clipboard.writeText = async text => window.copied = text; 0")
            page.locator(".lk-for-r button").last.click()
            assert page.evaluate("window.copied").endswith('.csv")\n\nset.seed(1)\nin_r(16)')
