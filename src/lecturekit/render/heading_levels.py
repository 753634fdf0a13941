"""Adapts content to documents that are read from top to bottom."""

from lecturekit.documents.labels import parse_label
from lecturekit.pandoc.tree import Node, extract_text, make_div
from lecturekit.render.lowering import is_pause


def convert_heading_to_paragraph(heading: Node) -> Node:
    """Return a bold paragraph that keeps the heading's id as a link target."""
    return Node(
        "Para", [Node("Span", id=heading.id), Node("Strong", heading.children)][not heading.id :]
    )


def adapt_for_reading(nodes: list[Node]) -> list[Node]:
    """Return `nodes` with headings that start at level 1 and skip none, as PDF/UA requires.

    The page has no margin column, and a slide's pauses and empty titles mean nothing on it.
    """
    open_levels: list[int] = []

    def adapt_node(node: Node, is_boxed: bool) -> Node:
        if node.tag == "Header":
            if not extract_text([node]):
                return Node("Div", [Node("Plain", node.children)], id=node.id)
            if is_boxed and not parse_label(node.id):
                return convert_heading_to_paragraph(node)
            open_levels[:] = [level for level in open_levels if level < node.data] + [node.data]
            return node.copy(data=len(open_levels))
        if not node.children or node.tag in ("Para", "Plain"):
            return node
        classes = set(node.classes)
        children = adapt_nodes(node.children, is_boxed or bool(classes & {"lk-box", "notes"}))
        if node.tag == "Div" and classes & {"aside", "column-margin"} and "lk-box" not in classes:
            return make_div("lk-small", children)
        return node.copy(children=children)

    def adapt_nodes(siblings: list[Node], is_boxed: bool) -> list[Node]:
        return [adapt_node(node, is_boxed) for node in siblings if not is_pause(node)]

    return adapt_nodes(nodes, False)
