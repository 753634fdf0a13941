"""The Markdown that Pandoc parses, and the way back from a node to a file and line."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from lecturekit.documents.markers import find_markers
from lecturekit.errors import Place, UserError
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import Node, walk_nodes
from lecturekit.templates.filling import FilledTemplate, Placeholder
from lecturekit.templates.loader import Template
from lecturekit.templates.marks import CELL_HEADER, PLACEHOLDER, TOKEN, UNMATCHED_INTERVAL

type TokenKind = Literal["shortcode", "cell", "marker"]

# Follows a character that must stay text. It has no width, so text tables stay aligned.
ESCAPED = "\u2060"
# Stands for the [ of an interval such as [0, 10) while Pandoc parses. It has the same width.
INTERVAL_START = "\U00010100"

_SHORTCODE = re.compile(r"\{\{\{<.*?>\}\}\}|\{\{<(?:(?!\n\s*\n).)*?>\}\}", re.S)
_BACKSLASH_ESCAPE = re.compile(r"\\[][{(:#<`~\\]")
_MAX_EXACT_ALIGNMENT_WORDS = 3000
# No numbered list has a thousand items, so this is a year that ends a sentence.
_YEAR_AT_LINE_START = re.compile(r"^(?:[ \t>]|[-*+] )*\d{4,}(?=[.)](?:\s|$))", re.M)


@dataclass(frozen=True, eq=False)
class Token:
    """Source text that a `TOKEN` mark stands for while Pandoc parses."""

    kind: TokenKind
    text: str
    location: Place


@dataclass
class Source:
    """The state that the passes over one filled template share."""

    template: Template
    filled: FilledTemplate
    pandoc: Pandoc
    tokens: list[Token] = field(default_factory=list)
    errors: list[UserError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    markdown: str = field(default="", doc="What Pandoc parsed. Its lines are those of `filled`.")
    parsed: list[Node] = field(default_factory=list, doc="The tree before any pass changed it.")

    def protect_text(self, text: str, locate_line: Callable[[int], Place]) -> str:
        """Replace shortcodes, cell headers and markers with marks, keeping each line's number.

        Pandoc does not know the first two, and the marks show what it made of each marker.

        Args:
            text: Markdown.
            locate_line: Gives the source of a line of `text`, counted from 0.
        """

        def replace_spans(text: str, kind: TokenKind, spans: list[tuple[int, int]]) -> str:
            parts, position = [], 0
            for start, end in spans:
                location = locate_line(text.count("\n", 0, start))
                parts += [text[position:start], TOKEN.format(len(self.tokens), end - start)]
                # The lines of a long shortcode stay, but print nothing.
                parts.append(f"\n{ESCAPED}" * text.count("\n", start, end))
                self.tokens.append(Token(kind, text[start:end], location))
                position = end
            return "".join(parts) + text[position:]

        text = replace_spans(text, "shortcode", [m.span() for m in _SHORTCODE.finditer(text)])
        text = replace_spans(text, "cell", [m.span("header") for m in CELL_HEADER.finditer(text)])
        text = _BACKSLASH_ESCAPE.sub(lambda m: m[0] + ESCAPED * (m[0] != "\\\\"), text)
        text = replace_spans(text, "marker", find_markers(text))
        text = UNMATCHED_INTERVAL.sub(INTERVAL_START, text)
        return _YEAR_AT_LINE_START.sub(rf"\g<0>{ESCAPED}", text)

    def get_tokens(self, text: str) -> list[Token]:
        """Return the token of each mark in `text`."""
        return [self.tokens[int(index)] for index in TOKEN.pattern.findall(text)]

    def get_placeholders(self, text: str) -> list[Placeholder]:
        """Return the placeholder of each mark in `text`."""
        return [self.filled.placeholders[int(i)] for i in PLACEHOLDER.pattern.findall(text)]

    def restore_text(self, text: str) -> str:
        """Undo `protect_text`."""
        while TOKEN.start in text and TOKEN.pattern.search(text):
            text = TOKEN.pattern.sub(lambda mark: self.tokens[int(mark[1])].text, text)
        return text.replace(ESCAPED, "").replace(INTERVAL_START, "[")

    def add_error(self, message: str, hint: str, location: Place) -> None:
        """Record a fault that stops the build."""
        self.errors.append(UserError(message, hint, location))

    def add_warning(self, message: str, location: Place) -> None:
        """Record something that the lecturer should know."""
        self.warnings.append(f"{location}: {message}")

    def locate_line(self, index: int) -> Place:
        """Return the source of a line of `markdown`, counted from 0."""
        return self.filled.locations[min(max(index, 0), len(self.filled.locations) - 1)]

    def locate_node(self, node: Node, text: str = "") -> Place:
        """Return the source of `node`, or of the nearest line that contains `text`."""
        lines = self.filled.text.split("\n")
        text = text.strip().partition("\n")[0]
        candidates = [index for index, line in enumerate(lines) if text and text in line]
        if len(candidates) == 1 and node.serial >= 0:
            return self.locate_line(candidates[0])
        serials = (inner.serial for inner in walk_nodes([node]))
        first = next((self._lines[serial] for serial in serials if serial in self._lines), None)
        if first is None and candidates and node.serial >= 0:
            # It has no words, so it is after the last node before it that has.
            first = max((line + 1 for s, line in self._lines.items() if s < node.serial), default=0)
        if first is None:
            placeholders = [note for note in node.annotations if isinstance(note, Placeholder)]
            return placeholders[0].location if placeholders else self.template.locate_text(text)
        return self.locate_line(
            min(candidates or [first], key=lambda i: (i < first, abs(i - first)))
        )

    @cached_property
    def _lines(self) -> dict[int, int]:
        """The first line of each node, by serial.

        Pandoc's tree has no positions, so its words are aligned with those of the source.
        """
        source_words = [
            (word, index)
            for index, line in enumerate(self.markdown.split("\n"))
            for word in re.findall(r"[^\W_]+", line)
        ]
        tree_words = [
            (word, node.serial)
            for node in walk_nodes(self.parsed)
            for word in re.findall(r"[^\W_]+", " ".join([*node.classes, node.text]))
        ]
        matcher = difflib.SequenceMatcher(
            a=[word for word, _ in tree_words],
            b=[word for word, _ in source_words],
            # Matching the most common words takes quadratic time.
            autojunk=len(source_words) > _MAX_EXACT_ALIGNMENT_WORDS,
        )
        lines: dict[int, int] = {}
        for tree_start, source_start, size in matcher.get_matching_blocks():
            for offset in range(size):
                serial = tree_words[tree_start + offset][1]
                lines.setdefault(serial, source_words[source_start + offset][1])
        return lines
