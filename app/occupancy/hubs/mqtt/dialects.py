"""What Tasmota, ESPHome, Shelly, Frigate and Z-Wave JS UI mean by their plain topics."""

import re
from typing import Any

_ZWAVE_SENSORS = r"(?:sensor_binary|sensor_multilevel|meter|48|49|50)/|(?:Motion_sensor_status|Door_state)$"
# Commands, settings, diagnostics, and what our answer may switch. A wildcard would take these in.
_NO_READING = re.compile(
    "|".join(
        (
            r"/(?:set|get|command|config|debug)$",
            r"(?:^|/)cmnd/|/(?:STATE|STATUS\d*|INFO\d|UPTIME|LOGGING)$",  # Tasmota
            r"/(?:light|switch|fan|cover|climate|number|select|button|text|update)/[^/]+/state$",  # ESPHome
            r"^shellies/.*(?:announce|info|battery)$|/rpc$|/status/(?:sys|wifi|cloud|mqtt|ble|ws|devicepower:\d+)$",
            r"^frigate/(?![^/]+/person$)",  # its `motion` includes shadows, and other objects are not people
            rf"^zwave[^/]*/(?!.*(?<=/)(?:{_ZWAVE_SENSORS}))",
        )
    )
)
_SHELLY = re.compile(r"^shellies/[^/]+/status$|/status/[a-z0-9]+:\d+$")
# The others are settings, such as `active`, or of the device itself. `timestamp` is that of the last motion.
_SHELLY_READINGS = ("motion", "vibration", "lux", "apower", "output", "state", "tC", "rh")
_LOCAL_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?")
# Z-Wave's notification codes, by the end of the topic.
_CODES = {"/Motion_sensor_status": {0: 0, 7: 1, 8: 1}, "/Door_state": {22: 1, 23: 0}}
# The end of a topic and its key: (unit, device class).
_MEASURES = {
    r"/status/[a-z0-9]+:\d+ .*apower": ("W", "power"),
    r"/status/temperature:\d+ .*tc": ("°C", "temperature"),
    r"^shellies/[^/]+/status .*lux": ("lx", "illuminance"),
    r"^shellies/[^/]+/status .*vibration": (None, "vibration"),
    r"^frigate/[^/]+/person .*": (None, "occupancy"),
    r"/Motion_sensor_status .*": (None, "motion"),
    r"/Door_state .*": (None, "door"),
}


def is_reading(topic: str) -> bool:
    return not _NO_READING.search(topic)


def translate(topic: str, payload: Any) -> Any:
    """A JSON payload without what is no reading, and with codes and counts of people as 1 and 0."""
    if isinstance(payload, dict):
        if _SHELLY.search(topic):
            return {key: value for key, value in payload.items() if key in _SHELLY_READINGS}
        decoded = {"value": _decoded(topic, payload["value"])} if "value" in payload else {}
        return _without_local_times(payload) | decoded
    return _decoded(topic, payload)


def measure_of(topic: str, sensor: str) -> tuple[str | None, str | None]:
    """The unit and the device class, where the sender is known to mean them."""
    found = (measure for pattern, measure in _MEASURES.items() if re.search(f"{pattern}$", f"{topic} {sensor}"))
    return next(found, (None, None))


def _decoded(topic: str, value: Any) -> Any:
    if type(value) is not int:
        return value
    if re.fullmatch("frigate/[^/]+/person", topic):
        return min(value, 1)
    return next((codes.get(value, "unknown") for end, codes in _CODES.items() if topic.endswith(end)), value)


def _without_local_times(payload: dict[str, Any]) -> dict[str, Any]:
    """A time with no offset, such as Tasmota's `Time`, is in an unknown zone. The message's arrival is a better one."""
    return {
        key: _without_local_times(value) if isinstance(value, dict) else value
        for key, value in payload.items()
        if not (isinstance(value, str) and _LOCAL_TIME.fullmatch(value))
    }
