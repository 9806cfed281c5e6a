"""The one path from the pieces of a table to an Upload."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from tempfile import TemporaryFile

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats import answers
from occupancy.formats.layout import Layout
from occupancy.formats.limits import MAX_ROWS, MAX_SENSORS, Budget, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.sensor_rows import SensorRows, column_names
from occupancy.formats.table import FIRST_TEXT, Column, Mask, Pieces, Table
from occupancy.formats.table_shape import blank_repeated_headers, is_of_entities, settle_layout
from occupancy.formats.time_column import TimeReader
from occupancy.formats.tracks import Tracks
from occupancy.formats.upload import NO_TIME, Report, Upload, quoted
from occupancy.formats.value_column import UNREADABLE, ValueReader
from occupancy.readings import Labels, Times, Values, Vectors


def read_table(pieces: Pieces, options: ReadOptions, format: str = "csv") -> Upload:
    """The Upload may be empty; its `skipped` then says why. format: of a table that turns out to have no rows."""
    with ExitStack() as closing:
        budget = options.budget or closing.enter_context(Budget())
        reader = _Reader(pieces, options, budget, Tracks(budget, lambda: closing.enter_context(TemporaryFile())))
        for table in reader.pieces():
            format = reader.add(table)
        upload = reader.finish(format)
    return upload if options.by_room else upload.as_one_space()


class _Reader:
    def __init__(self, pieces: Pieces, options: ReadOptions, budget: Budget, tracks: Tracks) -> None:
        self._pieces, self._options, self._budget, self._tracks = pieces, options, budget, tracks
        self._report, self._rows, self._vector_bytes, self._is_hub_export = Report(), 0, 0, False
        self._layout: tuple[list[str], Layout] | None = None
        self._times = TimeReader(options, budget, self._time_columns)
        self._values = ValueReader(self.pieces, options)
        self._sensors = SensorRows(options, budget, self._values, tracks)
        self._row_times, self._vectors, self._labels = list[Times](), list[Vectors](), list[Labels]()

    def pieces(self) -> Iterator[Table]:
        for table in self._pieces():
            cells, texts = len(table) * len(table.columns), sum(len(x.texts) - FIRST_TEXT for x in table.columns)
            self._budget.spend(cells + 4 * len(table) + 100 * texts + 3000 * (len(table.columns) + 5))
            self._budget.hold(size := 40 * cells + 100 * texts)
            try:
                blank_repeated_headers(table)
                yield table
            finally:
                self._budget.hold(-min(size, self._budget.held))

    def add(self, table: Table) -> str:
        """Returns the table's format."""
        filled = np.zeros(len(table), np.bool_)
        for column in table.columns:
            filled |= column.filled
        counted = filled.copy()
        counted[np.asarray(table.unread_rows, np.intp)] = True
        self._rows += int(np.count_nonzero(counted))
        check_limit(self._rows, MAX_ROWS, "rows")
        times = self._read(table, filled, counted) if filled.any() else np.full(len(table), NO_TIME)
        self._is_hub_export |= table.is_hub_export
        if self._options.lists_rows:
            self._row_times.append(_distinct(times) if table.is_hub_export else times[counted])
            self._budget.hold(2 * self._row_times[-1].nbytes)
        self._report.add(table.report.skips.values(), table.report.notes)
        return table.format

    def finish(self, format: str) -> Upload:
        settled = self._times.settler(self._report)
        rooms = self._tracks.finish(settled, self._report)
        readings, labels = answers.without_empty_predictions(rooms.pop("", {})), Labels.of().followed_by(*self._labels)
        row_times = settled(np.concatenate([np.empty(0, np.int64), *self._row_times]))
        if self._vectors and (readings or rooms):
            self._report.skip("the row has no time", sum(map(len, self._vectors)), "the first rows")
        return Upload(
            format,
            readings,
            None if readings or rooms else _stacked(self._vectors),
            replace(labels, starts=settled(labels.starts), ends=np.maximum(settled(labels.ends), labels.starts)),
            _distinct(row_times) if self._is_hub_export else row_times,
            self._rows,
            list(self._report.skips.values()),
            self._report.notes,
            rooms,
            self._times.read_in,
            self._times.home_zone(),
        )

    def _read(self, table: Table, filled: Mask, counted: Mask) -> Times:
        if answers.holds_labels(table):
            self._budget.hold(100 * len(table))
            labels, times = answers.read_labels(table, self._times, self._values, filled)
            self._labels.append(labels)
            return times
        if self._layout is None or self._layout[0] != table.header:
            self._budget.spend(30_000 * min(len(table.header) + 5, 60))
            self._layout = table.header, settle_layout(table, self.pieces)
        layout, default = self._layout[1], self._options.default_time
        for index, heading in enumerate(table.header):
            if index and not heading.strip() and index not in (*layout.times, *layout.names):
                table.skip("the column has no heading", table.columns[index].filled, index)
        if is_of_entities(table, layout) and layout.value is not None and table.format in ("csv", "xlsx", "frame"):
            table.format, table.is_hub_export = "home-assistant-csv", True
        if layout.when is None and default is None:
            self._add_vectors(table, layout, counted)
            return np.full(len(table), NO_TIME)
        groups = self._sensors.groups_of(table, layout)
        times = (
            self._times.read(table, layout.when, filled, groups)
            if layout.when
            else np.where(filled, default or 0, NO_TIME)
        )
        if answers.holds_predictions(table):
            answers.add_predictions(table, self._values, times, self._tracks)
        else:
            ends = None
            if layout.until:
                ends = self._times.read(table, layout.until, np.zeros_like(filled), groups, is_end=True)
                backwards = layout.until.column(table).filled & ~self._times.in_order(times, ends)
                table.skip("the spell ends before it starts", backwards & (ends != NO_TIME), layout.until.index)
                times[backwards] = NO_TIME
            self._sensors.add(table, layout, groups, times, ends)
        return times

    def _time_columns(self) -> Iterator[Column]:
        for table in self.pieces():
            if answers.holds_labels(table):
                yield from (table.columns[index] for index in answers.label_times(table))
            elif self._layout and self._layout[1].when and table.header[: len(self._layout[0])] == self._layout[0]:
                yield from (when.column(table) for when in (self._layout[1].when, self._layout[1].until) if when)

    def _add_vectors(self, table: Table, layout: Layout, rows: Mask) -> None:
        if layout.names and layout.value is not None:
            raise InvalidInputError("The rows name their sensors but have no times. Add a column called timestamp.")
        indices = layout.measures if layout.value is None else (layout.value,)
        check_limit(len(indices), MAX_SENSORS, "sensors")
        values, units = dict[str, Values](), dict[str, str]()
        for index, (name, unit) in column_names(table, indices, self._options).items():
            column = self._values.read(table, index, indices)
            table.skip(UNREADABLE, ~column.readable & table.columns[index].filled, index)
            earlier = self._vectors[-1].units.get(name) if self._vectors else None
            if len(written := sorted(set(filter(None, [unit, earlier, *(column.units or ())])))) > 1:
                raise InvalidInputError(f"The column {quoted(name)} mixes {' and '.join(written)}. Use one unit.")
            if column.readable.any():
                values[name] = np.where(column.readable, column.values, values.get(name, np.nan))
                units |= {name: written[0]} if written else {}
        # Storing them sorts them, which takes several copies. Earlier rows get any new columns too.
        self._budget.hold((size := 48 * self._rows * (len(indices) + 1)) - self._vector_bytes)
        self._vector_bytes = size
        self._vectors.append(
            Vectors(tuple(values), np.column_stack([*values.values(), np.empty((len(table), 0))])[rows], units)
        )


def _stacked(parts: list[Vectors]) -> Vectors | None:
    names = tuple(dict.fromkeys(name for part in parts for name in part.names))
    units = {name: unit for part in parts for name, unit in part.units.items()}
    return Vectors(names, np.vstack([part.select(names).rows for part in parts]), units) if names else None


def _distinct(times: Times) -> Times:
    ordered = np.sort(times, kind="stable")  # quick on the sorted runs that exports are made of
    return np.compress(ordered != np.append(NO_TIME, ordered[:-1]), ordered)
