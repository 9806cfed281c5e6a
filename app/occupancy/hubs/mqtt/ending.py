"""What becomes of the sensors of topics that are no longer heard."""

from collections.abc import Collection

from paho.mqtt.client import topic_matches_sub

from occupancy.hubs.mqtt.held import Held
from occupancy.hubs.mqtt.messages import TopicReader
from occupancy.spaces.linking.latest import end_readings, sensor_renames
from occupancy.spaces.linking.topics import store_topics
from occupancy.spaces.service import Service


def remember_topics(service: Service, reader: TopicReader) -> None:
    if (topics := reader.topics) is not reader.remembered:
        store_topics(service, reader.feed, topics)
        reader.remembered = topics


def end_topics(service: Service, ended: Collection[TopicReader], remaining: Collection[TopicReader]) -> None:
    """Their sensors become unavailable, but for those that a remaining topic feeds or takes over."""
    for name in {reader.feed.space for reader in ended}:
        gone, staying = ([reader for reader in side if reader.feed.space == name] for side in (ended, remaining))
        for heir in staying:
            for reader in gone:
                _take_over(heir, reader)
            remember_topics(service, heir)
        renames = sensor_renames(service, name)
        fed = {renames.get(sensor, sensor) for reader in staying for sensor in reader.topics}
        silent = {sensor for reader in gone for sensor in reader.topics if renames.get(sensor, sensor) not in fed}
        end_readings(service, name, silent)
        gone[0].held.forget(silent)


def end_overdue(service: Service, space: str, held: Held) -> None:
    """An "on" from before a gap, which its device has not repeated, becomes unavailable."""
    for name, until in held.overdue().items():
        end_readings(service, space, [name], until)
        held.forget([name])


def _take_over(heir: TopicReader, ended: TopicReader) -> None:
    """As `a/+` does from `a/b`."""
    if heir.feed.options == ended.feed.options:
        heir.feeds({name: topic for name, topic in ended.topics.items() if topic_matches_sub(heir.feed.source, topic)})
