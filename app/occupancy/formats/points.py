"""Readings one by one, as a hub's JSON gives them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeAlias

import numpy as np

from occupancy.formats.headings import name_and_unit, plain_word
from occupancy.formats.moments import epoch_time, parse_instant
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import Column, Table, peeked
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import Upload
from occupancy.formats.values import parse_value
from occupancy.readings import Readings, Series
from occupancy.readings.units import unit_name

Point: TypeAlias = tuple[object, object, object, object, object]
FEW = 64
_HEADER = ["time", "sensor", "state", "unit", "device_class"]
_PIECE_ROWS = 20_000


def read_points(points: Iterable[Point] | Callable[[], Iterable[Point]], format: str, options: ReadOptions) -> Upload:
    """A point is a time, sensor, value, unit and device class, each as it was sent. "" stands for none.

    Many points are best given by a function that goes through them, which may be called more than once.
    """
    first, again = peeked(points if callable(points) else list(points).__iter__, FEW + 1)

    def pieces() -> Iterator[Table]:
        remaining, first_row = again(), 1
        # One flat list, since so many tuples would keep the garbage collector busy.
        while cells := list(chain.from_iterable(islice(remaining, _PIECE_ROWS))):
            columns = [Column.of(cells[index :: len(_HEADER)]) for index in range(len(_HEADER))]
            yield Table(format, _HEADER, columns, first_row, is_hub_export=True)
            first_row += len(cells) // len(_HEADER)

    return read_live(first, format, options, len(first), 1) or read_table(pieces, options, format)


def read_live(points: Sequence[Point], format: str, options: ReadOptions, rows: int, moments: int) -> Upload | None:
    """A live message: a few plain readings of one moment. Anything else is None, and is left to the table reader."""
    if not 0 < len(points) <= FEW or any(point[0] != points[0][0] for point in points):
        return None
    when, readings = points[0][0], Readings()
    if when == "":
        at = options.default_time
    else:
        at = parse_instant(when) if type(when) is str else epoch_time(when) if type(when) in (int, float) else None  # type: ignore[arg-type]
        if type(when) is str and not when.endswith(("Z", "+00:00")) and options.default_time is None:
            return None  # its offset tells of the home's time zone
    if at is None or (options.latest is not None and at > options.latest):
        return None
    for _, sensor, cell, unit, device_class in points:
        value = _plain_value(cell)
        unit, device_class = "" if unit is None else unit, "" if device_class is None else device_class
        if value is None or type(sensor) is not str or type(unit) is not str or type(device_class) is not str:
            return None
        name, named_unit = name_and_unit(sensor)
        if not name or name == "null" or name in readings:
            return None
        unit = value[1] or unit_name(plain_word(unit.strip())) or named_unit
        device_class = plain_word(device_class.strip()).lower() or None
        readings[name] = Series(np.array([at]), np.array([value[0]]), ((at, unit),) if unit else (), device_class)
    return Upload(format, readings, row_times=np.array([at] * moments), rows=rows)


def _plain_value(cell: object) -> tuple[float, str | None] | None:
    if isinstance(cell, int | float):
        return (float(cell), None) if abs(cell) < 1e300 else None
    value = parse_value("null" if cell is None else cell) if cell is None or type(cell) is str else None
    return (value.number("."), value.unit) if value and not value.is_ambiguous else None
