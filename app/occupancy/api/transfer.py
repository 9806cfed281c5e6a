"""Move a space from one service to another."""

from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from occupancy.access.roles import Role
from occupancy.api.dependencies import SPACE_PATH, PathSpace, TheService, needs
from occupancy.api.receiving import received
from occupancy.api.streaming import Download
from occupancy.spaces import catalog
from occupancy.spaces.catalog import SpaceView
from occupancy.spaces.transfer import exporting, importing

router = APIRouter(prefix=SPACE_PATH, tags=["Spaces"])

_BODY = {"required": True, "content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}


class ZipResponse(Download):
    media_type = "application/zip"


@router.get("/export", response_class=ZipResponse, dependencies=[needs(Role.ADMIN)])
def export_space(service: TheService, space: PathSpace) -> Response:
    """The whole space in one file: readings, labels, excluded periods, settings, versions and rooms."""
    disposition = f"attachment; filename*=UTF-8''{quote(space, safe='')}.occupancy.zip"
    return ZipResponse(exporting.export_space(service, space), disposition)


@router.post("/import", status_code=201, dependencies=[needs(Role.ADMIN)], openapi_extra={"requestBody": _BODY})
async def import_space(service: TheService, space: PathSpace, request: Request) -> SpaceView:
    """Make a new space from an exported file. An existing space is never overwritten."""
    async with received(request) as (body, _, budget):
        await run_in_threadpool(importing.import_space, service, space, body, budget)
    return await run_in_threadpool(catalog.get_space, service, space)
