"""Columns of values, read together so that one cell's decimal mark settles another's."""

from dataclasses import dataclass

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import COMMA_NUMBER, FIRST_TEXT, NUMBER, Codes, Mask, Table
from occupancy.formats.values import PLAIN_NUMBER, Value, parse_value
from occupancy.readings import Values

UNREADABLE = "the value is neither a number nor a known state"


@dataclass(frozen=True, slots=True, eq=False)
class ValueColumn:
    """values: (n,), meaningful where `readable`. units: the unit written in each of the column's texts, or ""."""

    values: Values
    readable: Mask
    codes: Codes
    units: list[str]
    has_units: bool


def read_values(table: Table, indices: list[int], options: ReadOptions) -> dict[int, ValueColumn]:
    columns = {}
    marks: dict[int, set[str]] = {}
    for index in indices:
        column = table.columns[index]
        plain = list(map(PLAIN_NUMBER.fullmatch, column.texts))
        numbers = [float(match[0]) if match else np.nan for match in plain]
        is_value, units = list(map(bool, plain)), [""] * len(plain)
        for code in range(FIRST_TEXT, len(plain)):
            if is_value[code] or (value := parse_value(column.texts[code])) is None:
                continue
            is_value[code], units[code] = True, value.unit or ""
            if value.is_ambiguous and not options.decimal_mark:
                marks = marks or {other: _marks_seen(table, other) for other in indices}
                numbers[code] = _settle(table, index, code, value, marks[index] or set().union(*marks.values()))
            else:
                numbers[code] = value.number(options.decimal_mark or ".")
        readable = (column.codes == NUMBER) | (column.codes == COMMA_NUMBER)
        readable &= ~np.isinf(column.numbers)
        values = column.numbers
        if len(plain) > FIRST_TEXT:
            values = np.where(readable, values, np.array(numbers).take(column.codes))
            readable |= np.array(is_value).take(column.codes)
        columns[index] = ValueColumn(values, readable, column.codes, units, any(units))
    return columns


def _marks_seen(table: Table, index: int) -> set[str]:
    """The decimal marks of the cells that can be read in only one way."""
    column = table.columns[index]
    marks = {","} if (column.codes == COMMA_NUMBER).any() else set()
    numbers = column.numbers[column.codes == NUMBER]
    if table.format != "xlsx" and (np.floor(numbers) < numbers).any():
        marks.add(".")
    for value in map(parse_value, column.texts[FIRST_TEXT:]):
        if value and value.with_point is None:
            marks.add(",")
        elif value and value.with_comma is None:
            marks.add(".")
    return marks


def _settle(table: Table, index: int, code: int, value: Value, seen: set[str]) -> float:
    """The number in a cell such as 1,234 or 1.234."""
    column = table.columns[index]
    has_point = "." in column.texts[code]
    if has_point and table.delimiter == ",":
        # Where commas part the cells, a point is a decimal one unless all other numbers say otherwise.
        mark = "." if seen != {","} or table.is_hub_export else None
    elif has_point and not seen and table.delimiter != ";":
        mark = "."
    else:
        mark = next(iter(seen)) if len(seen) == 1 else None
    if mark:
        return value.number(mark)
    where = table.describe(int((column.codes == code).argmax()), index)
    raise InvalidInputError(
        f"A number could be {value.with_point:g} or {value.with_comma:g} ({where}). "
        "Say whether the file's decimal mark is a point or a comma.",
        "decimal",
        ("point", "comma"),
    )
