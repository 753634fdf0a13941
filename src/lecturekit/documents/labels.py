"""The ids that cross-references use, and their numbers."""

import re
from collections import Counter
from collections.abc import Iterable

from lecturekit.pandoc.tree import Node, extract_text, transform_nodes, walk_nodes
from lecturekit.templates.views import NumberedView

AUTOMATIC_ID = "lk-automatic-id"
LABEL_KINDS = {
    "fig": "figure",
    "tbl": "table",
    "eq": "equation",
    "sec": "section",
    "lst": "listing",
    "def": "definition",
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
    "exm": "example",
    "exr": "exercise",
    "sol": "answer",
    "rem": "remark",
    "alg": "algorithm",
    **dict.fromkeys(("nte", "tip", "imp", "wrn", "cau"), "note"),
}


def parse_label(key: str) -> str | None:
    """Return the id that `@key` refers to, or None for a citation. `@Fig-a` means `fig-a`."""
    prefix, dash, rest = key.partition("-")
    return f"{prefix.lower()}-{rest}" if dash and prefix.lower() in LABEL_KINDS else None


def get_result_id(node: Node) -> str:
    """Return the id of a step's table, figure or equation. It is empty for any other node."""
    is_numbered = node.tag == "Result" and isinstance(node.data.view, NumberedView)
    return str(node.data.view.id) if is_numbered else ""


def list_ids(nodes: list[Node]) -> list[str]:
    """Return the ids in a tree, in order. A repeated table, figure or equation counts once."""
    ids, result_ids = [], set()
    for node in walk_nodes(nodes):
        if node.id:
            ids.append(node.id)
        elif (result_id := get_result_id(node)) and result_id not in result_ids:
            result_ids.add(result_id)
            ids.append(result_id)
    return ids


def list_referenced_ids(nodes: Iterable[Node]) -> set[str]:
    """Return the ids that cross-references in a tree refer to."""
    keys = (node.text for node in walk_nodes(nodes) if node.tag == "Citation")
    return set(filter(None, map(parse_label, keys)))


def number_ids(ids: Iterable[str], series: str = "") -> dict[str, str]:
    """Return labels such as "Table 2" by id, counted as Quarto counts them.

    Args:
        ids: The ids in document order.
        series: A letter to put before each number.
    """
    counts, labels = Counter[str](), {}
    for name in dict.fromkeys(ids):
        if parse_label(name):
            counts[kind := LABEL_KINDS[name.partition("-")[0].lower()]] += 1
            labels[name] = f"{kind.capitalize()} {series}{counts[kind]}"
    return labels


def remove_dangling_links(nodes: list[Node]) -> list[Node]:
    """Replace each link to an id that `nodes` lack with its text, since Typst would fail on it."""
    addresses = {f"#{name}" for name in list_ids(nodes)}

    def visit(node: Node) -> list[Node] | None:
        is_internal = node.tag == "Link" and node.text.startswith("#")
        return node.children if is_internal and node.text not in addresses else None

    return transform_nodes(nodes, visit)


def add_heading_ids(nodes: list[Node]) -> list[Node]:
    """Give each heading without an id the one that Pandoc derives from the words left in it."""
    used_ids, new_ids = set(list_ids(nodes)), {}

    def add_id(node: Node) -> list[Node] | None:
        if node.tag != "Header" or node.id:
            return None
        words = re.sub(r"[^\w\s.-]", "", extract_text([node]).lower()).split()
        base = re.sub(r"^[\W\d_]+", "", "-".join(words)) or "section"
        # Quarto would number an id such as fig-1.
        base = f"section-{base}" if parse_label(base) else base
        identifier, count = base, 0
        while identifier in used_ids:
            identifier = f"{base}-{(count := count + 1)}"
        used_ids.add(identifier)
        attributes = dict(node.attributes)
        if parsed_id := attributes.pop(AUTOMATIC_ID, None):
            new_ids[f"#{parsed_id}"] = f"#{identifier}"
        return [node.copy(id=identifier, attributes=attributes)]

    def update_link(node: Node) -> list[Node] | None:
        is_stale = node.tag == "Link" and node.text in new_ids
        return [node.copy(text=new_ids[node.text])] if is_stale else None

    return transform_nodes(transform_nodes(nodes, add_id), update_link)
