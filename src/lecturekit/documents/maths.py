"""Labels, spaces and validates TeX maths."""

import json
import re

from lecturekit.documents.result_blocks import get_view
from lecturekit.documents.source import Source
from lecturekit.pandoc.codec import encode_document
from lecturekit.pandoc.tree import TEXT_TAGS, Node, extract_text, walk_nodes
from lecturekit.templates.views import EquationView

_COMMENT = re.compile(r"\\.|(?P<comment>%.*)")
# Common TeX that Pandoc would drop or refuse, and its equivalent.
_REWRITES = {
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\label\{[^{}]*\}": "",
    r"\{\s*\\(rm|bf|it|sf|tt|cal)(?![a-zA-Z])([^{}]*)\}": r"{\\math\1{\2}}",
    r"\\textcolor(?=\{)": r"\\color",
}
_ALIGNMENT_TOKEN = re.compile(r"\\(begin|end)\{(\w+)\*?\}|\\\\|\\.|&")
# A number with its sign, except where its digits are separate arguments, as in \frac12.
_NUMBER = re.compile(r"((?:frac|binom)\s*\d+)|(?:[-+−]\s*)?\d+(?:(?:\.|\{,\})\d+)*")


def clean_maths(node: Node, source: Source) -> Node:
    """Return a `Math` node without comments, and with a gap between its pairs of columns.

    A web page holds the TeX of each formula, comments included.
    """
    tex = re.sub(r"<!--.*?-->", "", node.text, flags=re.S)
    for match in _COMMENT.finditer(tex):
        is_percentage = re.search(r"(\d|[^\x00-\xff]) ?$", tex[: match.start()])
        if match["comment"] and (node.data == "InlineMath" or is_percentage):
            message = "In maths, % starts a comment, so the rest of the line would be lost."
            source.add_error(
                message, r"Write \% for a percent sign.", source.locate_node(node, match[0])
            )
    tex = _COMMENT.sub(lambda match: "" if match["comment"] else match[0], tex)
    for pattern, replacement in _REWRITES.items():
        tex = re.sub(pattern, replacement, tex)
    # For each open environment, the count of & in its current row, or None if it is not aligned.
    counts: list[int | None] = [None]

    def add_gap(token: re.Match[str]) -> str:
        if token[1] == "begin":
            counts.append(0 if token[2] in ("aligned", "align") else None)
        elif token[1] == "end" and len(counts) > 1:
            counts.pop()
        elif counts[-1] is not None and token[0] in ("&", "\\\\"):
            counts[-1] = counts[-1] + 1 if token[0] == "&" else 0
            if token[0] == "&" and counts[-1] % 2 == 0:
                return r"&\qquad "
        return token[0]

    return node.copy(text=_ALIGNMENT_TOKEN.sub(add_gap, tex))


def attach_equation_labels(parent: Node) -> list[Node] | None:
    """Move Quarto's `{#eq-name}`, which Pandoc reads as text, to the id of the maths before it."""
    if not any(child.data == "DisplayMath" for child in parent.children):
        return None
    children = list(parent.children)
    for index, child in enumerate(children):
        following = children[index + 1 :]
        if child.data != "DisplayMath" or not extract_text(following).startswith("{#eq-"):
            continue
        closings = (i for i, c in enumerate(following) if c.tag in TEXT_TAGS and "}" in c.text)
        if (last := next(closings, None)) is not None:
            label = re.split(r"[\s}]", extract_text(following)[2:])[0]
            rest = following[last].copy(text=following[last].text.partition("}")[2])
            children[index : index + last + 2] = [child.copy(id=label), rest]
    return [parent.copy(children=children)]


def check_maths(nodes: list[Node], source: Source) -> None:
    """Add an error to `source` for each formula that Pandoc cannot convert."""
    formulas: dict[str, Node] = {}
    for node in walk_nodes(nodes):
        if node.tag == "Math":
            formulas.setdefault(node.text, node)
        elif isinstance(view := get_view(node), EquationView):
            formulas.setdefault(view.tex, node)
    # A formula that differs from a valid one only in its numbers needs no run of Pandoc.
    masked = {tex: _NUMBER.sub(lambda match: match[1] or "0", tex) for tex in formulas}
    valid_formulas = source.template.valid_formulas
    formulas = {tex: node for tex, node in formulas.items() if masked[tex] not in valid_formulas}
    blocks = [Node("Plain", [Node("Math", text=tex, data="DisplayMath")]) for tex in formulas]
    documents = [json.dumps(encode_document(blocks))] if blocks else []
    for conversion in source.pandoc.convert(documents, "json", "html"):
        for message in conversion.messages:
            if message["type"] == "CouldNotConvertTeXMath":
                unexpected = re.search(r"unexpected (?:control sequence )?(.*)", message["message"])
                cause = unexpected[1] if unexpected else message["message"]
                source.add_error(
                    f"This maths cannot be typeset: unexpected {cause}.",
                    " ".join(message["contents"].split())[:200],
                    source.locate_node(
                        formulas[message["contents"]], cause * cause.startswith("\\")
                    ),
                )
    if not source.errors:
        valid_formulas.update(masked.values())
