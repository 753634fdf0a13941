"""Builds and serializes the XML of the import files."""

import re
from xml.dom import minidom
from xml.etree.ElementTree import Element

# XML 1.0 cannot represent these, and the libraries would write them anyway.
_FORBIDDEN_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def make_element(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    """Return an element whose `content` is its text or its child elements."""
    element = Element(tag, {name: _replace_forbidden(text) for name, text in attributes.items()})
    for item in content:
        if isinstance(item, str):
            element.text = _replace_forbidden(item)
        else:
            element.append(item)
    return element


def serialize_xml(root: Element, cdata_tag: str = "") -> bytes:
    """Return `root` as a UTF-8 document, in which the text of each `cdata_tag` is CDATA."""
    # ElementTree cannot write CDATA.
    document = minidom.Document()

    def convert_element(element: Element) -> minidom.Element:
        node = document.createElement(element.tag)
        for name, value in element.items():
            node.setAttribute(name, value)
        if element.text and element.tag == cdata_tag and "]]>" not in element.text:
            node.appendChild(document.createCDATASection(element.text))
        elif element.text:
            node.appendChild(document.createTextNode(element.text))
        for child in element:
            node.appendChild(convert_element(child))
        return node

    document.appendChild(convert_element(root))
    return document.toprettyxml(indent="  ", encoding="UTF-8")


def _replace_forbidden(text: str) -> str:
    return _FORBIDDEN_CHARACTER.sub(" ", text)
