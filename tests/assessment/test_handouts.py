"""The formats `html` and `pdf`, made by the real Pandoc and Typst."""

import base64
import io
import re

import pytest
from assessments import SPEC, TEMPLATE, read_key, write_assessment
from browser_checks import check_page, launch_chromium
from courses import TemporaryCourse
from pypdf import PdfReader
from selectolax.lexbor import LexborHTMLParser

from lecturekit.results.numbers import MINUS

IDS = ["#a@b$c*d", "Zoë_--1", "= 3 // <x>"]
DIRECTORIES = ["#a@b$c_d", "Zoë_--1", "= 3 __ _x_"]
TITLE = "- Exam #1: $5 *and* @more"
CHOICES = ["- 1", "1. one", "a // b", "[0, 10)", "#x $y$", "<b>", "= 2", "/ term: x"]
EXAM_SPEC = (
    SPEC.replace("count: 4", "roster: data/roster.csv\n  id: id").replace(
        "Reading a slope", f'"{TITLE}"'
    )
    + "  rows: {kind: overview, head: 25}\n"
)
EXAM = f"""\
---
abstract: You have 50 minutes.
author: Dr O'Neil
---
## Data {{#sec-data}}

@tbl-rows-head has [the data](#sec-data).^[A footnote.]

<< rows.tables.head >>

$$ y = x $$ {{#eq-line}}

{{{{< pagebreak >}}}}

{TEMPLATE}
::: {{.exercise #exr-signs points=1.5}}
Which? << ask_choice({dict.fromkeys(CHOICES, False) | {"Ok": True}}, multiple=true) >>
:::

::: {{.notes}}
SECRET note.^[SECRET footnote.]
:::
"""


def export_files(course, formats, *options):
    course.assert_success("export", "homework", "--to", formats, "--jobs", "1", *options)
    return course.read_files("build/assessments/homework")


def read_pages(content):
    pages = PdfReader(io.BytesIO(content)).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def list_bookmarks(content):
    reader = PdfReader(io.BytesIO(content))
    return {item.title: reader.get_destination_page_number(item) for item in reader.outline}


def write_exam(course):
    write_assessment(course, EXAM_SPEC, EXAM)
    course.write("data/roster.csv", "\n".join(["id", *IDS]))


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    course = TemporaryCourse(tmp_path_factory.mktemp("exam"))
    write_exam(course)
    return course, export_files(course, "pdf,html")


def test_pdf_handout_has_id_and_own_number_on_every_page(exam):
    for variant_id, directory in zip(IDS, DIRECTORIES, strict=True):
        pages = read_pages(exam[1][f"variants/{directory}/handout.pdf"])
        assert len(pages) > 1
        for number, text in enumerate(pages, 1):
            assert f"Variant {variant_id} {number} / {len(pages)}" in text


def test_pdf_handout_is_tagged_and_prints_text_as_typed(exam):
    content = exam[1][f"variants/{DIRECTORIES[0]}/handout.pdf"]
    reader, text = PdfReader(io.BytesIO(content)), " ".join(read_pages(content))
    assert "/StructTreeRoot" in reader.root_object
    assert b"<pdfuaid:part>1<" in reader.root_object["/Metadata"].get_data()
    assert reader.metadata.author == "Dr O'Neil"
    for expected in (TITLE, "Name", "Total: 5.5 points", "50 minutes", "Table 1 has", "A footnote"):
        assert expected in text
    assert "Exercise 2 (1 point)" in text
    assert [choice for choice in CHOICES if f") {choice}" not in text] == []


def test_handouts_hold_no_answer(exam):
    for name, content in exam[1].items():
        if name.startswith("variants/"):
            text = " ".join(read_pages(content)) if name.endswith(".pdf") else content.decode()
            assert not re.search("SECRET|Check the sign|Key:|data-(correct|key)=", text)


def test_print_file_starts_each_variant_on_odd_page(course):
    write_assessment(course, SPEC.replace("count: 4", "count: 2"), "::: {.exercise}\nWhy?\n:::\n")
    files = export_files(course, "pdf")
    first, second = (read_pages(files[f"variants/{number}/handout.pdf"]) for number in (1, 2))
    assert read_pages(files["print.pdf"]) == [*first, "", *second, ""]
    assert list_bookmarks(files["print.pdf"]) == {"Variant 1": 0, "Variant 2": 2}
    preferences = PdfReader(io.BytesIO(files["print.pdf"])).viewer_preferences
    assert preferences.duplex == "/DuplexFlipLongEdge"


def test_key_pdf_has_each_variant_with_tolerance_and_worked_answer(exam):
    course, files = exam
    assert "key.html" not in files
    assert list(list_bookmarks(files["key.pdf"])) == [f"Variant {each}" for each in IDS]
    sections = " ".join(read_pages(files["key.pdf"])).split("Total: 5.5 points")[1:]
    slopes = [row["answer"] for row in read_key(course) if row["question"] == "slope"]
    for section, slope in zip(sections, slopes, strict=True):
        assert re.search(rf" 1 {slope.replace('-', MINUS)}[^±]* ± 0\.01 2 ", section)
        assert "± 0.01 1 Check the sign." in section
        assert "SECRET For each" in section
        assert "The predictor is" not in section


def test_key_pdf_joins_chunks(course, monkeypatch):
    monkeypatch.setattr("lecturekit.assessment.pdf._KEY_CHUNK_SIZE", 2)
    write_assessment(course, SPEC.replace("count: 4", "count: 3"), "::: {.exercise}\nWhy?\n:::\n")
    key = export_files(course, "pdf")["key.pdf"]
    assert list_bookmarks(key) == {"Variant 1": 0, "Variant 2": 0, "Variant 3": 1}
    first, second = read_pages(key)
    assert "Key and worked answers" in first
    assert "Key and worked answers" not in second
    assert second.endswith("edition 2")


def test_question_stays_on_page_of_its_choices(course):
    exercise = (
        "::: {.exercise}\nStem << n >>.\n\n" + "More words.\n\n" * 6 + "Which?\n"
        '<< ask_choice({"A": true, "B": false, "C": false, "End " ~ n: false}, shuffle=false) >>\n'
        ":::\n\n"
    )
    template = f"<% for n in range(7) %>\n{exercise}<% endfor %>"
    write_assessment(course, SPEC.replace("count: 4", "count: 1"), template)
    pages = read_pages(export_files(course, "pdf")["variants/1/handout.pdf"])
    assert len(pages) > 2
    for text in pages:
        assert re.findall(r"Stem (\d)", text) == re.findall(r"End (\d)", text)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [("", 4), ("points=4", 10), ("points=4 lines=0", 0), ("lines=40", 40)],
)
def test_open_exercise_has_ruled_lines(course, attributes, expected):
    template = f"::: {{.exercise {attributes}}}\nWhy?\n:::\n"
    write_assessment(course, SPEC.replace("count: 4", "count: 1"), template)
    reader = PdfReader(io.BytesIO(export_files(course, "pdf")["variants/1/handout.pdf"]))
    widths, count = [], 0
    for operands, operator in (o for page in reader.pages for o in page.get_contents().operations):
        widths += [float(operands[0])] if operator == b"w" else []
        count += operator == b"S" and widths[-1:] == [0.4]
    assert count == expected


def test_blank_gets_own_line_unless_in_sentence(course):
    blank = "<< ask_number(1, decimals=0) >>"
    template = f"::: {{.exercise}}\nHow many? {blank}\n\nThe count is {blank}\n:::\n"
    write_assessment(course, SPEC.replace("count: 4", "count: 1"), template)
    [text] = read_pages(export_files(course, "pdf")["variants/1/handout.pdf"])
    assert "How many? Answer: (to the nearest whole number) The count is (to the" in text


def test_missing_glyph_warns_once(course):
    write_assessment(course, SPEC.replace("count: 4", "count: 2"), "::: {.exercise}\n李\n:::\n")
    output = course.assert_success("export", "homework", "--to", "pdf")
    assert output.count("The PDF's fonts lack 李.") == 1


def test_typst_error_is_reported_and_nothing_is_written(course):
    write_assessment(course, template="::: {.exercise}\n`#absent()`{=typst}\n:::\n")
    assert "unknown variable: absent" in course.assert_failure("export", "homework", "--to", "pdf")
    assert not (course.root / "build/assessments").exists()


@pytest.mark.parametrize(("setting", "is_printed"), [("", False), ("  share: true\n", True)])
def test_unshared_rows_are_printed_only_with_permission(course, setting, is_printed):
    spec = SPEC.replace("  share: true\n", "  share: false\n")
    spec = spec.replace("  count: 4\n  sample: 25\n", f"  count: 1\n{setting}")
    template = "<< rows.tables.head >>\n\n::: {.exercise}\nWhy?\n:::\n"
    write_assessment(course, spec + "  rows: {kind: overview}\n", template)
    header, *rows = course.read("data/plots.csv").splitlines()
    lines = [f"{row},student{index}@example.org" for index, row in enumerate(rows)]
    course.write("data/plots.csv", "\n".join([f"{header},email", *lines]))
    page = LexborHTMLParser(export_files(course, "html")["variants/1/handout.html"].decode())
    assert (rows[0].split(",")[0] in page.css_first("main").text()) == is_printed
    assert bool(page.css("a[download]")) == is_printed
    assert "example.org" not in page.html


def test_html_handout_embeds_its_data(exam):
    for variant_id, directory in zip(IDS, DIRECTORIES, strict=True):
        page = LexborHTMLParser(exam[1][f"variants/{directory}/handout.html"].decode())
        address = page.css_first("a[download='data.csv']").attributes["href"]
        assert base64.b64decode(address.split(",")[1]) == exam[1][f"variants/{directory}/data.csv"]
        assert page.css_first("title").text() == f"{TITLE} · Variant {variant_id}"
        assert "Total: 5.5 points" in page.css_first(".lk-summary").text()
        assert page.css_first("style").text().count("@font-face") == 5
        assert {item.text() for item in page.css(".lk-multiple li")} == {*CHOICES, "Ok"}


@pytest.mark.slow
def test_html_pages_pass_browser_checks(course):
    write_exam(course)
    key = LexborHTMLParser(export_files(course, "html")["key.html"].decode())
    assert [node.text() for node in key.css("main h1")] == [f"Variant {each}" for each in IDS]
    assert len(key.css(".lk-answer")) == len(IDS)
    ids = [node.id for node in key.css("[id]")]
    assert len(ids) == len(set(ids))
    directory = course.root / "build/assessments/homework"
    with launch_chromium() as browser:
        check_page(browser, directory / "key.html")
        check_page(browser, directory / "variants" / DIRECTORIES[0] / "handout.html")
