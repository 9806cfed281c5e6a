"""Keep a sensor, and the user's choices, with an entity whose id is changed in Home Assistant."""

from occupancy.spaces.linking.names import sensor_of
from occupancy.spaces.sensors import change_sensor
from occupancy.spaces.service import Service
from occupancy.store.links import Feed, Hub, list_feeds, update_feed
from occupancy.store.sensors import load_sensors, update_sensor
from occupancy.store.spaces import update_space


def track_ids(service: Service, feed: Feed, ids: dict[str, str]) -> bool:
    """Note each entity's id in the feed's options, by its key in the registry. Returns whether anything was new."""
    known: dict[str, str] = feed.options.get("ids", {})
    new_ids = {key: entity_id for key, entity_id in ids.items() if known.get(key) != entity_id}
    if not new_ids:
        return False
    synced, entities = dict(feed.synced), {sensor_of(entity_id): entity_id for entity_id in ids.values()}
    for entity_id in new_ids.values() if known else ():
        for former_holder in _take_back(service, feed.space, sensor_of(entity_id), set(entities)):
            synced.pop(entities[former_holder], None)
    renamed = {known[key]: entity_id for key, entity_id in new_ids.items() if key in known}
    for old, new in renamed.items():
        if old in synced and old not in ids.values():
            synced[new] = synced[old]
            if _carry_over(service, feed.space, sensor_of(old), sensor_of(new)):
                del synced[old]
    with service.changing(feed.space) as (connection, _):
        for options in [
            stored.options for stored in list_feeds(connection, Hub.HOME_ASSISTANT) if stored.id == feed.id
        ]:
            choices = {how: sorted({renamed.get(e, e) for e in options[how]}) for how in ("include", "exclude")}
            update_feed(connection, feed.id, options=options | choices | {"ids": known | new_ids}, synced=synced)
    return True


def _carry_over(service: Service, name: str, old: str, new: str) -> bool:
    """False if the new id has a sensor of its own. The entity then takes that over from the id's last holder."""
    with service.changing(name) as (connection, space):
        sensors = load_sensors(connection, space.id)
        ours, theirs = (space.renames.get(entity_id, entity_id) for entity_id in (old, new))
        if theirs != ours and theirs in sensors:
            update_sensor(connection, sensors[theirs].id, excluded=ours in sensors and sensors[ours].excluded)
            return False
        if old in space.renames and new != ours:  # the user's own name for it stays
            update_space(connection, space.id, renames=space.renames | {new: ours})
    if old in sensors:
        change_sensor(service, name, old, new, {})
    return True


def _take_back(service: Service, name: str, entity_id: str, present: set[str]) -> set[str]:
    """An id that is used again gets its sensor back from the entities that had it before. Returns those."""
    with service.reading(name) as (_, space):
        sensor = space.renames.get(entity_id)
    holders = {other for other in present - {entity_id} if space.renames.get(other, other) == sensor}
    if sensor in holders:
        change_sensor(service, name, sensor, entity_id, {})
    if holders:
        with service.changing(name) as (connection, space):
            update_space(connection, space.id, renames={o: n for o, n in space.renames.items() if o not in holders})
    return holders
