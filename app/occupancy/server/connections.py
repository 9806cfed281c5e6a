"""Limits on connections, which uvicorn lacks: it takes headers of any size, and waits for them for any time."""

import asyncio
import math
import resource
import time
from collections.abc import Iterable
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 64 * 2**10
MAX_CONNECTIONS = 800  # leaves files for the database even where a process may open only 1,024
FIRST_REQUEST_SECONDS = 20
# Longer than hubs keep an idle connection. Otherwise a reading sent just as we close it is lost.
KEEP_ALIVE_SECONDS = 75
STALLED_READER_SECONDS = 60
_OPEN_FILES = 8192


class LimitedConnection(HttpToolsProtocol):
    """A connection that is being answered has no deadline as long as its client reads, so event streams stay open."""

    _request_due = _read_due = math.inf
    _header_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._request_due = time.monotonic() + FIRST_REQUEST_SECONDS
        if len(self.connections) > MAX_CONNECTIONS:
            # Another makes room, so that clients without a key cannot keep hubs out. Failing that, the new one goes.
            spare = (other for other in _limited(self.connections) if other is not self and other._is_spare())
            min(spare, key=lambda other: other._request_due, default=self)._drop()

    def data_received(self, data: bytes) -> None:
        # In slices, because the parser gathers a header of any length before it reports it.
        while data and not self.transport.is_closing():
            room = MAX_HEADER_BYTES - self._header_bytes
            if room == 0:
                return self.send_400_response(f"The address and headers are over {MAX_HEADER_BYTES // 2**10} KiB.")
            piece, data = data[:room], data[room:]
            self._header_bytes += len(piece)
            super().data_received(piece)
        return None

    def on_headers_complete(self) -> None:
        self._header_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        self._request_due = time.monotonic() + KEEP_ALIVE_SECONDS  # uvicorn's own timer ends at the first byte
        super().on_response_complete()

    def pause_writing(self) -> None:
        self._read_due = time.monotonic() + STALLED_READER_SECONDS
        super().pause_writing()

    def resume_writing(self) -> None:
        self._read_due = math.inf
        super().resume_writing()

    def drop_if_overdue(self, now: float) -> None:
        if now > self._read_due or (now > self._request_due and self._is_idle()):
            self._drop()

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _is_spare(self) -> bool:
        return self._is_idle() or self.cycle.scope.get("role") is None  # the gate notes a valid key's role

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()


def drop_overdue(connections: Iterable[object]) -> None:
    """Call it every second."""
    now = time.monotonic()
    for connection in _limited(connections):
        connection.drop_if_overdue(now)


def allow_enough_open_files() -> None:
    """Room for a burst of new connections, and for a scratch file for each request."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < soft < _OPEN_FILES:
        allowed = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def _limited(connections: Iterable[object]) -> list[LimitedConnection]:
    return cast(list[LimitedConnection], list(connections))
