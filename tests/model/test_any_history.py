"""Whatever a hub records, training gives a model that can be stored and asked, or says what it needs."""

import json

import numpy as np
import pytest

from occupancy.errors import NotEnoughDataError
from occupancy.model import TOP, Model, TrainingData, TrainingOptions, novelty, prior_model
from occupancy.readings import DAY, HOUR, MINUTE, Labels, Series
from occupancy.sensors.kinds import Kind
from tests.model.scenes import END, Tracker, fitted, labels_at, predict, questions


def random_series(rng):
    count = rng.choice([1, 2, 12, 300])
    times = END - rng.integers(0, rng.choice([HOUR, DAY, 20 * DAY]), count)
    values = [
        rng.integers(0, 2, count),
        np.zeros(count),
        np.ones(count),
        rng.normal(-5, 1, count),
        rng.exponential(1e9, count) * (rng.random(count) < 0.1),
        rng.normal(0, 1e-9, count).cumsum(),
    ][rng.integers(6)]
    return Series.of(times, np.where(rng.random(count) < rng.choice([0, 0.2, 0.95]), np.nan, values))


@pytest.mark.parametrize("seed", range(10))
def test_odd_histories(seed):
    rng, trained = np.random.default_rng(seed), 0
    times = np.arange(END - DAY, END + HOUR, 50 * MINUTE)
    for _ in range(25):
        readings = {f"s{index}": random_series(rng) for index in range(rng.integers(1, 6))}
        kinds = {name: list(Kind)[rng.integers(len(Kind))] for name in readings}
        given = times[: rng.choice([0, 1, 5])]
        labels = labels_at(given, rng.random(len(given)) < 0.5, rng.integers(0, 3, len(given)))
        try:
            model = fitted(readings, labels, kinds=kinds, max_components=int(rng.choice([1, 16])))
        except NotEnoughDataError:
            continue
        trained += 1
        model = Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
        rows = predict(model, readings, times, explain=True).rows()
        json.dumps([rows, model.describe(TOP), novelty(model, {TOP: readings}, TOP, END - DAY, END)], allow_nan=False)
        assert Tracker(model, readings).predict(int(times[-1]))["occupied"] == rows[-1]["occupied"]
        assert len(questions(model, readings, Labels.of(), 3)) <= 3
    assert trained > 5


def test_hours_that_only_an_idle_thermometer_covers_are_not_enough():
    with pytest.raises(NotEnoughDataError, match="hours of readings"):
        fitted({"temperature": Series.of([END - 2 * HOUR, END], [20, 20])})


def test_on_off_sensors_answer_from_their_first_reading():
    readings = {"motion": Series.of([END, END + MINUTE, END + 2 * MINUTE], [0, 1, 0])}
    for model in (fitted(readings), prior_model({TOP: TrainingData(readings)}, TrainingOptions())):
        rows = predict(model, readings, END + np.array([0, 1, 3, 60]) * MINUTE).rows()
        assert [row["occupied"] for row in rows] == [False, True, True, False]
        assert rows[0]["flags"] == ["learning"]
