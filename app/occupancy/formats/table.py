"""The compact table that every format is read into: numbers as arrays, and each distinct text once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from occupancy.formats.limits import MAX_CELLS, MAX_COLUMNS, MAX_DISTINCT_TEXTS, MAX_ROWS, check_limit
from occupancy.formats.upload import Report, quoted
from occupancy.readings import Values, iso_time

Codes = NDArray[np.int32]
Mask = NDArray[np.bool_]

# Codes below FIRST_TEXT say what `Column.numbers` holds for that row. Times there are milliseconds.
BLANK, NUMBER, COMMA_NUMBER, LOCAL_TIME, UTC_TIME, FIRST_TEXT = range(6)
_NUMBER_TYPES = {float, int, bool}


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """codes: (n,) indices into `texts`, whose first FIRST_TEXT entries are empty. numbers: (n,)."""

    codes: Codes
    texts: list[str]
    numbers: Values

    def text(self, row: int) -> str:
        code, number = self.codes[row], float(self.numbers[row])
        if code in (NUMBER, COMMA_NUMBER):
            return repr(number).removesuffix(".0")
        if code in (LOCAL_TIME, UTC_TIME) and 0 <= number < 2.5e14:
            return iso_time(int(number)).removesuffix("Z" if code == LOCAL_TIME else "")
        return self.texts[int(code)]

    def sample(self) -> list[str]:
        """Some filled cells from all over the column."""
        rows = np.flatnonzero(self.codes)
        return [self.text(row) for row in rows[:: max(len(rows) // 12, 1)].tolist()]

    def filled_from(self, other: "Column") -> "Column":
        """These cells, and the other's where these are blank."""
        theirs = np.where(other.codes < FIRST_TEXT, other.codes, other.codes + len(self.texts) - FIRST_TEXT)
        blank = self.codes == BLANK
        texts = self.texts + other.texts[FIRST_TEXT:]
        return Column(np.where(blank, theirs, self.codes), texts, np.where(blank, other.numbers, self.numbers))

    def joined(self, other: "Column") -> "Column":
        """Each row's two texts, with a space between them."""
        left, right = self.as_text(), other.as_text()
        pairs, pair_of = np.unique(left.codes.astype(np.int64) * len(right.texts) + right.codes, return_inverse=True)
        check_limit(len(pairs), MAX_DISTINCT_TEXTS, "different texts")
        parts = (divmod(pair, len(right.texts)) for pair in pairs.tolist())
        texts = [""] * FIRST_TEXT + [f"{left.texts[a]} {right.texts[b]}" for a, b in parts]
        codes = np.where((left.codes == BLANK) & (right.codes == BLANK), BLANK, pair_of + FIRST_TEXT)
        return Column(codes.astype(np.int32), texts, self.numbers)

    def as_text(self) -> "Column":
        """The same cells, with numbers spelled out."""
        rows = np.flatnonzero((self.codes > BLANK) & (self.codes < FIRST_TEXT))
        if not len(rows):
            return self
        _, first, inverse = np.unique(self.numbers[rows], return_index=True, return_inverse=True)
        check_limit(len(first), MAX_DISTINCT_TEXTS, "different texts")
        codes = self.codes.copy()
        codes[rows] = inverse + len(self.texts)
        return Column(codes, self.texts + [self.text(row) for row in rows[first].tolist()], self.numbers)


@dataclass(slots=True, eq=False)
class Table:
    """first_row: the number by which messages call row 0. delimiter: hints at what 1.234 means.

    unread_rows: blank here and already reported, but rows all the same: a batch of predictions has one for each.
    """

    format: str
    header: list[str]
    columns: list[Column]
    first_row: int = 1
    delimiter: str = ","
    is_hub_export: bool = False
    unread_rows: Sequence[int] = ()
    report: Report = field(default_factory=Report)

    def __len__(self) -> int:
        return len(self.columns[0].codes) if self.columns else 0

    def describe(self, row: int, column: int) -> str:
        name, text = self.header[column], self.columns[column].text(row)
        return f"row {self.first_row + row}, column {quoted(name)}: {quoted(text)}"

    def skip(self, reason: str, rows: Mask, column: int) -> None:
        if skipped := int(np.count_nonzero(rows)):
            self.report.skip(reason, skipped, self.describe(int(rows.argmax()), column))


class ColumnBuilder:
    def __init__(self) -> None:
        self.texts = [""] * FIRST_TEXT
        self._code_of: dict[str, int] = {}
        self._parts: list[tuple[int, Codes | int, Values | None]] = []

    def encode(self, texts: Sequence[str]) -> Codes:
        code_of = self._code_of
        new = [text for text in dict.fromkeys(texts) if text not in code_of]
        filled = list(filter(str.strip, new))
        if len(filled) < len(new):
            code_of.update(dict.fromkeys(new, BLANK))
        code_of.update(zip(filled, count(len(self.texts))))
        self.texts.extend(map(str.strip, filled))
        return np.fromiter(map(code_of.__getitem__, texts), np.int32, len(texts))

    def put(self, start: int, codes: Codes | int, numbers: Values | None) -> None:
        """Fill rows from `start`. Rows that are never filled are blank."""
        self._parts.append((start, codes, numbers))

    def put_cells(self, start: int, cells: Sequence[Any], types: set[type]) -> None:
        if types <= _NUMBER_TYPES:
            self.put(start, NUMBER, np.array(cells, np.float64))
        elif types == {str}:
            self.put(start, self.encode(cells), None)
        else:
            codes = self.encode(["" if type(cell) in _NUMBER_TYPES else _cell_text(cell) for cell in cells])
            codes[[type(cell) in _NUMBER_TYPES for cell in cells]] = NUMBER
            self.put(start, codes, np.array([cell if type(cell) in _NUMBER_TYPES else 0 for cell in cells], np.float64))

    def build(self, rows: int) -> Column:
        all_codes, all_numbers = np.zeros(rows, np.int32), np.zeros(rows)
        while self._parts:
            start, codes, numbers = self._parts.pop()
            if numbers is not None:
                all_numbers[start : start + len(numbers)] = numbers
                all_codes[start : start + len(numbers)] = codes
            elif not isinstance(codes, int):
                all_codes[start : start + len(codes)] = codes
        return Column(all_codes, self.texts, all_numbers)


class TableBuilder:
    """Takes a table in batches of rows, and holds it to the limits as it grows."""

    def __init__(self, header: Iterable[str] = ()) -> None:
        self.header: list[str] = []
        self.columns: list[ColumnBuilder] = []
        self.rows = 0
        for name in header:
            self.add_column(name)

    def add_column(self, name: str) -> ColumnBuilder:
        check_limit(len(self.header) + 1, MAX_COLUMNS, "columns")
        self.header.append(name)
        self.columns.append(ColumnBuilder())
        return self.columns[-1]

    def add_rows(self, added: int) -> int:
        """Make room for a batch, and return its first row."""
        self.rows += added
        check_limit(self.rows, MAX_ROWS, "rows")
        check_limit(self.rows * len(self.columns), MAX_CELLS, "cells")
        check_limit(sum(len(column.texts) for column in self.columns), MAX_DISTINCT_TEXTS, "different texts")
        return self.rows - added

    def add_batch(self, rows: Sequence[Sequence[object]]) -> None:
        """All rows have one length."""
        start = self.add_rows(len(rows))
        for column, cells in zip(self.columns, zip(*rows, strict=True), strict=False):
            column.put_cells(start, cells, set(map(type, cells)))

    def build(self, format: str) -> Table:
        return Table(format, self.header, [column.build(self.rows) for column in self.columns])


def _cell_text(cell: object) -> str:
    if cell is None:
        return "null"
    if isinstance(cell, list | dict):
        return "[…]"
    return str(getattr(cell, "value", cell))  # a workbook's error has its text, such as #N/A, as its value
