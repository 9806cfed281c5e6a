"""InfluxDB: the CSV of versions 1 and 2, annotated or not and with any number of tables, and line protocol."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import pairwise

import numpy as np

from occupancy.formats.delimited import delimited_pieces
from occupancy.formats.limits import MAX_SENSORS, Budget, check_limit
from occupancy.formats.options import ReadOptions
from occupancy.formats.table import Column, Table
from occupancy.formats.upload import quoted
from occupancy.formats.values import known_unit, parse_value

_HEADER = re.compile(
    rb'^(?:(?:(?:"")?,)?(?:"?result"?,"?table"?,(?=.{0,999}_time)|(?=[,_])(?=.{0,999}_time)(?=.{0,999}_field))'
    rb"|name,tags,time,).*\n",
    re.MULTILINE,
)
_ANNOTATION = re.compile(rb"^#(?:group|datatype|default)", re.MULTILINE)
_NOT_TAGS = {"", "result", "table", "_start", "_stop", "_time", "_value", "_field", "_measurement"}

_KEY = r"(?:[^\\ ,=]|\\.)++"
_FIELD = re.compile(rf'({_KEY})=("(?:[^\\"]|\\.)*+"|[^ ,"]++)')
_LINE = re.compile(rf"({_KEY}(?:,{_KEY}={_KEY})*+) ((?:{_FIELD.pattern},?)++)(?: (?P<time>\d+))? *")
_TAG = re.compile(r"(?:^|,)((?:[^\\,=]|\\.)++)=((?:[^\\,]|\\.)*+)")
_REMARK = re.compile(r"#|CREATE DATABASE|\s*$")  # as in what influx_inspect exports


def is_csv(head: bytes) -> bool:
    head = head[:8192]
    return (b"_time" in head or b"tags,time" in head) and _HEADER.search(head + b"\n") is not None


def is_line_protocol(head: bytes) -> bool:
    lines = head[:8192].decode(errors="replace").splitlines() if b"=" in head[:8192] else []
    return _LINE.fullmatch(next((line for line in lines if not _REMARK.match(line)), "")) is not None


def csv_pieces(blocks: Iterable[bytes], options: ReadOptions, budget: Budget) -> Iterator[Table]:
    """Each table as a long one or, if the query pivoted it, a wide one."""
    header, line = b"", 1
    for block in blocks:
        for start, end in pairwise([0, *(match.start() for match in _HEADER.finditer(block)), len(block)]):
            if own := _HEADER.match(block, start, end):
                header, start, line = own[0], own.end(), line + 1
            annotation = _ANNOTATION.search(block, start, end)
            rows = block[start : annotation.start() if annotation else end]
            budget.spend(20_000)
            for table in delimited_pieces([header + rows], options, budget, line - 1) if header else ():
                yield from _from_csv(table, options, budget)
            line += block.count(b"\n", start, end)


def line_pieces(blocks: Iterable[bytes], options: ReadOptions, budget: Budget) -> Iterator[Table]:
    first_row = 1
    for block in blocks:
        table, points, lines = Table("influxdb", [], [], first_row), [], block.decode().split("\n")[:-1]
        budget.spend(100 * len(lines) + 60 * block.count(b"="))
        for row, line in enumerate(lines, first_row):
            if _REMARK.match(line):
                continue
            if match := _LINE.fullmatch(line):
                at = int(match["time"][:20]) if match["time"] else ""
                points += [(at, match[1], field, _field_value(value)) for field, value in _FIELD.findall(match[2])]
            else:
                table.report.skip("the line is not in InfluxDB's line protocol", 1, f"row {row}: {quoted(line)}")
        columns = map(Column.of, zip(*points, strict=True) if points else [()] * 4)
        yield _long(table, dict(zip(("_time", "tags", "_field", "_value"), columns, strict=True)), options, budget)
        first_row += len(lines)


@lru_cache(maxsize=1024)
def _field_value(text: str) -> str | float:
    try:
        return float(text.rstrip("iu"))
    except ValueError:
        return {"t": "true", "f": "false"}.get(text.lower(), text.strip('"'))


def _from_csv(table: Table, options: ReadOptions, budget: Budget) -> Iterator[Table]:
    columns = dict(zip(table.header, table.columns, strict=True))
    if table.header[:3] == ["name", "tags", "time"]:
        keys = {"_measurement": table.columns[0], "tags": table.columns[1], "_time": table.columns[2]}
        for field, column in list(columns.items())[3:]:
            # A query such as mean(value) names its one column after the function.
            name = "value" if len(columns) == 4 and field in ("mean", "median", "last", "first", "max") else field
            keys["_field"], keys["_value"] = Column.of([name]).take(np.zeros(len(column.codes), np.intp)), column
            yield _long(table, keys | {"_time": keys["_time"].where(column.filled)}, options, budget)
            table = Table("", [], [], table.first_row)
    elif {"_time", "_value"} <= columns.keys():
        yield _long(table, columns, options, budget)
    elif {"_time", "entity_id", "value"} <= columns.keys():
        kept = {name: x for name, x in columns.items() if name in ("_time", "_measurement", "domain", "entity_id")}
        yield _long(table, kept | {"_value": columns["value"]}, options, budget)
    else:
        # A pivot leaves tags and fields side by side. The tags are the columns of words, and name the device.
        kept = {name: column for name, column in columns.items() if name == "_time" or name not in _NOT_TAGS}
        words = [name for name in sorted(kept) if (cells := kept[name].sample()) and not any(map(parse_value, cells))]
        tags = [kept.pop(name) for name in words if name != "_time"]
        yield _with_columns(table, kept | {"device": reduce(Column.joined, tags)} if tags else kept)


def _with_columns(table: Table, columns: dict[str, Column]) -> Table:
    table.format, table.is_hub_export, table.header, table.columns = "influxdb", True, [*columns], [*columns.values()]
    return table


def _long(table: Table, columns: dict[str, Column], options: ReadOptions, budget: Budget) -> Table:
    keys = {
        name: x.as_text() for name, x in columns.items() if name in ("_field", "_measurement") or name not in _NOT_TAGS
    }
    series_of = np.zeros(len(columns["_time"].codes), np.int64)
    for column in keys.values():
        series_of = np.unique(series_of * len(column.texts) + column.codes, return_inverse=True)[1]
    first_rows = np.unique(series_of, return_index=True)[1].tolist()
    check_limit(len(first_rows), 20 * MAX_SENSORS, "series")
    budget.spend((3 * len(series_of) + 100 * len(first_rows)) * len(keys))
    described = [_describe({name: column.text(row) for name, column in keys.items()}, options) for row in first_rows]
    if not all(described):
        table.report.note("Of the fields that Home Assistant writes, only the values were read, not the attributes.")
    wanted = np.array(list(map(bool, described)), np.bool_)[series_of]
    if keys.keys() != {"tags", "_field"}:  # a line without a time is of now
        wanted &= columns["_time"].filled
    names, units = (Column.of([each[part] if each else "" for each in described]).take(series_of) for part in (0, 1))
    kept = {"_time": columns["_time"], "_value": columns["_value"], "sensor": names, "unit": units}
    return _with_columns(table, {name: column.where(wanted) for name, column in kept.items()})


def _describe(keys: dict[str, str], options: ReadOptions) -> tuple[str, str] | None:
    """The name and unit of one series, from its own keys alone. None for an attribute."""
    if "=" in keys.get("tags", "") or ("tags" in keys and "_measurement" not in keys):
        text = keys.pop("tags") if "_measurement" in keys else f"_measurement={keys.pop('tags')}"
        keys |= {name: re.sub(r"\\(.)", r"\1", value) for name, value in _TAG.findall(text)}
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
