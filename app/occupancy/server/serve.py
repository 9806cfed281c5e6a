"""Migrate, then serve, with a worker in the same process."""

import gc
import logging
import socket
import threading
from collections.abc import Callable
from contextlib import closing, nullcontext

import uvicorn

from occupancy.chores import keep_memory_trimmed, repeat
from occupancy.errors import ConflictError
from occupancy.server.advertisement import advertised
from occupancy.server.application import create_application
from occupancy.server.connections import KEEP_ALIVE_SECONDS, LimitedConnection, allow_enough_open_files, drop_overdue
from occupancy.settings import Settings
from occupancy.spaces.service import Service
from occupancy.store.migrate import migrate
from occupancy.worker.loop import Worker

_GRACE_SECONDS = 10
_TIDY_SECONDS = 5
_TICKS_A_SECOND = 10  # uvicorn's
log = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    async def on_tick(self, counter: int) -> bool:
        if counter % _TICKS_A_SECOND == 0:
            drop_overdue(self.server_state.connections)
        return await super().on_tick(counter)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for open responses before it ends the lifespan, and an event stream never ends by itself.
        self.lifespan.state["changes"].close()
        await super().shutdown(sockets)


def serve(
    settings: Settings, host: str, port: int, *, worker: bool, prepare: Callable[[Service, str], None] | None = None
) -> None:
    """`prepare` runs on the migrated database, with the service's URL, before the first request is answered."""
    with _listen(host, port) as listener, closing(Service(settings)) as service:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        migrate(service.database)
        own_worker = Worker(settings, service.database) if worker else None
        application = create_application(service, own_worker)
        config = uvicorn.Config(
            application,
            log_config=None,
            access_log=False,  # a query holds readings
            server_header=False,
            proxy_headers=settings.ingress_peer is None,  # or a header could stand in for that peer
            ws="none",
            lifespan="on",
            http=LimitedConnection,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        allow_enough_open_files()
        keep_memory_trimmed(stop := threading.Event())
        if service.database.sqlite_files:
            repeat(service.database.sqlite_files.tidy, _TIDY_SECONDS, stop, name="tidying of the database's files")
        gc.freeze()  # or each full collection would hold up requests to walk every module again
        gc.set_threshold(10_000)  # at the default of 700, a large JSON history takes a quarter longer
        with own_worker.running() if own_worker else nullcontext(), advertised(service, listener):
            if prepare:
                prepare(service, url)
            log.info("Serving on %s (API reference at %s/docs)", url, url)
            _Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ConflictError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from error
