"""What a link finds in a space when it starts, and leaves there when it ends."""

from collections.abc import Iterable
from contextlib import suppress
from math import isnan, nan

from occupancy.errors import NotFoundError
from occupancy.readings import Readings, Series, now
from occupancy.readings.times import LATEST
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


def end_readings(service: Service, space: str, names: Iterable[str]) -> None:
    """Make these sensors unavailable. Their last values would otherwise go on saying "empty", or "occupied"."""
    latest = latest_readings(service, space)
    ended = {
        name: Series.of([max(now(), last.times[-1] + 1)], [nan])  # a device's clock may be ahead
        for name in names
        if (last := latest.get(name)) and not isnan(last.values[-1])
    }
    with suppress(NotFoundError):
        if ended:
            record_readings(service, space, ended, create=False)
