"""Changes of occupancy as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from occupancy.api.dependencies import TheService
from occupancy.api.problems import EXPECTED
from occupancy.spaces.fields import space_name
from occupancy.spaces.inference.changes import Batch, Changes

_KEY_CHECK_SECONDS = 2
_KEEP_ALIVE_SECONDS = 15  # proxies close a silent connection

router = APIRouter(tags=["Hubs"])


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@router.get("/events", response_class=EventStream)
async def events(service: TheService, request: Request, space: str | None = None) -> Response:
    """A `prediction` event for each space, then one at each real change, and `removed` when a space is deleted.

    A prediction here also has `since`: when its state began, or null if that was over a day before anyone watched.
    It has `summary`, its cause in one sentence. A parent has no `rooms` here, since each has its own events.
    """
    name = None if space is None else space_name(space)
    if name is not None:
        await run_in_threadpool(service.live.home, name)
    return EventStream(_stream(request, name), headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"})


async def _stream(request: Request, space: str | None) -> AsyncIterator[bytes]:
    changes: Changes = request.scope["state"]["changes"]
    with changes.watch(space) as watcher:
        yield b"retry: 2000\n\n"
        sent_at = time.monotonic()
        while not changes.closed:
            batch: Batch = {}
            with suppress(TimeoutError):
                async with asyncio.timeout(_KEY_CHECK_SECONDS):
                    batch = await watcher.take()
            try:
                await request.scope["identify"](request)
            except EXPECTED:
                return  # the key was revoked, or the browser signed out
            if batch or time.monotonic() - sent_at > _KEEP_ALIVE_SECONDS:
                yield _encode(batch) or b":\n\n"
                sent_at = time.monotonic()


def _encode(batch: Batch) -> bytes:
    return b"".join(
        b"event: %b\ndata: %b\n\n" % (b"prediction" if row else b"removed", orjson.dumps(row or {"space": name}))
        for name, row in batch.items()
    )
