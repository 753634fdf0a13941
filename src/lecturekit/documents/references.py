"""Resolves cross-references and citations, none of which may be left dangling."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from lecturekit.documents.labels import parse_label
from lecturekit.documents.source import Source
from lecturekit.errors import SourceLocation, UserError, suggest_name
from lecturekit.pandoc.tree import TEXT_TAGS, Node, make_text, transform_nodes, walk_nodes


def make_reference(label: str) -> Node:
    """Return the node for `@label`."""
    return Node("Cite", [Node("Citation", [Node("Prefix"), Node("Suffix")], label, "AuthorInText")])


def build_reference_error(
    key: str, known_keys: Iterable[str], location: SourceLocation
) -> UserError:
    """Return the error for `@key`, with the nearest of the labels and citation keys that exist."""
    if label := parse_label(key):
        nearest = suggest_name(label, [k for k in known_keys if parse_label(k) and k != label])
        hint = "What it refers to must be shown to the same readers, and not only in an answer."
        message = f"Nothing in the document has the label @{label}."
        return UserError(message, f"{nearest} {hint}".strip(), location)
    nearest = suggest_name(key, [name for name in known_keys if not parse_label(name)])
    hint = rf"{nearest} Add it to reports/references.bib, or write \@ for a plain @."
    return UserError(f'The bibliography has no entry "{key}".', hint.strip(), location)


def check_references(nodes: list[Node], known_keys: Collection[str], source: Source) -> None:
    """Add an error to `source` for each duplicate id, and each `@key` not in `known_keys`."""
    counts = Counter[str]()
    for node in walk_nodes(nodes):
        counts[node.id] += 1
        if node.id and counts[node.id] == 2:
            location = source.locate_node(node, f"#{node.id}")
            source.add_error(f"The label #{node.id} is used twice.", "", location)
        if node.tag == "Citation" and (parse_label(node.text) or node.text) not in known_keys:
            location = source.locate_node(node, f"@{node.text}")
            source.errors.append(build_reference_error(node.text, known_keys, location))


def write_references(nodes: list[Node], get_text: Callable[[str], str | None]) -> list[Node]:
    """Replace cross-references with text.

    Args:
        nodes: A tree.
        get_text: Returns the words for an id, or None to leave the reference to Quarto.
    """

    def write_citation(citation: Node, text: str | None, starts_sentence: bool) -> list[Node]:
        if text is None:
            return [Node("Cite", [citation])]
        prefix, suffix = (affix.children for affix in citation.children)
        if citation.data == "SuppressAuthor" or prefix:
            # As in Quarto, a prefix replaces the word before the number.
            text = re.sub(r"^\w+\s(?=A?\d)", "", text)
        elif starts_sentence:
            text = text[:1].upper() + text[1:]
        return [*prefix, make_text(" " * bool(prefix) + text), *suffix]

    def visit(parent: Node) -> list[Node] | None:
        if not any(child.tag == "Cite" for child in parent.children):
            return None
        children: list[Node] = []
        for child in parent.children:
            citations = child.children if child.tag == "Cite" else []
            texts = [get_text(label) if (label := parse_label(c.text)) else None for c in citations]
            if not any(texts):
                children.append(child)
                continue
            preceding = "".join(c.text if c.tag in TEXT_TAGS else "x" for c in children)
            starts_sentence = bool(re.search(r"^\s*$|[.?!]\s+$", preceding))
            for index, (citation, text) in enumerate(zip(citations, texts, strict=True)):
                children += [make_text(", ")] * bool(index)
                children += write_citation(citation, text, starts_sentence and not index)
        return [parent.copy(children=children)]

    return transform_nodes(nodes, visit)
