"""A script: a workbook on standard input becomes batches of rows, as JSON, on standard output.

Its arguments are its limits, in bytes and seconds. The last line of standard error lists each sheet's name and where
its batches start and end. It exits with 1 for a damaged workbook, and otherwise than with 0 or 1 past a limit.
"""

import sys
import zipfile
from contextlib import suppress
from itertools import islice

import orjson
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_BATCH_CELLS, _BATCH_BYTES = 100_000, 8 << 20


def convert() -> None:
    sheets, output = [], sys.stdout.buffer
    with zipfile.ZipFile(sys.stdin.buffer) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            sys.exit("export" if any(name.endswith("space.json") for name in archive.namelist()) else "other")
    sys.stdin.buffer.seek(0)
    book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
            cells, ends = book.get_sheet_by_name(sheet.name, load_merged_cells=False), [output.tell()]
            rows = cells.iter_rows(preserve_errors=True) if cells.height else iter(())
            while batch := list(islice(rows, _BATCH_CELLS // max(cells.width, 1) + 60)):
                # An error, such as #N/A, has its text as its value.
                text = orjson.dumps(batch, default=lambda cell: str(getattr(cell, "value", cell)))
                if len(text) > _BATCH_BYTES:
                    raise MemoryError
                ends.append(ends[-1] + output.write(text))
            sheets += [(sheet.name, ends)] if ends[1:] else []
    sys.stderr.buffer.write(orjson.dumps(sheets))


if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # Windows and macOS have no such limits
        import resource

        memory, seconds = map(int, sys.argv[1:])
        for kind, limit in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, memory)):
            resource.setrlimit(kind, (limit, limit))
    try:
        convert()
    except MemoryError:
        sys.exit(2)
