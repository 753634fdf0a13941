"""Marks: numbered words that stand for other text while Pandoc parses a template.

A mark is made of letters and digits, so Pandoc accepts it in identifiers, attributes and citation
keys, and never reads it as markup. Its delimiters are Linear B letters.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lecturekit.pandoc.codec import decode_nodes
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import Node, walk_nodes

_END = "\U00010000"


@dataclass(frozen=True)
class MarkType:
    """One series of marks, identified by its first letter."""

    start: str

    @property
    def pattern(self) -> re.Pattern[str]:
        """Matches one mark, with its index as the first group."""
        return re.compile(f"{self.start}([0-9]+){_END}")

    def format(self, index: int, width: int = 0) -> str:
        """Return a mark, padded to `width` so that the columns of a text table stay aligned."""
        return f"{self.start}{index:0{max(width - 2, 1)}}{_END}"


PLACEHOLDER = MarkType("\U00010001")
TOKEN = MarkType("\U00010002")
LINE = MarkType("\U00010003")
PROBE = MarkType("\U00010004")
# Keeps offsets unchanged where text was removed. `probe_offsets` does not pass it to Pandoc.
PADDING = "\0"
FOOTNOTE_LABEL = re.compile(r"\[\^([^\]\s]+)\](:?)")
# The [ of [0, 10). Pandoc's time doubles with each one that is unmatched, so it gets none of
# them. One that the next bracket closes may start a span.
UNMATCHED_INTERVAL = re.compile(
    r"(?<!\\)\[(?=[^][()@,\s]{1,30}, ?[^][(),\s]{1,30}\)(?:\\.|[^][\\])*+(?:\[|\Z))", re.S
)

# Quarto's ```{python} and knitr's ```{r, echo=FALSE}, which Pandoc does not read as fences.
CELL_HEADER = re.compile(
    r"^(?P<fence>(?:[ \t>]|(?:[-*+:~]|\(?\w+[.)])[ \t])*(?:`{3,}|~{3,})[ \t]*)"
    r"(?P<header>\{+[ \t]*[A-Za-z][\w-]*+(?![ \t]*=)[^\n`]*\})(?=[ \t]*$)",
    re.M,
)


def probe_offsets(text: str, offsets: Sequence[int], pandoc: Pandoc) -> dict[int, Node]:
    """Ask Pandoc which element holds each of some positions in Markdown.

    Args:
        text: The Markdown.
        offsets: Ascending positions at which a letter would not change the syntax.
        pandoc: The parser, which is not run if there are no `offsets`.

    Returns:
        The node whose `text` holds each offset. An offset in no such node is absent.
    """
    if not offsets:
        return {}
    parts = [text[start:end] for start, end in zip([0, *offsets], [*offsets, None], strict=True)]
    probed = "".join(part + PROBE.format(index) for index, part in enumerate(parts[:-1]))
    markdown = CELL_HEADER.sub(r"\g<fence>cell", (probed + parts[-1]).replace(PADDING, ""))
    markdown = UNMATCHED_INTERVAL.sub("(", markdown)
    # Pandoc drops a footnote that nothing refers to, but another file may.
    markdown += "\n\n" + " ".join(f"[^{label}]" for label, _ in FOOTNOTE_LABEL.findall(text))
    [conversion] = pandoc.convert([markdown], "markdown-yaml_metadata_block")
    blocks = decode_nodes(json.loads(conversion.output)["blocks"])
    return {
        offsets[int(index)]: node
        for node in walk_nodes(blocks)
        for index in PROBE.pattern.findall(node.text)
    }
