"""Finishes a web page that Quarto has written, so that it works alone and offline.

Quarto can embed files itself, but it then downloads every address that the page names.
"""

import base64
import html
import mimetypes
import re
from pathlib import Path
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lecturekit.render.mathml import adjust_mathml
from lecturekit.templates.escaping import GUARD

_FILE_ATTRIBUTES = ("src", "data-src", "poster", "data-background-image", "data", "href")
_FILE_SELECTOR = "[src], [data-src], [poster], [data-background-image], object, link, a[download]"
# The styles of Quarto's own plugins, which our pages do not load.
_UNUSED_STYLESHEET = re.compile(r"_files/libs/(?!revealjs/dist/reveal\.css|quarto-diagram)")
_VERBATIM_ELEMENTS = {"pre", "code", "math", "svg", "script", "style", "textarea", "option"}
# A line must not break inside "p < 0.001", or after the sign of "−$5".
_UNBREAKABLE = re.compile(r"(\b[a-zA-Z] [=<>] −?\d[\d,]*(?:\.\d+)?|−[$£€¥₹₩]\d)")
# Not from the machine's registry, so that every machine writes the same bytes.
_MEDIA_TYPES = mimetypes.MimeTypes()


def make_data_url(name: str, content: bytes) -> str:
    """Return an address that holds the `content` of a file called `name`."""
    media_type = _MEDIA_TYPES.guess_file_type(name)[0] or "application/octet-stream"
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def postprocess_page(page: str, directory: Path, font_faces: str) -> str:
    """Return `page` with no comments, and with the files in `directory` that it names embedded."""
    document = LexborHTMLParser(adjust_mathml(page.replace(GUARD, "")))
    assert document.root and document.body
    for node in [n for n in document.root.traverse(include_text=True) if n.is_comment_node]:
        node.decompose()
    _keep_statements_unbroken(document.body)
    for element in document.css(_FILE_SELECTOR):
        _embed_files(element, directory)
    for element in document.css("iframe, video, audio"):
        _defer_loading(element)
    return str(document.html).replace("</title>", f"</title>\n<style>{font_faces}</style>", 1)


def _replace_node(node: LexborNode, markup: str) -> None:
    container = LexborHTMLParser(f"<div>{markup}</div>").css_first("div")
    assert container
    for child in container.iter(include_text=True):
        node.insert_before(child)
    node.decompose()


def _keep_statements_unbroken(parent: LexborNode) -> None:
    for node in list(parent.iter(include_text=True)):
        if node.is_element_node and node.tag not in _VERBATIM_ELEMENTS:
            _keep_statements_unbroken(node)
        elif node.is_text_node and len(parts := _UNBREAKABLE.split(node.text_content or "")) > 1:
            formats = ("{}", '<span class="lk-whole">{}</span>')
            _replace_node(
                node, "".join(formats[i % 2].format(html.escape(p)) for i, p in enumerate(parts))
            )


def _embed_files(element: LexborNode, directory: Path) -> None:
    for key in _FILE_ATTRIBUTES:
        address = element.attributes.get(key)
        if not address or ":" in address:
            continue
        path = (directory / unquote(address)).resolve()
        if not (path.is_relative_to(directory) and path.is_file()):
            continue
        if element.tag == "link" and path.suffix == ".css":
            style = f"<style>{path.read_text(encoding='utf-8')}</style>"
            _replace_node(element, "" if _UNUSED_STYLESHEET.search(address) else style)
            return
        element.attrs[key] = make_data_url(path.name, path.read_bytes())


def _defer_loading(element: LexborNode) -> None:
    """Opening a page requests nothing: a frame is a link that loads its address in the frame."""
    if element.tag != "iframe":
        element.attrs["preload"] = "none"
        for key in {"autoplay", "data-autoplay"} & element.attributes.keys():
            del element.attrs[key]
        return
    for key in ("src", "data-src"):
        address = element.attributes.get(key) or ""
        if address and not address.startswith("data:"):
            del element.attrs[key]
            title = element.attributes.get("title") or address
            link = f'<a href="{html.escape(address)}">Load {html.escape(title)}</a>'
            element.attrs["srcdoc"] = (
                f'<p style="font:1.1em sans-serif;text-align:center">{link}</p>'
            )
            element.attrs["title"] = title
