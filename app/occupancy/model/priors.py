"""What is assumed of a home before its history is known. Numbers here are mean waiting times, in seconds."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from occupancy.model.layout import Layout
from occupancy.model.parameters import Detection, Movement, Parameters
from occupancy.readings import Values
from occupancy.sensors.kinds import CONTACTS, Kind

_MINUTE, _HOUR, _DAY = 60.0, 3600.0, 86400.0
NIGHT = np.interp(np.arange(24), [0, 5, 7, 9, 20, 22, 23], [1, 1, 0.5, 0, 0, 0.6, 0.9])


class Purpose(Enum):
    SLEEP = auto()
    REST = auto()
    PASSAGE = auto()
    BRIEF = auto()  # such as a kitchen or a bathroom
    OTHER = auto()
    UNSEEN = auto()  # the part of a home that no room covers


class Habit(NamedTuple):
    """Until someone who is still leaves; until they rest, by day and by night; how often the place is entered."""

    stay: float
    doze_by_day: float
    doze_by_night: float
    visits: float


class Response(NamedTuple):
    """rise: until it comes on, with someone moving, still or resting. fall: until it goes off, for those and nobody."""

    rise: tuple[float, float, float]
    fall: tuple[float, float, float, float]
    sees_entry: float


HABITS = {
    Purpose.SLEEP: Habit(40 * _MINUTE, 8 * _HOUR, 10 * _MINUTE, 1),
    Purpose.REST: Habit(40 * _MINUTE, 30 * _MINUTE, _HOUR, 2),
    Purpose.PASSAGE: Habit(2 * _MINUTE, 10 * _DAY, 10 * _DAY, 1),
    Purpose.BRIEF: Habit(5 * _MINUTE, 2 * _DAY, 12 * _HOUR, 1),
    Purpose.OTHER: Habit(15 * _MINUTE, 8 * _HOUR, 3 * _HOUR, 1),
    Purpose.UNSEEN: Habit(10 * _MINUTE, _DAY, _DAY, 0.1),
}
_MOTION = Response((30, 10 * _MINUTE, 2 * _HOUR), (150, 20, 20, 20), 0.75)
_TOUCH = Response((10 * _MINUTE, 2 * _HOUR, _DAY), (1, 1, 1, 1), 0.1)
RESPONSES = dict.fromkeys(CONTACTS, _TOUCH) | {
    Kind.MOTION: _MOTION,
    Kind.PRESENCE: Response((_MINUTE, 5 * _MINUTE, 15 * _MINUTE), (5 * _MINUTE, 20 * _MINUTE, _HOUR, 30), 0.6),
    Kind.PRESSURE_MAT: Response(
        (3 * _MINUTE, 10 * _MINUTE, 15 * _MINUTE), (3 * _MINUTE, 20 * _MINUTE, _HOUR, _MINUTE), 0.2
    ),
    Kind.MEDIA: Response((_HOUR, 4 * _HOUR, 10 * _DAY), (_HOUR, 2 * _HOUR, _HOUR, 8 * _MINUTE), 0.02),
    Kind.ROOM_TRACKER: Response((_HOUR, 4 * _HOUR, _DAY), (10 * _MINUTE, _HOUR, 4 * _HOUR, _MINUTE), 0.2),
    Kind.DOOR: _TOUCH._replace(sees_entry=0.3),
    Kind.OUTSIDE_DOOR: _TOUCH._replace(rise=(2 * _MINUTE, 100 * _DAY, 100 * _DAY), sees_entry=0.15),
}
BACKGROUND = (10 * _DAY, 6 * _HOUR, 12 * _HOUR)
MOVE_ON, SETTLE, STIR, ROUSE, GET_UP = 2 * _MINUTE, 90.0, 30 * _MINUTE, 30 * _MINUTE, 3 * _HOUR
WAKE_BY_NIGHT = (0.15, 4.0)  # in a bedroom, and elsewhere
OUTING = (6 * _HOUR, 3 * _DAY)  # until the first walker is back, and each of the others
ROOM_EMPTY = 2 * _HOUR
THROUGH_THE_DOOR, WITHOUT_A_DOOR = (15.0, 90.0), (5 * _MINUTE, _HOUR)  # from beside the exit, and elsewhere
LEAK = (0.01, 0.002)  # of a room's door, and of the outside doors
UNWATCHED_STAY = 30 * _MINUTE  # in and out of a lone room with no detector, so that its numbers alone decide


def prior_parameters(layout: Layout, purposes: list[Purpose]) -> Parameters:
    return Parameters(_movement(layout, purposes), _detection(layout))


def _detection(layout: Layout) -> Detection:
    responses = [RESPONSES.get(channel.kind, _MOTION) for channel in layout.detectors]
    sees = np.array([response.sees_entry for response in responses])
    # Only one detector of a place can be the first.
    shares = -np.expm1(np.log1p(-sees) @ layout.in_place) / np.maximum(sees @ layout.in_place, 1e-9)
    return Detection(
        rise=1 / np.array([response.rise for response in responses]).reshape(-1, 3),
        background=np.tile(1 / np.array(BACKGROUND), (len(responses), 1)),
        fall=1 / np.array([response.fall for response in responses]).reshape(-1, 4),
        sees_entry=sees * shares[layout.detector_places],
    )


def _movement(layout: Layout, purposes: list[Purpose]) -> Movement:
    places, walkers = len(purposes), 2 * layout.pairs
    stay, by_day, by_night, visits = np.array([HABITS[purpose] for purpose in purposes]).T
    leave = 1 / np.column_stack([np.full(places, MOVE_ON), stay, np.full(places, GET_UP)])
    doze = np.outer(NIGHT, 1 / by_night) + np.outer(1 - NIGHT, 1 / by_day)
    doors = layout.outside_doors @ layout.in_place > 0
    exits = doors if doors.any() else np.array([purpose is Purpose.PASSAGE for purpose in purposes])
    awake = 1 - 0.9 * NIGHT[:, None]
    going, coming = (
        awake * np.ones(walkers),
        awake / np.array([OUTING[walker >= layout.residents] for walker in range(walkers)]),
    )
    if layout.whole:
        near, far = THROUGH_THE_DOOR if doors.any() else WITHOUT_A_DOOR
        depart = np.outer(1 / np.where(exits, near, far), [1, 1 if doors.any() else 0.03, 0.001])
    elif layout.watched:
        depart, going, coming = leave, np.ones_like(going), np.full_like(coming, 1 / ROOM_EMPTY)
    else:
        depart, going, coming = 0 * leave + 1 / UNWATCHED_STAY, np.ones_like(going), 0 * coming + 1 / UNWATCHED_STAY
        doze *= 0
    coming[:, layout.walkers :] = 0
    return Movement(
        leave=leave * (places > 1),
        route=_shares(np.vstack([visits * (1 - np.eye(places)), visits * np.where(exits, 10, 1)])),
        depart=depart,
        going=going,
        coming=coming,
        settle=np.full(places, 1 / SETTLE),
        stir=np.full(places, 1 / STIR),
        rouse=np.full(places, 1 / ROUSE),
        doze=doze,
        wake=1 + np.outer(NIGHT, np.where([purpose is Purpose.SLEEP for purpose in purposes], *WAKE_BY_NIGHT) - 1),
        leak=np.append(np.full(places, LEAK[0]), LEAK[1]),
    )


def _shares(weights: Values) -> Values:
    shares: Values = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    return shares
