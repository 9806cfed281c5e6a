"""How this service and its spaces are known to hubs."""

import secrets
from dataclasses import dataclass
from typing import Literal

from occupancy.spaces.linking.links import store_link
from occupancy.spaces.linking.names import slug
from occupancy.spaces.linking.places import is_area
from occupancy.spaces.service import Service
from occupancy.store.entity_names import add_entity_name, delete_entity_name, load_entity_names
from occupancy.store.homes import lock_layout
from occupancy.store.links import Hub, Link, list_feeds, list_links
from occupancy.store.metadata import get_mark, set_mark
from occupancy.store.spaces import Space, list_spaces, space_names

_SERVICE_ID = "service_id"


@dataclass(frozen=True, slots=True)
class Identity:
    """slug: in its entities' ids. area_id: of the area in Home Assistant that feeds it."""

    space: Space
    slug: str
    level: Literal["room", "floor", "home"]
    area_id: str | None


def service_id(service: Service) -> str:
    """Made once for a database. Once the integration knows it, it goes into backups with that link."""
    with service.database.read() as connection:
        link = list_links(connection).get(Hub.INTEGRATION)
        if known := link.options[_SERVICE_ID] if link else get_mark(connection, _SERVICE_ID):
            return str(known)
    with service.database.write() as connection:
        lock_layout(connection, changing=True)  # or two processes would each make one
        set_mark(connection, _SERVICE_ID, made := get_mark(connection, _SERVICE_ID) or secrets.token_hex(16))
    return made


def note_integration(service: Service) -> None:
    store_link(service, Link(Hub.INTEGRATION, "", None, {_SERVICE_ID: service_id(service)}))


def load_identities(service: Service) -> dict[str, Identity]:
    """By space. One that has no slug yet is given one."""
    with service.database.read() as connection:
        spaces, slugs = list_spaces(connection), load_entity_names(connection)
        areas = {feed.space: feed.source for feed in list_feeds(connection, Hub.HOME_ASSISTANT) if is_area(feed.source)}
    if any(space.name not in slugs for space in spaces):
        slugs = _give_slugs(service, spaces)
    parents = {space.parent for space in spaces}
    return {
        space.name: Identity(
            space,
            slugs[space.name],
            "room" if space.name not in parents else "floor" if space.parent else "home",
            areas.get(space.name),
        )
        for space in spaces
    }


def earlier_spaces(service: Service, name: str) -> list[str]:
    """Those that were made before it, and so have the first right to an id."""
    with service.reading(name) as (connection, space):
        return [other.name for other in list_spaces(connection) if other.id < space.id]


def slugs_of_deleted_spaces(service: Service) -> dict[str, str]:
    """They are kept until a broker has been told to remove their entities."""
    with service.database.read() as connection:
        present = set(space_names(connection))
        return {space: slug for space, slug in load_entity_names(connection).items() if space not in present}


def free_slug(service: Service, space: str) -> None:
    with service.database.write() as connection:
        delete_entity_name(connection, space)


def _give_slugs(service: Service, spaces: list[Space]) -> dict[str, str]:
    with service.database.write() as connection:
        lock_layout(connection, changing=True)
        slugs = load_entity_names(connection)
        for space in sorted(spaces, key=lambda space: space.id):
            if space.name not in slugs:
                slugs[space.name] = slug(space.name, slugs.values())
                add_entity_name(connection, space.name, slugs[space.name])
    return slugs
