"""Keep the queue true to the jobs table, so that no job waits for ever and no record of a delivery piles up."""

import logging
from collections.abc import Callable

from occupancy.spaces.service import Service
from occupancy.store.jobs import UNFINISHED, list_jobs
from occupancy.store.queue import take_over
from occupancy.store.worker_liveness import Presence

log = logging.getLogger(__name__)


class Takeover:
    """Free the jobs that are marked as taken while nobody works on them. Each blocks its space."""

    def __init__(self, service: Service, presence: Presence, job_in_hand: Callable[[], str | None]) -> None:
        self._queue = service.queue
        self._presence = presence
        self._job_in_hand = job_in_hand
        self._idle_at_last_look: set[str] = set()

    def __call__(self) -> None:
        taken = self._queue.taken()  # before the locks are read: whoever took a job held its lock by then
        others = set(taken.values()) - {self._presence.id}
        if others and (dead := self._presence.dead_among(others)):
            log.warning("Taking over from a worker that has gone", extra={"workers": sorted(dead)})
            take_over(dead)
        # DBOS leaves a job with this worker if it could not write down its end, as on a full disk.
        idle = {job for job, worker in taken.items() if worker == self._presence.id} - {self._job_in_hand()}
        self._queue.forget(sorted(idle & self._idle_at_last_look))
        self._idle_at_last_look = idle


def redeliver(service: Service) -> None:
    """Drop the deliveries that have ended, and make one for each unfinished job that has none."""
    service.queue.forget(service.queue.ended())
    with service.database.read() as connection:
        unfinished = list_jobs(connection, statuses=UNFINISHED)
    under_way = service.queue.under_way() if unfinished else set()
    # One of these may have ended just now. Its second delivery then finds nothing to do.
    if stranded := [job for job in reversed(unfinished) if job.id not in under_way]:
        with service.database.write() as connection:
            for job in stranded:
                service.queue.enqueue(connection, job)
