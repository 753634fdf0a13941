"""Composes each variant's handout and key in the course's theme, and has Pandoc write them."""

import datetime
import hashlib
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from lecturekit.assessment.content import build_content
from lecturekit.assessment.figures import draw_figure
from lecturekit.assessment.variants import Variant
from lecturekit.assessment.worked_answers import build_key_blocks
from lecturekit.assessment.writer import ExportContext
from lecturekit.documents.boxes import format_points, split_title
from lecturekit.documents.editions import Audience
from lecturekit.pandoc.codec import encode_document, encode_nodes
from lecturekit.pandoc.tree import Node, extract_text, make_text, transform_nodes
from lecturekit.render import theming
from lecturekit.render.settings import (
    INSTRUCTOR_EDITION,
    PAPER_SIZES,
    QUARTO_FORMATS,
    list_author_names,
    select_settings,
)
from lecturekit.results.questions import Exercise
from lecturekit.templates.escaping import collapse_whitespace, guard_text

_SCRIPT = Path(__file__).with_name("handouts.lua")
_MAX_DEFAULT_LINE_COUNT = 26


@dataclass
class Paper:
    """A variant's handout or key, as Pandoc's input."""

    blocks: list[Node]
    metadata: dict[str, Any] = field(doc="The template's variables, in Pandoc's JSON form.")
    files: dict[str, bytes] = field(doc="The images and style sheets, each named by its hash.")
    id_prefix: str = field(default="", doc="Keeps footnote ids unique where variants share a page.")


def make_variant_title(variant_id: str) -> str:
    """Return the words that identify a variant on its pages."""
    return f"Variant {collapse_whitespace(variant_id)}"


def format_total_points(variant: Variant) -> str:
    """Return the sum of the points of `variant`, such as "12 points"."""
    return format_points(sum(exercise.points for exercise in variant.exercises))


@contextmanager
def create_work_directory(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yield a temporary directory that holds `files`."""
    with tempfile.TemporaryDirectory(prefix="lecturekit-") as name:
        directory = Path(name).resolve()
        for path, content in files.items():
            (directory / path).parent.mkdir(exist_ok=True)
            (directory / path).write_bytes(content)
        yield directory


class PaperComposer:
    """Builds the papers of one export in one format."""

    def __init__(self, context: ExportContext, format: Literal["html", "pdf"]) -> None:
        self.context = context
        self.format = format
        self.course = context.analysis.config
        logo = theming.read_logo(self.course, context.analysis.course.root)
        self._logo_files = {f"theme/logo{logo[0]}": logo[1]} if logo else {}

    def build_theme_files(self, variant: Variant) -> dict[str, bytes]:
        """Return the theme and the logo by path. They are the same for every variant."""
        additions = variant.lecture.resources.theme
        return theming.build_theme_files(self.format, self.course, additions) | self._logo_files

    def compose_papers(self, variant: Variant, *, has_key: bool) -> list[Paper]:
        """Return the handout of `variant`, and then its key if `has_key` is true.

        Raises:
            UserError: The template has content that only Quarto can render.
        """
        results, files = variant.lecture.results, dict[str, bytes]()
        assets = variant.lecture.resources.assets

        def add_image(name: str) -> str:
            if name in assets:
                return name
            image = draw_figure(variant, name)
            path = f"figures/{hashlib.sha256(image.content).hexdigest()[:16]}{image.suffix}"
            files[path] = image.content
            return path

        def make_paper(blocks: list[Node], texts: dict[str, list[Node]], id_prefix: str) -> Paper:
            metadata = self._build_metadata(variant, texts)
            tree = json.dumps(encode_document(blocks, metadata))
            used_files = {name: data for name, data in (assets | files).items() if name in tree}
            return Paper(blocks, metadata, used_files, id_prefix)

        content = build_content(variant, Audience(self.format), add_image)
        titles = {"title": results.title, "subtitle": results.subtitle}
        texts = {key: self.make_inlines(text) for key, text in titles.items() if text}
        edition = {"lk-edition": self.make_inlines(make_variant_title(variant.id))}
        fields = dict(content.fields)
        blocks = [
            *fields.pop("abstract", []),
            *transform_nodes(content.blocks, self._finish_exercise),
        ]
        papers = [make_paper(blocks, texts | fields | edition, "")]
        if has_key:
            worked = build_content(variant, Audience(self.format, "instructor"), add_image)
            blocks = build_key_blocks(variant, content.blocks, worked.blocks, self.format)
            texts["subtitle"] = self.make_inlines("Key and worked answers")
            texts["lk-edition"] = self.make_inlines(INSTRUCTOR_EDITION)
            id_prefix = f"v{hashlib.sha256(variant.id.encode()).hexdigest()[:12]}-"
            papers.append(make_paper(blocks, texts, id_prefix))
        return papers

    def make_inlines(self, text: str) -> list[Node]:
        """Return inlines that print `text` exactly."""
        text = collapse_whitespace(text)
        return [make_text(guard_text(text) if self.format == "pdf" else text)]

    def write_papers(self, papers: Sequence[Paper], template: str, directory: Path) -> list[str]:
        """Return the HTML or Typst source of each of `papers`, from one run of Pandoc.

        Args:
            papers: The documents.
            template: The text of a Pandoc template, whose partials are in the theme.
            directory: Holds the files of `build_theme_files`.
        """
        documents = [
            {"tree": json.dumps(encode_document(p.blocks, p.metadata)), "id_prefix": p.id_prefix}
            for p in papers
        ]
        request = {"format": QUARTO_FORMATS[self.format], "template": template}
        text = json.dumps(request | {"documents": documents})
        outputs: list[str] = json.loads(
            self.context.quarto.pandoc.run(["lua", str(_SCRIPT)], text, directory)
        )
        return outputs

    def _finish_exercise(self, box: Node) -> list[Node] | None:
        """Every exercise states its points, and on paper an open one has lines to write on."""
        if not isinstance(exercise := box.data, Exercise):
            return None
        title, children = split_title(box)
        if title[-1].text != (points := f" ({format_points(exercise.points)})"):
            heading = box.children[0].copy(children=[Node("Para", [*title, make_text(points)])])
            box = box.copy(children=[heading, *children])
        is_open = exercise.entries[0].question is None
        if self.format == "pdf" and is_open and exercise.line_count is None:
            line_count = min(2 + round(2 * exercise.points), _MAX_DEFAULT_LINE_COUNT)
            box = box.copy(attributes=box.attributes | {"lines": str(line_count)})
        return [box]

    def _build_metadata(self, variant: Variant, texts: dict[str, list[Node]]) -> dict[str, Any]:
        """Return the variables that Quarto would give the theme's templates."""
        settings, _ = select_settings(variant.lecture.settings, self.format)
        course = self.course

        def encode_value(value: Any) -> dict[str, Any]:
            match value:
                case dict():
                    return {"t": "MetaMap", "c": {k: encode_value(v) for k, v in value.items()}}
                case [Node(), *_]:
                    return {"t": "MetaInlines", "c": encode_nodes(value)}
                case list():
                    return {"t": "MetaList", "c": list(map(encode_value, value))}
            raw = Node("RawInline", text=str(value), data=QUARTO_FORMATS[self.format])
            return encode_value([raw])

        names = filter(None, list_author_names(settings.get("author", course.author)))
        labels = {"lk-course": course.title, "date": self._format_date(settings.get("date"))}
        page_title = " · ".join(extract_text(texts[key]) for key in ("title", "lk-edition"))
        metadata: dict[str, Any] = {
            "lang": "en-GB",
            "papersize": PAPER_SIZES[course.paper],
            **{
                k: settings[k] for k in ("lang", "papersize", "fontsize", "margin") if k in settings
            },
            **{key: self.make_inlines(text) for key, text in labels.items() if text},
            **texts,
            "pagetitle": self.make_inlines(page_title),
            "by-author": [{"name": {"literal": self.make_inlines(name)}} for name in names],
            "lk-logo": list(self._logo_files),
        }
        if self.format == "html":
            own = settings.get("css", [])
            own = own if isinstance(own, list) else [own]
            metadata["css"] = ["theme/site.css", "theme/handout.css", *own]
        return {key: encode_value(value) for key, value in metadata.items()}

    def _format_date(self, text: str | None) -> str:
        if not text or text in ("today", "now", "last-modified"):
            return self.course.long_date
        with suppress(ValueError):
            date = datetime.date.fromisoformat(str(text))
            return self.course.model_copy(update={"date": date}).long_date
        return str(text)
