"""Zigbee2MQTT's payloads: one flat object for each device, with no units and usually no time."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic_core import from_json

from occupancy.errors import InvalidInputError
from occupancy.formats.headings import Role, has_role, role_of
from occupancy.formats.options import ReadOptions
from occupancy.formats.points import Point, read_points
from occupancy.formats.records import Record
from occupancy.formats.upload import Upload
from occupancy.formats.values import parse_value, word_value
from occupancy.readings import Readings

# key: (unit, device class). `illuminance` has no unit, as before version 2 it was a raw count on some devices.
_MEASURES = {
    "occupancy": (None, "motion"),
    "presence": (None, "occupancy"),
    "contact": (None, "opening"),
    "vibration": (None, "vibration"),
    "temperature": ("°C", "temperature"),
    "local_temperature": ("°C", "temperature"),
    "humidity": ("%", "humidity"),
    "co2": ("ppm", "carbon_dioxide"),
    "voc": (None, "volatile_organic_compounds"),
    "pm25": ("μg/m3", "pm25"),
    "illuminance": (None, "illuminance"),
    "illuminance_lux": ("lx", "illuminance"),
    "pressure": ("hPa", "atmospheric_pressure"),
    "power": ("W", "power"),
    "current": ("A", "current"),
    "energy": ("kWh", "energy"),
}
_PUBLISHED, _SETTABLE = 1, 2  # bits of a property's `access`
_OUTPUTS = ("switch", "light", "lock", "cover", "fan")
_HOUSEKEEPING = re.compile(
    "batt|voltage|linkquality|last_seen|elapsed|update|device_temperature|power_outage|power_on_behavior|tamper|"
    "sensitivity|timeout|calibration|precision|setpoint|child_lock|indicat|interval|_mode$|^color|^action|_since$"
)


@dataclass(frozen=True, slots=True)
class Device:
    """What `bridge/devices` says of one. sensed: the properties that it measures. switched: its relays' states."""

    sensed: frozenset[str]
    switched: frozenset[str]
    is_lamp: bool


@lru_cache(maxsize=1)  # every subscription reads the same message
def read_devices(listing: bytes) -> dict[str, Device]:
    """By name. A device that Zigbee2MQTT has no definition of is left out."""
    try:
        defined = (device for device in from_json(listing) if device.get("definition"))
        return {device["friendly_name"]: _described(device["definition"]["exposes"]) for device in defined}
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise InvalidInputError("This is not Zigbee2MQTT's list of devices.") from error


def read_payload(name: str, payload: Record, at: int, device: Device | None = None) -> Readings:
    """Sensors are named `<name>_<key>`. Empty if the payload holds no reading."""
    if device:
        payload = {key: value for key, value in payload.items() if key in device.sensed or key in device.switched}
    return read_points(_points(name, payload, ""), "zigbee2mqtt", ReadOptions(default_time=at)).readings


def _described(exposes: list[Record]) -> Device:
    """What can be set is a setting or an output, and a category marks settings and diagnostics."""
    parts = [(whole["type"], part) for whole in exposes for part in whole.get("features", [whole])]
    plain = [(kind, part) for kind, part in parts if kind != "composite" and not part.get("category")]
    return Device(
        frozenset(part["property"] for _, part in plain if part["access"] & (_PUBLISHED | _SETTABLE) == _PUBLISHED),
        frozenset(part["property"] for kind, part in plain if kind in _OUTPUTS and part["name"] == "state"),
        any(whole["type"] == "light" for whole in exposes),
    )


def read_document(document: Any, options: ReadOptions) -> Upload | None:
    """None unless the JSON is a payload, a message with its topic, or a list of either."""
    messages = document if isinstance(document, list) else [document]
    if not messages or not is_message(messages[0], options):
        return None
    named = [(_device(each) or options.sensor or "", each) for each in messages if isinstance(each, dict)]
    points = (point for device, each in named for point in _points(device, _payload(each), _time(each)))
    upload = read_points(points, "zigbee2mqtt", options)
    if not all(device for device, _ in named):
        upload.notes.append("The payload does not name its device. Give sensor to keep two devices apart.")
    return upload


def is_message(message: object, options: ReadOptions) -> bool:
    if not isinstance(message, dict):
        return False
    if "payload" in message:
        topic = message.get("topic")
        return isinstance(topic, str) and topic.startswith("zigbee2mqtt/")
    if any(has_role(key, Role.SENSOR, Role.UNIT) for key in message if key != "topic"):
        return False
    if "linkquality" in message:
        return True
    return bool(options.sensor) and not _MEASURES.keys().isdisjoint(message)


def _payload(message: Record) -> Record:
    payload = message.get("payload", message)
    if isinstance(payload, str):
        try:
            payload = from_json(payload)
        except ValueError:
            return {}
    return payload if isinstance(payload, dict) else {}


def _device(message: Record) -> str | None:
    topic, device = message.get("topic"), message.get("device")
    if isinstance(topic, str):
        return topic.removeprefix("zigbee2mqtt/")
    name = device.get("friendlyName") if isinstance(device, dict) else device
    return name if isinstance(name, str) else None


def _time(message: Record) -> object:
    fields = _payload(message) | message
    return next((cell for key, cell in fields.items() if has_role(key, Role.TIME)), fields.get("last_seen") or "")


def _is_state(key: str, text: str) -> bool:
    """Some radars say what they see in words."""
    word = word_value(key, None, text)
    return bool(parse_value(text)) or (word is not None and not math.isnan(word))


def _points(device: str, payload: Record, at: object) -> Iterator[Point]:
    for key, value in payload.items():
        if isinstance(value, dict | list) or _HOUSEKEEPING.search(key) or (key != "state" and role_of(key)):
            continue
        if key not in _MEASURES and (value is None or (isinstance(value, str) and not _is_state(key, value))):
            continue  # a setting
        if key == "contact" and value in (True, False, "true", "false"):
            value = value in (False, "false")  # contact means closed
        unit, device_class = _MEASURES.get(key, (None, None))
        yield at, f"{device}_{key}" if device else key, value, unit, device_class
