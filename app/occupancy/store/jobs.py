"""Training jobs as users see them. `queue` delivers each to a worker under the same id."""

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
    space: str


_WITH_SPACE = select(jobs, spaces.c.name).join(spaces)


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


def count_queued(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(jobs.c.status == "queued")) or 0


def add_job(connection: Connection, space_id: int, trigger: str) -> Job:
    # Ids sort by time, because older SQLite hands out jobs of the same second in order of id.
    job_id = f"{time.time_ns():016x}{secrets.token_hex(4)}"
    connection.execute(
        insert(jobs).values(id=job_id, space_id=space_id, trigger=trigger, status="queued", created_at=now())
    )
    return get_job(connection, job_id)


def update_job(connection: Connection, job_id: str, **columns: object) -> bool:
    """False if the job has already ended, in which case it stays as it is."""
    change = update(jobs).where(jobs.c.id == job_id, jobs.c.status.in_(UNFINISHED)).values(columns)
    return connection.execute(change).rowcount > 0


def end_job(connection: Connection, job_id: str, status: Status, **columns: object) -> bool:
    return update_job(connection, job_id, status=status, finished_at=now(), **columns)


def delete_jobs(connection: Connection, job_ids: list[str]) -> None:
    if job_ids:
        connection.execute(delete(jobs).where(jobs.c.id == bindparam("old")), [{"old": job_id} for job_id in job_ids])
