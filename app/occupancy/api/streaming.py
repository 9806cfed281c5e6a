"""Files that are sent as they are written."""

from contextlib import closing

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from occupancy.spaces.transfer.streams import Pieces


class Download(StreamingResponse):
    """If the client leaves early, the file's scratch space is freed at once, and not when the collector comes by."""

    def __init__(self, pieces: Pieces, disposition: str, status_code: int = 200) -> None:
        super().__init__(pieces, status_code, {"Content-Disposition": disposition})
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._pieces):
            await super().__call__(scope, receive, send)
