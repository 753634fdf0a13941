"""Reports markup that Pandoc reads as text, and text that it drops."""

import re
from collections import Counter

from lecturekit.documents.source import ESCAPED, Source
from lecturekit.pandoc.tree import PARAGRAPH_TAGS, Node, walk_nodes

_BLANK_LINE_HINT = "It needs a blank line before it, and the indentation of the text around it."
_FENCE_HINT = (
    f'{_BLANK_LINE_HINT} Write it as ::: {{.exercise title="A title"}}, and end it with :::'
)
# Each pattern is matched in the text of paragraphs.
_ERRORS = [
    (
        rf"(?:^|\n| )(?:{ESCAPED})?(:::+) *(?:\n|$)",
        "This ::: closes a block, but none is open.",
        _FENCE_HINT,
    ),
    (r"(?:^|\n| )(:::+) *\S", "Pandoc reads this ::: as text, so it opens no block.", _FENCE_HINT),
    (r"(?:^|\n)(```|~~~)", "This code block is never closed.", "End it with the same fence."),
    (r"(<!)(?:–|--)", "This comment is never closed.", "End it with --> in the same block."),
    (
        r"(<! ?[-—]|< ![-–—]|<! –|^<(?=–\s.*–>$)|\{#(?=\s[^}]*#\})|\[(?://|comment)\](?=: ))",
        "Pandoc reads this comment as text, so it would be printed.",
        "Write a comment as <!-- text -->.",
    ),
]
_WARNINGS = [
    (r"\n(#+) [^a-z]", f"Pandoc reads this line as text, not as a heading. {_BLANK_LINE_HINT}"),
    (rf"(\(){ESCAPED}(?=.*[=^_])", r"\( starts no maths. Put maths between $ signs."),
    (r"\w\W* –(>)$", "This --> ends no comment, so the text before it is printed."),
]
_PIPE_ROW = re.compile(r"[ \t>]*\|.*\|")
# What Pandoc consumes without printing it.
_SYNTAX = re.compile(
    r"\[\^[^\]]*\]|\]\[[^\]]*\]|\]\([^)]*\)|&#?\w+;|<[^<>]*>|\\[a-zA-Z]+|\{[^{}]*\}"
)


def check_syntax(nodes: list[Node], source: Source) -> None:
    """Add errors and warnings to `source` for a tree whose text still holds marks."""
    for node in walk_nodes(nodes):
        if node.tag in (*PARAGRAPH_TAGS, "Header", "Term", "Line", "Field"):
            _check_paragraph(node, source)
        elif "lk-indented" in node.classes and (fence := re.search(r"^\s*:::", node.text, re.M)):
            message = "Pandoc reads this ::: as code, because it is indented by four spaces."
            source.add_error(message, _BLANK_LINE_HINT, source.locate_node(node, fence[0]))
        elif node.tag == "CodeBlock" and "lk-indented" not in node.classes:
            _check_code_fence(node, source)
    _check_table_rows(source)


def _check_code_fence(node: Node, source: Source) -> None:
    """An unclosed fence runs to the end of the next code block, whose opening it then contains."""
    first_line = re.escape(node.text.strip().partition("\n")[0])
    openings = re.finditer(rf"(`{{3,}}|~{{3,}}).*\n[\s>]*{first_line}", source.markdown)
    for opening in openings:
        if re.search(rf"^ {{0,3}}{opening[1]} *[^\s`~]", node.text, re.M):
            location = source.locate_line(source.markdown.count("\n", 0, opening.start()))
            hint = "End it with the same fence. To show a fence inside it, use a longer one."
            source.add_error("This code block is never closed.", hint, location)


def _check_paragraph(paragraph: Node, source: Source) -> None:
    def join_text(node: Node) -> str:
        is_opaque = node.tag in ("Note", "Code", "Math", "RawInline")
        return (
            "x"
            if is_opaque
            else node.text * (node.tag == "Text") + "".join(map(join_text, node.children))
        )

    text = join_text(paragraph)
    # A stray closing fence is often the consequence of an opening one that was misread.
    errors = [(match, rest) for pattern, *rest in _ERRORS if (match := re.search(pattern, text))]
    for match, (message, hint) in sorted(errors, key=lambda error: error[0].start(1))[:1]:
        source.add_error(message, hint, source.locate_node(paragraph, match[1]))
    for pattern, message in _WARNINGS:
        if warning := re.search(pattern, text):
            source.add_warning(message, source.locate_node(paragraph, warning[1]))


def _check_table_rows(source: Source) -> None:
    """Pandoc drops the cells of a row that has more of them than the table's header."""
    rows = {
        index: re.findall(r"[^\W_]+", _SYNTAX.sub(" ", line))
        for index, line in enumerate(source.markdown.split("\n"))
        if _PIPE_ROW.match(line)
    }
    if not rows:
        return
    kept_words = Counter[str]()
    for block in walk_nodes(source.parsed):
        if block.tag in ("Table", "LineBlock", "CodeBlock", "RawBlock", *PARAGRAPH_TAGS):
            text = " ".join(node.text for node in walk_nodes([block]))
            if block.tag in ("Table", "LineBlock") or "|" in text:
                kept_words.update(re.findall(r"[^\W_]+", text))
    lost_words = Counter(word for words in rows.values() for word in words) - kept_words
    lines = source.markdown.split("\n")
    suspects = [index for index, words in rows.items() if lost_words.keys() & words]
    if suspects:
        index = max(suspects, key=lambda index: lines[index].count("|"))
        # A grid table's cells hold blocks, whose markers are not printed either.
        if not any(re.match(r"[ \t>]*\+[-=:]", line) for line in _get_block(lines, index)):
            message = "This row has more cells than the table's header, so Pandoc drops the last."
            source.add_error(
                message, r"Write \| for a bar inside a cell.", source.locate_line(index)
            )


def _get_block(lines: list[str], index: int) -> list[str]:
    start = next((i for i in range(index, -1, -1) if not lines[i].strip()), 0)
    return lines[start:index]
