"""The ASGI application."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import Depends, Request, Response
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.routing import Mount, Router
from starlette.types import ASGIApp

from occupancy.access.keyring import Keyring
from occupancy.api import (
    control,
    entities,
    events,
    fit,
    health,
    hub_config,
    hubs,
    keys,
    labels,
    metrics,
    models,
    predict,
    readings,
    rounds,
    spaces,
    transfer,
    uploads,
)
from occupancy.api.dependencies import refuse_unknown_options
from occupancy.api.gate import Gate
from occupancy.api.identity import DOCS_ASSETS
from occupancy.api.plain_routes import plain_routes
from occupancy.api.problems import EXPECTED, RESPONSES, problem
from occupancy.api.traffic import Traffic
from occupancy.hubs.linker import Linker
from occupancy.spaces.control.recorder import recording_answers
from occupancy.spaces.inference.changes import Changes
from occupancy.spaces.service import Service
from occupancy.web import files, history, pulse, session
from occupancy.web.identity import identify
from occupancy.worker.loop import Worker

_ROUTERS = [
    fit.router,
    predict.router,
    readings.router,
    labels.router,
    rounds.router,
    control.router,
    uploads.router,
    spaces.router,
    models.router,
    transfer.router,
    history.router,
    pulse.router,
    keys.router,
    metrics.router,
    events.router,
    entities.router,
    hub_config.router,
    hubs.router,
]


def create_application(service: Service, worker: Worker | None = None) -> ASGIApp:
    """The database must be migrated. `worker` is the one that runs in this process, if any."""
    keyring = Keyring(service.settings, service.database)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[dict[str, Any]]:
        stop = threading.Event()
        followers = [service.live.follow(stop), keyring.follow(stop)]
        changes = Changes(service)
        linker = Linker(service, changes)
        try:
            async with linker.running(), recording_answers(service, changes):
                yield {"service": service, "keyring": keyring, "changes": changes, "linker": linker}
        finally:
            changes.close()
            stop.set()
            for follower in followers:
                follower.join(2)  # so that its connection is back before the pool closes

    api = FastAPIOffline(
        title="Occupancy",
        summary="Room occupancy from smart-home sensors, learnt without labels.",
        version=version("occupancy-service"),
        static_url=DOCS_ASSETS,
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],  # wherever openapi.json was found, which may be under a prefix
        responses=RESPONSES,
        exception_handlers=dict.fromkeys((*EXPECTED, Exception), _answer_with_problem),
    )
    for router in (health.router, session.router, files.router):
        api.include_router(router)
    for router in _ROUTERS:
        # The gate checks the key. HTTPBearer only tells OpenAPI about it.
        dependencies = [Depends(HTTPBearer(auto_error=False)), Depends(refuse_unknown_options)]
        if worker and router is fit.router:
            dependencies.append(_expecting_jobs(worker))
        api.include_router(router, dependencies=dependencies)
    routes = Router([*plain_routes(predict.router, readings.router), Mount("", api)], lifespan=lifespan)
    return Traffic(Gate(routes, partial(identify, keyring)))


def _expecting_jobs(worker: Worker) -> Any:
    async def expect(request: Request) -> None:
        if request.method == "POST":
            worker.expect_job()

    return Depends(expect)


async def _answer_with_problem(_: Request, error: Exception) -> Response:
    return problem(error)
