"""Telling the shapes of JSON apart."""

from itertools import chain
from typing import Any

from occupancy.errors import InvalidInputError
from occupancy.formats import home_assistant, json_text, openhab, zigbee2mqtt
from occupancy.formats.envelope import CHUNK_BYTES, Chunks
from occupancy.formats.headings import Role, has_role, role_of
from occupancy.formats.limits import MAX_COLUMNS, Budget, check_limit, too_deep
from occupancy.formats.moments import is_moment
from occupancy.formats.options import ReadOptions
from occupancy.formats.records import Batches, Record, read_batches, read_records
from occupancy.formats.table import peeked
from occupancy.formats.upload import Upload
from occupancy.formats.zones import zone_in

_LIST_KEYS = ("readings", "records", "rows", "data")


def read_json(text: Chunks, head: bytes, options: ReadOptions, budget: Budget) -> Upload:
    try:
        if json_text.is_lines(head):
            return _read_pieces(lambda: json_text.line_batches(text(), budget), text, "json-lines", options, budget)
        if len(head) > CHUNK_BYTES // 4:
            held = budget.held
            try:
                batches, outline = lambda: json_text.list_batches(text(), budget), json_text.outline(head)
                return _read_pieces(batches, text, "json", options, budget, outline)
            except json_text.NotInPiecesError:
                budget.hold(held - budget.held)
        _hold_whole(text, budget)
        return _read_document(json_text.parse(b"".join(text())), "json", options)
    except RecursionError:
        raise too_deep() from None
    except OverflowError:
        raise InvalidInputError("The JSON holds a whole number of more than 308 digits. Remove it.") from None


def _hold_whole(text: Chunks, budget: Budget) -> None:
    for chunk in text() if budget.limited else ():
        budget.hold(json_text.memory_for(chunk))


def _read_document(document: Any, format: str, options: ReadOptions, zone: str | None = None) -> Upload:
    for read_hub in (openhab.read_document, home_assistant.read_document, zigbee2mqtt.read_document):
        if upload := read_hub(document, options):
            return upload
    if isinstance(document, list):
        return read_records(_from_rows(document), format, options, zone)
    if not isinstance(document, dict):
        raise InvalidInputError('The JSON holds no readings. Send an object such as {"co2": 612}, or a list of them.')
    if not any(isinstance(value, list | dict) for value in document.values()):
        return read_records([document], format, options)
    zone = next((zone_in(str(value)) for key, value in document.items() if has_role(key, Role.ZONE)), None)
    records = _unwrapped(document)
    return (
        read_records([document], format, options) if records is None else _read_document(records, format, options, zone)
    )


def _read_pieces(
    batches: Batches, text: Chunks, format: str, options: ReadOptions, budget: Budget, outline: Any = None
) -> Upload:
    head, batches = peeked(batches, 1)
    record = next(filter(None, chain.from_iterable(head)), None)
    nested, keys = outline == [[]], list(outline)[:-1] if isinstance(outline, dict) else []
    if keys and openhab.is_item(outline | {"data": [record]}) and "data" not in keys:
        return openhab.read_item(outline, lambda: chain.from_iterable(batches()), options)
    if any(_describes_rows(key) or has_role(key, Role.ZONE) for key in keys):
        raise json_text.NotInPiecesError
    if home_assistant.is_history(record) if nested else home_assistant.is_state(record):
        return home_assistant.read_batches(lambda: (list(filter(None, batch)) for batch in batches()), nested, options)
    if nested:
        raise json_text.NotInPiecesError
    if openhab.is_item(record) or zigbee2mqtt.is_message(record, options):
        _hold_whole(text, budget)
        return _read_document([each for batch in batches() for each in batch if each], format, options)
    return read_batches(batches, format, options)


def _from_rows(rows: list[Any]) -> list[Any]:
    """Lists under a list of names are records. Lists of numbers alone are vectors."""
    if not rows or not isinstance(rows[0], list):
        return rows
    check_limit(len(rows[0]), MAX_COLUMNS, "columns")
    if all(isinstance(cell, str) and not is_moment(cell) for cell in rows[0]):
        names, rows = rows[0], rows[1:]
    else:
        names = [str(index) for index in range(len(rows[0]))]
    fits = [isinstance(row, list) and len(row) == len(names) for row in rows]
    return [dict(zip(names, row, strict=True)) if fit else row for row, fit in zip(rows, fits, strict=True)]


def _unwrapped(document: Record) -> list[Any] | None:
    """The records inside an object. None if the object is itself one record."""
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if "columns" in lists and "data" in lists:
        return _from_rows([lists["columns"], *lists["data"]])
    nested = [key for key, value in lists.items() if not value or isinstance(value[0], dict | list)]
    wrapper = next((key for key in nested if key.strip().lower() in _LIST_KEYS), None)
    if wrapper is None and len(nested) == 1 and not _is_one_sensor(lists[nested[0]]):
        wrapper = nested[0]
    if wrapper is not None:
        # A time, sensor or unit beside the list holds for every record in it.
        shared = {key: value for key, value in document.items() if key not in lists and _describes_rows(key)}
        return [shared | row if shared and isinstance(row, dict) else row for row in _from_rows(lists[wrapper])]
    if nested:
        return [{"sensor": key} | row if isinstance(row, dict) else row for key in nested for row in lists[key]]
    if lists and len(lists) == len(document):
        if len(set(map(len, lists.values()))) > 1:
            raise InvalidInputError("The lists in the JSON differ in length, so they cannot be a table's columns.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return _from_index(document) if all(isinstance(value, dict) for value in document.values()) else None


def _from_index(document: dict[str, Record]) -> list[Record] | None:
    """Objects keyed by time or by row number, at the outer level or, as pandas writes them, the inner one."""
    rows = document
    if not all(map(_is_index, document)):
        if not all(column and _is_index(next(iter(column))) for column in document.values()):
            return None
        rows = {}
        for name, column in document.items():
            for key, cell in column.items():
                rows.setdefault(key, {})[name] = cell
    return [row if key.isdigit() and len(key) < 9 else {"timestamp": key} | row for key, row in rows.items()]


def _is_index(key: str) -> bool:
    return key.isdigit() or is_moment(key)


def _describes_rows(key: str) -> bool:
    return key != "name" and has_role(key, Role.TIME, Role.SENSOR, Role.DEVICE, Role.UNIT, Role.DEVICE_CLASS)


def _is_one_sensor(rows: list[Any]) -> bool:
    """Whether the rows hold a value but no name, so that the list's key must be the name."""
    roles = {role[0] for key in rows[0] if (role := role_of(key))} if rows and isinstance(rows[0], dict) else set()
    return Role.VALUE in roles and Role.SENSOR not in roles
