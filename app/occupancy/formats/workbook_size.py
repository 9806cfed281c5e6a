"""Measuring a workbook before it is opened.

The reader trusts the sizes stated in the file, and holds each sheet as a full grid up to its farthest cell. A few
bytes could otherwise ask for more memory than the machine has.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

from occupancy.errors import InvalidInputError
from occupancy.formats.limits import (
    MAX_COLUMNS,
    MAX_FILES,
    MAX_LINE_BYTES,
    MAX_SHEET_CELLS,
    MAX_UNPACKED_BYTES,
    check_limit,
)

_CHUNK_BYTES = 128 * 1024
_CELLS = "cells in its sheets, counting the empty ones between them"
_STRING_COUNT = re.compile(rb"""uniqueCount\s*=\s*["']\+?0*([0-9]{1,18})""")
# The reference of a filled cell as spreadsheets write it, and "" for any other cell that is not plainly empty.
_CELL = re.compile(
    rb'<c(?: r="([A-Z]{1,3}+[0-9]{1,7}+)"(?: [st]="\w++")*+>'
    rb'|(?=[\s>/])(?! r="[A-Z]{1,3}[0-9]{1,7}"(?: [st]="\w+")* ?/>))'
)
_PREFIXED_CELL = re.compile(rb":c[\s>/]")
_TAG = re.compile(rb"""<(?:[^\s<>/:]+:)?(row|c)(?=[\s>/])((?:[^<>"']|"[^"]*"|'[^']*')*+)""")
_REFERENCE = re.compile(rb"""(?<![\w:])r\s*=\s*["']([A-Za-z]*)0*([0-9]{0,18})""")


def check_workbook_size(body: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(body)) as archive:
        members = archive.infolist()
        if "xl/workbook.xml" not in archive.namelist():
            raise InvalidInputError("The body is a zip archive, but not an xlsx workbook. Send xlsx, CSV or JSON.")
        check_limit(len(members), 100 * MAX_FILES, "parts in its workbook")
        check_limit(sum(member.file_size for member in members), MAX_UNPACKED_BYTES, "bytes once unpacked")
        cells = 0
        for member in members:
            with archive.open(member) as part:  # reading it to the end proves its stated size
                cells += _grid_size(part)
            check_limit(cells, MAX_SHEET_CELLS, _CELLS)


def _grid_size(part: IO[bytes]) -> int:
    width = height = filled = row = column = 0
    is_sheet = False
    for text in _whole_tags(part):
        for count in _STRING_COUNT.findall(text):
            check_limit(int(count), MAX_SHEET_CELLS, "texts in its workbook")
        is_sheet = is_sheet or b"sheetData" in text
        if not is_sheet:
            continue
        if (references := _CELL.findall(text)) and all(references) and not _PREFIXED_CELL.search(text):
            joined = b" ".join(references)
            column = max(map(_column_number, set(joined.translate(None, b"0123456789").split())))
            row = max(map(int, set(joined.translate(None, b"ABCDEFGHIJKLMNOPQRSTUVWXYZ").split())))
            width, height, filled = max(width, column), max(height, row), filled + len(references)
        else:
            for name, attributes in _TAG.findall(text):
                # A row or cell that does not say where it is follows the one before.
                stated = _REFERENCE.findall(attributes)
                number = max((int(digits or 0) for _, digits in stated), default=0)
                if name == b"row":
                    row, column = number or row + 1, 0
                    continue
                column = max((_column_number(letters) for letters, _ in stated), default=column + 1)
                if not attributes.endswith(b"/"):
                    width, height, filled = max(width, column), max(height, row, number), filled + 1
        check_limit(width, MAX_COLUMNS, "columns")
        check_limit(max(width * height, filled), MAX_SHEET_CELLS, _CELLS)
    return max(width * height, filled)


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := part.read(_CHUNK_BYTES):
        text, bracket, rest = (rest + chunk).rpartition(b"<")
        rest = bracket + rest if bracket else b""
        check_limit(len(rest), MAX_LINE_BYTES, "bytes in one cell")
        yield text
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((byte & 31) * int(26**place) for place, byte in enumerate(letters[:8][::-1]))
