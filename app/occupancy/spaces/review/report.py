"""How the service has done beside plain motion timeouts, estimated with hindsight and any labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from occupancy.errors import ConflictError
from occupancy.model import hindsight
from occupancy.readings import DAY, MINUTE, Labels, Times, Values
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel, known_to
from occupancy.spaces.label_views import load_truth
from occupancy.spaces.review.detectors import MOTION, activity, motion_timeout
from occupancy.spaces.review.grading import Grade, grade
from occupancy.spaces.review.replay import minutes_of, pieces
from occupancy.spaces.service import Service
from occupancy.store.answers import Answer, list_answers

TIMEOUT_MINUTES = (2, 5, 15, 30)
USUAL_DAYS, MAX_DAYS = 14, 92
NOTE = (
    "This is an estimate. What was true is worked out afterwards from the readings before and after each minute, "
    "by the same model that answers, so it tends to flatter the service. Labels replace it wherever there are some."
)

# By timeout in minutes, with None for the service.
Grades = dict[int | None, Grade]


@dataclass(frozen=True, slots=True)
class Replay:
    """A room's minutes. on: what each method said, by its timeout as in `Grades`."""

    hindsight: NDArray[np.float32]
    on: dict[int | None, NDArray[np.bool_]]

    def grades(self, truth: Values) -> Grades:
        return {timeout: grade(said, truth) for timeout, said in self.on.items()}


class Method(View):
    method: Literal["service", "timeout"]
    timeout_minutes: int | None
    false_offs: int = Field(description="The times that it went off while somebody was there.")
    false_offs_per_day: float
    minutes_on_empty_per_day: float
    minutes_off_occupied_per_day: float
    minutes_to_clear: float | None = Field(description="The median time from the last person leaving to the off.")
    error_minutes_per_day: float
    rank: int = Field(description="By wrong minutes. 1 has the fewest.")


class Recorded(View):
    """From the answers that were really given."""

    since: Timestamp | None
    offs: int
    false_offs: int


class RoomReport(View):
    space: str
    start: Timestamp
    end: Timestamp
    days: float = Field(description="How much of the period could be judged.")
    estimate: Literal[True] = True
    note: str = NOTE
    summary: str
    labels: int
    model_version: int | None
    methods: list[Method]
    recorded: Recorded


class Report(RoomReport):
    rooms: list[RoomReport] = Field(description="For a floor or a home, whose own figures add up those of its rooms.")


def report(service: Service, name: str, start: int, end: int) -> Report:
    with service.reading(name) as (connection, space):
        served = ServedModel.load(connection, space)
        times = minutes_of(served, start, end, usual_days=USUAL_DAYS, most_days=MAX_DAYS)
        first, last = times.item(0), times.item(-1)
        rooms = [room for room in (name, *served.home.descendants(name)) if _is_a_room(served, room)]
        labels = {room: load_truth(connection, served.home.spaces[room], first, last) for room in rooms}
        answers = {room: list_answers(connection, served.home.spaces[room].id, first, end) for room in rooms}
    if not rooms:
        raise ConflictError(f"The space {name!r} has no answers to report on yet. It needs readings of its sensors.")
    grades = {
        room: replay.grades(_with_labels(replay.hindsight.astype(float), times, labels[room]))
        for room, replay in replay_methods(service, served, times, rooms).items()
    }

    def summarise(title: str, members: list[str]) -> RoomReport:
        # Only rooms that have a detector can be set beside a timeout.
        compared = [room for room in members if len(grades[room]) > 1] or members
        methods = rank_methods([grades[room] for room in compared])
        return RoomReport(
            space=title,
            start=first,
            end=last,
            days=round(max(grades[room][None].days for room in members), 2),
            summary=_summary(methods),
            labels=sum(len(labels[room]) for room in members),
            model_version=served.version_for(title),
            methods=methods,
            recorded=_recorded([answers[room] for room in members]),
        )

    return Report(**dict(summarise(name, rooms)), rooms=[summarise(room, [room]) for room in rooms if room != name])


def rank_methods(rooms: Sequence[Grades]) -> list[Method]:
    """Each method's figures, added up over the rooms."""
    methods = [_method(timeout, [room[timeout] for room in rooms]) for timeout in rooms[0]]
    errors = [method.error_minutes_per_day for method in methods]
    for method in methods:
        method.rank = 1 + sum(error < method.error_minutes_per_day for error in errors)
    return methods


def _is_a_room(served: ServedModel, name: str) -> bool:
    return not served.home.children(name) and served.model_for(name) is not None


def replay_methods(service: Service, served: ServedModel, times: Times, rooms: Collection[str]) -> dict[str, Replay]:
    replays = {
        room: Replay(np.full(len(times), np.nan, np.float32), {None: np.zeros(len(times), bool)}) for room in rooms
    }
    for rows, readings in pieces(service, served, times, ahead=DAY):
        for model in served.models:
            keys = {served.key(room): room for room in rooms if served.model_for(room) is model}
            for key, chance in hindsight(model, known_to(model, readings), times[rows], keys).items():
                replays[keys[key]].hindsight[rows] = chance
        for room, said in served.predict(readings, times[rows], rooms).items():
            replays[room].on[None][rows] = said.occupied == 1
            if (spells := activity(served, readings, room, MOTION)) is not None:
                for minutes in TIMEOUT_MINUTES:
                    on = replays[room].on.setdefault(minutes, np.zeros(len(times), bool))
                    on[rows] = motion_timeout(spells, times[rows], minutes * MINUTE)
    return replays


def _with_labels(truth: Values, times: Times, labels: Labels) -> Values:
    """A label speaks for the minutes nearest to it."""
    lows, highs = times.searchsorted(labels.starts - MINUTE // 2), times.searchsorted(labels.ends + MINUTE // 2)
    for low, high, occupied in zip(lows.tolist(), highs.tolist(), labels.occupied.tolist(), strict=True):
        truth[low:high] = occupied
    return truth


def _method(timeout: int | None, rooms: list[Grade]) -> Method:
    on_empty = sum(room.per_day(room.on_empty) for room in rooms)
    off_occupied = sum(room.per_day(room.off_occupied) for room in rooms)
    clearing = np.concatenate([room.clearing for room in rooms])
    return Method(
        method="service" if timeout is None else "timeout",
        timeout_minutes=timeout,
        false_offs=round(sum(room.false_offs for room in rooms)),
        false_offs_per_day=round(sum(room.per_day(room.false_offs) for room in rooms), 2),
        minutes_on_empty_per_day=round(on_empty, 1),
        minutes_off_occupied_per_day=round(off_occupied, 1),
        minutes_to_clear=float(np.median(clearing)) if len(clearing) else None,
        error_minutes_per_day=round(on_empty + off_occupied, 1),
        rank=1,
    )


def _summary(methods: list[Method]) -> str:
    ours, *timeouts = methods
    said = f"The service was wrong for an estimated {ours.error_minutes_per_day:.0f} minutes a day"
    if not timeouts:
        return f"{said}. There is no motion sensor to compare it with."
    best = min(timeouts, key=lambda method: method.error_minutes_per_day)
    outcome = ", so the timeout would have done better" if best.rank < ours.rank else ""
    theirs = f"the best timeout, of {best.timeout_minutes} minutes, for {best.error_minutes_per_day:.0f}"
    return f"{said}, and {theirs}{outcome}."


def _recorded(rooms: list[list[Answer]]) -> Recorded:
    return Recorded(
        since=min((answers[-1].at for answers in rooms if answers), default=None),
        offs=sum(new.occupied is False and bool(old.occupied) for answers in rooms for new, old in pairwise(answers)),
        false_offs=sum(answer.false_off is not None for answers in rooms for answer in answers),
    )
