"""Synthetic results, so that documents are tested without any statistics."""

import base64
import datetime
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from lecturekit.documents.editions import Audience
from lecturekit.documents.lecture import parse_lecture
from lecturekit.errors import UserError, UserErrorGroup
from lecturekit.render.document import TREE_FILE, compose_document
from lecturekit.render.notebook import build_notebooks
from lecturekit.render.quarto import find_quarto
from lecturekit.results import tex
from lecturekit.results.analysis import Results, Slot, Source
from lecturekit.results.listing import Listing, Program
from lecturekit.results.metadata import DatasetMetadata, Variable
from lecturekit.results.numbers import Count, Unit, format_amount, format_p_value, format_percent
from lecturekit.results.step import Equation, Figure, Outputs, StepResult, Table
from lecturekit.spec.course import CourseConfig
from lecturekit.templates.escaping import GUARD
from lecturekit.templates.loader import load_template

FORMATS = ["html", "pdf", "slides"]
COURSE = CourseConfig(
    title="Statistics 210", author="The teaching team", date=datetime.date(2027, 1, 4)
)
PRICE = Variable("price", "sale price", "number", Unit("$"))
AREA = Variable("area", "floor area", "number", Unit("square feet", "square foot"))
COOLING = Variable("cooling", "cooling", "category", levels={"o": "other", "c": "central"})
SETUP = ("import pandas as pd", 'data = pd.read_csv("data/houses.csv")')
R_SETUP = ("library(infer)", 'data <- read.csv("data/houses.csv")')
NOTE = "3 houses were left out because their floor area is missing."


def make_listing(code):
    return Listing(Program(SETUP, code), Program(R_SETUP, f"set.seed(1)\nin_r({len(code)})"))


def make_figure(caption="Sale price against floor area.", mark="scatter", width=6.3, height=3.7):
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" id="{mark}" width="{width * 72}pt" '
        f'height="{height * 72}pt" viewBox="0 0 {width} {height}">'
        f'<rect width="{width}" height="{height}" fill="#dde6ef"/></svg>'
    )
    code = repr(mark)
    return Figure(
        caption,
        f"Alt: {caption}",
        svg.encode(),
        width,
        height,
        make_listing(code),
        f"Neutral {mark}",
    )


def make_table(headings, cells, caption="A table.", **more):
    numeric = more.pop("numeric", [index > 0 for index in range(len(headings))])
    rows = [dict(zip(headings, row, strict=True)) for row in cells]
    return Table(caption, headings, numeric, cells, rows, **more)


def make_fit():
    coefficients = make_table(
        ["Term", "Estimate", "Standard error", "p-value"],
        [
            ["Intercept", "116,652.33", "53,302.5", "0.031"],
            ["Floor area", "0.00015", "18", "< 0.001"],
        ],
        "The fitted coefficients.",
        listing=make_listing("print(data.price.mean())"),
        footnote="Intervals use the t distribution.",
    )
    return StepResult(
        "regression",
        "Sale price and floor area",
        values={
            "n": Count(1098),
            "r_squared": format_percent(0.445),
            "significant": True,
            "missing": None,
            "p_value": format_p_value(1e-9),
            "terms": {
                "area": {"estimate": format_amount(-159.483, Unit("$")), "values": 3, "items": 4}
            },
        },
        text={"interpretation": "A square foot goes with $159.48 more, from $5 to $10."},
        equations={
            "equation": Equation(
                rf"\widehat{{{tex.format_text('sale price')}}} = "
                rf"{tex.format_digits('116,652')} + 159.48 x",
                "predicted sale price is a line in x",
            )
        },
        tables={
            "coefficients": coefficients,
            "head": make_table(
                ["Owner", "Price"], [["Row-secret", "1"]], "First rows.", private=True
            ),
        },
        figures={
            "fit": make_figure(),
            "extra": make_figure("Only for the answer.", "answer-figure"),
        },
        notes=[NOTE],
        listing=make_listing("print(len(data))"),
        section=[
            ("text", "interpretation"),
            ("equations", "equation"),
            ("tables", "coefficients"),
            ("figures", "fit"),
        ],
        declared=Outputs(
            values={"n": "", "odds_ratio": "", "terms.*.estimate": "", "terms.*.std_error": ""},
            tables={"coefficients": "", "anova": ""},
        ),
    )


def make_results(*, share=True, steps=None, remarks=None, **changes):
    about = DatasetMetadata(
        "houses", "houses sold", "house", "houses", credit="OpenIntro", share=share, n=1101
    )
    columns = {column.name: column for column in (PRICE, AREA, COOLING)}
    source = Source(
        replace(about, checksum="sha256:" + "ab" * 32), columns, format_csv=lambda: b"price\n1\n3\n"
    )
    roles = {"response": PRICE, "predictor": AREA, "group": COOLING, "cut": "2.5", "year": "1972"}
    slot = Slot(source, roles | {"features": [AREA, COOLING, PRICE]}, remarks or {})
    steps = {"fit": make_fit()} if steps is None else steps
    made = Results("slr", "Inference for a slope", 119, {"data": slot}, steps, {"pandas": "3.1"})
    return replace(made, **changes)


@cache
def get_quarto():
    return find_quarto(None, print)


def write_file(root, name, text):
    path = root / "reports" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def load_text(root, text):
    path = write_file(root, "lecture.qmd", text)
    return load_template(path, [path.parent], get_quarto().pandoc)


def parse_text(root, text, results=None, course=COURSE):
    template = load_text(root, text)
    return parse_lecture(template, results or make_results(), course, get_quarto().pandoc)


def list_errors(root, text, results=None):
    with pytest.raises(UserError) as failure:
        parse_text(root, text, results)
    return UserErrorGroup([failure.value]).errors


def compose_text(
    root, text, format="html", *, results=None, edition="student", answers=False, course=COURSE
):
    lecture = parse_text(root, text, results, course)
    audience = Audience("notebook", edition, answers)
    downloads = build_notebooks(lecture, audience, course, get_quarto().pandoc)
    audience = Audience(format, edition, answers)
    return compose_document(lecture, audience, course, root, downloads=downloads)


def read_all_targets(lecture, edition="student", answers=False):
    """Return, for each target, every byte that its reader could get."""
    audience = Audience("notebook", edition, answers)
    files = {"notebook": build_notebooks(lecture, audience, COURSE, get_quarto().pandoc)}
    for cell in json.loads(files["notebook"]["notebook.ipynb"])["cells"]:
        for name, attachment in cell.get("attachments", {}).items():
            files["notebook"][name] = base64.b64decode(*attachment.values())
    for format in FORMATS:
        audience = Audience(format, edition, answers)
        files[format] = compose_document(lecture, audience, COURSE, Path()).files
    return {
        target: "".join(
            content.decode() for path, content in contents.items() if "fonts" not in path
        )
        for target, contents in files.items()
    }


def write_markdown(document):
    """Return a document's front matter and tree as readable Markdown."""
    target = "markdown-smart-simple_tables-multiline_tables-grid_tables"
    arguments = ["-f", "json", "-t", target, "--wrap=none"]
    body = get_quarto().pandoc.run(arguments, document.files[TREE_FILE].decode())
    front_matter = document.files[document.source].decode().split("\n---\n")[0]
    return f"{front_matter}\n---\n\n{body}".replace(GUARD, "")


BIB = """@book{efron,
  author = {Efron, Bradley and Tibshirani, Robert J.},
  title = {An Introduction to the Bootstrap},
  publisher = {Chapman and Hall},
  year = {1993}
}
"""

LECTURE = r"""---
subtitle: What << roles.predictor >> says about << roles.response >>
---

<!-- comment-secret -->
# The model

## Goals

- Read a slope $\beta_1$ in the units of the data [@efron].
- Say why $\hat{y}_i = \bar{x} + \sqrt{s^2 / n}$ is *not $\mu$*.

::: {.callout-warning}
## Association is not cause
The data are << data.design >>.
:::

::: {#def-slope}
## Slope
The change in the mean of $Y$ for one unit of $x$.
:::

::: {.notes}
notes-secret
:::

## The fit {#sec-fit}

<< fit >>

See << fit.tables.coefficients.ref >>, @fig-fit-fit, @eq-fit-equation and @eq-se in @sec-fit.

$$
\begin{aligned}
\operatorname{SE}(\hat\beta_1) &= \frac{\hat\sigma}{\sqrt{\sum_{i=1}^n (x_i - \bar x)^2}} \\
&= \left(\frac{<< fit.terms.area.estimate >>}{<< fit.n >>}\right), \quad p << fit.p_value >>
\end{aligned}
$$ {#eq-se}

::: {.handout-only}
Handout prose.

<< fit.tables.head >>
:::

# Practice

## Try it

::: {.exercise title="Reading $b_1$"}
Interpret the slope of @def-slope.
:::

::: {.answer}
answer-secret: << fit.interpretation >>

<< fit.figures.extra >>
:::

## Again

The same figure, with a few words beside it that say what the room should look for, and then some
more words so that the two cannot be stacked one above the other on a single slide. It takes three
or four lines of text to get there, and so here is one more sentence to be sure of that much.

<< fit.figures.fit >>

| Symbol | Meaning |
|---|---|
| $n$ | the number of << data.rows >> |
"""
