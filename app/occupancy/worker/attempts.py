"""See a job through outages, and give up on one that kills or hangs its worker."""

import logging
import threading
import time
from contextlib import suppress

from occupancy.errors import NotFoundError, UnavailableError
from occupancy.spaces.service import Service
from occupancy.spaces.training.job import fail_job, run_job
from occupancy.store.condition import check_writable
from occupancy.store.jobs import UNFINISHED, get_job, update_job

MAX_ATTEMPTS = 5
MAX_OUTAGES = 20
_RETRY_SECONDS = 1
_KEPT = "The readings are kept."

log = logging.getLogger(__name__)


class Attempts:
    """An attempt is counted before it starts, so that one which kills the process counts too."""

    def __init__(self, service: Service, stop: threading.Event) -> None:
        self._service = service
        self._stop = stop
        self._counting = threading.Lock()
        self._counted: int | None = None  # the number of the attempt at `job_id`, once it is stored
        self._training_since: float | None = None
        self.job_id: str | None = None

    def run(self, job_id: str) -> None:
        self.job_id = job_id
        try:
            self._run_through_outages(job_id)
        except UnavailableError:
            log.warning("The job will be delivered again", extra={"job": job_id})
        finally:
            with self._counting:
                self.job_id = self._counted = None

    def hand_back(self) -> None:
        """The worker is stopping in good order, which is no fault of its job."""
        with self._counting, suppress(UnavailableError):
            if self.job_id and self._counted:
                with self._service.database.write() as connection:
                    as_before = {"status": "queued", "progress": 0.0, "started_at": None}
                    update_job(connection, self.job_id, attempts=self._counted - 1, **as_before)
                log.info("Left the job for the next worker", extra={"job": self.job_id})

    def fail_if_overdue(self) -> bool:
        """If true, the process must end: nothing else stops a thread."""
        job_id, since, limit = self.job_id, self._training_since, self._service.settings.job_timeout_seconds
        if job_id is None or since is None or time.monotonic() - since < limit:
            return False
        with suppress(UnavailableError):
            self._fail(
                job_id,
                f"Training took over {limit} s and was stopped. {_KEPT} "
                "Lower OCCUPANCY_TRAINING_DAYS, or raise OCCUPANCY_JOB_TIMEOUT_SECONDS.",
            )
        return True

    def _run_through_outages(self, job_id: str) -> None:
        # An outage may last any time. The count ends a job that fails although the database is well.
        for outage in range(1, MAX_OUTAGES + 1):
            try:
                self._attempt(job_id)
                return
            except UnavailableError as error:
                log.warning("The job waits for the database. %s", error, extra={"job": job_id})
                self._wait_for_database()
                if outage == MAX_OUTAGES:
                    self._fail(job_id, f"Training was interrupted {MAX_OUTAGES} times. {error} {_KEPT}")

    def _attempt(self, job_id: str) -> None:
        number = self._count(job_id)
        if number is None:
            return
        if number > MAX_ATTEMPTS:
            self._fail(
                job_id,
                f"The worker died or froze in each of {MAX_ATTEMPTS} attempts at this job, perhaps for lack of "
                f"memory. {_KEPT} Lower OCCUPANCY_TRAINING_DAYS or give it more memory, then POST /fit again.",
            )
            return
        self._training_since = time.monotonic()
        try:
            run_job(self._service, job_id)
        except UnavailableError:
            raise
        except Exception as error:
            log.exception("Training hit a fault", extra={"job": job_id})
            fail_job(self._service, job_id, f"Training hit a fault ({type(error).__name__}). {_KEPT}")
        finally:
            self._training_since = None

    def _count(self, job_id: str) -> int | None:
        """This attempt's number, or None if it should not start."""
        with self._counting, suppress(NotFoundError):
            if self._stop.is_set():
                return None
            if self._counted is None:
                with self._service.database.write() as connection:
                    job = get_job(connection, job_id)
                    if job.status not in UNFINISHED:
                        return None
                    update_job(connection, job_id, attempts=min(job.attempts + 1, MAX_ATTEMPTS))
                self._counted = job.attempts + 1
        return self._counted

    def _wait_for_database(self) -> None:
        while not self._stop.wait(_RETRY_SECONDS):
            with suppress(UnavailableError):
                check_writable(self._service.database)
                return

    def _fail(self, job_id: str, error: str) -> None:
        log.error("%s", error, extra={"job": job_id})
        fail_job(self._service, job_id, error)
