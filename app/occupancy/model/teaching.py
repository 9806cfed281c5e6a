"""Fit each room's calibration and counter to its labels."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from occupancy.features.grid import NO_SLOT
from occupancy.features.quality import LEARNING, UNINFORMATIVE
from occupancy.model.counting import learn_counter
from occupancy.model.data import TrainingData
from occupancy.model.history import History
from occupancy.model.labels import Examples, balanced, calibrate, examples
from occupancy.model.model import Model
from occupancy.model.odds import expit
from occupancy.model.replay import replayed_odds
from occupancy.model.room import Room
from occupancy.model.room_training import Rows, named_by_labels
from occupancy.model.vectors import vector_features
from occupancy.readings import Times, Values

# Beside detectors, labels have already taught the filter. They add little more, however many there are.
_BESIDE_DETECTORS, _A_ROUND = 0.3, 10


def teach(model: Model, spaces: Mapping[str, TrainingData], rows: Mapping[str, Rows]) -> Model:
    history, rooms, doubts = (
        History(model, {key: data.readings for key, data in spaces.items()}),
        {},
        dict(model.doubts),
    )
    for key, room in model.rooms.items():
        odds, features, slots, taught = _labelled(history, key, spaces[key])
        if room.feature_set.raw:
            room = replace(room, states=named_by_labels(room.states, features, taught))
        else:
            if 0 < taught.occupied.sum() < len(taught.occupied):
                doubts[key] = tuple(flag for flag in model.flags(key) if flag is LEARNING)
            if set(doubts.get(key, ())) & set(UNINFORMATIVE):
                room = replace(room, states=replace(room.states, occupied=room.states.occupied * np.nan))
            elif len(slots):
                room = _calibrated(room, rows[key], odds, features, slots, taught)
        counter = learn_counter(
            features, room.states.shares(features), taught.counts, taught.weights, room.states.pooling
        )
        rooms[key] = replace(room, counter=counter)
    return replace(model, rooms=rooms, doubts=doubts)


def _calibrated(room: Room, rows: Rows, odds: Values, features: Values, slots: Times, taught: Examples) -> Room:
    if room.detected:
        spread = _BESIDE_DETECTORS * min(_A_ROUND / taught.weights.sum(), 1) ** 0.5
        return replace(room, calibration=calibrate(room.states, odds, features, slots, taught, spread))
    calibration = calibrate(room.states, odds, features, slots, taught, 1)
    shares = room.states.shares(rows.features)
    usual = calibration.gain * room.with_prior(room.odds(shares), rows.slots) + calibration.offset(
        rows.features, shares, rows.slots
    )
    return replace(room, calibration=balanced(calibration, float(expit(usual).mean()), taught))


def _labelled(history: History, key: str, data: TrainingData) -> tuple[Values, Values, Times, Examples]:
    """The label-free odds, the features and the slots at a room's labels: first those with times, then the vectors'."""
    model, room, timed = history.model, history.model.rooms[key], examples(data.labels)
    features, slots = history.observe(key, timed.times).features, model.layout.clock.slots(timed.times)
    odds = replayed_odds(history, timed.times, key)
    stated = np.empty(0)
    if data.vectors and data.vector_labels is not None:
        given = data.vector_labels >= 0
        binary = [channel for channel in model.layout.detectors if channel.room == key]
        _, more = vector_features(room.feature_set, binary, replace(data.vectors, rows=data.vectors.rows[given]))
        stated, features = data.vector_labels[given], np.hstack([features, more])
        odds = np.append(odds, np.nan_to_num(room.odds(room.states.shares(more))))
        slots = np.append(slots, np.full(len(stated), NO_SLOT))
    usable = np.isfinite(features).any(axis=0) & np.append(data.allows(timed.times), stated >= 0)
    taught = Examples(
        timed.times,
        np.concatenate([timed.occupied, np.sign(stated)])[usable],
        np.append(timed.counts, stated if (stated > 1).any() else stated * np.nan)[usable],
        np.append(timed.weights, np.ones(len(stated)))[usable],
    )
    return odds[usable], features[:, usable], slots[usable], taught
