"""Training jobs. This table is both the record that users see and the queue that workers take from."""

import secrets
import time
from dataclasses import dataclass
from typing import Literal, TypeAlias

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from occupancy.errors import NotFoundError
from occupancy.readings import now
from occupancy.store.tables import jobs, spaces

Status: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")
AS_QUEUED = {"status": "queued", "progress": 0.0, "started_at": None, "worker": None}


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    space_id: int
    trigger: str
    status: Status
    progress: float
    created_at: int
    started_at: int | None
    finished_at: int | None
    model_version: int | None
    promoted: bool | None
    verdict: str | None
    flags: list[dict[str, str]]
    error: str | None
    attempts: int
    worker: int | None
    space: str


_WITH_SPACE = select(jobs, spaces.c.name).join(spaces)
_OLDEST_OF_EACH_SPACE = select(func.min(jobs.c.id)).where(jobs.c.status.in_(UNFINISHED)).group_by(jobs.c.space_id)
_NEXT_IN_LINE = _WITH_SPACE.where(jobs.c.id.in_(_OLDEST_OF_EACH_SPACE)).order_by(jobs.c.id).limit(100)


def get_job(connection: Connection, job_id: str) -> Job:
    row = connection.execute(_WITH_SPACE.where(jobs.c.id == job_id)).first() if job_id.isalnum() else None
    if row is None:
        raise NotFoundError(
            f"There is no job {job_id!r}. Old jobs are pruned, and those of a deleted space go with it."
        )
    return Job(*row)


def list_jobs(
    connection: Connection, *, space_id: int | None = None, statuses: tuple[Status, ...] = (), limit: int | None = None
) -> list[Job]:
    """Newest first."""
    query = _WITH_SPACE.order_by(jobs.c.id.desc()).limit(limit)
    query = query if space_id is None else query.where(jobs.c.space_id == space_id)
    return [Job(*row) for row in connection.execute(query.where(jobs.c.status.in_(statuses)) if statuses else query)]


def latest_jobs(connection: Connection) -> list[Job]:
    """One for each space that has any, newest first."""
    latest = select(func.max(jobs.c.id)).group_by(jobs.c.space_id).correlate(None)
    return [
        Job(*row) for row in connection.execute(_WITH_SPACE.where(jobs.c.id.in_(latest)).order_by(jobs.c.id.desc()))
    ]


def count_queued(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(jobs.c.status == "queued")) or 0


def add_job(connection: Connection, space_id: int, trigger: str) -> Job:
    # Ids sort by time, which is the order of the queue.
    job_id = f"{time.time_ns():016x}{secrets.token_hex(4)}"
    connection.execute(
        insert(jobs).values(id=job_id, space_id=space_id, trigger=trigger, status="queued", created_at=now())
    )
    return get_job(connection, job_id)


def next_in_line(connection: Connection) -> list[Job]:
    """Oldest first, claimed or not. Only a space's oldest unfinished job is in line, so it trains one at a time."""
    return [Job(*row) for row in connection.execute(_NEXT_IN_LINE)]


def claim_job(connection: Connection, job: Job, worker: int) -> bool:
    """False if it has ended or been claimed since it was read. Counts the attempt now, so that a fatal one counts."""
    as_read = (jobs.c.id == job.id, jobs.c.status.in_(UNFINISHED), jobs.c.worker == job.worker)
    claim = update(jobs).where(*as_read).values(worker=worker, attempts=jobs.c.attempts + 1)
    return connection.execute(claim).rowcount > 0


def hand_back_job(connection: Connection, job_id: str, worker: int) -> bool:
    """Undo the worker's claim, if it still stands."""
    claimed = (jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED), jobs.c.worker == worker)
    undo = update(jobs).where(*claimed).values(**AS_QUEUED, attempts=jobs.c.attempts - 1)
    return connection.execute(undo).rowcount > 0


def update_job(connection: Connection, job_id: str, **columns: object) -> bool:
    """False if the job has already ended, in which case it stays as it is."""
    change = update(jobs).where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED)).values(columns)
    return connection.execute(change).rowcount > 0


def end_job(connection: Connection, job_id: str, status: Status, **columns: object) -> bool:
    return update_job(connection, job_id, status=status, finished_at=now(), **columns)


def delete_jobs(connection: Connection, job_ids: list[str]) -> None:
    if job_ids:
        connection.execute(delete(jobs).where(jobs.c.id == bindparam("old")), [{"old": job_id} for job_id in job_ids])
