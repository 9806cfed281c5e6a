"""What a link finds in a space when it starts, and the signs of life and of silence that it leaves there."""

from collections.abc import Iterable
from contextlib import suppress
from math import isnan, nan

from occupancy.errors import NotFoundError, TooLargeError
from occupancy.readings import Readings, Series, now
from occupancy.readings.times import LATEST
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.service import Service
from occupancy.store.readings import load_readings
from occupancy.store.sensors import load_sensors


def latest_readings(service: Service, name: str) -> Readings:
    """Each sensor's last stored reading, under all its names."""
    with suppress(NotFoundError), service.reading(name) as (connection, space):
        latest = load_readings(connection, load_sensors(connection, space.id).values(), LATEST)
        return latest | {former: latest[present] for former, present in space.renames.items() if present in latest}
    return {}


def first_times(service: Service, name: str) -> dict[str, int]:
    """The time of each sensor's first stored reading, under all its names."""
    with service.reading(name) as (connection, space):
        first = {n: s.first_at for n, s in load_sensors(connection, space.id).items() if s.first_at is not None}
        return first | {former: first[present] for former, present in space.renames.items() if present in first}


def sensor_renames(service: Service, name: str) -> dict[str, str]:
    """From each former name of a sensor to its present one."""
    with suppress(NotFoundError):
        return service.live.current(name).space.renames
    return {}


def end_readings(service: Service, space: str, names: Iterable[str], at: int | None = None) -> None:
    """Make these sensors unavailable. Their last values would otherwise go on saying "empty", or "occupied"."""
    latest = latest_readings(service, space)
    ended = {
        name: Series.of([max(at or now(), last.times[-1] + 1)], [nan])  # a device's clock may be ahead
        for name in names
        if (last := latest.get(name)) and not isnan(last.values[-1])
    }
    with suppress(NotFoundError):
        if ended:
            record_readings(service, space, ended, create=False)


def record_heartbeat(service: Service, spaces: Iterable[str]) -> None:
    """Say that their feed is alive, so that quiet sensors mean an empty room."""
    for space in spaces:
        with suppress(NotFoundError, TooLargeError):
            record_readings(service, space, {HEARTBEAT: Series.of([now()], [1])}, create=False)


def end_heartbeat(service: Service, spaces: Iterable[str]) -> None:
    """Say that their feed is down."""
    for space in spaces:
        end_readings(service, space, [HEARTBEAT])
