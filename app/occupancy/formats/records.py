"""JSON objects as the rows of a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

from occupancy.formats.headings import Role, has_role, role_of
from occupancy.formats.layout import layout_of
from occupancy.formats.limits import MAX_COLUMNS, MAX_NESTING, check_limit, too_deep
from occupancy.formats.moments import parse_instant
from occupancy.formats.options import ReadOptions
from occupancy.formats.points import FEW, Point, read_live
from occupancy.formats.table import NESTED, PIECE_CELLS, Column, Table
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import Upload, quoted
from occupancy.readings import HOUR, MINUTE

Record: TypeAlias = dict[str, Any]
Batches: TypeAlias = Callable[[], Iterable[Sequence[Any]]]  # each call starts at the top of the file again
_WRAPPERS = ("readings", "values", "sensors", "data", "fields", "payload", "attributes")


def read_records(records: Sequence[Any], format: str, options: ReadOptions, zone: str | None = None) -> Upload:
    if len(records) == 1 and type(records[0]) is dict and _is_tasmota_now(records[0].get("Time"), options):
        records = [{key: cell for key, cell in records[0].items() if key != "Time"}]
    upload = None
    if 0 < len(records) <= FEW and zone is None and all(type(record) is dict for record in records):
        upload = read_live(_live_points(records), format, options, len(records), len(records))
    return upload or read_batches(lambda: [records], format, options, zone)


def read_batches(batches: Batches, format: str, options: ReadOptions, zone: str | None = None) -> Upload:
    def pieces() -> Iterator[Table]:
        keys, first_row = dict[str, None](), 1
        for batch in batches():
            table = Table(format, [], [], first_row, zone=zone)
            records = batch if set(map(type, batch)) == {dict} else _objects(batch, table)
            done = 0
            while done < len(records):
                part = records[done : done + PIECE_CELLS // (max(len(keys), len(records[done])) + 3) + 1]
                for columns in _columns(part, keys):
                    table.header, table.columns = list(keys), columns
                    yield table
                    table = Table(format, [], [], first_row := first_row + len(table), zone=zone)
                done += len(part)

    return read_table(pieces, options, format)


def _is_tasmota_now(time: object, options: ReadOptions) -> bool:
    """Tasmota sends its own clock's time, without an offset. One that is now in some zone was sent just now."""
    local = parse_instant(time + "Z") if type(time) is str else None
    if local is None or options.default_time is None:
        return False
    ahead = local - options.default_time
    return abs(ahead) <= 14 * HOUR + 2 * MINUTE and (ahead + 2 * MINUTE) % (15 * MINUTE) <= 4 * MINUTE


def _live_points(records: Sequence[Record]) -> list[Point]:
    """Empty unless all have the same keys, and each key's meaning is plain."""
    header = tuple(records[0])
    plan = _live_plan(header) if len(header) <= FEW and sum(map(len, header)) < 4096 else None
    if plan is None or any(tuple(record) != header for record in records[1:]):
        return []
    time, sensor, value, unit, device_class = plan
    if value is not None:
        return [(x.get(time, ""), x[sensor], x[value], x.get(unit, ""), x.get(device_class, "")) for x in records]
    points: list[Point] = [(x.get(time, ""), key, x[key], "", "") for x in records for key in header if key != time]
    # A number so large may be a time under some other name.
    return [] if any(str(point[2])[:10].isdecimal() and len(str(point[2])) >= 10 for point in points) else points


@lru_cache(maxsize=256)
def _live_plan(header: tuple[str, ...]) -> tuple[Any, ...] | None:
    """The keys of the time, sensor, value, unit and device class. A wide record has only the first."""
    layout = layout_of(header)
    roles = [*(layout.times or [None]), *(layout.names or [None]), layout.value, layout.unit, layout.device_class]
    plan = tuple(None if index is None else header[index] for index in roles)
    rest = [key for key in header if key not in plan]
    if len(plan) != 5 or "/" in str(plan[0]):
        return None
    if plan[1] and plan[2]:
        return plan if has_role(plan[1], Role.SENSOR) and not rest else None
    is_plain = not any(plan[1:]) and not any(role_of(key) or key.endswith("value") for key in rest)
    return plan if is_plain and not {"occupied", "year"} & {key.strip().lower() for key in rest} else None


def _columns(records: Sequence[Record], keys: dict[str, None]) -> Iterator[list[Column]]:
    """Piece by piece. `keys` grows by any that are new."""
    check_limit(len(alike := keys | dict.fromkeys(records[0])), MAX_COLUMNS, "columns")
    if set(map(len, records)) == {len(alike)}:
        with suppress(KeyError):
            columns = [Column.of(list(map(itemgetter(key), records))) for key in alike]
            if not any(NESTED in column.texts for column in columns):
                keys |= alike
                yield columns
                return
    records = list(map(_flattened, records))
    keys |= dict.fromkeys(chain.from_iterable(records))
    check_limit(len(keys), MAX_COLUMNS, "columns")
    for start in range(0, len(records), step := PIECE_CELLS // (len(keys) + 3)):
        cells_of: dict[str, dict[int, Any]] = {key: {} for key in keys}
        for row, record in enumerate(part := records[start : start + step]):
            for key, cell in record.items():
                cells_of[key][row] = cell
        yield [Column.of(list(cells.values())).placed(list(cells), len(part)) for cells in cells_of.values()]


def _objects(batch: Sequence[Any], table: Table) -> list[Record]:
    """What is no object is reported, and stands as an empty one so that later rows keep their numbers."""
    if odd := [row for row, record in enumerate(batch) if type(record) is not dict]:
        first = batch[odd[0]]
        reason = "the line is not valid JSON" if type(first) is bytes else "the row is not a JSON object"
        example = (
            "a list"
            if type(first) is list
            else quoted(first.decode(errors="replace") if type(first) is bytes else str(first))
        )
        table.report.skip(reason, len(odd), f"row {table.first_row + odd[0]}: {example}")
    return [record if type(record) is dict else {} for record in batch]


def _flattened(record: Record, prefix: str = "", depth: int = 1) -> Record:
    """`{"hall": {"co2": 612}}` is the sensor `hall_co2`, and `{"co2": {"value": 612, "unit": "ppm"}}` is `co2`."""
    if depth > MAX_NESTING:
        raise too_deep()
    flat: Record = {}
    for key, cell in record.items():
        if not isinstance(cell, dict):
            flat[prefix + key] = cell
        elif "value" in cell and cell.keys() <= {"value", "unit"}:
            flat[prefix + key + (f" ({cell['unit']})" if isinstance(cell.get("unit"), str) else "")] = cell["value"]
        else:
            inner = _flattened(cell, prefix if key in _WRAPPERS else f"{prefix}{key}_"[:600], depth + 1)
            flat = inner | flat if key == "attributes" else flat | inner
        check_limit(len(flat), MAX_COLUMNS, "columns")
    return flat
