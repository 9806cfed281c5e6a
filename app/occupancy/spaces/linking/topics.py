"""Which MQTT topics feed which space."""

from typing import Any

from occupancy.spaces.service import Service
from occupancy.store import links
from occupancy.store.homes import lock_layout
from occupancy.store.links import Feed, Hub
from occupancy.store.spaces import lock_space


def follow_topics(service: Service, chosen: dict[tuple[str, str], dict[str, Any]]) -> None:
    """`chosen` has the options of each (space, topic). It replaces the whole choice, and its spaces are created."""
    wanted = dict(chosen)
    with service.database.write() as connection:
        lock_layout(connection, changing=True)  # it locks spaces of many homes, in no home's order
        links.get_link(connection, Hub.MQTT, lock=True)
        for feed in links.list_feeds(connection, Hub.MQTT, lock=True):
            if wanted.get((feed.space, feed.source)) == feed.options:
                del wanted[feed.space, feed.source]
            else:
                links.delete_feed(connection, feed.id)
        for (name, topic), options in sorted(wanted.items()):
            links.add_feed(connection, Hub.MQTT, lock_space(connection, name, create=True).id, topic, options)


def store_topics(service: Service, feed: Feed, topics: dict[str, str]) -> None:
    """Each sensor's topic is stored, so that it can end with its feed or its device after a restart too."""
    with service.database.write() as connection:
        links.update_feed(connection, feed.id, topics=topics)
