"""Reads the spreadsheet cells whose number format decides their value: percentages and times.

calamine exposes no formats. It returns 0.12 for 12%, a date for 36:00 and 18:00 for -6:00.
"""

import datetime
import io
import posixpath
import re
import struct
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import cache, reduce
from xml.etree import ElementTree

lazy import xlrd

_BUILT_IN_FORMATS = dict.fromkeys((9, 10), "0%") | dict.fromkeys(
    (18, 19, 20, 21, 32, 33, 45, 47), "h:mm"
)
# Quoted text, an escaped character, and a colour, locale or condition.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
# A larger serial number in a time format is a timestamp whose date is hidden.
_MAX_DURATION_DAYS = 366
_SECONDS = {"D": 86400, "H": 3600, "M": 60, "S": 1}
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
# Record types of [MS-XLSB].
_ROW, _RK_CELLS, _REAL_CELLS = 0, (2, 13), (5, 9, 16)
# A short cell omits its column, which follows the previous one.
_FULL_CELLS, _SHORT_CELLS = range(1, 12), range(12, 19)
_FORMAT, _STYLE, _SHEET, _BEGIN_CELL_STYLES = 44, 47, 156, 617


class Percentage(float):
    """The 12 of a cell that shows 12%."""


type Position = tuple[int, int]
type _Value = Percentage | datetime.timedelta | None
type _Converter = Callable[[float], _Value]
type _Cells = Iterator[tuple[Position, _Value]]


def read_formatted_cells(
    content: bytes, sheet_name: str, last: Position
) -> dict[Position, Percentage | datetime.timedelta]:
    """Return the percentages and times in a sheet, by zero-based row and column up to `last`."""
    if not is_zip_archive(content):
        cells = _read_xls(content, sheet_name)
    elif "content.xml" in (archive := zipfile.ZipFile(io.BytesIO(content))).namelist():
        cells = _read_ods(archive.read("content.xml"), sheet_name, last)
    elif "xl/styles.bin" in archive.namelist():
        cells = _read_xlsb(archive, sheet_name)
    elif "xl/styles.xml" in archive.namelist():
        cells = _read_xlsx(archive, sheet_name)
    else:
        return {}
    return {position: value for position, value in cells if value is not None}


def is_zip_archive(content: bytes) -> bool:
    """Return whether `content` is a ZIP file. `is_zipfile` also accepts an .xls with a theme."""
    return content.startswith(b"PK")


@cache
def parse_column_letters(letters: str) -> int:
    """Return the one-based index of the column `letters`: 27 for AA."""
    return reduce(lambda index, letter: 26 * index + ord(letter) - ord("@"), letters, 0)


def _convert_percentage(fraction: float) -> Percentage:
    # In binary, 100 times 0.07 is not 7.
    return Percentage(100 * Decimal(repr(fraction)))


def _convert_duration(days: float) -> datetime.timedelta | None:
    return datetime.timedelta(days) if abs(days) < _MAX_DURATION_DAYS else None


def _select_converters(
    format_ids: Iterable[int], custom_formats: Mapping[int, str]
) -> dict[int, _Converter]:
    """Return a converter for each style index whose format is a percentage or a time."""
    converters: dict[int, _Converter] = {}
    for style_index, format_id in enumerate(format_ids):
        code = custom_formats.get(format_id) or _BUILT_IN_FORMATS.get(format_id, "")
        symbols = set(_LITERAL.sub("", code).lower())
        if "%" in symbols:
            converters[style_index] = _convert_percentage
        elif symbols & set("hs") and not symbols & set("dy"):
            converters[style_index] = _convert_duration
    return converters


def _read_xls(content: bytes, sheet_name: str) -> _Cells:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    formats = {key: entry.format_str for key, entry in book.format_map.items()}
    if converters := _select_converters((style.format_key for style in book.xf_list), formats):
        for row, cells in enumerate(book.sheet_by_name(sheet_name).get_rows()):
            for column, cell in enumerate(cells):
                if cell.xf_index in converters and isinstance(cell.value, float):
                    yield (row, column), converters[cell.xf_index](cell.value)


def _read_sheet_part(archive: zipfile.ZipFile, extension: str, relationship_id: str) -> bytes:
    relationships = ElementTree.fromstring(archive.read(f"xl/_rels/workbook.{extension}.rels"))
    target = next(one.attrib["Target"] for one in relationships if one.get("Id") == relationship_id)
    return archive.read(posixpath.join("xl", target).lstrip("/"))


def _read_xlsx(archive: zipfile.ZipFile, sheet_name: str) -> _Cells:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    converters = _select_converters(
        (int(style.get("numFmtId", 0)) for style in styles.iterfind("{*}cellXfs/*")),
        {
            int(entry.attrib["numFmtId"]): entry.get("formatCode", "")
            for entry in styles.iterfind("{*}numFmts/*")
        },
    )
    if not converters:
        return
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    attributes = next(sheet.attrib for sheet in sheets if sheet.get("name") == sheet_name)
    relationship_id = next(value for key, value in attributes.items() if key.endswith("}id"))
    xml = _read_sheet_part(archive, "xml", relationship_id)
    row = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        # A row or cell without a reference follows the previous one.
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            column = parse_column_letters(cell.get("r", "").rstrip("0123456789")) or column + 1
            convert = converters.get(int(cell.get("s", 0)))
            if convert and cell.get("t", "n") == "n" and (text := cell.findtext("{*}v")):
                yield (row - 1, column - 1), convert(float(text))
        element.clear()


def _iterate_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the type and payload of each record. Type and length are base-128 varints."""
    stream = io.BytesIO(part)

    def read_varint() -> int:
        byte = stream.read(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * read_varint()

    while stream.tell() < len(part):
        yield read_varint(), stream.read(read_varint())


def _unpack_string(payload: bytes, offset: int) -> tuple[str, int]:
    """Return the length-prefixed UTF-16 string at `offset`, and the offset after it."""
    end = offset + 4 + 2 * max(0, *struct.unpack_from("<i", payload, offset))
    return payload[offset + 4 : end].decode("utf-16-le"), end


def _unpack_rk_number(payload: bytes, offset: int) -> float:
    """Decode 30 bits of an integer (flag 2) or of a double, divided by 100 (flag 1)."""
    (bits,) = struct.unpack_from("<i", payload, offset)
    number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<ii", 0, bits & ~3))[0]
    return float(number / 100 if bits & 1 else number)


def _read_xlsb(archive: zipfile.ZipFile, sheet_name: str) -> _Cells:
    formats, format_ids = {}, []
    for record_type, payload in _iterate_records(archive.read("xl/styles.bin")):
        if record_type == _FORMAT:
            formats[struct.unpack_from("<H", payload)[0]] = _unpack_string(payload, 2)[0]
        elif record_type == _STYLE:
            format_ids.append(struct.unpack_from("<H", payload, 2)[0])
        elif record_type == _BEGIN_CELL_STYLES:
            format_ids.clear()
    if not (converters := _select_converters(format_ids, formats)):
        return
    relationship_ids = {}
    for record_type, payload in _iterate_records(archive.read("xl/workbook.bin")):
        if record_type == _SHEET:
            relationship_id, offset = _unpack_string(payload, 8)
            relationship_ids[_unpack_string(payload, offset)[0]] = relationship_id
    row, column, part = 0, -1, _read_sheet_part(archive, "bin", relationship_ids[sheet_name])
    for record_type, payload in _iterate_records(part):
        if record_type == _ROW:
            row, column = struct.unpack_from("<I", payload)[0], -1
        elif record_type in _FULL_CELLS:
            column, offset = struct.unpack_from("<I", payload)[0], 8
        elif record_type in _SHORT_CELLS:
            column, offset = column + 1, 4
        if record_type not in _RK_CELLS + _REAL_CELLS:
            continue
        if convert := converters.get(int.from_bytes(payload[offset - 4 : offset - 1], "little")):
            if record_type in _RK_CELLS:
                yield (row, column), convert(_unpack_rk_number(payload, offset))
            else:
                yield (row, column), convert(*struct.unpack_from("<d", payload, offset))


def _read_ods(xml: bytes, sheet_name: str, last: Position) -> _Cells:
    if b'"percentage"' not in xml and b"time-value" not in xml:
        return
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    table = next(table for table in tables if table.get(f"{_TABLE}name") == sheet_name)
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        left, bottom = 0, top + int(row.get(f"{_TABLE}number-rows-repeated", 1))
        for cell in row:
            right = left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if (value := _convert_ods_cell(cell)) is not None:
                columns = range(left, min(right, last[1] + 1))
                for index in range(top, min(bottom, last[0] + 1)):
                    yield from (((index, column), value) for column in columns)
            left = right
        top = bottom


def _convert_ods_cell(cell: ElementTree.Element) -> _Value:
    if cell.get(f"{_OFFICE}value-type") == "percentage":
        return _convert_percentage(float(cell.attrib[f"{_OFFICE}value"]))
    if duration := cell.get(f"{_OFFICE}time-value"):
        terms = re.findall(r"([\d.]+)([DHMS])", duration)
        seconds = sum(float(count) * _SECONDS[unit] for count, unit in terms)
        return datetime.timedelta(seconds=-seconds if duration[0] == "-" else seconds)
    return None
