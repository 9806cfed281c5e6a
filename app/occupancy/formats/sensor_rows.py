"""Readings from a piece of a table with times, be it long (a sensor a row) or wide (a sensor a column)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import THERMOSTAT_NOTE, measured_attribute, name_and_unit, plain_word
from occupancy.formats.layout import Layout
from occupancy.formats.limits import MAX_SENSORS, Budget, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import Codes, Table
from occupancy.formats.table_shape import names_in
from occupancy.formats.tracks import Tracks
from occupancy.formats.upload import NO_TIME, quoted
from occupancy.formats.value_column import UNREADABLE, ValueColumn, ValueReader
from occupancy.formats.values import known_unit, word_value
from occupancy.readings import Times, Values, sensor_name
from occupancy.readings.names import MAX_NAME_LENGTH
from occupancy.readings.units import unit_name

Rows: TypeAlias = NDArray[np.intp] | slice
Words: TypeAlias = tuple[Codes, list[str]]
_CHRONOGRAF_HEADING = re.compile(r"(.+)\.(?:[a-z]+_)?value")


@dataclass(slots=True)
class SensorRows:
    """`_groups` numbers each room, name and unit in the file. 0 is for rows whose name is missing."""

    options: ReadOptions
    budget: Budget
    values: ValueReader
    tracks: Tracks
    _groups: dict[tuple[str, str, str | None] | None, int] = field(default_factory=lambda: {None: 0})
    _rooms: dict[str, str] = field(default_factory=dict)

    def groups_of(self, table: Table, layout: Layout) -> Codes | None:
        """Each row's number in `_groups`. None if the rows name neither sensors nor rooms."""
        if not layout.names and layout.place is None:
            return None
        names = names_in(table, layout.names)
        codes, pairs = names.codes.astype(np.intp), [("", text) for text in names.texts]
        if rooms := _words(table, layout.place):
            distinct, codes = np.unique(rooms[0].astype(np.int64) * len(pairs) + codes, return_inverse=True)
            pairs = [(rooms[1][pair // len(pairs)], names.texts[pair % len(pairs)]) for pair in distinct.tolist()]
        numbers = []
        for room, text in pairs:
            name, unit = name_and_unit("" if text == "null" else text)
            key = (self._rooms.setdefault(room.lower(), room), name, unit) if name or not layout.names else None
            numbers.append(self._groups.setdefault(key, len(self._groups)))
            check_limit(len(self._groups) // 2, MAX_SENSORS, "sensors")
        return np.array(numbers, np.int32).take(codes)

    def add(self, table: Table, layout: Layout, groups: Codes | None, times: Times, ends: Times | None) -> None:
        is_long = not layout.measures
        if layout.value is None and is_long and ends is None:
            return
        indices = layout.measures if layout.value is None else (layout.value,)
        measures = {each: ("", name_and_unit(table.header[each])[1]) for each in indices}
        measures = measures if is_long else column_names(table, indices, self.options)
        columns = {index: self.values.read(table, index, indices) for index in measures}
        if not indices:  # a spell's row says only that it was on
            measures, columns = {0: ("", None)}, {0: ValueColumn(np.ones(len(table)), np.ones(len(table), np.bool_))}
        elif is_long and layout.names and not (filled := table.columns[indices[0]].filled).all():
            states = columns[indices[0]]  # here a blank cell means unavailable
            columns[indices[0]] = ValueColumn(
                np.where(filled, states.values, np.nan), states.readable | ~filled, states.units
            )
        if table.format != "home-assistant-csv" and layout.others:
            unread = ", ".join(quoted(table.header[other]) for other in layout.others[:10])
            table.report.note(
                f"Values were read from the column {quoted(table.header[indices[0]])}, and not from {unread}."
            )
        # In a wide table, a column of units or classes could belong to any of the sensors.
        units, classes = (_words(table, at if len(indices) <= 1 else None) for at in (layout.unit, layout.device_class))

        for room, device, row_unit, rows in self._rows_by_group(table, layout, groups, times):
            self.budget.spend(1500 * len(measures))
            device_class = next((word.lower() for _, word in reversed(_runs(classes, rows)) if word), None)
            row_times = times[rows]
            for index, (measure, unit) in measures.items():
                name = "_".join(filter(None, (device, measure)))[:MAX_NAME_LENGTH] or _unnamed(
                    table, index, self.options
                )
                column, own = columns[index], rows
                if table.format == "home-assistant-csv" and (attribute := measured_attribute(name)):
                    name, (index, column) = (
                        f"{name}.{attribute}",
                        self._measured(table, layout, attribute, column, rows),
                    )
                if (column.readable[rows]).all():
                    values = column.values[rows]
                else:
                    own, values = self._with_words(table, index, column, rows, name, device_class, is_long)
                at = row_times if own is rows else times[own]
                if ends is not None:
                    at, values = _spell_edges(at[values == 1], ends[own][values == 1])
                if len(at):
                    cell_units = (table.columns[index].codes, column.units) if column.units else None
                    default = (is_long and row_unit) or unit or ""
                    runs = _unit_runs([] if ends is not None else [units, cell_units], own, default)
                    track = self.tracks.add(room, name, at, values, runs)
                    track.device_class, track.is_spells = device_class or track.device_class, ends is not None

    def _rows_by_group(
        self, table: Table, layout: Layout, groups: Codes | None, times: Times
    ) -> Iterator[tuple[str, str, str | None, Rows]]:
        """Each room, name and unit, with those of its rows that have a time."""
        timed = times != NO_TIME
        if groups is None:
            yield "", "", None, slice(None) if timed.all() else np.flatnonzero(timed)
            return
        table.skip("the sensor's name is missing or too long", timed & (groups == 0), (*layout.names, 0)[0])
        keys = np.where(timed, groups, 0).astype(np.int16)
        order, ends = (
            np.argsort(keys, kind="stable"),
            np.cumsum(np.bincount(keys, minlength=len(self._groups))).tolist(),
        )
        for key, start, end in zip(self._groups, [0, *ends], ends, strict=False):
            if key and end > start:
                first, last = int(order[start]), int(order[end - 1])
                yield *key, slice(first, last + 1) if last - first == end - start - 1 else order[start:end]

    def _with_words(
        self,
        table: Table,
        index: int,
        column: ValueColumn,
        rows: Rows,
        name: str,
        device_class: str | None,
        named: bool,
    ) -> tuple[Rows, Values]:
        """The rows that have a value, now that the words which this sensor may use have theirs."""
        rows = np.arange(*rows.indices(len(table))) if isinstance(rows, slice) else rows
        values, readable = column.values[rows], column.readable[rows]
        if len(odd := np.flatnonzero(~readable & table.columns[index].codes[rows].astype(np.bool_))):
            cells = table.columns[index].take(rows[odd]).as_text()
            codes, which, counts = np.unique(cells.codes, return_inverse=True, return_counts=True)
            self.budget.spend(2000 * len(codes))
            if not (named or readable.any()):
                counts[:] = 1  # a column of remarks is no sensor, however often one is repeated
            found = [
                word_value(name, device_class, cells.texts[c], n) for c, n in zip(codes, counts.tolist(), strict=True)
            ]
            values[odd] = np.array(found, np.float64)[which]
            readable[odd] = np.array([each is not None for each in found])[which]
            if len(bad := rows[odd[~readable[odd]]]):
                table.report.skip(UNREADABLE, len(bad), f"{table.describe(int(bad[0]), index)} (sensor {quoted(name)})")
        return rows[readable], values[readable]

    def _measured(
        self, table: Table, layout: Layout, attribute: str, states: ValueColumn, rows: Rows
    ) -> tuple[int, ValueColumn]:
        """The attribute can head two columns, one for each domain. Where both are blank, the state may say why."""
        table.report.note(THERMOSTAT_NOTE)
        self.budget.spend(len(table) * len(layout.others))
        away = states.readable & np.isnan(states.values)
        found = {at: self.values.read(table, at) for at in layout.others if sensor_name(table.header[at]) == attribute}
        if not found:
            return layout.value or 0, ValueColumn(states.values, away)
        index, column = max(found.items(), key=lambda each: int(each[1].readable[rows].sum()))
        return index, ValueColumn(np.where(away, np.nan, column.values), column.readable | away, column.units)


def column_names(table: Table, indices: tuple[int, ...], options: ReadOptions) -> dict[int, tuple[str, str | None]]:
    names: dict[int, tuple[str, str | None]] = {}
    column_of: dict[str, int] = {}
    for index in indices:
        heading, column = table.header[index], table.columns[index]
        name, unit = name_and_unit(heading)
        if (match := _CHRONOGRAF_HEADING.fullmatch(heading)) and known_unit(match[1]):
            name, unit = _unnamed(table, index, options) if len(indices) == 1 else name, known_unit(match[1])
        if not name:
            table.skip(f"the sensor's name is longer than {MAX_NAME_LENGTH} characters", column.filled, index)
        elif (earlier := column_of.setdefault(name, index)) == index or not (
            column.filled & table.columns[earlier].filled
        ).any():
            names[index] = name, unit  # records may spell one key in two ways
        else:
            raise InvalidInputError(
                f"Columns {earlier + 1} ({quoted(table.header[earlier])}) and {index + 1} ({quoted(heading)}) "
                f"both name the sensor {quoted(name)}. Rename or remove one."
            )
    return names


def _unnamed(table: Table, index: int, options: ReadOptions) -> str:
    if name := name_and_unit(options.sensor or "")[0]:
        return name
    name = name_and_unit(table.header[index])[0] or "value"
    table.report.note(f"The upload does not name its sensor, so it is called {quoted(name)}. You can give it a name.")
    return name


def _spell_edges(starts: Times, ends: Times) -> tuple[Times, Values]:
    """A spell without an end goes on. One that ends as it starts lasts a millisecond, and so is kept."""
    ends = (ends + (ends == starts))[ends != NO_TIME]
    return np.concatenate([starts, ends]), np.repeat([1.0, 0.0], [len(starts), len(ends)])


def _words(table: Table, index: int | None) -> Words | None:
    if index is None:
        return None
    column = table.columns[index].as_text()
    return column.codes, list(map(plain_word, column.texts))


def _runs(words: Words | None, rows: Rows) -> list[tuple[int, str]]:
    """Where in these rows each word starts."""
    if words is None:
        return []
    codes = words[0][rows]
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    return list(zip(starts.tolist(), map(words[1].__getitem__, codes[starts].tolist()), strict=True))


def _unit_runs(sources: list[Words | None], rows: Rows, default: str) -> list[tuple[int, str]]:
    """A unit in the cell comes first, then the column of units, then the heading."""
    ids, unit_of = {default: 0}, None
    for all_codes, words in filter(None, sources):
        distinct, which = np.unique(all_codes[rows], return_inverse=True)
        own = np.array([ids.setdefault(unit_name(words[c]), len(ids)) if words[c] else -1 for c in distinct])[which]
        unit_of = np.where(own >= 0, own, 0 if unit_of is None else unit_of)
    return [(0, default)] if unit_of is None else _runs((unit_of, list(ids)), slice(None))
