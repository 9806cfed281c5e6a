"""The periodic work that lets a space run unattended: retraining, retention, pruning and sensor health."""

import logging
import time
from contextlib import suppress

from sqlalchemy import Connection

from occupancy.errors import BusyError, NotFoundError, UnavailableError
from occupancy.readings import DAY, HOUR, now
from occupancy.spaces.control.forgetting import forget_old_records
from occupancy.spaces.jobs import queue_training
from occupancy.spaces.maintenance.health import assess_sensors
from occupancy.spaces.maintenance.pruning import retention_cutoff, spare_jobs, spare_versions
from occupancy.spaces.maintenance.retraining import Situation, plan_training
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import load_home_sensors
from occupancy.store.erasing import delete_expired_readings, has_expired_readings
from occupancy.store.homes import load_home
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
    visited: set[str] = set()
    for name in (name for name in names if name not in visited):
        try:
            with suppress(NotFoundError):
                visited.update(_visit(service, name, at))
        except UnavailableError:
            raise
        except Exception as error:  # one space's trouble must not hold up the others
            if not isinstance(error, BusyError):
                log.exception("The upkeep of a space failed")
            _postpone(service, name, at)
        if time.monotonic() > deadline:
            return


def _visit(service: Service, name: str, at: int) -> list[str]:
    """Sees to the space's whole home, and returns its spaces. Looks first, and locks only to change something."""
    with service.reading(name) as (connection, space):
        home = load_home(connection, space)
        sensors, memo = load_home_sensors(connection, home), load_memo(connection, home.top.id)
        conditions = {n: assess_sensors(connection, room, sensors[n]) for n, room in home.spaces.items()}
        situation = Situation(home, sensors, conditions, memo)
        plan = plan_training(connection, situation, at, round(service.settings.retrain_days * DAY))
        untidy = [
            n
            for n, room in home.spaces.items()
            if _expired(connection, room, sensors[n], at) or any(_spare(connection, room, at))
        ]
    for room in untidy:
        with service.changing(room) as (connection, locked):
            _tidy(connection, locked, at)
    if plan.trigger:
        with service.changing_top(name) as (connection, top):
            # Another worker or an upload may have come between.
            if top.id == home.top.id and load_memo(connection, top.id) == memo:
                queue_training(service, connection, top, plan.trigger)
    # A home that has only just gone silent is visited sooner, so that its sensors show as stale.
    pause = min(max(at - max(newest_time(own) or 0 for own in sensors.values()), HOUR), DAY)
    due = min(at + pause, plan.ask_again or at + pause)
    with service.database.write() as connection:
        for member in home.spaces.values():
            if (present := find_space(connection, member.name)) and present.id == member.id:
                forget_old_records(connection, present, at)
                found = {sensor: list(condition) for sensor, condition in conditions[member.name].items()}
                remember(
                    connection, member.id, seen_revision=member.revision, visited_at=at, due_at=due, conditions=found
                )
    return list(home.spaces)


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
    versions = spare_versions(list_versions(connection, space.id), space, at)
    return versions, spare_jobs(list_jobs(connection, space_id=space.id), at)


def _expired(connection: Connection, space: Space, sensors: dict[str, Sensor], at: int) -> list[tuple[Sensor, int]]:
    if (cutoff := retention_cutoff(space, newest_time(sensors), at)) is None:
        return []
    return [(sensor, cutoff) for sensor in sensors.values() if has_expired_readings(connection, sensor, cutoff)]
