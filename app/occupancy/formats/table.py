"""The compact table that every format is read into, a piece at a time: numbers as arrays, and each text once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from occupancy.formats.upload import Report, quoted
from occupancy.readings import Values, iso_time

Codes: TypeAlias = NDArray[np.int32]
Mask: TypeAlias = NDArray[np.bool_]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

PIECE_CELLS = 400_000
# Codes below FIRST_TEXT say what `Column.numbers` holds for that row. Times there are milliseconds.
BLANK, NUMBER, COMMA_NUMBER, LOCAL_TIME, UTC_TIME, FIRST_TEXT = range(6)
NESTED = "[…]"
_NUMBER_TYPES = {float, int, bool}
_OTHER_CELLS = {type(None): "null", list: NESTED, dict: NESTED}


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    """codes: (n,) indices into `texts`, whose first FIRST_TEXT entries are empty. numbers: (n,).

    written: some of its UTC_TIME cells as they were written, with their offsets.
    """

    codes: Codes
    numbers: Values
    texts: list[str] = field(default_factory=lambda: [""] * FIRST_TEXT)
    written: Sequence[str] = ()

    @classmethod
    def blank(cls, rows: int) -> "Column":
        return cls(np.zeros(rows, np.int32), np.zeros(rows))

    @classmethod
    def of(cls, cells: Sequence[Any]) -> "Column":
        """Cells are texts, numbers, or whatever else JSON holds."""
        with suppress(TypeError):
            numbers = np.frombuffer(array("d", cells))
            return cls(np.full(len(cells), NUMBER, np.int32), numbers)
        with suppress(TypeError):
            return cls.of_texts(*factorized(cells))
        is_number = [type(cell) in _NUMBER_TYPES for cell in cells]
        column = cls.of([cell if type(cell) is str else _OTHER_CELLS.get(type(cell), "") for cell in cells])
        column.codes[is_number] = NUMBER
        column.numbers[is_number] = [cell for cell in cells if type(cell) in _NUMBER_TYPES]
        return column

    @classmethod
    def of_texts(cls, distinct: Iterable[str], which: Codes) -> "Column":
        """Raises TypeError if one is no text."""
        texts, codes = [*[""] * FIRST_TEXT, *map(str.strip, distinct)], which + np.int32(FIRST_TEXT)
        if texts.count("") > FIRST_TEXT:
            codes *= np.fromiter(map(bool, texts), np.bool_).take(codes)
        return cls(codes, np.zeros(len(codes)), texts)

    @property
    def filled(self) -> Mask:
        return self.codes.astype(np.bool_)

    def text(self, row: int) -> str:
        code, number = int(self.codes[row]), float(self.numbers[row])
        if code in (NUMBER, COMMA_NUMBER):
            return repr(number).removesuffix(".0")
        if code in (LOCAL_TIME, UTC_TIME) and 0 <= number < 2.5e14:
            return iso_time(int(number)).removesuffix("Z" if code == LOCAL_TIME else "")
        return self.texts[code]

    def sample(self) -> list[str]:
        """Some filled cells from all over the column."""
        return [self.text(row) for row in spread(self.codes.nonzero()[0])]

    def first(self) -> str:
        """The first filled cell, if there is any."""
        return self.text(int(self.filled.argmax())) if len(self.codes) else ""

    def take(self, rows: NDArray[Any]) -> "Column":
        return Column(self.codes[rows], self.numbers[rows], self.texts)

    def where(self, wanted: Mask) -> "Column":
        """Blank in the other rows."""
        return Column(self.codes * wanted, self.numbers, self.texts, self.written)

    def placed(self, rows: list[int], length: int) -> "Column":
        """These cells in these rows of a column that is otherwise blank."""
        codes, numbers = np.zeros(length, np.int32), np.zeros(length)
        codes[rows], numbers[rows] = self.codes, self.numbers
        return Column(codes, numbers, self.texts)

    def filled_from(self, other: "Column") -> "Column":
        """These cells, and the other's where these are blank."""
        theirs = np.where(other.codes < FIRST_TEXT, other.codes, other.codes + len(self.texts) - FIRST_TEXT)
        codes, numbers = np.where(self.filled, self.codes, theirs), np.where(self.filled, self.numbers, other.numbers)
        return Column(codes, numbers, self.texts + other.texts[FIRST_TEXT:], self.written)

    def joined(self, other: "Column", join: Callable[[str, str], str] = "{} {}".format) -> "Column":
        """Each row's two texts as one."""
        left, right = self.as_text(), other.as_text()
        pairs, pair_of = np.unique(left.codes.astype(np.int64) * len(right.texts) + right.codes, return_inverse=True)
        parts = (divmod(pair, len(right.texts)) for pair in pairs.tolist())
        texts = [""] * FIRST_TEXT + [join(left.texts[a], right.texts[b]) for a, b in parts]
        codes = np.where(left.filled | right.filled, pair_of + FIRST_TEXT, BLANK)
        return Column(codes.astype(np.int32), self.numbers, texts)

    def as_text(self) -> "Column":
        """The same cells, with numbers spelled out."""
        rows = np.flatnonzero(self.filled & (self.codes < FIRST_TEXT))
        if not len(rows):
            return self
        _, first, inverse = np.unique(self.numbers[rows], return_index=True, return_inverse=True)
        codes = self.codes.copy()
        codes[rows] = inverse + len(self.texts)
        return Column(codes, self.numbers, self.texts + [self.text(row) for row in rows[first].tolist()])


@dataclass(slots=True, eq=False)
class Table:
    """first_row: the number by which messages call row 0. delimiter: hints at what 1.234 means.

    zone: a time zone that the file names outside the table.
    unread_rows: blank here and already reported, but rows all the same: a batch of predictions has one for each.
    """

    format: str
    header: list[str]
    columns: list[Column]
    first_row: int = 1
    delimiter: str = ","
    is_hub_export: bool = False
    zone: str | None = None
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


# Each call starts at the top of the file again, so that a reader can look ahead for what one piece leaves open.
Pieces: TypeAlias = Callable[[], Iterator[Table]]


def peeked(source: Callable[[], Iterable[Item]], items: int) -> tuple[list[Item], Callable[[], Iterator[Item]]]:
    """The first items, and the same source, whose next pass does not make them again."""
    head = list(islice(rest := iter(source()), items))
    begun: list[Iterator[Item]] = [chain(head.copy(), rest)]
    return head, lambda: begun.pop() if begun else iter(source())


def factorized(cells: Sequence[Key]) -> tuple[list[Key], Codes]:
    """The distinct cells, and which of them each cell is."""
    code_of: dict[Key, int] = defaultdict(count().__next__)
    which = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
    return list(code_of), which


def spread(rows: Any) -> list[int]:
    """A dozen or so of these rows, from the first to the last."""
    return [*map(int, rows[: -1 : max(len(rows) // 12, 1)]), *map(int, rows[-1:])]
