"""Assembles everything that Quarto needs to make one document."""

import calendar
import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from lecturekit.documents.content import Content, ParsedLecture
from lecturekit.documents.editions import Audience
from lecturekit.documents.labels import remove_dangling_links
from lecturekit.documents.result_blocks import get_listing
from lecturekit.pandoc.codec import encode_document, encode_nodes
from lecturekit.pandoc.tree import Node, extract_text, make_text, walk_nodes
from lecturekit.render import end_matter, fonts, theming
from lecturekit.render.heading_levels import adapt_for_reading
from lecturekit.render.html_elements import convert_html_elements
from lecturekit.render.listings import LANGUAGE_NAMES, insert_setup
from lecturekit.render.lowering import Lowering
from lecturekit.render.practice import add_practice
from lecturekit.render.settings import build_default_settings, select_settings, write_front_matter
from lecturekit.render.slides.pagination import paginate_slides
from lecturekit.results.analysis import Results
from lecturekit.spec.course import CourseConfig, Format
from lecturekit.templates.escaping import escape_markdown
from lecturekit.templates.namespace import is_all_data_shared
from lecturekit.templates.views import make_label

OUTPUTS: dict[Format, str] = {"html": "handout.html", "pdf": "handout.pdf", "slides": "slides.html"}
# Read by theme/tree.lua. Writing the tree back to Markdown for Quarto to parse would be lossy.
TREE_FILE = "tree.json"
# Spliced into a finished page, since Quarto would parse and copy them several times over.
FONT_FACES = "theme/fonts.css"
# Past this size, downloads are links to the files beside the handout, and not inside it.
MAX_EMBEDDED_BYTES = 1_000_000


@dataclass(frozen=True)
class Document:
    """The input of one run of Quarto. It holds nothing that its reader may not have."""

    files: dict[str, bytes]
    output: str
    warnings: list[str]
    epoch: int = field(default=0, doc="The course's date in seconds, used in place of the clock.")

    @property
    def source(self) -> str:
        """The name of the .qmd among `files`."""
        return str(Path(self.output).with_suffix(".qmd"))

    @cached_property
    def digest(self) -> str:
        """A hash that changes whenever the output would."""
        parts = [(name, hashlib.sha256(data).digest()) for name, data in sorted(self.files.items())]
        return hashlib.sha256(repr((self.output, self.epoch, parts)).encode()).hexdigest()


def compose_document(
    lecture: ParsedLecture,
    audience: Audience,
    course: CourseConfig,
    root: Path,
    *,
    results: Results | None = None,
    downloads: dict[str, bytes] | None = None,
) -> Document:
    """Return Quarto's input for one reader.

    Args:
        lecture: The parsed template.
        audience: The reader, whose target is a format and not the notebook.
        course: The course's settings.
        root: The course's directory.
        results: The results with their figures drawn, if those of `lecture` are not.
        downloads: The notebook and data that the web handout offers, by path.

    Raises:
        UserError: The logo cannot be read, or a reference cannot be resolved.
    """
    format, results = audience.target, results or lecture.results
    assert format != "notebook"
    content, resources = lecture.select_content(audience), lecture.resources
    own_settings, warnings = select_settings(lecture.settings, format)
    own_settings |= {
        key: escape_markdown(extract_text(nodes)) for key, nodes in content.fields.items()
    }
    settings = build_default_settings(results, course, audience)
    files = theming.build_theme_files(format, course, resources.theme)
    has_citations = content.has_citations or bool(own_settings.get("nocite"))
    if has_citations:
        # Where two files give a key, the later wins.
        settings["bibliography"] = resources.bibliographies[::-1]

    has_appendix = format == "pdf" and own_settings.get("code-appendix", course.code_appendix)
    appendix = []
    if has_appendix:
        is_shared = is_all_data_shared(results)
        appendix = end_matter.build_code_appendix(content.blocks, is_data_shared=is_shared)
    # An appendix starts with the set-up itself.
    blocks = (
        content.blocks if appendix else insert_setup(content.blocks, unfolded_only=format != "html")
    )
    if format == "html" and len(course.listings) > 1 and any(map(get_listing, walk_nodes(blocks))):
        settings["lk-languages"] = [
            {"id": key, "name": LANGUAGE_NAMES[key]} for key in course.listings
        ]

    if format == "slides":
        title = content.fields.get("title", [make_text(results.title)])
        blocks = paginate_slides(blocks, title)
    else:
        blocks = add_practice(adapt_for_reading(blocks))
        if format == "pdf":
            blocks = remove_dangling_links(convert_html_elements(blocks, resources.source.pandoc))
        settings["toc"] = sum(block.tag == "Header" for block in blocks) >= 4
        blocks += end_matter.build_reference_list(blocks) if has_citations else []
        if format == "html" and downloads:
            blocks += end_matter.build_downloads(list(downloads))
            files |= downloads if sum(map(len, downloads.values())) <= MAX_EMBEDDED_BYTES else {}
        blocks += appendix + end_matter.build_provenance(results)
    lowering = Lowering(format, _collect_drawings(results))
    document = encode_document(lowering.lower_nodes(blocks), _encode_fields(content, lowering))
    tree = json.dumps(document, ensure_ascii=False)

    if logo := theming.read_logo(course, root):
        settings["lk-logo"] = f"theme/logo{logo[0]}"
        files[settings["lk-logo"]] = logo[1]
    if format != "pdf":
        files[FONT_FACES] = fonts.build_font_faces(has_maths='"t": "Math"' in tree).encode()
    elif missing := fonts.find_missing_glyphs(
        tree + write_front_matter(settings, own_settings, format)
    ):
        warnings.append(fonts.describe_missing_glyphs(missing))
    else:
        settings["pdf-standard"] = "ua-1"

    qmd = "\n\n".join(
        [write_front_matter(settings, own_settings, format), *lowering.quarto_sources]
    )
    files |= {name: data for name, data in resources.assets.items() if name in tree or name in qmd}
    files |= lowering.figure_files | {TREE_FILE: tree.encode()}
    files[str(Path(OUTPUTS[format]).with_suffix(".qmd"))] = f"{qmd}\n".encode()
    epoch = max(0, calendar.timegm(course.date.timetuple())) if course.date else 0
    return Document(files, OUTPUTS[format], warnings, epoch)


def _collect_drawings(results: Results) -> dict[str, bytes]:
    return {
        make_label("fig", step_id, name): figure.svg
        for step_id, step in results.steps.items()
        for name, figure in step.figures.items()
    }


def _encode_fields(content: Content, lowering: Lowering) -> dict[str, Any]:
    def encode_field(key: str, nodes: list[Node]) -> dict[str, Any]:
        tag = "MetaBlocks" if key == "abstract" else "MetaInlines"
        return {"t": tag, "c": encode_nodes(lowering.lower_nodes(nodes))}

    return {key: encode_field(key, nodes) for key, nodes in content.fields.items()}
