"""Turns executable cells into listings, since a template runs no code."""

import re
from typing import Any

from lecturekit.documents.front_matter import get_setting, is_false, is_true
from lecturekit.documents.markers import SOLUTION_PREFIX
from lecturekit.documents.source import Source, Token
from lecturekit.pandoc.tree import Node, transform_nodes

# Quarto draws these itself, from their source.
_DIAGRAM_LANGUAGES = ("mermaid", "dot")
_DIAGRAM_COMMENT = re.compile(r"^[ \t]*(?:%%(?!\{)|//).*\n?", re.M)
_HIDING_OPTIONS = ("include", "echo")
_MARKDOWN = {"markdown", "md", "qmd"}
_OPTION_LINE = re.compile(r"\s*(?:#|//|--|%%) ?\|(.*)")
_OPTION = re.compile(r"""([\w.-]+)["']?\s*[:=]\s*("[^"]*"|'[^']*'|[^\s,}]+)""")
_INLINE_CELL = re.compile(r"\{(r|python|julia|ojs)\}\s+\S|r\s+(?=[\w(\"'.!]|-\S)(?!in\b)")


def convert_cells(nodes: list[Node], source: Source, settings: dict[str, Any]) -> list[Node]:
    """Return `nodes` with each cell as a code block, which is `.hidden` if its options say so."""
    defaults = _read_default_options(settings)

    def visit(node: Node) -> list[Node] | None:
        if node.tag != "CodeBlock":
            return None
        headers = [n for n in node.annotations if isinstance(n, Token) and n.kind == "cell"]
        header = headers[0].text if headers else ""
        if header.startswith("{{"):
            # Quarto's way to show a cell with its options.
            return [node.copy(classes=(re.findall(r"\w+", header)[0],))]
        lines = node.text.strip("\n").split("\n")
        option_lines = list(filter(_OPTION_LINE.match, lines))
        if not header and (lines[:1] != option_lines[:1] or _MARKDOWN & set(node.classes)):
            option_lines = []
        options = dict(defaults) if header else {}
        options |= {key: False for key in _HIDING_OPTIONS if is_false(node.attributes.get(key, 1))}
        option_text = source.restore_text("\n".join([header, *option_lines]))
        options |= {key.lower(): value for key, value in _OPTION.findall(option_text)}
        if header:
            language = re.findall(r"[\w-]+", header)[0].lower()
            classes = [language, *re.findall(r"[\s,]\.([\w-]+)", header)]
            classes += re.findall(r"[\w-]+", str(options.get("classes", "")))
            classes += ["answer"] * _get_option(option_lines, "label").startswith(SOLUTION_PREFIX)
            code = "\n".join(line for line in lines if line not in option_lines).strip("\n")
            node = node.copy(text=code, classes=tuple(classes))
            if language in _DIAGRAM_LANGUAGES and is_true(options.get("include", True)):
                return [_make_diagram(node, option_lines)]
            if label := _get_option(option_lines, "lst-label"):
                caption = {"lst-cap": _get_option(option_lines, "lst-cap")}
                node = node.copy(id=label, attributes=caption)
            options |= {"include": False} if language == "comment" else {}
        is_included, is_echoed = (is_true(options.get(key, True)) for key in _HIDING_OPTIONS)
        is_echoed = is_echoed or options["echo"] == "fenced"
        if is_included and not is_echoed:
            message = "A template runs no code, so a cell with `echo: false` shows nothing."
            source.add_warning(
                message, headers[0].location if headers else source.locate_node(node)
            )
        return [node.copy(classes=node.classes + ("hidden",) * (not (is_included and is_echoed)))]

    return transform_nodes(nodes, visit)


def _read_default_options(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the options that the front matter turns off. Off in one format is off in all."""
    formats = settings.get("format")
    scopes = [settings, *(formats.values() if isinstance(formats, dict) else ())]
    return {
        key: False
        for scope in scopes
        for prefix in ("", "execute.", "knitr.opts_chunk.")
        for key in _HIDING_OPTIONS
        if (value := get_setting(scope, prefix + key)) not in (None, "fenced")
        if not is_true(value)
    }


def _get_option(option_lines: list[str], key: str) -> str:
    match = re.search(rf"\|\s*{key}:(.*)", "\n".join(option_lines))
    return match[1].strip().strip("\"'") if match else ""


def _make_diagram(listing: Node, option_lines: list[str]) -> Node:
    """Return the cell for Quarto to draw, without the comments that a page's source would hold."""
    language, *classes = listing.classes
    code = _DIAGRAM_COMMENT.sub("", listing.text)
    cell = "\n".join([f"```{{{language}}}", *option_lines, code, "```"])
    label = _get_option(option_lines, "label")
    attributes = {"fig-cap": _get_option(option_lines, "fig-cap")}
    diagram = Node("QuartoBlock", text=cell, data=language, id=label, attributes=attributes)
    return listing.copy(tag="Div", text="", children=[diagram], classes=tuple(classes))


def check_inline_code(node: Node, source: Source) -> None:
    """Report inline code that Quarto would evaluate, and that would be printed in its place."""
    if node.tag == "Code" and not node.classes and _INLINE_CELL.match(node.text):
        source.add_error(
            f"The inline code `{node.text}` is not run, because a template runs no code.",
            "Compute it in the analysis and use a placeholder. To print it, add {.r} or {.python}.",
            source.locate_node(node, node.text),
        )
