"""Reads who may get each element from its attributes, and records that as `Conditional` nodes."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from lecturekit.documents.front_matter import get_setting, is_false
from lecturekit.documents.markers import MARKER_KEYS, SOLUTION_PREFIX
from lecturekit.documents.source import Source
from lecturekit.pandoc.tree import Node, make_div

type Target = Literal["html", "pdf", "slides", "notebook"]
type Right = Literal["answers", "notes", "instructor", "student"]

# The names that `when-format` may use for each target. The notebook follows the web handout.
_FORMAT_NAMES: dict[Target, set[str]] = {
    "html": {"html", "html5", "html:js"},
    "pdf": {"pdf", "typst"},
    "slides": {"revealjs", "slides", "html", "html5", "html:js"},
    "notebook": {"ipynb", "notebook", "html", "html5"},
}
TARGETS = frozenset(_FORMAT_NAMES)
_STUDENT_PROFILE = re.compile(r"students?", re.I)
_INSTRUCTOR_PROFILE = re.compile(
    r"(instructor|teacher|lecturer|solution|answer|key|private)s?", re.I
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
# Tabs need Bootstrap, and become sections.
_CONSUMED_CLASSES = {"handout-only", "slides-only", "content-visible", "content-hidden"}
_CONSUMED_CLASSES |= {"panel-tabset", "lk-indented"}


@dataclass(frozen=True)
class Condition:
    """The `data` of a `Conditional` node, whose children a reader gets only if it holds."""

    rights: frozenset[Right] = frozenset()
    targets: frozenset[Target] = TARGETS

    @property
    def is_private(self) -> bool:
        """Whether students lack the content until answers are released, or always."""
        return bool(self.rights - {"student"}) or not self.targets


def is_private(node: Node) -> bool:
    """Return whether the attributes of `node` keep it from students."""
    return bool(node.id or node.classes or node.attributes) and read_condition(node, {}).is_private


def read_condition(node: Node, settings: dict[str, Any]) -> Condition:
    """Return the condition that the attributes of `node` state.

    Args:
        node: Any element.
        settings: The front matter, for `when-meta`.
    """
    classes, attributes = set(node.classes), node.attributes
    visibility = attributes.get("visibility", attributes.get("data-visibility", "visible"))
    if (
        "hidden" in (*classes, *attributes)
        or _HIDING_STYLE.search(attributes.get("style", ""))
        or visibility not in ("visible", "uncounted")
    ):
        return Condition(targets=frozenset())
    rights: set[Right] = set()
    if classes & {"answer", "solution"} or node.id.startswith(SOLUTION_PREFIX):
        rights.add("answers")
    if "notes" in classes:
        rights.add("notes")
    targets = set(TARGETS)
    if "handout-only" in classes:
        targets.discard("slides")
    if "slides-only" in classes:
        targets &= {"slides"}

    def get_names(key: str) -> list[str]:
        return re.findall(r"[^\s,]+", attributes.get(key, ""))

    # As in Quarto, all of an element's tests must hold for it to be shown, or to be hidden.
    matching_targets, metadata_matches = set(TARGETS), True
    for prefix, expected in (("when", True), ("unless", False)):
        if names := set(get_names(f"{prefix}-format")):
            matching_targets = {
                t for t in matching_targets if bool(names & _FORMAT_NAMES[t]) == expected
            }
        if paths := get_names(f"{prefix}-meta"):
            is_set = any(not is_false(get_setting(settings, path)) for path in paths)
            metadata_matches &= is_set == expected
    matching_targets = matching_targets if metadata_matches else set()
    hides = "content-hidden" in classes
    shown_for, hidden_for = (get_names(f"{prefix}-profile") for prefix in ("when", "unless"))
    if hides:
        shown_for, hidden_for = hidden_for, shown_for
    if shown_for or hidden_for:
        # Students get it only if every profile name plainly says so.
        is_for_students = not shown_for or any(map(_STUDENT_PROFILE.fullmatch, shown_for))
        is_for_students &= all(map(_INSTRUCTOR_PROFILE.fullmatch, hidden_for))
        if not is_for_students:
            rights.add("instructor")
        elif not any(map(_INSTRUCTOR_PROFILE.fullmatch, shown_for)):
            rights.add("student")
    if not hides:
        targets &= matching_targets
    elif not (shown_for or hidden_for):
        targets -= matching_targets
    return Condition(frozenset(rights), frozenset(targets))


def apply_conditions(nodes: list[Node], source: Source, settings: dict[str, Any]) -> list[Node]:
    """Wrap each restricted element in a `Conditional` node, and remove what nobody gets.

    A condition on a heading holds for its section, and one on an image for its figure.
    """
    result: list[Node] = []
    index = 0
    while index < len(nodes):
        node, index = nodes[index], index + 1
        content, condition = [node], Condition()
        owner = node.children[1].children[0].children[0] if node.tag == "Figure" else node
        if owner.id or owner.classes or owner.attributes or node.id:
            condition = read_condition(owner.copy(id=node.id), settings)
            _warn_of_unknown_profiles(owner, source)
            content = _consume_markers(node)
        if node.tag == "Header" and condition != Condition():
            end = next(
                (i for i in range(index, len(nodes)) if _ends_section(nodes[i], node.data)),
                len(nodes),
            )
            content, index = content + nodes[index:end], end
        if not condition.targets:
            continue
        if node.children:
            content[0] = content[0].copy(children=apply_conditions(node.children, source, settings))
        content[1:] = apply_conditions(content[1:], source, settings)
        result += (
            content if condition == Condition() else [Node("Conditional", content, data=condition)]
        )
    return result


def _ends_section(node: Node, level: int) -> bool:
    """The heading of a callout or a tab is its title, and ends nothing."""
    if node.tag == "Div" and node.classes and node.children and not node.id:
        is_wrapper = set(node.classes) <= {"handout-only", "slides-only"}
        return is_wrapper and _ends_section(node.children[0], level)
    return node.tag == "Header" and node.data <= level


def _consume_markers(node: Node) -> list[Node]:
    """Return `node` without the attributes that Quarto would act on again, then its notes."""
    classes = tuple(name for name in node.classes if name not in _CONSUMED_CLASSES)
    attributes = {key: text for key, text in node.attributes.items() if key not in MARKER_KEYS}
    if node.attributes.get("visibility") == "uncounted":
        attributes["visibility"] = "uncounted"
    notes = node.attributes.get("data-notes") if node.tag in ("Header", "Div") else None
    blocks = [make_div("notes", [Node("Para", [Node("Text", text=notes)])])] if notes else []
    return [node.copy(classes=classes, attributes=attributes), *blocks]


def _warn_of_unknown_profiles(node: Node, source: Source) -> None:
    for key in ("when-profile", "unless-profile"):
        for name in re.findall(r"[^\s,]+", node.attributes.get(key, "")):
            if not (_STUDENT_PROFILE.fullmatch(name) or _INSTRUCTOR_PROFILE.fullmatch(name)):
                source.add_warning(
                    f'The profile "{name}" is neither "student" nor "instructor", so this content '
                    "is only in the instructor's edition.",
                    source.locate_node(node, key),
                )
