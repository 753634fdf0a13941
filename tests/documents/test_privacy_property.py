"""Random nestings of markup: no private mark reaches a student, and every public mark does."""

import io
import itertools
import random
import re
import textwrap

import pytest
from document_fixtures import (
    FORMATS,
    compose_text,
    get_quarto,
    parse_text,
    read_all_targets,
    write_file,
)
from pypdf import PdfReader

MARK = re.compile(r"(?:public|answer|hidden)\d+x", re.I)
ANSWER_ATTRIBUTES = [".answer", ".solution", ".wide .answer"]
HIDDEN_ATTRIBUTES = [".notes", ".hidden", ".content-hidden", '.content-visible when-profile="key"']
# Text that has a meaning elsewhere in Markdown, or that a scanner could pair up wrongly.
NOISE = ["\\$5 ", "`:::` ", "$[0, 1)$ ", "[1, 2] ", "a_b ", "`<!--` ", "<< fit.n >> ", "{a} "]


class TemplateGenerator:
    """Writes valid Markdown in which each mark says who may read it."""

    def __init__(self, root, seed):
        self.root, self.random, self.serials = root, random.Random(seed), itertools.count()
        self.marks, self.definitions = set(), []

    def make_mark(self, visibility):
        self.marks.add(mark := f"{visibility}{next(self.serials)}x")
        return mark

    def restrict(self, visibility):
        """Return a random attribute list, and the visibility of what it applies to."""
        own = self.random.choice(["public", "answer", "hidden"])
        choices = {"public": [".wide"], "answer": ANSWER_ATTRIBUTES, "hidden": HIDDEN_ATTRIBUTES}
        strictest = max(own, visibility, key=list(choices).index)
        return f"{{{self.random.choice(choices[own])}}}", strictest

    def write_inlines(self, visibility, depth, *, allows_notes=True):
        parts = [self.make_mark(visibility)]
        for _ in range(self.random.randrange(3) if depth else 0):
            kind = self.random.choice(["span", "strong", "comment", "link", "note", "noise"])
            if kind == "span":
                attributes, inner = self.restrict(visibility)
                text = self.write_inlines(inner, depth - 1, allows_notes=allows_notes)
                parts.append(f"[{text}]{attributes}")
            elif kind == "strong":
                parts.append(f"**{self.make_mark(visibility)}**")
            elif kind == "comment":
                parts.append(f"<!-- {self.make_mark('hidden')} -->")
            elif kind == "link" and visibility != "public":
                parts.append(f"[key](https://example.org/{self.make_mark('hidden')}){{.notes}}")
            elif kind == "note" and allows_notes:
                label = f"[^n{next(self.serials)}]"
                first, second = (
                    self.write_inlines(visibility, 1, allows_notes=False) for _ in "ab"
                )
                self.definitions.append(f"{label}: {first}\n\n    {second}")
                parts.append(f"word{label}")
            else:
                parts.append(self.random.choice(NOISE).strip())
        return " ".join(parts)

    def write_blocks(self, visibility, depth):
        blocks = [self.write_block(visibility, depth) for _ in range(self.random.randint(1, 3))]
        return "\n\n".join([self.write_inlines(visibility, 2), *blocks])

    def write_block(self, visibility, depth):
        kinds = ["paragraph", "code", "cell", "table", "step", "image", "comment"]
        kind = self.random.choice(kinds + ["div", "list", "quote", "section", "include"] * depth)
        if kind == "paragraph":
            return self.write_inlines(visibility, 2)
        if kind == "code":
            fence = self.random.choice(["```", "~~~~"])
            return f"{fence}python\n# {self.make_mark(visibility)}\n\nx = [1\n{fence}"
        if kind == "cell":
            return f"```{{r}}\n#| include: false\n{self.make_mark('hidden')}\n```"
        if kind == "table":
            cells = [self.write_inlines(visibility, 1, allows_notes=False) for _ in "ab"]
            return f"| a | b |\n|---|---|\n| {' | '.join(cells)} |"
        if kind == "step":
            return self.random.choice(["<< fit >>", "<< fit.figures.extra >>", "<< fit.notes >>"])
        if kind == "image":
            mark = self.make_mark(visibility)
            size = 'xmlns="http://www.w3.org/2000/svg" width="90" height="30"'
            write_file(self.root, f"{mark}.svg", f'<svg {size}><g id="{mark}"/></svg>')
            return f"![{mark}]({mark}.svg)"
        if kind == "comment":
            return f"<!-- {self.make_mark('hidden')}\n\n::: -->"
        if kind == "div":
            attributes, inner = self.restrict(visibility)
            return f"::: {attributes}\n{self.write_blocks(inner, depth - 1)}\n:::"
        if kind == "section":
            attributes, inner = self.restrict(visibility)
            heading = "#" * (5 - depth)
            title, body = (
                self.write_inlines(inner, 1, allows_notes=False),
                self.write_blocks(inner, depth - 1),
            )
            next_heading = f"{heading} {self.make_mark(visibility)}"
            return f"{heading} {title} end {attributes}\n\n{body}\n\n{next_heading}"
        body = self.write_blocks(visibility, depth - 1)
        if kind == "list":
            marker = self.random.choice(["-   ", "1.  ", "(a) "])
            return marker + textwrap.indent(body, "    ").lstrip()
        if kind == "quote" and "{{<" not in body:
            return textwrap.indent(body, "> ", lambda line: True)
        name = f"_part{next(self.serials)}.qmd"
        write_file(self.root, name, body)
        return f"{{{{< include {name} >}}}}"

    def write_template(self):
        body = "\n\n".join(self.write_blocks("public", 3) for _ in range(2))
        return "\n\n".join([body, "The end.", *self.definitions])

    def get_marks(self, *visibilities):
        return {mark for mark in self.marks if mark.startswith(visibilities)}


@pytest.mark.parametrize("seed", range(40))
def test_students_get_exactly_public_marks(tmp_path, seed):
    generator = TemplateGenerator(tmp_path, seed)
    lecture = parse_text(tmp_path, generator.write_template())
    for answers, visibilities in ((False, ["public"]), (True, ["public", "answer"])):
        for target, text in read_all_targets(lecture, answers=answers).items():
            assert set(MARK.findall(text)) == generator.get_marks(*visibilities), target


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(100, 106))
def test_rendered_files_hold_exactly_public_marks(tmp_path, seed):
    generator = TemplateGenerator(tmp_path, seed)
    template = generator.write_template()
    for format in FORMATS:
        content = get_quarto().render(compose_text(tmp_path, template, format))
        text = content.decode(errors="replace")
        if format == "pdf":
            text += " ".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
        assert set(MARK.findall(text)) == generator.get_marks("public"), format
