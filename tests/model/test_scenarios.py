"""What users of other occupancy tools complain of."""

from dataclasses import replace

import numpy as np
import pytest

from occupancy.features.grid import week_slots
from occupancy.model import TOP
from occupancy.readings import DAY, HOUR, MINUTE, Series
from tests.model.scenes import (
    DAYS,
    END,
    MINUTES,
    accuracy,
    at,
    balanced_accuracy,
    fitted,
    known_room,
    moving,
    next_week,
    polled,
    predict,
    pulses,
    said,
    then,
)
from tests.support.rooms import room

ROOMS = ["Living room", "Kitchen", "Office", "Bedroom", "Hallway"]


def at_rest(readings, times):
    floors = {name: np.nanquantile(polled(series, MINUTES).values, 0.1) for name, series in readings.items()}
    return {name: Series(times, np.full(len(times), floor)) for name, floor in floors.items()}


@pytest.mark.parametrize("name", ROOMS)
def test_a_room_is_learnt_without_labels(name):
    _, model = known_room(name)
    later = next_week(name)
    assert accuracy(model, later.readings, later.truth) > 0.92
    assert not model.flags(TOP)


@pytest.mark.parametrize("name", ROOMS)
def test_quiet_sensors_mean_empty_at_every_hour_of_the_week(name):
    simulated, model = known_room(name)
    times = np.arange(END, END + 7 * DAY, 10 * MINUTE)
    assert not predict(model, at_rest(simulated.readings, times), times).occupied.any()


@pytest.mark.parametrize("name", ROOMS)
def test_motion_alone_turns_a_room_on_at_once_at_any_hour(name):
    simulated, model = known_room(name)
    for hour in range(0, 24, 2):
        moment = at(1, hour + 0.1)
        readings = then(at_rest(simulated.readings, np.arange(END, moment, HOUR)), motion=[(moment, 1)])
        assert said(model, readings, moment - 1, moment) == [False, True]


def bedroom(door="door"):
    rng = np.random.default_rng(0)
    motion, openings = [], []
    for day in range(-DAYS, 0):
        enters, leaves = at(day, 22.5), at(day, 7)
        openings += [enters, leaves]
        motion += moving(enters + 5000, enters + 20 * MINUTE, rng) + moving(leaves - 10 * MINUTE, leaves - 5000, rng)
    return {"motion": pulses(motion), door: pulses(openings, 10_000)}


def test_a_sleeper_behind_a_shut_door_stays_until_the_door_opens():
    readings = bedroom()
    model = fitted(readings)
    assert said(model, readings, at(-1, 23.9), at(0, 3), at(0, 6.5)) == [True] * 3
    left = then(readings, motion=[(at(0, 6.9), 1), (at(0, 7.02), 0)], door=[(at(0, 7), 1), (at(0, 7.005), 0)])
    assert said(model, left, at(0, 7), at(0, 7.6), at(0, 12)) == [True, False, False]


def test_a_shut_door_does_not_hold_for_ever():
    readings = bedroom()
    assert said(fitted(readings), readings, at(0, 13), at(1, 3)) == [False, False]


def test_an_open_door_holds_no_one_in():
    readings = bedroom()
    passing = then(readings, door=[(at(1, 22), 1)], motion=[(at(1, 22.1), 1), (at(1, 22.11), 0)])
    assert said(fitted(readings), passing, at(1, 23.5)) == [False]


def test_a_presence_sensor_is_believed_all_night_but_not_when_stuck():
    nights = [at(day, 23) for day in range(-DAYS, 0)]
    readings = {"presence": pulses(nights[:-1], 8 * HOUR)}
    stuck = then(readings, presence=[(nights[-1], 1)])
    assert said(fitted(readings), stuck, at(0, 3), at(0, 8), at(0, 20)) == [True, True, None]


def test_a_lone_motion_sensor_that_once_stuck_is_still_believed():
    motion = room("Office", DAYS).readings["motion"]
    motion = motion.take((motion.times < at(-9, 0)) | (motion.times > at(-7, 0))).merged(Series.of([at(-9, 0)], [1]))
    busy = then({"motion": motion}, motion=[(at(0, 9), 1)])
    assert said(fitted({"motion": motion}), busy, at(0, 9.1), at(0, 23)) == [True, None]


def test_a_sticking_sensor_among_many_does_not_fill_the_home():
    readings, truth = home(("front_door", "kitchen_motion", "fridge_door", "toilet_flush"))
    readings["bath_motion"] = pulses([at(day, 7.5) for day in range(-DAYS, 0, 2)], 23 * HOUR)
    assert accuracy(fitted(readings), readings, truth) > 0.95


@pytest.mark.parametrize("sensor", ["illuminance", "desk_power"])
def test_something_left_on_does_not_hold_a_room_for_ever(sensor):
    readings = {sensor: room("Office", DAYS).readings[sensor]}
    high = np.nanquantile(readings[sensor].values, 0.99)
    left_on = then(readings, **{sensor: [(moment, high) for moment in range(at(0, 9), at(3, 0), HOUR)]})
    assert said(fitted(readings), left_on, at(0, 10), at(1, 11), at(2, 11)) == [True, False, False]


def test_a_sensor_that_repeats_off_does_not_hold_the_room():
    simulated, model = known_room("Hallway")
    once = then(simulated.readings, motion=[(at(0, 3), 1), (at(0, 3) + MINUTE, 0)])
    repeating = then(once, motion=[(at(0, 3) + minute * MINUTE, 0) for minute in range(2, 90)])
    times = at(0, 3) + np.arange(90) * MINUTE
    assert said(model, repeating, *times) == said(model, once, *times)
    assert said(model, repeating, times[2], times[20]) == [True, False]


@pytest.mark.parametrize("name", ROOMS)
def test_one_motion_sensor_is_as_good_as_a_timeout(name):
    model, later = fitted({"motion": room(name, DAYS).readings["motion"]}), next_week(name)
    known = later.truth.take(later.truth.times >= later.readings["motion"].times[0])
    times, truth = known.times, known.values
    seen = np.maximum.accumulate(np.where(polled(later.readings["motion"], times).values > 0, times, 0))
    timeouts = [balanced_accuracy(truth, times - seen <= minutes * MINUTE) for minutes in (5, 10, 15, 30)]
    assert accuracy(model, later.readings, known) > max(timeouts) - 0.01


def home(names):
    """One resident who works by day, reads unseen for hours, and sleeps. The first sensor is the exit."""
    rng = np.random.default_rng(0)
    times, present = [[] for _ in names], np.ones(len(MINUTES))
    for day in range(-DAYS, 0):
        leaves, returns = at(day, rng.uniform(8, 9)), at(day, rng.uniform(16, 19))
        present[(leaves < MINUTES) & (returns > MINUTES)] = 0
        times[0] += [leaves, returns]
        for start, end in (
            (at(day, 7), leaves - MINUTE),
            (returns + 2 * MINUTE, at(day, 20)),
            (at(day, 22.5), at(day, 23)),
        ):
            for moment in moving(start, end, rng):
                times[rng.integers(1, len(names))].append(moment)
    return {name: pulses(own) for name, own in zip(names, times, strict=True)}, Series(MINUTES, present)


@pytest.mark.parametrize(
    "names",
    [
        ("front_door", "kitchen_motion", "fridge_door", "toilet_flush"),
        ("Haustür", "Küche Bewegung", "Kühlschrank", "Bad Bewegung"),
        ("hall_motion", "kitchen_motion", "lounge_motion", "bath_motion"),
        ("s1", "s2", "s3", "s4", "s5"),
    ],
)
def test_the_last_event_in_a_home_tells_asleep_from_away(names):
    readings, truth = home(names)
    assert accuracy(fitted(readings), readings, truth) > 0.95


def test_a_home_empties_soon_after_its_door_is_used_to_leave():
    readings, truth = home(("front_door", "kitchen_motion", "fridge_door", "toilet_flush"))
    model, away = fitted(readings), np.diff(truth.values)
    assert not any(said(model, readings, *MINUTES[1:][away < 0] + 6 * MINUTE))
    assert all(said(model, readings, *MINUTES[1:][away > 0]))


@pytest.mark.parametrize("sensor", ["co2", "desk_power", "illuminance"])
@pytest.mark.parametrize("anonymous", [False, True])
def test_one_gauge_is_enough_whatever_its_name(sensor, anonymous):
    name, later = "x7" if anonymous else sensor, next_week("Office")

    def alone(readings):
        return {name: Series(readings[sensor].times, readings[sensor].values)}

    assert accuracy(fitted(alone(room("Office", DAYS).readings)), alone(later.readings), later.truth) > 0.8


def test_a_meter_that_only_counts_up_tells_of_use():
    simulated = room("Office", DAYS)
    times = MINUTES[5::5]
    readings = {
        "kwh": Series(
            times, 4000 + np.nan_to_num(polled(simulated.readings["desk_power"], times).values).cumsum() / 12e3
        )
    }
    assert accuracy(fitted(readings), readings, simulated.truth) > 0.85


@pytest.mark.parametrize("name", ["Office", "Kitchen"])
def test_units_do_not_change_the_answer(name):
    simulated, model = known_room(name)
    changes = {"temperature": (1.8, 32), "co2": (1e-4, 0), "desk_power": (1e-3, 0), "illuminance": (0.0929, 0)}
    other = {
        sensor: replace(series, values=series.values * scale + shift, units=())
        for sensor, series in simulated.readings.items()
        for scale, shift in [changes.get(sensor, (1, 0))]
    }
    expected = predict(model, simulated.readings, MINUTES).probability
    np.testing.assert_allclose(predict(fitted(other), other, MINUTES).probability, expected, atol=0.02)


def test_how_often_a_hub_polls_does_not_change_the_answer():
    simulated, model = known_room("Office")
    every_minute = {name: polled(series, MINUTES[1:]) for name, series in simulated.readings.items()}
    expected = predict(model, simulated.readings, MINUTES[1:]).occupied
    assert np.mean(predict(model, every_minute, MINUTES[1:]).occupied == expected) > 0.995
    assert np.mean(predict(fitted(every_minute), every_minute, MINUTES[1:]).occupied == expected) > 0.99


def test_the_rhythm_keeps_local_time_across_daylight_saving():
    zone, change = "Europe/Berlin", at(41, 1)  # 2026-03-29, when Berlin goes from UTC+1 to UTC+2
    slots = week_slots(np.array([change - 1, change, change - 7 * DAY + 11 * HOUR, change + 10 * HOUR]), zone)
    assert slots.tolist() == [6 * 48 + 3, 6 * 48 + 6, 6 * 48 + 26, 6 * 48 + 26]


def test_a_hub_that_falls_silent_gives_no_answer_and_one_dead_sensor_does_not():
    simulated, model = known_room("Office")
    readings = simulated.readings | {"co2": simulated.readings["co2"].merged(Series.of([END], [430]))}
    hours = END + np.array([0.5, 12, 50]) * HOUR
    assert predict(model, readings, hours).occupied.tolist() == [0, -1, -1]
    passed_by = readings["motion"].merged(Series.of([END + 13 * HOUR, END + 13 * HOUR + MINUTE], [1, 0]))
    assert predict(model, readings | {"motion": passed_by}, hours).occupied.tolist() == [0, -1, 0]
