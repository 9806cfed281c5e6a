"""Copy what Home Assistant's recorder has, and we lack, into a space."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from occupancy.formats.home_assistant import read_history
from occupancy.hubs.home_assistant.session import Session
from occupancy.hubs.home_assistant.statistics import copy_statistics
from occupancy.readings import DAY, HOUR, MINUTE, Readings, iso_time, merge_readings, now
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.linking.names import PREFIX
from occupancy.spaces.service import Service
from occupancy.store.links import Feed

FIRST_DAYS = 30
# A feed's mark stays this far behind our clock, which covers the hub's clock and a connection that died unnoticed.
OVERLAP = 10 * MINUTE
_PAGE = 3 * HOUR
_READINGS_A_WRITE = 50_000
_COMMIT_SECONDS = 60


async def await_recorder(session: Session) -> None:
    """Return once every earlier change can be queried. The recorder commits only every few seconds.

    A stream of history makes it commit. With nothing to send, the stream sends one event before that and one after.
    """
    start = iso_time(now() - DAY)
    stream = await session.subscribe("history/stream", entity_ids=[f"{PREFIX}none.none"], start_time=start)
    with suppress(TimeoutError):
        async with asyncio.timeout(_COMMIT_SECONDS):
            await stream.next()
            await stream.next()
    await session.unsubscribe(stream)


async def copy_history(service: Service, session: Session, feed: Feed, entities: list[str], moved: set[str]) -> None:
    """From each entity's mark up to now. Copying a period twice does no harm. The past of `moved` is another room's."""
    by_start: dict[int, list[str]] = {}
    first = now() - FIRST_DAYS * DAY
    for entity in entities:
        if entity in feed.synced or entity not in moved:
            by_start.setdefault(feed.synced.get(entity, first), []).append(entity)
    for start, group in by_start.items():
        async for readings in _pieces(session, group, start):
            await asyncio.to_thread(record_readings, service, feed.space, readings, create=False)
    await copy_statistics(service, session, feed.space, by_start.get(first, []), first)


async def _pieces(session: Session, entities: list[str], start: int) -> AsyncIterator[Readings]:
    gathered: Readings = {}
    for since in range(start, max(now(), start + 1), _PAGE):
        # Both ends are exclusive. The last page has none, in case the hub's clock is ahead of ours.
        end = {"end_time": iso_time(since + _PAGE + 1)} if since + _PAGE < now() - OVERLAP else {}
        page = await session.call(
            "history/history_during_period",
            entity_ids=entities,
            start_time=iso_time(since),
            include_start_time_state=False,  # it would come with the page's time, as if it had just changed
            minimal_response=False,  # that would hide a change of unit
            **end,
        )
        if page:
            gathered = merge_readings(gathered, await asyncio.to_thread(read_history, page))
        if sum(map(len, gathered.values())) >= _READINGS_A_WRITE:
            yield gathered
            gathered = {}
    if gathered:
        yield gathered
