"""Fit the simulated home, and keep its sensors reporting while the demo runs."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import replace

from occupancy.access.master_key import master_key
from occupancy.errors import OccupancyError
from occupancy.formats import ReadOptions, readings_csv
from occupancy.readings import DAY, Readings, now
from occupancy.simulation import HOMES, Simulation, simulate
from occupancy.simulation.faults import Fault
from occupancy.spaces.ingest.recording import record_readings
from occupancy.spaces.ingest.uploads import FitOptions, fit, read_history
from occupancy.spaces.jobs import get_job
from occupancy.spaces.service import Service
from occupancy.web.tokens import sign_in_link

_PAST_DAYS, _FUTURE_DAYS = 14, 2
_DEAD_SENSOR = Fault("dropout", "sensor.kitchen_humidity", day=_PAST_DAYS / 2, hours=24 * _PAST_DAYS)
_HOME = replace(HOMES["couple"], dropouts_a_week=0, faults=(_DEAD_SENSOR,))
log = logging.getLogger(__name__)


def prepare_demo(service: Service, url: str) -> None:
    started = now()
    run = simulate(_HOME, _PAST_DAYS + _FUTURE_DAYS, end=started + _FUTURE_DAYS * DAY)
    log.info("Fitting a simulated home. None of its data is real, and nothing is kept.")
    jobs = []
    for name, readings in _by_name(run, 0, started).items():
        upload = read_history(service, name, b"".join(readings_csv(readings)), ReadOptions())
        parent = None if name == _name("") else _name("")
        jobs.append(fit(service, name, upload, FitOptions(timezone=run.timezone, parent=parent)))
    while not all(get_job(service, job.id).finished_at for job in jobs):
        time.sleep(0.1)
    threading.Thread(target=_keep_reporting, args=(service, run, started), daemon=True).start()
    print(
        "\nThe simulated home is ready. This link opens its dashboard, and works once:\n\n"
        f"  {sign_in_link(service.database, url, master_key(service.settings))}\n\n"
        "In another terminal, try:\n\n"
        f"  scripts/run predict --url {url} --data-dir {service.settings.data_dir} \\\n"
        "    --space 'Office (simulated)' --explain binary_sensor.office_motion=on sensor.office_co2=900\n",
        flush=True,
    )


def _keep_reporting(service: Service, run: Simulation, since: int) -> None:
    while since < run.end:
        time.sleep(1)
        until = now()
        for name, readings in _by_name(run, since, until).items():
            with suppress(OccupancyError):  # a visitor may have deleted the space
                record_readings(service, name, readings, create=False)
        since = until


def _by_name(run: Simulation, after: int, until: int) -> dict[str, Readings]:
    return {_name(key): readings for key, readings in run.reported(after, until).items() if readings}


def _name(key: str) -> str:
    return f"{key.replace('_', ' ').capitalize() or 'Flat'} (simulated)"
