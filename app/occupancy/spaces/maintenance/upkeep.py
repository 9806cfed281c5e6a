"""The periodic work that lets a space run unattended: retraining, retention, pruning and sensor health."""

import logging
import time
from contextlib import suppress

from sqlalchemy import Connection

from occupancy.errors import BusyError, NotFoundError, UnavailableError
from occupancy.readings import DAY, HOUR, now
from occupancy.spaces.jobs import queue_training
from occupancy.spaces.maintenance.health import assess_sensors
from occupancy.spaces.maintenance.pruning import spare_jobs, spare_versions
from occupancy.spaces.maintenance.retraining import Situation, plan_training
from occupancy.spaces.service import Service
from occupancy.store.erasing import delete_expired_readings, has_expired_readings
from occupancy.store.jobs import delete_jobs, list_jobs
from occupancy.store.readings import add_readings
from occupancy.store.sensors import Sensor, load_sensors, newest_time
from occupancy.store.spaces import Space, find_space
from occupancy.store.upkeep import load_memo, remember, spaces_to_visit
from occupancy.store.versions import delete_versions, list_versions

_MAX_VISITS = 2000
_MAX_SECONDS = 20
log = logging.getLogger(__name__)


def run_upkeep(service: Service, at: int | None = None) -> None:
    """Call about once a minute, from any number of workers. With nothing to do, it costs one query."""
    at = now() if at is None else at
    deadline = time.monotonic() + _MAX_SECONDS
    with service.database.read() as connection:
        names = spaces_to_visit(connection, at, HOUR, _MAX_VISITS)
    for name in names:
        try:
            with suppress(NotFoundError):
                _visit(service, name, at)
        except UnavailableError:
            raise
        except Exception as error:  # one space's trouble must not hold up the others
            if not isinstance(error, BusyError):
                log.exception("The upkeep of a space failed")
            _postpone(service, name, at)
        if time.monotonic() > deadline:
            return


def _visit(service: Service, name: str, at: int) -> None:
    """Looks first, and locks the space only if there is something to change."""
    with service.reading(name) as (connection, space):
        sensors, memo = load_sensors(connection, space.id), load_memo(connection, space.id)
        conditions = assess_sensors(connection, space, sensors)
        situation = Situation(space, sensors, conditions, memo)
        plan = plan_training(connection, situation, at, round(service.settings.retrain_days * DAY))
        untidy = _expired(connection, space, sensors, at) or any(_spare(connection, space, at))
    if plan.trigger or untidy:
        with service.changing(name) as (connection, locked):
            _tidy(connection, locked, at)
            # Another worker, an upload or a rollback may have come between.
            if plan.trigger and locked.id == space.id and load_memo(connection, space.id) == memo:
                queue_training(service, connection, locked, plan.trigger)
    # A space that has only just gone silent is visited sooner, so that its sensors show as stale.
    pause = min(max(at - (newest_time(sensors) or 0), HOUR), DAY)
    due = min(at + pause, plan.ask_again or at + pause)
    found = {sensor: list(condition) for sensor, condition in conditions.items()}
    with service.database.write() as connection:
        if (present := find_space(connection, name)) and present.id == space.id:
            remember(connection, space.id, seen_revision=space.revision, visited_at=at, due_at=due, conditions=found)


def _postpone(service: Service, name: str, at: int) -> None:
    with service.database.write() as connection:
        if space := find_space(connection, name):
            remember(connection, space.id, seen_revision=space.revision, visited_at=at, due_at=at + HOUR)


def _tidy(connection: Connection, space: Space, at: int) -> None:
    versions, jobs = _spare(connection, space, at)
    delete_versions(connection, space.id, versions)
    delete_jobs(connection, jobs)
    if space.retention_days is not None:
        add_readings(connection, space.id, {})  # folds the journal in
        for sensor, cutoff in _expired(connection, space, load_sensors(connection, space.id), at):
            delete_expired_readings(connection, sensor, cutoff)


def _spare(connection: Connection, space: Space, at: int) -> tuple[list[int], list[str]]:
    versions = spare_versions(list_versions(connection, space.id), space.active_version, at)
    return versions, spare_jobs(list_jobs(connection, space_id=space.id), at)


def _expired(connection: Connection, space: Space, sensors: dict[str, Sensor], at: int) -> list[tuple[Sensor, int]]:
    newest = newest_time(sensors)
    if space.retention_days is None or newest is None:
        return []
    # A hub's wrong clock must not expire anything early. Whole hours, so that a live space is not cut each minute.
    cutoff = (min(newest, at) - space.retention_days * DAY) // HOUR * HOUR
    return [(sensor, cutoff) for sensor in sensors.values() if has_expired_readings(connection, sensor, cutoff)]
