"""Home Assistant's JSON: state objects, the history API in all its forms, and `recorder.get_history`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import THERMOSTAT_NOTE, Role, has_role, measured_attribute
from occupancy.formats.options import ReadOptions
from occupancy.formats.points import Point, read_points
from occupancy.formats.upload import Upload
from occupancy.readings import Readings

_TIME_KEYS = ("lc", "start", "last_updated", "lu", "timestamp", "time", "at")
_MINIMAL_NOTE = "This history gives each unit only once. If a unit changed, fetch it without minimal_response."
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
            return _read_states(lambda: [(None, [document])], options)
        for wrapper in ("service_response", "history", "new_state"):
            if isinstance(document.get(wrapper), dict):
                return read_document(document[wrapper], options)
        if document and all("." in key and is_history(states) for key, states in document.items()):
            return _read_states(document.items, options)
    elif isinstance(document, list) and document:
        if is_state(document[0]):
            return read_batches(lambda: [document], False, options)
        if all(map(is_history, document)):
            return _read_states(lambda: ((None, states) for states in document), options)
    return None


def is_state(record: object) -> bool:
    """Records with a time under some other key are left to be read as a long table."""
    if not (isinstance(record, dict) and "entity_id" in record and "state" in record):
        return False
    return "last_changed" in record or all(key in _TIME_KEYS for key in record if has_role(key, Role.TIME))


def is_history(states: object) -> bool:
    if not isinstance(states, list):
        return False
    return not states or (isinstance(states[0], dict) and ("state" in states[0] or "s" in states[0]))


def read_batches(batches: Callable[[], Iterable[list[Any]]], nested: bool, options: ReadOptions) -> Upload:
    """A long list of states, or of lists of them, in pieces. An entity's list may go on in the next piece."""
    states = (lambda: map(_flattened, batches())) if nested else batches
    return _read_states(lambda: [(None, chain.from_iterable(states()))], options, nested)


def _flattened(lists: list[Any]) -> Iterator[Any]:
    return chain.from_iterable(states if type(states) is list else [states] for states in lists)


def _read_states(
    histories: Callable[[], Iterable[tuple[str | None, Iterable[Any]]]], options: ReadOptions, by_entity: bool = True
) -> Upload:
    notes: dict[str, None] = {}

    def points() -> Iterator[Point]:
        return chain.from_iterable(
            _points(entity or options.sensor, states, notes, by_entity) for entity, states in histories()
        )

    upload = read_points(points, "home-assistant", options)
    upload.notes.extend(notes)
    return upload


def _points(default: object, states: Iterable[Any], notes: dict[str, None], by_entity: bool) -> Iterator[Point]:
    """In a list by entity, only its first state need name it. The WebSocket API shortens the keys."""
    entity, attribute, had_unit = default, measured_attribute(str(default)), None
    for state in states:
        unnamed = entity if by_entity else default
        if type(state) is not dict:
            yield "", unnamed, "not a state", "", ""
            continue
        if (named := state.get("entity_id", unnamed)) != entity:
            entity, attribute, had_unit = named, measured_attribute(str(named)), None
        value = state["state"] if "state" in state else state.get("s", "no state")
        at = state.get("last_changed") or next(filter(None, map(state.get, _TIME_KEYS)), "")
        if type(attributes := state.get("attributes") or state.get("a")) is not dict:
            attributes = state
            if had_unit and by_entity and "state" in state:
                notes[_MINIMAL_NOTE] = None
        if attribute:
            notes[THERMOSTAT_NOTE] = None
            value = None if value in _AWAY else attributes.get(attribute, f"no {attribute}")
            yield state.get("last_updated") or state.get("lu") or at, f"{entity}.{attribute}", value, "", ""
        else:
            had_unit = attributes.get("unit_of_measurement")
            yield at, entity, value, had_unit or state.get("unit", ""), attributes.get("device_class", "")
