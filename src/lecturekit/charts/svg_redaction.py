"""Rewrites the SVG of unshared data so that its source holds no more than the picture shows.

It works on the serialised figure, so it covers any artist that a `python` step can draw.
"""

import hashlib
import io
import itertools
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from matplotlib.path import Path

# In points: less than one pixel of a standard screen.
GRID = 0.5
# The id prefix of an artist that may stand for rows. Its z-order and class name follow.
ARTIST_PREFIX = "data:"

_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"
_DEFS, _GROUP, _PATH, _USE = (_SVG + tag for tag in ("defs", "g", "path", "use"))
_HREF = _XLINK + "href"
_NUMBER = re.compile(r"-?\d+\.?\d*")
_MARKER_ID = re.compile(r"m[0-9a-f]{10}|C[0-9a-f]+_[0-9a-f]+_[0-9a-f]{10}")
# An artist with more vertices or markers than this is a series rather than one row.
_MAX_ROW_VERTICES, _MAX_ROW_MARKERS = 12, 2
# With more styles than this in one layer, the style varies by row.
_MAX_SERIES = 12

ElementTree.register_namespace("", _SVG[1:-1])
ElementTree.register_namespace("xlink", _XLINK[1:-1])

type Bounds = tuple[float, float, float, float]


def redact_svg(svg: bytes) -> bytes:
    """Round every position to `GRID`, sort the marks, and delete those that cannot be seen.

    Args:
        svg: Matplotlib's SVG of a figure that `redact_figure.prepare_artists` has prepared.

    Returns:
        The same picture, in bytes that do not depend on the order in which rows were drawn.
    """
    builder = ElementTree.TreeBuilder(insert_comments=True)
    root = ElementTree.parse(io.BytesIO(svg), ElementTree.XMLParser(target=builder)).getroot()
    definitions = _extract_definitions(root)
    _round_element(root, _Index.build(definitions))
    _sort_marks(root)
    counts: Counter[str] = Counter()
    for group in root.iter(_GROUP):
        if identifier := group.get("id"):
            name = identifier.rpartition(":")[2].rstrip("0123456789_")
            counts[name] += 1
            group.set("id", f"{name}_{counts[name]}")
    # Matplotlib defines each marker and glyph at its first use, which follows the rows.
    references = {use.get(_HREF, "")[1:] for use in root.iter(_USE)}
    by_id = {each.get("id", ""): each for each in definitions}
    root.insert(0, container := Element(_DEFS))
    container.extend(
        each for key, each in sorted(by_id.items()) if each.tag != _PATH or key in references
    )
    ElementTree.indent(root, "")
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _extract_definitions(root: Element) -> list[Element]:
    definitions: list[Element] = []
    for parent in [root, *root.iter(_GROUP)]:
        definitions += (each for child in parent if child.tag == _DEFS for each in child)
        parent[:] = [child for child in parent if child.tag != _DEFS]
    return definitions


@dataclass(frozen=True)
class _Index:
    """The rounded markers and clip paths, by the ids that Matplotlib gave them."""

    new_ids: dict[str, str]
    bounds: dict[str, Bounds]

    @classmethod
    def build(cls, definitions: list[Element]) -> _Index:
        """Round `definitions` in place. Their ids hash the exact geometry, so are replaced."""
        index = cls({}, {})
        for definition in definitions:
            old_id = definition.get("id", "")
            is_clip = definition.tag == _SVG + "clipPath"
            if not is_clip and not _MARKER_ID.fullmatch(old_id):
                continue
            shape = definition[0] if is_clip else definition
            if shape.tag == _PATH:
                shape.set("d", _round_path(shape.get("d", ""), is_marker=not is_clip))
                _round_style(shape)
                index.bounds[old_id] = _measure_path(shape.get("d", ""))
            else:
                names = ("x", "y", "width", "height")
                x, y, width, height = values = [_snap(float(shape.attrib[n])) for n in names]
                shape.attrib.update(zip(names, map(_format_number, values), strict=True))
                index.bounds[old_id] = (x, y, x + width, y + height)
            del definition.attrib["id"]
            digest = hashlib.sha256(_serialise(definition)).hexdigest()
            definition.set("id", index.new_ids.setdefault(old_id, old_id[0] + digest[:10]))
        return index


def _round_element(element: Element, index: _Index, clip: Bounds | None = None) -> bool:
    """Round `element` and its descendants in place, and return whether any of it is visible."""
    attributes = element.attrib
    if clip_id := attributes.get("clip-path", "")[5:-1]:
        clip = index.bounds[clip_id]
        attributes["clip-path"] = f"url(#{index.new_ids[clip_id]})"
    _round_style(element)
    if element.tag == _PATH:
        attributes["d"] = _round_path(attributes.get("d", ""), is_marker=False)
        bounds = _measure_path(attributes["d"])
    elif element.tag == _USE and (marker_id := attributes[_HREF][1:]) in index.new_ids:
        x, y = (_snap(float(attributes[name])) for name in "xy")
        attributes.update({"x": _format_number(x), "y": _format_number(y)})
        attributes[_HREF] = f"#{index.new_ids[marker_id]}"
        left, top, right, bottom = index.bounds[marker_id]
        bounds = (x + left, y + top, x + right, y + bottom)
    elif element.tag == _GROUP and "transform" in attributes:
        # A text: its glyphs are in the units of the font.
        translation, _, rest = attributes["transform"].partition(")")
        translation = _NUMBER.sub(lambda n: _format_number(_snap(float(n[0]))), translation)
        attributes["transform"] = f"{translation}){rest}"
        x, y = map(float, _NUMBER.findall(translation))
        # No glyph is wider than the font size, which is 100 units.
        reach = 100 * float(_NUMBER.findall(rest.partition("scale")[2] or "1")[0]) * len(element)
        bounds = (x - reach, y - reach, x + reach, y + reach)
    elif element.tag in (_GROUP, _SVG + "svg", _SVG + "a"):
        attributes.pop(_HREF, None)
        element[:] = [child for child in element if _round_element(child, index, clip)]
        return any(isinstance(child.tag, str) for child in element)
    else:
        return True
    return _is_painted(attributes.get("style", "")) and (not clip or _intersects(bounds, clip))


def _round_style(element: Element) -> None:
    """Opacity and line width can be mapped from a column."""
    if style := element.get("style"):
        element.set("style", re.sub(r"\d+\.\d{3,}", lambda n: f"{float(n[0]):.2g}", style))


def _is_painted(style: str) -> bool:
    rules = dict(rule.split(": ", 1) for rule in style.split("; ") if rule)
    has_fill = rules.get("fill") != "none" and rules.get("fill-opacity") != "0"
    has_stroke = "stroke" in rules and rules.get("stroke-opacity") != "0"
    return rules.get("opacity") != "0" and (has_fill or has_stroke)


def _intersects(mark: Bounds, clip: Bounds) -> bool:
    # Half of a thick stroke.
    margin = 2
    return all(mark[i] - margin <= clip[i + 2] and mark[i + 2] + margin >= clip[i] for i in (0, 1))


def _snap(value: float, step: float = GRID) -> float:
    return round(value / step) * step


def _format_number(value: float) -> str:
    return f"{value:z.2f}".rstrip("0").rstrip(".")


def _measure_path(data: str) -> Bounds:
    numbers = [float(number) for number in _NUMBER.findall(data)] or [0, 0]
    return min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2])


def _round_path(data: str, *, is_marker: bool) -> str:
    """Subpaths are sorted, since one path can hold a segment for each row."""
    if is_marker or "C" in data or "Q" in data:
        return _round_outline(data)
    subpaths = []
    for subpath in data.split("M")[1:]:
        numbers = [float(number) for number in _NUMBER.findall(subpath)]
        vertices = list(zip(numbers[::2], numbers[1::2], strict=True))
        if len(vertices) > _MAX_ROW_VERTICES:
            # Without its redundant vertices, a smooth curve stays smooth after rounding.
            path = Path(vertices)
            path.should_simplify, path.simplify_threshold = True, GRID / 4
            vertices = [(x, y) for (x, y), _ in path.iter_segments(simplify=True)]
        pairs = (f"{_format_number(_snap(x))} {_format_number(_snap(y))}" for x, y in vertices)
        subpaths.append("M " + " L ".join(pairs) + " z" * ("z" in subpath))
    return " ".join(sorted(subpaths))


def _round_outline(data: str) -> str:
    """Round the centre and the size of a shape: rounding each vertex would dent a circle."""
    bounds = _measure_path(data)
    maps = []
    for low, high in (bounds[::2], bounds[1::2]):
        scale = _snap(high - low, GRID / 2) / (high - low) if high > low else 1
        maps.append(((low + high) / 2, scale))
    axes = itertools.cycle(maps)

    def round_coordinate(number: re.Match[str]) -> str:
        centre, scale = next(axes)
        return _format_number(_snap(centre) + round((float(number[0]) - centre) * scale, 2))

    return " ".join(_NUMBER.sub(round_coordinate, data).split())


def _serialise(element: Element) -> bytes:
    """The content of `element`, without the ids of groups, which count in drawing order."""
    attributes = [item for each in element.iter() for item in each.items() if item[0] != "id"]
    return repr(attributes).encode()


@dataclass(frozen=True)
class _Mark:
    element: Element
    # Filled shapes, then lines, then markers and text, so that none hides another.
    level: int
    area: float
    style: str
    is_series: bool

    @classmethod
    def build(cls, element: Element) -> _Mark:
        paths, uses = list(element.iter(_PATH)), list(element.iter(_USE))
        filled = [path for path in paths if "fill: none" not in path.get("style", "")]
        left, top, right, bottom = _measure_path(filled[0].attrib["d"] if filled else "")
        styles = sorted({each.get("style", "") for each in (*paths, *uses)})
        vertex_count = sum(path.attrib["d"].count("L") for path in paths)
        marker_count = sum("x" in use.attrib for use in uses)
        return cls(
            element,
            level=0 if filled else 1 if paths else 2,
            area=(right - left) * (bottom - top),
            style=" ".join(styles),
            is_series=bool(filled)
            or vertex_count > _MAX_ROW_VERTICES
            or marker_count > _MAX_ROW_MARKERS,
        )


def _sort_marks(parent: Element) -> None:
    """Sort the marks within each artist, then the artists within each z-order."""
    children: list[Element] = []
    for layer, group in itertools.groupby(parent, _get_layer):
        artists = list(group)
        for artist in artists:
            if layer:
                _sort_within_artist(artist)
            else:
                _sort_marks(artist)
        if layer and len(artists) > 1:
            runs = _split_series([_Mark.build(artist) for artist in artists])
            artists = [element for run in runs for element in _order_marks(run)]
        children += artists
    parent[:] = children


def _get_layer(element: Element) -> str:
    identifier = element.get("id", "")
    return identifier.rpartition(":")[0] if identifier.startswith(ARTIST_PREFIX) else ""


def _sort_within_artist(artist: Element) -> None:
    for group in artist.findall(_GROUP):
        if len(group) > 1 and all("x" in child.attrib for child in group):
            group[:] = sorted(group, key=lambda marker: zlib.crc32(_serialise(marker)))
    if artist.attrib["id"].endswith("Collection") and len(artist) > 1:
        artist[:] = _order_marks([_Mark.build(child) for child in artist], rare_on_top=False)


def _split_series(marks: list[_Mark]) -> list[list[_Mark]]:
    """Split where no style continues: a loop over rows alternates styles, and layers do not."""
    keys: list[object] = [mark.style if mark.is_series else mark.level for mark in marks]
    last_index = {key: index for index, key in enumerate(keys)}
    if len(last_index) > _MAX_SERIES:
        return [marks]
    runs: list[list[_Mark]] = []
    run_end = -1
    for index, (key, mark) in enumerate(zip(keys, marks, strict=True)):
        if index > run_end:
            runs.append([])
        runs[-1].append(mark)
        run_end = max(run_end, last_index[key])
    return runs


def _order_marks(marks: list[_Mark], *, rare_on_top: bool = True) -> list[Element]:
    """Ties go by a checksum, so that overlapping colours stay mixed as in a random order."""
    style_counts = Counter(mark.style for mark in marks)

    def get_key(mark: _Mark) -> tuple[float, ...]:
        frequency = style_counts[mark.style] if rare_on_top else 0
        return mark.level, -mark.area, -frequency, zlib.crc32(_serialise(mark.element))

    return [mark.element for mark in sorted(marks, key=get_key)]
