"""Notice a version whose answers plainly contradict a room's own detectors, and find the labels behind it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from occupancy.readings import MINUTE, SECOND, Labels, Times
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.steps import Spells
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.review.detectors import active_within, activity
from occupancy.spaces.review.replay import States, pieces, states_of
from occupancy.spaces.service import Service

Code = Literal["always_occupied", "misses_people"]

_REACTION = 20 * SECOND
_FEWEST_FIRINGS = 10
_MOST_MISSED = 0.8  # a pet or a view into the next room may rightly account for many
_ALWAYS = 0.95
_FEWEST_MOMENTS = 300
_LULL = 30 * MINUTE  # on both sides of a moment
_FEWEST_LULLS = 0.25
_MOST_LABELS_NAMED = 100


@dataclass(frozen=True, slots=True)
class Contradiction:
    """key: of the room. moments: one in each of the labels that disagree with its detectors."""

    code: Code
    key: str
    message: str
    moments: list[int]


def contradictions(
    service: Service, served: ServedModel, times: Times, labels: dict[str, Labels]
) -> list[Contradiction]:
    """Over these evenly spaced times, in the rooms that `labels` has. A home may rightly never be empty."""
    rooms = [name for name in labels if not served.home.children(name) and served.feeds[name].used]
    if not rooms or not len(times):
        return []
    with service.database.read() as connection:
        readings = served.history(connection, times.item(0), times.item(-1) + _REACTION)
    firings = {name: _firings(activity(served, readings, name, (Kind.MOTION,)), times) for name in rooms}
    asked = np.unique(np.concatenate([times, *firings.values()]))
    found = []
    code: Code
    for name, states in states_of(served, readings, asked, rooms).items():
        detected = activity(served, readings, name, DETECTORS)
        if message := _misses_people(states[asked.searchsorted(firings[name])]):
            code, wrong = "misses_people", labels[name].take(~labels[name].occupied)
        elif message := _always_occupied(states[asked.searchsorted(times)], times, detected):
            code, wrong = "always_occupied", labels[name].take(labels[name].occupied)
        else:
            continue
        moments = _disagreeing(service, served, name, wrong)
        advice = f" Check the labels that disagree with its detectors ({len(moments)})." if moments else ""
        found.append(Contradiction(code, served.key(name), message + advice, moments))
    return found


def _firings(motion: Spells | None, times: Times) -> Times:
    """A moment after each, if it is near one of the times."""
    if motion is None or len(times) < 2:
        return times[:0]
    step = int(np.diff(times).min())
    return motion.starts[active_within(Spells(times, times + step), motion.starts, motion.starts)] + _REACTION


def _misses_people(states: States) -> str | None:
    answered = states[states >= 0]
    if len(answered) < _FEWEST_FIRINGS or (missed := int((answered == 0).sum())) < _MOST_MISSED * len(answered):
        return None
    return f"It answers empty for {missed:,} of the last {len(answered):,} times that a motion sensor came on."


def _always_occupied(states: States, times: Times, detected: Spells | None) -> str | None:
    answered = states >= 0
    if answered.sum() < _FEWEST_MOMENTS or (share := float(states[answered].mean())) < _ALWAYS:
        return None
    if detected is None:
        return f"It answers occupied {share:.0%} of the time."
    quiet = float(np.mean(~active_within(detected, times - _LULL, times + _LULL)[answered]))
    if quiet < _FEWEST_LULLS:
        return None
    return f"It answers occupied {share:.0%} of the time, though the detectors are quiet for {quiet:.0%} of it."


def _disagreeing(service: Service, served: ServedModel, name: str, labels: Labels) -> list[int]:
    """ "Occupied" in a long lull, or "empty" with a detector on. With no detector, any of them may be the cause."""
    middles = (labels.starts + labels.ends) // 2
    order, moments = np.argsort(middles), []
    for rows, readings in pieces(service, served, middles[order], ahead=_LULL):
        at, occupied = middles[order[rows]], labels.occupied[order[rows]]
        if (detected := activity(served, readings, name, DETECTORS)) is not None:
            margin = np.where(occupied, _LULL, MINUTE)
            at = at[active_within(detected, at - margin, at + margin) != occupied]
        moments += at.tolist()
    return moments[-_MOST_LABELS_NAMED:]
