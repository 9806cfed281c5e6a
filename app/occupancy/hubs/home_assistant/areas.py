"""Home Assistant's home, floors and areas, with the entities of each."""

from dataclasses import dataclass

from occupancy.hubs.home_assistant.offering import DOMAINS, Entity, Entry, domain_of, offer, roams
from occupancy.hubs.home_assistant.session import Session
from occupancy.spaces.linking.places import FLOOR, HOME, is_area
from occupancy.store.links import Feed


@dataclass(frozen=True, slots=True)
class Area:
    """An area, or a floor or the home itself. id: the source of its feed. parent: the id of what it is in."""

    id: str
    name: str
    parent: str | None
    entities: list[Entity]

    @property
    def ids(self) -> set[str]:
        return {entity.entity_id for entity in self.entities}

    def followed(self, feed: Feed | None) -> list[str]:
        return [entity.entity_id for entity in self.entities if entity.reason_left_out(feed) is None]


@dataclass(frozen=True, slots=True)
class House:
    """places: by id. The home comes first, then the floors, then the areas in order of name.

    not_offered: why each of the other entities is in none of them.
    """

    places: dict[str, Area]
    not_offered: dict[str, str]
    timezone: str

    @property
    def areas(self) -> dict[str, Area]:
        return {source: area for source, area in self.places.items() if is_area(source)}

    def ancestors(self, source: str) -> list[str]:
        """The nearest first."""
        parent = self.places[source].parent
        return [parent, *self.ancestors(parent)] if parent else []


async def read_house(session: Session) -> House:
    floors, areas, devices, entries = [
        await session.call(f"config/{of}_registry/list") for of in ("floor", "area", "device", "entity")
    ]
    return sort_into_areas(
        await session.call("get_config"), floors, areas, devices, entries, await session.call("get_states")
    )


def sort_into_areas(
    config: Entry,
    floors: list[Entry],
    areas: list[Entry],
    devices: list[Entry],
    entries: list[Entry],
    states: list[Entry],
) -> House:
    own_areas = {device["id"]: device["area_id"] for device in devices}
    device_areas = {d["id"]: d["area_id"] or own_areas.get(d.get("parent_device_id")) for d in devices}
    by_id = {state["entity_id"]: state for state in states}
    registered = {entry["entity_id"]: entry for entry in entries}
    members: dict[str, list[Entry]] = {}
    not_offered = {}
    for entity_id in sorted(by_id.keys() | registered.keys()):
        entry = registered.get(entity_id) or _unregistered(entity_id)
        place = HOME if roams(entry) else entry["area_id"] or device_areas.get(entry["device_id"])
        if domain_of(entity_id) not in DOMAINS:
            not_offered[entity_id] = f"is of the domain {domain_of(entity_id)!r}, which tells nothing of occupancy."
        elif entry["disabled_by"]:
            not_offered[entity_id] = "is disabled. Enable it in Home Assistant first."
        elif place is None:
            not_offered[entity_id] = "is in no area. Give it one in Home Assistant."
        else:
            members.setdefault(place, []).append(entry)
    named: list[tuple[str, str, str | None]] = [(HOME, config["location_name"].strip() or "Home", None)]
    named += [(FLOOR + floor["floor_id"], floor["name"], HOME) for floor in floors]
    for area in sorted(areas, key=lambda area: area["name"].casefold()):
        floor = FLOOR + (area.get("floor_id") or "")
        named.append((area["area_id"], area["name"], floor if any(floor == id_ for id_, *_ in named) else HOME))
    places = {id_: Area(id_, name, parent, offer(members.get(id_, []), by_id)) for id_, name, parent in named}
    return House(places, not_offered, config["time_zone"])


def _unregistered(entity_id: str) -> Entry:
    """An entity that has no unique id is not in the registry."""
    absent = ("platform", "unique_id", "area_id", "device_id", "disabled_by", "entity_category")
    return dict.fromkeys(absent) | {"id": entity_id, "entity_id": entity_id}
