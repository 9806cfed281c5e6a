"""Looks back at a history: where people were, given what came later, and how unusual a period was."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from occupancy.features.grid import TICK, covered
from occupancy.model.decision import Readout
from occupancy.model.filter import initial_belief
from occupancy.model.history import History
from occupancy.model.inputs import HomeReadings
from occupancy.model.model import Model
from occupancy.model.odds import expit
from occupancy.model.prediction import predict
from occupancy.model.replay import prepare, run_starts
from occupancy.model.situation import Leaning
from occupancy.readings import HOUR, Values

_LOOK_AHEAD = 6 * HOUR


def hindsight(model: Model, readings: HomeReadings, times: ArrayLike, keys: Collection[str]) -> dict[str, Values]:
    """The probability that each space was occupied, given the hours after too. NaN where there was no answer."""
    history, at = History(model, readings), np.asarray(times, dtype=np.int64)
    newest = max(
        (series.times.item(-1) for own in readings.values() for series in own.values() if len(series)), default=0
    )
    starts, summary = run_starts(model, at), np.empty((len(at), 5, len(model.keys)), dtype=np.float32)
    for start in np.unique(starts).tolist():
        asked = np.flatnonzero(starts == start)
        last = int(at[asked].max())
        chain, _ = prepare(history, start, max(last, min(last + _LOOK_AHEAD, newest)), at[:0])
        pieces = chain.smooth(initial_belief(model.layout)[None], np.arange(chain.steps.chain)[:, None])
        smoothed = [history.summariser(piece.beliefs) for piece in pieces]
        summary[asked] = np.concatenate(smoothed[::-1])[chain.steps.last_at(at[asked])]
    readout = Readout.blank(len(at), len(model.keys))
    for key in model.rooms:
        readout[:, :, model.keys.index(key)] = history.observe(key, at).readout
    leaning = Leaning.of(model.layout, summary, np.zeros(len(at), dtype=bool))
    chances, live = expit(history.decider.odds(leaning, Readout._make(readout))), predict(model, readings, at, keys)
    return {key: np.where(live[key].occupied < 0, np.nan, chances[:, model.keys.index(key)]) for key in keys}


def novelty(model: Model, readings: HomeReadings, key: str, start: int, end: int) -> float:
    """The share of the period, where there are readings, that is rarer than nearly all of the training data."""
    if (room := model.rooms.get(key)) is None:
        return 0.0
    times = covered(np.array([-(-start // TICK)]), np.array([end // TICK]), 2000) * TICK
    _, features = History(model, readings).features(key, room.feature_set, times)
    features = features[:, np.isfinite(features).any(axis=0)]
    return float(np.mean(room.states.typicality(features) < room.typical)) if features.size else 0.0
