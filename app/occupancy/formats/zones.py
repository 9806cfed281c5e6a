"""Time zones: those that a file names or implies, and wall-clock times across both changes of daylight saving."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from occupancy.errors import InvalidInputError
from occupancy.readings import DAY, HOUR, MINUTE, Times

EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001 - the origin of wall-clock times
MILLISECOND = timedelta(milliseconds=1)
_NAME = re.compile(r"\b[A-Z][A-Za-z]+(?:/[A-Z][\w+-]+){1,2}", re.ASCII)
_FROM_UTC = re.compile(r"(?<![a-z])(?:utc|gmt)(?![a-z]) ?(?:([-+])(\d\d?):?(\d\d)?)?", re.IGNORECASE | re.ASCII)


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        message = f"The timezone {name[:60]!r} is unknown. Use a name such as Europe/Berlin."
        raise InvalidInputError(message, "timezone") from None


def zone_in(text: str) -> str | None:
    """The zone in a text such as `Time (Europe/Berlin)`, `Time (UTC)` or `Date Time, GMT-05:00`."""
    for name in _NAME.findall(text[:200]):
        with suppress(InvalidInputError):
            return time_zone(name).key
    if match := _FROM_UTC.search(text[:200]):
        sign, hours, minutes = match.groups("0")
        offset = int(hours) * HOUR + int(minutes) * MINUTE
        return zone_with({1_750_000_000_000: -offset if sign == "-" else offset}, fixed=True) if offset else "UTC"
    return None


def abbreviated_zone(heading: str) -> str | None:
    """A zone that uses the abbreviation in a heading such as `Time (CET)`."""
    match = re.search(r"[(\[]([A-Z]{3,4})[)\]]", heading)
    return abbreviations()[match[1]][1] if match and match[1] in abbreviations() else None


def zone_with(offsets: Mapping[int, int], fixed: bool = False) -> str | None:
    """A zone with these offsets at these times. Where they never change, it has no daylight saving, if one fits."""
    hours, rest = divmod(next(iter(offsets.values())), HOUR)
    if len(set(offsets.values())) == 1 and not rest and -12 <= hours <= 14:
        return f"Etc/GMT{-hours:+d}"  # these are named with the opposite sign
    moments = {datetime.fromtimestamp(at // 1000, UTC): offset * MILLISECOND for at, offset in offsets.items()}
    for zone in _usual_zones():
        fits = all(at.astimezone(zone).utcoffset() == offset for at, offset in moments.items())
        if fits and not (fixed and len(_seasons(zone)) > 1):
            return zone.key
    return None


@cache
def abbreviations() -> dict[str, tuple[int, str]]:
    """The offset and a zone of each that means one offset everywhere. CST and IST do not."""
    found: dict[str, dict[int, str]] = {}
    for zone in sorted(_usual_zones(), key=lambda zone: -len(_seasons(zone))):
        for name, offset in _seasons(zone).items():
            found.setdefault(name, {}).setdefault(offset, zone.key)
    plain = {name: next(iter(zones.items())) for name, zones in found.items() if len(zones) == 1}
    return plain | {"MEZ": plain["CET"], "MESZ": plain["CEST"]}


def offsets_at(local: Times, zone: ZoneInfo) -> tuple[Times, Times]:
    """Each wall-clock time's offset on its first and its second pass. The first is the smaller if it is skipped."""
    first, last = _offsets(local, DAY, zone, fold=0), _offsets(local + DAY, DAY, zone, fold=1)
    if (changing := first != last).any():
        first[changing], last[changing] = (_offsets(local[changing], MINUTE, zone, fold) for fold in (0, 1))
    return first, last


def _offsets(local: Times, step: int, zone: ZoneInfo, fold: int) -> Times:
    """Asks the zone once for each day or minute."""
    steps = local // step
    runs = np.flatnonzero(np.diff(steps, prepend=-1))
    distinct, which = np.unique(steps[runs], return_inverse=True)
    moments = ((EPOCH + at * step * MILLISECOND).replace(fold=fold) for at in distinct.tolist())
    offsets = np.array([(zone.utcoffset(moment) or timedelta()) // MILLISECOND for moment in moments], np.int64)
    return np.repeat(offsets[which], np.diff(runs, append=len(local)))


def _usual_zones() -> Iterator[ZoneInfo]:
    """One large city for each set of rules."""
    from babel.core import get_global

    for name in (*get_global("windows_zone_mapping").values(), "Europe/Lisbon"):
        with suppress(InvalidInputError):
            yield time_zone(name)


def _seasons(zone: ZoneInfo) -> dict[str, int]:
    days = (datetime(datetime.now(UTC).year, month, 1, tzinfo=zone) for month in (1, 7))
    return {str(day.tzname()): (day.utcoffset() or timedelta()) // MILLISECOND for day in days}
