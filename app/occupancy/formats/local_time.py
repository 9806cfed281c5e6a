"""Wall-clock times to UTC, across both changes of daylight saving."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from occupancy.formats.moments import EPOCH, MILLISECOND
from occupancy.formats.upload import NO_TIME, Report
from occupancy.readings import DAY, MINUTE, Times


def to_utc(local: Times, sensors: NDArray[np.int32] | None, zone: ZoneInfo, report: Report) -> Times:
    """`local` is in the file's order, which tells the two passes of a repeated hour apart, sensor by sensor.

    A time that the clocks jumped over becomes NO_TIME.
    """
    days, day_of = _distinct(local // DAY)
    at_start, at_end = _offsets(days * DAY, zone, fold=0), _offsets((days + 1) * DAY, zone, fold=1)
    utc: Times = local - at_start[day_of]
    changing = np.flatnonzero((at_start != at_end)[day_of])
    if not len(changing):
        return utc
    minutes, minute_of = _distinct(local[changing] // MINUTE)
    first, second = (_offsets(minutes * MINUTE, zone, fold)[minute_of] for fold in (0, 1))
    utc[changing] = np.where(first < second, NO_TIME, local[changing] - first)

    repeated, shift = changing[first > second], (first - second)[first > second]
    group = day_of[repeated] + (0 if sensors is None else sensors[repeated].astype(np.int64) * len(days))
    order = np.argsort(group, kind="stable")
    steps = np.diff(local)
    newest_first = bool((steps < 0).sum() > (steps > 0).sum())
    for members in np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(order) else ():
        oldest_first = members[::-1] if newest_first else members
        later = oldest_first[_is_second_pass(local[repeated[oldest_first]], report)]
        utc[repeated[later]] += shift[later]
    return utc


def _is_second_pass(local: Times, report: Report) -> NDArray[np.bool_]:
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


def _distinct(numbers: Times) -> tuple[Times, NDArray[np.intp]]:
    """Like `np.unique`, but sorts only one number of each run."""
    starts = np.flatnonzero(np.append(True, numbers[1:] != numbers[:-1]))
    distinct, of_run = np.unique(numbers[starts], return_inverse=True)
    return distinct, np.repeat(of_run, np.diff(starts, append=len(numbers)))


def _offsets(local: Times, zone: ZoneInfo, fold: int) -> Times:
    moments = ((EPOCH + at * MILLISECOND).replace(fold=fold) for at in local.tolist())
    return np.array([(zone.utcoffset(moment) or timedelta()) // MILLISECOND for moment in moments], np.int64)
