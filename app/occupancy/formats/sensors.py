"""Readings from a table with times, be it long (a sensor a row) or wide (a sensor a column)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.entities import THERMOSTAT_NOTE, measured_attribute
from occupancy.formats.headings import name_and_unit
from occupancy.formats.layout import Layout
from occupancy.formats.limits import MAX_SENSORS, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.series_builder import Rows, SeriesBuilder
from occupancy.formats.table import BLANK, Codes, Column, Table
from occupancy.formats.upload import NO_TIME, quoted
from occupancy.formats.value_column import ValueColumn, read_values
from occupancy.formats.values import known_unit
from occupancy.readings import Readings, Series, Times, sensor_name
from occupancy.readings.names import MAX_NAME_LENGTH

Names = list[tuple[str, str | None]]
_CHRONOGRAF_HEADING = re.compile(r"(.+)\.(?:[a-z]+_)?value")


def row_names(table: Table, layout: Layout) -> tuple[Codes, Names] | None:
    """Each row's index into a list of names and units. Spellings of one name and unit share an index."""
    if not layout.names:
        return None
    column = reduce(Column.joined, (table.columns[index] for index in layout.names)).as_text()
    index_of: dict[tuple[str, str | None], int] = {("", None): 0}
    lookup = []
    for text in column.texts:
        lookup.append(index_of.setdefault(name_and_unit("" if text == "null" else text), len(index_of)))
        check_limit(len(index_of) - 1, MAX_SENSORS, "sensors")
    return np.array(lookup, np.int32).take(column.codes), list(index_of)


def read_long(
    table: Table, layout: Layout, index: int, times: Times, names: tuple[Codes, Names] | None, options: ReadOptions
) -> Readings:
    attributes = {other: sensor_name(table.header[other]) for other in layout.others}
    attributes = {other: name for other, name in attributes.items() if name.startswith("current_")}
    columns = read_values(table, [index, *attributes], options)
    states = _blank_is_unavailable(columns[index]) if names else columns[index]
    if table.format != "home-assistant-csv" and layout.others:
        unread = ", ".join(quoted(table.header[other]) for other in layout.others[:10])
        table.report.note(f"Values were read from the column {quoted(table.header[index])}, and not from {unread}.")

    builder, readings = SeriesBuilder(table, layout, times), Readings()
    heading_unit = name_and_unit(table.header[index])[1]
    for name, unit, rows in _groups(table, layout, times, names):
        name, source, column = name or _name_of_unnamed(table, index, options), index, states
        if table.format == "home-assistant-csv" and (attribute := measured_attribute(name)):
            table.report.note(THERMOSTAT_NOTE)
            name = f"{name}.{attribute}"
            # The name can head two columns, one for each domain. Where both are blank, the state may say why.
            sources = [other for other, title in attributes.items() if title == attribute]
            source = max(sources, key=lambda other: int(columns[other].readable[rows].sum()), default=index)
            away = states.readable & np.isnan(states.values)
            measured = columns[source].readable & (source != index)
            values = np.where(away, np.nan, columns[source].values)
            column = replace(columns[source], values=values, readable=measured | away)
        _add(readings, name, builder.build(name, unit or heading_unit, rows, source, column))
    return readings


def read_wide(
    table: Table, layout: Layout, times: Times, devices: tuple[Codes, Names] | None, options: ReadOptions
) -> Readings:
    columns = read_values(table, list(layout.measures), options)
    names = column_names(table, layout.measures, options)
    builder, readings = SeriesBuilder(table, layout, times), Readings()
    for device, _, rows in _groups(table, layout, times, devices):
        for index, (measure, unit) in names.items():
            name = f"{device}_{measure}"[:MAX_NAME_LENGTH] if device else measure
            _add(readings, name, builder.build(name, unit, rows, index, columns[index]))
    return readings


def column_names(table: Table, indices: tuple[int, ...], options: ReadOptions) -> dict[int, tuple[str, str | None]]:
    names: dict[int, tuple[str, str | None]] = {}
    column_of: dict[str, int] = {}
    for index in indices:
        heading, column = table.header[index], table.columns[index]
        name, unit = name_and_unit(heading)
        if (match := _CHRONOGRAF_HEADING.fullmatch(heading)) and known_unit(match[1]):
            name, unit = _name_of_unnamed(table, index, options) if len(indices) == 1 else name, known_unit(match[1])
        if not name:
            table.skip(f"the sensor's name is longer than {MAX_NAME_LENGTH} characters", column.codes != BLANK, index)
        elif (earlier := column_of.setdefault(name, index)) == index:
            names[index] = name, unit
        elif not (column.codes.astype(np.bool_) & table.columns[earlier].codes.astype(np.bool_)).any():
            names[index] = name, unit  # records that spell one key in two ways
        else:
            raise InvalidInputError(
                f"Columns {earlier + 1} ({quoted(table.header[earlier])}) and {index + 1} ({quoted(heading)}) "
                f"both name the sensor {quoted(name)}. Rename or remove one."
            )
    return names


def _groups(
    table: Table, layout: Layout, times: Times, names: tuple[Codes, Names] | None
) -> Iterator[tuple[str, str | None, Rows]]:
    """Each name, its unit, and those of its rows that have a time."""
    timed = times != NO_TIME
    if names is None:
        yield "", None, slice(None) if timed.all() else np.flatnonzero(timed)
        return
    codes, spellings = names
    table.skip("the sensor's name is missing or too long", timed & (codes == 0), layout.names[0])
    keys = np.where(timed, codes, 0).astype(np.int16)
    order, ends = np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys, minlength=len(spellings)))
    for (name, unit), start, end in zip(spellings[1:], ends[:-1].tolist(), ends[1:].tolist(), strict=True):
        if end > start:
            first, last = int(order[start]), int(order[end - 1])
            yield name, unit, slice(first, last + 1) if last - first == end - start - 1 else order[start:end]


def _name_of_unnamed(table: Table, index: int, options: ReadOptions) -> str:
    if name := name_and_unit(options.sensor or "")[0]:
        return name
    name = name_and_unit(table.header[index])[0]
    table.report.note(f"The upload does not name its sensor, so it is called {quoted(name)}. Give sensor to name it.")
    return name


def _blank_is_unavailable(column: ValueColumn) -> ValueColumn:
    blank = column.codes == BLANK
    if not blank.any():
        return column
    return replace(column, values=np.where(blank, np.nan, column.values), readable=column.readable | blank)


def _add(readings: Readings, name: str, series: Series | None) -> None:
    if series is not None:
        readings[name] = readings[name].merged(series) if name in readings else series
        check_limit(len(readings), MAX_SENSORS, "sensors")
