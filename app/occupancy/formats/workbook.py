"""Excel workbooks (xlsx). Each visible sheet is a table."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from occupancy.errors import InvalidInputError
from occupancy.formats.header_row import SEARCHED_ROWS, find_header
from occupancy.formats.limits import MAX_FILES, check_limit
from occupancy.formats.table import Table, TableBuilder
from occupancy.formats.upload import quoted
from occupancy.formats.workbook_size import check_workbook_size

_BATCH_ROWS = 500
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
    OSError,
)


def read_sheets(body: bytes) -> Iterator[tuple[str, Table | None]]:
    """Each sheet that is not empty, with None for one that has no header."""
    try:
        check_workbook_size(body)
        with CalamineWorkbook.from_filelike(io.BytesIO(body)) as book:
            check_limit(len(book.sheets_metadata), MAX_FILES, "sheets")
            for sheet in book.sheets_metadata:
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                    cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    if cells.height:
                        yield sheet.name, _table(cells.iter_rows(preserve_errors=True))
    except BaseException as error:
        # A panic in the reader's Rust code arrives as a BaseException whose class cannot be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InvalidInputError(f"The workbook is damaged ({quoted(str(error))}). Save it again, or as CSV.") from None


def _table(rows: Iterator[Sequence[object]]) -> Table | None:
    top = list(islice(rows, SEARCHED_ROWS))
    header = find_header([[str(cell).removesuffix(".0") for cell in row] for row in top])
    if header is None:
        return None
    builder = TableBuilder(header.names)
    rows = chain(top[header.first_data_row :], rows)
    while batch := list(islice(rows, _BATCH_ROWS)):
        builder.add_batch(batch)
    table = builder.build("xlsx")
    table.first_row, table.delimiter = header.first_data_row + 1, ""
    return table
