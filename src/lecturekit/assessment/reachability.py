"""Finds the outputs that a template and its `expect` lines can read, without running them."""

import re
from collections.abc import Collection, Iterator

from jinja2 import nodes

from lecturekit.results.selection import OutputPath, OutputSelection
from lecturekit.templates.jinja_environment import parse_jinja
from lecturekit.templates.loader import Template

_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)*")


def select_outputs(
    template: Template, conditions: Collection[str], step_ids: Collection[str]
) -> dict[str, OutputSelection]:
    """Return the reachable outputs of each step, over all branches.

    A path ends before its first computed key. So a step or a group that is printed whole, indexed
    dynamically or assigned to a variable keeps everything below it.

    Args:
        template: The template.
        conditions: The text of each `expect` line.
        step_ids: The steps of the analysis.

    Raises:
        UserError: The template's Jinja syntax is invalid.
    """
    paths = set(_iterate_paths(parse_jinja(template, template.text)))
    for condition in conditions:
        paths.update(tuple(name.split(".")) for name in _DOTTED_NAME.findall(condition))
    # Any table or figure has a listing, and a variable or a filter can pass it on.
    has_listings = any(re.search(r"[.'\"]\s*code\b", t) for t in [template.text, *conditions])
    return {
        step_id: OutputSelection(
            frozenset(
                [path[1:] for path in paths if path[0] == step_id] + [("code",)] * has_listings
            )
        )
        for step_id in step_ids
    }


def _iterate_paths(node: nodes.Node) -> Iterator[OutputPath]:
    if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
        # A method, as in `fit.tables.items()`, reads all of its object.
        children = [node.node.node, *node.iter_child_nodes(exclude=("node",))]
    elif path := _resolve_path(node):
        yield path
        return
    else:
        children = list(node.iter_child_nodes())
    for child in children:
        yield from _iterate_paths(child)


def _resolve_path(node: nodes.Node) -> OutputPath | None:
    match node:
        case nodes.Name(name=name):
            return (name,)
        case nodes.Getattr(attr=key) | nodes.Getitem(arg=nodes.Const(value=str(key))):
            parent = _resolve_path(node.node)
            return parent and (*parent, key)
    return None
