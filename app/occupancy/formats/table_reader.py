"""The one path from a table to an Upload."""

from dataclasses import replace

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats import answers, sensors
from occupancy.formats.headings import Role, role_of
from occupancy.formats.layout import Layout
from occupancy.formats.limits import MAX_SENSORS, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.series_builder import SeriesBuilder
from occupancy.formats.table import BLANK, Codes, Mask, Table
from occupancy.formats.table_shape import settle_layout, settle_times
from occupancy.formats.time_column import read_times
from occupancy.formats.upload import NO_TIME, Upload, quoted
from occupancy.formats.value_column import UNREADABLE, read_values
from occupancy.readings import Labels, Readings, Times, Values, Vectors


def read_table(table: Table, options: ReadOptions) -> Upload:
    """The Upload may be empty; its `skipped` then says why."""
    layout = None if answers.holds_labels(table) else settle_layout(table)
    filled = np.zeros(len(table), np.bool_)
    for column in table.columns:
        filled |= column.codes != BLANK
    counted = filled.copy()
    counted[np.asarray(table.unread_rows, np.intp)] = True
    readings, vectors, labels = Readings(), None, Labels.of()
    rooms: dict[str, Readings] = {}
    if layout is None:
        labels, times = answers.read_labels(table, options, filled)
    else:
        _mark_home_assistant(table, layout)
        names = sensors.row_names(table, layout)
        found = _times(table, layout, options, filled, names[0] if names else None)
        if found is None:
            vectors, times = _vectors(table, layout, options, counted), np.full(len(table), NO_TIME)
        elif answers.holds_predictions(table):
            readings, times = answers.read_predictions(table, options, found), found
        else:
            rooms = {
                room: sensors.read_wide(table, layout, at, names, options)
                if layout.value is None
                else sensors.read_long(table, layout, layout.value, at, names, options)
                for room, at in SeriesBuilder(table, layout, found).rooms().items()
            }
            readings, times = rooms.pop("", {}), found
    rows = int(np.count_nonzero(counted))
    row_times = _distinct_times(times) if table.is_hub_export else times if rows == len(times) else times[counted]
    skipped = list(table.report.skips.values())
    rooms = {room: own for room, own in rooms.items() if own}
    upload = Upload(table.format, readings, vectors, labels, row_times, rows, skipped, table.report.notes, rooms)
    return upload if options.by_room else upload.as_one_space()


def _mark_home_assistant(table: Table, layout: Layout) -> None:
    names_entities = bool(layout.names) and role_of(table.header[layout.names[0]]) == (Role.SENSOR, 0)
    if names_entities and layout.value is not None and table.format in ("csv", "xlsx"):
        table.format, table.is_hub_export = "home-assistant-csv", True


def _times(table: Table, layout: Layout, options: ReadOptions, filled: Mask, groups: Codes | None) -> Times | None:
    if not layout.times:
        return None if options.default_time is None else np.where(filled, options.default_time, NO_TIME)
    index, zone = settle_times(table, layout)
    return read_times(table, index, replace(options, timezone=zone) if zone else options, filled, groups)


def _vectors(table: Table, layout: Layout, options: ReadOptions, filled: Mask) -> Vectors | None:
    if layout.names and layout.value is not None:
        raise InvalidInputError("The rows name their sensors but have no times. Add a column called timestamp.")
    indices = layout.measures if layout.value is None else (layout.value,)
    check_limit(len(indices), MAX_SENSORS, "sensors")
    names, columns = sensors.column_names(table, indices, options), read_values(table, list(indices), options)
    values: dict[str, Values] = {}
    units = {}
    for index, (name, unit) in names.items():
        column = columns[index]
        table.skip(UNREADABLE, ~column.readable & (column.codes != BLANK), index)
        written = set(filter(None, [unit, *column.units]))
        if len(written) > 1:
            raise InvalidInputError(f"The column {quoted(name)} mixes {' and '.join(sorted(written))}. Use one unit.")
        if column.readable.any():
            values[name] = np.where(column.readable, column.values, values.get(name, np.nan))
            if written:
                units[name] = written.pop()
    return Vectors(tuple(values), np.column_stack(list(values.values()))[filled], units) if values else None


def _distinct_times(times: Times) -> Times:
    ordered = np.sort(times, kind="stable")  # quick on the sorted runs that exports are made of
    return np.compress(ordered != np.append(NO_TIME, ordered[:-1]), ordered)
