"""Last wills and availability: the topics on which devices and bridges say that they have gone, or are back."""

import re
from dataclasses import dataclass

import orjson

# A will is published beside or above the topics that it speaks of, under one of these names.
_LEAVES = ("LWT", "status", "availability", "available", "online")
_WORDS = {"online": True, "offline": False}
_ZWAVE_GATEWAY = re.compile(r"(.+)/_CLIENTS/ZWAVE_GATEWAY-[^/]*/status")
_TASMOTA_PREFIX = re.compile(r"(?<![^/])(?:tele|stat)(?![^/])")
HOME_ASSISTANT_STATUS = "homeassistant/status"


@dataclass(frozen=True, slots=True)
class Will:
    """may_sleep: a battery device, which goes offline after each report, would send this too."""

    topic: str
    online: bool
    scope: str
    may_sleep: bool = False

    def covers(self, topic: str) -> bool:
        return f"{_one_prefix(topic)}/".startswith(f"{_one_prefix(self.scope)}/")


def will_filters(topic_filter: str) -> list[str]:
    """Where the wills of a subscription's topics may come."""
    levels = _one_prefix(topic_filter).removesuffix("#").rstrip("/").split("/")
    above = ["/".join(levels[:depth]) for depth in range(1, len(levels) + 1)]
    filters = [f"{prefix}/{leaf}" for prefix in above if prefix for leaf in _LEAVES]
    return filters + ([f"{levels[0]}/bridge/state", f"{levels[0]}/_CLIENTS/+/status"] if levels[0] else [])


def read_will(topic: str, payload: bytes) -> Will | None:
    """None for any other message, even on a topic such as `hall/pir/status`."""
    scope, _, leaf = topic.rpartition("/")
    if topic.endswith("/bridge/state"):
        scope = scope.removesuffix("/bridge")
    elif leaf not in _LEAVES:
        return None
    said = _parsed(payload)
    fields = said if isinstance(said, dict) else {"state": said, "value": said}
    if isinstance(word := fields.get("state"), str) and word.lower() in _WORDS:
        return Will(topic, _WORDS[word.lower()], scope)
    if not isinstance(online := fields.get("value"), bool):
        return None
    if gateway := _ZWAVE_GATEWAY.fullmatch(topic):
        return Will(topic, online, gateway[1])
    if fields.get("status") in ("Alive", "Awake", "Asleep", "Dead", "Unknown"):  # a Z-Wave node
        return Will(topic, fields["status"] != "Dead", scope)
    return Will(topic, online, scope, may_sleep=True) if leaf == "online" else None  # Shelly


def _one_prefix(topic: str) -> str:
    """Tasmota's will is under `tele`, and speaks for `stat` too."""
    return _TASMOTA_PREFIX.sub("tele", topic, count=1)


def _parsed(payload: bytes) -> object:
    try:
        return orjson.loads(payload)
    except orjson.JSONDecodeError:
        return payload.decode(errors="replace").strip()
