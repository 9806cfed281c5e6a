"""Sensors that die, stick or send error codes."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, Series
from tests.model.scenes import (
    DAYS,
    END,
    MINUTES,
    START,
    Tracker,
    accuracy,
    at,
    fitted,
    known_room,
    next_week,
    polled,
    predict,
    said,
)
from tests.support.rooms import room


def test_missing_never_reads_as_empty():
    simulated, model = known_room("Office")
    early, stale = predict(model, simulated.readings, [START - HOUR, END + 30 * DAY]).rows()
    for row in (early, stale):
        assert (row["occupied"], set(row["missing"])) == (None, set(simulated.readings))
        assert "stale" in row["reason"]


@pytest.mark.parametrize("dead", ["motion", "co2", "illuminance", "desk_power"])
def test_a_dead_sensor_is_named_and_done_without(dead):
    _, model = known_room("Office")
    later = next_week("Office")
    readings = {name: series for name, series in later.readings.items() if name != dead}
    assert accuracy(model, readings, later.truth) > 0.9
    assert dead in predict(model, readings, [at(1, 12)]).rows()[0]["missing"]


def test_a_sensor_that_never_worked_does_not_mute_the_others():
    simulated = room("Office", DAYS)
    readings = {"co2": simulated.readings["co2"], "motion": Series(MINUTES, np.zeros(len(MINUTES)))}
    assert accuracy(fitted(readings), readings, simulated.truth) > 0.9


def test_a_hub_that_polled_and_has_died_does_not_read_as_empty():
    readings = {name: polled(series, MINUTES) for name, series in room("Office", DAYS).readings.items()}
    model = fitted({name: readings[name] for name in ("motion", "co2")})
    assert said(model, readings, END, at(0, 11), at(2, 11), at(4, 11)) == [False, None, None, None]
    assert Tracker(model, readings).predict(at(2, 11), {"co2": 1000})["occupied"] is True
    changes_only = readings | {"motion": readings["motion"].merged(Series.of([at(0, 9), at(0, 9.1)], [1, 0]))}
    assert said(model, changes_only, at(1, 11)) == [False]


def test_a_motion_sensor_that_is_stuck_on_leaves_the_answer_to_the_gauges():
    _, model = known_room("Office")
    later = next_week("Office")
    without = {name: series for name, series in later.readings.items() if name != "motion"}
    times = later.truth.times[later.truth.times > at(1, 0)]
    stuck = without | {"motion": Series(later.truth.times, np.ones(len(later.truth)))}
    without["heartbeat"] = stuck["motion"]  # its repeats still show that the hub is alive
    np.testing.assert_allclose(*(predict(model, own, times).probability for own in (stuck, without)), atol=1e-4)


@pytest.mark.parametrize("code", [0, 65535])
def test_error_codes_from_a_co2_sensor_are_passed_over(code):
    clean = polled(room("Office", DAYS).readings["co2"], MINUTES)
    faulty = {
        "co2": Series(MINUTES, np.where(np.random.default_rng(0).random(len(MINUTES)) < 0.02, code, clean.values))
    }
    model, expected = fitted(faulty), predict(fitted({"co2": clean}), {"co2": clean}, MINUTES).occupied
    assert np.mean(predict(model, faulty, MINUTES).occupied == expected) > 0.995
    tracker = Tracker(model, faulty)
    before = tracker.predict(END)
    assert tracker.predict(END, {"co2": code}) == before
    tracker.add({"co2": Series.of([END], [code])})
    assert tracker.predict(END) == before


def test_a_contact_that_changed_during_an_outage_was_not_just_used():
    door = Series(MINUTES, 1.0 * (MINUTES % (7 * HOUR) < 2 * 60_000))
    model, back = fitted({"cupboard": door}), END + 2 * HOUR
    assert said(model, {"cupboard": door.merged(Series.of([END], [1]))}, END) == [True]
    assert said(model, {"cupboard": door.merged(Series.of([back], [1]))}, back - 1, back) == [None, False]
