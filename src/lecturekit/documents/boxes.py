"""Turns exercises, answers, definitions and callouts into titled boxes of one design."""

from collections import Counter

from lecturekit.documents.labels import LABEL_KINDS
from lecturekit.pandoc.tree import Node, make_div, make_paragraph, transform_nodes, walk_nodes

TITLE_CLASS = "lk-title"

_CALLOUTS = ("note", "tip", "important", "warning", "caution")
_STATEMENT_PREFIXES = ("def", "thm", "lem", "cor", "prp", "cnj", "exm", "rem", "alg")
_NUMBERED_PREFIXES = ("exr", *_STATEMENT_PREFIXES, "nte", "tip", "imp", "wrn", "cau")


def get_box_kind(node: Node) -> str | None:
    """Return the kind of box that `node` is typed as, such as "exercise", or None."""
    if node.tag != "Div":
        return None
    classes, prefix = node.classes, node.id.partition("-")[0]
    if "answer" in classes or "solution" in classes or node.id.startswith("sol-"):
        return "answer"
    if "exercise" in classes or prefix == "exr":
        return "exercise"
    if callout := next((kind for kind in _CALLOUTS if f"callout-{kind}" in classes), None):
        return callout
    if prefix in _NUMBERED_PREFIXES:
        return LABEL_KINDS[prefix]
    return "note" if "callout" in classes else None


def is_box(node: Node, kind: str) -> bool:
    """Return whether `node` is a box of `kind` that `add_box_titles` has finished."""
    return node.tag == "Div" and f"lk-{kind}" in node.classes


def format_points(points: float) -> str:
    """Return `points` with its noun, such as "1 point" or "2.5 points"."""
    return f"{points:g} point{'s' * (f'{points:g}' != '1')}"


def make_box(kind: str, title: list[Node | str], children: list[Node]) -> Node:
    """Return a finished box."""
    title_block = make_div(TITLE_CLASS, [make_paragraph(*title)])
    return make_div(f"lk-box lk-{kind}", [title_block, *children])


def split_title(node: Node) -> tuple[list[Node], list[Node]]:
    """Return the inlines of a div's title, which may be empty, and its other children."""
    if node.children and TITLE_CLASS in node.children[0].classes:
        paragraphs = node.children[0].children
        return [inline for each in paragraphs for inline in each.children], node.children[1:]
    return [], node.children


def number_boxes(nodes: list[Node]) -> dict[int, str]:
    """Return labels such as "Exercise 2" by serial.

    `nodes` is the tree before selection, so a number means the same box in every document.
    """
    labels, counts, exercise_number = {}, Counter[str](), 0
    title_headings: set[Node] = set()
    for node in walk_nodes(nodes):
        if node.tag == "Header" and node not in title_headings:
            exercise_number = 0
        if not (kind := get_box_kind(node)):
            continue
        title_headings.update(node.children[:1])
        if kind == "answer":
            labels[node.serial] = (
                f"Answer to exercise {exercise_number}" if exercise_number else "Answer"
            )
        elif kind == "exercise" or node.id.partition("-")[0] in _NUMBERED_PREFIXES:
            counts[kind] += 1
            exercise_number = counts[kind] if kind == "exercise" else exercise_number
            labels[node.serial] = f"{kind.capitalize()} {counts[kind]}"
    return labels


def is_box_label(node: Node) -> bool:
    """Return whether the id of `node` is one that cross-references resolve to its box label."""
    return bool(get_box_kind(node)) and node.id.partition("-")[0] in (*_NUMBERED_PREFIXES, "sol")


def add_box_titles(nodes: list[Node], labels: dict[int, str]) -> list[Node]:
    """Give each box its title and our classes. `labels` comes from `number_boxes`."""

    def visit(node: Node) -> list[Node] | None:
        if not (kind := get_box_kind(node)):
            return None
        own_title, children = split_title(node)
        if not own_title and children and children[0].tag == "Header":
            own_title, children = children[0].children, children[1:]
        label = labels.get(node.serial)
        title: list[Node | str] = [*own_title] or [label or kind.capitalize()]
        if own_title and label and kind != "answer":
            title.insert(0, f"{label}: ")
        attributes = dict(node.attributes)
        if kind == "exercise":
            attributes.pop("lines", None)
            if attributes.pop("points", None):
                title.append(f" ({format_points(node.data.points)})")
        is_statement = node.id.partition("-")[0] in _STATEMENT_PREFIXES and kind != "answer"
        box = make_box("statement" if is_statement else kind, title, children)
        # Quarto would give these classes and ids a meaning of its own.
        classes = [n for n in node.classes if n not in ("exercise", "answer", "solution")]
        classes = [name for name in classes if not name.startswith("callout")]
        identifier = "" if is_box_label(node) else node.id
        node = node.copy(id=identifier, attributes=attributes)
        return [node.copy(children=box.children, classes=(*box.classes, *classes))]

    return transform_nodes(nodes, visit)
