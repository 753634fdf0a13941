"""Positions each step's notes: where the template asks, or else where it presents the step."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lecturekit.documents.boxes import is_box, make_box
from lecturekit.documents.result_blocks import get_view, make_result
from lecturekit.pandoc.tree import Node, make_paragraph
from lecturekit.results.analysis import Results
from lecturekit.results.words import MissingValueNote
from lecturekit.templates.filling import Placeholder
from lecturekit.templates.views import Notes, Step

# A shorter value is a number in passing, which is a worse position for a caveat.
_SENTENCE_LENGTH = 40


@dataclass(frozen=True)
class PrivateNotes:
    """The notes that a template prints in private text, and that no default may publish."""

    texts: set[str] = field(default_factory=set, doc="Notes that are printed by name.")
    steps: set[str] = field(default_factory=set, doc="Steps that are printed whole.")


def _get_placeholders(node: Node) -> list[Placeholder]:
    return [note for note in node.annotations if isinstance(note, Placeholder)]


def find_private_notes(nodes: list[Node], results: Results) -> PrivateNotes:
    """Return the private notes of a tree before selection."""
    private = PrivateNotes()
    notes = {note for step in results.steps.values() for note in step.notes}

    def visit(node: Node, is_private: bool) -> None:
        for placeholder in _get_placeholders(node) if is_private else ():
            if isinstance(placeholder.value, Step):
                private.steps.add(placeholder.value._name)
            elif isinstance(placeholder.value, str | list):
                parts = (
                    [placeholder.value] if isinstance(placeholder.value, str) else placeholder.value
                )
                text = " ".join(map(str, parts)).lower()
                private.texts.update(note for note in notes if note.lower() in text)
        for child in node.children:
            visit(child, is_private or (node.tag == "Conditional" and node.data.is_private))

    visit(Node("Document", nodes), False)
    return private


def add_notes(nodes: list[Node], results: Results, private: PrivateNotes) -> list[Node]:
    """Return a selected tree with the notes of each step that it uses, as boxes."""
    positioned_steps = set(private.steps)
    first_uses: dict[str, tuple[bool, int]] = {}
    for index, block in enumerate(nodes):
        for node in _walk_visible_nodes(block):
            for placeholder in _get_placeholders(node):
                if isinstance(placeholder.value, Notes | Step):
                    positioned_steps.update(placeholder.names)
                is_brief = node.tag == "Question" or (
                    node.tag != "Result" and len(str(placeholder.value)) <= _SENTENCE_LENGTH
                )
                for name in placeholder.names:
                    first_uses[name] = min(
                        first_uses.get(name, (is_brief, index)), (is_brief, index)
                    )
    additions: dict[int, list[Node]] = {}
    for name, step in results.steps.items():
        if name in first_uses and name not in positioned_steps:
            later = range(first_uses[name][1] + 1, len(nodes))
            end = next((index for index in later if _ends_passage(nodes[index])), len(nodes))
            additions.setdefault(end - 1, []).append(make_result(Notes(name, step.notes)))
    nodes = [each for index, node in enumerate(nodes) for each in [node, *additions.get(index, [])]]
    return _build_boxes(nodes, set(), private)


def _walk_visible_nodes(node: Node) -> Iterator[Node]:
    if "notes" not in node.classes:
        yield node
        for child in node.children:
            yield from _walk_visible_nodes(child)


def _ends_passage(node: Node) -> bool:
    return node.tag == "Header" or is_box(node, "exercise")


def _is_repeated(note: str, printed_notes: set[str]) -> bool:
    if isinstance(note, MissingValueNote) and note.is_optional:
        earlier = (each.labels for each in printed_notes if isinstance(each, MissingValueNote))
        return note.labels <= frozenset[str]().union(*earlier)
    return note in printed_notes


def _build_boxes(nodes: list[Node], printed_notes: set[str], private: PrivateNotes) -> list[Node]:
    """A shared note is printed once in each top-level section, but a whole step keeps its own."""
    result: list[Node] = []
    for node in nodes:
        if node.tag == "Header" and node.data == 1:
            printed_notes.clear()
        if not isinstance(notes := get_view(node), Notes):
            scope = set() if "notes" in node.classes else printed_notes
            children = node.children and _build_boxes(node.children, scope, private)
            result.append(node if children == node.children else node.copy(children=children))
            continue
        is_explicit = any(isinstance(each.value, Notes) for each in _get_placeholders(node))
        is_whole_step = any(isinstance(each.value, Step) for each in _get_placeholders(node))
        for note in notes:
            is_repeated = _is_repeated(note, printed_notes) and not is_whole_step
            if not is_repeated and (is_explicit or note not in private.texts):
                if not (result and is_box(result[-1], "caveat")):
                    result.append(make_box("caveat", ["Keep in mind"], []))
                result[-1].children.append(make_paragraph(note))
                printed_notes.add(note)
    return result
