"""Texts as times. What depends on the rest of the file, the order of day and month, is left open."""

import calendar
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from occupancy.formats.table import factorized
from occupancy.formats.zones import EPOCH, MILLISECOND, abbreviations
from occupancy.readings import DAY, HOUR, MINUTE, Times

END_OF_TIME = 253_402_128_000_000  # 9999-12-30, so that any offset can still be applied
NO_OFFSET = UNREAD = -(1 << 58)  # a few of these can be added, and stay negative
# Seconds, and milli-, micro- and nanoseconds: their ranges between 1979 and 2286 do not overlap.
EPOCH_UNITS = [(per_second, 3e8 * per_second, 1e10 * per_second) for per_second in (1, 1e3, 1e6, 1e9)]
ISO_LOCAL = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?"
ISO_INSTANT = ISO_LOCAL + r"(?:Z|[-+]\d\d:\d\d)"

_INSTANTS = re.compile(rf"(?:{ISO_INSTANT}\n)++", re.ASCII)
_LONGEST = 80
# Milliseconds for each digit of `:MM:SS.fffffffff`.
_DIGIT_WORTH = np.array([0, 600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1, 0, 0, 0, 0, 0, 0], np.int32)
_BASIC_ISO = re.compile(r"^(\d{8}T\d\d)(\d\d)(\d\d)")
_CLOCK = r"([0-9]{1,2})(?:[:.h]([0-5][0-9])(?:[:.]([0-9]{2}(?:[.,][0-9]+)?))?|(?=\s*[ap]\.?\s?m))(.*?)"
_CLOCK_ALONE = re.compile(_CLOCK, re.IGNORECASE)
# Its groups are a date, the hour, minute and second, what follows them, and a year that comes last.
_MOMENT = re.compile(
    r"""["']?([0-9]{1,4}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{1,4}|[0-9]{8}|(?=[^:]*[^\W\d_]{3})[^:]+?)\.?"""
    rf"""(?:(?:[T_]|,?\s+(?:-\s+)?){_CLOCK}(\s(?:19|20)[0-9]{{2}})?)?["']?""",
    re.IGNORECASE,
)
_AFTER_CLOCK = re.compile(
    r"\s*(?:([ap])\.?\s?m\.?|uhr)?\s*?(z|utc|gmt)?\s*(?:([-+ ])(\d\d?)(?::?(\d\d))?)?"
    r"(?:\s*\[[\w/+-]+\]|\s*\([\w ]+\)|\s+[a-z]+/[\w/+-]+|\s+([a-z]{3,5}))?",
    re.IGNORECASE,
)
_WORDED_DATE = re.compile(
    r"(?:\w{2,13}\W+){0,2}?(?:(\d\d?|\d{4})(?:st|nd|rd|th|er|º)?\W*(?:de |d’|of )?([^\W\d_]{3,})"
    r"|([^\W\d_]{3,})\W+(\d\d?)[a-z]{0,2})\W+(?:del? )?(\d{1,4})(?:\W+[^\W\d_]{1,4}){0,2}\W*"
)
_LANGUAGES = "bg ca cs da de el es et fi fr hr hu it lt lv nb nl pl pt ro ru sk sl sv tr uk"


def parse_instant(text: str) -> int | None:
    """An ISO time with an offset, which means the same in any file."""
    if _INSTANTS.fullmatch(text + "\n"):
        with suppress(ValueError):
            at = (datetime.fromisoformat(text) - EPOCH.replace(tzinfo=UTC)) // MILLISECOND
            return at if 0 <= at < END_OF_TIME else None
    return None


def epoch_time(number: float) -> int | None:
    for per_second, least, most in EPOCH_UNITS:
        if least <= number < most:
            return round(number * (1e6 / per_second)) // 1000
    return None


def is_moment(text: str) -> bool:
    day, hour, _, _, rest, year = _parts(text)
    return bool(day) and max(_midnights((day, year))) > UNREAD and _hour((hour, rest))[0] > UNREAD


def is_clock(text: str) -> bool:
    match = _CLOCK_ALONE.fullmatch(text[:60])
    return match is not None and _hour((match[1], match[4]))[0] > UNREAD


def offset_in(text: str) -> int | None:
    _, hour, _, _, rest, _ = _parts(text)
    offset = _hour((hour, rest))[1]
    return None if offset == NO_OFFSET else offset


def parse_moments(texts: Sequence[str]) -> tuple[Times, np.ndarray]:
    """(3, n) times, read as dmy, mdy and ymd and negative for none; and (n,) which of them lack an offset."""
    if len(texts) <= 1000:
        return _parse_each(texts)
    examples, which, later = _by_hour(texts)
    times, lacks_offset = _parse_each([texts[row] for row in examples.tolist()])
    times = times.take(which, axis=1)
    return np.where(times < 0, -1, times + later), lacks_offset.take(which)


def _by_hour(texts: Sequence[str]) -> tuple[Times, Times, Times]:
    """Most often, many texts differ only in their minutes and seconds, and it is enough to parse one of them.

    Returns the rows of those examples; and for each text, which one it follows and how much later it is.
    """
    reach = len(_DIGIT_WORTH)
    width = min(max(map(len, texts)), _LONGEST + 1) + reach
    cells = np.array(texts, f"U{width}")
    chars = cells.view(np.int32)
    colons = (chars.reshape(-1, width)[:, :-reach] == ord(":")).argmax(axis=1)
    clocks, starts = sliding_window_view(chars, reach, writeable=True), colons + np.arange(0, len(chars), width)
    clock = np.ascontiguousarray(clocks[starts].T)
    digits = clock - ord("0")
    counts = (digits >= 0) & (digits <= 9)
    minutes, seconds = (
        (clock[at] == ord(":")) & counts[at + 1] & counts[at + 2] & (digits[at + 1] < 6) for at in (0, 3)
    )
    seconds &= minutes
    counts[:3], counts[3:6] = seconds | (minutes & (clock[3] == 0)), seconds  # before more text, it may be an offset's
    counts[6] = seconds & ((clock[6] == ord(".")) | (clock[6] == ord(",")))
    for at in range(7, reach):
        counts[at] &= counts[at - 1]
    counts[[0, 3, 6]] = False
    digits *= counts
    within, clocks[starts] = np.einsum("i,ij", _DIGIT_WORTH, digits), (clock - digits).T
    is_new = np.append(True, cells[1:] != cells[:-1])
    _, first, which = np.unique(cells[is_new], return_index=True, return_inverse=True)
    examples, which = np.flatnonzero(is_new)[first], which.take(np.cumsum(is_new) - 1)
    return examples, which, within - within.take(examples).take(which)


def _parse_each(texts: Sequence[str]) -> tuple[Times, np.ndarray]:
    if _INSTANTS.fullmatch("\n".join(texts) + "\n"):
        with suppress(ValueError):
            seconds = np.fromiter(map(datetime.timestamp, map(datetime.fromisoformat, texts)), np.float64, len(texts))
            return np.tile(np.round(seconds * 1e6).astype(np.int64) // 1000, (3, 1)), np.zeros(len(texts), np.bool_)
    days, hours, minutes, seconds_texts, rests, years = zip(*map(_parts, texts), strict=True)
    clock, offset = _each_once(_hour, list(zip(hours, rests, strict=True)))
    clock += _each_once(_sixtieths, minutes) * 60 + _each_once(_sixtieths, seconds_texts)
    is_local = offset == NO_OFFSET
    clock = np.where((clock < 0) | (clock > DAY), UNREAD, clock - np.where(is_local, 0, offset))
    return np.maximum(_each_once(_midnights, list(zip(days, years, strict=True))) + clock, -1), is_local


def _parts(text: str) -> tuple[str, ...]:
    match = len(text) <= _LONGEST and (_MOMENT.fullmatch(text) or _MOMENT.fullmatch(_BASIC_ISO.sub(r"\1:\2:\3", text)))
    return match.groups("") if match else ("",) * 6


def _each_once(parse: Callable[[Any], Any], parts: Sequence[Any]) -> Times:
    """A file has many times, but few different days, hours, minutes and seconds."""
    distinct, which = factorized(parts)
    return np.array(list(map(parse, distinct)), np.int64).T.take(which, axis=-1)


def _sixtieths(text: str) -> int:
    """Seconds, as milliseconds."""
    thousandths = int(text[:2] + text[3:6].ljust(3, "0"))
    return thousandths if thousandths < 61_000 else UNREAD // 60


@lru_cache(maxsize=1024)
def _hour(parts: tuple[str, str]) -> tuple[int, int]:
    """The start of the hour, and the offset."""
    hour, match = int(parts[0] or 0), _AFTER_CLOCK.fullmatch(parts[1])
    if match is None or hour > (12 if match[1] else 24):
        return UNREAD, NO_OFFSET
    half, utc, sign, hours, minutes, abbreviation = match.groups("")
    start = (hour % 12 + 12 * (half in "pP") if half else hour) * HOUR
    if hours:
        offset = int(hours) * HOUR + int(minutes or 0) * MINUTE
        return (start, -offset if sign == "-" else offset) if offset <= 14 * HOUR else (UNREAD, NO_OFFSET)
    if abbreviation:
        known = abbreviations().get(abbreviation.upper())
        return (start, known[0]) if known else (UNREAD, NO_OFFSET)
    return start, 0 if utc else NO_OFFSET


@lru_cache(maxsize=2048)
def _midnights(parts: tuple[str, str]) -> tuple[int, ...]:
    text = "".join(parts)
    if worded := _WORDED_DATE.fullmatch(text.lower()):
        day, year = sorted((worded[1] or worded[4], worded[5]), key=lambda number: len(number) == 4)
        return (_midnight(year, _month(worded[2] or worded[3]), day),) * 3
    numbers = [text[:4], text[4:6], text[6:]] if text.isdecimal() else re.split("[-/. ]+", text)
    if len(numbers) != 3 or not "".join(numbers).isdecimal():
        return (UNREAD,) * 3
    first, middle, last = numbers
    if len(first) == 4:
        return (_midnight(first, middle, last),) * 3
    year_first = _midnight(first.zfill(2), middle, last) if len(last) == 2 else UNREAD
    return _midnight(last, middle, first), _midnight(last, first, middle), year_first


def _midnight(year: str, month: str | int, day: str) -> int:
    with suppress(ValueError, OverflowError):
        century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
        if len(year) in (2, 4):
            return (date(century + int(year), int(month), int(day)) - EPOCH.date()).days * DAY
    return UNREAD


def _month(word: str) -> int:
    """0 for a word that is no month, or that is different months in different languages."""
    fitting = {number for number, name in enumerate(calendar.month_name) if name.lower().startswith(word)}
    fitting = fitting or _foreign_months().get(word, set())
    return min(fitting) if len(fitting) == 1 else 0


@cache
def _foreign_months() -> dict[str, set[int]]:
    from babel import Locale

    months = {"mrz": {3}}  # as Windows writes it
    for language in _LANGUAGES.split():
        for names in (form[width] for form in Locale(language).months.values() for width in ("wide", "abbreviated")):
            for number, name in names.items():
                months.setdefault(re.findall(r"\w+", name.lower())[-1], set()).add(number)
    return months
