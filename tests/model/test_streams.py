"""Training, batches and live answers share one definition, and none looks ahead."""

import json
from contextlib import closing

import numpy as np
import pytest

from occupancy.model import TOP, Model
from occupancy.readings import DAY, HOUR, MINUTE, Labels, Series, iso_time
from occupancy.spaces.service import Service
from tests.model.scenes import (
    END,
    MINUTES,
    Tracker,
    answered,
    assert_same,
    fitted,
    known_room,
    next_week,
    polled,
    predict,
    pulses,
    questions,
)
from tests.support.api import Api
from tests.support.rooms import as_csv

TRIGGERS = ("motion", "presence", "door", "window")


@pytest.fixture(scope="module", params=["changes only", "polled"])
def taught(request):
    """Every part of a model: gauges, triggers, an exit, a lesson and a counter."""
    simulated, _ = known_room("Office")
    rng = np.random.default_rng(0)
    readings = simulated.readings | {name: pulses(rng.choice(simulated.truth.times, 60)) for name in TRIGGERS[1:]}
    if request.param == "polled":
        readings = {name: polled(series, MINUTES) for name, series in readings.items()}
    asked = questions(fitted(readings), readings, Labels.of(), 20)
    return readings, fitted(readings, answered(asked, simulated.truth))


def erratic(readings, seed, count=400):
    """(time, sensor, value), with bursts, repeats, outages and gaps of days."""
    rng = np.random.default_rng(seed)
    gaps = rng.choice([1000, MINUTE, 7 * MINUTE, 3 * HOUR, 6 * DAY], count, p=[0.2, 0.4, 0.33, 0.06, 0.01])
    for at in (END + gaps.cumsum()).tolist():
        name = rng.choice(list(readings))
        yield at, str(name), np.nan if rng.random() < 0.05 else float(rng.choice(readings[name].values))


def with_events(readings, events):
    return {
        name: series.merged(Series.of(*(zip(*own, strict=True) if own else ((), ()))))
        for name, series in readings.items()
        for own in [[(at, value) for at, sensor, value in events if sensor == name]]
    }


@pytest.mark.parametrize("seed", range(4))
def test_a_stream_equals_a_batch_across_a_restart(taught, seed):
    readings, model = taught
    events = list(erratic(readings, seed))
    expected = predict(model, with_events(readings, events), [at for at, _, _ in events]).rows()
    tracker = Tracker(model, readings)
    for index, (at, name, value) in enumerate(events):
        if index == len(events) // 2:
            tracker = Tracker(model, with_events(readings, events[:index]))
        assert_same(tracker.predict(at, {name: value}), expected[index])
        tracker.add({name: Series.of([at], [value])})
        assert_same(tracker.predict(at), expected[index])
    assert {row["occupied"] for row in expected} >= {True, False}


def test_numbers_and_unused_sensors_in_a_question_do_not_run_the_filter_again(taught, monkeypatch):
    readings, model = taught
    tracker, at = Tracker(model, readings), END + 7_000
    expected = tracker.predict(at, {"co2": 900.0})
    monkeypatch.setattr("occupancy.model.tracker.advance", None)
    assert tracker.predict(at, {"co2": 900.0, "battery": 80.0}) == expected


def test_late_readings_give_the_same_answer(taught):
    readings, model = taught
    events = [event for event in erratic(readings, 5, 60) if event[0] < END + DAY]
    tracker, last = Tracker(model, readings), events[-1][0]
    for at, name, value in reversed(events):
        tracker.add({name: Series.of([at], [value])})
        live = tracker.predict(last)
    assert_same(live, predict(model, with_events(readings, events), [last]).rows()[0])


def test_no_answer_depends_on_later_readings(taught):
    readings, model = taught
    times = np.random.default_rng(0).integers(END - 13 * DAY, END, 60)
    for at, expected in zip(times.tolist(), predict(model, readings, times).rows(), strict=True):
        so_far = {name: series.take(series.times <= at) for name, series in readings.items()}
        assert_same(predict(model, so_far, [at]).rows()[0], expected)


def test_a_long_batch_equals_its_parts(taught):
    readings, model = taught
    times = np.arange(END - 15 * DAY, END + DAY, 4 * MINUTE)[::-1]
    parts = [predict(model, readings, part).probability for part in np.array_split(times, 7)]
    np.testing.assert_allclose(predict(model, readings, times).probability, np.concatenate(parts), atol=1e-6)
    assert predict(model, readings, []).rows() == []


def test_a_stored_model_answers_and_describes_itself_the_same(taught):
    readings, model = taught
    restored = Model.from_dict(json.loads(json.dumps(model.to_dict(), allow_nan=False)))
    times = np.arange(END - 2 * DAY, END, 17 * MINUTE)
    assert predict(restored, readings, times, explain=True).rows() == predict(model, readings, times, True).rows()
    assert restored.describe(TOP) == model.describe(TOP)


def test_the_same_data_gives_the_same_model():
    simulated, model = known_room("Kitchen")
    assert fitted(dict(reversed(simulated.readings.items()))).to_dict() == model.to_dict()


def test_readings_through_the_api_with_a_restart_equal_a_batch(office):
    later = next_week("Office")
    times = later.truth.times[6 * 60 : 20 * 60 : 9]
    columns = {name: s.values[s.times.searchsorted(times, side="right") - 1] for name, s in later.readings.items()}
    body = as_csv({name: Series(times, values) for name, values in columns.items()})
    batch = {row["at"]: row for row in office.post("/predict?space=office", content=body).json()["predictions"]}
    for rows in np.array_split(np.arange(len(times)), 2):
        with closing(Service(office.service.settings)) as service, Api(service) as started:
            for row in rows:
                at = iso_time(int(times[row]))
                cells = {name: "unknown" if np.isnan(values[row]) else values[row] for name, values in columns.items()}
                started.post("/readings?space=office", json={"timestamp": at, **cells}).raise_for_status()
                assert_same(started.predict(at=at), batch[at])
    assert {row["occupied"] for row in batch.values()} == {True, False}
