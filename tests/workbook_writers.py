"""Writers of a workbook whose second sheet, S, has the column x of formatted numbers."""

import struct
import zipfile

import openpyxl
import pandas as pd
import xlwt
from openpyxl.utils.datetime import MAC_EPOCH


def write_xlsx(path, values, number_format, is_1904):
    book = openpyxl.Workbook()
    book.epoch = MAC_EPOCH if is_1904 else book.epoch
    sheet = book.create_sheet("S")
    sheet["B2"] = "x"
    for row, value in enumerate(values, 3):
        sheet.cell(row, 2, value).number_format = number_format
    book.save(path)


def write_xls(path, values, number_format, is_1904):
    book = xlwt.Workbook()
    book.dates_1904 = is_1904
    book.add_sheet("Empty")
    sheet = book.add_sheet("S")
    sheet.write(1, 1, "x")
    for row, value in enumerate(values, 2):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=number_format))
    book.save(path)


def pack_record(record_type, layout="", *fields):
    """Return an .xlsb record. The `fields` that are strings follow those packed by `layout`."""
    payload = struct.pack(f"<{layout}", *(one for one in fields if not isinstance(one, str)))
    for text in (one for one in fields if isinstance(one, str)):
        payload += struct.pack("<I", len(text)) + text.encode("utf-16-le")
    head = [record_type] if record_type < 128 else [record_type % 128 + 128, record_type // 128]
    return bytes([*head, len(payload)]) + payload


def pack_sheet(values):
    rows = [pack_record(0, "I13x", 1), pack_record(6, "II", 1, 0, "x")] * bool(values)
    for row, value in enumerate(values, 2):
        hundredths = round(100 * value)
        is_compact = hundredths / 100 == value
        cell = (2, "IIi", 1, 1, hundredths << 2 | 3) if is_compact else (5, "IId", 1, 1, value)
        rows += [pack_record(0, "I13x", row), pack_record(*cell)]
    dimensions = pack_record(148, "4I", 1, len(values) + 1, 1, 1)
    return b"".join(
        [pack_record(129), dimensions, pack_record(145), *rows, pack_record(146), pack_record(130)]
    )


def write_xlsb(path, values, number_format, is_1904):
    workbook = [
        pack_record(153, "II", is_1904, 0, ""),
        pack_record(156, "II", 0, 1, "r1", "Empty"),
        pack_record(156, "II", 0, 2, "r2", "S"),
        pack_record(144),
        pack_record(132),
    ]
    styles = [
        pack_record(615, "I", 1),
        pack_record(44, "H", 164, number_format),
        pack_record(617, "I", 2),
        pack_record(47, "HH12x", 0, 0),
        pack_record(47, "HH12x", 0, 164),
    ]
    links = "".join(f'<Relationship Id="r{i}" Target="worksheets/sheet{i}.bin"/>' for i in (1, 2))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.bin", b"".join(workbook))
        archive.writestr("xl/styles.bin", b"".join(styles))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        archive.writestr("xl/worksheets/sheet1.bin", pack_sheet([]))
        archive.writestr("xl/worksheets/sheet2.bin", pack_sheet(values))


def format_ods_cell(value, number_format, is_1904):
    if "y" in number_format:
        date = pd.Timestamp("1904-01-01" if is_1904 else "1899-12-30") + pd.Timedelta(days=value)
        return f'office:value-type="date" office:date-value="{date.isoformat()}"'
    if ":" in number_format:
        hours, minutes = divmod(round(abs(value) * 1440), 60)
        duration = f"{'-' * (value < 0)}PT{hours:02}H{minutes:02}M00S"
        return f'office:value-type="time" office:time-value="{duration}"'
    value_type = "percentage" if number_format.endswith("%") else "float"
    return f'office:value-type="{value_type}" office:value="{value}"'


def write_ods(path, values, number_format, is_1904):
    cells = ['office:value-type="string" office:string-value="x"']
    cells += [format_ods_cell(value, number_format, is_1904) for value in values]
    blank = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = f'<table:table-row table:number-rows-repeated="2">{blank}</table:table-row>' + "".join(
        f"<table:table-row>{blank}<table:table-cell {cell}/></table:table-row>" for cell in cells
    )
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {namespaces}><table:table table:name="S">{rows}'
            "</table:table></office:document-content>",
        )


WRITERS = {
    "xlsx": write_xlsx,
    "xlsm": write_xlsx,
    "xls": write_xls,
    "xlsb": write_xlsb,
    "ods": write_ods,
}
