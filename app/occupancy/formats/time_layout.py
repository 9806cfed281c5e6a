"""Which columns make a row's time, and what they say before any time zone or order of dates is applied."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import Role, has_role, role_of
from occupancy.formats.moments import EPOCH_UNITS, epoch_time, is_clock, is_moment, offset_in, parse_moments
from occupancy.formats.table import COMMA_NUMBER, FIRST_TEXT, LOCAL_TIME, NUMBER, UTC_TIME, Column, Mask, Table, spread
from occupancy.formats.upload import Report, quoted
from occupancy.formats.values import parse_value
from occupancy.formats.zones import zone_in
from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Times, Values

_SPREADSHEET_1970 = 25_569  # spreadsheets count days from the end of 1899
_QUARTER_HOUR = 15 * MINUTE


@dataclass(frozen=True, slots=True)
class TimeLayout:
    """index: the column of times. parts: columns whose texts follow its own, such as the clock or the offset.

    spares: columns that hold the time where it does not. zone: the one that the file names for them.
    local: the same times on the local clock, which show the home's offset.
    """

    index: int
    parts: tuple[int, ...] = ()
    spares: tuple[int, ...] = ()
    zone: str | None = None
    local: "TimeLayout | None" = None

    def column(self, table: Table) -> Column:
        column = table.columns[self.index]
        for part in self.parts:
            column = column.joined(table.columns[part], _with_part)
        for spare in self.spares:
            column = column.filled_from(table.columns[spare])
        return column

    def offsets(self, table: Table, times: Times) -> dict[int, int]:
        """The home's offset from UTC at some of these exact times, if the table shows it."""
        if self.local:
            local = as_written(self.local.column(table))[0]
            found = ((row, _offset(local[:, row] - times[row])) for row in spread(np.flatnonzero(times >= 0)))
            return {int(times[row]): offset for row, offset in found if offset is not None}
        column = self.column(table)
        shown = {text: offset for text in column.written or column.sample() if (offset := offset_in(text)) is not None}
        moments = parse_moments(list(shown))[0].max(axis=0).tolist() if shown else []
        return {at: offset for at, offset in zip(moments, shown.values(), strict=True) if at >= 0}


def time_layout(table: Table, named: tuple[int, ...], others: bool = True) -> TimeLayout:
    """named: the columns that are named like a time, best first. others: whether any other may hold the exact time."""
    index, parts, spares, clocks, columns = named[0], list[int](), list[int](), list[int](), table.columns
    if len(named) > 1:
        samples = {each: columns[each].sample() for each in named}
        clocks = [each for each in named if most(map(is_clock, samples[each]))]
        dated = [each for each in named if most(is_dated(cell) or is_epoch(cell) for cell in samples[each])]
        index = next((each for each in dated if _has_clock(samples[each])), dated[0] if dated else index)
        parts = clocks[:1] if dated and not _has_clock(samples[index]) else []
        for other in (each for each in named if each not in (index, *parts)):
            if not (columns[other].filled & columns[index].filled).any():
                spares.append(other)  # JSON records may each spell the key their own way
            elif other not in (*dated, *clocks):
                table.report.note(f"The column {quoted(table.header[other])} is named like a time, and was left out.")
    zones = [*(zone_in(table.header[each]) for each in (index, *parts)), table.zone]
    for each in (each for each, heading in enumerate(table.header) if has_role(heading, Role.ZONE)):
        texts = columns[each].sample()
        if len(found := {zone_in(text) for text in texts if "/" in text}) > 1:
            raise InvalidInputError("The rows are in more than one time zone. Send those of each zone separately.")
        zones.insert(0, next(iter(found), None))
        if (
            texts
            and not found
            and is_moment(_with_part(TimeLayout(index, tuple(parts)).column(table).first(), texts[0]))
        ):
            parts.append(each)
    if "/" in (cell := columns[index].first())[-20:]:
        zones.insert(0, zone_in(cell))
    when = TimeLayout(index, tuple(parts), tuple(spares), next(filter(None, zones), None))
    return _exact_beside(table, when, tuple(clocks[:1])) if others else when


def as_written(column: Column, report: Report | None = None) -> tuple[Times, Mask]:
    """(3, n) times, read as dmy, mdy and ymd and negative for none; and (n,) which of them lack an offset."""
    codes, numbers, texts = column.codes, column.numbers, column.texts
    is_local, is_number = codes == LOCAL_TIME, (codes == NUMBER) | (codes == COMMA_NUMBER)
    times = np.where(is_local | (codes == UTC_TIME), numbers, -1).astype(np.int64)
    if len(texts) > FIRST_TEXT:
        by_order, text_is_local = parse_moments(texts[FIRST_TEXT:])
        text_numbers = np.zeros(len(texts))
        for code in (FIRST_TEXT + np.flatnonzero(by_order.max(axis=0) < 0)).tolist():
            # A spreadsheet's 1.77E+12 has lost the digits that matter, so is left out.
            if (value := parse_value(text := texts[code])) and not value.unit and not ("E+" in text and len(text) < 14):
                text_numbers[code] = value.number("," if "," in text else ".")
        if text_numbers.any():
            is_number |= (text_numbers != 0)[codes]
            numbers = np.where(codes >= FIRST_TEXT, text_numbers[codes], numbers)
    if is_number.any():
        times[is_number], is_local[is_number] = _from_numbers(numbers[is_number], report or Report())
    if len(texts) == FIRST_TEXT:
        return np.broadcast_to(times, (3, len(times))), is_local
    is_text, which = (codes >= FIRST_TEXT) & ~is_number, np.maximum(codes - FIRST_TEXT, 0)
    return np.where(is_text, by_order.take(which, axis=1), times), np.where(is_text, text_is_local[which], is_local)


def most(answers: Iterable[bool]) -> bool:
    return sum(1 if answer else -1 for answer in answers) > 0


def is_dated(cell: str) -> bool:
    return not cell.isdigit() and is_moment(cell)


def is_epoch(cell: str) -> bool:
    whole = cell.partition(".")[0]
    return whole.isdecimal() and len(whole) in (10, 13) and 1.2e12 < (epoch_time(int(whole)) or 0) < 2.5e12


def _exact_beside(table: Table, when: TimeLayout, clocks: tuple[int, ...]) -> TimeLayout:
    """Of two columns that show the same moments, an exact one and a local one, the exact one is read."""
    exact, local = [], []
    for index, heading in enumerate(table.header[:40]):
        column = table.columns[index]
        if index == when.index or index in when.parts or (role_of(heading) and not has_role(heading, Role.TIME)):
            continue
        if (is_dated(cell := column.first()) or is_epoch(cell)) and index not in when.spares:
            exact.append((when, TimeLayout(index, zone="UTC" if zone_in(heading) == "UTC" else None)))
            local += [(TimeLayout(index, () if ":" in cell else clocks), when)] if has_role(heading, Role.TIME) else []
    for clock, utc in (*exact, *local):
        (clock_times, is_local), (times, needs_zone) = as_written(clock.column(table)), as_written(utc.column(table))
        rows = spread(np.flatnonzero(clock_times.max(axis=0) >= 0))
        is_pair = clock.zone != "UTC" and is_local[rows].all() and (utc.zone == "UTC" or not needs_zone[rows].any())
        if is_pair and rows and all(_offset(clock_times[:, row] - times[:, row]) is not None for row in rows):
            return replace(utc, local=clock)
    return when


def _offset(differences: Times) -> int | None:
    """The first of these that could be a zone's offset, give or take the seconds that a clock may lack."""
    offsets = (differences + _QUARTER_HOUR // 2) // _QUARTER_HOUR * _QUARTER_HOUR
    return next(iter(offsets[(abs(offsets) <= 14 * HOUR) & (abs(offsets - differences) < MINUTE)].tolist()), None)


def _with_part(text: str, part: str) -> str:
    """A date without its clock is unreadable, not midnight."""
    if text.endswith(("T00:00:00", " 00:00:00")) and is_clock(part):
        text = text[: -len("T00:00:00")]
    return f"{text} {part or '?'}"


def _has_clock(cells: list[str]) -> bool:
    return any(is_epoch(cell) or (":" in cell and "00:00:00" not in cell) for cell in cells)


def _from_numbers(numbers: Values, report: Report) -> tuple[Times, Mask]:
    times, is_local = np.full(len(numbers), -1), np.zeros(len(numbers), np.bool_)
    day_counts = (numbers > 36_000) & (numbers < 60_000)
    if day_counts.mean() > 0.9 and (numbers[day_counts] % 1).any():
        report.note("Times such as 46085.75 were read as a spreadsheet's count of days.")
        times[day_counts] = np.round((numbers[day_counts] - _SPREADSHEET_1970) * (DAY / SECOND)) * SECOND
        return times, day_counts
    for per_second, least, highest in EPOCH_UNITS:
        fits = (numbers >= least) & (numbers < highest)
        times[fits] = np.round(numbers[fits] * (1e6 / per_second)).astype(np.int64) // 1000
    for digits in (8, 12, 14):  # 20260304, 202603041805 and 20260304180500
        rows = np.flatnonzero((numbers >= 1990 * 10 ** (digits - 4)) & (numbers < 2100 * 10 ** (digits - 4)))
        if len(rows):
            stamps, which = np.unique(numbers[rows], return_inverse=True)
            texts = [f"{stamp:.0f}".ljust(14, "0") for stamp in stamps.tolist()]
            dated = parse_moments([f"{text[:8]}T{text[8:]}" for text in texts])[0][0][which]
            times[rows[dated >= 0]], is_local[rows[dated >= 0]] = dated[dated >= 0], True
    return times, is_local
