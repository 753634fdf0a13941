"""Labels and printed numbers inside maths."""

import re

from lecturekit.results.numbers import MINUS

_SPECIAL = {
    "\\": r"\textbackslash ",
    "~": r"\textasciitilde ",
    "^": r"\textasciicircum ",
    **{character: "\\" + character for character in "$%&#_{}"},
}
_PLAIN_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_TO_ESCAPE = re.compile(f"([{re.escape(''.join(_SPECIAL))}])( ?)")


def _escape_match(match: re.Match[str]) -> str:
    """Pandoc drops a plain space after any command."""
    return _SPECIAL[match[1]] + (match[2] and "\\ ")


def format_text(label: str) -> str:
    """Return `label` as escaped text inside TeX maths."""
    return r"\text{" + _TO_ESCAPE.sub(_escape_match, " ".join(label.split())) + "}"


def format_digits(printed: object) -> str:
    """A printed number with no unit, such as `−1,234.5` or `3.10 × 10⁻⁸`."""
    tex = re.sub(
        r" × 10(\S+)", lambda m: rf" \times 10^{{{m[1].translate(_PLAIN_DIGITS)}}}", str(printed)
    )
    # As text, the comma gets no space after it in any of the three formats.
    tex = re.sub(r"\d+(,\d{3})+(\.\d+)?", lambda m: format_text(m[0]), tex)
    return tex.replace(MINUS, "-").replace("%", r"\%")
