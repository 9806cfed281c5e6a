"""Home Assistant's JSON: state objects, the history API in all its forms, and `recorder.get_history`."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from occupancy.errors import InvalidInputError
from occupancy.formats.entities import THERMOSTAT_NOTE, measured_attribute
from occupancy.formats.headings import Role, has_role
from occupancy.formats.options import ReadOptions
from occupancy.formats.points import Point, read_points
from occupancy.formats.upload import Upload
from occupancy.readings import Readings

_TIME_KEYS = ("lc", "start", "last_updated", "lu", "timestamp", "time", "at")
_AWAY = ("unavailable", "unknown", None)


def read_history(history: Any) -> Readings:
    """Empty if the period holds nothing usable."""
    upload = read_document(history, ReadOptions())
    if upload is None and history not in ([], {}):
        raise InvalidInputError("This is not a history from Home Assistant: expected a list of lists of states.")
    return upload.readings if upload else {}


def read_document(document: Any, options: ReadOptions) -> Upload | None:
    """None unless the JSON has one of Home Assistant's shapes."""
    if isinstance(document, dict):
        if is_state(document):
            return _read_states([(None, [document])], options)
        for wrapper in ("service_response", "history", "new_state"):
            if isinstance(document.get(wrapper), dict):
                return read_document(document[wrapper], options)
        if document and all("." in key and _is_history(states) for key, states in document.items()):
            return _read_states(list(document.items()), options)
    elif isinstance(document, list) and document:
        if is_state(document[0]):
            return _read_states([(None, [state]) for state in document], options)
        if all(map(_is_history, document)):
            return _read_states([(None, states) for states in document], options)
    return None


def is_state(record: object) -> bool:
    """Records with a time under some other key are left to be read as a long table."""
    if not (isinstance(record, dict) and "entity_id" in record and "state" in record):
        return False
    return "last_changed" in record or all(key in _TIME_KEYS for key in record if has_role(key, Role.TIME))


def _is_history(states: object) -> bool:
    if not isinstance(states, list):
        return False
    return not states or (isinstance(states[0], dict) and ("state" in states[0] or "s" in states[0]))


def _read_states(histories: list[tuple[str | None, list[Any]]], options: ReadOptions) -> Upload:
    points = chain.from_iterable(_points(entity or options.sensor, states) for entity, states in histories)
    upload = read_points(points, "home-assistant", options)
    if any(name.endswith((".current_temperature", ".current_humidity")) for name in upload.readings):
        upload.notes.append(THERMOSTAT_NOTE)
    if any(len(states) > 1 and _is_minimal(states[0], states[-1]) for _, states in histories):
        upload.notes.append(
            "This history gives each unit only once. If a unit changed, fetch it without minimal_response."
        )
    return upload


def _is_minimal(first: object, last: object) -> bool:
    attributes = first.get("attributes") if isinstance(first, dict) else None
    has_unit = isinstance(attributes, dict) and "unit_of_measurement" in attributes
    return has_unit and isinstance(last, dict) and "attributes" not in last


def _points(entity: object, states: list[Any]) -> Iterator[Point]:
    """Only the first of an entity's states need name it. The WebSocket API shortens the keys."""
    attribute = measured_attribute(str(entity))
    for state in states:
        if type(state) is not dict:
            yield "", entity, "not a state", "", ""
            continue
        if state.get("entity_id", entity) != entity:
            entity = state["entity_id"]
            attribute = measured_attribute(str(entity))
        value = state["state"] if "state" in state else state.get("s", "no state")
        attributes = state.get("attributes") or state.get("a")
        attributes = attributes if type(attributes) is dict else state
        at = state.get("last_changed") or next(filter(None, map(state.get, _TIME_KEYS)), "")
        if attribute:
            value = None if value in _AWAY else attributes.get(attribute, f"no {attribute}")
            yield state.get("last_updated") or state.get("lu") or at, f"{entity}.{attribute}", value, "", ""
        else:
            unit = attributes.get("unit_of_measurement") or state.get("unit", "")
            yield at, entity, value, unit, attributes.get("device_class", "")
