"""What the cells show about a table's layout where its headings do not."""

import re

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import Role, has_role, role_of, zone_in
from occupancy.formats.layout import Layout, layout_of
from occupancy.formats.moments import epoch_time, parse_clock, parse_moment
from occupancy.formats.table import BLANK, FIRST_TEXT, Column, Table
from occupancy.formats.time_column import join_date_and_clock
from occupancy.formats.upload import quoted
from occupancy.formats.values import parse_value


def settle_layout(table: Table) -> Layout:
    """Gives a known heading to a column of times or of names that lacks one."""
    _check_repeated_headers(table)
    layout = layout_of(tuple(table.header))
    if not layout.times and (index := _unnamed_times(table)) is not None:
        table.report.note(f"Times were read from column {index + 1} ({quoted(table.header[index])}).")
        table.header[index] = f"time ({re.sub(r'[][()]', ' ', table.header[index])[-40:]})"  # keeps any time zone
    if not layout.names and (index := _unnamed_names(table, layout)) is not None:
        table.report.note(f"Sensor names were read from column {index + 1} ({quoted(table.header[index])}).")
        table.header[index] = "sensor"
    layout = layout_of(tuple(table.header))
    if not layout.times and {"year", "month", "day"} <= {heading.lower() for heading in table.header}:
        raise InvalidInputError("The year, month and day are in separate columns. Join them in one called timestamp.")
    for index, heading in enumerate(table.header):
        if index and not heading.strip():
            table.skip("the column has no heading", table.columns[index].codes != BLANK, index)
        elif has_role(heading, Role.ROW_NUMBER):
            table.report.note(f"The column {quoted(heading)} was taken for row numbers, and left out.")
    return layout


def settle_times(table: Table, layout: Layout) -> tuple[int, str | None]:
    """Gathers each row's whole time in one column. Returns that column, and any time zone in its heading."""
    index = layout.times[0]
    if len(layout.times) == 1:
        return index, zone_in(table.header[index])
    samples = {each: table.columns[each].sample() for each in layout.times}
    clocks = [each for each, cells in samples.items() if _most([_is_clock(cell) for cell in cells])]
    dated = [each for each, cells in samples.items() if _most([_is_dated(cell) or _is_epoch(cell) for cell in cells])]
    index = next((each for each in dated if _has_clock(samples[each])), dated[0] if dated else index)
    used = [index]
    if clocks and dated and not _has_clock(samples[index]):
        table.columns[index] = join_date_and_clock(table.columns[index], table.columns[clocks[0]])
        used.append(clocks[0])
    for other in layout.times:
        # JSON records may each spell the key their own way.
        if (
            other not in used
            and not ((table.columns[other].codes != BLANK) & (table.columns[index].codes != BLANK)).any()
        ):
            table.columns[index] = table.columns[index].filled_from(table.columns[other])
        elif other not in (*used, *dated, *clocks):
            table.report.note(f"The column {quoted(table.header[other])} is named like a time, and was left out.")
    return index, next(filter(None, (zone_in(table.header[each]) for each in used)), None)


def _check_repeated_headers(table: Table) -> None:
    """Files joined end to end are fine, unless their columns differ."""
    layout = layout_of(tuple(table.header))
    if not layout.times or table.format not in ("csv", "xlsx"):
        return
    heading = table.header[layout.times[0]]
    for column in table.columns:
        if heading in column.texts:
            rows = np.flatnonzero(column.codes == column.texts.index(heading))
            for other, name in zip(table.columns, table.header, strict=True):
                codes = other.codes[rows]
                row = int(rows[(codes != codes[0]).argmax()])
                if other.text(row) != name or other.text(int(rows[0])) != name:
                    raise InvalidInputError(
                        f"Row {table.first_row + row} starts a second table with other columns. Send each separately."
                    )
                other.codes[rows] = BLANK


def _unnamed_times(table: Table) -> int | None:
    for index, column in enumerate(table.columns[:40]):
        if _most([_is_dated(cell) or (index == 0 and _is_epoch(cell)) for cell in column.sample()]):
            return index
    return None


def _unnamed_names(table: Table, layout: Layout) -> int | None:
    """The one column of words, or of ids that repeat, beside a column called `value`."""
    roles = [(role_of(heading) or (None,))[0] for heading in table.header]
    if Role.VALUE not in roles or not layout.times:
        return None
    found = []
    for index, column in enumerate(table.columns):
        is_id = table.header[index].strip().lower() == "id"
        if (
            (roles[index] is None or is_id)
            and column.codes.any()
            and (_holds_words(column) or (is_id and _repeats(column)))
        ):
            found.append(index)
    filled = len(found) == 1 and np.count_nonzero(table.columns[found[0]].codes) * 2 > len(table)
    return found[0] if filled else None


def _holds_words(column: Column) -> bool:
    return _most(
        [
            not any(map(str.isdigit, cell[:1])) and (parse_value(cell) is None or cell == "motion")
            for cell in column.sample()
        ]
    )


def _repeats(column: Column) -> bool:
    return len(column.as_text().texts) - FIRST_TEXT <= int(np.count_nonzero(column.codes)) // 2


def _most(answers: list[bool]) -> bool:
    return sum(answers) * 2 > len(answers)


def _is_clock(cell: str) -> bool:
    return parse_clock(" ".join(cell.split())) is not None


def _is_dated(cell: str) -> bool:
    return not cell.isdigit() and parse_moment(cell) is not None


def _is_epoch(cell: str) -> bool:
    whole = cell.partition(".")[0]
    return whole.isdecimal() and len(whole) in (10, 13) and 1.2e12 < (epoch_time(int(whole)) or 0) < 2.5e12


def _has_clock(cells: list[str]) -> bool:
    return any(_is_epoch(cell) or (":" in cell and "00:00:00" not in cell) for cell in cells)
