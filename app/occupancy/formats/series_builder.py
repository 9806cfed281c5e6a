"""One sensor's rows of a table, turned into its Series."""

import numpy as np
from numpy.typing import NDArray

from occupancy.formats.entities import reports_zones
from occupancy.formats.headings import unescape
from occupancy.formats.layout import Layout
from occupancy.formats.limits import MAX_SENSORS, check_limit
from occupancy.formats.table import BLANK, FIRST_TEXT, Table
from occupancy.formats.upload import NO_TIME, quoted
from occupancy.formats.value_column import UNREADABLE, ValueColumn
from occupancy.readings import Series, Times
from occupancy.readings.series import UnitSpans
from occupancy.readings.units import unit_name

Rows = NDArray[np.intp] | slice
_NO_WORD = ("null", "none", "nan")
_MAX_UNIT_LENGTH = 64


class SeriesBuilder:
    def __init__(self, table: Table, layout: Layout, times: Times) -> None:
        self._table, self._times = table, times
        # In a wide table, a column of units or classes could belong to any of the sensors.
        described = len(layout.measures) <= 1
        self._units = self._words(layout.unit if described else None)
        self._classes = self._words(layout.device_class if described else None)
        self._places = self._words(layout.place)

    def rooms(self) -> dict[str, Times]:
        """For each room, the times of its rows, with NO_TIME for all other rows. "" is no room."""
        if self._places is None:
            return {"": self._times}
        codes, words = self._places
        lowered = np.array([word.lower() for word in words])
        first = {words[code].lower(): words[code] for code in np.unique(codes)[::-1].tolist()}
        return {word: np.where((lowered == key)[codes], self._times, NO_TIME) for key, word in reversed(first.items())}

    def build(self, name: str, unit: str | None, rows: Rows, index: int, column: ValueColumn) -> Series | None:
        """`rows` all have a time. In a long table a blank cell is unavailable, so `column` marks it readable."""
        values, readable = column.values[rows], column.readable[rows]
        if not readable.all():
            rows = np.arange(len(self._times))[rows] if isinstance(rows, slice) else rows
            codes = column.codes[rows]
            if reports_zones(name):
                values = np.where(readable, values, 0.0)
                readable = readable | (codes >= FIRST_TEXT)
            if len(bad := rows[~readable & (codes != BLANK)]):
                where = self._table.describe(int(bad[0]), index)
                self._table.report.skip(UNREADABLE, len(bad), f"{where} (sensor {quoted(name)})")
            rows, values = rows[readable], values[readable]
        if not len(values):
            return None
        times = self._times[rows]
        classes = self._distinct(self._classes, rows)
        series = Series.of(times, values, self._unit_spans(unit, rows, times, column), classes[-1] if classes else None)
        if len(series) < len(times):
            kept = series.values[np.searchsorted(series.times, times)]
            replaced = (kept != values) & ~(np.isnan(kept) & np.isnan(values))
            if replaced.any():
                where = self._table.describe(int(np.arange(len(self._times))[rows][replaced.argmax()]), index)
                self._table.report.skip("a later row gives the same sensor and time", int(replaced.sum()), where)
        return series

    def _words(self, index: int | None) -> tuple[NDArray[np.int32], list[str]] | None:
        if index is None:
            return None
        column = self._table.columns[index].as_text()
        check_limit(
            len(column.texts), 10 * MAX_SENSORS, f"different texts in the column {quoted(self._table.header[index])}"
        )
        words = ["" if text.lower() in _NO_WORD else unescape(text)[:_MAX_UNIT_LENGTH] for text in column.texts]
        return column.codes, ["".join(filter(str.isprintable, word)) for word in words]

    @staticmethod
    def _distinct(words: tuple[NDArray[np.int32], list[str]] | None, rows: Rows) -> list[str]:
        if words is None:
            return []
        codes = words[0][rows]
        runs = codes[np.append(True, codes[1:] != codes[:-1])]
        return list(dict.fromkeys(filter(None, (words[1][code].lower() for code in np.unique(runs).tolist()))))

    def _unit_spans(self, default: str | None, rows: Rows, times: Times, column: ValueColumn) -> UnitSpans:
        """A unit in the cell comes first, then the column of units, then the heading. With none, the last one holds."""
        sources = [self._units] if self._units else []
        sources += [(column.codes, column.units)] if column.has_units else []
        if not sources:
            return ((int(times.min()), default),) if default else ()
        ids = {"": 0} | ({default: 1} if default else {})
        unit_of = np.full(len(times), ids[default or ""], np.int32)
        for all_codes, words in sources:
            codes = all_codes[rows]
            lookup = np.zeros(len(words), np.int32)
            for code in np.unique(codes[np.append(True, codes[1:] != codes[:-1])]).tolist():
                lookup[code] = ids.setdefault(unit_name(words[code]), len(ids))
            unit_of = np.where(lookup[codes] > 0, lookup[codes], unit_of)
        order = np.argsort(times, kind="stable")
        order = order[unit_of[order] > 0]
        changes = order[np.flatnonzero(np.diff(unit_of[order], prepend=0))]
        units = list(ids)
        return tuple((at, units[unit]) for at, unit in zip(times[changes].tolist(), unit_of[changes], strict=True))
