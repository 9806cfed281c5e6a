"""Choose the days from which a home's movements are learnt, and learn them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from occupancy.features.grid import TICK
from occupancy.model.data import TrainingData
from occupancy.model.evidence import add_statements, gather, observe_ticks
from occupancy.model.history import History
from occupancy.model.labels import examples
from occupancy.model.learning import learn
from occupancy.model.model import Model
from occupancy.model.replay import run_starts
from occupancy.model.steps import build_steps
from occupancy.readings import DAY, Times

_MOST_DAYS, _LEAST_DAYS = 28, 5
_MOST_WORK = 2e7  # events × joint states
_MOST_PARTS = 3
_NONE = np.empty(0, dtype=np.int64)


def learn_movement(model: Model, spaces: Mapping[str, TrainingData], progress: Callable[[float], None]) -> Model:
    if model.window is None or not (model.layout.detectors and model.layout.watched):
        return model
    history = History(model, {key: data.readings for key, data in spaces.items()})
    events = history.signals.edges(*model.window).times
    events = events[np.all([data.allows(events) for data in spaces.values()], axis=0)]
    if not len(events):
        return model
    start = max(_first_day(model, events), model.window[0] // TICK * TICK)
    end = model.window[1]
    taught = {key: examples(data.labels) for key, data in spaces.items()}
    edges = np.array(
        [moment for data in spaces.values() for period in data.excluded for moment in period], dtype=np.int64
    )
    extra = np.concatenate([edges, *(own.times for own in taught.values())])
    steps = build_steps(history.lookout, history.signals, model.layout.clock, start, end, _NONE, extra)
    evidence = gather(history, steps, observe_ticks(history, start, end))
    for key, own in taught.items():
        inside = (own.times > start) & (own.times <= end)
        odds = model.settings.label_odds * (2 * own.occupied - 1) * np.sqrt(own.weights)
        add_statements(evidence, history, key, steps.last_at(own.times[inside]), odds[inside])

    wanted = steps.alive & np.all([data.allows(steps.times) for data in spaces.values()], axis=0)
    wanted[0] = False
    days = np.where(wanted, (steps.times - int(run_starts(model, steps.times[:1])[0])) // DAY, -1)
    firsts = np.flatnonzero(np.diff(days, prepend=-1))
    lanes = np.array([firsts, np.append(firsts[1:], len(days)) - 1])[:, days[firsts] >= 0]
    if not lanes.size:
        return model
    parts = min(int(work_of(model, (events > start).sum()) / _MOST_WORK * _MOST_PARTS) + 1, _MOST_PARTS)
    learnt = learn(model.layout, model.parameters, model.settings, steps, evidence, lanes, parts, progress)
    return replace(model, parameters=learnt)


def _first_day(model: Model, events: Times) -> int:
    """The latest days with events, as many as there is time for."""
    days, counts = np.unique(events // DAY, return_counts=True)
    affordable = (work_of(model, counts[::-1].cumsum()) <= _MOST_WORK).sum()
    count = min(int(np.clip(affordable, _LEAST_DAYS, _MOST_DAYS)), len(days))
    return max(int(days[-count]), int(days[-1]) - 3 * _MOST_DAYS) * DAY


def work_of(model: Model, events: Any) -> Any:
    """What the time that the filter takes is proportional to."""
    return events * model.layout.pairs * model.layout.states**2
