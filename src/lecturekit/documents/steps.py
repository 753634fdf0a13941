"""Expands each whole step into its default section, after the reader's content is selected."""

from collections.abc import Collection

from lecturekit.documents.result_blocks import get_view, make_result
from lecturekit.documents.values import make_generated_paragraphs
from lecturekit.pandoc.tree import Node, extract_text, make_text
from lecturekit.templates.views import Step, TableView


def expand_steps(
    nodes: list[Node], referenced_ids: Collection[str], *, is_nested: bool = False
) -> list[Node]:
    """Return `nodes` with each whole step replaced by its parts.

    Args:
        nodes: A selected tree.
        referenced_ids: A withheld table is left out unless its id is one of these.
        is_nested: Whether `nodes` are in a box or a list, where a step gets no heading.
    """
    result: list[Node] = []
    step_heading = None
    for node in nodes:
        if not isinstance(step := get_view(node), Step):
            children = node.children and expand_steps(node.children, referenced_ids, is_nested=True)
            result.append(node if children == node.children else node.copy(children=children))
            continue
        title = step._result.title
        # The template's own heading, just above, stands in for the step's.
        heading = next((each for each in reversed(result) if each.tag == "Header"), None)
        has_heading = (
            heading
            and heading is not step_heading
            and (extract_text([heading]) == title or (heading is result[-1] and heading.data > 1))
        )
        if not (is_nested or has_heading):
            step_heading = Node("Header", [make_text(title)], data=2)
            result.append(step_heading)
        result += _build_section(node, step, referenced_ids)
    return result


def _build_section(node: Node, step: Step, referenced_ids: Collection[str]) -> list[Node]:
    section, blocks = step._result.section, []
    for group, name in section:
        if group == "text":
            blocks += make_generated_paragraphs(step._result.text[name], node.annotations)
            continue
        view = step[name] if group == "equations" else step[group][name]
        if not (isinstance(view, TableView) and view.withheld and view.id not in referenced_ids):
            blocks.append(make_result(view, node.annotations))
    if not any(group in ("tables", "figures") for group, _ in section):
        blocks.append(make_result(step.code, node.annotations))
    return [*blocks, make_result(step.notes, node.annotations)]
