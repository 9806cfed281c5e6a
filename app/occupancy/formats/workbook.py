"""Excel workbooks (xlsx). Each visible sheet is a table.

The library holds a whole sheet as a grid, with a copy of each shared text in every cell, so a few kilobytes can ask
for gigabytes. It therefore runs in a process of its own, under limits that the system enforces.
"""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import orjson

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats.header_row import SEARCHED_ROWS, find_header
from occupancy.formats.limits import MAX_COLUMNS, MAX_FILES, MAX_MEMORY_BYTES, MIB, Budget, check_limit
from occupancy.formats.table import Column, Pieces, Table
from occupancy.formats.upload import quoted

_SCRIPT = Path(__file__).with_name("workbook_process.py")
_NO_WORKBOOK = {
    "export": "This file is an exported space, not a history. Import it as a space instead.",
    "other": "This file is a zip archive, but not an xlsx workbook. Send xlsx, CSV or JSON.",
}


def read_sheets(chunks: Iterable[bytes], budget: Budget) -> Iterator[tuple[str, Pieces]]:
    with TemporaryFile() as book, TemporaryFile() as rows:
        book.writelines(chunks)
        memory = MAX_MEMORY_BYTES - budget.held if budget.limited else 1 << 40
        budget.hold(memory)
        book.seek(0)
        command = [sys.executable, "-P", str(_SCRIPT), str(memory), str(max(budget.steps_left // 25_000_000, 1))]
        ended = subprocess.run(command, stdin=book, stdout=rows, stderr=subprocess.PIPE, check=False)
        budget.hold(-memory)
        said = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if ended.returncode == 1 and "limit exceeded" not in said:
            cause = quoted(said.split(": ", 1)[-1])
            raise InvalidInputError(
                _NO_WORKBOOK.get(said, f"The workbook is damaged ({cause}). Save it again, or as CSV.")
            )
        if ended.returncode:
            raise TooLargeError(
                f"The workbook has too many cells or too much text to open in {MAX_MEMORY_BYTES // MIB} MiB, "
                "counting the empty cells between the filled ones. Save it as CSV."
            )
        budget.spend(2 * rows.seek(0, 2))
        sheets = orjson.loads(said)
        check_limit(len(sheets), MAX_FILES, "sheets")
        for name, ends in sheets:
            yield name, partial(_pieces, rows, ends)


def _pieces(file: IO[bytes], ends: list[int]) -> Iterator[Table]:
    """Nothing, if the sheet has no header."""
    header, first_row = None, 1
    for start, end in pairwise(ends):
        file.seek(start)
        rows = orjson.loads(file.read(end - start))
        if header is None:
            check_limit(len(rows[0]), MAX_COLUMNS, "columns")
            header = find_header([[str(cell).removesuffix(".0") for cell in row] for row in rows[:SEARCHED_ROWS]])
            if header is None:
                return
            rows, first_row = rows[header.first_data_row :], header.first_data_row + 1
        if rows:
            columns = [Column.of(cells) for cells in zip(*rows, strict=True)]
            yield Table("xlsx", list(header.names), columns, first_row, delimiter="", zone=header.zone)
        first_row += len(rows)
