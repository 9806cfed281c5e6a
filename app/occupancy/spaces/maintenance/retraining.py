"""When a home should be trained without anyone asking."""

from dataclasses import dataclass
from itertools import takewhile

from sqlalchemy import Connection

from occupancy.model import novelty
from occupancy.preparation.columns import input_sensors
from occupancy.readings import DAY, HOUR, MINUTE
from occupancy.readings.times import EARLIEST
from occupancy.sensors.kinds import Kind
from occupancy.spaces.inference.served import ServedModel, known_to
from occupancy.spaces.inference.trained import Trained
from occupancy.spaces.maintenance.health import Condition
from occupancy.spaces.training.basis import Basis, HomeSensors, lasting_name
from occupancy.store.homes import Home
from occupancy.store.jobs import UNFINISHED, Job, list_jobs
from occupancy.store.spaces import Space
from occupancy.store.upkeep import Memo
from occupancy.store.versions import get_version

ASKED_FOR = ("upload", "request")

_CHANGE_PAUSE = 5 * MINUTE
_FIRST_HISTORY = 6 * HOUR
_FIRST_VECTORS = 50
_GROWTH = 1.5
_SETTLING = DAY  # of a new sensor's readings, or of a lost one's silence
_SETBACKS_COUNTED = 3
_UNFAMILIAR = 0.4  # of a day


@dataclass(frozen=True, slots=True)
class Plan:
    """trigger: why to train now. ask_again: when the clock alone may change the answer."""

    trigger: str | None = None
    ask_again: int | None = None


@dataclass(frozen=True, slots=True)
class Situation:
    """conditions: by space, then by sensor."""

    home: Home
    sensors: HomeSensors
    conditions: dict[str, dict[str, Condition]]
    memo: Memo


def plan_training(connection: Connection, situation: Situation, at: int, interval: int) -> Plan:
    """Each reason is measured from the last attempt, whatever came of it, so none can fire twice."""
    space, memo = situation.home.top, situation.memo
    if space.pinned or not interval:
        return Plan()
    jobs = list_jobs(connection, space_id=space.id, limit=_SETBACKS_COUNTED)
    if any(job.status in UNFINISHED for job in jobs):
        return Plan(ask_again=at + _CHANGE_PAUSE)
    basis, tried = Basis.of(connection, situation.home, situation.sensors), _last_attempt(connection, space, memo)
    if tried is None:
        return Plan("first_model" if basis.span >= _FIRST_HISTORY or basis.vectors >= _FIRST_VECTORS else None)
    if changes := basis.changes_since(tried):
        if jobs and jobs[0].trigger not in ASKED_FOR and at < jobs[0].created_at + _CHANGE_PAUSE:
            return Plan(ask_again=jobs[0].created_at + _CHANGE_PAUSE)
        return Plan(next((subject for subject in ("labels", "rooms") if subject in changes), "settings"))
    if space.rejected_version is not None or not basis.has_other_readings_than(tried):
        return Plan()
    if space.active_version is None:
        grown = basis.span >= max(_FIRST_HISTORY, min(_GROWTH * tried.span, tried.span + DAY))
        return Plan("first_model" if grown or basis.vectors > _GROWTH * tried.vectors else None)
    if any(_has_gained_sensor(situation, room, basis, tried) for room in situation.home.spaces.values()):
        return Plan("sensor_added")
    if max(at - tried.at, basis.time_since(tried)) >= interval or _has_grown(basis, tried, interval):
        return Plan("schedule")
    return Plan(_what_the_model_misses(connection, situation, basis, tried, jobs), tried.at + interval)


def _last_attempt(connection: Connection, space: Space, memo: Memo) -> Basis | None:
    if memo.attempt:
        return Basis(**memo.attempt)
    if space.active_version is None:
        return None
    return Basis(**get_version(connection, space, space.active_version)[0].summary["basis"])


def _has_grown(basis: Basis, tried: Basis, interval: int) -> bool:
    """A young model gains much from each further day."""
    return tried.span < 4 * interval and basis.span >= max(_GROWTH * tried.span, tried.span + _FIRST_HISTORY)


def _has_gained_sensor(situation: Situation, space: Space, basis: Basis, tried: Basis) -> bool:
    # Under a retention, every sensor's first reading moves on with the newest one.
    oldest_kept = EARLIEST if space.retention_days is None else (basis.newest or 0) - space.retention_days * DAY
    for name, sensor in input_sensors(situation.sensors[space.name]).items():
        condition = situation.conditions[space.name][name]
        if sensor.first_at is None or condition.kind == Kind.IGNORED or condition.health == "never_seen":
            continue
        settled = sensor.first_at + _SETTLING
        # The space's first sensors settle together, and its growth sees to them.
        late = lasting_name(space, name) not in tried.sensors or (
            sensor.first_at > max((basis.first or 0) + _SETTLING, oldest_kept) and settled > (tried.newest or 0)
        )
        if late and settled <= (basis.newest or 0):
            return True
    return False


def _what_the_model_misses(
    connection: Connection, situation: Situation, basis: Basis, tried: Basis, jobs: list[Job]
) -> str | None:
    """Each training that failed, was held back or answered drift doubles the days until the next try."""
    setbacks = sum(1 for _ in takewhile(lambda job: not job.promoted or job.trigger == "drift", jobs))
    newest, number = basis.newest, situation.home.top.active_version
    if newest is None or number is None or basis.time_since(tried) < DAY * 2**setbacks:
        return None
    trained = Trained.load(connection, situation.home.top, number)
    served = ServedModel.of(situation.home, situation.sensors, trained)
    for room, feeds in served.feeds.items():
        for name in feeds.used:
            health, since = situation.conditions[room][name].health, situation.conditions[room][name].since
            if health == "stale" and since and (tried.newest or 0) - _SETTLING < since <= newest - _SETTLING:
                return "sensor_removed"
    readings = known_to(trained.model, served.history(connection, newest - DAY, newest))
    keys = (served.key(room) for room in served.known if served.feeds[room].used)
    has_drifted = any(novelty(trained.model, readings, key, newest - DAY, newest) >= _UNFAMILIAR for key in keys)
    return "drift" if has_drifted else None
