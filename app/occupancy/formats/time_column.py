"""A file's times, read as a whole: one order of day and month, and one time zone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.limits import Budget
from occupancy.formats.moments import END_OF_TIME, parse_instant
from occupancy.formats.options import DATE_ORDERS, ReadOptions
from occupancy.formats.table import FIRST_TEXT, Codes, Column, Mask, Table
from occupancy.formats.time_layout import TimeLayout, as_written
from occupancy.formats.upload import NO_TIME, Report, quoted
from occupancy.formats.zones import abbreviated_zone, offsets_at, time_zone, zone_with
from occupancy.readings import DAY, HOUR, Times

_PENDING = 1 << 60  # plus a number: a time in the hour that the clocks repeat, which later rows may settle


def read_time(text: str, timezone: str | None = None) -> int:
    """One time, in any form that a table may use."""
    if (instant := parse_instant(text)) is not None:
        return instant
    table, advice = Table("", ["time"], [Column.of([text])]), "Write it like 2026-03-04T18:05:00Z."
    reader = TimeReader(ReadOptions(timezone=timezone), Budget(limited=False), lambda: iter(table.columns))
    try:
        times = reader.read(table, TimeLayout(0), np.ones(1, np.bool_))
    except InvalidInputError:
        message = f"{quoted(text)} does not show which is the day and which the month. {advice}"
        raise InvalidInputError(message) from None
    if (at := int(reader.settler(Report())(times)[0])) == NO_TIME:
        raise InvalidInputError(f"{quoted(text)} is not a valid time in {timezone or 'UTC'}. {advice}")
    return at


@dataclass(slots=True)
class TimeReader:
    """Reads piece after piece. `all_columns` goes through the whole file's times, for what one piece leaves open."""

    options: ReadOptions
    budget: Budget
    all_columns: Callable[[], Iterator[Column]]
    read_in: str | None = None
    _named_zone: str | None = None
    _offsets: dict[int, int] = field(default_factory=dict)
    _order: int | None = None
    _repeated: list[Times] = field(default_factory=list)  # each (4, n): local time, sensor, first and second pass
    _pending: int = 0
    _forward: int = 0  # how many more rows are later than the one before them than are earlier

    def read(
        self, table: Table, when: TimeLayout, filled: Mask, sensors: Codes | None = None, is_end: bool = False
    ) -> Times:
        """UTC for each row, once passed through `settler`. Rows that are `filled` but have no usable time get NO_TIME.

        An end may lie in the future, as that of a holiday does.
        """
        column, index, options = when.column(table), when.index, self.options
        by_order, is_local = as_written(column, table.report)
        times: Times = by_order[
            self._date_order(table, index, by_order) if len(column.texts) > FIRST_TEXT else 0
        ].copy()
        if not (readable := (times >= 0) & (times < END_OF_TIME)).all():
            times[~readable] = NO_TIME
            is_local &= readable
            table.skip("the time cannot be read", ~readable & column.filled, index)
            if options.default_time is None:
                table.skip("the row has no time", filled & ~column.filled, index)
            else:
                times[filled & ~column.filled] = options.default_time
        named = when.zone or (None if options.timezone else abbreviated_zone(table.header[index]))
        self._named_zone = self._named_zone or (when.local.zone if when.local else named)
        if not options.timezone and (when.local or not is_local.any()) and len(self._offsets) < 10_000:
            self._offsets |= when.offsets(table, times)
        if is_local.any():
            self.read_in = named or options.timezone or "UTC"
            if not (named or options.timezone):
                table.report.note("Times without an offset were read as UTC. If they are local, choose their timezone.")
            elif self.read_in != "UTC":
                local = times[is_local]
                first, second = offsets_at(local, time_zone(self.read_in))
                times[is_local] = np.where(first < second, NO_TIME, local - first)
                table.skip(f"the clocks skip this time in {self.read_in}", is_local & (times == NO_TIME), index)
                self._forward += int(np.sign(np.diff(local)).sum())
        if options.latest is not None and not is_end:
            future = times > options.latest
            table.skip("the time is in the future; check the sender's clock and timezone", future, index)
            times[future] = NO_TIME
        if is_local.any() and self.read_in != "UTC" and (repeated := (first > second) & (times[is_local] >= 0)).any():
            rows, local = np.flatnonzero(is_local)[repeated], local[repeated]
            groups = np.zeros(len(rows), np.int64) if sensors is None else sensors[rows].astype(np.int64)
            self.budget.hold(100 * len(rows))
            self._repeated.append(np.array([local, 2 * groups + is_end, times[rows], local - second[repeated]]))
            times[rows] = _PENDING + self._pending + np.arange(len(rows))
            self._pending += len(rows)
        return times

    def in_order(self, starts: Times, ends: Times) -> Mask:
        """Whether each period may end no earlier than it starts."""
        if not self._repeated:
            return ends >= starts
        first, second = np.concatenate(self._repeated, axis=1)[2:]
        return _settled(ends.copy(), second) >= _settled(starts.copy(), first)

    def home_zone(self) -> str | None:
        if self._named_zone not in (None, "UTC"):
            return self._named_zone
        return zone_with(self._offsets) if any(self._offsets.values()) else None

    def settler(self, report: Report) -> Callable[[Times], Times]:
        """After the last piece. The order of each sensor's rows tells the two passes of a repeated hour apart."""
        if not self._repeated:
            return lambda times: times
        local, sensors, utc, second = np.concatenate(self._repeated, axis=1)
        group = sensors * (END_OF_TIME // DAY) + (local + 12 * HOUR) // DAY
        order = np.argsort(group, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
            self.budget.spend(1000)
            oldest_first = members[::-1] if self._forward < 0 else members
            later = oldest_first[_is_second_pass(local[oldest_first], report)]
            utc[later] = second[later]
        return lambda times: _settled(times, utc)

    def _date_order(self, table: Table, index: int, by_order: Times) -> int:
        if self.options.date_order:
            return DATE_ORDERS.index(self.options.date_order)
        if self._order is None and (is_open := (by_order != by_order[0]).any(axis=0)).any():
            row = int(is_open.argmax())
            self._order = self._settle_order(table.columns[index].text(row), table.describe(row, index), table.report)
        return self._order or 0

    def _settle_order(self, example: str, where: str, report: Report) -> int:
        orders = [0, 1, 2] if "-" in example[:3] else [0, 1]  # only with dashes is a short year ever put first
        parts, misses = [], np.zeros(len(orders), np.int64)
        for column in self.all_columns():
            times = as_written(column)[0]
            times = times[orders][:, (times != times[0]).any(axis=0) & np.diff(times, prepend=-2).any(axis=0)]
            parts.append(times[:, :: times.shape[1] // 2000 + 1])
            self.budget.hold(3 * parts[-1].nbytes)
            misses += (parts[-1] < 0).sum(axis=1)
            if np.diff(np.sort(misses))[0] > 100:
                break
        times = np.concatenate(parts, axis=1)
        self.budget.hold(-3 * times.nbytes)
        fits = times >= 0
        # An order is out if another reads many more dates. A stray date in the other order is one bad cell.
        alive = [
            a for a in orders if all((fits[b] & ~fits[a]).sum() <= 10 * (fits[a] & ~fits[b]).sum() for b in orders)
        ]
        if alive and all((times[order] == times[alive[0]]).all() for order in alive):
            return alive[0]
        if alive and all((fits[order] == fits[alive[0]]).all() for order in alive):
            gaps = {order: int(np.diff(np.sort(times[order][fits[order]])).max(initial=0)) for order in alive}
            best, second = sorted(alive, key=gaps.__getitem__)[:2]
            if gaps[best] < 20 * HOUR and gaps[second] > 26 * DAY:
                report.note(f"Dates were read as {DATE_ORDERS[best]}: only then does one day follow another.")
                return best
            if "." in example[:3] and 0 in alive:
                report.note("Dates with dots were read as day.month.year. If that is wrong, choose their date order.")
                return 0
        raise InvalidInputError(
            f"The dates do not show which is the day and which the month ({where}). Say which date order they have.",
            "date_order",
            tuple(DATE_ORDERS[order] for order in alive),
        )


def _settled(times: Times, utc: Times) -> Times:
    if (pending := times >= _PENDING).any():
        times[pending] = utc[times[pending] - _PENDING]
    return times


def _is_second_pass(local: Times, report: Report) -> Mask:
    steps = np.diff(local)
    turns = np.flatnonzero(steps < 0) if (steps < 0).any() else np.flatnonzero(steps == 0)
    if len(turns) == 1:
        return np.arange(len(local)) > int(turns[0])
    report.note(
        "The clocks went back, and the order of the rows does not show which of them belong to the repeated hour. "
        "A time's first row was read as summer time. Times with an offset avoid this."
    )
    is_repeat = np.ones(len(local), np.bool_)
    is_repeat[np.unique(local, return_index=True)[1]] = False
    return is_repeat
