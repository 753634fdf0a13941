"""Stops the build wherever text may be meant as private and Pandoc's tree does not say so."""

import json
import re

from lecturekit.documents import markers
from lecturekit.documents.conditions import is_private
from lecturekit.documents.source import ESCAPED, INTERVAL_START, Source, Token
from lecturekit.pandoc.codec import decode_nodes
from lecturekit.pandoc.tree import RAW_TAGS, Node, extract_text, walk_nodes
from lecturekit.templates.marks import FOOTNOTE_LABEL, PROBE

_HINT = (
    "Write [text]{.answer} within one paragraph, with its brackets balanced or escaped as \\[. "
    "Or put ::: {.answer} on a line of its own after a blank line, and end it with :::"
)
_CONTEXTS = {"Math": "maths", "Code": "code", "CodeBlock": "code", "Link": "a link's address"}
_CONTEXTS |= dict.fromkeys(RAW_TAGS, "raw HTML or TeX")
_INLINE_PARENTS = ("Para", "Plain", "Header", "Term", "Line", "Field")
_MARKUP_LANGUAGES = {"markdown", "md", "qmd", "quarto", "html", "text", "default"}


def check_markers(nodes: list[Node], source: Source) -> None:
    """Add an error to `source` for each marker that restricts nothing, or less than it seems to."""
    unresolved = {token: "plain text" for token in source.tokens if token.kind == "marker"}
    for node in walk_nodes(nodes):
        for token in node.annotations:
            if isinstance(token, Token) and token.kind != "shortcode":
                unresolved.pop(token, None)
                _check_spelling(node, token, source)
        for token in source.get_tokens(node.text):
            if token in unresolved and node.tag in _CONTEXTS:
                unresolved[token] = _CONTEXTS[node.tag]
        if node.tag in _INLINE_PARENTS:
            _check_brackets(node, source)
        for code in _find_quoted_code(node, source):
            for token in source.get_tokens(code.text):
                unresolved.pop(token, None)
    for token, context in unresolved.items():
        message = f'Pandoc reads the marker "{token.text}" as {context}, so it would hide nothing.'
        source.add_error(message, _HINT, token.location)
    _check_footnote_definitions(source)


def _check_spelling(node: Node, token: Token, source: Source) -> None:
    for name in node.classes:
        if token.kind == "cell":
            expected = markers.match_marker_class(name)
        else:
            expected = markers.match_marker_class(token.text) if token.text in name else None
        if expected and name not in markers.MARKER_CLASSES:
            hint = f'Did you mean ".{expected}"? Put a space between two classes.'
            source.add_error(f'There is no kind of block ".{name}".', hint, token.location)
    if token.text in node.attributes and token.text not in markers.MARKER_KEYS:
        hint = f'Did you mean "{markers.match_marker_key(token.text)}"?'
        source.add_error(f'There is no attribute "{token.text}".', hint, token.location)
    for key, text in node.attributes.items() if token.text == "content-visible" else ():
        if re.search("when|unless|profile", key) and not (key in markers.MARKER_KEYS and text):
            message = f'{key}="{text}" is not a condition, so it would hide nothing.'
            source.add_error(message, 'Write it as when-profile="instructor".', token.location)
    is_anchor = node.tag == "Header" or node.id.startswith(markers.SOLUTION_PREFIX)
    if token.text in node.id and not is_anchor and not is_private(node):
        hint = 'Did you mean the class ".answer", or an id that starts with "#sol-"?'
        source.add_error(f'The id "#{node.id}" would hide nothing.', hint, token.location)


def _find_quoted_code(parent: Node, source: Source) -> list[Node]:
    """Return the children that show syntax as code, as opposed to being code by accident."""
    quoted = []
    for index, node in enumerate(parent.children):
        if node.tag == "Code":
            # An apostrophe typed as a backtick: what`s [42]{.answer} and what`s this.
            before = parent.children[index - 1].text if index else ""
            if not re.search(r"[^\W\d]$", before):
                quoted.append(node)
            elif "<!--" in node.text:
                hint = "Write an apostrophe, or escape the backtick as \\`."
                location = source.locate_node(node, "<!--")
                source.add_error("A stray backtick makes this comment code.", hint, location)
    if parent.tag == "CodeBlock" and "lk-indented" not in parent.classes:
        is_program = parent.classes and not _MARKUP_LANGUAGES & set(parent.classes)
        if not (is_program and re.search(r"^\s*:::|\]\{", parent.text, re.M)):
            quoted.append(parent)
    return quoted


def _check_brackets(paragraph: Node, source: Source) -> None:
    """Pandoc hides only `60, 70)` of `[the bin [60, 70)]{.answer}`."""
    # For each open bracket, the private spans after it.
    open_brackets: list[list[Node]] = []
    suspects: list[Node] = []
    stack = paragraph.children[::-1]
    while stack:
        node = stack.pop()
        if is_private(node):
            text = extract_text([node])
            if open_brackets and node.tag != "Code":
                closes_interval = text.count(")") > text.count("(")
                (suspects if closes_interval else open_brackets[0]).append(node)
        elif node.tag == "Text":
            for bracket in re.findall(rf"[][{INTERVAL_START}](?!{ESCAPED})", node.text):
                if bracket != "]":
                    open_brackets.append([])
                elif open_brackets:
                    open_brackets.pop()
        elif node.tag != "Note":
            stack += node.children[::-1]
    for span in suspects + [span for spans in open_brackets for span in spans]:
        tokens = [note for note in span.annotations if isinstance(note, Token)]
        source.add_error(
            f"This {tokens[0].text if tokens else 'private'} span follows an unmatched [ in its "
            "paragraph, so Pandoc may hide only the end of it.",
            "Escape the unmatched bracket as \\[, or put it in maths.",
            tokens[0].location if tokens else source.locate_node(span),
        )


def _check_footnote_definitions(source: Source) -> None:
    """Pandoc moves a footnote to its reference, even out of a private block."""
    labels = list(FOOTNOTE_LABEL.finditer(source.markdown))
    if not any(label[2] for label in labels):
        return
    # With each label as a plain word, definitions stay where they were typed.
    indices = iter(range(len(labels)))
    markdown = FOOTNOTE_LABEL.sub(lambda m: PROBE.format(next(indices), len(m[0])), source.markdown)
    [conversion] = source.pandoc.convert([markdown], "markdown-yaml_metadata_block")
    blocks = decode_nodes(json.loads(conversion.output)["blocks"])
    public_references, private_definitions = set(), {}

    def visit(nodes: list[Node], in_private_block: bool, in_private_section: bool) -> None:
        level = 0
        for node in nodes:
            keys = {source.restore_text(key): text for key, text in node.attributes.items()}
            classes = tuple(map(source.restore_text, node.classes))
            is_marked = is_private(
                node.copy(id=source.restore_text(node.id), classes=classes, attributes=keys)
            )
            if node.tag == "Header" and (not level or node.data <= level):
                level = node.data * is_marked
            # Definitions at the end of a file belong to no section.
            is_inside = in_private_block or (is_marked and node.tag != "Header")
            for label in (labels[int(i)] for i in PROBE.pattern.findall(node.text)):
                if label[2] and is_inside:
                    private_definitions[label[1]] = label.start()
                elif node.tag == "Text" and not (
                    label[2] or is_inside or level or in_private_section
                ):
                    public_references.add(label[1])
            visit(node.children, is_inside, in_private_section or bool(level))

    visit(blocks, False, False)
    for name in sorted(public_references & private_definitions.keys()):
        source.add_error(
            f"The footnote [^{name}] is defined in a private block, but public text refers to it.",
            "Move the definition out of the block, or the reference into it.",
            source.locate_line(source.markdown.count("\n", 0, private_definitions[name])),
        )
