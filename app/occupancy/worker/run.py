"""Take jobs until told to stop."""

import logging
import os
import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module

from occupancy.chores import keep_memory_trimmed, repeat
from occupancy.errors import ConflictError, UnavailableError
from occupancy.settings import Settings
from occupancy.spaces.maintenance.upkeep import run_upkeep
from occupancy.spaces.service import Service
from occupancy.store.migrate import migrate
from occupancy.store.queue import start_consuming, watch_for_jobs
from occupancy.store.worker_liveness import Presence, presence_in
from occupancy.worker.attempts import Attempts
from occupancy.worker.deliveries import Takeover, redeliver

log = logging.getLogger(__name__)


def work(settings: Settings, stop: threading.Event, on_healthy: Callable[[], None]) -> None:
    """Training may still be running when this returns, so the caller must end the process.

    `on_healthy` is called every second for which the worker is in touch with the database.
    """
    service = Service(settings)
    migrate(service.database)
    presence = presence_in(service.database, settings.worker_timeout_seconds)
    if stop.is_set() or not _wait_for_turn(presence, stop):
        return
    os.nice(10)  # answers come first
    attempts = Attempts(service, stop)
    start_consuming(service.database, presence.id, attempts.run)
    repeat(partial(watch_for_jobs, service.database, lambda: not attempts.job_id, stop), 1, stop, name="watch")
    repeat(Takeover(service, presence, lambda: attempts.job_id), 2, stop, name="takeover")
    repeat(partial(redeliver, service), 10, stop, name="redelivery", only_if=lambda: presence.leads)
    repeat(partial(run_upkeep, service), 60, stop, name="upkeep", only_if=lambda: presence.leads)
    keep_memory_trimmed(stop)
    log.info("The worker is ready", extra={"worker": presence.id})
    if not stop.is_set():
        import_module("occupancy.mixture.fitting")  # now, so that the first job does not wait for scipy
    _keep_watch(presence, attempts, stop, on_healthy)
    attempts.hand_back()


def _wait_for_turn(presence: Presence, stop: threading.Event) -> bool:
    if presence.renew():
        return True
    log.info("SQLite takes one worker at a time. This one stands by until the other ends.")
    while not stop.wait(0.2):
        if presence.renew():
            return True
    return False


def _keep_watch(presence: Presence, attempts: Attempts, stop: threading.Event, on_healthy: Callable[[], None]) -> None:
    in_touch = True
    while not stop.is_set():
        try:
            presence.renew()
        except UnavailableError as error:
            if in_touch:
                log.warning("The worker waits for the database. %s", error)
            in_touch = False
        else:
            if not in_touch:
                log.info("The database is back")
            in_touch = True
            on_healthy()
        if attempts.fail_if_overdue():
            raise ConflictError("The worker ends, to be rid of a job that hangs. Start another.")
        stop.wait(1)
