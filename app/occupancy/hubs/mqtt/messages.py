"""Turn a topic's messages into readings."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import orjson

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import MAX_SENSORS, ReadOptions, read_upload, read_value
from occupancy.formats.home_assistant import read_history
from occupancy.formats.zigbee2mqtt import read_payload
from occupancy.hubs.home_assistant.areas import SENSING_DOMAINS
from occupancy.hubs.names import PREFIX
from occupancy.readings import SECOND, Readings, Series, sensor_name
from occupancy.sensors.classify import sensor_kind
from occupancy.sensors.kinds import Kind
from occupancy.store.links import Feed

Format: TypeAlias = Literal["zigbee2mqtt", "statestream", "plain"]

MAX_PAYLOAD_BYTES = 64 * 2**10
_PEOPLE = (Kind.MOTION, Kind.PRESENCE, Kind.PRESSURE_MAT)
# For these, the moment of a reading is itself evidence.
_EVENTS = (*_PEOPLE, Kind.OUTSIDE_DOOR, Kind.DOOR, Kind.WINDOW, Kind.CONTACT, Kind.SWITCH, Kind.MEDIA, Kind.UNKNOWN)
_ATTRIBUTES = ("unit_of_measurement", "device_class")


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    payload: bytes
    retained: bool
    at: int


class TopicReader:
    """Reads the messages of one subscription. `held` is each of its space's sensors' latest value, and is kept so."""

    def __init__(self, feed: Feed, held: dict[str, float]) -> None:
        self.feed = feed
        self.sensors = self.remembered = feed.topics  # replaced as it grows, never changed
        self._held = held
        self._format: Format = feed.options["format"]
        # A wildcard takes in lights and the like too, which an automation may switch on our answer.
        self._is_wildcard = "+" in feed.source or "#" in feed.source
        self._attributes: dict[str, dict[str, object]] = {}
        self._devices: dict[str, set[str]] = {}

    @property
    def filters(self) -> list[str]:
        """With the topics that describe those the user named."""
        topic = self.feed.source
        if self._format == "zigbee2mqtt" and not topic.endswith("#"):
            return [topic, f"{topic}/availability"]
        if self._format == "statestream" and topic.endswith("/state"):
            return [*(f"{topic.removesuffix('state')}{attribute}" for attribute in _ATTRIBUTES), topic]
        return [topic]

    def read(self, message: Message) -> Readings:
        """Only what is new. Raises InvalidInputError or TooLargeError."""
        if len(message.payload) > MAX_PAYLOAD_BYTES:
            raise TooLargeError(f"A message can have {MAX_PAYLOAD_BYTES // 2**10} KiB.")
        if not message.payload.strip():
            return {}  # it clears a retained message
        read = {"zigbee2mqtt": self._zigbee2mqtt, "statestream": self._statestream, "plain": self._plain}[self._format]
        readings = {name: series for name, series in read(message).items() if self._is_new(name, series, message)}
        self._held.update({name: float(series.values[-1]) for name, series in readings.items()})
        return readings

    def feeds(self, sensors: dict[str, str]) -> None:
        """Note that it gives these sensors, on these topics."""
        if len(self.sensors) < MAX_SENSORS and not sensors.keys() <= self.sensors.keys():
            self.sensors = self.sensors | sensors

    def forget(self, sensors: Iterable[str]) -> None:
        """After this, a value that is the same as before is news."""
        self._held.update(dict.fromkeys(sensors, np.nan))

    def _is_new(self, name: str, series: Series, message: Message) -> bool:
        if series.times[-1] != message.at:
            return True  # it has a time of its own, so storing it twice does no harm
        value, kind = float(series.values[-1]), sensor_kind(name, series)
        repeats = name in self._held and np.array_equal(value, self._held[name], equal_nan=True)
        if message.retained:
            # Its time is unknown. It may give a level or end a presence, and never starts anything.
            return not repeats and (kind not in _EVENTS or (kind in _PEOPLE and not value > 0))
        # Hubs resend a device's whole state with every battery report. A plain topic's "on" may be all it ever sends.
        return self._format == "plain" or not (repeats and kind in _EVENTS and value > 0)

    def _zigbee2mqtt(self, message: Message) -> Readings:
        device = message.topic.partition("/")[2]
        if re.search(r"^bridge/|/[sg]et(/|$)", device):
            return {}
        if device.endswith("/availability"):
            gone = self._devices.get(device.removesuffix("/availability"), ()) if b"offline" in message.payload else ()
            return {name: Series.of([message.at], [np.nan]) for name in gone}
        payload = _json(message.payload)
        if not isinstance(payload, dict):
            return {}  # a single attribute, which the whole payload repeats
        if self._is_wildcard:
            is_lamp = "brightness" in payload
            payload = {} if is_lamp else {key: value for key, value in payload.items() if not key.startswith("state")}
        readings = read_payload(self.feed.options["sensor"] or device, payload, message.at)
        self._devices.setdefault(device, set()).update(readings)
        return readings

    def _statestream(self, message: Message) -> Readings:
        *_, domain, object_id, leaf = "", "", *message.topic.split("/")
        entity = f"{domain}.{object_id}"
        if object_id.startswith(PREFIX) or (self._is_wildcard and domain not in SENSING_DOMAINS):
            return {}
        if leaf in _ATTRIBUTES:
            self._attributes.setdefault(entity, {})[leaf] = _json(message.payload)
        if leaf != "state":
            return {}
        state = {"s": _text(message.payload), "a": self._attributes.get(entity, {}), "lc": message.at / SECOND}
        return read_history({entity: [state]})

    def _plain(self, message: Message) -> Readings:
        name = self.feed.options["sensor"] or message.topic.replace("/", "_")
        payload = _json(message.payload)
        if isinstance(payload, dict):
            return _under(
                name, read_upload(message.payload, ReadOptions(sensor=name, default_time=message.at)).readings
            )
        value, unit = read_value(payload if isinstance(payload, str) else _text(message.payload))
        return {sensor_name(name): Series.of([message.at], [value], ((message.at, unit),) if unit else ())}


def _under(name: str, readings: Readings) -> Readings:
    """Two devices' `temperature` are two sensors."""
    prefix = sensor_name(name)
    return {key if key.startswith(prefix) else f"{prefix}_{key}": series for key, series in readings.items()}


def _json(payload: bytes) -> object:
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(payload)
    return None


def _text(payload: bytes) -> str:
    try:
        return payload.decode()
    except UnicodeDecodeError as error:
        raise InvalidInputError("The payload is not text.") from error
