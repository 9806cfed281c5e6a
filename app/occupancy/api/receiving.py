"""Taking in a body that holds readings, without letting it or what it unpacks to fill the memory."""

import asyncio
import gc
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import TemporaryFile
from typing import IO, NamedTuple
from weakref import WeakKeyDictionary

from fastapi import Request

from occupancy.chores import trim_memory
from occupancy.errors import UnavailableError
from occupancy.formats import Body, Budget

_SMALL_BYTES = 256 * 1024
_PACKED = (b"\x1f\x8b", b"PK", b"--")  # gzip, zip, and a form that may hold either
_TURNS: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


class Received(NamedTuple):
    """head: the body, or the start of a large one."""

    body: Body
    head: bytes
    budget: Budget


@asynccontextmanager
async def received(request: Request) -> AsyncIterator[Received]:
    """A large body waits on disk. Those that may need much of the shared budget take turns, once they have arrived."""
    head, file = b"", None
    async with AsyncExitStack() as closing:
        async for chunk in request.stream():
            if file is None and len(head := head + chunk) > _SMALL_BYTES:
                file, chunk = closing.enter_context(TemporaryFile(buffering=0)), head  # noqa: SIM115
            if file:
                await asyncio.to_thread(_write, file, chunk)
        if file or head.startswith(_PACKED):
            await closing.enter_async_context(_TURNS.setdefault(asyncio.get_running_loop(), asyncio.Lock()))
            await asyncio.to_thread(_make_room)
        yield Received(file or head, head, closing.enter_context(Budget()))


def _make_room() -> None:
    gc.collect()  # what a refused upload held hangs on its error's traceback
    trim_memory()


def _write(file: IO[bytes], chunk: bytes) -> None:
    try:
        while chunk:
            chunk = chunk[file.write(chunk) :]
    except OSError as error:
        raise UnavailableError(f"The upload could not be put on disk: {error.strerror}.") from error
