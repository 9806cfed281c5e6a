"""Columns of values, read so that one cell's decimal mark settles another's."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import COMMA_NUMBER, FIRST_TEXT, NUMBER, Column, Mask, Pieces, Table
from occupancy.formats.values import PLAIN_NUMBER, Value, parse_value
from occupancy.readings import Values

UNREADABLE = "the value is neither a number nor a known state"


class ValueColumn(NamedTuple):
    """values: (n,), meaningful where `readable`. units: the unit written in each of the column's texts, if any is."""

    values: Values
    readable: Mask
    units: list[str] | None = None


class ValueReader:
    def __init__(self, pieces: Pieces, options: ReadOptions) -> None:
        self._pieces, self._mark = pieces, options.decimal_mark

    def read(self, table: Table, index: int, beside: tuple[int, ...] = ()) -> ValueColumn:
        """beside: other columns of values, whose numbers can settle those of this one."""
        column = table.columns[index]
        readable = ((column.codes == NUMBER) | (column.codes == COMMA_NUMBER)) & ~np.isinf(column.numbers)
        if len(column.texts) == FIRST_TEXT:
            return ValueColumn(column.numbers, readable)
        is_value = list(map(bool, map(PLAIN_NUMBER.fullmatch, column.texts)))
        numbers = [float(text) if plain else np.nan for text, plain in zip(column.texts, is_value, strict=True)]
        units, marks = [""] * len(numbers), dict[bool, str]()
        for code in range(FIRST_TEXT, len(numbers)):
            if is_value[code] or (value := parse_value(column.texts[code])) is None:
                continue
            is_value[code], units[code], has_point = True, value.unit or "", "." in column.texts[code]
            if value.is_ambiguous and not self._mark and has_point not in marks:
                marks[has_point] = self._settle(table, index, beside, code, value)
            numbers[code] = value.number(self._mark or marks.get(has_point, "."))
        codes = column.codes.astype(np.intp)
        values = np.array(numbers).take(codes)
        np.copyto(values, column.numbers, where=readable)
        return ValueColumn(values, readable | np.array(is_value).take(codes), units if any(units) else None)

    def _settle(self, table: Table, index: int, beside: tuple[int, ...], code: int, value: Value) -> str:
        """The decimal mark of a cell such as 1,234 or 1.234."""
        column = table.columns[index]
        has_point = "." in column.texts[code]
        if has_point and table.is_hub_export:
            return "."
        seen = _marks_seen(table, column) or self._all_marks[table.header[index]]
        seen = seen or set().union(*(self._all_marks[table.header[other]] for other in beside))
        if has_point and table.delimiter == ",":
            # Where commas part the cells, a point is a decimal one unless all other numbers say otherwise.
            seen = set() if seen == {","} else {"."}
        elif has_point and not seen and table.delimiter != ";":
            seen = {"."}
        if len(seen) == 1:
            return min(seen)
        where = table.describe(int((column.codes == code).argmax()), index)
        raise InvalidInputError(
            f"A number could be {value.with_point:g} or {value.with_comma:g} ({where}). "
            "Say whether the file's decimal mark is a point or a comma.",
            "decimal",
            ("point", "comma"),
        )

    @cached_property
    def _all_marks(self) -> dict[str, set[str]]:
        marks: dict[str, set[str]] = {}
        for table in self._pieces():
            for heading, column in zip(table.header, table.columns, strict=True):
                marks[heading] = marks.get(heading) or _marks_seen(table, column)
        return marks


def _marks_seen(table: Table, column: Column) -> set[str]:
    """The decimal marks of the cells that can be read in only one way."""
    marks = {","} if (column.codes == COMMA_NUMBER).any() else set()
    numbers = column.numbers[column.codes == NUMBER]
    if table.format != "xlsx" and (np.floor(numbers) < numbers).any():
        marks.add(".")
    for value in map(parse_value, column.texts[FIRST_TEXT:]):
        if value and None in (value.with_point, value.with_comma):
            marks.add("," if value.with_point is None else ".")
    return marks
