"""Store, read and forget links to hubs."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple

from occupancy.spaces.service import Service
from occupancy.store import links
from occupancy.store.links import Feed, Hub, Link


class Linked(NamedTuple):
    link: Link
    feeds: list[Feed]


def load_links(service: Service) -> dict[str, Linked]:
    """By hub."""
    with service.database.read() as connection:
        stored = links.list_links(connection)
        return {hub: Linked(link, links.list_feeds(connection, hub)) for hub, link in stored.items()}


def link_to(hub: Hub, loaded: dict[str, Linked]) -> Linked:
    if hub not in loaded:
        raise links.not_connected(hub)
    return loaded[hub]


def store_link(
    service: Service, link: Link, defaults: Mapping[str, Any] = MappingProxyType({}), *, is_checked: bool = True
) -> None:
    """Its feeds stay, and so do the options that it does not give. `defaults` are options for a first link."""
    with service.database.write() as connection:
        old = links.list_links(connection).get(link.hub)
        options = (old.options if old else dict(defaults)) | link.options
        links.save_link(connection, replace(link, options=options), connected=is_checked)


def store_status(service: Service, link: Link, connected: bool, error: str | None) -> None:
    with service.database.write() as connection:
        links.set_link_status(connection, link, connected, error)


def forget_link(service: Service, hub: Hub) -> None:
    with service.database.write() as connection:
        links.delete_link(connection, hub)
