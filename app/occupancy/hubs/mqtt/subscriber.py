"""Receive the messages of the chosen topics."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import chain

import aiomqtt
from paho.mqtt.matcher import MQTTMatcher

from occupancy.hubs.connection import FAREWELL_SECONDS, HEARTBEAT_SECONDS, Duty, Ending, until_one_ends
from occupancy.hubs.mqtt.backlog import Backlog
from occupancy.hubs.mqtt.broker import open_client
from occupancy.hubs.mqtt.ending import end_overdue, end_topics
from occupancy.hubs.mqtt.held import Held
from occupancy.hubs.mqtt.messages import Message, TopicReader, payload_limit
from occupancy.readings import now
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.linking.latest import latest_readings, record_heartbeat, sensor_renames
from occupancy.spaces.linking.names import PREFIX
from occupancy.spaces.service import Service
from occupancy.store.links import Feed, Link

_MAX_AHEAD_MS = 500
_CHECK_SECONDS = 1  # also how long the retained messages of a new subscription are given to arrive


class Subscriber(Duty):
    def __init__(self, service: Service, changes: Changes, link: Link, feeds: list[Feed]) -> None:
        super().__init__(service, changes, link, feeds)
        self._backlog = Backlog(service, lambda problem: self.report(problem) if self.connected else None)
        self._storing = asyncio.create_task(self._backlog.store())  # it outlives each connection
        self._held: dict[int, Held] = {}
        self._readers: dict[int, TopicReader] = {}
        self._by_filter = MQTTMatcher()  # type: ignore[no-untyped-call]
        self._refed = asyncio.Event()

    async def work(self) -> None:
        await self._route(self.feeds)  # a topic may have been removed while the broker was away
        for reader in self._readers.values():
            reader.held.doubt(reader.topics, reader.held.heard_at)
        self.set_behind(self.behind & {feed.space for feed in self.feeds if self._has_doubts(feed)})
        async with open_client(self.link, "in") as client:
            subscribed = asyncio.Event()
            parts = self._receive(client), self._keep_subscribed(client, subscribed), self._keep_watch(subscribed)
            await until_one_ends(*parts)

    def adopt(self, feeds: list[Feed]) -> bool:
        """Whatever is published while a client reconnects is lost."""
        self.feeds = feeds
        self._refed.set()
        return True

    async def let_go(self, feeds: list[Feed]) -> None:
        ended = [self._readers.get(feed.id) or TopicReader(feed, Held({}, set())) for feed in feeds]
        await asyncio.to_thread(end_topics, self.service, ended, {*self._readers.values()} - {*ended})

    async def stop(self, ending: Ending) -> None:
        await super().stop(ending)
        self._backlog.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._storing, FAREWELL_SECONDS)

    def _has_doubts(self, feed: Feed) -> bool:
        return feed.space_id in self._held and self._held[feed.space_id].has_doubts

    async def _keep_subscribed(self, client: aiomqtt.Client, has_subscribed: asyncio.Event) -> None:
        subscribed: set[str] = set()
        while True:
            self._refed.clear()
            # Descriptions and wills are asked for again, for the sake of a new topic that shares them.
            describing, chosen = await self._route(self.feeds)
            added, refused = [topic for topic in chosen if topic not in subscribed], []
            if describing:  # first, so that their retained messages come first. A broker may refuse them
                await client.subscribe([(topic, 0) for topic in describing])
            if added:
                granted = await client.subscribe([(topic, 0) for topic in added])  # at QoS 0 nothing is resent
                refused = [topic for topic, code in zip(added, granted, strict=True) if code != 0]
            if dropped := subscribed.difference(describing, chosen):
                await client.unsubscribe(list(dropped))
            subscribed = {*describing, *chosen} - {*refused}
            self.report(f"The broker refused the subscription to {refused[0]}." if refused else None)
            has_subscribed.set()
            await self._refed.wait()

    async def _keep_watch(self, subscribed: asyncio.Event) -> None:
        """Send heartbeats, and end the values that went unconfirmed after a gap."""
        await subscribed.wait()
        beat_due: dict[int, float] = {}
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            due = {
                r.feed.space: r for r in self._readers.values() if beat_due.get(r.feed.space_id, 0) <= time.monotonic()
            }
            for reader in self._readers.values():
                reader.held.heard_at = now()
            for space, held in {r.feed.space: r.held for r in self._readers.values() if r.held.overdue()}.items():
                await self._backlog.afterwards(space, partial(end_overdue, self.service, space, held)).wait()
            if due:
                await self._backlog.afterwards("heartbeat", partial(record_heartbeat, self.service, list(due))).wait()
                beat_due |= {reader.feed.space_id: time.monotonic() + HEARTBEAT_SECONDS for reader in due.values()}
                self.set_behind(self.behind - due.keys())

    async def _route(self, feeds: list[Feed]) -> tuple[list[str], list[str]]:
        """Returns the filters of what describes the topics, and their own. Only a new space needs the database."""
        held = {feed.space_id: self._held[feed.space_id] for feed in feeds if feed.space_id in self._held}
        for feed in feeds:
            if feed.space_id not in held:
                held[feed.space_id] = await asyncio.to_thread(_load_held, self.service, feed, feeds)
        self._held, before = held, self._readers
        self._readers = {f.id: before.get(f.id) or TopicReader(f, held[f.space_id]) for f in feeds}
        if ended := [reader for id_, reader in before.items() if id_ not in self._readers]:
            ending = partial(end_topics, self.service, ended, [*self._readers.values()])
            self._backlog.afterwards(ended[0].feed.source, ending)
        filters: dict[str, list[TopicReader]] = {}
        self._by_filter = MQTTMatcher()  # type: ignore[no-untyped-call]
        for reader in self._readers.values():
            for topic in (*reader.describing_filters, reader.feed.source):
                filters.setdefault(topic, []).append(reader)
                self._by_filter[topic] = filters[topic]
        chosen = dict.fromkeys(feed.source for feed in feeds)
        return [topic for topic in filters if topic not in chosen], list(chosen)

    async def _receive(self, client: aiomqtt.Client) -> None:
        base, discovery = (f"{self.link.options[key]}/" for key in ("base_topic", "discovery_prefix"))
        at = 0
        async for received in client.messages:
            topic = received.topic.value
            if topic.startswith(base) or (topic.startswith(discovery) and f"/{PREFIX}" in topic):
                continue
            at = max(now(), min(at + 1, now() + _MAX_AHEAD_MS))  # two messages in one millisecond are still two
            message = Message(topic, received.payload[: payload_limit(topic) + 1], received.retain, at)
            readers = chain.from_iterable(self._by_filter.iter_match(topic))  # type: ignore[no-untyped-call]
            self._backlog.add(dict.fromkeys(readers), message)


def _load_held(service: Service, feed: Feed, feeds: list[Feed]) -> Held:
    renames = sensor_renames(service, feed.space)
    names = {
        name: renames.get(name, name) for other in feeds if other.space_id == feed.space_id for name in other.topics
    }
    devices = Counter(names.values())
    return Held(latest_readings(service, feed.space), {name for name, sensor in names.items() if devices[sensor] > 1})
