"""Each way of writing private text: students get none of it, and lose nothing else."""

import json
import re

import pytest
from document_fixtures import (
    BIB,
    NOTE,
    compose_text,
    make_results,
    parse_text,
    read_all_targets,
    write_file,
    write_markdown,
)

NOTE_WORDS = NOTE.partition(" ")[2]
ANSWERS = [
    "::: answer\nSECRET\n:::",
    "::: .answer\nSECRET\n:::",
    "::: {answer}\nSECRET\n:::",
    ":::{.solution}\nSECRET\n:::",
    '::: {class="wide answer"}\nSECRET\n:::',
    "::: {#sol-slope}\nSECRET\n:::",
    "::: {.<< 'answer' >>}\nSECRET\n:::",
    ':::: {#a title="SECRET" .callout-tip .answer}\n::: {.x}\ny\n:::\nSECRET\n::::',
    '<div class="answer">SECRET</div>',
    'It is <span class="answer">SECRET</span>.',
    "1. Why?\n\n   ::: {.answer}\n   SECRET\n   :::",
    "> ::: {.answer}\n> SECRET\n> :::",
    "Term\n:   ::: {.answer}\n    SECRET\n    :::",
    "::: {.answer}\n```\n:::\n```\nSECRET\n:::",
    "1. ```python\n   x\n   ```\n\n::: {.answer}\nSECRET\n:::\n\n2. ```python\n   y\n   ```",
    "It is [SECRET [really]]{.answer}.",
    "It is [in \\[60, 70) SECRET]{.answer}.",
    "It is [in $[60, 70)$ SECRET]{.answer}, as is [1, 2].",
    "It is\n[on two\nlines SECRET]{.answer}.",
    "[Slope: [SECRET]{.answer}]{.handout-only}",
    "1. d$x is [SECRET]{.answer}.\n2. d$y is [7]{.answer}.",
    "It is `SECRET`{.answer}.",
    "See [the key](https://example.org/SECRET){.answer}.",
    "| a | b |\n|---|---|\n| 1 | [SECRET]{.answer} |",
    "| a |\n|---|\n| SECRET |\n\n: Key {.answer}",
    "| a |\n|---|\n| 1 |\n\n: It is [SECRET]{.answer} {#tbl-a}",
    "+-----+---------------------+\n| one | [SECRET]{.answer}   |\n+-----+---------------------+",
    "| A line\n| [SECRET]{.answer}",
    "## The slope is [SECRET]{.answer}\n\nText.",
    "Text.^[It is [SECRET]{.answer}.]",
    "As in [see [SECRET]{.answer} @efron].",
    '::: {.exercise title="It is [SECRET]{.answer}"}\nWhy?\n:::',
    "::: {.callout-tip}\n## SECRET {.answer}\n\nSECRET\n:::",
    "<% set words %>It is [SECRET]{.answer}.<% endset %>\n<< fit.figures.fit | caption(words) >>",
    "<< '[SECRET]{.answer}' | markdown >>",
    "<% macro key() %>[SECRET]{.answer}<% endmacro %>It is << key() >>.",
    "---\nsubtitle: It is [SECRET]{.answer}\n---",
    "![It is [SECRET]{.answer}](public.svg)",
    "![SECRET](secret.svg){.answer}",
    "::: {.answer}\n![A picture](secret.svg)\n:::",
    "## Key {.answer}\n\n### Part\n\nSECRET",
    "Key {.answer}\n---\n\nSECRET",
    "### Key {.answer}\n\nIt is the\n# of rows, SECRET.",
    "## Key {.answer}\n\nFirst.\n\n<< fit >>\n\nSECRET",
    "## Key {.answer}\n\n::: {.callout-note}\n## Title\nx\n:::\n\n---\n\nSECRET",
    "```{.python .answer}\nSECRET\n```",
    "```{r}\n#| label: sol-slope\nSECRET\n```",
    "```{python .answer}\nSECRET\n```",
    "::: {.answer}\nYes.[^1]\n:::\n\n[^1]: First.\n\n    SECRET",
    "::: {.answer}\nSee [the key][k].\n:::\n\n[k]: https://example.org/SECRET",
    "<< fit.figures.fit >>\n::: {.answer}\nSECRET\n:::",
    "Text.\n{{< include _answer.qmd >}}",
]
INSTRUCTOR_ONLY = [
    "::: {.notes}\nSECRET\n:::",
    '## Slide {data-notes="SECRET"}\n\nText.',
    '::: {.content-visible when-profile="instructor"}\nSECRET\n:::',
    '::: {.content-visible when-profile="marking"}\nSECRET\n:::',
    '::: {.content-visible unless-profile="student"}\nSECRET\n:::',
    '::: {.content-hidden when-profile="student"}\nSECRET\n:::',
    '::: {.content-hidden when-profile="public"}\nSECRET\n:::',
    '::: {.content-hidden unless-profile="instructor"}\nSECRET\n:::',
    '::: {.content-visible when-format="html" when-profile="instructor"}\nSECRET\n:::',
    "It is [SECRET]{when-profile=instructor}.",
]
NOBODY = [
    "<!-- SECRET\n\n::: {.x} -->",
    "<!-- << absent.SECRET >> <% if %>\n{{< include _absent.qmd >}}\n-->",
    "<# SECRET #>",
    "    <!-- SECRET -->",
    "- What`s this? <!-- SECRET -->\n- What`s that?",
    "$$x <!-- SECRET --> + 1$$",
    "$$\nx % SECRET\n$$",
    "```{=html}\n<b>x</b><!-- SECRET -->\n```",
    "<< remarks.commented | markdown >>",
    "[//]: # (SECRET)",
    "[^unused]: It is [SECRET]{.answer}.",
    "---\n# [SECRET]{.answer}\ntoc: false\n---",
    "::: {.content-hidden}\nSECRET\n:::",
    "::: {.hidden}\nSECRET\n:::",
    "It is [SECRET]{.hidden}.",
    '<div style="display: none">SECRET</div>',
    '## Spare {visibility="hidden"}\n\nSECRET',
    '::: {.content-visible when-meta="params.solutions"}\nSECRET\n:::',
    "```{r}\n#| include: false\nSECRET\n```",
    "```{python}\n#| label: key\n#| echo: false\n\nSECRET\n```",
    "```{r setup, include=FALSE}\nSECRET\n\nx\n```",
    "- ```{r, echo = F}\n  SECRET\n  ```",
    "```python\n#| include: false\nSECRET\n```",
    "```{r}\n# The key\n#| include: false\nSECRET\n```",
    "```{ r echo=FALSE}\nSECRET\n```",
    '```{.python include="false"}\nSECRET\n```',
    "```{mermaid}\ngraph LR\n  %% SECRET\n  A --> B\n```",
    "---\necho: false\n---\n\n```{r}\nSECRET\n```",
    "---\nformat:\n  html:\n    echo: false\n---\n\n```{r}\nSECRET\n```",
    "---\nknitr:\n  opts_chunk:\n    echo: false\n---\n\n```{r}\nSECRET\n```",
    "---\nexecute:\n  echo: false\n---\n\n```{r}\nSECRET\n```",
]


def parse_case(root, typed):
    write_file(root, "secret.svg", "<svg>SECRET</svg>")
    write_file(root, "public.svg", "<svg/>")
    write_file(root, "references.bib", BIB)
    write_file(root, "_answer.qmd", "::: {.answer}\nSECRET\n:::")
    results = make_results(remarks={"commented": "*Text* <!-- SECRET --> <# SECRET #>"})
    return parse_text(root, f"{typed}\n\n## Next\n\nPUBLIC", results)


def list_leaks(lecture, **reader):
    texts = read_all_targets(lecture, **reader)
    assert all("PUBLIC" in text for text in texts.values())
    return {target for target, text in texts.items() if "secret" in text.lower()}


@pytest.mark.parametrize("typed", ANSWERS)
def test_answer_reaches_students_only_when_released(tmp_path, typed):
    lecture = parse_case(tmp_path, typed)
    assert list_leaks(lecture) == set()
    assert list_leaks(lecture, answers=True) >= {"html", "pdf", "notebook"}


@pytest.mark.parametrize("typed", INSTRUCTOR_ONLY)
def test_instructor_text_never_reaches_students(tmp_path, typed):
    lecture = parse_case(tmp_path, typed)
    assert list_leaks(lecture, answers=True) == set()
    assert list_leaks(lecture, edition="instructor") >= {"html", "slides"}


@pytest.mark.parametrize("typed", NOBODY)
def test_hidden_text_reaches_no_edition(tmp_path, typed):
    lecture = parse_case(tmp_path, typed)
    assert list_leaks(lecture) | list_leaks(lecture, edition="instructor") == set()


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        (".handout-only", "html pdf notebook"),
        (".slides-only", "slides"),
        ('.content-visible when-format="pdf"', "pdf"),
        ('.content-visible when-format="typst" when-format="revealjs"', "pdf slides"),
        ('.content-visible when-format="html" unless-format="revealjs"', "html notebook"),
        ('.content-hidden when-format="revealjs"', "html pdf notebook"),
        ('.content-hidden unless-format="ipynb"', "notebook"),
        ('.content-hidden when-profile="instructor"', "html pdf slides notebook"),
        ('.content-visible when-profile="student"', "html pdf slides notebook"),
        ('.content-visible when-meta="extra"', "html pdf slides notebook"),
        ('.content-hidden when-meta="absent"', "html pdf slides notebook"),
        ('visibility="uncounted"', "html pdf slides notebook"),
    ],
)
def test_public_conditions_only_select_formats(tmp_path, attributes, expected):
    lecture = parse_text(tmp_path, f"---\nextra: true\n---\n\n::: {{{attributes}}}\nMARK\n:::")
    texts = read_all_targets(lecture)
    assert {target for target, text in texts.items() if "MARK" in text} == set(expected.split())


def test_private_section_ends_at_heading_in_format_block(tmp_path):
    text = "## Key {.answer}\n\nSECRET\n\n::: {.handout-only}\n## Next\n\nPUBLIC\n:::"
    markdown = write_markdown(compose_text(tmp_path, text))
    assert "PUBLIC" in markdown
    assert "SECRET" not in markdown


def test_heading_makes_slide_unless_its_section_is_for_handout(tmp_path):
    text = "## Why?\n\n::: {.answer}\nSo.\n:::\n\n## Reading\n\n::: {.handout-only}\nLong.\n:::"
    assert re.findall(
        r"^## (\S+)", write_markdown(compose_text(tmp_path, text, "slides")), re.M
    ) == ["Why?"]


def test_links_follow_heading_whose_id_loses_private_words(tmp_path):
    text = "## Slope [five]{.answer}\n\nSee [above](#slope-five)."
    assert "[above](#slope)" in write_markdown(compose_text(tmp_path, text))


@pytest.mark.parametrize(("value", "expected"), [("true", True), ("yes", True), ("false", False)])
def test_draft_key_is_read(tmp_path, value, expected):
    lecture = parse_text(tmp_path, f"---\ndraft: {value}\n---\n\nText.")
    assert lecture.is_draft is expected
    assert "draft" not in lecture.settings


@pytest.mark.parametrize(
    "private",
    [
        "::: {.answer}\n<< fit.notes >>\n:::",
        "::: {.answer}\n<< fit >>\n:::",
        "::: {.handout-only}\n::: {.answer}\n<< fit.notes >>\n:::\n:::",
        "It is [<< fit.notes >>]{.answer}.",
        "::: {.answer}\n<% for note in fit.notes %>\n- << note >>\n<% endfor %>\n:::",
        "## Key {.answer}\n\n<< fit.notes >>",
        "<< fit >>\n\n::: {.answer}\n<< fit.notes >>\n:::",
    ],
)
def test_note_in_answer_stays_there(tmp_path, private):
    lecture = parse_text(tmp_path, f"<< fit.tables.coefficients >>\n\n{private}")
    assert not any(NOTE_WORDS in text for text in read_all_targets(lecture).values())
    assert read_all_targets(lecture, answers=True)["html"].count(NOTE_WORDS) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("::: {.exercise}\n<< fit.figures.fit >>\n:::", "Neutral scatter"),
        ("<< fit.figures.fit >>\n\n::: {#exr-a}\nWhat fails?\n:::", "Neutral scatter"),
        ("<< fit >>\n\n## B\n\n::: {.exercise}\nSee @fig-fit-fit.\n:::", "Neutral scatter"),
        ("::: {.exercise}\n<< fit.figures.fit | alt('Own') >>\n:::", "Own"),
        ("<< fit >>\n\n## B\n\n::: {.exercise}\nWhy?\n:::", "Alt: Sale price against floor area."),
    ],
)
def test_figure_of_exercise_has_neutral_alt_text(tmp_path, text, expected):
    tree = compose_text(tmp_path, text).files["tree.json"].decode()
    assert list(map(json.loads, re.findall(r'"fig-alt", ("[^"]*")', tree))) == [expected]
