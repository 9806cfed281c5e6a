"""Turn a topic's messages into readings."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import orjson
from paho.mqtt.client import topic_matches_sub

from occupancy.errors import InvalidInputError, TooLargeError
from occupancy.formats import MAX_SENSORS, ReadOptions, read_upload, read_value
from occupancy.formats.home_assistant import read_history
from occupancy.formats.zigbee2mqtt import Device, read_devices, read_payload
from occupancy.hubs.home_assistant.offering import SENSING_DOMAINS
from occupancy.hubs.mqtt import dialects
from occupancy.hubs.mqtt.held import EVENTS, Held
from occupancy.hubs.mqtt.outages import Outages
from occupancy.hubs.mqtt.wills import HOME_ASSISTANT_STATUS, read_will, will_filters
from occupancy.readings import SECOND, Readings, Series, sensor_name
from occupancy.sensors.classify import stated_kind
from occupancy.sensors.kinds import DETECTORS
from occupancy.spaces.linking.names import PREFIX
from occupancy.store.links import Feed

Format: TypeAlias = Literal["zigbee2mqtt", "statestream", "plain"]

_MAX_PAYLOAD_BYTES = 64 * 2**10
_MAX_DEVICES_BYTES = 32 * 2**20
_DEVICES = "/bridge/devices"
_ATTRIBUTES = ("unit_of_measurement", "device_class")


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    payload: bytes
    retained: bool
    at: int


def payload_limit(topic: str) -> int:
    return _MAX_DEVICES_BYTES if topic.endswith(_DEVICES) else _MAX_PAYLOAD_BYTES


class TopicReader:
    """Reads the messages of one subscription, and keeps its space's `held` up to date."""

    def __init__(self, feed: Feed, held: Held) -> None:
        self.feed, self.held = feed, held
        self.topics = self.remembered = feed.topics  # by sensor. Replaced as it grows, never changed
        self._format: Format = feed.options["format"]
        # A wildcard takes in lights and the like too, which an automation may switch on our answer.
        self._is_wildcard = "+" in feed.source or "#" in feed.source
        self._attributes: dict[str, dict[str, object]] = {}
        self._devices: dict[str, Device] = {}
        self._outages = Outages(held)

    @property
    def describing_filters(self) -> list[str]:
        """The topics that describe those the user named, or say whether their senders are there."""
        topic = self.feed.source
        if self._format == "zigbee2mqtt" and "/" in topic:
            return [topic.partition("/")[0] + _DEVICES, *will_filters(topic)]
        if self._format == "statestream":
            attributes = _ATTRIBUTES if topic.endswith("/state") else ()
            return [HOME_ASSISTANT_STATUS, *(topic.removesuffix("state") + attribute for attribute in attributes)]
        return will_filters(topic)

    def read(self, message: Message) -> Readings:
        """Only what is new. Raises InvalidInputError or TooLargeError."""
        if len(message.payload) > (limit := payload_limit(message.topic)):
            raise TooLargeError(f"A message can have {limit // 2**10} KiB.")
        if not message.payload.strip():
            return {}  # it clears a retained message
        if will := read_will(message.topic, message.payload):
            speaks_for_all = self._format == "statestream" and will.topic == HOME_ASSISTANT_STATUS
            sensors = [name for name, topic in self.topics.items() if speaks_for_all or will.covers(topic)]
            return self._outages.follow(will, sensors, message.at, retained=message.retained)
        if message.retained and self._outages.covers(message.topic) and not message.topic.endswith(_DEVICES):
            return {}  # it is from before its sender went away
        read = {"zigbee2mqtt": self._zigbee2mqtt, "statestream": self._statestream, "plain": self._plain}[self._format]
        heard = read(message)
        readings = {name: series for name, series in heard.items() if self._is_new(name, series, message)}
        self.held.confirm(heard)
        self.held.update(readings)
        return readings

    def feeds(self, topics: dict[str, str]) -> None:
        """Note that it gives these sensors, on these topics."""
        if len(self.topics) < MAX_SENSORS and not topics.keys() <= self.topics.keys():
            self.topics = topics | self.topics

    def _is_new(self, name: str, series: Series, message: Message) -> bool:
        if series.times[-1] != message.at:
            return True  # it has a time of its own, so storing it twice does no harm
        if name in self.held.overdue():
            return True  # after a long gap, even the same value is news
        value, kind, before = float(series.values[-1]), stated_kind(name, series), self.held.value(name)
        repeats = before is not None and np.array_equal(value, before, equal_nan=True)
        if message.retained:
            # Its time is unknown. It may give a level or end a presence, and never starts anything.
            return not repeats and (kind not in EVENTS or (not value > 0 and (kind in DETECTORS or before == 1)))
        # Hubs resend a device's whole state with every battery report. A plain topic's "on" may be all it ever sends.
        return self._format == "plain" or not (repeats and kind in EVENTS and value > 0)

    def _is_chosen(self, topic: str) -> bool:
        return topic_matches_sub(self.feed.source, topic)

    def _zigbee2mqtt(self, message: Message) -> Readings:
        if message.topic.endswith(_DEVICES):
            self._devices = read_devices(message.payload)
        name = message.topic.partition("/")[2]
        if re.search(r"^bridge/|/([sg]et(/|$)|availability$)", name) or not self._is_chosen(message.topic):
            return {}
        payload, device = _json(message.payload), self._devices.get(name)
        if not isinstance(payload, dict):
            return {}  # a single attribute, which the whole payload repeats
        if self._is_wildcard:
            is_lamp = device.is_lamp if device else "brightness" in payload
            sensed = device.sensed if device else ()
            payload = {k: v for k, v in payload.items() if k in sensed or not k.startswith("state")}
            payload = {k: v for k, v in payload.items() if k.startswith(("occupancy", "presence")) or not is_lamp}
        return read_payload(self.feed.options["sensor"] or name, payload, message.at, device)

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
        topic = message.topic
        if not self._is_chosen(topic) or (self._is_wildcard and not dialects.is_reading(topic)):
            return {}
        name = self.feed.options["sensor"] or topic.replace("/", "_")
        payload = dialects.translate(topic, _json(message.payload))
        if isinstance(payload, dict):
            options = ReadOptions(sensor=name, default_time=message.at)
            readings = _under(name, read_upload(orjson.dumps(payload), options).readings) if payload else {}
        else:
            value, unit = read_value(str(payload) if type(payload) in (str, int) else _text(message.payload), name)
            readings = {sensor_name(name): Series.of([message.at], [value], ((message.at, unit),) if unit else ())}
        return {sensor: _described(series, *dialects.measure_of(topic, sensor)) for sensor, series in readings.items()}


def _described(series: Series, unit: str | None, device_class: str | None) -> Series:
    units = ((int(series.times[0]), unit),) if unit else series.units
    return replace(series, units=units, device_class=device_class or series.device_class)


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
