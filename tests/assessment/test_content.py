import json

import pytest
from assessments import make_generator, write_assessment

from lecturekit.assessment.content import build_blocks
from lecturekit.documents.editions import Audience
from lecturekit.errors import UserError
from lecturekit.pandoc.codec import encode_document
from lecturekit.pandoc.tree import extract_text, walk_nodes

EXERCISE = "\n::: {.exercise}\nWhy?\n:::\n"
FLOATS = r"""
## The data {#sec-data}

See @fig-own, @fig-fit-fit, @fig-right, @tbl-own, @eq-line, @lst-code, @def-slope and @sec-data.

![Own](dot.svg){#fig-own fig-alt="A dot"}

<< fit.figures.fit >>

::: {#fig-pair layout-ncol=2}
![Left](dot.svg){#fig-left}

![Right](dot.svg){#fig-right}

Two dots
:::

| a |
|---|
| 1 |

: Typed {#tbl-own}

$$ y = x $$ {#eq-line}

```{#lst-code .python lst-cap="Code"}
x = 1
```

::: {#def-slope}
Rise over run.
:::

::: {.answer}
<< fit.tables.coefficients >>
:::
"""
EDITIONS = ("student", "instructor")


def draw_variant(course, template):
    write_assessment(course, template=template + EXERCISE)
    course.write("reports/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    return make_generator(course).draw_variant("1")


def read_text(variant, edition="student"):
    blocks = build_blocks(variant, Audience("html", edition), str)
    # Encoding fails on a tag whose fields Pandoc lacks, and conversion on an unknown tag.
    pandoc = variant.lecture.resources.source.pandoc
    assert pandoc.convert([json.dumps(encode_document(blocks))], "json", "html")[0].succeeded
    return extract_text(blocks).replace("\xa0", " ")


def test_floats_are_numbered_alike_in_both_editions(course):
    variant = draw_variant(course, FLOATS)
    student, instructor = (read_text(variant, edition) for edition in EDITIONS)
    for expected in (
        "See Figure 1, Figure 2, Figure 3 (b), Table 1, Equation 1, Listing 1, Definition 1 and "
        "“The data”.",
        *("Figure 1: Own", "Figure 2: Harvest", "(b) Right", "Figure 3: Two dots"),
        *("Table 1: Typed", r"\qquad(1)", "Listing 1: Code"),
    ):
        assert expected in student
        assert expected in instructor
    assert "Table A1: " in instructor
    assert "Table A1" not in student


def test_image_target_receives_figure_ids_and_asset_names(course):
    variant = draw_variant(course, FLOATS)
    blocks = build_blocks(variant, Audience("html"), "at/{}".format)
    own, fit, *_ = (node for node in walk_nodes(blocks) if node.tag == "Image")
    assert own.text.removeprefix("at/") in variant.lecture.resources.assets
    assert (extract_text([own]), fit.text) == ("A dot", "at/fig-fit-fit")


def test_sections_are_numbered_on_request(course):
    template = "---\nnumber-sections: true\n---\n## A\n\n## B\n\n### C {#sec-c}\n\nSee @sec-c.\n"
    assert "1 A2 B2.1 CSee Section 2.1." in read_text(draw_variant(course, template))


def test_reference_list_omits_citations_of_answers(course):
    entry = "@book{%s, author={%s, Ann}, title={Title}, year={%d}}\n"
    course.write("reports/references.bib", entry % ("a", "Ash", 1990) + entry % ("b", "Bay", 2001))
    variant = draw_variant(course, "As @a says.^[Also [@a].]\n\n::: {.answer}\n@b\n:::\n")
    student, instructor = (read_text(variant, edition) for edition in EDITIONS)
    assert "As Ash (1990) says." in student
    assert "Ash, Ann. 1990." in student
    assert "Bay" not in student
    assert "Bay, Ann. 2001." in instructor


@pytest.mark.parametrize(
    ("template", "line", "subject"),
    [
        ("Text.\n\n```{mermaid}\ngraph LR\n```\n", 3, "A mermaid diagram"),
        ("Text.\n\n\n{{< lipsum 1 >}}\n", 4, "The shortcode {{< lipsum 1 >}}"),
        ("---\ninclude-in-header:\n  text: <meta>\n---\n", 2, '"include-in-header"'),
    ],
)
def test_quarto_only_content_is_reported_with_its_line(course, template, line, subject):
    with pytest.raises(UserError, match="needs Quarto") as failure:
        read_text(draw_variant(course, template))
    assert failure.value.message.startswith(subject)
    assert failure.value.location.line == line
