"""What the cells show about a table's layout where its headings do not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import Role, has_role, role_of
from occupancy.formats.layout import Layout, layout_of
from occupancy.formats.table import BLANK, FIRST_TEXT, Column, Pieces, Table
from occupancy.formats.time_layout import TimeLayout, as_written, is_dated, is_epoch, most, time_layout
from occupancy.formats.upload import quoted
from occupancy.formats.values import parse_value

_ID_HEADING = re.compile(r"(?:.*[ _-])?(?:idx?|mac|serial|host|address|tags?)", re.IGNORECASE)
_SPELL_EDGES = [
    re.compile(f"(?:{words})(?:time|date|at)?(?![a-z])", re.IGNORECASE)
    for words in ("start|started|begin|from", "end|ended|stop|stopped|to|until")
]


def settle_layout(table: Table, pieces: Pieces) -> Layout:
    """From the first piece with this header. A column that lacks a known heading is treated as if it had one."""
    if spells := _of_spells(table):
        return spells
    header, layout, note = list(table.header), layout_of(tuple(table.header)), table.report.note
    if not layout.times and (index := _unnamed_times(table, layout)) is not None:
        note(f"Times were read from column {index + 1} ({quoted(header[index])}).")
        header[index] = "time"
    if not layout.names and (index := _unnamed_names(table, layout)) is not None:
        note(f"Sensor names were read from column {index + 1} ({quoted(header[index])}).")
        header[index] = "sensor"
    if times := layout_of(tuple(header)).times:
        when = time_layout(table, times)
        header[when.index] = "time"
        layout = replace(layout_of(tuple(header)), when=when)
        for index in _id_columns(table, layout, when, pieces):
            note(f"The column {quoted(header[index])} tells sensors apart, so it became part of their names.")
            header[index], names = "", (index, *layout.names)
            layout = replace(layout_of(tuple(header)), when=when, names=names)
    elif {"year", "month", "day"} <= set(map(str.lower, header)):
        raise InvalidInputError("The year, month and day are in separate columns. Join them in one called timestamp.")
    for heading in header:
        if has_role(heading, Role.ROW_NUMBER):
            note(f"The column {quoted(heading)} was taken for row numbers, and left out.")
    return layout


def names_in(table: Table, indices: tuple[int, ...]) -> Column:
    columns = [table.columns[index] for index in indices]
    return reduce(Column.joined, columns).as_text() if columns else Column.blank(len(table))


def is_of_entities(table: Table, layout: Layout) -> bool:
    return bool(layout.names) and role_of(table.header[layout.names[0]]) == (Role.SENSOR, 0)


def blank_repeated_headers(table: Table) -> None:
    """Files joined end to end are fine, unless their columns differ."""
    times = layout_of(tuple(table.header)).times
    for column in table.columns if times and table.format in ("csv", "xlsx") else ():
        if (heading := table.header[times[0]]) in column.texts:
            rows = np.flatnonzero(column.codes == column.texts.index(heading))
            for other, name in zip(table.columns, table.header, strict=True) if len(rows) else ():
                row = int(rows[(other.codes[rows] != other.codes[rows[0]]).argmax()])
                if other.text(row) != name or other.text(int(rows[0])) != name:
                    raise InvalidInputError(
                        f"Row {table.first_row + row} starts a second table with other columns. Send each separately."
                    )
                other.codes[rows] = BLANK


def _of_spells(table: Table) -> Layout | None:
    """A start, an end, and nothing but what was on between them. A meter's readings by the half hour are no spells."""
    header, columns = table.header, table.columns
    starts, ends = (tuple(i for i, name in enumerate(header) if edge.match(name)) for edge in _SPELL_EDGES)
    if not all(any(most(is_dated(x) or is_epoch(x) for x in columns[i].sample()) for i in e) for e in (starts, ends)):
        return None
    unread = {*starts, *ends, *(index for index, name in enumerate(header) if "duration" in name.lower())}
    layout = layout_of(tuple("time" if index in unread else name for index, name in enumerate(header)))
    # In such logs a location is a thing, such as the bed, and no room.
    place = None if layout.place is None or header[layout.place].lower() == "location" else layout.place
    rest = [index for index in range(len(header)) if index not in (*layout.times, layout.value, place)]
    words = [index for index in rest if _holds_words(columns[index])]
    names = [index for index in rest if has_role(header[index], Role.SENSOR, Role.DEVICE)] or words
    names = names or [index for index in rest if _ID_HEADING.fullmatch(header[index])]
    measures = tuple(index for index in layout.measures if index not in words + names)
    for index in measures if layout.value is None else (layout.value,):
        states = map(parse_value, filter(None, columns[index].as_text().texts))
        if not all(state and state.number(".") == 1 for state in states):
            return None
    when, until = time_layout(table, starts, others=False), time_layout(table, ends, others=False)
    return replace(layout, names=tuple(names), place=place, measures=measures, others=(), when=when, until=until)


def _unnamed_times(table: Table, layout: Layout) -> int | None:
    for index, column in enumerate(table.columns[:40]):
        if layout.names and (index == layout.value or has_role(table.header[index], Role.SENSOR)):
            continue  # an event's state is a time
        if most(is_dated(cell) or (index == 0 and is_epoch(cell)) for cell in column.sample()):
            return index
    return None


def _unnamed_names(table: Table, layout: Layout) -> int | None:
    """The one column of words, or of ids that repeat, beside a column called `value`."""
    if not layout.times or not any(has_role(heading, Role.VALUE) for heading in table.header):
        return None
    found = [
        index
        for index, (heading, column) in enumerate(zip(table.header, table.columns, strict=True))
        if ((is_id := heading.strip().lower() == "id") or not role_of(heading))
        and (_holds_words(column) or (is_id and _repeats(column, heading)))
    ]
    return found[0] if len(found) == 1 and table.columns[found[0]].filled.sum() * 2 > len(table) else None


def _id_columns(table: Table, layout: Layout, when: TimeLayout, pieces: Pieces) -> Iterator[int]:
    """Ids of several devices that would otherwise be one sensor. InfluxDB 1 puts its tags after `name,time`."""
    names = layout.names if layout.place is None else (*layout.names, layout.place)
    for index, heading in enumerate([] if table.is_hub_export or is_of_entities(table, layout) else table.header):
        column, is_free = table.columns[index], index in (*layout.measures, *layout.others)
        is_tag = table.header[:2] == ["name", "time"] and is_free and _holds_words(column)
        is_id = has_role(heading, Role.ROW_NUMBER) or (is_free and _ID_HEADING.fullmatch(heading))
        if index in names or not (is_tag or is_id) or not _repeats(column, heading):
            continue
        if _overlap((piece for piece in pieces() if piece.header == table.header), names, index, when):
            names = (index, *names)
            yield index


def _overlap(pieces: Iterator[Table], names: tuple[int, ...], index: int, when: TimeLayout) -> bool:
    """Whether two ids report under one name in one period. Those of successive sessions or batches do not."""
    periods: dict[tuple[str, str], tuple[int, int]] = {}
    for piece in pieces:
        own, ids = names_in(piece, names), piece.columns[index].as_text()
        times = as_written(when.column(piece))[0].max(axis=0)
        rows = np.flatnonzero(ids.filled & (times >= 0))
        for name, each, at in zip(
            own.codes[rows].tolist(), ids.codes[rows].tolist(), times[rows].tolist(), strict=True
        ):
            first, last = periods.get(key := (own.texts[name], ids.texts[each]), (at, at))
            periods[key] = min(first, at), max(last, at)
        ordered = sorted((name, *period) for (name, _), period in periods.items())
        if (found := any(a[0] == b[0] and b[1] <= a[2] for a, b in pairwise(ordered))) or len(periods) > 10_000:
            return found
    return False


def _holds_words(column: Column) -> bool:
    return most(not cell[:1].isdigit() and (parse_value(cell) is None or cell == "motion") for cell in column.sample())


def _repeats(column: Column, heading: str) -> bool:
    """Row numbers repeat too where files were joined, but they count up, and there are many of them."""
    distinct, rows = len(column.as_text().texts) - FIRST_TEXT, int(column.filled.sum())
    numbers = np.array([float(text) if text.isdecimal() else np.nan for text in column.texts])[column.codes]
    counts_up = np.count_nonzero(np.diff(np.where(column.codes < FIRST_TEXT, column.numbers, numbers)) == 1) * 2 > rows
    return 0 < distinct <= rows // 2 and not (counts_up and (distinct**2 > rows or not _ID_HEADING.fullmatch(heading)))
