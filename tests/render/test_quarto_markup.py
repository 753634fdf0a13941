"""Quarto markup that needs our help to reach every format."""

import io
import re

import pytest
from document_fixtures import (
    compose_text,
    get_quarto,
    parse_text,
    read_all_targets,
    write_file,
    write_markdown,
)
from pypdf import PdfReader


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("books.json", '[{"id": "key", "type": "book", "title": "Regression"}]'),
        ("books.yml", "---\nreferences:\n- id: key\n  title: Regression\n...\n"),
    ],
)
def test_bibliography_may_be_csl_data(tmp_path, name, content):
    write_file(tmp_path, name, content)
    lecture = parse_text(tmp_path, f"---\nbibliography: {name}\n---\n\nSee @key.")
    assert all("Regression" in text for text in read_all_targets(lecture).values())


def test_includes_reach_only_formats_of_their_language(tmp_path):
    entries = ["<style>/* WEB */</style>", "#let TYPST = 1", "\\usepackage{LATEX}"]
    lines = "".join(f"  - text: '{entry}'\n" for entry in entries)
    texts = read_all_targets(parse_text(tmp_path, f"---\ninclude-in-header:\n{lines}---\n\nText."))
    for format, expected in (("html", ["WEB"]), ("pdf", ["TYPST"])):
        assert [word for word in ("WEB", "TYPST", "LATEX") if word in texts[format]] == expected


@pytest.mark.parametrize(
    "typed",
    [
        '## Slide {background-video="https://example.org/a.mp4"}',
        "{{< video https://example.org/a.mp4 >}}",
    ],
)
def test_video_is_plain_element(tmp_path, typed):
    markdown = write_markdown(compose_text(tmp_path, typed, "slides"))
    assert "<video controls" in markdown
    assert "background-video" not in markdown


def test_notebook_keeps_authors_and_captions(tmp_path):
    text = (
        "---\nauthor:\n  - name: Ann Lee\n---\n\n"
        '```{#lst-a .python lst-cap="The fit" filename="fit.py"}\nx\n```\n\n'
        "```{mermaid}\n%%| label: fig-a\n%%| fig-cap: Causes\ngraph LR\nA --> << fit.n >>\n```"
    )
    notebook = read_all_targets(parse_text(tmp_path, text))["notebook"]
    for expected in ("Ann Lee", "The fit, fit.py", "**Figure 1.** Causes", "A --> 1098"):
        assert expected in notebook


def test_pdf_compiles_and_numbers_only_labelled_floats(tmp_path):
    write_file(tmp_path, "a.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    text = (
        '## {background-color="red"}\n\n![Plain](a.svg)\n\n![Labelled](a.svg){#fig-a}\n\n'
        "| a |\n|---|\n| 1 |\n\n: Unlabelled\n\n[Dangling](#absent) {{< placeholder 9 >}}\n\n"
        '::: {#fig-b}\n<iframe src="https://example.org"></iframe>\n\nFrame\n:::\n\n'
        "```{=html}\n<table><caption>Raw</caption><tr><td>1</td></tr></table>\n```"
    )
    pdf = get_quarto().render(compose_text(tmp_path, text, "pdf"))
    words = " ".join(PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())
    assert re.findall(r"(?:Figure|Table) \d: \w+", words) == [
        "Figure 1: Labelled",
        "Figure 2: Frame",
    ]
    assert all(word in words for word in ("Plain", "Unlabelled", "Dangling", "Raw"))


def test_placeholder_image_needs_no_web_service(tmp_path):
    document = compose_text(tmp_path, "{{< placeholder 40 30 format=png >}}")
    assert b"{{< placeholder 40 30 format=svg >}}" in document.files[document.source]
