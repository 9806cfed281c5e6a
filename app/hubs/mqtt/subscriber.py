"""Store the readings that arrive on the chosen topics."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from itertools import chain

import aiomqtt
from paho.mqtt.matcher import MQTTMatcher

from app.errors import InvalidInputError, NotFoundError, TooLargeError, UnavailableError
from app.hubs.changes import Changes
from app.hubs.duty import Duty, until_one_ends
from app.hubs.mqtt.broker import open_client
from app.hubs.mqtt.messages import MAX_PAYLOAD_BYTES, Message, TopicReader
from app.hubs.names import PREFIX
from app.readings import Readings, merge_readings, now
from app.readings.names import MAX_NAME_LENGTH
from app.spaces.intake.recording import record_readings
from app.spaces.intake.uploads import MAX_TIME_AHEAD
from app.spaces.service import Service
from app.store.links import Feed, Link
from app.store.readings import LATEST, load_readings
from app.store.sensors import load_sensors

MAX_WAITING_MESSAGES = 20_000
_OUR_DOMAINS = ("binary_sensor", "sensor")
_BATCH = 500
_PROBLEM_SECONDS = 300
_RETRY_SECONDS = 1


class Subscriber(Duty):
    def __init__(self, service: Service, changes: Changes, link: Link, feeds: list[Feed]) -> None:
        super().__init__(service, changes, link, feeds)
        # A broker keeps no history, so messages wait here while the database is down.
        self._waiting: deque[tuple[TopicReader, Message]] = deque(maxlen=MAX_WAITING_MESSAGES)
        self._unstored: dict[str, Readings] = {}  # read from those, by space; it outlives a lost connection too
        self._arrived = asyncio.Event()
        self._problem_at: float | None = None

    async def work(self) -> None:
        self._readers = await asyncio.to_thread(self._make_readers)
        async with open_client(self.link, "in") as client:
            filters = {topic: 0 for reader in self._readers for topic in reader.filters}  # at QoS 0 nothing is resent
            granted = await client.subscribe(list(filters.items()))
            refused = [topic for topic, code in zip(filters, granted, strict=True) if code != 0]
            self.report(f"The broker refused the subscription to {refused[0]}." if refused else None)
            self._arrived.set()
            await until_one_ends(self._receive(client), self._store_waiting())

    def _make_readers(self) -> list[TopicReader]:
        held: dict[str, dict[str, float]] = {}
        for name in {feed.space for feed in self.feeds}:
            with suppress(NotFoundError), self.service.reading(name) as (connection, space):
                latest = load_readings(connection, load_sensors(connection, space.id).values(), LATEST)
                values = {sensor: float(series.values[-1]) for sensor, series in latest.items()}
                held[name] = values | {former: values[to] for former, to in space.renames.items() if to in values}
        return [TopicReader(feed, held[feed.space]) for feed in self.feeds if feed.space in held]

    async def _receive(self, client: aiomqtt.Client) -> None:
        by_filter = MQTTMatcher()  # type: ignore[no-untyped-call]
        for topic in {topic for reader in self._readers for topic in reader.filters}:
            by_filter[topic] = [reader for reader in self._readers if topic in reader.filters]
        discovery = self.link.options["discovery_prefix"]
        own = (f"{self.link.options['base_topic']}/", *(f"{discovery}/{of}/{PREFIX}" for of in _OUR_DOMAINS))
        at = 0
        async for received in client.messages:
            topic = received.topic.value
            if topic.startswith(own):
                continue
            at = max(now(), min(at + 1, now() + _BATCH))  # two messages in one millisecond are still two
            message = Message(topic, received.payload[: MAX_PAYLOAD_BYTES + 1], received.retain, at)
            readers = chain.from_iterable(by_filter.iter_match(topic))  # type: ignore[no-untyped-call]
            self._waiting.extend((reader, message) for reader in dict.fromkeys(readers))
            self._arrived.set()

    async def _store_waiting(self) -> None:
        while True:
            await self._arrived.wait()
            self._arrived.clear()
            while self._unstored or self._waiting:
                if not self._unstored:
                    batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _BATCH))]
                    self._unstored, problem = await asyncio.to_thread(_read, batch)
                    self._note(problem)
                for space, readings in list(self._unstored.items()):
                    await self._store(space, readings)
                    del self._unstored[space]

    def _note(self, problem: str | None) -> None:
        """A problem stands for some minutes, so that a stream of bad messages floods neither log nor database."""
        if self._problem_at is None:
            if problem:
                self._problem_at = time.monotonic()
                self.report(problem)
        elif time.monotonic() - self._problem_at > _PROBLEM_SECONDS:
            self._problem_at = time.monotonic() if problem else None
            self.report(problem)

    async def _store(self, space: str, readings: Readings) -> None:
        while True:
            try:
                await asyncio.to_thread(record_readings, self.service, space, readings, create=False)
            except UnavailableError:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            except NotFoundError:
                pass  # a deleted space stays deleted
            except TooLargeError as error:
                self._note(f"{space}: {error}")
            except Exception:
                del self._unstored[space]  # or they would stand in the way of every later reading
                raise
            return


def _read(batch: list[tuple[TopicReader, Message]]) -> tuple[dict[str, Readings], str | None]:
    """By space, and the last problem. That names the topic only, as it is logged and a payload is a reading."""
    by_space: dict[str, Readings] = {}
    problem = None
    # A state's attributes follow it, and it needs them first.
    for reader, message in sorted(batch, key=lambda pair: not pair[1].topic.endswith(("_measurement", "_class"))):
        try:
            readings = reader.read(message)
        except (InvalidInputError, TooLargeError):
            problem = f"A message on {message.topic} was skipped: it holds no reading."
            continue
        if any(len(name) > MAX_NAME_LENGTH for name in readings):
            problem = f"A message on {message.topic} was skipped: a name is over {MAX_NAME_LENGTH} characters."
            continue
        if readings := {n: s for n, s in readings.items() if s.times[-1] <= message.at + MAX_TIME_AHEAD}:
            by_space[reader.feed.space] = merge_readings(by_space.get(reader.feed.space, {}), readings)
    return by_space, problem
