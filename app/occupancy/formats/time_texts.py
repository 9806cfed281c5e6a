"""Many texts as times. The usual forms are read in bulk, and only the rest one by one."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import numpy as np

from occupancy.formats.moments import ISO_LOCAL, ISO_OFFSET, parse_clock, parse_day, parse_iso, parse_moment
from occupancy.formats.table import FIRST_TEXT, Mask
from occupancy.formats.values import parse_value
from occupancy.readings import Times, Values

_BATCH = 2000
_FEW = 16
_ALL_WITH_OFFSET = re.compile(f"(?:{ISO_LOCAL}{ISO_OFFSET}\n)++", re.ASCII)
_UNREAD = -(1 << 60)


class TimeTexts(NamedTuple):
    """by_order: (3, n), each text's time as dmy, mdy and ymd, negative for none. numbers: 0 unless it is a number."""

    by_order: Times
    is_local: Mask
    numbers: Values


def parse_times(texts: list[str]) -> TimeTexts:
    parsed = TimeTexts(np.full((3, len(texts)), -1), np.zeros(len(texts), np.bool_), np.zeros(len(texts)))
    clocks: dict[str, tuple[int, ...]] = {}
    for start in range(FIRST_TEXT, len(texts), _BATCH):
        batch, rows = texts[start : start + _BATCH], slice(start, start + _BATCH)
        if len(batch) > _FEW and (times := _with_offsets(batch)) is not None:
            parsed.by_order[:, rows] = times
            continue
        if len(batch) > _FEW and " " in batch[0]:
            days, _, clock_texts = zip(*[text.partition(" ") for text in batch], strict=True)
            clock = _each_once(clock_texts, _clock, clocks)
            parsed.by_order[:, rows] = _each_once(days, _day, {}) + clock[0]
            parsed.is_local[rows] = clock[1] == 0
        for code in (start + np.flatnonzero((parsed.by_order[:, rows] < 0).all(axis=0))).tolist():
            _parse_one(texts[code], code, parsed)
    return parsed._replace(by_order=np.maximum(parsed.by_order, -1))


def _with_offsets(texts: list[str]) -> Times | None:
    if not _ALL_WITH_OFFSET.fullmatch("\n".join(texts) + "\n"):
        return None
    try:
        seconds = np.fromiter(map(datetime.timestamp, map(datetime.fromisoformat, texts)), np.float64, len(texts))
    except ValueError:
        return None
    return np.round(seconds * 1e6).astype(np.int64) // 1000


def _each_once(
    texts: tuple[str, ...], parse: Callable[[str], tuple[int, ...]], known: dict[str, tuple[int, ...]]
) -> Times:
    """One row for each part of `parse`'s answer, and one column for each text."""
    position = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    if len(known) > 100_000:
        known.clear()
    known.update({text: parse(text) for text in position if text not in known})
    distinct = np.array(list(map(known.__getitem__, position)), np.int64)
    return distinct.T.take(np.fromiter(map(position.__getitem__, texts), np.intp, len(texts)), axis=1)


def _day(text: str) -> tuple[int, ...]:
    return tuple(_UNREAD if day is None else day for day in parse_day(text))


def _clock(text: str) -> tuple[int, ...]:
    return parse_clock(text) or (_UNREAD, 0)


def _parse_one(text: str, code: int, parsed: TimeTexts) -> None:
    if iso := parse_iso(text):
        parsed.by_order[:, code], parsed.is_local[code] = iso[0], not iso[1]
    elif not text.isdigit() and (moment := parse_moment(text)):
        parsed.by_order[:, code] = [-1 if at is None else at for at in moment.by_order]
        parsed.is_local[code] = not moment.has_offset
    elif (value := parse_value(text)) and not value.unit and not ("E+" in text and len(text) < 14):
        # A spreadsheet's 1.77E+12 has lost the digits that matter, so is left out.
        parsed.numbers[code] = value.number("," if "," in text else ".")
