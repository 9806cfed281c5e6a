"""Readings one by one, as a hub's JSON gives them."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import TypeAlias

from occupancy.formats.options import ReadOptions
from occupancy.formats.shapes import FEW, read_by_shape
from occupancy.formats.table import TableBuilder
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import Upload

Point: TypeAlias = tuple[object, object, object, object, object]
_HEADER = ("time", "sensor", "state", "unit", "device_class")
_BATCH = 1000


def read_points(points: Iterable[Point], format: str, options: ReadOptions) -> Upload:
    """A point is a time, sensor, value, unit and device class, each as it was sent. "" stands for none."""
    points = iter(points)
    first = list(islice(points, FEW + 1))
    if upload := read_by_shape(_HEADER, list(chain.from_iterable(first)), format, options, is_hub_export=True):
        return upload
    builder, points = TableBuilder(_HEADER), chain(first, points)
    while batch := list(islice(points, _BATCH)):
        builder.add_batch(batch)
    table = builder.build(format)
    table.is_hub_export = True
    return read_table(table, options)
