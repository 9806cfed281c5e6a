"""What the filter hears besides on/off sensors: the rooms' numbers at each tick, labels, and overrides."""

from collections.abc import Mapping

import numpy as np

from occupancy.features.grid import TICK
from occupancy.model.controls import Override
from occupancy.model.history import History
from occupancy.model.layout import ACTIVITIES
from occupancy.model.room import Observation
from occupancy.model.steps import Steps
from occupancy.readings import SECOND, Times, Values


def tick_times(start: int, end: int) -> Times:
    return np.arange(start // TICK, end // TICK + 1) * TICK


def observe_ticks(history: History, start: int, end: int) -> dict[str, Observation]:
    """Of the rooms whose numbers or labels have a say."""
    times, rooms = tick_times(start, end), history.model.rooms
    heard = [key for key, room in rooms.items() if room.feature_set.sensors or room.calibration]
    return {key: history.observe(key, times) for key in heard}


def override_starts(history: History) -> Times:
    return np.array([word.start for own in history.wiring.controls.values() for word in own.overrides], dtype=np.int64)


def gather(history: History, steps: Steps, ticks: Mapping[str, Observation]) -> Values:
    """(n, places, 3) log-odds against nobody being there."""
    model, layout, start = history.model, history.model.layout, int(steps.times[0])
    evidence = np.zeros((len(steps.times), len(layout.places), ACTIVITIES))
    at_ticks = steps.last_at(tick_times(start, int(steps.times[steps.chain - 1]))[1:])
    for key, observed in ticks.items():
        share = TICK / SECOND / model.settings.evidence_time * steps.alive[at_ticks]
        evidence[at_ticks, layout.places.index(key)] = (share * observed.lasting[1 : len(at_ticks) + 1])[:, None]
    for key, controls in history.wiring.controls.items():
        for word in controls.overrides if key in layout.parents else ():
            if not word.occupied:  # "I am here" must end when it says, so the filter is not told
                _add_absence(evidence, history, steps, at_ticks, key, word)
    return evidence


def add_statements(evidence: Values, history: History, key: str, rows: Times, odds: Values) -> None:
    """odds: for someone in a space at these steps. Of a parent's rooms, only "empty" tells anything."""
    layout = history.model.layout
    places = np.flatnonzero(layout.covers[layout.keys.index(key)])
    np.add.at(evidence, (rows[:, None], places), (odds if len(places) == 1 else np.minimum(odds, 0))[:, None, None])


def _add_absence(evidence: Values, history: History, steps: Steps, at_ticks: Times, key: str, word: Override) -> None:
    rows = at_ticks[(steps.times[at_ticks] > word.start) & (steps.times[at_ticks] < word.end)]
    if steps.times[0] < word.start <= steps.times[steps.chain - 1]:
        rows = np.append(rows, steps.last_at(np.array([word.start])))
    add_statements(evidence, history, key, rows, np.full(len(rows), -history.model.settings.override_odds))
