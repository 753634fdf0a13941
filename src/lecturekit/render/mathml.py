"""Adjusts Pandoc's MathML where browsers would set it worse than TeX does."""

import re
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

_MATH = re.compile(r"(<math\b.*?</math>)([,.;:)?]*)", re.S)
_APPLIED = "\u2061"
_HAT, _TILDE, _OVERLINE = "\u0302", "\u0303", "¯"
_THIN = "0.167em"


def adjust_mathml(page: str) -> str:
    """Return `page` with each `<math>` element adjusted."""
    return _MATH.sub(_adjust_formula, page)


def _adjust_formula(match: re.Match[str]) -> str:
    try:
        math = fromstring(re.sub(r' xmlns="[^"]*"', "", match[1]).replace("&nbsp;", "\xa0"))
    except ParseError:
        return match[0]
    for element in list(math.iter()):
        if element.tag == "mover":
            _adjust_accent(element)
        elif element.tag == "msqrt":
            # The sign is as tall as a capital, and would hang below a small letter.
            element.insert(0, Element("mspace", height="0.68em"))
        elif element.tag in ("mrow", "mtd"):
            _space_functions(element)
            _keep_signs_spaced(element)
        if element.tag in ("msub", "msup", "msubsup", "munder", "munderover"):
            for sign in (sign for script in element[1:] for sign in script.iter("mo")):
                sign.attrib |= {"lspace": "0", "rspace": "0"}
                sign.text = "∗" if sign.text == "*" else sign.text
    markup = tostring(math, encoding="unicode", short_empty_elements=False)
    # A line must not break between maths and the comma after it.
    return f'<span class="lk-whole">{markup}{match[2]}</span>' if match[2] else markup


def _adjust_accent(over: Element) -> None:
    base, mark = over
    if mark.get("accent") != "true":
        return
    over.set("accent", "true")
    is_wide = len("".join(base.itertext())) > 2
    if mark.text == _OVERLINE or (mark.text == _HAT and is_wide):
        # No font has a hat as wide as a label, so the style sheet draws it.
        mark.attrib = {"class": "lk-hat" if mark.text == _HAT else "lk-overline"}
    elif mark.text in (_HAT, _TILDE):
        mark.text = "ˆ" if mark.text == _HAT else "˜"
        mark.set("stretchy", "false")


def _keep_signs_spaced(row: Element) -> None:
    """A browser takes a sign that starts a cell for a prefix, and one among words for a word."""
    tags = [part.tag for part in row]
    among_words = "mtext" in tags and set(tags) <= {"mo", "mtext", "mspace"}
    if among_words or (row.tag == "mtd" and tags[:1] == ["mo"]):
        row.insert(0, Element("mi"))


def _is_function(element: Element) -> bool:
    while element.tag in ("msub", "msup", "munder"):
        element = element[0]
    if element.tag == "mi":
        return len(element.text or "") > 1
    return element.tag == "mrow" and len(element) == 2 and element[1].text == _APPLIED


def _space_functions(row: Element) -> None:
    """`9 log p`, but `log(p)`."""
    parts = list(row)
    for index in range(len(parts) - 1, 0, -1):
        before, after = parts[index - 1], parts[index]
        signs = "mo" in (before.tag, after.tag) or "mspace" in (before.tag, after.tag)
        bracketed = after.tag == "mrow" and len(after) and after[0].tag == "mo"
        closed = before.get("form") == "postfix" and _is_function(after)
        if closed or (
            not signs and not bracketed and (_is_function(before) or _is_function(after))
        ):
            row.insert(index, Element("mspace", width=_THIN))
