"""Run one training job. It may run twice after a crash, and publishes at most once."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection

from occupancy.errors import InvalidInputError, NotEnoughDataError, NotFoundError
from occupancy.model import TOP, Model, train
from occupancy.preparation.columns import input_sensors
from occupancy.preparation.screening import Screening, screen
from occupancy.readings import now
from occupancy.sensors.daily_activity import days_in_use
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.inference.trained import Trained
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis, key_of, load_home_sensors, parent_key
from occupancy.spaces.training.contradictions import Contradiction
from occupancy.spaces.training.dataset import Dataset, load_datasets, training_options
from occupancy.spaces.training.promotion import Incumbent, Verdict, judge
from occupancy.spaces.training.trial import Trial
from occupancy.store.homes import Home, load_home
from occupancy.store.jobs import Job, end_job, get_job, update_job
from occupancy.store.spaces import Space, update_space
from occupancy.store.upkeep import remember
from occupancy.store.versions import Version, add_version

_PROGRESS_SECONDS = 0.5
log = logging.getLogger(__name__)


class _JobEndedError(Exception):
    """The job was cancelled, or its space deleted, while it ran."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    """top: as it was when training began."""

    top: Space
    model: Model
    settings: dict[str, Any]
    summary: dict[str, Any]
    units: dict[str, str]
    verdict: Verdict


def run_job(service: Service, job_id: str) -> None:
    """It trains the home that its space is in, and starts again if that has become part of another meanwhile."""
    try:
        with service.database.read() as connection:
            job = get_job(connection, job_id)
        while True:
            # With the home locked, no upload can be halfway through joining this job.
            with service.changing_top(job.space) as (connection, top):
                if not update_job(connection, job.id, status="running", started_at=now(), space_id=top.id):
                    return
                job = get_job(connection, job_id)
                remember(connection, top.id, attempt=asdict(Basis.of_home(connection, top)))
            if _publish(service, job, _train(service, job)):
                return
    except (_JobEndedError, NotFoundError):
        return
    except (NotEnoughDataError, InvalidInputError) as error:
        fail_job(service, job_id, f"{error} The readings are kept.")


def fail_job(service: Service, job_id: str, error: str) -> None:
    with service.database.write() as connection:
        end_job(connection, job_id, "failed", error=error)


def _train(service: Service, job: Job) -> _Candidate:
    try:
        return _train_on(service, job, service.settings.training_days)
    except NotEnoughDataError:
        return _train_on(service, job, None)


def _train_on(service: Service, job: Job, days: int | None) -> _Candidate:
    with service.reading_top(job.space) as (connection, top):
        home = load_home(connection, top)
        sensors = load_home_sensors(connection, home)
        datasets = load_datasets(connection, home, sensors, days)
        basis, active = Basis.of(connection, home, sensors), Incumbent.load(connection, home, sensors)
    options, units = training_options(top), datasets[top.name].units
    screenings = {
        name: screen(dataset.data, options.timezone, home.spaces.keys() - {name}, basis.first, basis.newest)
        for name, dataset in datasets.items()
    }
    model = train(
        {key_of(home, name): found.data for name, found in screenings.items()}, options, _reporter(service, job)
    )
    summary = _summary(home, model, datasets, screenings) | {"basis": asdict(basis)}
    trained = Trained.of(top.last_version + 1, model, units, summary["rooms"])
    trial = Trial(service, ServedModel.of(home, sensors, trained), basis, datasets)
    verdict = judge(top, trial, active, [screening.life for screening in screenings.values()])
    _add_warnings(summary, trial.warnings)
    return _Candidate(top, model, asdict(options) | {"kinds": datasets[top.name].data.kinds}, summary, units, verdict)


def _summary(
    home: Home, model: Model, datasets: dict[str, Dataset], screenings: dict[str, Screening]
) -> dict[str, Any]:
    """What a list of versions shows without reading their models. Its counts and flags are the whole home's."""

    def summary_of(name: str, key: str) -> dict[str, Any]:
        return {
            "sensors": model.sensors(key),
            "states": len(model.describe(key)["components"]),
            "flags": [asdict(flag) for flag in model.flags(key)],
            "readings": datasets[name].readings,
            "labels": len(datasets[name].data.labels),
            "days_in_use": days_in_use(screenings[name].life),
        }

    whole, rooms = summary_of(home.top.name, TOP), {}
    for name in home.descendants(home.top.name):
        room = summary_of(name, name)
        rooms[name] = room | {
            "parent": parent_key(home, name),
            "units": datasets[name].units,
            "had_sensors": bool(input_sensors(datasets[name].sensors)),
        }
        whole |= {count: whole[count] + room[count] for count in ("states", "readings", "labels")}
        whole["flags"] += [flag | {"message": f"{name}: {flag['message']}"} for flag in room["flags"]]
    return whole | {"window": model.window, "rooms": rooms}


def _add_warnings(summary: dict[str, Any], warnings: list[Contradiction]) -> None:
    """They are flags too, so that whatever shows a job or a version shows them."""
    summary["warnings"] = [asdict(warning) for warning in warnings]
    for warning in warnings:
        flag = {"code": warning.code, "message": warning.message}
        if warning.key != TOP:
            summary["rooms"][warning.key]["flags"].append(flag)
            flag = flag | {"message": f"{warning.key}: {warning.message}"}
        summary["flags"].append(flag)


def _reporter(service: Service, job: Job) -> Callable[[float], None]:
    due = time.monotonic() + _PROGRESS_SECONDS

    def report(fraction: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            with service.database.write() as connection:
                if not update_job(connection, job.id, progress=min(float(fraction), 0.99)):
                    raise _JobEndedError
            due = time.monotonic() + _PROGRESS_SECONDS

    return report


def _publish(service: Service, job: Job, candidate: _Candidate) -> bool:
    """False, with nothing done, if what was trained is no longer a whole home."""
    with service.changing_top(job.space) as (connection, top):
        if top.id != candidate.top.id:
            return False
        number = _store(connection, job, top, candidate)
    log.info("Job %s made version %d", job.id, number)
    return True


def _store(connection: Connection, job: Job, top: Space, candidate: _Candidate) -> int:
    verdict, number = candidate.verdict, top.last_version + 1
    if top.active_version != candidate.top.active_version or (top.pinned and verdict.promoted):
        verdict = Verdict(False, f"Version {top.active_version} was chosen while this one was being trained.")
    outcome = {"model_version": number, "promoted": verdict.promoted, "verdict": verdict.reason}
    if not end_job(connection, job.id, "succeeded", progress=1.0, flags=candidate.summary["flags"], **outcome):
        raise _JobEndedError
    version = Version(
        top.id,
        number,
        now(),
        job.trigger,
        verdict.promoted,
        verdict.reason,
        candidate.settings,
        candidate.summary,
        candidate.units,
    )
    add_version(connection, version, candidate.model.to_dict())
    takeover = {"active_version": number, "rejected_version": None} if verdict.promoted else {}
    update_space(connection, top.id, last_version=number, **takeover)
    return number
