"""Messages between the broker and the database. A broker keeps no history, so they wait here while that is down."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from occupancy.errors import InvalidInputError, NotFoundError, TooLargeError, UnavailableError
from occupancy.hubs.mqtt.ending import remember_topics
from occupancy.hubs.mqtt.messages import Message, TopicReader
from occupancy.readings import Readings, merge_readings
from occupancy.readings.names import MAX_NAME_LENGTH
from occupancy.readings.times import MAX_TIME_AHEAD
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.service import Service

MAX_WAITING_MESSAGES = 20_000
_BATCH = 500
_PROBLEM_SECONDS = 300
_RETRY_SECONDS = 1
log = logging.getLogger(__name__)


class Backlog:
    def __init__(self, service: Service, on_problem: Callable[[str | None], None]) -> None:
        self._service, self._on_problem = service, on_problem
        self._waiting: deque[tuple[TopicReader, Message]] = deque(maxlen=MAX_WAITING_MESSAGES)
        self._afterwards: deque[tuple[str, Callable[[], None], asyncio.Event]] = deque()
        self._arrived = asyncio.Event()
        self._closed = False
        self._problem_at: float | None = None

    def add(self, readers: Iterable[TopicReader], message: Message) -> None:
        self._waiting.extend((reader, message) for reader in readers)
        self._arrived.set()

    def afterwards(self, subject: str, write: Callable[[], None]) -> asyncio.Event:
        """A write that must follow the messages that are waiting. The event is set once it has been made."""
        self._afterwards.append((subject, write, done := asyncio.Event()))
        self._arrived.set()
        return done

    def close(self) -> None:
        self._closed = True
        self._arrived.set()

    async def store(self) -> None:
        """Until it is closed and empty."""
        while self._waiting or self._afterwards or not self._closed:
            await self._arrived.wait()
            self._arrived.clear()
            # Later messages wait their turn, or a busy broker would put these writes off for ever.
            writes, earlier = len(self._afterwards), len(self._waiting)
            while earlier > 0 and self._waiting:
                earlier -= _BATCH
                batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), _BATCH))]
                by_space, problem = await asyncio.to_thread(_read, batch)
                self._note(problem)
                for space, readings in by_space.items():
                    readers = {reader for reader, _ in batch if reader.feed.space == space}
                    await self._store(space, partial(self._record, space, readings, readers))
            for subject, write, done in [self._afterwards.popleft() for _ in range(writes)]:
                await self._store(subject, write)
                done.set()

    def _note(self, problem: str | None) -> None:
        """A problem stands for some minutes, so that a stream of bad messages floods neither log nor database."""
        if self._problem_at is None:
            if problem:
                self._problem_at = time.monotonic()
                self._on_problem(problem)
        elif time.monotonic() - self._problem_at > _PROBLEM_SECONDS:
            self._problem_at = time.monotonic() if problem else None
            self._on_problem(problem)

    def _record(self, space: str, readings: Readings, readers: Iterable[TopicReader]) -> None:
        for reader in readers:
            remember_topics(self._service, reader)
        record_readings(self._service, space, readings, create=False)

    async def _store(self, subject: str, write: Callable[[], None]) -> None:
        while True:
            try:
                await asyncio.to_thread(write)
            except UnavailableError:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            except NotFoundError:
                pass  # a deleted space stays deleted
            except TooLargeError as error:
                self._note(f"{subject}: {error}")
            except Exception:  # they must not stand in the way of every later reading
                log.exception("Could not store readings from MQTT")
                self._note(f"{subject}: readings could not be stored. The service's log has the details.")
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
        except Exception:  # the other messages must go on
            log.exception("Could not read a message from MQTT")
            continue
        if any(len(name) > MAX_NAME_LENGTH for name in readings):
            problem = f"A message on {message.topic} was skipped: a name is over {MAX_NAME_LENGTH} characters."
            continue
        if readings := {n: s for n, s in readings.items() if s.times[-1] <= message.at + MAX_TIME_AHEAD}:
            reader.feeds(dict.fromkeys(readings, message.topic))
            by_space[reader.feed.space] = merge_readings(by_space.get(reader.feed.space, {}), readings)
    return by_space, problem
