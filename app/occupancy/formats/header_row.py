"""Finding the header below titles, comments and empty rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import Role, has_role
from occupancy.formats.moments import is_clock, is_moment
from occupancy.formats.values import is_no_name, known_unit, parse_value
from occupancy.formats.zones import zone_in

SEARCHED_ROWS = 60


class Header(NamedTuple):
    """first_data_row: an index into the rows searched. is_named: whether it names a time or a value.

    zone: the time zone that a title names. has_remarks: whether cells past the last name are only remarks.
    """

    names: list[str]
    first_data_row: int
    is_named: bool
    zone: str | None = None
    has_remarks: bool = False


def find_header(rows: Sequence[Sequence[str]]) -> Header | None:
    """The widest row of names, preferring one that names a time or a value. None if the table starts with data."""
    best, start = (False, False, 0), 0
    widest_data = data_rows = 0
    for index, row in enumerate(rows):
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells:
            continue
        named = len(cells) > 1 and any(has_role(cell, Role.TIME, Role.VALUE) for cell in cells)
        counts_columns = len(cells) > 1 and not data_rows and cells == list(map(str, range(len(cells))))
        # A download puts ' before a name that looks like a value.
        unmarked = [cell if cell[0] != "'" or cell[-1] == "'" else "name" for cell in cells]
        if any(map(is_moment, unmarked[:4])) or not (
            named or counts_columns or sum(map(is_no_name, unmarked)) * 2 < len(cells)
        ):
            widest_data, data_rows = max(widest_data, len(cells)), data_rows + 1
            if best[0] and data_rows > 3 and best[2] >= widest_data - 1:
                break
            continue
        merit = (named, not cells[0].startswith("#") or cells[0] == "#", len(cells))
        if (named or len(cells) > widest_data) and merit > best:
            best, start = merit, index + 1
    names = [cell.strip() for cell in rows[start - 1]] if start else []
    data = [row for row in rows[start:] if any(row)]
    is_title = len(names) == 1 and not has_role(names[0], Role.TIME)
    if not names or (is_title and any(_starts_with_time(row[0]) for row in data[:3])):
        return _of_event_log(rows)
    titles = (" ".join(row) for row in rows[: start - 1])
    zones = (
        zone
        for title in titles
        if (zone := zone_in(title)) and ((zone in title and "/" in zone) or _ZONE.search(title))
    )
    header = Header(["", *names] if _has_row_names(names, data) else names, start, best[0], next(zones, None))
    return _with_units(header, rows)


_ZONE = re.compile(r"zone|\btz\b|\btimes\b|timestamps", re.IGNORECASE)


def missing_header() -> InvalidInputError:
    return InvalidInputError("The table has no header. Start it with a row of names, such as timestamp,co2,motion.")


def _starts_with_time(line: str) -> bool:
    return is_moment(re.split("[,;\t|]", line)[0]) or is_moment(line.partition(" ")[0])


def _of_event_log(rows: Sequence[Sequence[str]]) -> Header | None:
    """Rows of a time, a name and a state can mean only one thing, and need no header."""
    start = next((index for index, row in enumerate(rows) if row and is_moment(row[0].strip())), len(rows))
    rows = [row for row in rows[start:] if any(row)]
    times = ["date", "time"] if rows and len(rows[0]) > 1 and is_clock(rows[0][1].strip()) else ["time"]
    events = [[cell.strip() for cell in (row[0], *row[len(times) :])] for row in rows if len(row) >= len(times) + 2]
    plain = sum(
        is_moment(at) and not is_no_name(name) and bool(parse_value(state)) and not any(map(parse_value, remarks))
        for at, name, state, *remarks in events
    )
    is_log = plain > 0.8 * len(rows) and any(len(event) == 3 for event in events)
    return Header([*times, "sensor", "value"], start, False, has_remarks=True) if is_log else None


def _has_row_names(names: list[str], rows: list[Sequence[str]]) -> bool:
    """R writes a number before each row, with no heading for it. A decimal comma also gives one cell too many."""
    if not rows or any(len(row) != len(names) + 1 or not row[0].strip().isdigit() for row in rows):
        return False
    if has_role(names[0], Role.TIME):
        return all(len(row[0]) < 9 for row in rows)
    return any(row[-1].strip() for row in rows) and [row[0] for row in rows] == [str(n + 1) for n in range(len(rows))]


def _with_units(header: Header, rows: Sequence[Sequence[str]]) -> Header:
    """Loggers put a row of units, or of dashes, under the names."""
    below = [cell.strip(" ()[]") for cell in rows[header.first_data_row]] if header.first_data_row < len(rows) else []
    if len(below) != len(header.names) or any(cell[:1].isdigit() or cell.lower() in ("on", "off") for cell in below):
        return header
    units = list(map(known_unit, below))
    if not any(units) and not (len(below) > 1 and any(below) and not "".join(below).strip("-")):
        return header
    names = [f"{name} ({unit})" if unit else name for name, unit in zip(header.names, units, strict=True)]
    return header._replace(names=names, first_data_row=header.first_data_row + 1)
