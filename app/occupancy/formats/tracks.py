"""Each sensor's readings, gathered piece by piece. Those of a large file go to disk, and stay there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from occupancy.formats.limits import MAX_READINGS, MAX_SENSORS, MIB, Budget, check_limit
from occupancy.formats.upload import Report, quoted
from occupancy.readings import Readings, Series, Times, Values, iso_time
from occupancy.readings.paging import paged, put_aside
from occupancy.readings.series import UnitSpans

_KEPT_IN_MEMORY = 40 * MIB
_READING_BYTES = 16
_WORKING_BYTES = 64  # for each reading of the longest series, to sort, store and describe it


@dataclass(slots=True)
class Track:
    """units: (from which reading, unit) in the file's order. is_spells: 1 starts a spell, and 0 ends one."""

    count: int = 0
    parts: list[tuple[Times, Values]] = field(default_factory=list)
    on_disk: list[tuple[int, int]] = field(default_factory=list)  # where each earlier part is, and how long
    units: list[tuple[int, str]] = field(default_factory=list)
    device_class: str | None = None
    is_spells: bool = False


class Tracks:
    def __init__(self, budget: Budget, scratch: Callable[[], IO[bytes]]) -> None:
        self._budget, self._scratch = budget, scratch
        self._tracks: dict[tuple[str, str], Track] = {}
        self._file: IO[bytes] | None = None
        self._count = self._in_memory = self._longest = 0
        self._last_joined: tuple[list[Times], Times] = [], np.empty(0, np.int64)

    def add(self, room: str, name: str, times: Times, values: Values, units: list[tuple[int, str]]) -> Track:
        track = self._tracks.setdefault((room, name), Track())
        check_limit(len(self._tracks), MAX_SENSORS, "sensors")
        changes = [
            (track.count + at, unit) for at, unit in units if at or not track.units or unit != track.units[-1][1]
        ]
        track.count += len(times)
        growth = max(track.count - self._longest, 0)
        size = _READING_BYTES * len(times) + 500
        self._budget.hold(size + _WORKING_BYTES * growth + 300 * len(changes))
        self._count, self._in_memory, self._longest = (
            self._count + len(times),
            self._in_memory + size,
            self._longest + growth,
        )
        track.units += changes
        track.parts.append((times, values))
        if self._budget.limited and self._in_memory > _KEPT_IN_MEMORY:
            check_limit(self._count, MAX_READINGS, "readings")
            self._spill()
        return track

    def finish(self, settled: Callable[[Times], Times], report: Report) -> dict[str, Readings]:
        """By room. "" is no room."""
        finished = (self._series(name, track, settled, report) for (_, name), track in self._tracks.items())
        if self._file:
            self._spill()
        whole = paged(self._file, [put_aside(each, self._file) for each in finished]) if self._file else finished
        rooms: dict[str, Readings] = {}
        for (room, name), series in zip(self._tracks, whole, strict=True):
            rooms.setdefault(room, {})[name] = series
        return rooms

    def _series(self, name: str, track: Track, settled: Callable[[Times], Times], report: Report) -> Series:
        times, values = self._gathered(track)
        times = settled(times)
        if track.is_spells:  # they may overlap, or follow each other without a gap
            order = np.argsort(times, kind="stable")
            return Series.of(times[order], np.cumsum(2 * values[order] - 1) > 0, (), track.device_class).changes()
        series = Series.of(times, values, _unit_spans(times, track.units), track.device_class)
        if len(series) < len(times):
            _report_replaced(name, series, times, values, report)
        return series

    def _spill(self) -> None:
        self._file = self._file or self._scratch()
        for track in (track for track in self._tracks.values() if track.parts):
            times, values = map(np.concatenate, zip(*track.parts, strict=True))
            track.on_disk.append(put_aside(Series(times, values), self._file)[1:])
            track.parts.clear()
        self._budget.hold(-self._in_memory)
        self._in_memory = 0

    def _gathered(self, track: Track) -> tuple[Times, Values]:
        if track.on_disk:
            return self._read_back(track)
        times, values = map(list, zip(*track.parts, strict=True))
        track.parts.clear()
        if list(map(id, times)) != list(map(id, self._last_joined[0])):  # a wide table's sensors share their times
            self._last_joined = times, np.concatenate(times)
        return self._last_joined[1], np.concatenate(values)

    def _read_back(self, track: Track) -> tuple[Times, Values]:
        times, values, done = np.empty(track.count, np.int64), np.empty(track.count), 0
        for position, count in track.on_disk:
            assert self._file
            self._file.seek(position)
            for array in (times, values):
                array[done : done + count] = np.frombuffer(self._file.read(8 * count), array.dtype)
            done += count
        return times, values


def _unit_spans(times: Times, runs: list[tuple[int, str]]) -> UnitSpans:
    """A reading without a unit is in the last one that was given."""
    if len(runs) == 1:
        return ((int(times.min()), runs[0][1]),) if runs[0][1] else ()
    ids = {"": 0}
    numbered = [ids.setdefault(unit, len(ids)) for _, unit in runs]
    unit_of = np.repeat(np.array(numbered, np.int32), np.diff([start for start, _ in runs], append=len(times)))
    order = np.argsort(times, kind="stable")
    order = order[unit_of[order] > 0]
    changes, units = order[np.flatnonzero(np.diff(unit_of[order], prepend=0))], list(ids)
    return tuple((at, units[unit]) for at, unit in zip(times[changes].tolist(), unit_of[changes], strict=True))


def _report_replaced(name: str, series: Series, times: Times, values: Values, report: Report) -> None:
    kept = series.values[np.searchsorted(series.times, times)]
    if (replaced := (kept != values) & ~(np.isnan(kept) & np.isnan(values))).any():
        example = f"{quoted(name)} at {iso_time(int(times[replaced.argmax()]))}"
        report.skip("a later row gives the same sensor and time", int(replaced.sum()), example)
