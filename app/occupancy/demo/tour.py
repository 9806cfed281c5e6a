"""Fit the simulated home, and keep its sensors reporting while the demo runs."""

import logging
import threading
import time
from contextlib import suppress

from occupancy.access.master_key import master_key
from occupancy.errors import OccupancyError
from occupancy.formats import ReadOptions, readings_csv
from occupancy.readings import DAY, Readings, now
from occupancy.simulation.separate_rooms import SimulatedRoom, simulate_rooms
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.ingest.uploads import FitOptions, fit, read_history
from occupancy.spaces.jobs import get_job
from occupancy.spaces.service import Service
from occupancy.web.tokens import sign_in_link

_PAST_DAYS, _FUTURE_DAYS = 14, 2
log = logging.getLogger(__name__)


def prepare_demo(service: Service, url: str) -> None:
    started = now()
    rooms = simulate_rooms(started + _FUTURE_DAYS * DAY, _PAST_DAYS + _FUTURE_DAYS)
    home = {f"{name} (simulated)": room for name, room in rooms.items()}
    log.info("Fitting a simulated home. None of its data is real, and nothing is kept.")
    jobs = []
    for name, room in home.items():
        upload = read_history(service, name, b"".join(readings_csv(_period(room, 0, started))), ReadOptions())
        jobs.append(fit(service, name, upload, FitOptions(timezone="UTC")))
    while not all(get_job(service, job.id).finished_at for job in jobs):
        time.sleep(0.1)
    threading.Thread(target=_keep_reporting, args=(service, home, started), daemon=True).start()
    print(
        "\nThe simulated home is ready. This link opens its dashboard, and works once:\n\n"
        f"  {sign_in_link(service.database, url, master_key(service.settings))}\n\n"
        "In another terminal, try:\n\n"
        f"  scripts/run predict --url {url} --data-dir {service.settings.data_dir} \\\n"
        "    --space 'Office (simulated)' --explain motion=on co2=900\n",
        flush=True,
    )


def _keep_reporting(service: Service, home: dict[str, SimulatedRoom], since: int) -> None:
    while True:
        time.sleep(5)
        until = now()
        for name, room in home.items():
            if readings := _period(room, since, until):
                with suppress(OccupancyError):  # a visitor may have deleted the space
                    record_readings(service, name, readings, create=False)
        since = until


def _period(room: SimulatedRoom, after: int, until: int) -> Readings:
    pieces = {name: s.take((s.times > after) & (s.times <= until)) for name, s in room.readings.items()}
    return {name: series for name, series in pieces.items() if len(series)}
