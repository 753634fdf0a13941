"""Removes comments before Jinja runs, so that they can disable placeholders and includes."""

import re

from lecturekit.errors import SourceLocation, UserError
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import Node
from lecturekit.templates.marks import PADDING, probe_offsets

JINJA_TAG = re.compile(r"<< .*?>>|<%.*?%>|<#.*?#>", re.S)
_OPENING = re.compile(rf"{JINJA_TAG.pattern}|(?<!\\)<!--", re.S)


def mask_jinja_tags(text: str) -> str:
    """Return `text` with all branches taken and every placeholder a word, at the same offsets."""

    def mask(tag: re.Match[str]) -> str:
        return re.sub(".", "x" if tag[0].startswith("<<") else PADDING, tag[0])

    return JINJA_TAG.sub(mask, text)


def remove_comments(text: str, file: str, pandoc: Pandoc) -> str:
    """Replace each comment with an empty Jinja comment of as many lines.

    Args:
        text: The content of one template file.
        file: Its name, for errors.
        pandoc: Decides whether a `<!--` is code, in which case it starts no comment.

    Raises:
        UserError: An HTML comment is not closed before the next one or the end of the file.
    """
    masked = mask_jinja_tags(text)
    nodes = probe_offsets(masked, [m.end() for m in re.finditer("<!--", masked)], pandoc)
    parts, position = [], 0
    while opening := _OPENING.search(text, position):
        start, end = opening.span()
        is_html_comment = opening[0] == "<!--" and not _is_code(nodes.get(end))
        if is_html_comment:
            closing = text.find("-->", start + 2)
            if closing < 0 or "<!--" in text[end:closing]:
                hint = "End it with -->, or write `<!--` as code to print these characters."
                location = SourceLocation(file, text.count("\n", 0, start) + 1)
                raise UserError("This comment is never closed.", hint, location)
            end = closing + len("-->")
        if is_html_comment or opening[0].startswith("<#"):
            parts += [text[position:start], "<#", "\n" * text.count("\n", start, end), "#>"]
        else:
            parts.append(text[position:end])
        position = end
    return "".join(parts) + text[position:]


def _is_code(node: Node | None) -> bool:
    """An indented comment is still a comment, although Pandoc reads it as a code block."""
    return bool(node and node.tag in ("Code", "CodeBlock") and "lk-indented" not in node.classes)
