"""The format `pdf`: each variant's handout.pdf, print.pdf and key.pdf."""

import io
import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

lazy import pypdf

from lecturekit.assessment.handouts import (
    PaperComposer,
    create_work_directory,
    format_total_points,
    make_variant_title,
)
from lecturekit.assessment.roster import make_directory_name
from lecturekit.assessment.variants import Variant
from lecturekit.assessment.writer import ExportContext
from lecturekit.pandoc.tree import make_raw_block
from lecturekit.render.fonts import describe_missing_glyphs, find_missing_glyphs, read_print_fonts
from lecturekit.render.theming import read_theme_file
from lecturekit.render.typst import quote_string

_BODY_MARKER = "\n// lk-body\n"
_KEY_LAYOUT = """
#let lk-handout = lk-key.with({first_page})
#let (lk-box, lk-choices, lk-table) = (lk-key-box, lk-key-choices, lk-whole-table)
"""
# Typst holds a whole document in memory, so key.pdf is compiled in chunks of this many variants.
_KEY_CHUNK_SIZE = 100


@dataclass(frozen=True)
class PdfPart:
    """One variant's finished handout, and the source of its section of key.pdf."""

    handout: bytes
    key_preamble: str
    key_body: str
    key_files: dict[str, bytes] = field(doc="The images and the logo, by path.")
    missing_glyphs: list[str]
    uses_system_fonts: bool


class PdfWriter:
    """Compiles the course's Typst template without Quarto."""

    def __init__(self, context: ExportContext) -> None:
        self.context = context
        self.composer = PaperComposer(context, "pdf")
        self.definitions = "".join(
            read_theme_file(name, context.analysis.config)
            for name in ("definitions.typ", "typst-template.typ", "assessment.typ")
        )

    def render_variants(self, variants: Sequence[Variant]) -> list[PdfPart]:
        """Return each variant's part.

        Raises:
            UserError: Typst failed, or the template has content that only Quarto can render.
        """
        groups = [self.composer.compose_papers(variant, has_key=True) for variant in variants]
        for variant, (handout, key) in zip(variants, groups, strict=True):
            total = quote_string(format_total_points(variant))
            title = quote_string(make_variant_title(variant.id))
            handout.blocks.insert(0, make_raw_block("typst", f"#lk-candidate({total})"))
            key.blocks.insert(0, make_raw_block("typst", f"#lk-variant({title}, {total})"))
        papers = [paper for group in groups for paper in group]
        theme = self.composer.build_theme_files(variants[0])
        logo = {name: data for name, data in theme.items() if name.startswith("theme/logo")}
        template = (theme["theme/page.typ"] + theme["theme/typst-show.typ"]).decode()
        files = {name: data for handout, _ in groups for name, data in handout.files.items()}
        # The course's own rules may name any font of the machine.
        has_own_rules = "handout.typ" in variants[0].lecture.resources.theme
        parts = []
        with create_work_directory(theme | files) as directory:
            sources = self.composer.write_papers(
                papers, f"{template}{_BODY_MARKER}$body$\n", directory
            )
            for (_, key), (source, key_source) in zip(
                groups, itertools.batched(sources, 2, strict=True), strict=True
            ):
                missing = find_missing_glyphs(source)
                pdf = self.context.quarto.typst.compile(
                    self.definitions + source,
                    directory,
                    [] if missing else ["--pdf-standard=ua-1"],
                    uses_system_fonts=bool(missing) or has_own_rules,
                )
                missing += find_missing_glyphs(key_source)
                preamble, _, body = key_source.partition(_BODY_MARKER)
                uses_system_fonts = bool(missing) or has_own_rules
                parts.append(
                    PdfPart(pdf, preamble, body, key.files | logo, missing, uses_system_fonts)
                )
        return parts

    def assemble_files(self, parts: dict[str, PdfPart]) -> dict[str, bytes]:
        """Return the handouts, print.pdf and key.pdf."""
        if missing := sorted({glyph for part in parts.values() for glyph in part.missing_glyphs}):
            self.context.warn(f"{self.context.analysis.name}: {describe_missing_glyphs(missing)}")
        files = {
            f"variants/{make_directory_name(variant_id)}/handout.pdf": part.handout
            for variant_id, part in parts.items()
        }
        with ThreadPoolExecutor(1) as executor:
            key = executor.submit(self._compile_key, list(parts.values()))
            return files | {"print.pdf": _join_handouts(parts), "key.pdf": key.result()}

    def _compile_key(self, parts: list[PdfPart]) -> bytes:
        files = {name: data for part in parts for name, data in part.key_files.items()}

        def compile_chunk(chunk: Sequence[PdfPart], first_page: int) -> bytes:
            preamble = _KEY_LAYOUT.format(first_page=first_page) + parts[0].key_preamble
            return self.context.quarto.typst.compile(
                "\n".join([self.definitions, preamble, *(part.key_body for part in chunk)]),
                directory,
                ["--no-pdf-tags"],
                uses_system_fonts=any(part.uses_system_fonts for part in chunk),
            )

        with create_work_directory(read_print_fonts() | files) as directory:
            if len(parts) <= _KEY_CHUNK_SIZE:
                return compile_chunk(parts, 1)
            writer = pypdf.PdfWriter()
            for chunk in itertools.batched(parts, _KEY_CHUNK_SIZE, strict=False):
                pdf = compile_chunk(chunk, len(writer.pages) + 1)
                reader = pypdf.PdfReader(io.BytesIO(pdf))
                writer.append(reader, excluded_fields=["/Annots"])
                writer.reset_translation(reader)
        return _serialize_pdf(writer)


def _join_handouts(parts: dict[str, PdfPart]) -> bytes:
    """Return the handouts' own pages, with a blank one after each that ends on an odd page."""
    writer = pypdf.PdfWriter()
    for variant_id, part in parts.items():
        reader = pypdf.PdfReader(io.BytesIO(part.handout))
        pages = [writer.add_page(page, ["/Annots", "/StructParents"]) for page in reader.pages]
        if len(pages) % 2:
            writer.add_blank_page(pages[-1].mediabox.width, pages[-1].mediabox.height)
        writer.add_outline_item(title=make_variant_title(variant_id), page_number=pages[0])
        # The writer would otherwise keep every reader in memory.
        writer.reset_translation(reader)
    name = pypdf.generic.NameObject
    writer.create_viewer_preferences()[name("/Duplex")] = name("/DuplexFlipLongEdge")
    return _serialize_pdf(writer)


def _serialize_pdf(writer: pypdf.PdfWriter) -> bytes:
    stream = io.BytesIO()
    writer.write(stream)
    return stream.getvalue()
