"""Links to hubs, and the areas and topics that feed each space."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from occupancy.errors import ConflictError
from occupancy.readings import now
from occupancy.store.tables import feeds, links, spaces


class Hub(StrEnum):
    HOME_ASSISTANT = "home-assistant"
    MQTT = "mqtt"
    INTEGRATION = "integration"  # it connects to us. Its link only says that it provides the entities


@dataclass(frozen=True, slots=True)
class Link:
    """Equal while the user has changed nothing."""

    hub: str
    url: str
    secret: str | None = field(repr=False)
    options: dict[str, Any]
    saved_at: int = 0
    connected: bool = field(default=False, compare=False)
    error: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Feed:
    """Equal while the user has changed nothing.

    synced: by entity, the time up to which the hub's history is stored.
    job: the training that this led to.
    topics: by sensor, the MQTT topic that it was heard on.
    """

    id: int
    hub: str
    space_id: int
    source: str
    options: dict[str, Any]
    synced: dict[str, int] = field(compare=False)
    ready: bool = field(compare=False)
    job: str | None = field(compare=False)
    topics: dict[str, str] = field(compare=False)
    space: str


def list_links(connection: Connection) -> dict[str, Link]:
    return {row.hub: Link(*row) for row in connection.execute(select(links))}


def get_link(connection: Connection, hub: Hub, *, lock: bool = False) -> Link:
    query = select(links).where(links.c.hub == hub)
    row = connection.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise not_connected(hub)
    return Link(*row)


def not_connected(hub: Hub) -> ConflictError:
    return ConflictError(f"Connect first: there is no link to {'a broker' if hub is Hub.MQTT else 'Home Assistant'}.")


def save_link(connection: Connection, link: Link, *, connected: bool = True) -> None:
    """The URL and the secret only ever change together."""
    values = {"url": link.url, "secret": link.secret, "options": link.options, "saved_at": now()}
    values |= {"connected": connected, "error": None}
    upsert = (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(links)
    connection.execute(upsert.values(hub=link.hub, **values).on_conflict_do_update(index_elements=["hub"], set_=values))


def set_link_status(connection: Connection, link: Link, connected: bool, error: str | None) -> None:
    same = (links.c.hub == link.hub) & (links.c.saved_at == link.saved_at)
    connection.execute(update(links).where(same).values(connected=connected, error=error))


def set_link_options(connection: Connection, hub: Hub, options: dict[str, Any]) -> None:
    connection.execute(update(links).where(links.c.hub == hub).values(options=options))


def delete_link(connection: Connection, hub: Hub) -> None:
    connection.execute(delete(links).where(links.c.hub == hub))


def list_feeds(connection: Connection, hub: str, *, lock: bool = False) -> list[Feed]:
    """lock: their spaces. Deleting a space locks it before its feeds, and the other order would deadlock."""
    query = select(feeds, spaces.c.name).join(spaces).where(feeds.c.hub == hub).order_by(feeds.c.id)
    return [Feed(*row) for row in connection.execute(query.with_for_update(of=spaces) if lock else query)]


def add_feed(connection: Connection, hub: Hub, space_id: int, source: str, options: dict[str, Any]) -> None:
    connection.execute(insert(feeds).values(hub=hub, space_id=space_id, source=source, options=options))


def update_feed(connection: Connection, feed_id: int, **columns: object) -> None:
    connection.execute(update(feeds).where(feeds.c.id == feed_id).values(columns))


def delete_feed(connection: Connection, feed_id: int) -> None:
    connection.execute(delete(feeds).where(feeds.c.id == feed_id))
