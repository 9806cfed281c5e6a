"""Simulated histories, and short ways to train on them and ask."""

from functools import cache, partial

import numpy as np
import pytest

from occupancy import model as home
from occupancy.model import TOP, TrainingData, TrainingOptions
from occupancy.model.controls import Controls
from occupancy.readings import DAY, HOUR, MINUTE, Labels, Series
from tests.support.rooms import END, room

DAYS = 14
START = END - DAYS * DAY
MINUTES = np.arange(START, END, MINUTE)


def train(data, options):
    """Of a lone room, as are `predict`, `questions` and `Tracker` here."""
    return home.train({TOP: data}, options)


def predict(model, readings, times, explain=False, **controls):
    return home.predict(model, {TOP: readings}, times, [TOP], explain, {TOP: Controls(**controls)})[TOP]


def questions(model, readings, labels, limit):
    return home.questions(model, {TOP: readings}, TOP, labels, limit)


class Tracker:
    def __init__(self, model, readings):
        tracker = home.Tracker(model, {TOP: readings})
        self.add, self.predict = partial(tracker.add, TOP), partial(tracker.predict, TOP)


def fitted(readings, labels=None, kinds=None, **options):
    return train(TrainingData(readings, labels=labels or Labels.of(), kinds=kinds or {}), TrainingOptions(**options))


def codes(model):
    return [flag.code for flag in model.flags(TOP)]


@cache
def known_room(name):
    """A simulated room, and its model."""
    simulated = room(name, DAYS)
    return simulated, fitted(simulated.readings)


def next_week(name):
    return room(name, 7, END + 7 * DAY, seed=1)


def said(model, readings, *times):
    return [row["occupied"] for row in predict(model, readings, times).rows()]


def balanced_accuracy(truth, occupied):
    return (np.mean(occupied[truth > 0] == 1) + np.mean(occupied[truth == 0] == 0)) / 2


def accuracy(model, readings, truth):
    return balanced_accuracy(truth.values, predict(model, readings, truth.times).occupied)


def at(day, hour):
    """Days count from the end of the history, which is a Monday's midnight."""
    return END + day * DAY + round(hour * HOUR)


def pulses(times, length=MINUTE // 2):
    """Off from the start, then on for a moment at each time."""
    times = np.sort(np.asarray(times, dtype=np.int64))
    return Series.of(np.append(START, np.column_stack([times, times + length])), [0, *[1, 0] * len(times)])


def moving(start, end, rng, every=4 * MINUTE):
    """The moments at which someone who is there from `start` to `end` is noticed."""
    return [start, *rng.integers(start, end, (end - start) // every).tolist(), end]


def then(readings, **later):
    """later: (time, value) pairs by sensor."""
    return readings | {
        name: readings[name].merged(Series.of(*zip(*pairs, strict=True))) for name, pairs in later.items()
    }


def polled(series, times):
    return Series(times, series.values[series.times.searchsorted(times, side="right") - 1])


def labels_at(times, occupied, counts=None):
    return Labels.of(times, times, occupied, np.full(len(times), np.nan) if counts is None else counts)


def answered(times, truth):
    people = polled(truth, np.array(times)).values
    return labels_at(times, people > 0, people)


def assert_same(live, batch):
    for key, value in batch.items():
        assert live[key] == (pytest.approx(value, abs=2e-4) if isinstance(value, float) else value), key
