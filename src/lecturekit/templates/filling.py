"""Runs a template's Jinja.

A placeholder leaves only a mark in the Markdown. So data cannot change how Pandoc parses it, and
each value is written later, once the tree shows whether it is in prose, maths or code.
"""

import re
import traceback
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from lecturekit.errors import SourceLocation, UserError, suggest_name
from lecturekit.results.questions import ChoiceQuestion
from lecturekit.templates.comments import JINJA_TAG
from lecturekit.templates.jinja_environment import (
    convert_syntax_error,
    get_environment,
    parse_jinja,
)
from lecturekit.templates.loader import Template
from lecturekit.templates.marks import LINE, PLACEHOLDER, MarkType
from lecturekit.templates.namespace import format_value
from lecturekit.templates.questions import DictLiteral
from lecturekit.templates.views import BLOCK_VIEWS, Group, ListingView, Notes, Step

CHOICES_CLASS = "lk-choices"
# Starts a branch of an `if`. Its index is that of an empty placeholder for the condition.
_BRANCH = MarkType("\U00010005")
# Follows a tag at the end of a line: if nothing else is printed on the line, it is removed.
_TAG_END = "\ue003"
_FILE = "<lecturekit template>"
# Pandoc reads these as text unless a blank line comes before them.
_BLOCK_START = re.compile(r"\s*(:::|#{1,6} |([-*+]|\d+\.) )")
# The end of a word of prose or of a placeholder, where one more mark changes no syntax.
_WORD_END = re.compile(r"[\w\s*.,'’“”#>-]*?([^\W\d]{2,}|\U00010000)(?=[ ,?]|\.$)")


@dataclass(frozen=True)
class Placeholder:
    """One evaluated `<< ... >>`, or the condition of a branch that was taken."""

    value: Any
    names: tuple[str, ...] = field(doc="The steps and other names that it was computed from.")
    location: SourceLocation
    index: int = field(default=-1, doc="Its index among the template's placeholders.")


@dataclass(frozen=True)
class FilledTemplate:
    """Markdown in which each `PLACEHOLDER` mark is an index of `placeholders`."""

    text: str
    locations: list[SourceLocation] = field(doc="The source of each line of `text`.")
    placeholders: list[Placeholder]


def fill_template(template: Template, namespace: dict[str, Any]) -> FilledTemplate:
    """Evaluate the placeholders and tags of `template` with the names in `namespace`.

    Raises:
        UserError: The syntax is invalid, or an expression cannot be evaluated or printed.
    """
    placeholders: list[Placeholder] = []

    def print_value(value: Any, names: tuple[str, ...], line: int, width: int) -> Markup:
        if isinstance(value, Markup):
            # Lines from a macro already have a mark, which comes first and so takes precedence.
            return Markup("\n".join(_mark_line(text, line) for text in str(value).split("\n")))
        if type(value) is str:
            # A filter such as `capitalise` turns a macro's Markdown into plain text.
            value = PLACEHOLDER.pattern.sub(
                lambda mark: format_value(placeholders[int(mark[1])].value), strip_line_marks(value)
            )
        index, location = len(placeholders), template.get_location(line)
        placeholders.append(Placeholder(_check_printable(value), names, location, index))
        if not isinstance(value, ChoiceQuestion):
            return Markup(PLACEHOLDER.format(index, width))
        # Choices may be Markdown, so Pandoc must parse them.
        texts = (strip_line_marks(print_value(c.text, (), line, 0)).split() for c in value.choices)
        spans = "".join(f"[{' '.join(words)}]{{.lk-choice}}" for words in texts)
        return Markup(f"[{PLACEHOLDER.format(index)}{spans}]{{.{CHOICES_CLASS}}}")

    def start_branch(names: tuple[str, ...], line: int) -> Markup:
        placeholders.append(Placeholder("", names, template.get_location(line)))
        return Markup(_BRANCH.format(len(placeholders) - 1))

    environment = get_environment()
    template.code = template.code or _compile_template(template)
    program = environment.template_class.from_code(
        environment, template.code, environment.make_globals(None)
    )
    try:
        text = program.render(
            namespace, _print_value=print_value, _start_branch=start_branch, _make_dict=DictLiteral
        )
    except Exception as error:
        # Whatever an expression raises, the fault is in the template.
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if frame.f_code.co_filename == _FILE]
        location = template.get_location(lines[-1] if lines else None)
        if isinstance(error, UserError):
            raise UserError(error.message, error.hint, location) from None
        is_jinja_error = isinstance(error, jinja2.TemplateError)
        message = str(error) if is_jinja_error else f"This cannot be evaluated: {error}."
        raise UserError(message, location=location) from None
    return _split_lines(text, template, placeholders)


def strip_line_marks(text: str) -> str:
    """Return a macro's or a `set` block's output without the marks that track lines."""
    return LINE.pattern.sub("", _BRANCH.pattern.sub("", text)).replace(_TAG_END, "")


def _mark_line(text: str, number: int) -> str:
    """The mark follows the last visible character, where it does not defeat `trim`."""
    return re.sub(rf"(?<=[^\s{_TAG_END}])(?=\s*$)", LINE.format(number), text, count=1)


def _check_printable(value: Any) -> Any:
    if isinstance(value, jinja2.Undefined):
        # Only the Undefined of `a if b`, with no `else`, prints without an error.
        return str(value)
    if value is None:
        raise UserError("This has no value on this data.", "Test for that with `is none`.")
    if isinstance(value, Group) and not isinstance(value, Step):
        raise UserError(
            "This is a group of names, not one value.", suggest_name("", map(str, value))
        )
    if isinstance(value, dict) or callable(value):
        raise UserError("This is not a value that can be printed.")
    if isinstance(value, Iterable) and not isinstance(value, str | Notes | ListingView | Step):
        return [_check_printable(item) for item in value]
    return value


def _split_lines(text: str, template: Template, placeholders: list[Placeholder]) -> FilledTemplate:
    """Find the source of each line, and remove the lines that print nothing."""
    lines: list[str] = []
    locations: list[SourceLocation] = []
    location, follows_block, conditions = template.get_location(1), False, ""
    for marked_line in text.split("\n"):
        line = strip_line_marks(marked_line)
        printed = [placeholders[int(index)] for index in PLACEHOLDER.pattern.findall(line)]
        if number := LINE.pattern.search(marked_line):
            location = template.get_location(int(number[1]))
        elif printed:
            location = printed[0].location
        branches = _BRANCH.pattern.findall(marked_line)
        conditions += "".join(PLACEHOLDER.format(int(index)) for index in branches)
        has_text = bool(PLACEHOLDER.pattern.sub("", line).strip())
        is_empty = not has_text and all(placeholder.value == "" for placeholder in printed)
        if is_empty and (printed or _TAG_END in marked_line):
            continue
        starts_file = bool(locations) and locations[-1].file != location.file
        if (follows_block or (starts_file and line[:1] in ":#")) and _BLOCK_START.match(line):
            lines.append("")
            locations.append(location)
        follows_block = not has_text and any(isinstance(p.value, BLOCK_VIEWS) for p in printed)
        if line.strip():
            # The tree must show where a condition was used, since that positions a step's notes.
            if (
                conditions
                and (word := _WORD_END.match(line))
                and not re.search(r"\S  |\[|\|", line)
            ):
                line = word[0] + conditions + line[word.end() :]
            conditions = ""
        lines.append(line)
        locations.append(location)
    return FilledTemplate("\n".join(lines), locations, placeholders)


def _compile_template(template: Template) -> CodeType:
    text = re.sub(r"(?<!-)([%#]>)[ \t]*$", rf"\1{_TAG_END}", template.text, flags=re.M)
    tree = _Instrumenter(text).visit(parse_jinja(template, text))
    tree.set_environment(get_environment())
    try:
        return get_environment().compile(tree, filename=_FILE)
    except jinja2.TemplateSyntaxError as error:
        raise convert_syntax_error(template, error) from None


def _iterate_names(node: nodes.Node) -> Iterator[str]:
    for name in [node, *node.find_all(nodes.Name)]:
        if isinstance(name, nodes.Name):
            yield name.name


class _Instrumenter(NodeTransformer):
    """Routes each printed expression through `_print_value`, and marks lines and branches."""

    def __init__(self, text: str) -> None:
        # The names that each of the template's own variables was computed from.
        self.origins: dict[str, tuple[str, ...]] = {}
        # The width of each placeholder as it was typed, by line.
        self.widths = defaultdict[int, list[int]](list)
        for number, line in enumerate(text.split("\n"), 1):
            self.widths[number] = [len(tag) for tag in JINJA_TAG.findall(line) if tag[1] == "<"]

    def resolve_names(self, node: nodes.Node) -> tuple[str, ...]:
        names = (origin for n in _iterate_names(node) for origin in self.origins.get(n, [n]))
        return tuple(dict.fromkeys(names))

    def build_call(self, function: str, line: int, *arguments: object) -> nodes.Expr:
        expressions = [a if isinstance(a, nodes.Expr) else nodes.Const(a) for a in arguments]
        call = nodes.Call(nodes.Name(function, "load"), expressions, [], None, None)
        call.set_lineno(line)
        return call

    def visit_Assign(self, node: nodes.Assign) -> nodes.Node:
        self.origins |= dict.fromkeys(_iterate_names(node.target), self.resolve_names(node.node))
        return self.generic_visit(node)

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.origins |= dict.fromkeys(_iterate_names(node.target), self.resolve_names(node.iter))
        return self.generic_visit(node)

    def visit_If(self, node: nodes.If) -> nodes.Node:
        self.generic_visit(node)
        line, names = node.test.lineno, self.resolve_names(node.test)
        for branch in filter(None, (node.body, node.else_)):
            # A branch of only `set` tags has no text that the condition could belong to.
            outputs = [part for n in branch for part in n.find_all(nodes.Expr)]
            if any(
                isinstance(part, nodes.TemplateData) and LINE.start in part.data for part in outputs
            ):
                call = self.build_call("_start_branch", line, names, line)
                branch.insert(0, nodes.Output([call], lineno=line))
        return node

    def visit_Dict(self, node: nodes.Dict) -> nodes.Node:
        self.generic_visit(node)
        pairs = [nodes.Tuple([pair.key, pair.value], "load") for pair in node.items]
        return self.build_call("_make_dict", node.lineno, nodes.List(pairs))

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        callee = node.node
        if isinstance(callee, nodes.Getattr) and callee.attr in ("items", "keys", "values"):
            return nodes.Filter(callee.node, callee.attr, [], [], None, None, lineno=node.lineno)
        return node

    def visit_Output(self, node: nodes.Output) -> nodes.Node:
        self.generic_visit(node)
        for index, part in enumerate(node.nodes):
            line = part.lineno
            if isinstance(part, nodes.TemplateData):
                part.data = "\n".join(
                    _mark_line(text, number)
                    for number, text in enumerate(part.data.split("\n"), line)
                )
            else:
                width = self.widths[line].pop(0) if self.widths[line] else 0
                names = self.resolve_names(part)
                node.nodes[index] = self.build_call("_print_value", line, part, names, line, width)
        return node
