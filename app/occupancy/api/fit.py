"""Upload history, train, and follow the job."""

import asyncio
import time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from occupancy.access.roles import Role
from occupancy.api.bodies import UPLOAD_BODY, StoreQuery
from occupancy.api.dependencies import MAX_ID, TheService, needs
from occupancy.api.receiving import received
from occupancy.errors import InvalidInputError
from occupancy.readings.names import space_name
from occupancy.spaces import jobs
from occupancy.spaces.fields import View
from occupancy.spaces.ingest import uploads
from occupancy.spaces.ingest.report import UploadReport
from occupancy.spaces.ingest.uploads import FitJob, FitOptions
from occupancy.spaces.jobs import JobView
from occupancy.spaces.service import Service

MAX_WAIT_SECONDS = 600

router = APIRouter(tags=["Training"])


class FitQuery(StoreQuery):
    label: str | None = Field(None, description="A column that holds the truth. It is never a feature.")
    features: Literal["activity", "raw"] | None = Field(None, description="raw: rows go to the mixture untouched.")
    max_components: int | None = Field(None, ge=1, le=64)
    seed: int | None = Field(None, ge=0, lt=2**32)
    replaces: int | None = Field(None, ge=0, le=MAX_ID, description="An earlier upload to undo first. For admins.")
    wait: bool = Field(False, description="Answer when the job has ended.")
    dry_run: bool = Field(False, description="Give the upload report, and store nothing.")


class Jobs(View):
    jobs: list[JobView]


@router.post(
    "/fit",
    status_code=202,
    response_model=FitJob | UploadReport,
    responses={200: {"model": FitJob | UploadReport, "description": "The ended job, or a dry run's report"}},
    dependencies=[needs(Role.HUB)],
    openapi_extra=UPLOAD_BODY,
)
async def fit(
    service: TheService, query: Annotated[FitQuery, Query()], request: Request, response: Response
) -> FitJob | UploadReport | None:
    """Add the body's readings to the space and queue its home's training. An empty body retrains.

    The space remembers `parent`, `timezone`, `label`, `features`, `max_components` and `seed`.
    A `room` or `area` column makes and fills the rooms of a home.
    """
    options = FitOptions(
        query.timezone, query.features, query.max_components, query.seed, query.label, query.parent, query.replaces
    )
    if query.replaces is not None:
        request.scope["role"].require(Role.ADMIN)
    async with received(request) as (body, head, budget):
        name, upload = query.space_for(head), None
        if body is not head or head.strip():
            reading = query.read_options(request, budget=budget, lists_rows=False)
            upload = await run_in_threadpool(uploads.read_history, service, name, body, reading, query.parent)
        if query.replaces is not None and upload is None:
            raise InvalidInputError("Replacing an upload needs the file that takes its place.")
        if query.dry_run:
            if upload is None:
                raise InvalidInputError("This file is empty.")
            response.status_code = 200
            return await run_in_threadpool(uploads.try_upload, service, name, upload, options)
        job = await run_in_threadpool(uploads.fit, service, name, upload, options)
        del upload
    response.headers["Location"] = f"/jobs/{job.id}"
    if query.wait:
        job = FitJob(**dict(await _ended(service, job.id, request)), upload=job.upload)
        response.status_code = 200 if job.finished_at else 202
    return job


@router.get("/jobs")
def list_jobs(service: TheService, space: str | None = None, limit: Annotated[int, Query(ge=1, le=1000)] = 50) -> Jobs:
    """Newest first."""
    return Jobs(jobs=jobs.list_jobs(service, None if space is None else space_name(space), limit))


@router.get("/jobs/{job_id}")
def get_job(service: TheService, job_id: str) -> JobView:
    return jobs.get_job(service, job_id)


@router.post("/jobs/{job_id}/cancel", dependencies=[needs(Role.ADMIN)])
def cancel_job(service: TheService, job_id: str) -> JobView:
    """The readings that came with it stay."""
    return jobs.cancel_job(service, job_id)


async def _ended(service: Service, job_id: str, request: Request) -> JobView:
    started = time.monotonic()
    while True:
        job = await run_in_threadpool(jobs.get_job, service, job_id)
        waited = time.monotonic() - started
        if job.finished_at or waited > MAX_WAIT_SECONDS or await request.is_disconnected():
            return job
        await asyncio.sleep(min(0.02 + waited / 50, 0.5))
