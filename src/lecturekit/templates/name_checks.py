"""Checks a template's names against what the steps declare, in branches not taken too."""

from typing import Any

from jinja2 import nodes

from lecturekit.errors import UserError, suggest_name
from lecturekit.results.analysis import Results
from lecturekit.templates.jinja_environment import get_environment, parse_jinja
from lecturekit.templates.loader import Template
from lecturekit.templates.namespace_schema import ANY, OPEN, Schema, build_schema, get_member_schema

_JINJA_NAMES = ("loop", "caller", "varargs", "kwargs", "self")
type _Path = tuple[str, ...]


def check_names(template: Template, results: Results) -> list[UserError]:
    """Return an error for each unknown name, filter or test.

    The template is not filled, so the steps of `results` need only have declared their outputs.

    Raises:
        UserError: The template's Jinja syntax is invalid.
    """
    return _NameChecker(template, results, parse_jinja(template, template.text)).errors


class _NameChecker:
    """Follows each chain of attributes and keys, such as `fit.terms[x].estimate`."""

    def __init__(self, template: Template, results: Results, tree: nodes.Template) -> None:
        self.template = template
        self.errors: list[UserError] = []
        self.schema = build_schema(results)
        # What each of the template's own variables stands for, where that is known.
        self.aliases: dict[str, _Path | None] = dict.fromkeys(
            [*_JINJA_NAMES, *get_environment().globals]
        )
        self.aliases = {name: None for name in self.aliases if name not in self.schema}
        self.aliases |= {macro.name: None for macro in tree.find_all(nodes.Macro)}
        # A spec may leave out a role, a data set or a step that the template tests for.
        self.optional: set[_Path] = set()
        self.visit(tree)

    def resolve_path(self, node: nodes.Node) -> _Path | None:
        if isinstance(node, nodes.Name):
            return self.aliases.get(node.name, (node.name,))
        if isinstance(node, nodes.Getattr | nodes.Getitem) and (
            start := self.resolve_path(node.node)
        ):
            if isinstance(node, nodes.Getattr):
                return (*start, node.attr)
            if not isinstance(node.arg, nodes.Slice):
                return (*start, str(node.arg.value) if isinstance(node.arg, nodes.Const) else ANY)
        return None

    def bind_alias(self, target: nodes.Node, path: _Path | None) -> None:
        if isinstance(target, nodes.Name):
            self.aliases[target.name] = path
        for name in target.find_all(nodes.Name):
            self.aliases[name.name] = None

    def bind_loop(self, loop: nodes.For) -> None:
        self.bind_alias(loop.target, None)
        source: Any = loop.iter
        if isinstance(source, nodes.Call) and isinstance(source.node, nodes.Getattr):
            method, source = source.node.attr, source.node.node
        else:
            method, source = getattr(source, "name", ""), getattr(source, "node", None)
        if method in ("items", "values") and source and (path := self.resolve_path(source)):
            target = loop.target.items[-1] if isinstance(loop.target, nodes.Tuple) else loop.target
            if (method == "items") == isinstance(loop.target, nodes.Tuple):
                self.bind_alias(target, (*path, ANY))

    def visit(self, node: nodes.Node) -> None:
        if isinstance(node, nodes.Filter | nodes.Test):
            self.check_function(node)
        if isinstance(node, nodes.Include | nodes.Import | nodes.FromImport | nodes.Extends):
            self.add_error(
                node, "A template cannot load another this way.", "Use {{< include FILE >}}."
            )
        elif isinstance(node, nodes.Assign):
            self.visit(node.node)
            self.bind_alias(node.target, self.resolve_path(node.node))
        elif isinstance(node, nodes.For):
            self.visit(node.iter)
            outer_aliases = dict(self.aliases)
            self.bind_loop(node)
            for child in node.iter_child_nodes(exclude=("target", "iter")):
                self.visit(child)
            self.aliases = outer_aliases
        elif isinstance(node, nodes.Name) and node.ctx != "load":
            self.bind_alias(node, None)
        elif isinstance(node, nodes.CondExpr):
            for child in filter(None, (node.test, node.expr1, node.expr2)):
                self.visit(child)
        elif isinstance(node, nodes.Call) and isinstance(node.node, nodes.Getattr):
            for child in (node.node.node, *node.iter_child_nodes(exclude=("node",))):
                self.visit(child)
        elif path := self.resolve_path(node):
            self.check_path(node, path)
            while isinstance(node, nodes.Getattr | nodes.Getitem):
                if isinstance(node, nodes.Getitem):
                    self.visit(node.arg)
                node = node.node
        else:
            outer_aliases = dict(self.aliases)
            for child in node.iter_child_nodes():
                self.visit(child)
            if isinstance(node, nodes.Macro):
                self.aliases = outer_aliases

    def check_function(self, node: nodes.Filter | nodes.Test) -> None:
        kind = "filter" if isinstance(node, nodes.Filter) else "test"
        known = get_environment().filters if kind == "filter" else get_environment().tests
        if node.name not in known:
            self.add_error(
                node, f'There is no {kind} "{node.name}".', suggest_name(node.name, known)
            )
        tested = node.name in ("defined", "undefined", "default", "d") and node.node
        path = self.resolve_path(tested) if tested else None
        if path and (len(path) == 1 or path[0] in ("roles", "datasets")):
            self.optional.add(path)

    def check_path(self, node: nodes.Node, path: _Path) -> None:
        schema: Schema = self.schema
        for depth, name in enumerate(path):
            if schema is OPEN:
                return
            inner = get_member_schema(schema, name)
            if inner is None:
                if not any(tested[: depth + 1] == path[: depth + 1] for tested in self.optional):
                    parent = ".".join(path[:depth]).replace(f".{ANY}", "[...]")
                    message = (
                        f'{parent} has no "{name}".'
                        if depth
                        else f'There is no step or name "{name}".'
                    )
                    self.add_error(node, message, self.suggest_name(schema, name, parent))
                return
            schema = inner

    def suggest_name(self, schema: Schema, name: str, parent: str) -> str:
        for group in ("tables", "figures"):
            if name in schema.get(group, {}):
                return f'Did you mean "{parent}.{group}.{name}"?'
        return suggest_name(name, [key for key in schema if key != ANY])

    def add_error(self, node: nodes.Node, message: str, hint: str) -> None:
        self.errors.append(UserError(message, hint, self.template.get_location(node.lineno)))
