"""What a link finds in a space when it starts."""

from contextlib import suppress

from app.errors import NotFoundError
from app.readings import Readings
from app.spaces.service import Service
from app.store.readings import LATEST, load_readings
from app.store.sensors import load_sensors


def latest_readings(service: Service, name: str) -> Readings:
    """Each sensor's last stored reading, under all its names."""
    with suppress(NotFoundError), service.reading(name) as (connection, space):
        latest = load_readings(connection, load_sensors(connection, space.id).values(), LATEST)
        return latest | {former: latest[present] for former, present in space.renames.items() if present in latest}
    return {}
