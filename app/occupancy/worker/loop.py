"""Claim jobs and see each to its end, through crashes and outages. This needs little memory and no model."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from occupancy.chores import repeat
from occupancy.errors import UnavailableError
from occupancy.readings import HOUR, now
from occupancy.settings import Settings
from occupancy.store.condition import check_writable
from occupancy.store.database import Database
from occupancy.store.jobs import Job, claim_job, end_job, hand_back_job, next_in_line
from occupancy.store.upkeep import spaces_to_visit
from occupancy.store.worker_liveness import Presence
from occupancy.worker.trainer import UPKEEP, Outcome, Trainer

MAX_ATTEMPTS = 5
MAX_OUTAGES = 20
IDLE_SECONDS = 10  # the training process stays this long after a job, in case another follows
_LOOK_SECONDS = 0.2
_UPKEEP_SECONDS = 60
_REGROUP_SECONDS = 5  # a restart of PostgreSQL frees every lock at once, so peers get time to take theirs again
_STOP_SECONDS = 8

log = logging.getLogger(__name__)


class Worker:
    """`on_healthy` is called every second for which the worker is in touch with the database."""

    def __init__(self, settings: Settings, database: Database, on_healthy: Callable[[], None] = lambda: None) -> None:
        self._settings = settings
        self._database = database
        self._on_healthy = on_healthy
        self._stop = threading.Event()
        self._presence = Presence(database, settings.worker_timeout_seconds)
        self._trainer = Trainer(settings, self._stop)
        self._has_turn: bool | None = None
        self._in_touch_since = -math.inf  # infinite during an outage
        self._upkeep_due = self._trainer_wanted_until = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        """On threads of its own. At the end, the job in hand goes back to the queue."""
        with closing(self._presence):
            self._renew()
            threads = [repeat(self._renew, 1, self._stop, name="heartbeat")]
            threads.append(repeat(self._work, _LOOK_SECONDS, self._stop, name="worker"))
            try:
                yield
            finally:
                self._stop.set()
                for thread in threads:
                    thread.join(_STOP_SECONDS / len(threads))
                self._trainer.end()

    def expect_job(self) -> None:
        """Start the training process now, so that it loads while an upload is being read."""
        self._trainer_wanted_until = time.monotonic() + IDLE_SECONDS

    def _renew(self) -> None:
        try:
            has_turn = self._presence.renew()
        except UnavailableError as error:
            if self._in_touch_since != math.inf:
                log.warning("The worker waits for the database. %s", error)
            self._in_touch_since = math.inf
            return
        if self._in_touch_since == math.inf:
            log.info("The database is back")
            self._in_touch_since = time.monotonic()
        if has_turn:
            self._on_healthy()
        if has_turn and not self._has_turn:
            log.info("The worker is ready", extra={"worker": self._presence.id})
        elif not has_turn and self._has_turn is None:
            log.info("SQLite takes one worker at a time. This one stands by until the other ends.")
        self._has_turn = has_turn

    def _work(self) -> None:
        if not self._has_turn:
            return
        try:
            self._keep_up()
            while not self._stop.is_set() and (job := self._claim()):
                self._see_through(job)
                self.expect_job()
                # The new version needs a visit, which is best made while the training process is still there.
                self._upkeep_due = min(self._upkeep_due, time.monotonic() + IDLE_SECONDS / 2)
                self._keep_up()
        finally:
            if time.monotonic() < self._trainer_wanted_until and not self._stop.is_set():
                self._trainer.start()
            else:
                self._trainer.end()

    def _keep_up(self) -> None:
        if time.monotonic() < self._upkeep_due or self._stop.is_set():
            return
        self._upkeep_due = time.monotonic() + _UPKEEP_SECONDS
        with self._database.read() as connection:
            wanted = spaces_to_visit(connection, now(), HOUR, limit=1)
        if wanted and all(self._presence.id < peer for peer in self._presence.peers()):
            self._trainer.run(UPKEEP)

    def _claim(self) -> Job | None:
        with self._database.glance() as connection:
            in_line = next_in_line(connection)
        # Read after the jobs, because whoever claimed one of them held its lock by then.
        peers = self._presence.peers() if in_line else set()
        regrouping = time.monotonic() < self._in_touch_since + _REGROUP_SECONDS
        for job in in_line:
            claimed_by_another = job.worker not in (None, self._presence.id)
            if claimed_by_another and (job.worker in peers or regrouping):
                continue
            if job.attempts >= MAX_ATTEMPTS:
                self._fail(
                    job,
                    f"The worker died or froze in each of {MAX_ATTEMPTS} attempts at this job, perhaps for lack of "
                    "memory. Lower OCCUPANCY_TRAINING_DAYS or give it more memory, then train again.",
                )
                continue
            with self._database.write() as connection:
                if not claim_job(connection, job, self._presence.id):
                    continue
            if claimed_by_another:
                log.warning("Taking over from a worker that has gone", extra={"job": job.id, "worker": job.worker})
            return job
        return None

    def _see_through(self, job: Job) -> None:
        # An outage may last any time. The count ends a job that fails although the database is well.
        for _ in range(MAX_OUTAGES):
            if (outcome := self._trainer.run(job.id)) is not Outcome.OUTAGE:
                break
            self._wait_for_database()
        if outcome is Outcome.OUTAGE:
            self._fail(job, f"The database failed {MAX_OUTAGES} times during this training.")
        elif outcome is Outcome.OVERDUE:
            self._fail(
                job,
                f"Training took over {self._settings.job_timeout_seconds} s and was stopped. "
                "Lower OCCUPANCY_TRAINING_DAYS, or raise OCCUPANCY_JOB_TIMEOUT_SECONDS.",
            )
        elif outcome is Outcome.DIED:
            log.warning("The training process ended in the middle of a job", extra={"job": job.id})
        elif outcome is Outcome.STOPPED:  # which is no fault of the job
            with self._database.write() as connection:
                if hand_back_job(connection, job.id, self._presence.id):
                    log.info("Left the job for the next worker", extra={"job": job.id})

    def _wait_for_database(self) -> None:
        self._database.write_has_failed = True  # in the other process
        while not self._stop.wait(1):
            with suppress(UnavailableError):
                check_writable(self._database)
                return

    def _fail(self, job: Job, error: str) -> None:
        with self._database.write() as connection:
            if end_job(connection, job.id, "failed", error=f"{error} The readings are kept."):
                log.error("%s", error, extra={"job": job.id})
