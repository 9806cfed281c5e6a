"""Files that are sent as they are written."""

from collections.abc import AsyncIterator
from contextlib import closing

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from occupancy.spaces.transfer.streams import Pieces

_WRITERS = RunVar[CapacityLimiter]("writers")


class Download(StreamingResponse):
    """If the client leaves early, the file's scratch space is freed at once, and not when the collector comes by."""

    def __init__(self, pieces: Pieces, disposition: str, status_code: int = 200) -> None:
        super().__init__(_in_turns(pieces), status_code, {"Content-Disposition": disposition})
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._pieces):
            await super().__call__(scope, receive, send)


async def _in_turns(pieces: Pieces) -> AsyncIterator[bytes]:
    """Writing a piece takes far more memory than the piece does, so only two are written at once."""
    _WRITERS.set(writers := _WRITERS.get(CapacityLimiter(2)))
    while (piece := await to_thread.run_sync(lambda: next(pieces, None), limiter=writers)) is not None:
        yield piece
