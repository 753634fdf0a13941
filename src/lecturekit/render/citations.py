"""Formats citations and the reference list with Pandoc's citeproc."""

import json
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from lecturekit.documents.resources import Resources
from lecturekit.pandoc.codec import decode_nodes, encode_document
from lecturekit.pandoc.runner import Pandoc
from lecturekit.pandoc.tree import Node, transform_nodes
from lecturekit.render.end_matter import is_reference_list

_SETTING_KEYS = ("csl", "citation-abbreviations", "references", "nocite", "lang")
_METADATA_FILE = "metadata.json"


def write_citations(
    nodes: list[Node], settings: dict[str, Any], resources: Resources
) -> list[Node]:
    """Return `nodes` with each `Cite` as text, and the reference list filled.

    Args:
        nodes: A tree whose cross-references are already text.
        settings: The template's front matter.
        resources: Holds the bibliographies and the citation style.
    """
    citations: list[Node] = []
    transform_nodes(nodes, lambda node: citations.append(node) if node.tag == "Cite" else None)
    # Where two files give a key, the later wins.
    metadata = {"lang": "en-GB", "bibliography": resources.bibliographies[::-1]}
    text = json.dumps(metadata | {k: settings[k] for k in _SETTING_KEYS if k in settings})
    files = [(name, data) for name, data in resources.assets.items() if name in text]
    document = json.dumps(encode_document([Node("Para", [node]) for node in citations]))
    blocks = _run_citeproc(
        resources.source.pandoc, document, (*files, (_METADATA_FILE, text.encode()))
    )
    paragraphs = iter(blocks)

    def replace_node(node: Node) -> list[Node] | None:
        if node.tag == "Cite":
            return next(paragraphs).children
        return blocks[len(citations) :] if is_reference_list(node) else None

    return transform_nodes(nodes, replace_node)


@lru_cache(32)
def _run_citeproc(
    pandoc: Pandoc, document: str, files: tuple[tuple[str, bytes], ...]
) -> list[Node]:
    """`document` holds only the citations, so most variants share one run."""

    def unwrap_citation(element: dict[str, Any]) -> dict[str, Any]:
        is_citation = element.get("t") == "Cite"
        return {"t": "Span", "c": [["", [], []], element["c"][1]]} if is_citation else element

    with tempfile.TemporaryDirectory(prefix="lecturekit-") as directory:
        for name, content in files:
            Path(directory, name).parent.mkdir(exist_ok=True)
            Path(directory, name).write_bytes(content)
        arguments = ["--from=json", "--to=json", "--citeproc", f"--metadata-file={_METADATA_FILE}"]
        output = pandoc.run(arguments, document, Path(directory))
    return decode_nodes(json.loads(output, object_hook=unwrap_citation)["blocks"])
