"""What follows a lecture's own text: references, code, downloads and provenance."""

import html
import re

from lecturekit.documents.boxes import TITLE_CLASS
from lecturekit.documents.references import make_reference
from lecturekit.documents.result_blocks import get_listing
from lecturekit.pandoc.tree import (
    Node,
    extract_text,
    make_div,
    make_paragraph,
    make_raw_block,
    make_text,
    walk_nodes,
)
from lecturekit.render.listings import LANGUAGE_NAMES, build_setup, get_code, make_code_block
from lecturekit.results.analysis import Results
from lecturekit.results.words import capitalize_sentence, join_words
from lecturekit.templates.views import CaptionedView, ListingView


def _make_heading(text: str, name: str) -> Node:
    return Node("Header", [make_text(text)], data=1, id=f"lk-{name}", classes=("unnumbered",))


def is_reference_list(node: Node) -> bool:
    """Return whether citeproc will put the references in `node`."""
    return node.tag == "Div" and node.id == "refs"


def build_reference_list(blocks: list[Node]) -> list[Node]:
    """Return the section for the references, unless `blocks` already position them."""
    if any(map(is_reference_list, walk_nodes(blocks))):
        return []
    last_heading = [block for block in blocks if block.tag == "Header"][-1:]
    has_heading = re.search("references|bibliography", extract_text(last_heading), re.I)
    headings = [] if has_heading else [_make_heading("References", "references")]
    return [*headings, Node("Div", id="refs")]


def build_code_appendix(blocks: list[Node], *, is_data_shared: bool) -> list[Node]:
    """Return the set-up and every folded listing of `blocks`, in the course's first language."""
    # The titles of each listing, since several outputs may share one.
    titles: dict[ListingView, list[Node]] = {}
    section_title = [make_text("Results")]
    for node in walk_nodes(blocks):
        if node.tag == "Header":
            section_title = [inline for inline in node.children if inline.tag != "Note"]
        if (listing := get_listing(node)) and not listing.unfolded:
            title, view, label = section_title, node.data.view, node.data.label
            if isinstance(view, CaptionedView):
                title = [make_text(label) if label else make_reference(view.id)]
            titles[listing] = (
                [*titles[listing], make_text(", "), *title] if listing in titles else title
            )
    if not titles:
        return []
    language = LANGUAGE_NAMES[next(iter(titles))._languages[0]]
    if setup := build_setup(blocks):
        titles = {setup: [make_text("Set-up")]} | titles
    sections = [
        make_div(
            "lk-listing",
            [make_div(TITLE_CLASS, [make_paragraph(*title)]), make_code_block(*get_code(listing))],
        )
        for listing, title in titles.items()
    ]
    introduction = f"This {language} code gives each table and figure."
    introduction += " Run the set-up first, and then any listing." if setup else ""
    if not is_data_shared:
        introduction += " It needs the data, which is not published with this handout."
    # On a new page, so that it can be left out when printing.
    page_break = make_raw_block("typst", "#pagebreak(weak: true)")
    heading = _make_heading("Appendix: the code", "code")
    spacer = make_raw_block("typst", "#v(0.5em)")
    return [page_break, heading, make_paragraph(introduction), spacer, *sections]


def build_downloads(paths: list[str]) -> list[Node]:
    """Return the section that links to the notebooks and their data, at `paths`."""
    if not paths:
        return []
    links = [
        '<a download="{0}" href="{1}">{0}</a>'.format(path.rpartition("/")[2], path)
        for path in map(html.escape, paths)
    ]
    text = f"Download {join_words(links)}."
    if any(path.startswith("data/") for path in paths) and not paths[0].startswith("data/"):
        text += " The code reads the data from a folder named <code>data</code> beside it."
    return [_make_heading("Run it yourself", "downloads"), make_raw_block("html", f"<p>{text}</p>")]


def build_provenance(results: Results, *, names_quarto: bool = True) -> list[Node]:
    """Return the section with the data's credit and checksum, the seed and the versions."""

    def make_label(text: str) -> Node:
        return Node("Strong", [make_text(text)])

    paragraphs = []
    for source in results.sources.values():
        about = source.about
        text = f" {capitalize_sentence(about.title)}, {about.format_count(about.n)}."
        text += f" Source: {about.credit.rstrip('.')}." if about.credit else ""
        checksum = [make_text(" Checksum: "), Node("Code", text=about.checksum), make_text(".")]
        paragraphs.append(
            make_paragraph(make_label("Data."), text, *checksum * bool(about.checksum))
        )
    versions = [f"{name} {version}" for name, version in results.versions.items()]
    software = [make_text(" " + join_words(versions + ["Quarto "] * names_quarto))]
    software += [Node("QuartoInline", text="{{< version >}}")] * names_quarto
    seed = [make_label("Random seed."), make_text(f" {results.seed}. ")]
    paragraphs.append(make_paragraph(*seed, make_label("Software."), *software, "."))
    return [_make_heading("How this was made", "provenance"), make_div("lk-small", paragraphs)]
