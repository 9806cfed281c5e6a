"""What becomes of the sensors of topics that are no longer heard."""

from collections.abc import Collection
from contextlib import suppress

from paho.mqtt.client import topic_matches_sub

from occupancy.errors import NotFoundError
from occupancy.hubs.latest import end_readings
from occupancy.hubs.mqtt.messages import TopicReader
from occupancy.spaces.service import Service
from occupancy.store.links import update_feed


def remember_sensors(service: Service, reader: TopicReader) -> None:
    """A topic's sensors are stored with it, so that they can end with it after a restart too."""
    if (sensors := reader.sensors) is not reader.remembered:
        with service.database.write() as connection:
            update_feed(connection, reader.feed.id, topics=sensors)
        reader.remembered = sensors


def end_topics(service: Service, ended: Collection[TopicReader], remaining: Collection[TopicReader]) -> None:
    """Their sensors become unavailable, but for those that a remaining topic feeds or takes over."""
    for name in {reader.feed.space for reader in ended}:
        gone, staying = ([reader for reader in side if reader.feed.space == name] for side in (ended, remaining))
        for heir in staying:
            for reader in gone:
                _take_over(heir, reader)
            remember_sensors(service, heir)
        with suppress(NotFoundError):
            renames = service.live.current(name).space.renames
            fed = {renames.get(sensor, sensor) for reader in staying for sensor in reader.sensors}
            silent = {sensor for reader in gone for sensor in reader.sensors if renames.get(sensor, sensor) not in fed}
            end_readings(service, name, silent)
            gone[0].forget(silent)


def _take_over(heir: TopicReader, ended: TopicReader) -> None:
    """As `a/+` does from `a/b`."""
    if heir.feed.options == ended.feed.options:
        heir.feeds({name: topic for name, topic in ended.sensors.items() if topic_matches_sub(heir.feed.source, topic)})
