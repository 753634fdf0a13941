"""Selects the part of the tree that one reader gets. Every format is made from its result."""

from dataclasses import dataclass

from lecturekit.documents.conditions import Condition, Right, Target
from lecturekit.pandoc.tree import PARAGRAPH_TAGS, TEXT_TAGS, Node, transform_nodes
from lecturekit.spec.course import Edition


@dataclass(frozen=True)
class Audience:
    """The reader of one document."""

    target: Target
    edition: Edition = "student"
    answers_released: bool = False

    @property
    def rights(self) -> set[Right]:
        """What this reader may get besides public text."""
        if self.edition == "student":
            return {"student", "answers"} if self.answers_released else {"student"}
        return (
            {"instructor", "answers"}
            if self.target == "notebook"
            else {"instructor", "answers", "notes"}
        )

    def satisfies(self, condition: Condition) -> bool:
        """Return whether this reader gets content under `condition`."""
        return self.target in condition.targets and condition.rights <= self.rights


def select_nodes(nodes: list[Node], audience: Audience) -> list[Node]:
    """Return the tree that `audience` gets, with no `Conditional` nodes left in it."""

    def visit(node: Node) -> list[Node] | None:
        if node.tag == "Conditional":
            return node.children if audience.satisfies(node.data) else []
        if node.tag in ("Div", "Span") and not (node.id or node.classes or node.attributes):
            return node.children
        if node.tag in PARAGRAPH_TAGS:
            is_empty = all(c.tag in TEXT_TAGS and not c.text.strip() for c in node.children)
            return [] if is_empty else None
        return [] if node.tag == "Note" and not node.children else None

    return transform_nodes(nodes, visit)
