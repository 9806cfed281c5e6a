"""Run one training job. It may run twice after a crash, and publishes at most once."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

from occupancy.errors import InvalidInputError, NotEnoughDataError, NotFoundError
from occupancy.estimator import Model, train
from occupancy.readings import now
from occupancy.sensors.daily_activity import days_in_use
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis
from occupancy.spaces.training.dataset import Dataset, load_dataset
from occupancy.spaces.training.promotion import Verdict, judge
from occupancy.spaces.training.screening import screen
from occupancy.spaces.training.trial import Trial
from occupancy.store.jobs import Job, end_job, get_job, update_job
from occupancy.store.sensors import load_sensors
from occupancy.store.spaces import Space, update_space
from occupancy.store.upkeep import load_memo, remember
from occupancy.store.versions import Version, add_version, get_version

_PROGRESS_SECONDS = 0.5
log = logging.getLogger(__name__)


class _JobEndedError(Exception):
    """The job was cancelled, or its space deleted, while it ran."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    """space: as it was when training began."""

    space: Space
    basis: Basis
    dataset: Dataset
    days_in_use: int | None
    model: Model
    verdict: Verdict


def run_job(service: Service, job_id: str) -> None:
    try:
        with service.database.read() as connection:
            job = get_job(connection, job_id)
        # With the space locked, no upload can be halfway through joining this job.
        with service.changing(job.space) as (connection, space):
            if not update_job(connection, job.id, status="running", started_at=now()):
                return
            job = get_job(connection, job_id)
            basis = Basis.of(connection, space, load_sensors(connection, space.id))
            remember(connection, space.id, attempt=asdict(basis))
        _publish(service, job, _train(service, job))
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
    with service.reading(job.space) as (connection, space):
        dataset = load_dataset(connection, space, days)
        basis, hold = Basis.of(connection, space, dataset.sensors), load_memo(connection, space.id).hold
        stored = None if space.active_version is None else get_version(connection, space, space.active_version)
    previous = Model.from_dict(stored[1]) if stored else None
    screening = screen(dataset, basis)
    model = train(screening.data, dataset.options, _reporter(service, job))
    trial = None
    if stored and previous:
        version = stored[0]
        active = ServedModel.of(version.number, previous, version.units, space, dataset.sensors)
        candidate = ServedModel.of(space.last_version + 1, model, dataset.units, space, dataset.sensors)
        before = Basis(**version.summary["basis"])
        trial = Trial(active, candidate, before, basis, version.summary.get("days_in_use"), dataset, screening)
    verdict = judge(space, trial, Basis(**hold) if hold else None, job.trigger == "request")
    return _Candidate(space, basis, dataset, days_in_use(screening.life), model, verdict)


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


def _publish(service: Service, job: Job, candidate: _Candidate) -> None:
    model, dataset, verdict = candidate.model, candidate.dataset, candidate.verdict
    flags = [asdict(flag) for flag in model.flags]
    summary = {
        "window": model.window,
        "sensors": model.sensors,
        "states": len(model.describe()["components"]),
        "flags": flags,
        "readings": dataset.readings,
        "labels": len(dataset.data.labels),
        "days_in_use": candidate.days_in_use,
        "basis": asdict(candidate.basis),
    }
    with service.changing(job.space) as (connection, space):
        if space.active_version != candidate.space.active_version or (space.pinned and verdict.promoted):
            verdict = Verdict(False, f"Version {space.active_version} was chosen while this one was being trained.")
        number = space.last_version + 1
        outcome = {"model_version": number, "promoted": verdict.promoted, "verdict": verdict.reason, "flags": flags}
        if not end_job(connection, job.id, "succeeded", progress=1.0, **outcome):
            raise _JobEndedError
        version = Version(
            space.id,
            number,
            now(),
            job.trigger,
            verdict.promoted,
            verdict.reason,
            asdict(dataset.options),
            summary,
            dataset.units,
        )
        add_version(connection, version, model.to_dict())
        active = number if verdict.promoted else space.active_version
        update_space(connection, space.id, last_version=number, active_version=active)
        if verdict.promoted:
            remember(connection, space.id, hold=None)
    log.info("Job %s made version %d", job.id, number)
