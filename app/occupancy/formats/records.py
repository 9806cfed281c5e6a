"""JSON objects as the rows of a table."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

from occupancy.formats.limits import MAX_COLUMNS, MAX_NESTING, check_limit, too_deep
from occupancy.formats.options import ReadOptions
from occupancy.formats.shapes import FEW, read_by_shape
from occupancy.formats.table import ColumnBuilder, TableBuilder
from occupancy.formats.table_reader import read_table
from occupancy.formats.upload import Report, Upload, quoted

Record: TypeAlias = dict[str, Any]
_BATCH = 1000
_WRAPPERS = ("readings", "values", "sensors", "data", "fields", "payload", "attributes")


def read_records(records: Sequence[Any], format: str, options: ReadOptions) -> Upload:
    if 0 < len(records) <= FEW and type(records[0]) is dict:
        header, cells = tuple(records[0]), list[object]()
        for record in records:
            if type(record) is not dict or tuple(record) != header:
                break
            cells += record.values()
        else:
            if upload := read_by_shape(header, cells, format, options):
                return upload
    return read_batches([records], format, options)


def read_batches(batches: Iterable[Sequence[Any]], format: str, options: ReadOptions) -> Upload:
    builder, report = TableBuilder(), Report()
    columns: dict[str, ColumnBuilder] = {}
    for records in batches:
        for first in range(0, len(records), _BATCH):
            batch = records[first : first + _BATCH]
            if set(map(type, batch)) != {dict}:
                batch = [_object(record, builder.rows + at + 1, report) for at, record in enumerate(batch)]
            by_key = _by_key(batch)
            if any(dict in types for _, types in by_key.values()):
                by_key = _by_key([_flattened(record) for record in batch])
            columns.update({key: builder.add_column(key) for key in by_key if key not in columns})
            start = builder.add_rows(len(batch))
            for key, (cells, types) in by_key.items():
                columns[key].put_cells(start, cells, types)
    table = builder.build(format)
    table.report = report
    return read_table(table, options)


def _by_key(records: Sequence[Record]) -> dict[str, tuple[list[Any], set[type]]]:
    """Each key's cells, and their types."""
    check_limit(len(records[0]), MAX_COLUMNS, "columns")
    columns = None
    if len(set(map(len, records))) == 1:
        with suppress(KeyError):
            columns = {key: list(map(itemgetter(key), records)) for key in records[0]}
    if columns is None:
        keys = dict.fromkeys(chain.from_iterable(records))
        check_limit(len(keys), MAX_COLUMNS, "columns")
        columns = {key: [record.get(key, "") for record in records] for key in keys}
    return {key: (cells, set(map(type, cells))) for key, cells in columns.items()}


def _object(record: object, row: int, report: Report) -> Record:
    if isinstance(record, dict):
        return record
    example = "a list" if isinstance(record, list) else quoted(str(record))
    report.skip("the row is not a JSON object", 1, f"row {row}: {example}")
    return {}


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
            inner = _flattened(cell, prefix if key in _WRAPPERS else f"{prefix}{key}_", depth + 1)
            flat = inner | flat if key == "attributes" else flat | inner
        check_limit(len(flat), MAX_COLUMNS, "columns")
    return flat
