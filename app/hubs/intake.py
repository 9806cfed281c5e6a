"""Store what a hub sends, under the names that it uses."""

from contextlib import suppress

import numpy as np

from app.errors import NotFoundError
from app.readings import Readings
from app.spaces.intake.recording import record_readings
from app.spaces.service import Service
from app.store.readings import EARLIEST, LATEST, load_readings
from app.store.sensors import load_sensors


class Intake:
    """Merged devices feed one sensor. Only the one that gave the newest value can make it unavailable."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._heard: dict[str, dict[str, int]] = {}

    def record(self, space: str, readings: Readings) -> None:
        """Raises NotFoundError for a deleted space, which stays deleted."""
        heard, renames = self._heard.setdefault(space, {}), self._service.live.get(space).space.renames
        for name, series in readings.items():
            heard[name] = int(series.times[np.isfinite(series.values)].max(initial=heard.get(name, EARLIEST)))

        def is_replaced(name: str) -> bool:
            sensor = renames.get(name, name)
            names = (sensor, *(former for former, present in renames.items() if present == sensor))
            return any(heard.get(other, EARLIEST) > heard[name] for other in names)

        kept = {n: s.take(np.isfinite(s.values)) if is_replaced(n) else s for n, s in readings.items()}
        if kept := {name: series for name, series in kept.items() if len(series)}:
            record_readings(self._service, space, kept, create=False)

    def latest(self, space: str) -> Readings:
        """Each sensor's last stored reading, under all its names."""
        with suppress(NotFoundError), self._service.reading(space) as (connection, found):
            latest = load_readings(connection, load_sensors(connection, found.id).values(), LATEST)
            return latest | {former: latest[name] for former, name in found.renames.items() if name in latest}
        return {}
