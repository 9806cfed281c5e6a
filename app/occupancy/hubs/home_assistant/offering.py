"""Which of Home Assistant's entities are offered as sensors, and which of those are left out by default."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from occupancy.readings import Series
from occupancy.sensors.classify import stated_kind, why_ignored
from occupancy.sensors.kinds import Kind
from occupancy.spaces.linking.names import PREFIX, sensor_of
from occupancy.store.links import Feed

Entry: TypeAlias = dict[str, Any]

OURS = "It carries this service's own answer."
SENSING_DOMAINS = ("binary_sensor", "sensor", "event", "media_player", "lock")
_SWITCHED_DOMAINS = ("light", "switch", "fan", "cover", "input_boolean", "remote")
_HEATING_DOMAINS = ("climate", "humidifier")
_ROAMING_DOMAINS = ("person", "device_tracker", "vacuum")
DOMAINS = SENSING_DOMAINS + _SWITCHED_DOMAINS + _HEATING_DOMAINS + _ROAMING_DOMAINS
_OUR_INTEGRATION = "occupancy_service"
# Integrations that compute their entities from others.
_COMPUTING = ("template", "group", "bayesian", "threshold", "area_occupancy", "magic_areas")
_ROOM_TRACKING = ("bermuda", "mqtt_room")


@dataclass(frozen=True, slots=True)
class Entity:
    """key: the registry's, which lasts when the id is changed. objection: why it is left out by default."""

    key: str
    entity_id: str
    name: str
    kind: Kind
    unit: str | None
    objection: str | None

    def reason_left_out(self, feed: Feed | None) -> str | None:
        if feed and self.objection != OURS:
            if self.entity_id in feed.options["exclude"]:
                return "You left it out."
            # One that is followed stays so, even if it has lost its attributes while it is unavailable.
            if self.entity_id in feed.options["include"] or self.entity_id in feed.synced:
                return None
        return self.objection


def domain_of(entity_id: str) -> str:
    return entity_id.partition(".")[0]


def roams(entry: Entry) -> bool:
    """A person, a phone or a vacuum moves from room to room, so it belongs to the home, whatever its area."""
    if entry["platform"] in _ROOM_TRACKING and stated_kind(entry["entity_id"], Series.of((), ())) is Kind.ROOM_TRACKER:
        return True
    return domain_of(entry["entity_id"]) in _ROAMING_DOMAINS


def offer(entries: list[Entry], states: dict[str, Entry]) -> list[Entity]:
    """`entries` are the registry's, of one area or of the home."""
    lamps = {entry["device_id"] for entry in entries if domain_of(entry["entity_id"]) == "light"}
    entities = []
    for entry in entries:
        entity_id = entry["entity_id"]
        attributes = states.get(entity_id, {}).get("attributes", {})
        unit, name = attributes.get("unit_of_measurement"), str(attributes.get("friendly_name") or entity_id)
        described = Series.of((), (), ((0, unit),) if unit else (), attributes.get("device_class"))
        kind = stated_kind(sensor_of(entity_id), described)
        objection = _objection(entry, kind, lamps) or _doubt(entity_id, kind, described)
        entities.append(Entity(entry["id"], entity_id, name, kind, unit, objection))
    return entities


def _objection(entry: Entry, kind: Kind, lamps: set[str | None]) -> str | None:
    """What the registry has against it. `lamps` are the devices of the area's lights."""
    domain, platform = domain_of(entry["entity_id"]), entry["platform"]
    if platform == _OUR_INTEGRATION or (
        platform in ("mqtt", "rest", "template") and str(entry["unique_id"]).startswith(PREFIX)
    ):
        return OURS
    if domain == "device_tracker":
        return "It may be a device that stays at home. A person that it is assigned to is followed instead."
    if entry["entity_category"]:
        return "It describes the device, not the room."
    if domain in _SWITCHED_DOMAINS:
        return "An automation may switch it on our answer, which would then feed itself."
    if domain in _HEATING_DOMAINS:
        return "It measures the air beside the heating, which an automation may switch on our answer."
    if kind is Kind.LIGHT and lamps:
        return "It sees this area's lights, which an automation may switch on our answer."
    if kind in (Kind.POWER, Kind.ENERGY) and entry["device_id"] in lamps - {None}:
        return "It meters a light, which an automation may switch on our answer."
    if platform in _COMPUTING and kind in (Kind.MOTION, Kind.PRESENCE):
        return "It is computed from other entities, perhaps from our answer."
    if platform == "frigate" and kind is Kind.MOTION:
        return "A camera takes shadows and changes of light for motion. Its sensor for people is better."
    if kind is Kind.ROOM_TRACKER and not roams(entry):
        return "Nothing shows that its states are the names of rooms."
    return None


def _doubt(entity_id: str, kind: Kind, described: Series) -> str | None:
    if kind is Kind.IGNORED:
        return why_ignored(sensor_of(entity_id), described)
    if described.device_class == "enum" and kind not in (Kind.PRESENCE, Kind.ROOM_TRACKER):
        return "Its states are words, not measurements."
    if domain_of(entity_id) == "event" and described.device_class not in ("motion", "button"):
        return "Nothing shows that its events come from people in this room."
    return "Nothing shows that it responds to people." if kind is Kind.UNKNOWN else None
