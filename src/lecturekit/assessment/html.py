"""The format `html`: each variant's handout.html, and key.html if there is no key.pdf."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from lecturekit.assessment.handouts import (
    PaperComposer,
    create_work_directory,
    format_total_points,
    make_variant_title,
)
from lecturekit.assessment.roster import make_directory_name
from lecturekit.assessment.variants import Variant
from lecturekit.assessment.writer import ExportContext
from lecturekit.pandoc.tree import Node, make_raw_block, transform_nodes
from lecturekit.render.document import MAX_EMBEDDED_BYTES
from lecturekit.render.fonts import build_font_faces
from lecturekit.render.html_postprocessing import make_data_url, postprocess_page
from lecturekit.results.words import join_words

# Stands in for Quarto's partial of this name.
_METADATA_PARTIAL = {
    "theme/metadata.html": b'<meta charset="utf-8">\n'
    b'<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    b"<title>$pagetitle$</title>"
}


@dataclass(frozen=True)
class Page:
    """A finished page but for its fonts, of which thousands of copies would fill the memory."""

    markup: bytes

    def __bytes__(self) -> bytes:
        faces = build_font_faces(has_maths=b"<math" in self.markup)
        return self.markup.replace(b"<style></style>", f"<style>{faces}</style>".encode(), 1)


@dataclass(frozen=True)
class HtmlPart:
    """One variant's pages."""

    handout: Page
    key: str = field(doc="A whole page, whose `key_files` are not embedded yet, or else empty.")
    key_files: dict[str, bytes]


class HtmlWriter:
    """Writes pages that work alone and offline."""

    def __init__(self, context: ExportContext) -> None:
        self.composer = PaperComposer(context, "html")
        self.has_key = "pdf" not in context.formats

    def render_variants(self, variants: Sequence[Variant]) -> list[HtmlPart]:
        """Return each variant's finished handout, and its section of the key."""
        groups = [self.composer.compose_papers(each, has_key=self.has_key) for each in variants]
        for variant, (handout, *_) in zip(variants, groups, strict=True):
            blocks = transform_nodes(handout.blocks, _label_blank)
            handout.blocks = [_build_summary(variant), *blocks]
        papers = [paper for group in groups for paper in group]
        theme = self.composer.build_theme_files(variants[0]) | _METADATA_PARTIAL
        files = {name: data for handout, *_ in groups for name, data in handout.files.items()}
        with create_work_directory(theme | files) as directory:
            template = theme["theme/handout.html"].decode()
            pages = iter(self.composer.write_papers(papers, template, directory))
            parts = []
            for group in groups:
                page = _embed_files(next(pages), directory)
                key = (next(pages), theme | group[1].files) if self.has_key else ("", {})
                parts.append(HtmlPart(page, *key))
            return parts

    def assemble_files(self, parts: dict[str, HtmlPart]) -> dict[str, Page]:
        """Return the handouts, and key.html if the export has no key.pdf."""
        files = {
            f"variants/{make_directory_name(variant_id)}/handout.html": part.handout
            for variant_id, part in parts.items()
        }
        return files | {"key.html": _join_keys(parts)} if self.has_key else files


def _embed_files(page: str, directory: Path) -> Page:
    return Page(postprocess_page(page, directory, font_faces="").encode())


def _label_blank(node: Node) -> list[Node] | None:
    """A screen reader would read each underscore."""
    attributes = {"role": "img", "aria-label": "blank"}
    return [node.copy(attributes=attributes)] if "lk-blank" in node.classes else None


def _build_summary(variant: Variant) -> Node:
    """Return the line with the total points and the links to the data."""
    is_embedded = sum(map(len, variant.data_files.values())) <= MAX_EMBEDDED_BYTES
    links = [
        f'<a download="{html.escape(name)}" '
        f'href="{make_data_url(name, csv) if is_embedded else quote(name)}">{html.escape(name)}</a>'
        for name, csv in variant.data_files.items()
    ]
    items = [f"<strong>Total: {format_total_points(variant)}</strong>"]
    items += [f"<span>Download your data: {join_words(links)}</span>"] if links else []
    return make_raw_block("html", f'<p class="lk-summary">{" ".join(items)}</p>')


def _join_keys(parts: dict[str, HtmlPart]) -> Page:
    links, sections = [], []
    for number, (variant_id, part) in enumerate(parts.items(), 1):
        body = part.key.partition("<main>")[2].rpartition("</main>")[0]
        title = html.escape(make_variant_title(variant_id))
        links.append(f'<a href="#variant-{number}">{html.escape(variant_id)}</a>')
        sections.append(f'<section><h1 id="variant-{number}">{title}</h1>{body}</section>')
    first = next(iter(parts.values())).key
    index = f'<nav class="lk-variants" aria-label="Variants">{" ".join(links)}</nav>'
    main = f"<main>{index}{''.join(sections)}</main>"
    page = first.partition("<main>")[0] + main + first.rpartition("</main>")[2]
    files = {name: data for part in parts.values() for name, data in part.key_files.items()}
    with create_work_directory(files) as directory:
        return _embed_files(page, directory)
