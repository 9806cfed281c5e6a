"""Sensors that the sun or a machine moves, and things that people use only now and then."""

import numpy as np
import pytest

from occupancy.readings import DAY, HOUR, MINUTE, Series
from occupancy.sensors.classify import kind_by_values
from occupancy.sensors.kinds import Kind
from tests.model.scenes import MINUTES, accuracy, codes, fitted, known_room, polled, predict

HOURS = MINUTES % DAY / HOUR


def cycling():
    return 1.0 * (MINUTES % (55 * MINUTE) < 20 * MINUTE)


def broken_cloud():
    knots = MINUTES[::40]
    clouds = np.interp(MINUTES, knots, np.random.default_rng(0).uniform(0.1, 1, len(knots)))
    return 900 * clouds * np.maximum(np.sin((HOURS - 6) / 14 * np.pi), 0)


def kettle(truth):
    return 2000.0 * (polled(truth, MINUTES).values > 0) * (MINUTES % (3 * HOUR) < 5 * MINUTE)


BYSTANDERS = {
    "fridge": lambda truth: {"plug_power": 1 + 85 * cycling()},
    "kettle": lambda truth: {"plug_power": kettle(truth)},
    "water heater": lambda truth: {"plug_power": 2000.0 * ((HOURS > 13) & (HOURS < 15))},
    "relay": lambda truth: {"contactor": cycling()},
    "sun": lambda truth: {"illuminance": broken_cloud()},
}


@pytest.mark.parametrize("bystander", BYSTANDERS)
@pytest.mark.parametrize("sensor", ["co2", "motion"])
def test_a_bystander_leaves_the_answer_as_good(sensor, bystander):
    bedroom, _ = known_room("Bedroom")
    alone = {sensor: bedroom.readings[sensor]}
    beside = alone | {name: Series(MINUTES, values) for name, values in BYSTANDERS[bystander](bedroom.truth).items()}
    assert accuracy(fitted(beside), beside, bedroom.truth) > accuracy(fitted(alone), alone, bedroom.truth) - 0.03


@pytest.mark.parametrize(("name", "values"), [("illuminance", broken_cloud), ("power", cycling), ("relay", cycling)])
def test_the_sun_or_a_machine_alone_gives_no_answer(name, values):
    readings = {name: Series(MINUTES, values())}
    model = fitted(readings)
    assert codes(model) == ["day_night"]
    assert (predict(model, readings, MINUTES[::97]).occupied == -1).all()


@pytest.mark.parametrize("minutes", [1, 15, 60])
def test_a_lamp_is_not_taken_for_the_sun_even_as_means(minutes):
    office, _ = known_room("Office")
    lux = 300.0 * (polled(office.truth, MINUTES).values > 0) + broken_cloud() / 10
    readings = {"illuminance": Series(MINUTES[::minutes], lux.reshape(-1, minutes).mean(axis=1))}
    assert accuracy(fitted(readings), readings, office.truth) > 0.85


def test_a_meter_with_a_fridge_on_it_still_counts():
    office, _ = known_room("Office")
    readings = {"power": Series(MINUTES, 85 * cycling() + 900 * (polled(office.truth, MINUTES).values > 0))}
    assert accuracy(fitted(readings), readings, office.truth) > 0.95


def test_a_fridge_half_as_hungry_as_the_people_does_not_make_a_meter_flicker():
    office, _ = known_room("Office")
    there = polled(office.truth, MINUTES).values > 0
    readings = {"power": Series(MINUTES, 85 * cycling() + 170 * there)}
    said = predict(fitted(readings), readings, MINUTES).occupied
    assert np.mean(said == there) > 0.9
    assert np.count_nonzero(np.diff(said)) < 2 * np.count_nonzero(np.diff(there))


@pytest.mark.parametrize(("name", "full"), [("fan", 1), ("damper", 60), ("ahu_power", 900)])
def test_ventilation_on_a_timer_does_not_fill_a_room_between_meetings(name, full):
    rng, working = np.random.default_rng(0), (HOURS >= 6) & (HOURS < 19)
    booked = np.repeat(rng.random(len(MINUTES) // 60) < 0.35, 60) & working
    moved = booked & (rng.random(len(MINUTES)) < 0.8)
    readings = {"motion": Series(MINUTES, 1.0 * moved), name: Series(MINUTES, 1.0 * full * working)}
    said = predict(fitted(readings), readings, MINUTES).occupied
    assert said[booked].mean() > 0.95
    assert said[working & ~booked].mean() < 0.15


@pytest.mark.parametrize("name", ["binary_sensor.camera_motion_enabled", "binary_sensor.workday", "alarm_armed"])
def test_a_setting_is_not_a_sensor(name):
    assert kind_by_values(name, Series(MINUTES, cycling())) is Kind.IGNORED
