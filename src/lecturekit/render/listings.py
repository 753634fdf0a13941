"""Writes listings in the course's languages, with their set-up once in each document."""

from dataclasses import replace

from lecturekit.documents.boxes import TITLE_CLASS
from lecturekit.documents.result_blocks import get_listing, make_result
from lecturekit.pandoc.tree import Node, make_div, make_paragraph, transform_nodes, walk_nodes
from lecturekit.results.listing import Language, Listing, Program, merge_setup
from lecturekit.templates.escaping import remove_control_characters
from lecturekit.templates.views import FigureView, ListingView, TableView

LANGUAGE_NAMES: dict[Language, str] = {"python": "Python", "r": "R"}
_R_STREAM_COMMENT = "# R draws other random numbers than we did, so simulated results will differ."
_SUBJECTS = {TableView: "this table", FigureView: "this figure", ListingView: "these results"}


def make_code_block(code: str, language: str = "python") -> Node:
    """Return a block that shows `code` as it is."""
    return Node("CodeBlock", text=remove_control_characters(code).strip(), classes=(language,))


def get_code(view: ListingView, language: Language | None = None) -> tuple[str, Language]:
    """Return a listing's code after the set-up, and the language that it is in.

    A `python` step has no R, so its whole Python program is returned for R. `language` defaults to
    the course's first.
    """
    language = language or view._languages[0]
    if body := view._listing[language].body:
        return body, language
    return f"# This step has no R.\n{view._listing.python.text}", "python"


def build_setup(nodes: list[Node], *, unfolded_only: bool = False) -> ListingView | None:
    """Return the one set-up that all listings in `nodes` need, or None if they need none."""
    views = [view for view in map(get_listing, walk_nodes(nodes)) if view]
    views = [view for view in views if view.unfolded or not unfolded_only]
    python, r = (merge_setup(view._listing[name] for view in views) for name in LANGUAGE_NAMES)
    if any("set.seed(" in view._listing.r.text for view in views):
        r = f"{_R_STREAM_COMMENT}\n{r}".strip()
    if not (python or r):
        return None
    programs = (Program(body=text or "# No set-up is needed.") for text in (python, r))
    return ListingView(Listing(*programs), views[0]._languages, _is_setup=True)


def insert_setup(nodes: list[Node], *, unfolded_only: bool) -> list[Node]:
    """Return `nodes` with the set-up before the first listing that the document shows.

    Args:
        nodes: The content of a document.
        unfolded_only: Whether the format omits folded listings, as slides do.
    """
    if not (setup := build_setup(nodes, unfolded_only=unfolded_only)):
        return nodes
    listings = ((node, get_listing(node)) for node in walk_nodes(nodes))
    first = next(node for node, view in listings if view and (view.unfolded or not unfolded_only))
    setup_node = make_result(replace(setup, unfolded=unfolded_only))
    return transform_nodes(nodes, lambda node: [setup_node, first] if node is first else None)


def build_web_listing(node: Node) -> Node:
    """Return the listing of a `Result` node in every language, of which a page shows one."""
    view = get_listing(node)
    blocks = []
    for language in view._languages:
        code, actual_language = get_code(view, language)
        # The page colours a listing itself, which saves a quarter of the render.
        block = make_code_block(code, f"lk-{actual_language}")
        blocks.append(make_div(f"lk-code lk-for-{language}", [block]))
    if view.unfolded:
        return make_div("lk-listing", blocks)
    subject = _SUBJECTS[type(node.data.view)]
    title = "Set-up code, to run first" if view._is_setup else f"Code for {subject}"
    classes = "lk-listing lk-folded" + " lk-setup" * view._is_setup
    return make_div(classes, [make_div(TITLE_CLASS, [make_paragraph(title)]), *blocks])
