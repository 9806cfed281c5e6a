"""Server-sent events that last as long as the caller's key does."""

import time
from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import aclosing
from typing import TypeAlias

import orjson
from fastapi import Request
from fastapi.responses import StreamingResponse

from occupancy.api.problems import EXPECTED

# The name and the data of each. A source gives some, or none, every few seconds.
Events: TypeAlias = Iterable[tuple[str, object]]

_KEEP_ALIVE_SECONDS = 15  # proxies close a silent connection


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


def stream_events(request: Request, source: AsyncGenerator[Events]) -> EventStream:
    return EventStream(_encoded(request, source), headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"})


async def _encoded(request: Request, source: AsyncGenerator[Events]) -> AsyncIterator[bytes]:
    yield b"retry: 2000\n\n"
    sent_at = time.monotonic()
    async with aclosing(source):
        async for events in source:
            try:
                await request.scope["identify"](request)
            except EXPECTED:
                return  # the key was revoked, or the browser signed out
            text = b"".join(b"event: %b\ndata: %b\n\n" % (name.encode(), orjson.dumps(data)) for name, data in events)
            if text or time.monotonic() - sent_at > _KEEP_ALIVE_SECONDS:
                yield text or b":\n\n"
                sent_at = time.monotonic()
