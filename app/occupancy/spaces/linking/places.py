"""Give each followed area, floor and home of Home Assistant a space, and note how much of its history is stored."""

import itertools
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from occupancy.errors import InvalidInputError, NotFoundError, TooLargeError
from occupancy.readings.names import space_name, timezone_name
from occupancy.spaces.editing import change_space
from occupancy.spaces.jobs import queue_training
from occupancy.spaces.linking.links import Linked, link_to, load_links
from occupancy.spaces.linking.names import sensor_of
from occupancy.spaces.service import Service
from occupancy.store import links
from occupancy.store.homes import lock_layout
from occupancy.store.links import Feed, Hub
from occupancy.store.sensors import load_sensors, update_sensor
from occupancy.store.spaces import get_space

# The sources of the feeds that are not areas. No area's id has a colon.
HOME, FLOOR = "home:", "floor:"
_HUB = Hub.HOME_ASSISTANT
_choosing = threading.Lock()  # a choice takes several transactions, and the link makes choices too


@dataclass(frozen=True, slots=True)
class Place:
    """options: for its feed. Their `parent` is the source of the place that it is in."""

    source: str
    name: str
    options: dict[str, Any]


def is_area(source: str) -> bool:
    return not source.startswith((HOME, FLOOR))


def follow_places(
    service: Service,
    places: list[Place],
    timezone: str,
    link_options: dict[str, Any],
    unless_changed: Linked | None = None,
) -> None:
    """Replaces the whole choice. A place that is left off keeps its space.

    unless_changed: what the choice was worked out from. It is dropped if the user has changed that meanwhile.
    """
    with _choosing:
        linked = link_to(_HUB, load_links(service))
        if _differs(unless_changed, linked):
            return
        before = {feed.source: feed for feed in linked.feeds}
        names = _space_names(places, before)
        # The home is laid out before any feed starts, so that no room is trained on its own first.
        moved = _lay_out(service, places, names, before, timezone)
        _replace_feeds(service, places, names, link_options, unless_changed)
    for name in moved:  # a model is a whole home's
        with suppress(NotFoundError), service.changing(name) as (connection, space):
            queue_training(service, connection, space, "upload")


def mark_synced(service: Service, feed: Feed, entities: list[str], until: int) -> dict[str, int]:
    """Returns the new marks. A change in the choice of entities also starts a training."""
    synced = dict.fromkeys(entities, until)
    changed = synced.keys() ^ feed.synced.keys()
    if not changed:
        with service.database.write() as connection:
            links.update_feed(connection, feed.id, synced=synced, ready=True)
        return synced
    with service.changing(feed.space) as (connection, space):
        sensors = load_sensors(connection, space.id)
        names = {entity: space.renames.get(sensor_of(entity), sensor_of(entity)) for entity in {*synced, *changed}}
        followed = {names[entity] for entity in synced}  # merged entities share a sensor
        for entity in changed if feed.synced else ():  # a new link leaves the user's own exclusions alone
            # The last value of a sensor that is no longer followed would otherwise hold for ever.
            if sensor := sensors.get(names[entity]):
                update_sensor(connection, sensor.id, excluded=sensor.name not in followed)
        job = queue_training(service, connection, space, "upload").id if entities else None
        links.update_feed(connection, feed.id, synced=synced, ready=True, job=job)
    return synced


def _differs(expected: Linked | None, found: Linked) -> bool:
    return expected is not None and (expected.link.options, expected.feeds) != (found.link.options, found.feeds)


def _lay_out(
    service: Service, places: list[Place], names: dict[str, str], feeds: dict[str, Feed], timezone: str
) -> list[str]:
    """Returns the spaces with readings that were moved."""
    our_parents, moved = {feed.space for feed in feeds.values() if not is_area(feed.source)}, []
    # Rooms go first, and make their parents, so that no hub sees an empty floor and takes it for a room.
    for place in sorted(places, key=lambda place: (not is_area(place.source), place.source == HOME)):
        feed, parent = feeds.get(place.source), place.options.get("parent")
        if feed is None or feed.options.get("parent") != parent:
            _place_space(service, names[place.source], names[parent] if parent else None, our_parents, timezone)
            moved += [feed.space] if feed and feed.synced else []
    return moved


def _replace_feeds(
    service: Service, places: list[Place], names: dict[str, str], link_options: dict[str, Any], expected: Linked | None
) -> None:
    with service.database.write() as connection:
        lock_layout(connection, changing=True)  # it locks spaces of many homes, in no home's order
        linked = Linked(links.get_link(connection, _HUB, lock=True), links.list_feeds(connection, _HUB, lock=True))
        if _differs(expected, linked):  # through another process
            return
        feeds = {feed.source: feed for feed in linked.feeds}
        for place in places:
            if (feed := feeds.pop(place.source, None)) is None:
                space = get_space(connection, names[place.source])
                links.add_feed(connection, _HUB, space.id, place.source, place.options | {"ids": {}})
            elif (options := place.options | {"ids": feed.options.get("ids", {})}) != feed.options:
                links.update_feed(connection, feed.id, options=options, ready=False)
        for feed in feeds.values():
            links.delete_feed(connection, feed.id)
        links.set_link_options(connection, _HUB, linked.link.options | link_options)


def _space_names(places: list[Place], feeds: dict[str, Feed]) -> dict[str, str]:
    """A space keeps its name when its place is renamed, so another may come to have that name. Areas choose first."""
    names = {place.source: feeds[place.source].space for place in places if place.source in feeds}
    for place in sorted(places, key=lambda place: not is_area(place.source)):
        if place.source not in names:
            numbered = (space_name(place.name if n == 1 else f"{place.name} {n}") for n in itertools.count(1))
            names[place.source] = next(name for name in numbered if name not in names.values())
    return names


def _place_space(service: Service, name: str, parent: str | None, our_parents: Collection[str], timezone: str) -> None:
    """A parent or a time zone that the user gave it stays."""
    with service.changing(name, create=True) as (_, space):
        changes: dict[str, Any] = {} if space.timezone else {"timezone": timezone_name(timezone)}
    if changes:
        change_space(service, name, changes)
    if space.parent != parent and (space.parent is None or space.parent in our_parents):
        with suppress(InvalidInputError, TooLargeError):  # one that the home cannot take stands alone
            change_space(service, name, {"parent": parent})
