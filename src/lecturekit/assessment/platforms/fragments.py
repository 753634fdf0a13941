"""Converts pieces of variants to HTML that needs no style sheet, with one run of Pandoc."""

import html
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lecturekit.assessment.figures import draw_figure, draw_png
from lecturekit.assessment.variants import Variant
from lecturekit.errors import UserError
from lecturekit.pandoc.codec import encode_document
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import Node, transform_nodes
from lecturekit.render.mathml import adjust_mathml

# MathJax would take these for delimiters in ordinary text, such as the price level "$$".
_DELIMITER_START = re.compile(r"\$(?=\$)|\\(?=[(\[])")
_WORD_JOINER = "\u2060"
_STYLES = {
    ".lk-box": "margin:1em 0;padding-left:1em;border-left:3px solid #999",
    ".lk-scroll": "overflow-x:auto",
    "img": "max-width:100%;height:auto",
    "table": "width:auto;margin-bottom:1em;border-collapse:collapse",
    "thead": "border-bottom:1px solid #999",
}


@dataclass
class Fragment:
    """Blocks of a variant, and their HTML once `FragmentBatch.convert_fragments` has run."""

    variant: Variant
    blocks: list[Node]
    html: str = ""
    files: dict[str, bytes] = field(default_factory=dict, doc="Those that `html` links to.")


@dataclass
class FragmentBatch:
    """Collects the fragments of a batch of variants."""

    pandoc: Pandoc
    name_file: Callable[[str, bytes], str] = field(doc="From a file's own name and its content.")
    url_prefix: str = field(doc="What precedes a file's name in a link.")
    writes_tex: bool = field(doc="Whether maths is TeX for MathJax. Otherwise it is MathML.")
    _fragments: list[Fragment] = field(default_factory=list)

    def add_blocks(self, variant: Variant, blocks: list[Node]) -> Fragment:
        """Return the fragment of `blocks`, whose HTML is empty until the batch is converted."""
        self._fragments.append(Fragment(variant, blocks))
        return self._fragments[-1]

    def add_inlines(self, variant: Variant, inlines: list[Node]) -> Fragment:
        """Return the fragment of `inlines`, which gets no paragraph around it."""
        return self.add_blocks(variant, [Node("Plain", inlines)] if inlines else [])

    def convert_fragments(self) -> None:
        """Set the HTML and the files of each fragment.

        Raises:
            UserError: Pandoc failed.
        """
        fragments = [fragment for fragment in self._fragments if fragment.blocks]
        documents = [
            transform_nodes(each.blocks, _write_tex) if self.writes_tex else each.blocks
            for each in fragments
        ]
        outputs = convert_documents(self.pandoc, documents, "html")
        for fragment, output in zip(fragments, outputs, strict=True):
            self._finish_fragment(fragment, output)

    def _finish_fragment(self, fragment: Fragment, markup: str) -> None:
        root = LexborHTMLParser(f"<body>{adjust_mathml(markup)}").body
        assert root is not None
        for attribute in ("src", "href", "poster"):
            for element in root.css(f"[{attribute}]"):
                if file := _read_file(fragment.variant, element.attributes[attribute] or ""):
                    name = self.name_file(*file)
                    fragment.files[name] = file[1]
                    element.attrs[attribute] = self.url_prefix + name
        # The TeX source of MathML is never shown, and counts towards Canvas's length limit.
        for annotation in root.css("annotation"):
            annotation.decompose()
        _apply_styles(root)
        if _DELIMITER_START.search(markup):
            _break_delimiters(root)
        fragment.html = (root.inner_html or "").strip()


def convert_documents(pandoc: Pandoc, documents: list[list[Node]], target: str) -> list[str]:
    """Return each list of blocks in the format `target`. Equal documents are converted once.

    Raises:
        UserError: Pandoc failed.
    """
    texts = [json.dumps(encode_document(blocks)) for blocks in documents]
    distinct = list(dict.fromkeys(texts))
    conversions = dict(zip(distinct, pandoc.convert(distinct, "json", target), strict=True))
    for conversion in conversions.values():
        if not conversion.succeeded:
            raise UserError(f"Pandoc could not write a question as {target}.", conversion.output)
    return [conversions[text].output for text in texts]


def _write_tex(node: Node) -> list[Node] | None:
    if node.tag != "Math":
        return None
    tex = rf"\[{node.text}\]" if node.data == "DisplayMath" else rf"\({node.text}\)"
    markup = f'<span class="lk-tex">{html.escape(tex)}</span>'
    return [Node("RawInline", text=markup, data="html")]


def _read_file(variant: Variant, target: str) -> tuple[str, bytes] | None:
    """Return the name and content of the file that `target` stands for, if it is one of ours."""
    if target in variant.data_files:
        return target, variant.data_files[target]
    if target in (assets := variant.lecture.resources.assets):
        return PurePosixPath(target).name, assets[target]
    if target in variant.charts:
        return f"{target}.png", draw_png(variant, target)
    if re.fullmatch(r"fig-[\w-]+", target):
        image = draw_figure(variant, target)
        return target + image.suffix, image.content
    return None


def _apply_styles(root: LexborNode) -> None:
    for selector, style in _STYLES.items():
        for element in root.css(selector):
            own_style = element.attributes.get("style")
            element.attrs["style"] = f"{style};{own_style}" if own_style else style
    for table in root.css("table"):
        table.attrs["cellpadding"] = "5"
    # In a step's table, attributes for the theme would be most of the characters.
    for cell in root.css(".lk-scroll th, .lk-scroll td"):
        is_numeric = "lk-right" in (cell.attributes.get("class") or "")
        for name in cell.attributes:
            del cell.attrs[name]
        if cell.tag == "th":
            cell.attrs["style"] = f"text-align:{'right' if is_numeric else 'left'}"
        elif is_numeric:
            cell.attrs["align"] = "right"


def _break_delimiters(root: LexborNode) -> None:
    for node in [each for each in root.traverse(include_text=True) if each.is_text_node]:
        text, parent = node.text_content or "", node.parent
        if parent and _DELIMITER_START.search(text) and not _is_verbatim(parent):
            node.replace_with(_DELIMITER_START.sub(rf"\g<0>{_WORD_JOINER}", text))


def _is_verbatim(element: LexborNode | None) -> bool:
    return element is not None and (
        element.tag in ("code", "pre", "script", "style")
        or element.attributes.get("class") == "lk-tex"
        or _is_verbatim(element.parent)
    )
