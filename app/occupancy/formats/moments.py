"""One cell as a time. What depends on the rest of the column, the order of day and month, is left open."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from occupancy.readings import DAY, HOUR, MINUTE, SECOND

ByOrder: TypeAlias = tuple[int | None, int | None, int | None]  # read as dmy, mdy and ymd

END_OF_TIME = 253_402_128_000_000  # 9999-12-30, so that any offset can still be applied
EPOCH = datetime(1970, 1, 1)  # noqa: DTZ001 - the origin of wall-clock times
_UTC_EPOCH = EPOCH.replace(tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
# Seconds, and milli-, micro- and nanoseconds: their ranges between 1979 and 2286 do not overlap.
EPOCH_UNITS = [(per_second, 3e8 * per_second, 1e10 * per_second) for per_second in (1, 1e3, 1e6, 1e9)]

_CLOCK = (
    r"(?P<hour>\d{1,2})(?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?=\s*[ap]))"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?|uhr)?"
    r"(?:\s*(?P<utc>z|utc|gmt)?\s*(?:(?P<sign>[-+ ])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?)"
    r"(?:\s*\[[\w/+-]+\]|\s*\([\w ]+\)|\s+(?P<zone>[a-z]{3,5}))?"
)
_CLOCK_ALONE = re.compile(_CLOCK, re.IGNORECASE | re.ASCII)
_DATE_AND_CLOCK = re.compile(r"(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d{8})\.?(?:(?:[Tt_ ]|, | - )(.+))?", re.ASCII)
_BASIC_ISO = re.compile(r"^(\d{8}T\d\d)(\d\d)(\d\d)", re.ASCII)
_WORDS_AND_CLOCK = re.compile(r"(.*?[A-Za-z]{3}.*?),?(?: at)?(?:[ T](\d\d?:\d\d.*?)( (?:19|20)\d\d)?)?", re.ASCII)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WORDED_DATE = re.compile(
    rf"(?:[a-z]{{3,9}}\.?,? )?(?:\d\d?[a-z]*[-/. ]*{_MONTH}|{_MONTH}[-/. ]+\d\d?[a-z]*)[-/., ]+\d{{2,4}}",
    re.IGNORECASE | re.ASCII,
)
ISO_LOCAL = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?"
ISO_OFFSET = r"(?:Z|[-+]\d\d:\d\d)"
_ISO = re.compile(f"{ISO_LOCAL}{ISO_OFFSET}?", re.ASCII)
# Only abbreviations that mean one offset everywhere. CST, IST and BST do not.
_ZONE_HOURS = {"utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3}
_ZONE_HOURS |= {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pdt": -7, "jst": 9, "aest": 10, "aedt": 11}


class Moment(NamedTuple):
    """Milliseconds since 1970: in UTC if the text gave an offset, and otherwise on the local clock."""

    by_order: ByOrder
    has_offset: bool


def parse_iso(text: str) -> tuple[int, bool] | None:
    """The quick way for the usual form: the time, and whether it has an offset."""
    if _ISO.fullmatch(text) is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    has_offset = moment.tzinfo is not None
    return (moment - (_UTC_EPOCH if has_offset else EPOCH)) // MILLISECOND, has_offset


def parse_instant(text: str) -> int | None:
    """An ISO time with an offset, which means the same in any file."""
    iso = parse_iso(text)
    return iso[0] if iso and iso[1] and 0 <= iso[0] < END_OF_TIME else None


def parse_moment(text: str) -> Moment | None:
    if len(text) > 80:
        return None
    plain = _BASIC_ISO.sub(r"\1:\2:\3", " ".join(text.strip("\"'").split()))
    if match := _DATE_AND_CLOCK.fullmatch(plain):
        days, clock = _numeric_date(match[1]), parse_clock(match[2] or "0:00")
    elif match := _WORDS_AND_CLOCK.fullmatch(plain):
        days, clock = _worded_date(match[1] + (match[3] or "")), parse_clock(match[2] or "0:00")
    else:
        return None
    if clock is None or days == (None, None, None):
        return None
    dmy, mdy, ymd = (None if day is None else day + clock[0] for day in days)
    return Moment((dmy, mdy, ymd), clock[1])


def parse_day(text: str) -> ByOrder:
    """The midnight of a date that is all digits."""
    match = _DATE_AND_CLOCK.fullmatch(text.removesuffix(","))
    return _numeric_date(match[1]) if match and not match[2] else (None, None, None)


@lru_cache(maxsize=2048)
def parse_clock(text: str) -> tuple[int, bool] | None:
    """Milliseconds after midnight, less any offset, and whether there was one."""
    match = _CLOCK_ALONE.fullmatch(text) if len(text) < 60 else None
    if match is None:
        return None
    hour, minute, second = int(match["hour"]), int(match["minute"] or 0), int(match["second"] or 0)
    if match["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    elapsed = hour * HOUR + minute * MINUTE + second * SECOND + int((match["fraction"] or "")[:3].ljust(3, "0"))
    if minute > 59 or second > 60 or elapsed > DAY:
        return None
    if match["hours"]:
        offset = int(match["hours"]) * HOUR + int(match["minutes"] or 0) * MINUTE
        return (elapsed + (offset if match["sign"] == "-" else -offset), True) if offset <= 14 * HOUR else None
    if match["zone"]:
        hours = _ZONE_HOURS.get(match["zone"].lower())
        return None if hours is None else (elapsed - hours * HOUR, True)
    return elapsed, bool(match["utc"])


def epoch_time(number: float) -> int | None:
    for per_second, least, most in EPOCH_UNITS:
        if least <= number < most:
            return round(number * (1e6 / per_second)) // 1000
    return None


@lru_cache(maxsize=2048)
def _numeric_date(text: str) -> ByOrder:
    parts = re.findall(r"\d+", text) if len(text) != 8 or not text.isdigit() else [text[:4], text[4:6], text[6:]]
    first, middle, last = map(int, parts)
    if len(parts[0]) == 4:
        day = _midnight(first, middle, last)
        return day, day, day
    if len(parts[2]) == 4:
        return _midnight(last, middle, first), _midnight(last, first, middle), None
    if len(parts[2]) != 2:
        return None, None, None
    year = last + (2000 if last < 70 else 1900)
    return _midnight(year, middle, first), _midnight(year, first, middle), _midnight(2000 + first, middle, last)


@lru_cache(maxsize=2048)
def _worded_date(text: str) -> ByOrder:
    if _WORDED_DATE.fullmatch(text):
        from dateutil import parser

        try:
            # A part that the text lacks comes from the default, so two defaults expose it.
            one, other = (parser.parse(text, default=EPOCH + timedelta(days), ignoretz=True) for days in (0, 397))
        except (ValueError, OverflowError):
            return None, None, None
        if one == other:
            day = _midnight(one.year, one.month, one.day)
            return day, day, day
    return None, None, None


def _midnight(year: int, month: int, day: int) -> int | None:
    try:
        return (date(year, month, day) - EPOCH.date()).days * DAY
    except ValueError:
        return None
