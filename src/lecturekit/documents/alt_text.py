"""Chooses the description of each figure and image."""

from dataclasses import replace

from lecturekit.documents.boxes import get_box_kind, is_box
from lecturekit.documents.labels import get_result_id, list_referenced_ids
from lecturekit.documents.result_blocks import get_view, update_result
from lecturekit.pandoc.tree import Node, extract_text, transform_nodes, walk_nodes
from lecturekit.templates.views import FigureView


def find_exercise_figures(nodes: list[Node]) -> set[str]:
    """Return the ids of the figures that an exercise shows, refers to or shares a section with."""
    ids: set[str] = set()
    section_ids: set[str] = set()
    has_exercise = False
    for block in [*nodes, Node("Header")]:
        if block.tag == "Header":
            ids |= section_ids if has_exercise else set()
            section_ids, has_exercise = set(), False
        for node in walk_nodes([block]):
            section_ids.add(get_result_id(node))
            if is_box(node, "exercise") or get_box_kind(node) == "exercise":
                has_exercise = True
                ids |= list_referenced_ids([node])
    return ids


def add_alt_text(nodes: list[Node], exercise_figures: set[str]) -> list[Node]:
    """Describe `exercise_figures` without a verdict, and an image by its selected caption."""

    def visit(node: Node) -> list[Node] | None:
        if isinstance(view := get_view(node), FigureView) and view.id in exercise_figures:
            return [update_result(node, view=replace(view, alt=view._neutral_alt))]
        if node.tag == "Image" and "fig-alt" not in node.attributes:
            attributes = dict(node.attributes)
            alt = attributes.pop("alt", "") or extract_text([node]) or "Image"
            return [node.copy(attributes=attributes | {"fig-alt": alt})]
        return None

    return transform_nodes(nodes, visit)
