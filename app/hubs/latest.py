"""What a link finds in a space when it starts, and leaves there when it ends."""

from collections.abc import Iterable
from contextlib import suppress
from math import isnan, nan

from app.errors import NotFoundError
from app.readings import Readings, Series
from app.spaces.intake.recording import record_readings
from app.spaces.service import Service
from app.store.readings import LATEST, load_readings
from app.store.sensors import load_sensors


def latest_readings(service: Service, name: str) -> Readings:
    """Each sensor's last stored reading, under all its names."""
    with suppress(NotFoundError), service.reading(name) as (connection, space):
        latest = load_readings(connection, load_sensors(connection, space.id).values(), LATEST)
        return latest | {former: latest[present] for former, present in space.renames.items() if present in latest}
    return {}


def end_readings(service: Service, space: str, names: Iterable[str], at: int) -> None:
    """Make these sensors unavailable. Their last values would otherwise go on saying "empty", or "occupied"."""
    latest = latest_readings(service, space)
    if ended := [name for name in names if name in latest and not isnan(latest[name].values[-1])]:
        with suppress(NotFoundError):
            record_readings(service, space, dict.fromkeys(ended, Series.of([at], [nan])), create=False)
