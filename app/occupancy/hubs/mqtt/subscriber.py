"""Receive the messages of the chosen topics."""

import asyncio
from contextlib import suppress
from functools import partial
from itertools import chain

import aiomqtt
from paho.mqtt.matcher import MQTTMatcher

from occupancy.hubs.connection import FAREWELL_SECONDS, Duty, Ending, until_one_ends
from occupancy.hubs.latest import latest_readings
from occupancy.hubs.mqtt.backlog import Backlog
from occupancy.hubs.mqtt.broker import open_client
from occupancy.hubs.mqtt.ending import end_topics
from occupancy.hubs.mqtt.messages import MAX_PAYLOAD_BYTES, Message, TopicReader
from occupancy.hubs.names import PREFIX
from occupancy.readings import now
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.service import Service
from occupancy.store.links import Feed, Link

_OUR_DOMAINS = ("binary_sensor", "sensor")
_MAX_AHEAD_MS = 500


class Subscriber(Duty):
    def __init__(self, service: Service, changes: Changes, link: Link, feeds: list[Feed]) -> None:
        super().__init__(service, changes, link, feeds)
        self._backlog = Backlog(service, lambda problem: self.report(problem) if self.connected else None)
        self._storing = asyncio.create_task(self._backlog.store())  # it outlives each connection
        self._held: dict[int, dict[str, float]] = {}
        self._readers: dict[int, TopicReader] = {}
        self._by_filter = MQTTMatcher()  # type: ignore[no-untyped-call]
        self._refed = asyncio.Event()

    async def work(self) -> None:
        await self._route(self.feeds)  # a topic may have been removed while the broker was away
        async with open_client(self.link, "in") as client:
            await until_one_ends(self._receive(client), self._keep_subscribed(client))

    def adopt(self, feeds: list[Feed]) -> bool:
        """Whatever is published while a client reconnects is lost."""
        self.feeds = feeds
        self._refed.set()
        return True

    async def let_go(self, feeds: list[Feed]) -> None:
        ended = [self._readers.get(feed.id) or TopicReader(feed, {}) for feed in feeds]
        await asyncio.to_thread(end_topics, self.service, ended, {*self._readers.values()} - {*ended})

    async def stop(self, ending: Ending) -> None:
        await super().stop(ending)
        self._backlog.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._storing, FAREWELL_SECONDS)

    async def _keep_subscribed(self, client: aiomqtt.Client) -> None:
        subscribed: set[str] = set()
        while True:
            self._refed.clear()
            filters = await self._route(self.feeds)
            added, refused = [topic for topic in filters if topic not in subscribed], []
            if added:
                granted = await client.subscribe([(topic, 0) for topic in added])  # at QoS 0 nothing is resent
                refused = [topic for topic, code in zip(added, granted, strict=True) if code != 0]
            if dropped := subscribed.difference(filters):
                await client.unsubscribe(list(dropped))
            subscribed = {*filters} - {*refused}
            self.report(f"The broker refused the subscription to {refused[0]}." if refused else None)
            await self._refed.wait()

    async def _route(self, feeds: list[Feed]) -> list[str]:
        """Returns the filters to subscribe to. Only a new space needs the database."""
        held = {feed.space_id: self._held[feed.space_id] for feed in feeds if feed.space_id in self._held}
        for feed in feeds:
            if feed.space_id not in held:
                latest = await asyncio.to_thread(latest_readings, self.service, feed.space)
                held[feed.space_id] = {name: float(series.values[-1]) for name, series in latest.items()}
        self._held, before = held, self._readers
        self._readers = {f.id: before.get(f.id) or TopicReader(f, held[f.space_id]) for f in feeds}
        if ended := [reader for id_, reader in before.items() if id_ not in self._readers]:
            ending = partial(end_topics, self.service, ended, [*self._readers.values()])
            self._backlog.afterwards(ended[0].feed.source, ending)
        filters: dict[str, list[TopicReader]] = {}
        self._by_filter = MQTTMatcher()  # type: ignore[no-untyped-call]
        for reader in self._readers.values():
            for topic in reader.filters:
                filters.setdefault(topic, []).append(reader)
                self._by_filter[topic] = filters[topic]
        return list(filters)

    async def _receive(self, client: aiomqtt.Client) -> None:
        discovery = self.link.options["discovery_prefix"]
        own = (f"{self.link.options['base_topic']}/", *(f"{discovery}/{of}/{PREFIX}" for of in _OUR_DOMAINS))
        at = 0
        async for received in client.messages:
            topic = received.topic.value
            if topic.startswith(own):
                continue
            at = max(now(), min(at + 1, now() + _MAX_AHEAD_MS))  # two messages in one millisecond are still two
            message = Message(topic, received.payload[: MAX_PAYLOAD_BYTES + 1], received.retain, at)
            readers = chain.from_iterable(self._by_filter.iter_match(topic))  # type: ignore[no-untyped-call]
            self._backlog.add(dict.fromkeys(readers), message)
