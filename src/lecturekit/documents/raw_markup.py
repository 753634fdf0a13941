"""Keeps the words of LaTeX and HTML that Pandoc would pass through and a format would drop."""

import json
import re
from html.parser import HTMLParser

from lecturekit.documents.conditions import is_private
from lecturekit.documents.markers import match_marker_class
from lecturekit.documents.source import Source
from lecturekit.pandoc.codec import decode_nodes
from lecturekit.pandoc.tree import RAW_TAGS, Node, transform_nodes, walk_nodes

_MATHS_ENVIRONMENT = re.compile(
    r"\s*\\begin\{(equation|align|gather)(\*?)\}(?P<body>.*)\\end\{\1\2\}\s*", re.S
)
# Commands with no words of their own. Pandoc has already applied the definitions.
_WORDLESS_TEX = re.compile(
    r"(\s*\\((new|renew|provide)command|def|let|DeclareMathOperator)\b.*|\s*\\((new|clear)page"
    r"|pagebreak|noindent|centering|(small|med|big)skip|[vh]fill|q?quad|small|footnotesize|tiny"
    r"|scriptsize|normalsize|[lL]arge|pause|[vh]space\*?\{[^{}]*\})(?![a-zA-Z]))+\s*",
    re.S,
)
_TEXT_TAGS = {"Para", "Plain", "Text", "Emph", "Strong", "Underline", "SmallCaps", "Code", "Math"}
_TEXT_TAGS |= {"Quoted", "Superscript", "Subscript", "LineBreak", "Link", "Span"}
_TEXT_TAGS |= {"BulletList", "OrderedList", "ListItem"}
# Elements that need no end tag.
_UNPAIRED_ELEMENTS = {"br", "hr", "img", "wbr", "input", "source", "track", "embed", "col", "link"}
_UNPAIRED_ELEMENTS |= {"meta", "area", "p", "li", "dt", "dd", "tr", "td", "th", "option"}


def list_start_tags(markup: str) -> list[tuple[str, dict[str, str]]]:
    """Return the name and attributes of each start tag in HTML, which may be unbalanced."""
    tags: list[tuple[str, dict[str, str]]] = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            tags.append((tag, {key: value or "" for key, value in attrs}))

    Parser().feed(markup)
    return tags


def convert_raw_markup(node: Node, source: Source) -> list[Node] | None:
    """Return the replacements for raw TeX or HTML, or None for any other node."""
    if node.tag not in RAW_TAGS:
        return None
    if node.data == "latex":
        source.add_warning(
            "Raw LaTeX is in no document: Typst makes the PDF.", source.locate_node(node)
        )
    converter = {"tex": _convert_tex, "html": _convert_html}.get(node.data)
    return converter(node, source) if converter else None


def _wrap_inlines(node: Node, inlines: list[Node]) -> list[Node]:
    return [Node("Para", inlines)] if node.tag == "RawBlock" else inlines


def _convert_tex(node: Node, source: Source) -> list[Node]:
    if match := _MATHS_ENVIRONMENT.fullmatch(node.text):
        tex = match["body"]
        if match[1] != "equation":
            tex = rf"\begin{{{match[1]}ed}}{tex}\end{{{match[1]}ed}}"
        return _wrap_inlines(node, [node.copy(tag="Math", text=tex, data="DisplayMath")])
    if _WORDLESS_TEX.fullmatch(node.text):
        if re.search(r"^\s*\\(newpage|clearpage|pagebreak)", node.text) and node.tag == "RawBlock":
            return [node.copy(text="#pagebreak(weak: true)", data="typst")]
        return [] if node.tag == "RawBlock" else [Node("Text", text=" " * node.text.endswith(" "))]
    [conversion] = source.pandoc.convert([node.text], "latex+raw_tex")
    blocks = decode_nodes(json.loads(conversion.output)["blocks"]) if conversion.succeeded else []
    is_supported = bool(blocks) and all(inner.tag in _TEXT_TAGS for inner in walk_nodes(blocks))
    if is_supported and node.tag == "RawBlock":
        return transform_nodes(blocks, lambda inner: [inner.copy(serial=node.serial)])
    if is_supported and [block.tag for block in blocks] == ["Para"]:
        inlines = transform_nodes(blocks[0].children, lambda i: [i.copy(serial=node.serial)])
        return inlines + [Node("Text", text=" ")] * node.text.endswith(" ")
    command = re.match(r"\s*\\(begin\{[^}]*\}|[a-zA-Z]*)", node.text)
    name = command[0].strip() if command else node.text
    source.add_error(
        f"Pandoc reads {name} as a LaTeX command, and would drop it with its text.",
        r"Use Markdown, put maths between $ signs, or write \\ for a backslash.",
        source.locate_node(node, name),
    )
    return []


def _convert_html(node: Node, source: Source) -> list[Node]:
    markup = re.sub(r"<!--.*?-->", "", node.text, flags=re.S)
    if not markup.strip():
        return []
    tags = list_start_tags(markup)
    for name, attributes in tags:
        is_closed = f"</{name}" in source.filled.text.lower()
        is_marker = is_closed and (name == "template" or match_marker_class(name))
        # SVG has a `visibility` of its own, with other values.
        keys = {key: text for key, text in attributes.items() if key != "visibility"}
        element = Node("Div", id=attributes.get("id", ""), attributes=keys)
        if is_marker or is_private(element) or "data-notes" in attributes:
            source.add_error(
                f"This <{name}> element would be in the source of the students' pages.",
                "Put it in a ::: {.answer}, ::: {.notes} or ::: {.hidden} block.",
                source.locate_node(node, f"<{name}"),
            )
        elif (
            not is_closed
            and name not in _UNPAIRED_ELEMENTS
            and re.fullmatch("<[^<>]*[^/]>", markup)
        ):
            # Such as "<your name>" or "a<b and c>d", which a browser would not show.
            return _wrap_inlines(node, [node.copy(tag="Text", text=markup, data=None)])
    return [node.copy(text=markup)]
