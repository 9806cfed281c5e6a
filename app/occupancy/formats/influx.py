"""InfluxDB's CSV: annotated or not, and with any number of tables."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import islice

import numpy as np

from occupancy.formats.delimited import read_delimited
from occupancy.formats.limits import MAX_SENSORS, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import BLANK, FIRST_TEXT, Column, Table
from occupancy.formats.values import known_unit, parse_value

_HEADER = re.compile(
    rb'^(?:(?:"")?,)?(?:"?result"?,"?table"?,(?=.{0,999}_time)|(?=[,_])(?=.{0,999}_time)(?=.{0,999}_field))',
    re.MULTILINE,
)
_ANNOTATION = re.compile(rb"^#(?:group|datatype|default)", re.MULTILINE)
_MAX_TABLES = 2 * MAX_SENSORS
_NOT_TAGS = {"", "result", "table", "_start", "_stop", "_time", "_value", "_field", "_measurement"}


def is_influx(text: bytes) -> bool:
    head = text[:8192]
    return b"_time" in head and _HEADER.search(head) is not None


def read_tables(text: bytes, options: ReadOptions) -> Iterator[Table]:
    """Each table as a long one or, if the query pivoted it, a wide one."""
    starts = [match.start() for match in islice(_HEADER.finditer(text), _MAX_TABLES + 1)]
    check_limit(len(starts), _MAX_TABLES, "tables")
    line = 0
    for previous, start, end in zip([0, *starts], starts, [*starts[1:], len(text)], strict=False):
        annotation = _ANNOTATION.search(text, start, end)
        table = read_delimited(text[start : annotation.start() if annotation else end], options)
        line += text.count(b"\n", previous, start)
        table.first_row += line
        table.format, table.is_hub_export = "influxdb", True
        columns = dict(zip(table.header, table.columns, strict=True))
        if {"_time", "_value"} <= columns.keys():
            columns = _long_columns(table, columns, options)
        elif {"_time", "entity_id", "value"} <= columns.keys():
            kept = {name: columns[name] for name in ("_time", "_measurement", "domain", "entity_id") if name in columns}
            columns = _long_columns(table, kept | {"_value": columns["value"]}, options)
        else:
            columns = _wide_columns(columns)
        table.header, table.columns = list(columns), list(columns.values())
        yield table


def _wide_columns(columns: dict[str, Column]) -> dict[str, Column]:
    """A pivot leaves tags and fields side by side. The tags are the columns of words, and name the device."""
    kept = {name: column for name, column in columns.items() if name == "_time" or name not in _NOT_TAGS}
    tags = [
        kept.pop(name)
        for name in sorted(kept.keys() - {"_time"})
        if (cells := kept[name].sample()) and not any(map(parse_value, cells))
    ]
    return kept | {"device": reduce(Column.joined, tags)} if tags else kept


def _long_columns(table: Table, columns: dict[str, Column], options: ReadOptions) -> dict[str, Column]:
    keys = {
        name: column.as_text()
        for name, column in columns.items()
        if name in ("_field", "_measurement") or name not in _NOT_TAGS
    }
    series_of = np.zeros(len(table), np.int64)
    for column in keys.values():
        series_of = np.unique(series_of * len(column.texts) + column.codes, return_inverse=True)[1]
    first_rows = np.unique(series_of, return_index=True)[1].tolist()
    check_limit(len(first_rows), 20 * MAX_SENSORS, "series")
    described = [_describe({name: column.text(row) for name, column in keys.items()}, options) for row in first_rows]
    wanted = np.array([each is not None for each in described], np.bool_)[series_of] & (columns["_time"].codes != BLANK)
    if not all(described):
        table.report.note("Of the fields that Home Assistant writes, only the values were read, not the attributes.")

    def only_wanted(column: Column) -> Column:
        return Column(np.where(wanted, column.codes, BLANK).astype(np.int32), column.texts, column.numbers)

    def words(part: int) -> Column:
        texts = [""] * FIRST_TEXT + [each[part] if each else "" for each in described]
        return only_wanted(Column((series_of + FIRST_TEXT).astype(np.int32), texts, columns["_value"].numbers))

    time, value = only_wanted(columns["_time"]), only_wanted(columns["_value"])
    return {"_time": time, "_value": value, "sensor": words(0), "unit": words(1)}


def _describe(keys: dict[str, str], options: ReadOptions) -> tuple[str, str] | None:
    """The name and unit of one series, from its own keys alone. None for an attribute."""
    field, measurement = keys.get("_field", "value"), keys.get("_measurement", "")
    if entity := keys.get("entity_id"):
        name = f"{keys['domain']}.{entity}" if keys.get("domain") and "." not in entity else entity
        if field in ("current_temperature", "current_humidity"):
            return f"{name}.{field}", ""
        # An entity without a unit is filed under its own id or under `state`. Media players have no `value`.
        is_reading = field == ("state" if name.startswith("media_player.") else "value")
        has_unit = measurement not in (name, "state", "units")
        return (name, measurement if has_unit else "") if is_reading and not name.startswith("climate.") else None
    tags = [text for name, text in sorted(keys.items()) if name not in _NOT_TAGS and text]
    unit = known_unit(measurement) if field == "value" else None
    quantity = field if field != "value" else "" if unit else measurement
    return " ".join([*tags, quantity]).strip() or options.sensor or "value", unit or ""
