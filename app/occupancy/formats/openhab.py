"""openHAB's persistence JSON, for one item or a list of them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise
from typing import Any

from occupancy.formats.options import ReadOptions
from occupancy.formats.points import Point, read_points
from occupancy.formats.upload import Upload


def read_document(document: Any, options: ReadOptions) -> Upload | None:
    """None unless the JSON has openHAB's shape."""
    items = document if isinstance(document, list) else [document]
    if not items or not all(map(is_item, items)):
        return None
    return read_points(lambda: (point for item in items for point in _points(item, item["data"])), "openhab", options)


def read_item(item: dict[str, Any], data: Callable[[], Iterable[Any]], options: ReadOptions) -> Upload:
    """One whose data is too long to hold at once."""
    return read_points(lambda: _points(item, data()), "openhab", options)


def is_item(item: object) -> bool:
    if not (isinstance(item, dict) and "name" in item and isinstance(item.get("data"), list)):
        return False
    return "datapoints" in item or all(isinstance(point, dict) and "state" in point for point in item["data"][:1])


def _points(item: dict[str, Any], data: Iterable[Any]) -> Iterator[Point]:
    rows = (row if isinstance(row, dict) else {} for row in data)
    for row, following in pairwise(chain(rows, [dict[str, Any]()])):
        at = row.get("time", "none")
        # For its charts, openHAB repeats a switch's old state at the time of each change.
        if at != following.get("time"):
            yield at, item["name"], row.get("state", "no state"), item.get("unit", ""), ""
