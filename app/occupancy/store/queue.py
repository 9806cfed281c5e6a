"""Delivery of jobs to workers, on DBOS. Nothing else imports it.

The jobs table is the record. A workflow is only a delivery, and may be deleted or made again at any time.
"""

import logging
import threading
from collections.abc import Callable

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, WorkflowStatus
from sqlalchemy import Connection

from occupancy.store.database import Database, outages_reported
from occupancy.store.jobs import Job

_QUEUE = _WORKFLOW = "fit"
# DBOS would use a hash of the code, and an upgrade would then strand the waiting jobs.
_APPLICATION_VERSION = "1"
_POLL_SECONDS = 5
_LOOK_SECONDS = 0.2
_ANY_QUEUED = "SELECT 1 FROM jobs WHERE status = 'queued' LIMIT 1"
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_DELETE_AT_ONCE = 500


class Queue:
    """The sending end."""

    def __init__(self, database: Database) -> None:
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            lazy=True,
            retry_connection_errors=False,
        )

    def enqueue(self, connection: Connection, job: Job) -> None:
        """In the caller's transaction, so the job exists exactly if its readings do. Twice does no harm."""
        self._client.enqueue_in_transaction(
            connection,
            {
                "queue_name": _QUEUE,
                "workflow_name": _WORKFLOW,
                "workflow_id": job.id,
                "app_version": _APPLICATION_VERSION,
                "queue_partition_key": str(job.space_id),
            },
            job.id,
        )

    def taken(self) -> dict[str, str]:
        """For each job that a worker has taken, that worker's id."""
        return {flow.workflow_id: flow.executor_id or "" for flow in self._list(["PENDING"])}

    def under_way(self) -> set[str]:
        """The jobs that are waiting or taken."""
        return {flow.workflow_id for flow in self._list(["ENQUEUED", "PENDING"])}

    def ended(self) -> list[str]:
        return [flow.workflow_id for flow in self._list(_ENDED)]

    def forget(self, job_ids: list[str]) -> None:
        with outages_reported():
            for start in range(0, len(job_ids), _DELETE_AT_ONCE):
                self._client.delete_workflows(job_ids[start : start + _DELETE_AT_ONCE])

    def _list(self, statuses: list[str]) -> list[WorkflowStatus]:
        with outages_reported():
            return self._client.list_workflows(status=statuses, name=_WORKFLOW, load_input=False, load_output=False)


def migrate_queue(database: Database) -> None:
    DBOS.migrate(database.url.render_as_string(hide_password=False))


def start_consuming(database: Database, worker_id: str, run: Callable[[str], None]) -> None:
    """Call `run` with each job's id, one at a time and one a space, for as long as the process lives."""
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it would print in a format of its own
    DBOS(
        config={
            "name": "occupancy",
            "system_database_url": database.url.render_as_string(hide_password=False),
            "system_database_engine": database.engine,
            "application_version": _APPLICATION_VERSION,
            "executor_id": worker_id,
            "serializer": DBOSPortableJSONSerializer(),
            "run_migrations": False,
            "use_listen_notify": False,
            "notification_listener_polling_interval_sec": 3600,  # no workflow waits for a message
            "log_level": "ERROR",  # it warns at each poll of an outage, which the worker reports once
        }
    )

    @DBOS.workflow(name=_WORKFLOW)
    def fit(job_id: str) -> None:
        run(job_id)

    with outages_reported():
        DBOS.launch()
        DBOS.register_queue(_QUEUE, worker_concurrency=1, partition_concurrency=1, polling_interval_sec=_POLL_SECONDS)


def watch_for_jobs(database: Database, is_idle: Callable[[], bool], stop: threading.Event) -> None:
    """Make DBOS poll as soon as a job waits. Its own poll costs too much to run this often."""
    while not stop.wait(_LOOK_SECONDS):
        if is_idle():
            with database.direct() as cursor:
                cursor.execute(_ANY_QUEUED)
                waiting = cursor.fetchall()
            if waiting:
                DBOS.wake_queue(_QUEUE)


def take_over(worker_ids: set[str]) -> None:
    """Put the jobs that these workers had taken back in the queue. This process must be consuming."""
    with outages_reported():
        DBOS.recover_workflows(sorted(worker_ids))
    DBOS.wake_queue(_QUEUE)
