"""Reads the images, bibliographies and other files that a template names."""

import hashlib
import html
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lecturekit.documents.raw_markup import list_start_tags
from lecturekit.documents.source import Source
from lecturekit.errors import Place, UserError, collecting
from lecturekit.files import read_bytes, read_text, shown_path
from lecturekit.pandoc.tree import RAW_TAGS, Node, extract_text

MAX_ASSET_BYTES = 50_000_000
# Files in reports/theme/ that follow the theme's own, and so add to it or override it.
THEME_FILES = ("site.css", "handout.css", "slides.css", "handout.typ")

_DEFAULT_BIBLIOGRAPHY = "references.bib"
_SETTING_FILE = re.compile(r"[^\n]*\.(bib|csl|s?css|lua|html|typ|png|jpe?g|svg)", re.I)
_FILE_SETTINGS = {"bibliography", "csl", "css", "citation-abbreviations", "metadata-files", "file"}
_FILE_SETTINGS |= {"include-in-header", "include-before-body", "include-after-body", "filters"}
# Pandoc's reader for each kind of bibliography.
_BIBLIOGRAPHY_FORMATS = {".json": "csljson", ".yml": "markdown", ".yaml": "markdown", ".ris": "ris"}
_BACKGROUND_PLAYER = re.compile(r"(?:data-)?background-(iframe|video)")
_IMAGE_ATTRIBUTES = ("background-image", "data-background-image")
_REMOTE = re.compile(r"(\w{2,}:)?//")
# What makes HTML, a style sheet, a Typst file or a citation style download something.
_DOWNLOAD = re.compile(
    r"""(?:url\(|@import)\s*["']?(?:https?:)?//[^\s"')]*|"@preview/[^"]*"|rel="independent-parent\""""
    r"""|<(?:script|link|img|image|use|embed|object)\b[^<>]*?"""
    r"""[\s:](?:src|href|data)\s*=\s*["']?(?:https?:)?//[^\s"'>]*"""
    r"""|\bsrcset\s*=\s*["']?[^"'<>]*?(?:https?:)//[^\s"'>]*"""
)


@dataclass
class Resources:
    """The files of one template. A document gets only the assets that its own tree names."""

    source: Source
    assets: dict[str, bytes] = field(default_factory=dict, doc="Content, by a name from its hash.")
    bibliographies: list[str] = field(default_factory=list, doc="Asset names, by precedence.")
    theme: dict[str, str] = field(default_factory=dict)

    def add_file(self, name: str, location: Place) -> str:
        """Read the file that the line at `location` names, and return its asset name."""
        if name.startswith("data:"):
            return name
        with collecting(self.source.errors):
            if _REMOTE.match(name):
                message = f"{name} is on the web, but a build and a handout must work offline."
                raise UserError(message, "Save it in reports/.", location)
            return self._add_asset(self.source.template.find_file(unquote(name), location))
        return name

    def _add_asset(self, path: Path) -> str:
        suffix = path.suffix.lower()
        content = read_bytes(path, limit=MAX_ASSET_BYTES)
        if suffix in (".bib", ".css", ".typ", ".csl", ".html"):
            content = self._read_offline_text(path).encode()
        name = f"assets/{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
        self.assets[name] = content
        if suffix == ".bib" and name not in self.bibliographies:
            self.bibliographies.append(name)
        return name

    def _read_offline_text(self, path: Path) -> str:
        text = read_text(path, limit=MAX_ASSET_BYTES)
        if download := _DOWNLOAD.search(text):
            self._report_download(
                download[0], Place(shown_path(path), text.count("\n", 0, download.start()) + 1)
            )
        return text

    def _report_download(self, text: str, location: Place) -> None:
        message = f"{text} needs a download, but a build and a handout must work offline."
        self.source.add_error(message, "Save the file in reports/ and name that.", location)

    def resolve_settings(self, value: Any, key: str = "") -> Any:
        """Return front matter in which each file is named as an asset."""
        if isinstance(value, dict):
            return {name: self.resolve_settings(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.resolve_settings(item, key) for item in value]
        if not isinstance(value, str) or key in ("title", "subtitle", "abstract", "url", "URL"):
            return value
        template = self.source.template
        if download := _DOWNLOAD.search(value):
            self._report_download(download[0], template.locate_text(download[0]))
        # Any other setting may only mention a file, or be ignored.
        is_file = _SETTING_FILE.fullmatch(value) and (key == "path" or template.search_file(value))
        if not (is_file or key in _FILE_SETTINGS) or (key, value) == ("filters", "quarto"):
            return value
        name = self.add_file(value, template.locate_text(value))
        if key == "bibliography" and name in self.assets and name not in self.bibliographies:
            self.bibliographies.append(name)
        return name

    def add_default_files(self) -> None:
        """Read `references.bib` and the course's additions to the theme."""
        template = self.source.template
        for directory in template.directories:
            if path := template.search_file(_DEFAULT_BIBLIOGRAPHY, [directory]):
                self._add_asset(path)
        for name in THEME_FILES:
            if path := template.search_file(f"theme/{name}"):
                self.theme[name] = self._read_offline_text(path)

    def resolve_node(self, node: Node) -> list[Node] | None:
        """Return `node` with each file that it names as an asset, or None if it names none."""

        def add(name: str) -> str:
            return self.add_file(name, self.source.locate_node(node, unquote(name)))

        if download := _DOWNLOAD.search(node.attributes.get("style", "")):
            self._report_download(download[0], self.source.locate_node(node, download[0]))
        if node.tag == "Link" and self._is_local_file(node.text):
            message = f'The link to "{node.text}" will be broken: that file is not published.'
            self.source.add_warning(message, self.source.locate_node(node, node.text))
        if node.tag == "Image":
            if not ({"fig-alt", "alt"} & node.attributes.keys() or extract_text([node])):
                hint = 'Add {fig-alt="What it shows"} straight after it.'
                self.source.add_error(
                    "This image has no description.", hint, self.source.locate_node(node, node.text)
                )
            return [node.copy(text=add(node.text))]
        if node.tag in RAW_TAGS:
            text = node.text
            if download := _DOWNLOAD.search(text):
                self._report_download(download[0], self.source.locate_node(node, download[0]))
                return None
            for tag, attributes in list_start_tags(text) if node.data == "html" else ():
                keys = ["src", "poster", *["href"] * (tag == "link"), *["data"] * (tag == "object")]
                for name in filter(None, map(attributes.get, keys)):
                    # A frame or a video on the web is loaded only when the reader asks for it.
                    if not (tag in ("iframe", "video", "audio", "source") and _REMOTE.match(name)):
                        text = (
                            re.sub(rf"""(=\s*["']?){re.escape(name)}""", rf"\g<1>{add(name)}", text)
                            if not name.startswith("data:")
                            else text
                        )
            return [node.copy(text=text)]
        images = {
            key: add(node.attributes[key]) for key in _IMAGE_ATTRIBUTES if key in node.attributes
        }
        attributes, players = node.attributes | images, []
        for key in list(attributes) if node.tag == "Header" else ():
            # A background would load without a click, so it becomes an element of the slide.
            if match := _BACKGROUND_PLAYER.fullmatch(key):
                tag, address = match[1], html.escape(attributes.pop(key).partition(",")[0])
                markup = f'<{tag} controls width="640" height="360" src="{address}"></{tag}>'
                player = Node("RawBlock", text=markup, data="html", serial=node.serial)
                players += self.resolve_node(player) or []
        return [node.copy(attributes=attributes), *players] if images or players else None

    def _is_local_file(self, address: str) -> bool:
        is_path = re.fullmatch(r"[^:#?]{1,200}\.\w+", address)
        return bool(is_path and self.source.template.search_file(unquote(address)))

    def read_citation_keys(self) -> list[str]:
        """Return the key of each entry of the bibliographies, as Pandoc reads them."""
        keys = []
        for name in self.bibliographies:
            format = _BIBLIOGRAPHY_FORMATS.get(Path(name).suffix, "biblatex")
            text = self.assets[name].decode("utf-8-sig", "replace")
            text = f"---\n{text.removeprefix('---').strip()}\n---" if format == "markdown" else text
            [conversion] = self.source.pandoc.convert([text], format, "csljson")
            if conversion.succeeded:
                keys += [entry["id"] for entry in json.loads(conversion.output)]
            else:
                location = self.source.template.locate_text(Path(name).suffix)
                message = f"A {Path(name).suffix} bibliography is not valid."
                self.source.add_error(message, conversion.output, location)
        return keys
