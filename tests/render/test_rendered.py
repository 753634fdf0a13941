"""One awkward lecture, through the real Quarto and a real browser."""

import base64
import io
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import pytest
from browser_checks import check_page, check_slides, launch_chromium, open_page
from document_fixtures import (
    BIB,
    COURSE,
    LECTURE,
    compose_text,
    get_quarto,
    make_figure,
    make_fit,
    make_listing,
    make_results,
    make_table,
)
from pypdf import PdfReader

from lecturekit.render.index import IndexEntry, build_index_page
from lecturekit.results.step import StepResult

AWKWARD = [
    *("$5-$10", "a|b", "<b>x</b>", "*a*", "_b_", r"\alpha", "US$5 to 10$", "a[T.b](c)", "@smith"),
    *("{{< meta title >}}", "#1", "C(region)[T.north]", "a--b---c", "wait...", "- a", "+ b", "= c"),
    *(
        "1. d",
        "a) e",
        "/ f: g",
        "{#id}",
        "x {.y}",
        "`z`",
        "&amp;",
        "~s~ ^t^",
        "\"q\" 'r'",
        "http://a.b//c",
    ),
    *(
        "::: x",
        "<!-- y -->",
        "<< fit.n >>",
        "50% \\",
        "[^1]",
        "a-?b -1",
        "/* c */",
        "#box[x];",
        "größe χ²",
    ),
]
ALL = " ".join(AWKWARD)
LISTING = 'a = "{{< meta title >}}"\nb = """\n{{< include absent.qmd >}}\n```{python}\n```\n"""'
MORE = """
# Awkward

## Heading << awkward.all >>

Paragraph << awkward.all >>

<% for one in awkward.each %>
<< one >>

<% endfor %>

<% for one in awkward.each %>
- In maths $<< one >>$, in code `<< one >>`
<% endfor %>

## A table, then one figure

<< awkward.tables.small >>

<< awkward.figures.flat >>

## Big things

<< awkward.tables.cells >>

<< awkward.tables.long >>

<< awkward.tables.wide >>

<< awkward.figures.tall >>

<< awkward.code | unfolded >>

## A long exercise

::: {.exercise}
<< "A sentence that goes on for a while. " * 70 >>
:::

$$y = <% for i in range(16) %>1.5 x_{<< i >>} + <% endfor %>e$$

![A picture of << data.rows >>](logo.svg){#fig-own width=30%}
"""


def make_awkward_results():
    wide = [[f"row {r}", *(f"{r + 1}{c:02},000.5" for c in range(12))] for r in range(3)]
    awkward = StepResult(
        "python",
        "Awkward",
        values={"all": ALL, "each": AWKWARD},
        tables={
            "small": make_table(["Kept", "n"], [["table-survives", "0.050"]]),
            "cells": make_table(["Cell", "n"], [[text, "1"] for text in AWKWARD], f"Caption {ALL}"),
            "long": make_table(["Row", "n"], [[f"long{i}", str(i)] for i in range(90)]),
            "wide": make_table(["Row", *(f"Column {c}" for c in range(12))], wide),
        },
        figures={"flat": make_figure(height=1), "tall": make_figure(f"Figure {ALL}", height=8)},
        listing=make_listing(LISTING),
    )
    return make_results(
        steps={"fit": make_fit(), "awkward": awkward}, title=f"Title {' '.join(AWKWARD[:13])}"
    )


@pytest.fixture(scope="module")
def quarto():
    return get_quarto()


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "reports").mkdir()
    (root / "reports/references.bib").write_text(BIB)
    (root / "reports/logo.svg").write_bytes(make_figure(width=2, height=1).svg)
    course = COURSE.model_copy(update={"logo": "reports/logo.svg", "paper": "letter"})
    options = {"results": make_awkward_results(), "edition": "instructor", "course": course}
    return [compose_text(root, LECTURE + MORE, f, **options) for f in ("html", "pdf", "slides")]


@pytest.fixture(scope="module")
def site(tmp_path_factory, quarto, documents):
    directory = tmp_path_factory.mktemp("site")
    with ThreadPoolExecutor() as pool:
        for document, content in zip(documents, pool.map(quarto.render, documents), strict=True):
            (directory / document.output).write_bytes(content)
    entry = IndexEntry("slr", ALL, "A subtitle", ["handout.html", "slides.html", "data/houses.csv"])
    (directory / "index.html").write_bytes(build_index_page(COURSE, directory, [entry]))
    return directory


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as launched:
        yield launched


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.parts, self.alts = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "".join(self.parts).replace("\xa0", " ")

    def handle_starttag(self, tag, attrs):
        self.parts.append(f"«{tag}»" if tag in ("p", "td", "h1", "h2", "title", "code") else "")
        self.alts += [value for name, value in attrs if tag == "img" and name == "alt"]

    def handle_data(self, data):
        self.parts.append(data)


@pytest.mark.parametrize("name", ["handout.html", "slides.html"])
def test_text_stays_text_on_web(site, name):
    page = Page(site / name)
    for context in ("Heading", "Caption", "Figure"):
        assert f"{context} {ALL}" in page.text
    assert f"«p»Paragraph {ALL}" in page.text
    assert f"«h1»{make_awkward_results().title}" in page.text
    assert f"«title»{make_awkward_results().title}" in page.text
    assert f"Alt: Figure {ALL}" in page.alts
    assert "A picture of houses" in page.alts
    for text in AWKWARD:
        for tag in ("p", "td", "code"):
            assert f"«{tag}»{text}" in page.text
    assert LISTING in page.text


def remove_whitespace(text):
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


def test_text_stays_text_in_pdf(site):
    reader = PdfReader(site / "handout.pdf")
    text = remove_whitespace("".join(page.extract_text() for page in reader.pages))
    for context in ("Heading", "Paragraph", "Caption", "Figure"):
        assert remove_whitespace(f"{context} {ALL}") in text
    assert (
        remove_whitespace("1".join(AWKWARD[:5])) in text
        or remove_whitespace("1".join(AWKWARD[-5:])) in text
    )
    assert remove_whitespace("".join(AWKWARD[12:22])) in text.replace(remove_whitespace(ALL), "")
    assert remove_whitespace(LISTING) in text
    assert reader.metadata.title == make_awkward_results().title


def test_pdf_is_tagged_and_describes_its_figures_and_equations(site):
    reader = PdfReader(site / "handout.pdf")
    assert b"pdfuaid:part" in reader.root_object["/Metadata"].get_data()
    assert reader.pages[0].mediabox.width == 612

    def list_descriptions(node):
        node = node.get_object()
        if isinstance(node, list):
            return [alt for child in node for alt in list_descriptions(child)]
        if isinstance(node, dict):
            return (
                [node["/Alt"]] * 1
                if "/Alt" in node
                else list_descriptions(node["/K"])
                if "/K" in node
                else []
            )
        return []

    described = list_descriptions(reader.root_object["/StructTreeRoot"])
    assert {f"Alt: Figure {ALL}", "predicted sale price is a line in x", "beta sub 1"} <= set(
        described
    )


def test_long_and_wide_tables_do_not_overprint(site):
    positions = {}
    for number, page in enumerate(PdfReader(site / "handout.pdf").pages):

        def visit(text, matrix, text_matrix, font, size, number=number):
            if re.match(r"\s*(long\d+|\d{3},000\.5)", text):
                positions[text.split()[0]] = (number, round(matrix[4]), round(matrix[5]))

        page.extract_text(visitor_text=visit)
    rows = [positions[f"long{i}"] for i in range(90)]
    assert len(set(rows)) == 90
    assert rows[0][0] < rows[-1][0]
    assert all(60 < x < 540 and 60 < y < 740 for _, x, y in positions.values())


def test_slides_drop_nothing(site):
    text = Page(site / "slides.html").text
    expected = ["table-survives", "0.050", "311,000.5", *(f"long{i}«td»{i}" for i in range(90))]
    assert [part for part in expected if part not in text] == []
    assert text.count("A sentence that goes on for a while.") == 70


def test_same_bytes_in_another_directory_zone_and_locale(site, quarto, documents, monkeypatch):
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    with ThreadPoolExecutor() as pool:
        for document, content in zip(documents, pool.map(quarto.render, documents), strict=True):
            assert content == (site / document.output).read_bytes(), document.output


def test_missing_glyph_does_not_stop_build(tmp_path, quarto):
    document = compose_text(
        tmp_path, "Text 📈", "pdf", course=COURSE.model_copy(update={"date": None})
    )
    assert "Text" in PdfReader(io.BytesIO(quarto.render(document))).pages[0].extract_text()


@pytest.mark.parametrize("name", ["handout.html", "index.html"])
def test_pages_in_browser(browser, site, name):
    check_page(browser, site / name)


def test_pages_with_no_files_of_lecturers_work_alone_too(browser, quarto, tmp_path):
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/references.bib").write_text(BIB)
    for format, check in (("html", check_page), ("slides", check_slides)):
        document = compose_text(tmp_path, LECTURE, format, edition="instructor")
        (tmp_path / document.output).write_bytes(quarto.render(document))
        check(browser, tmp_path / document.output)
    csv = base64.b64encode(b"price\n1\n3\n").decode()
    assert f'base64,{csv}">houses.csv' in (tmp_path / "handout.html").read_text(encoding="utf-8")


def test_no_line_breaks_after_sign_of_amount(browser, quarto, tmp_path):
    text = " ".join(f"{'a' * (i % 7 + 1)} −\\$7,543" for i in range(300))
    pdf = PdfReader(io.BytesIO(quarto.render(compose_text(tmp_path, text, "pdf"))))
    lines = "\n".join(page.extract_text() for page in pdf.pages)
    assert lines.count("−$7,543") == 300
    (tmp_path / "page.html").write_bytes(quarto.render(compose_text(tmp_path, text, "html")))
    with open_page(browser, tmp_path / "page.html") as page:
        pieces = page.locator("p .lk-whole").evaluate_all(
            "all => all.map(one => [one.textContent, one.getClientRects().length])"
        )
    assert pieces == [["−$7", 1]] * 300


def test_slides_in_browser(browser, site):
    check_slides(browser, site / "slides.html")
