"""Live updates repeat a few shapes with other numbers in them, so the table reader's answer to each is remembered.

Nothing is decided here. The reader is given the shape with markers for its numbers and its time, and where the
markers come out is where the real ones go.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from occupancy.errors import OccupancyError
from occupancy.formats.layout import layout_of
from occupancy.formats.moments import epoch_time, parse_instant
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import TableBuilder
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import Upload
from occupancy.formats.values import parse_value
from occupancy.readings import Series

FEW = 64
_MAX_CELLS, _MAX_TEXT = 5 * FEW, 100
_MARKED_TIME, _MARKED_DEFAULT_TIME, _FIRST_MARKER = 1_500_000_000_000, 1_600_000_000_000, 987_654_321


class _Reading(NamedTuple):
    """place: which of the update's numbers is the value. None if the shape itself gives it, as `on` does."""

    name: str
    place: int | None
    value: float
    unit: str | None
    device_class: str | None


def read_by_shape(
    header: tuple[str, ...], cells: Sequence[object], format: str, options: ReadOptions, is_hub_export: bool = False
) -> Upload | None:
    """`cells` run row by row. None unless they are one moment's readings, with nothing to report."""
    if not 0 < len(cells) <= _MAX_CELLS or max(map(len, header)) > _MAX_TEXT:
        return None
    time_columns, width = layout_of(header).times, len(header)
    shape, numbers, at = list(cells), list[float](), None
    for index, cell in enumerate(cells):
        if index % width in time_columns and cell != "":
            time = _plain_time(cell)
            if time is None or at not in (None, time) or (options.latest is not None and time > options.latest):
                return None
            shape[index], at = _MARKED_TIME, time
        elif plain := _plain_number(cell):
            marker = _FIRST_MARKER + len(numbers)
            shape[index] = f"{marker} {plain[1]}" if plain[1] else marker
            numbers.append(plain[0])
        elif not _is_word(cell):
            return None
    at = options.default_time if at is None else at
    if at is None:
        return None
    answer = _answer(header, tuple(shape), len(numbers), is_hub_export, options.sensor, options.decimal)
    if answer is None:
        return None
    plan, rows, row_count = answer
    readings = {
        name: Series(
            np.array([at]), np.array([value if place is None else numbers[place]]), ((at, unit),) if unit else (), kind
        )
        for name, place, value, unit, kind in plan
    }
    return Upload(format, readings, row_times=np.array([at] * row_count), rows=rows)


def _plain_time(cell: object) -> int | None:
    if type(cell) is str:
        return parse_instant(cell)
    return epoch_time(cell) if type(cell) is int or type(cell) is float else None


def _is_word(cell: object) -> bool:
    """What 1,234 means depends on the numbers beside it, so a text with a comma is no part of a shape."""
    return cell is None or type(cell) is bool or (type(cell) is str and len(cell) <= _MAX_TEXT and "," not in cell)


def _plain_number(cell: object) -> tuple[float, str | None] | None:
    """The number and its unit. A larger number could be taken for a time."""
    unit = None
    if type(cell) is str and cell.lstrip("-")[:1].isdigit() and (value := parse_value(cell)) and "," not in cell:
        cell, unit = None if value.is_ambiguous else value.with_point, value.unit
    return (float(cell), unit) if (type(cell) is float or type(cell) is int) and abs(cell) < 1e9 else None


@lru_cache(maxsize=512)
def _answer(
    header: tuple[str, ...],
    shape: tuple[object, ...],
    count: int,
    is_hub_export: bool,
    sensor: str | None,
    decimal: str | None,
) -> tuple[list[_Reading], int, int] | None:
    """The readings, the number of rows, and the number of row times."""
    try:
        builder = TableBuilder(header)
        builder.add_batch([shape[start : start + len(header)] for start in range(0, len(shape), len(header))])
        table = builder.build("")
        table.is_hub_export = is_hub_export
        upload = read_table(table, ReadOptions(sensor=sensor, decimal=decimal, default_time=_MARKED_DEFAULT_TIME))
    except OccupancyError:
        return None
    at = _MARKED_TIME if _MARKED_TIME in shape else _MARKED_DEFAULT_TIME
    if upload.skipped or upload.notes or not upload.readings or (upload.row_times != at).any():
        return None
    markers = range(_FIRST_MARKER, _FIRST_MARKER + count)
    plan = []
    for name, series in upload.readings.items():
        value = float(series.values[0])
        place = markers.index(int(value)) if value in markers else None
        plan.append(_Reading(name, place, value, series.unit, series.device_class))
    # A marker that came out as no value, or as two, was a name or the like.
    if sorted(each.place for each in plan if each.place is not None) != list(range(count)):
        return None
    return plan, upload.rows, len(upload.row_times)
