"""Probes. They need no key."""

import asyncio

from fastapi import APIRouter
from pydantic import Field

from occupancy.api.dependencies import TheService
from occupancy.errors import UnavailableError
from occupancy.spaces.fields import View
from occupancy.spaces.service import Service
from occupancy.store.condition import check_writable
from occupancy.store.worker_liveness import count_workers

_PATIENCE_SECONDS = 5

router = APIRouter(tags=["Health"])


class Health(View):
    status: str


class Readiness(Health):
    workers: int = Field(description="How many are alive. With none, all but training works, and jobs wait.")


@router.get("/health")
async def health() -> Health:
    """The process is up."""
    return Health(status="ok")


@router.get("/ready")
async def ready(service: TheService) -> Readiness:
    """The database answers and takes writes, and its disk has room. Otherwise 503, with the cause."""
    try:
        # Not on the routes' threads, which may all be busy while the database is well.
        return await asyncio.wait_for(asyncio.to_thread(_readiness, service), _PATIENCE_SECONDS)
    except TimeoutError:
        raise UnavailableError(f"The database has not answered in {_PATIENCE_SECONDS} s.") from None


def _readiness(service: Service) -> Readiness:
    check_writable(service.database)
    return Readiness(status="ready", workers=count_workers(service.database, service.settings.worker_timeout_seconds))
