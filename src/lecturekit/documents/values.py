"""Replaces each placeholder's mark with its value, written for the element that holds it."""

import html
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from lecturekit.documents.references import make_reference
from lecturekit.documents.source import Source
from lecturekit.pandoc.tree import PARAGRAPH_TAGS, Node, make_text
from lecturekit.results.questions import ChoiceQuestion, NumberQuestion
from lecturekit.templates import escaping
from lecturekit.templates.filling import Placeholder
from lecturekit.templates.marks import PLACEHOLDER
from lecturekit.templates.namespace import format_value
from lecturekit.templates.views import CaptionedView, Column, EquationView, Reference, Step

_OPEN_TEXT_COMMAND = re.compile(r"\\(text\w*|mbox)\{(\\.|[^{}\\])*$")


def write_attribute_values(node: Node, source: Source) -> Node:
    """Return `node` with the placeholders of its id, classes and attributes written."""
    texts = [node.id, *node.classes, *node.attributes.values()]
    if not any(PLACEHOLDER.start in text for text in texts):
        return node

    def write(text: str) -> str:
        return _substitute(text, source, lambda value, _: _format_line(value))

    return node.copy(
        id=write(node.id),
        classes=tuple(name for text in node.classes for name in write(text).split()),
        attributes={key: write(text) for key, text in node.attributes.items()},
        annotations=(*node.annotations, *source.get_placeholders(" ".join(texts))),
    )


def write_values(node: Node, source: Source) -> list[Node] | None:
    """Return `node` with the placeholders of its text written and annotated, if it has any."""
    if node.tag in PARAGRAPH_TAGS:
        return _split_generated_paragraph(node)
    if node.tag in ("Link", "Image") and PLACEHOLDER.start in node.data:
        node = node.copy(data=_substitute(node.data, source, lambda value, _: _format_line(value)))
    if PLACEHOLDER.start not in node.text:
        return [node]
    if node.tag == "Text":
        return _write_prose(node, source)
    writer = _WRITERS.get(node.tag) or (_write_html if node.data == "html" else _write_typst)
    annotations = (*node.annotations, *source.get_placeholders(node.text))
    return [node.copy(text=_substitute(node.text, source, writer), annotations=annotations)]


def is_generated_paragraph(node: Node) -> bool:
    """Return whether all the words of `node` are one value, and not the lecturer's Markdown."""
    inlines = [inline for inline in node.children if inline.tag != "Literal" or inline.text]
    return node.tag in PARAGRAPH_TAGS and [inline.tag for inline in inlines] == ["Literal"]


def make_generated_paragraphs(text: str, annotations: tuple[Any, ...]) -> list[Node]:
    """Return one paragraph for each part of plain `text` between blank lines."""
    parts = filter(None, map(escaping.collapse_whitespace, re.split(r"\n\s*\n", text)))
    return [Node("Para", [make_text(part)], annotations=annotations) for part in parts]


def _split_generated_paragraph(node: Node) -> list[Node] | None:
    if not is_generated_paragraph(node):
        return None
    annotations = tuple(note for inline in node.children for note in inline.annotations)
    text = "".join(str(inline.data or "") for inline in node.children)
    paragraphs = make_generated_paragraphs(text, annotations)
    return paragraphs if len(paragraphs) > 1 else None


def _get_inline_value(placeholder: Placeholder, source: Source) -> Any:
    if isinstance(placeholder.value, NumberQuestion | ChoiceQuestion):
        message = "A question cannot be inside maths, code, a link's address or an attribute."
        source.add_error(message, "Write it after them.", placeholder.location)
        return ""
    if not isinstance(placeholder.value, CaptionedView | Step):
        return placeholder.value
    hint = "To mention a table or figure in a sentence, add .ref to its name."
    message = "A table, a figure or a whole step needs a line of its own."
    source.add_error(message, hint, placeholder.location)
    return ""


def _substitute(text: str, source: Source, write: Callable[[Any, str], str]) -> str:
    """`write` gets each value and the text before it."""
    values = (_get_inline_value(each, source) for each in source.get_placeholders(text))
    return PLACEHOLDER.pattern.sub(lambda mark: write(next(values), text[: mark.start()]), text)


def _write_prose(node: Node, source: Source) -> list[Node]:
    texts = PLACEHOLDER.pattern.split(node.text)[::2]
    inlines = [node.copy(text=texts[0])]
    for placeholder, following in zip(source.get_placeholders(node.text), texts[1:], strict=True):
        if isinstance(placeholder.value, NumberQuestion | ChoiceQuestion):
            inline = Node("Question", data=placeholder.value)
        elif isinstance(value := _get_inline_value(placeholder, source), Reference):
            inline = make_reference(value.id)
            inline.children[0].annotations = (placeholder,)
        elif isinstance(value, EquationView):
            kind = "DisplayMath" if following.lstrip().startswith("{#") else "InlineMath"
            inline = Node("Math", text=value.tex.strip(), data=kind)
        else:
            text = format_value(value)
            line = escaping.remove_control_characters(re.sub(r"[^\S\xa0]+", " ", text))
            inline = Node("Literal", text=line, data=text)
        inlines += [inline.copy(annotations=(placeholder,)), node.copy(text=following)]
    return [inline for inline in inlines if inline.tag != "Text" or inline.text]


def _format_line(value: Any) -> str:
    return escaping.collapse_whitespace(format_value(value))


def _write_maths(value: Any, preceding: str) -> str:
    if isinstance(value, EquationView):
        return value.tex.strip()
    if _OPEN_TEXT_COMMAND.search(preceding):
        return escaping.escape_tex_text(format_value(value))
    tex = escaping.escape_maths(format_value(value), is_number=isinstance(value, int | float))
    return f"{{{tex}}}" if preceding.endswith(("^", "_")) else tex


def _write_code(value: Any, preceding: str = "") -> str:
    """A column is its name, and a number has no unit or separators."""
    if isinstance(value, Column):
        return value.name
    if isinstance(value, list):
        return ", ".join(map(_write_code, value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{float(value):.10g}" if isinstance(value, float) else str(int(value))
    return escaping.remove_control_characters(str(value))


def _write_url(value: Any, preceding: str) -> str:
    return quote(format_value(value), "/:?=&#%")


def _write_html(value: Any, preceding: str) -> str:
    return html.escape(_write_code(value))


def _write_typst(value: Any, preceding: str) -> str:
    return re.sub(r"""[][\\#$*_`<>@~/"]""", r"\\\g<0>", _write_code(value))


_WRITERS: dict[str, Callable[[Any, str], str]] = {
    "Math": _write_maths,
    **dict.fromkeys(("Code", "CodeBlock", "QuartoInline", "QuartoBlock"), _write_code),
    **dict.fromkeys(("Link", "Image"), _write_url),
    "Citation": lambda value, _: _format_line(value),
}
