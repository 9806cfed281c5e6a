"""A column of times, read as a whole: one order of day and month, and one time zone."""

from dataclasses import replace

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.formats.local_time import to_utc
from occupancy.formats.moments import END_OF_TIME, EPOCH_UNITS, parse_instant, parse_iso
from occupancy.formats.options import DATE_ORDERS, ReadOptions, time_zone
from occupancy.formats.table import (
    BLANK,
    COMMA_NUMBER,
    FIRST_TEXT,
    LOCAL_TIME,
    NUMBER,
    UTC_TIME,
    Codes,
    Column,
    Mask,
    Table,
    TableBuilder,
)
from occupancy.formats.time_texts import parse_times
from occupancy.formats.upload import NO_TIME, quoted
from occupancy.readings import DAY, HOUR, SECOND, Times, Values

_SPREADSHEET_1970 = 25_569  # spreadsheets count days from the end of 1899


def read_time(text: str, timezone: str | None = None) -> int:
    """One time, in any form that a table may use."""
    if (instant := parse_instant(text)) is not None:
        return instant
    builder = TableBuilder(["time"])
    builder.add_batch([[text]])
    advice = "Write it like 2026-03-04T18:05:00Z."
    try:
        at = int(read_times(builder.build(""), 0, ReadOptions(timezone=timezone), np.ones(1, np.bool_))[0])
    except AmbiguousDateError:
        raise InvalidInputError(
            f"{quoted(text)} does not show which is the day and which the month. {advice}"
        ) from None
    if at == NO_TIME:
        raise InvalidInputError(f"{quoted(text)} is not a valid time in {timezone or 'UTC'}. {advice}")
    return at


class AmbiguousDateError(InvalidInputError):
    """Nothing settles the order of day and month."""


def read_times(table: Table, index: int, options: ReadOptions, filled: Mask, sensors: Codes | None = None) -> Times:
    """UTC for each row. Rows that are `filled` but have no usable time are reported, and get NO_TIME."""
    codes = table.columns[index].codes
    times, is_local = _as_written(table, index, options)
    readable = (times >= 0) & (times < END_OF_TIME)
    if not readable.all():
        times[~readable] = NO_TIME
        is_local &= readable
        table.skip("the time cannot be read", ~readable & (codes != BLANK), index)
        if options.default_time is None:
            table.skip("the row has no time", filled & (codes == BLANK), index)
        else:
            times[filled & (codes == BLANK)] = options.default_time
    if is_local.any():
        if options.timezone:
            groups = None if sensors is None else sensors[is_local]
            times[is_local] = to_utc(times[is_local], groups, time_zone(options.timezone), table.report)
            table.skip(f"the clocks skip this time in {options.timezone}", is_local & (times == NO_TIME), index)
        else:
            table.report.note("Times without an offset were read as UTC. If they are local, give timezone.")
    if options.latest is not None:
        future = times > options.latest
        table.skip("the time is in the future; check the sender's clock and timezone", future, index)
        times[future] = NO_TIME
    return times


def join_date_and_clock(dates: Column, clocks: Column) -> Column:
    dates, clocks = dates.as_text(), clocks.as_text()
    days = [text.removesuffix(" 00:00:00").removesuffix("T00:00:00") for text in dates.texts]
    # A date without its clock is unreadable, not midnight.
    return replace(dates, texts=days).joined(replace(clocks, texts=[text or "?" for text in clocks.texts]))


def _as_written(table: Table, index: int, options: ReadOptions) -> tuple[Times, Mask]:
    """The times before any time zone is applied, and which of them need one."""
    column = table.columns[index]
    codes = column.codes
    is_local = codes == LOCAL_TIME
    times = np.where(is_local | (codes == UTC_TIME), column.numbers, -1).astype(np.int64)
    is_number, numbers = (codes == NUMBER) | (codes == COMMA_NUMBER), column.numbers
    if len(column.texts) > FIRST_TEXT:
        by_order, text_is_local, text_numbers = parse_times(column.texts)
        is_text = codes >= FIRST_TEXT
        times = np.where(is_text, by_order[_date_order(table, index, by_order, options)][codes], times)
        is_local |= text_is_local[codes]
        if text_numbers.any():
            is_number |= (text_numbers != 0)[codes]
            numbers = np.where(is_text, text_numbers[codes], numbers)
    if is_number.any():
        times[is_number], is_local[is_number] = _from_numbers(numbers[is_number], table)
    return times, is_local


def _date_order(table: Table, index: int, by_order: Times, options: ReadOptions) -> int:
    if options.date_order:
        return DATE_ORDERS.index(options.date_order)
    column = table.columns[index]
    open_codes = np.flatnonzero((by_order != by_order[0]).any(axis=0))
    if not len(open_codes):
        return 0
    example, times = column.texts[open_codes[0]], by_order[:, open_codes]
    orders = [0, 1, 2] if "-" in example[:3] else [0, 1]  # only with dashes is a short year ever put first
    fits = times >= 0
    # An order is out if another reads many more dates. A stray date in the other order is one bad cell.
    alive = [a for a in orders if not any((fits[b] & ~fits[a]).sum() > 10 * (fits[a] & ~fits[b]).sum() for b in orders)]
    if all((times[order] == times[alive[0]]).all() for order in alive):
        return alive[0]
    if all((fits[order] == fits[alive[0]]).all() for order in alive):
        gaps = {order: int(np.diff(np.sort(times[order][fits[order]])).max(initial=0)) for order in alive}
        best, second = sorted(alive, key=gaps.__getitem__)[:2]
        if gaps[best] < 20 * HOUR and gaps[second] > 26 * DAY:
            table.report.note(f"Dates were read as {DATE_ORDERS[best]}: only then does one day follow another.")
            return best
        if "." in example[:3] and 0 in alive:
            table.report.note("Dates with dots were read as day.month.year. If that is wrong, give date_order.")
            return 0
    where = table.describe(int((column.codes == open_codes[0]).argmax()), index)
    raise AmbiguousDateError(
        f"The dates do not show which is the day and which the month ({where}). Say which date order the file uses.",
        "date_order",
        tuple(DATE_ORDERS[order] for order in alive),
    )


def _from_numbers(numbers: Values, table: Table) -> tuple[Times, Mask]:
    times, is_local = np.full(len(numbers), -1), np.zeros(len(numbers), np.bool_)
    day_counts = (numbers > 36_000) & (numbers < 60_000)
    if day_counts.mean() > 0.9 and (numbers[day_counts] % 1).any():
        table.report.note("Times such as 46085.75 were read as a spreadsheet's count of days.")
        times[day_counts] = np.round((numbers[day_counts] - _SPREADSHEET_1970) * (DAY / SECOND)) * SECOND
        return times, day_counts
    for per_second, least, most in EPOCH_UNITS:
        rows = (numbers >= least) & (numbers < most)
        times[rows] = np.round(numbers[rows] * (1e6 / per_second)).astype(np.int64) // 1000
    for digits in (8, 12, 14):  # 20260304, 202603041805 and 20260304180500
        for row in np.flatnonzero((numbers >= 1990 * 10 ** (digits - 4)) & (numbers < 2100 * 10 ** (digits - 4))):
            text = f"{numbers[row]:.0f}".ljust(14, "0")
            if iso := parse_iso(f"{text[:4]}-{text[4:6]}-{text[6:8]}T{text[8:10]}:{text[10:12]}:{text[12:]}"):
                times[row], is_local[row] = iso[0], True
    return times, is_local
