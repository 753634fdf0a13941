"""Reads CSV and its relatives: decodes the bytes and detects the separator."""

import re
from dataclasses import replace
from itertools import islice

lazy from clevercsv.detect_pattern import pattern_score
lazy from clevercsv.dialect import SimpleDialect

from lecturekit.data.csv_parser import parse_csv
from lecturekit.data.grid import Grid
from lecturekit.data.layout import SAMPLE_ROW_COUNT, tabulate
from lecturekit.data.missing import MARKERS
from lecturekit.data.numbers import is_number
from lecturekit.data.table import Source, Table, format_quoted_list
from lecturekit.errors import SourceLocation, UserError
from lecturekit.files import decode_text
from lecturekit.spec.dataset import DatasetConfig

# A control character that text does not hold, so it leaves each line whole.
_NO_SEPARATOR = "\x01"
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_SEPARATORS["none"] = _NO_SEPARATOR
_SAMPLE_BYTES, _SAMPLE_LINES = 50_000, 60
_EXCEL_HINT = re.compile(rb'"?sep=([,;\t|])"?[,;\t|]*(?=[\r\n])', re.IGNORECASE)
_ENCODING_HINT = (
    "set `encoding:` in the data set's config: cp1250 is Central European, cp1251 Cyrillic, "
    "cp1254 Turkish, cp932 Japanese, gbk Chinese and mac_roman an old Mac's"
)


def read_delimited(content: bytes, config: DatasetConfig, location: SourceLocation) -> Table:
    """Return the table in the delimited text `content`.

    Raises:
        UserError: It cannot be decoded or parsed.
    """
    grid, source, warnings = parse_delimited(content, config, location)
    table = tabulate(grid, config, source)
    table.warnings[:0] = warnings
    return table


def parse_delimited(
    content: bytes, config: DatasetConfig, location: SourceLocation
) -> tuple[Grid, Source, list[str]]:
    """Return every row of `content`, its source and warnings. It raises like `read_delimited`."""
    content, warnings = _convert_to_utf8(content, config.encoding, location)
    if (index := content.find(0)) >= 0:
        line = content.count(b"\n", 0, index) + 1
        raise UserError(
            f"The file is not text: row {line} has a NUL character.",
            "Save it as CSV, give it the extension of its real format, or set `encoding:`.",
            replace(location, line=line),
        )
    if hint := _EXCEL_HINT.match(content):
        content = content[hint.end() :]
    separator = _SEPARATORS.get(config.separator or "") or (
        hint[1].decode() if hint else _detect_separator(content)
    )
    sample_count = SAMPLE_ROW_COUNT + (config.header_row or 0) + len(config.skip_rows)
    grid = parse_csv(content, separator, sample_count, location)
    return grid, Source(location, separator=separator), warnings


def _convert_to_utf8(
    content: bytes, encoding: str | None, location: SourceLocation
) -> tuple[bytes, list[str]]:
    """Return `content` without byte order and end-of-file marks, and any warning."""
    warnings = []
    if encoding is None:
        text, encoding = decode_text(content, location, f"Save it as UTF-8, or {_ENCODING_HINT}.")
        if encoding == "cp1252":
            warnings.append(_format_encoding_warning(text))
    else:
        try:
            text = content.decode(encoding)
        except LookupError:
            raise UserError(f'There is no text encoding "{encoding}".', option="encoding") from None
        except UnicodeError:
            raise UserError(f'The file is not in "{encoding}".', option="encoding") from None
    if encoding != "utf_8":
        content = text.encode(errors="replace")
    while content.startswith("\ufeff".encode()):
        content = content[3:]
    return content.removesuffix(b"\x1a"), warnings


def _format_encoding_warning(text: str) -> str:
    cells = [
        re.split(r'[,;\t|"\r\n]', text[max(match.start() - 25, 0) : match.start()])[-1] + match[0]
        for match in islice(re.finditer(r'[^\0-\x7f][^,;\t|"\r\n]{0,25}', text), 200)
    ]
    # Encodings share some letters, so the cell with the most is likeliest to show a wrong one.
    example = max(cells, key=lambda cell: len({c for c in cell if not c.isascii()}), default="")
    return (
        "The file is not Unicode, so it was read as Windows-1252, which gives "
        f"{format_quoted_list([example.strip()])}. If that is right, `encoding: cp1252` confirms "
        f"it. If not, {_ENCODING_HINT}."
    )


def _detect_separator(content: bytes) -> str:
    text = content[:_SAMPLE_BYTES].decode(errors="ignore")
    lines = [line for line in text.splitlines() if line.strip()]
    if len(content) > _SAMPLE_BYTES:
        # The last line may be cut short.
        lines = lines[:-1] or lines
    sample = "\n".join(lines[:_SAMPLE_LINES])
    # The commas of a lone column of numbers are decimal or thousands marks.
    is_one_name = len(lines) > 1 and not re.search("[,;\t|]", lines[0])
    if is_one_name and all(is_number(line.strip()) or line in MARKERS for line in lines[1:]):
        return _NO_SEPARATOR
    # On a tie the comma loses, since it also occurs within numbers and names.
    present = [separator for separator in "\t;|," if separator in sample] or [","]
    if len(present) == 1:
        return present[0]
    return max(present, key=lambda one: pattern_score(sample, SimpleDialect(one, '"', "")))
