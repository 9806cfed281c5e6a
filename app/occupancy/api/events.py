"""Changes of occupancy as server-sent events."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from occupancy.api.dependencies import TheService
from occupancy.api.event_stream import Events, EventStream, stream_events
from occupancy.readings.names import space_name
from occupancy.spaces.inference.changes import Batch, Changes

_KEY_CHECK_SECONDS = 2

router = APIRouter(tags=["Hubs"])


@router.get("/events", response_class=EventStream)
async def events(service: TheService, request: Request, space: str | None = None) -> Response:
    """A `prediction` event for each space, then one at each real change, and `removed` when a space is deleted.

    A prediction here also has `since`: when its state began, or null if that was over a day before anyone watched.
    It has `summary`, its cause in one sentence. A parent has no `rooms` here, since each has its own events.
    """
    name = None if space is None else space_name(space)
    if name is not None:
        await run_in_threadpool(service.live.home, name)
    return stream_events(request, _events(request.scope["state"]["changes"], name))


async def _events(changes: Changes, space: str | None) -> AsyncGenerator[Events]:
    with changes.watch(space) as watcher:
        while not changes.closed:
            batch: Batch = {}
            with suppress(TimeoutError):
                async with asyncio.timeout(_KEY_CHECK_SECONDS):
                    batch = await watcher.take()
            yield [("prediction", row) if row else ("removed", {"space": name}) for name, row in batch.items()]
