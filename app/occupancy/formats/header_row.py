"""Finding the header below titles, comments and empty rows."""

from collections.abc import Sequence
from typing import NamedTuple

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import Role, role_of
from occupancy.formats.moments import parse_moment
from occupancy.formats.values import is_no_name, known_unit

SEARCHED_ROWS = 60


class Header(NamedTuple):
    """first_data_row: an index into the rows searched. merit: to compare two ways of splitting a file."""

    names: list[str]
    first_data_row: int
    merit: tuple[bool, bool, int]


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The widest row of names, preferring one that names a time or a value. None if the table starts with data."""
    best: Header | None = None
    widest_data = data_rows = 0
    for index, row in enumerate(rows):
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells:
            continue
        roles = {role[0] for cell in cells if (role := role_of(cell))}
        named = len(cells) > 1 and bool(roles & {Role.TIME, Role.VALUE})
        counts_columns = len(cells) > 1 and cells == [str(number) for number in range(len(cells))] and not data_rows
        # A download puts ' before a name that looks like a value.
        unmarked = [cell if cell[0] != "'" or cell[-1] == "'" else "name" for cell in cells]
        if any(map(parse_moment, unmarked[:4])) or not (named or counts_columns or _are_names(unmarked)):
            widest_data, data_rows = max(widest_data, len(cells)), data_rows + 1
            if best and best.merit[0] and data_rows > 3 and best.merit[2] >= widest_data - 1:
                break
            continue
        merit = (named, not cells[0].startswith("#") or cells[0] == "#", len(cells))
        if (named or len(cells) > widest_data) and (best is None or merit > best.merit):
            best = Header([cell.strip() for cell in row], index + 1, merit)
    return best and _with_units(best, rows)


def missing_header() -> InvalidInputError:
    return InvalidInputError("The table has no header. Start it with a row of names, such as timestamp,co2,motion.")


def _are_names(cells: list[str]) -> bool:
    return sum(map(is_no_name, cells)) * 2 < len(cells)


def _with_units(header: Header, rows: Sequence[Sequence[str]]) -> Header:
    """Loggers put a row of units under the names."""
    below = [cell.strip(" ()[]") for cell in rows[header.first_data_row]] if header.first_data_row < len(rows) else []
    units = [known_unit(cell) for cell in below]
    only_dashes = any(below) and not below[0].strip("-") and not "".join(below).strip("-") and len(below) > 1
    if (
        len(below) != len(header.names)
        or not (any(units) or only_dashes)
        or any(char.isdigit() for cell in below for char in cell[:1])
    ):
        return header
    if any(cell.lower() in ("on", "off") for cell in below):
        return header
    names = [f"{name} ({unit})" if unit else name for name, unit in zip(header.names, units, strict=True)]
    return Header(names, header.first_data_row + 1, header.merit)
