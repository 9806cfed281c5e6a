"""Home Assistant's areas, and which of their entities tell of occupancy."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from occupancy.hubs.home_assistant.session import Session
from occupancy.hubs.names import PREFIX
from occupancy.readings import Series
from occupancy.sensors.classify import sensor_kind
from occupancy.sensors.kinds import Kind
from occupancy.store.links import Feed

Entry: TypeAlias = dict[str, Any]

OURS = "It carries this service's own answer."
SENSING_DOMAINS = ("binary_sensor", "sensor", "media_player", "lock")
_SWITCHED_DOMAINS = ("light", "switch", "fan", "cover", "input_boolean", "remote")
_TRACKING_DOMAINS = ("person", "device_tracker")
# Integrations that compute their entities from others.
_COMPUTING = ("template", "group", "bayesian", "threshold", "area_occupancy", "magic_areas")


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


@dataclass(frozen=True, slots=True)
class Area:
    id: str
    name: str
    entities: list[Entity]

    @property
    def ids(self) -> set[str]:
        return {entity.entity_id for entity in self.entities}

    def followed(self, feed: Feed | None) -> list[str]:
        return [entity.entity_id for entity in self.entities if entity.reason_left_out(feed) is None]


async def read_areas(session: Session) -> dict[str, Area]:
    """By id, in order of name."""
    areas, devices, entries = [await session.call(f"config/{of}_registry/list") for of in ("area", "device", "entity")]
    return sort_into_areas(areas, devices, entries, await session.call("get_states"))


def sort_into_areas(
    areas: list[Entry], devices: list[Entry], entries: list[Entry], states: list[Entry]
) -> dict[str, Area]:
    own_areas = {device["id"]: device["area_id"] for device in devices}
    device_areas = {d["id"]: d["area_id"] or own_areas.get(d.get("parent_device_id")) for d in devices}
    by_id = {state["entity_id"]: state for state in states}
    members: dict[str | None, list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry["entity_id"]):
        if not entry["disabled_by"] and _domain(entry) in SENSING_DOMAINS + _SWITCHED_DOMAINS + _TRACKING_DOMAINS:
            members.setdefault(entry["area_id"] or device_areas.get(entry["device_id"]), []).append(entry)
    return {
        area["area_id"]: Area(area["area_id"], area["name"], _entities(members.get(area["area_id"], []), by_id))
        for area in sorted(areas, key=lambda area: area["name"].casefold())
    }


def _entities(entries: list[Entry], states: dict[str, Entry]) -> list[Entity]:
    lamps = {entry["device_id"] for entry in entries if _domain(entry) == "light"}
    entities = []
    for entry in entries:
        entity_id = entry["entity_id"]
        attributes = states.get(entity_id, {}).get("attributes", {})
        unit = attributes.get("unit_of_measurement")
        kind = sensor_kind(entity_id, Series.of((), (), ((0, unit),) if unit else (), attributes.get("device_class")))
        name = str(attributes.get("friendly_name") or entity_id)
        entities.append(Entity(entry["id"], entity_id, name, kind, unit, _objection(entry, attributes, kind, lamps)))
    return entities


def _objection(entry: Entry, attributes: Entry, kind: Kind, lamps: set[str | None]) -> str | None:
    """`lamps` are the devices of the area's lights."""
    domain = _domain(entry)
    if entry["platform"] in ("mqtt", "rest", "template") and str(entry["unique_id"]).startswith(PREFIX):
        return OURS
    if entry["entity_category"]:
        return "It describes the device, not the room."
    if domain in _SWITCHED_DOMAINS:
        return "An automation may switch it on our answer, which would then feed itself."
    if domain in _TRACKING_DOMAINS:
        return "It tells who is at home, not who is in this room."
    if kind is Kind.LIGHT and lamps:
        return "It sees this area's lights, which an automation may switch on our answer."
    if kind in (Kind.POWER, Kind.ENERGY) and entry["device_id"] in lamps - {None}:
        return "It meters a light, which an automation may switch on our answer."
    if entry["platform"] in _COMPUTING and kind in (Kind.MOTION, Kind.PRESENCE):
        return "It is computed from other entities, perhaps from our answer."
    if domain == "sensor" and attributes.get("device_class") == "enum":
        return "Its states are words, not measurements."
    if kind in (Kind.IGNORED, Kind.UNKNOWN):
        return "Nothing shows that it responds to people."
    return None


def _domain(entry: Entry) -> str:
    return str(entry["entity_id"]).partition(".")[0]
