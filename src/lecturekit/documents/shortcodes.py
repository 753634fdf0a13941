"""Resolves Quarto's shortcodes, and restores all other text that marks stood for."""

import os
import re
from functools import partial
from typing import Any

from lecturekit.documents.front_matter import get_setting
from lecturekit.documents.markers import find_markers
from lecturekit.documents.source import Source, Token
from lecturekit.errors import UserError
from lecturekit.pandoc.tree import Node, make_text
from lecturekit.spec.yaml_file import read_yaml
from lecturekit.templates.marks import TOKEN

# Quarto expands these itself. The others give text, which the notebook needs too.
_QUARTO_SHORTCODES = ("pagebreak", "video", "version", "lipsum", "placeholder")
_VARIABLES_FILE = "_variables.yml"


def restore_tokens(node: Node, source: Source, settings: dict[str, Any]) -> list[Node]:
    """Return `node` with no `TOKEN` marks. `settings` holds the values of `{{< meta >}}`."""

    def restore(text: str, *, is_code: bool = False) -> str:
        def replace(mark: re.Match[str]) -> str:
            token = source.tokens[int(mark[1])]
            if token.kind != "shortcode" or node.attributes.get("shortcodes") == "false":
                return token.text
            try:
                return _evaluate_shortcode(token, source, settings)
            except UserError as error:
                source.errors += [] if is_code else [error]
                return token.text

        return source.restore_text(
            TOKEN.pattern.sub(replace, text) if TOKEN.start in text else text
        )

    if node.tag != "Text":
        if node.text or node.attributes:
            attributes = {key: restore(text) for key, text in node.attributes.items()}
            text = restore(node.text, is_code=node.tag in ("Code", "CodeBlock"))
            node = node.copy(text=text, attributes=attributes)
        return [node.copy(data=restore(node.data))] if node.tag in ("Link", "Image") else [node]
    inlines: list[Node] = []
    make_typed_text = partial(Node, "Text", serial=node.serial)
    for index, part in enumerate(TOKEN.pattern.split(node.text)):
        token = source.tokens[int(part)] if index % 2 else None
        if token is None or token.kind != "shortcode":
            inlines.append(make_typed_text(text=source.restore_text(token.text if token else part)))
        elif (words := split_shortcode(token.text))[0] == "kbd":
            # Quarto's own form needs its script and styles, without which each key prints twice.
            keys = [re.sub(r"""^(mac|win|linux)=["']?(.*)""", r"\2 (\1)", w) for w in words[1:]]
            inlines.append(Node("Code", text=", ".join(keys), classes=("kbd",)))
        elif _is_expanded_by_quarto(token):
            if words[0] == "placeholder":
                # Quarto would get a PNG from a web service.
                words = [word for word in words if not word.startswith("format=")]
                text = f"{{{{< {' '.join(words)} format=svg >}}}}"
            else:
                text = token.text
            inlines.append(Node("QuartoInline", text=text))
        else:
            inlines.append(make_typed_text(text=restore(TOKEN.format(int(part)))))
    return [inline for inline in inlines if inline.text] or [make_text("")]


def split_shortcode(text: str) -> list[str]:
    """Return a shortcode's name and arguments, without their quotes."""
    words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", text.removeprefix("{{<").removesuffix(">}}"))
    return [word.strip("\"'") for word in words] or [""]


def _is_expanded_by_quarto(token: Token) -> bool:
    name, *arguments = split_shortcode(token.text)
    return name in _QUARTO_SHORTCODES and (name != "video" or "://" in "".join(arguments))


def _evaluate_shortcode(token: Token, source: Source, settings: dict[str, Any]) -> str:
    if token.text.startswith("{{{<"):
        return token.text[1:-1]
    if escaped := re.fullmatch(r"\{\{</\*(.*)\*/>\}\}", token.text, re.S):
        return f"{{{{<{escaped[1]}>}}}}"
    name, key, *default = [*split_shortcode(token.text), ""]
    hints = {
        "meta": f'Set "{key}" in the front matter.',
        "var": f'Set "{key}" in {_VARIABLES_FILE}, in reports/ or at the root of the course.',
        "env": f'Set the environment variable "{key}".',
        "include": "An include must be on a line of its own.",
        "video": "Only the address of a video on the web is supported.",
    }
    value = None
    if name == "meta":
        value = get_setting(settings, key)
    elif name == "env":
        value = os.environ.get(key, default[0] if default and default[0] else None)
    elif name == "var":
        directories = source.template.directories[:1]
        directories += [directory.parent for directory in directories]
        path = source.template.search_file(_VARIABLES_FILE, directories)
        value = get_setting(read_yaml(path), key) if path else None
    if value is None or isinstance(value, dict | list):
        hint = hints.get(name, "To print it, write it as {{{< ... >}}}.")
        raise UserError(f"The shortcode {token.text} will not run.", hint, token.location)
    if find_markers(str(value)):
        message = f"The value of {token.text} has a marker, which a shortcode would print as text."
        raise UserError(message, "Write that text in the template itself.", token.location)
    return str(value)
