"""Queue training, and follow it."""

from dataclasses import asdict

from pydantic import Field
from sqlalchemy import Connection

from occupancy.errors import BusyError, ConflictError
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis
from occupancy.store import jobs
from occupancy.store.homes import top_of
from occupancy.store.jobs import Job, Status
from occupancy.store.spaces import Space, get_space
from occupancy.store.upkeep import remember


class FlagView(View):
    """A reason to doubt a model."""

    code: str
    message: str


class JobView(View):
    id: str
    space: str = Field(description="The top space of the home that it trains.")
    status: Status
    progress: float = Field(description="From 0 to 1.")
    model_version: int | None
    promoted: bool | None = Field(description="Whether that version became the active one.")
    verdict: str | None = Field(description="Why, or why not.")
    flags: list[FlagView]
    error: str | None
    trigger: str
    created_at: Timestamp
    started_at: Timestamp | None
    finished_at: Timestamp | None


def queue_training(service: Service, connection: Connection, space: Space, trigger: str) -> Job:
    """For the space's home, which must be locked. A job that has not started will see this data too, and is shared."""
    space = top_of(connection, space)
    # Noted now, so that a job which fails or is cancelled is not queued again for the same reason.
    remember(connection, space.id, attempt=asdict(Basis.of_home(connection, space)))
    if waiting := jobs.list_jobs(connection, space_id=space.id, statuses=("queued",)):
        if trigger == "request":
            jobs.update_job(connection, waiting[0].id, trigger=trigger)
        return jobs.get_job(connection, waiting[0].id)
    if jobs.count_queued(connection) >= service.settings.max_queued_jobs:
        raise BusyError(
            f"{service.settings.max_queued_jobs} jobs are waiting. Nothing was stored; send it again later."
        )
    return jobs.add_job(connection, space.id, trigger)


def get_job(service: Service, job_id: str) -> JobView:
    with service.database.read() as connection:
        job = jobs.get_job(connection, job_id)
    if job.status == "succeeded":
        service.catch_up(job.space)  # whoever has seen a job succeed expects its model to answer
    return JobView.model_validate(job)


def list_jobs(service: Service, name: str | None, limit: int) -> list[JobView]:
    with service.database.read() as connection:
        space_id = None if name is None else top_of(connection, get_space(connection, name)).id
        return [JobView.model_validate(job) for job in jobs.list_jobs(connection, space_id=space_id, limit=limit)]


def cancel_job(service: Service, job_id: str) -> JobView:
    """Its readings stay. If it is running, it stops at its next report of progress and publishes nothing."""
    with service.database.write() as connection:
        jobs.end_job(connection, jobs.get_job(connection, job_id).id, "cancelled")
        job = jobs.get_job(connection, job_id)
    if job.status != "cancelled":
        raise ConflictError(f"The job has already {job.status}, so it cannot be cancelled.")
    return JobView.model_validate(job)
