"""Writes plain text and numbers so that they keep their meaning in each context."""

import re

from lecturekit.results import tex
from lecturekit.results.numbers import format_rounded

# Backslashes do not stop Quarto's shortcodes or Typst's ligatures, but a character in between
# does. The Lua filter and the HTML post-processing remove it again.
GUARD = "\u2060"

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_NEEDS_GUARD = re.compile(
    r"([{}.:-])(?=\1)|\{(?=<)|>(?=\})|\}$|^(?=([-+=/]+|\d+\.)( |$))|-(?=[\d?])"
)
_MARKUP = re.compile(r"""[\\`*_{}\[\]<>#$&|~^@"']|^[-+=:%(!]|!$""")
_LIST_MARKER = re.compile(r"^(\u2060?\w+)([.):])(?= |$)")
_DIGITS = r"[−-]?[$£€¥]?\d+(?:,\d{3})*(?:\.\d+)?(?: × 10[⁻⁰¹²³⁴-⁹]+)?%?"
_SYMBOLS = r"[-−+=<>≤≥≠±×∞]"
_MATHS_PART = re.compile(rf"({_DIGITS}| ?{_SYMBOLS} ?|^p(?= [<>=]))")


def format_scalar(value: object) -> str:
    """Return a single value as prose prints it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format_rounded(value) if type(value) is float else str(value)


def remove_control_characters(text: str) -> str:
    """Return `text` without the characters that no output format can hold."""
    return _CONTROL_CHARACTER.sub("", text)


def collapse_whitespace(text: str) -> str:
    """Return `text` on one line, without control characters."""
    return remove_control_characters(" ".join(text.split()))


def guard_text(text: str) -> str:
    """Return `text` with `GUARD` wherever Quarto or Typst would read it as syntax."""
    return _NEEDS_GUARD.sub(rf"\g<0>{GUARD}", text)


def guard_shortcodes(text: str) -> str:
    """Return code or an attribute value in which Quarto expands no shortcode."""
    return text.replace("{{<", "{" + GUARD + "{" + GUARD + "<")


def escape_markdown(text: str) -> str:
    """Return `text` as Markdown, for the front matter that Quarto parses."""
    guarded = guard_text(collapse_whitespace(text))
    return _LIST_MARKER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", guarded))


def escape_maths(text: str, *, is_number: bool) -> str:
    """Return `text` as TeX: digits and signs stay maths, and a label is set as text."""
    text = collapse_whitespace(text)
    parts = _MATHS_PART.split(text)
    if not is_number and any(words.strip() for words in parts[::2]) and not text.startswith("p <"):
        return tex.format_text(text)
    return "".join(
        _escape_amount(part.strip()) if index % 2 else rf"\text{{{escape_tex_text(part)}}}"
        for index, part in enumerate(parts)
        if part
    )


def _escape_amount(part: str) -> str:
    """A currency's sign and its digits are one piece of text, so that no gap opens between them."""
    if money := re.fullmatch(r"([−-]?)([$£€¥][\d,.]+)(.*)", part):
        return tex.format_digits(money[1]) + tex.format_text(money[2]) + tex.format_digits(money[3])
    return tex.format_digits(part)


def escape_tex_text(text: str) -> str:
    r"""Return `text` for the inside of `\text{...}`, keeping a space at either end."""
    return tex.format_text(f"|{text}|").removeprefix(r"\text{|").removesuffix("|}")
